"""Kills the studio at random moments while it edits, runs a queue and exports, and checks the project each time.

.venv/bin/python -m tests.benchmarks.kills [KILLS]

It stops at the first fault: a project that does not open, a lost gesture older than a second, a half-written picture,
or a try-on that was made twice.
"""

import sys
import tempfile
from pathlib import Path

from core.project.store import Project
from tests.studio.killing import ACTIVITIES, kill_once
from tests.studio.small_catalog import make_small_catalog


def main(kills=200):
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_small_catalog(Path(scratch))
        outcomes, exported = [], 0
        for seed in range(kills):
            outcomes.append(kill_once(folder, ACTIVITIES[seed % len(ACTIVITIES)], seed))
            exported += len(list((folder / "out").rglob("[!.]*.*")))
        gestures, ages = zip(*outcomes, strict=True)
        results = len(Project(folder / "project").results.all())
    print(f"{kills} kills, and no fault in {sum(gestures)} gestures, {results} results and {exported} exported files")
    print(f"kills that lost a gesture: {sum(map(bool, ages))}; the oldest that was lost: {max(ages):.3f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
