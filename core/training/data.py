"""Reads the training folder. Only the folders named here are ever learnt from."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.arrays import Floats, Mask, Pixels
from core.errors import StudioError
from core.images import load_levels, load_photo
from core.masks.parts import Category, Joint, Part
from core.training.views import View

_PART_NAMES = {
    Part.BACKGROUND: "null",
    Part.UPPER: "blazer blouse bodysuit bra cape cardigan coat hoodie intimate jacket jumper shirt suit sweater "
    "sweatshirt swimwear t-shirt top vest",
    Part.LOWER: "jeans leggings panties pants shorts skirt",
    Part.DRESS: "dress romper",
    Part.SKIN: "skin",
    Part.HAIR: "hair",
}
_GARMENT_FOLDERS = {"pants": Category.LOWER, "shorts": Category.LOWER, "skirt": Category.LOWER, "dress": Category.DRESS}


def labelled_person_files(data: Path) -> list[Path]:
    return _photos(data / "people" / "train", "*.jpg")


def unlabelled_person_files(data: Path) -> list[Path]:
    return _photos(data / "people" / "unlabelled", "*.jpg")


def person_files(data: Path) -> list[Path]:
    return labelled_person_files(data) + unlabelled_person_files(data)


def garment_files(data: Path, held_out: bool = False) -> dict[Path, Category]:
    """Every tenth photo is held out, to measure on."""
    return {
        path: _GARMENT_FOLDERS.get(path.parent.name, Category.UPPER)
        for number, path in enumerate(_photos(data / "garments", "*/*.jpg"), 1)
        if (number % 10 == 0) == held_out
    }


def read_labelled_people(data: Path) -> Iterator[View]:
    parts, joints = parts_of_items(data), read_joints(data)
    for path in labelled_person_files(data):
        photo = load_photo(path)
        items = load_levels(path.with_suffix(".png"), photo.size)
        yield View(photo.pixels, parts[items], items, joints.get(path))


def read_swatches(data: Path) -> list[Pixels]:
    """The middle of each top and dress, where its print is."""
    swatches = []
    for path, kind in garment_files(data).items():
        if kind is not Category.LOWER:
            pixels = load_photo(path).pixels
            height, width = pixels.shape[:2]
            swatches.append(pixels[int(0.3 * height) : int(0.6 * height), int(0.35 * width) : int(0.65 * width)].copy())
    return swatches


def parts_of_items(data: Path) -> Mask:
    """A table from the data set's label values to Part."""
    parts = {name: part for part, names in _PART_NAMES.items() for name in names.split()}
    table = np.zeros(256, np.uint8)
    for row in _rows(data / "people" / "labels.csv"):
        table[int(row["value"])] = parts.get(row["label"], Part.ACCESSORY)
    return table


def read_joints(data: Path) -> dict[Path, Floats]:
    """For each photo that has them, (13, 2) pixel positions."""
    columns = [[f"{joint.name.lower()}_{axis}" for axis in "xy"] for joint in Joint]
    return {
        data / "people" / row["photo"]: np.array([[row[x], row[y]] for x, y in columns], np.float32)
        for row in _rows(data / "people" / "joints.csv")
    }


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def _photos(folder: Path, pattern: str) -> list[Path]:
    if found := sorted(folder.glob(pattern)):
        return found
    raise StudioError(f"{folder} holds no training photos.")
