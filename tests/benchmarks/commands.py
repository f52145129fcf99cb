"""The command line. Each command is timed from outside, from its start to its end, with empty caches."""

import os
import subprocess
import sys
import time
from itertools import product

from tests.benchmarks.tables import LARGE, MEDIUM

_TABLE = "The command line"


def _tryon(bench, *arguments):
    """Its seconds, and its peak memory in bytes."""
    start, command = time.perf_counter(), [sys.executable, "-m", "studio", *map(str, arguments)]
    with subprocess.Popen(command, env=bench.environment(), cwd=bench.scratch, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tryon {arguments[0]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _sizes(bench):
    """The targets for small photos are set at 768 x 1024, which is a little slower than 600 x 800."""
    return [size if size == LARGE else MEDIUM for size in bench.sizes]


def _photos(bench, size):
    return [sorted((bench.inputs / size / kind).iterdir()) for kind in ("models", "garments")]


def time_runs(bench):
    for _ in range(9):
        bench.tables.add(_TABLE, "`tryon --help`", MEDIUM, _tryon(bench, "--help")[0])
    for size in _sizes(bench):
        (model, *_), (garment, *_) = _photos(bench, size)
        seconds, memory = _tryon(bench, "run", model, garment, "-o", bench.new_folder() / "out.png")
        bench.tables.add(_TABLE, "`tryon run`, cold", size, seconds)
        bench.tables.add(_TABLE, "`tryon run`, peak memory", size, memory)


def time_batches(bench):
    def batch(pairs):
        cases = bench.new_folder() / "cases.csv"
        cases.write_text("\n".join(["model,garment", *('"{}","{}"'.format(*pair) for pair in pairs)]), encoding="utf-8")
        return _tryon(bench, "batch", cases, "-o", cases.parent, "--engine", "instant")

    for size in _sizes(bench):
        models, garments = _photos(bench, size)
        bench.tables.add(
            _TABLE, "`tryon batch --engine instant`, one picture", size, one := batch([(models[0], garments[0])])[0]
        )
        batches = {
            "`tryon batch --engine instant`, each picture": list(
                product(models[: 1 if size == LARGE else 4], garments)
            ),
            "The same, when no photo is used twice": [] if size == LARGE else list(zip(models, garments, strict=True)),
        }
        for row, pairs in batches.items():
            if pairs:
                seconds, memory = batch(pairs)
                bench.tables.add(_TABLE, row, size, (seconds - one) / (len(pairs) - 1))
        bench.tables.add(_TABLE, "`tryon batch`, peak memory", size, memory)


def time_the_rest(bench):
    for size in _sizes(bench):
        models, finished = _photos(bench, size)[0][:3], bench.inputs / size / "finished"
        project, masks, out = bench.new_folder(), bench.new_folder(), bench.new_folder
        for row, arguments in {
            "`tryon mask`, 3 photos": ["mask", *models, "-o", masks],
            "The same with `--predictor light`": ["mask", *models, "-o", out(), "--predictor", "light"],
            "`tryon import`, 3 photos": ["import", project, *models, "--as", "model"],
            "`tryon import-masks`, 3 masks": ["import-masks", project, masks, "--layer", "clothes"],
            "`tryon export-masks`, 6 masks": ["export-masks", finished, "-o", out()],
            "`tryon export --preset shopify`, 2 pictures": ["export", finished, "-o", out(), "--preset", "shopify"],
        }.items():
            bench.tables.add(_TABLE, row, size, _tryon(bench, *arguments)[0])
