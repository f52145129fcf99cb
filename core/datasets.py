"""Reads VITON-HD and DressCode folders as they are published."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from core.cases import Case
from core.errors import StudioError
from core.masks.parts import Category

_VITON_TOPS = (5, 6, 7)  # upper clothes, dress and coat
_DRESS_CODE = {
    "upper_body": (Category.UPPER, (4,)),
    "lower_body": (Category.LOWER, (5, 6)),
    "dresses": (Category.DRESS, (7,)),
}


class Split(StrEnum):
    TRAIN = "train"
    PAIRED = "paired"  # the test models, each with the garment that they wear
    UNPAIRED = "unpaired"


@dataclass(frozen=True)
class Sample:
    group: str  # a column of the papers' tables
    case: Case
    labels: Path  # the model photo's published parse
    worn_labels: tuple[int, ...]


def is_dataset(root: Path) -> bool:
    return _is_viton(root) or any((root / name / "images").is_dir() for name in _DRESS_CODE)


def read_samples(root: Path, split: Split) -> list[Sample]:
    if not is_dataset(root):
        raise StudioError(
            f"{root} is not VITON-HD (test/image, test/cloth) or DressCode (upper_body/images and so on)."
        )
    samples = _viton(root, split) if _is_viton(root) else _dress_code(root, split)
    if not samples:
        raise StudioError(f"{root} lists no {split} pairs.")
    return samples


def _is_viton(root: Path) -> bool:
    return any((root / part / "cloth").is_dir() for part in ("train", "test"))


def _viton(root: Path, split: Split) -> list[Sample]:
    """Its lists are shuffled; a model's own garment has the model's name."""
    folder = root / ("train" if split is Split.TRAIN else "test")
    parses = folder / ("image-parse" if (folder / "image-parse").is_dir() else "image-parse-v3")
    return [
        Sample(
            "VITON-HD",
            Case(
                folder / "image" / model,
                folder / "cloth" / (other if split is Split.UNPAIRED else model),
                Category.UPPER,
            ),
            (parses / model).with_suffix(".png"),
            _VITON_TOPS,
        )
        for model, other in _pairs(root / f"{folder.name}_pairs.txt")
    ]


def _dress_code(root: Path, split: Split) -> list[Sample]:
    listing = "train_pairs.txt" if split is Split.TRAIN else f"test_pairs_{split}.txt"
    return [
        Sample(
            name,
            Case(root / name / "images" / model, root / name / "images" / garment, category),
            root / name / "label_maps" / model.replace("_0.jpg", "_4.png"),
            labels,
        )
        for name, (category, labels) in _DRESS_CODE.items()
        if (root / name).is_dir()
        for model, garment in _pairs(root / name / listing)
    ]


def _pairs(listing: Path) -> list[tuple[str, str]]:
    try:
        rows = [line.split() for line in listing.read_text(encoding="utf-8-sig").splitlines()]
        return [(row[0], row[1]) for row in rows if row]
    except OSError as error:
        raise StudioError(f"{listing} cannot be read: {error.strerror}.") from error
    except (IndexError, UnicodeDecodeError) as error:
        raise StudioError(f"{listing} does not name a model and a garment on each line.") from error
