"""Masks as other tools keep them: PNG files, a COCO file, or labelme's JSON."""

import base64
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco

from core.arrays import Box, Mask, Size, as_mask, size_of
from core.errors import StudioError
from core.files import replacing
from core.images import check_mask_size, load_mask, save_image
from core.progress import count_of
from core.settings import MaskFormat

COCO_FILE = "masks.json"


@dataclass(frozen=True, eq=False)
class Masked:
    """A photo's masks, on their way out."""

    photo: Path
    stem: str  # of its files; unlike any other photo's
    masks: dict[str, Mask]


@dataclass(frozen=True)
class Found:
    """A mask on its way in."""

    names: tuple[str, ...]  # what its photo may be called, the likeliest first
    label: str
    read: Callable[[Size], Mask]  # given the photo's size


class MaskWriter:
    """Takes one photo at a time, so that a whole catalog is never in memory."""

    def __init__(self, format: MaskFormat, folder: Path) -> None:
        if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise StudioError(f"{folder} is not empty, and masks are exported to a new or empty folder.")
        self._format, self._folder, self._photos = format, folder, 0
        self._coco: dict[str, list[Any]] = {"images": [], "annotations": []}
        self._categories: dict[str, int] = {}

    @property
    def summary(self) -> str:
        return f"Wrote the masks of {count_of(self._photos, 'photo')} to {self._folder}."

    def add(self, each: Masked) -> None:
        self._photos += 1
        if self._format is MaskFormat.COCO:
            self._add_to_coco(each)
        elif self._format is MaskFormat.LABELME:
            _write_json(self._folder / f"{each.stem}.json", _as_labelme(each))
        else:
            for label, mask in each.masks.items():
                save_image(self._folder / f"{each.stem}.{label}.png", as_mask(mask > 127))

    def finish(self) -> None:
        if self._format is MaskFormat.COCO:
            categories = [{"id": number, "name": label} for label, number in self._categories.items()]
            _write_json(self._folder / COCO_FILE, {"info": {}, **self._coco, "categories": categories})

    def _add_to_coco(self, each: Masked) -> None:
        (width, height), name = size_of(next(iter(each.masks.values()))), each.stem + each.photo.suffix
        self._coco["images"].append({"id": self._photos, "file_name": name, "width": width, "height": height})
        for label, mask in each.masks.items():
            runs = coco.encode(np.asfortranarray(_binary(mask)))
            annotation = {
                "id": len(self._coco["annotations"]) + 1,
                "image_id": self._photos,
                "category_id": self._categories.setdefault(label, len(self._categories) + 1),
                "segmentation": {"size": runs["size"], "counts": runs["counts"].decode()},
                "area": int(coco.area(runs)),
                "bbox": coco.toBbox(runs).tolist(),
                "iscrowd": 0,
            }
            self._coco["annotations"].append(annotation)


def read_masks(path: Path, labels: Iterable[str]) -> list[Found]:
    """A PNG file is named STEM.LABEL.png, with one of `labels`, or else STEM.png, and then its label is empty."""
    if path.suffix.lower() != ".json":
        stem, _, label = path.stem.rpartition(".")
        stem, label = (stem, label) if label.lower() in labels else (path.stem, "")
        return [Found((stem,), label, partial(load_mask, path))]
    try:
        content = json.loads(path.read_bytes())
        return list(_from_labelme(content, path) if "shapes" in content else _from_coco(content, path))
    except OSError as error:
        raise StudioError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StudioError(f"{path.name} is neither a COCO file nor a labelme file, or is damaged.") from error


def _as_labelme(each: Masked) -> dict[str, Any]:
    """Its `mask` shapes are exact, and polygons cannot have holes."""
    shapes = []
    for label, mask in each.masks.items():
        box, file = Box.within(size_of(mask), *Box.around(_binary(mask))), io.BytesIO()
        Image.fromarray(_binary(mask)[box.slices]).save(file, "PNG")
        shape: dict[str, Any] = {
            "label": label,
            "points": [[box.left, box.top], [box.right - 1, box.bottom - 1]],
            "group_id": None,
            "shape_type": "mask",
            "flags": {},
            "mask": base64.b64encode(file.getvalue()).decode(),
        }
        shapes.append(shape)
    width, height = size_of(mask)
    photo = {"imagePath": str(each.photo), "imageData": None, "imageWidth": width, "imageHeight": height}
    return {"version": "5.4.1", "flags": {}, "shapes": shapes, **photo}


def _from_coco(content: Any, path: Path) -> Iterator[Found]:
    images, names = ({each["id"]: each for each in content[key]} for key in ("images", "categories"))
    groups: dict[tuple[int, int], list[Any]] = {}
    for each in content["annotations"]:
        if each.get("segmentation"):  # not a box alone
            groups.setdefault((each["image_id"], each["category_id"]), []).append(each["segmentation"])
    for (number, category), shapes in groups.items():
        image = images[number]
        read = partial(_drawn, path, (image["width"], image["height"]), _draw_coco, shapes)
        yield Found(_names(image["file_name"]), str(names[category]["name"]), read)


def _from_labelme(content: Any, path: Path) -> Iterator[Found]:
    areas = [shape for shape in content["shapes"] if _shape_type(shape) in ("polygon", "rectangle", "circle", "mask")]
    for label in dict.fromkeys(shape["label"] for shape in areas):
        shapes = [shape for shape in areas if shape["label"] == label]
        read = partial(_drawn, path, (content["imageWidth"], content["imageHeight"]), _draw_labelme, shapes)
        yield Found((*_names(content["imagePath"]), path.stem), str(label), read)


def _drawn(path: Path, stated: Size, draw: Callable[[Mask, Any], None], shapes: list[Any], size: Size) -> Mask:
    check_mask_size(f"{path.name} has a mask of", stated, size)
    mask = np.zeros(size[::-1], np.uint8)
    try:
        for shape in shapes:
            draw(mask, shape)
    except Exception as error:  # pycocotools raises bare exceptions
        raise StudioError(f"{path.name} holds a damaged mask.") from error
    return mask


def _draw_coco(mask: Mask, shape: Any) -> None:
    if isinstance(shape, list):
        shape = coco.merge(coco.frPyObjects(shape, *mask.shape))
    elif tuple(shape["size"]) != mask.shape:
        raise ValueError("The runs are of another size.")
    elif isinstance(shape["counts"], list):
        shape = coco.frPyObjects(shape, *mask.shape)
    mask[coco.decode(shape) > 0] = 255


def _draw_labelme(mask: Mask, shape: Any) -> None:
    points, kind = np.round(shape["points"]).astype(np.int32), _shape_type(shape)
    if kind == "polygon":
        cv2.fillPoly(mask, [points], 255)
    elif kind == "rectangle":
        cv2.rectangle(mask, points.min(axis=0).tolist(), points.max(axis=0).tolist(), 255, cv2.FILLED)
    elif kind == "circle":
        cv2.circle(mask, points[0].tolist(), round(np.linalg.norm(points[1] - points[0])), 255, cv2.FILLED)
    else:
        whole = Image.new("L", size_of(mask))
        whole.paste(Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]), tuple(points[0].tolist()))
        mask[np.asarray(whole) > 0] = 255


def _names(path: str) -> tuple[str, str]:
    """A photo may have been converted since, and its path may be from any system."""
    return PureWindowsPath(path).name, PureWindowsPath(path).stem


def _shape_type(shape: Any) -> str:
    return shape.get("shape_type") or "polygon"


def _binary(mask: Mask) -> Mask:
    return (mask > 127).view(np.uint8)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content).encode())
