"""Times a draft at 768 x 1024 once the masks are known: python -m tests.benchmarks.fit DATA"""

import random
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.cases import Case, CaseReader
from core.fit.draft import draft_outfit
from core.masks.parts import Category
from core.settings import Settings

if __name__ == "__main__":
    catalog, draw, reader = Path(sys.argv[1]) / "catalog", random.Random(0), CaseReader(lambda _: None)
    models, garments = (sorted(catalog.glob(pattern)) for pattern in ("models/*", "garments/*/*"))
    cases = [Case(draw.choice(models), garment, Category(garment.parent.name)) for garment in garments]
    requests = [reader.request(case, Settings()) for case in cases]
    draft_outfit(replace(requests[0]))
    milliseconds = []
    for request in requests:
        start = time.perf_counter()
        draft_outfit(replace(request))
        milliseconds.append(1000 * (time.perf_counter() - start))
    print(f"{len(cases)} pairs: median {np.median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms")
