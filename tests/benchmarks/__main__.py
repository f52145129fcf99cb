"""Times every feature through the window and the command line, beside labelme, and prints tables for docs/figures.md.

.venv/bin/python -m tests.benchmarks [PART...] [--labelme PYTHON] [--catalog DIR] [--size small|large] [--keep DIR]
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import resources
from tests.benchmarks import commands
from tests.benchmarks.tables import LARGE, SEASONS, SMALL, Tables

ROOT = Path(__file__).resolve().parents[2]
PARTS = ("launch", "photos", "listing", "window", "run", "batch", "commands", "catalog", "select", "queue")
_ON_REQUEST = ("select", "queue")  # one needs a download, and the other takes minutes
_LAUNCHES = 3


class Bench:
    def __init__(self, inputs, scratch, sizes, labelme):
        self.inputs, self.scratch, self.sizes, self.tables = inputs, scratch, sizes, Tables()
        self._pythons = {"studio": sys.executable} | ({"labelme": labelme} if labelme else {})

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def copy_of(self, project):
        return shutil.copytree(project, self.new_folder() / "project")

    def environment(self):
        """With empty caches and settings, so that no run finds an earlier one's work, or changes the user's own."""
        home = str(self.new_folder())
        return os.environ | {"TRYON_HOME": home, "XDG_STATE_HOME": home, "PYTHONPATH": str(ROOT)}

    def drive(self, table, column, script, opened, given="", program="studio"):
        """Starts the program on `opened`, as a user would, and has the script work its window."""
        environment = {"QT_QPA_PLATFORM": "offscreen"} | self.environment()
        if program == "labelme":
            environment["HOME"], column = environment["TRYON_HOME"], f"labelme, {column}"
        figures = self.new_folder() / "figures.json"
        arguments = program, script, opened, given, figures, time.time()
        command = [self._pythons[program], "-m", "tests.benchmarks.driving", *map(str, arguments)]
        ended = subprocess.run(command, env=environment, cwd=ROOT, stderr=subprocess.PIPE, text=True, check=False)
        if ended.returncode:
            sys.exit(f"{script} failed in {program}:\n{ended.stderr}")
        self.tables.read(table, column, figures)

    def compare(self, script, size, given=""):
        for program in self._pythons:
            folder = self.inputs / size
            opened = self.copy_of(folder / "project") if program == "studio" else folder / "browsed"
            self.drive("Browsing", size, script, opened, given, program)

    def launch(self):
        for size in self.sizes * _LAUNCHES:
            self.compare("browsing.launch", size)

    def photos(self):
        for size in self.sizes:
            self.compare("browsing.photos", size, 1.5 if size == LARGE else 0.2)

    def listing(self):
        for program in self._pythons:
            self.drive("Browsing", SMALL, "browsing.listing", self.new_folder(), self.inputs / "many", program)

    def window(self):
        for size in self.sizes:
            self.drive("The window", size, "working.whole_job", self.new_folder(), self.inputs / size)

    def select(self):
        size = self.sizes[-1]
        self.drive("The window", size, "working.click_select", self.copy_of(self.inputs / size / "project"))

    def run(self):
        commands.time_runs(self)

    def batch(self):
        commands.time_batches(self)

    def commands(self):
        commands.time_the_rest(self)

    def catalog(self):
        for name in (name for name, size in zip(SEASONS, (SMALL, LARGE), strict=True) if size in self.sizes):
            project = self.new_folder()
            self.drive("A season's catalog", name, "catalog.importing", project, self.inputs / name)
            self.drive("A season's catalog", name, "catalog.reopened", project, self.new_folder())

    def queue(self):
        self.drive("A long queue", "300 x 400", "catalog.long_queue", self.new_folder(), self.inputs / "queue")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all but the last two")
    parser.add_argument("--labelme", type=os.path.abspath, metavar="PYTHON", help="of an environment with labelme 7.9")
    parser.add_argument(
        "--catalog", type=Path, default=resources.SAMPLES, metavar="DIR", help="has models/ and garments/upper/"
    )
    parser.add_argument("--size", choices=("small", "large"), help="default: both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the prepared photos here, for another run")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        for package in ("core", "studio", "tests/benchmarks"):
            compileall.compile_dir(ROOT / package, quiet=1)  # as an installation is
        inputs = (options.keep or Path(scratch, "inputs")).resolve()
        # In another process, since a command's peak memory would count this one's.
        prepare = [sys.executable, "-m", "tests.benchmarks.inputs", options.catalog.resolve(), inputs]
        subprocess.run(prepare, cwd=ROOT, check=True)
        sizes = {"small": [SMALL], "large": [LARGE], None: [SMALL, LARGE]}[options.size]
        bench = Bench(inputs, Path(scratch), sizes, options.labelme)
        try:
            for part in options.parts or [part for part in PARTS if part not in _ON_REQUEST]:
                start = time.monotonic()
                getattr(bench, part)()
                print(f"{part} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        finally:
            print(bench.tables)


main()
