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

from core.arrays import Box, Mask, Size, size_of
from core.errors import StudioError
from core.files import replacing
from core.images import load_mask, save_image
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

    photo: str  # the file name or stem that the mask's file gives
    label: str
    read: Callable[[Size], Mask]  # given the photo's size


def write_masks(photos: Iterable[Masked], format: MaskFormat, folder: Path) -> None:
    if format is MaskFormat.COCO:
        _write_json(folder / COCO_FILE, _as_coco(photos))
        return
    for each in photos:
        if format is MaskFormat.LABELME:
            _write_json(folder / f"{each.stem}.json", _as_labelme(each))
        else:
            for label, mask in each.masks.items():
                save_image(folder / f"{each.stem}.{label}.png", _binary(mask) * np.uint8(255))


def read_masks(path: Path, labels: Iterable[str]) -> list[Found]:
    """A PNG file is named STEM.LABEL.png, with one of `labels`, or else STEM.png, and then its label is empty."""
    if path.suffix.lower() != ".json":
        stem, _, label = path.stem.rpartition(".")
        named = (stem, label) if label.lower() in labels else (path.stem, "")
        return [Found(*named, partial(load_mask, path))]
    try:
        content = json.loads(path.read_bytes())
        return list(_from_labelme(content, path) if "shapes" in content else _from_coco(content, path))
    except OSError as error:
        raise StudioError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError) as error:
        raise StudioError(f"{path.name} is neither a COCO file nor a labelme file, or is damaged.") from error


def _as_coco(photos: Iterable[Masked]) -> dict[str, Any]:
    images, annotations, categories = [], list[dict[str, Any]](), dict[str, int]()
    for number, each in enumerate(photos, 1):
        width, height = size_of(next(iter(each.masks.values())))
        images.append({"id": number, "file_name": each.stem + each.photo.suffix, "width": width, "height": height})
        for label, mask in each.masks.items():
            runs = coco.encode(np.asfortranarray(_binary(mask)))
            annotation = {
                "id": len(annotations) + 1,
                "image_id": number,
                "category_id": categories.setdefault(label, len(categories) + 1),
                "segmentation": {"size": runs["size"], "counts": runs["counts"].decode()},
                "area": int(coco.area(runs)),
                "bbox": coco.toBbox(runs).tolist(),
                "iscrowd": 0,
            }
            annotations.append(annotation)
    named = [{"id": number, "name": label} for label, number in categories.items()]
    return {"info": {"description": "Try-On Studio"}, "images": images, "annotations": annotations, "categories": named}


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
        groups.setdefault((each["image_id"], each["category_id"]), []).append(each["segmentation"])
    for (number, category), shapes in groups.items():
        image = images[number]
        read = partial(_drawn, path, (image["width"], image["height"]), _draw_coco, shapes)
        yield Found(PureWindowsPath(image["file_name"]).name, str(names[category]["name"]), read)


def _from_labelme(content: Any, path: Path) -> Iterator[Found]:
    areas = [shape for shape in content["shapes"] if _shape_type(shape) in ("polygon", "rectangle", "circle", "mask")]
    for label in dict.fromkeys(shape["label"] for shape in areas):
        shapes = [shape for shape in areas if shape["label"] == label]
        read = partial(_drawn, path, (content["imageWidth"], content["imageHeight"]), _draw_labelme, shapes)
        yield Found(PureWindowsPath(content["imagePath"]).name, str(label), read)


def _drawn(path: Path, stated: Size, draw: Callable[[Mask, Any], None], shapes: list[Any], size: Size) -> Mask:
    if stated != size:
        found, wanted = ("{} x {}".format(*sides) for sides in (stated, size))
        raise StudioError(f"{path.name} has a mask of {found} pixels, but the photo that it masks is {wanted}.")
    mask = np.zeros(size[::-1], np.uint8)
    try:
        for shape in shapes:
            draw(mask, shape)
    except Exception as error:  # pycocotools raises bare exceptions
        raise StudioError(f"{path.name} holds a damaged mask.") from error
    return mask


def _draw_coco(mask: Mask, shape: Any) -> None:
    if isinstance(shape, list):
        if not shape:  # an annotation with a box alone
            return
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


def _shape_type(shape: Any) -> str:
    return shape.get("shape_type") or "polygon"


def _binary(mask: Mask) -> Mask:
    return (mask > 127).view(np.uint8)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content).encode())
