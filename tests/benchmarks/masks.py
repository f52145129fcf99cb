"""Measures garment naming, confidence, and learning from corrections, on real photos.

.venv/bin/python tests/benchmarks/masks.py ../shared/data
"""

import csv
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from core.arrays import to_bytes
from core.files import file_digest
from core.images import load_levels, load_photo, save_image
from core.masks.layers import DOUBTFUL, worn_mask
from core.masks.parts import Category
from core.masks.predict import parse
from core.project.store import Entry, Project, Role
from core.training.corrections import learn
from core.training.data import garment_files, parts_of_items


def labelled(folder):
    for path in sorted(folder.glob("*.jpg")):
        photo = load_photo(path)
        yield photo, load_levels(path.with_suffix(".png"), photo.size)


def measure_naming(data):
    shop = {path: path.parent.name for path in data.glob("catalog/garments/*/*")}
    sets = {
        "held-out garments": garment_files(data, held_out=True),
        "shop garments": shop | dict.fromkeys(data.glob("pairs/garments/*"), "upper"),
        "catalog models": dict.fromkeys(data.glob("catalog/models/*")),
    }
    for name, kinds in sets.items():
        right = sum(parse(load_photo(path)).kind == kind for path, kind in kinds.items())
        print(f"{name}: {right} of {len(kinds)} named rightly", flush=True)


def measure_confidence(data):
    parts, rows = parts_of_items(data), []
    for photo, items in labelled(data / "people" / "val"):
        parsing = parse(photo)
        for part in (category.part for category in Category):
            found, truth = worn_mask(photo, parsing, part) > 0, parts[items] == part
            if truth.mean() > 0.02:
                rows.append(((found & truth).sum() / (found | truth).sum(), parsing.confidence(part)))
    overlaps, confidences = np.array(rows).T
    doubtful = confidences < DOUBTFUL
    print(
        f"{len(rows)} masks: rank correlation {spearmanr(overlaps, confidences)[0]:.2f}; {doubtful.sum()} doubtful, "
        f"with IoU {overlaps[doubtful].mean():.2f} against {overlaps[~doubtful].mean():.2f}",
        flush=True,
    )


def under_stage_light(data):
    for photo, top in labelled(data / "pairs" / "truth"):
        lit = (photo.pixels / 255) ** 2.2 * (140, 31, 89)
        yield to_bytes(lit + np.random.default_rng(0).normal(0, 3, lit.shape)), top > 127


def coats_alone(data):
    """A shop that takes off only the outer layer."""
    with (data / "people" / "labels.csv").open() as file:
        values = {row["label"]: int(row["value"]) for row in csv.DictReader(file)}
    for photo, items in labelled(data / "people" / "val"):
        outer, inner = (
            np.isin(items, [values[name] for name in names.split()])
            for names in ("blazer cardigan coat jacket", "blouse shirt sweater t-shirt top")
        )
        if outer.mean() > 0.03 and inner.mean() > 0.015:
            yield photo.pixels, outer


def measure_learning(data, approved):
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        for number, (pixels, mask) in enumerate(approved(data)):
            save_image(path := project.folder / f"{number}.jpg", pixels)
            project.save_entry(entry := Entry(file_digest(path), path, Role.MODEL))
            project.save_correction(entry.digest, "replace-upper", mask * np.uint8(255))
            project.approve(entry.digest, "replace-upper")
        start = time.perf_counter()
        print(f"{approved.__name__}: {learn(project)} {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    measure_naming(folder)
    measure_confidence(folder)
    for each in (under_stage_light, coats_alone):
        measure_learning(folder, each)
