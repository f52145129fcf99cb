"""Sheets of pictures that show how a model is doing."""

from pathlib import Path

import numpy as np
from PIL import Image
from torch import Tensor

from core.arrays import Mask, Pixels, resize
from core.files import replacing

COUNT = 6
_HEIGHT = 256
_PART_COLOURS = np.array(
    [
        (0, 0, 0),
        (230, 60, 60),
        (60, 90, 230),
        (60, 190, 90),
        (240, 210, 90),
        (170, 70, 200),
        (70, 210, 210),
        (128,) * 3,
    ],
    np.uint8,
)


def save_sheet(rows: list[list[Pixels]], path: Path) -> None:
    width = round(_HEIGHT * rows[0][0].shape[1] / len(rows[0][0]))
    sheet = np.vstack([np.hstack([resize(picture, (width, _HEIGHT)) for picture in row]) for row in rows])
    with replacing(path) as file:
        Image.fromarray(sheet).save(file, "JPEG", quality=90)


def coloured(labels: Tensor) -> list[Pixels]:
    """(B, H, W) values of Part, a colour for each."""
    parts: Mask = labels.cpu().numpy()
    return list(_PART_COLOURS[parts])
