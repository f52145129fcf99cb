"""The edits that act on a whole mask."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2

from core.arrays import Mask, Pixels, size_of
from core.masks.edges import snap_to_edges
from core.masks.editing import fill_holes, grow_by, remove_specks, step_for

_SNAP_STEPS = 4  # so that it can make up for a few presses of Grow or Shrink


@dataclass(frozen=True)
class Operation:
    text: str
    icon: str
    tip: str
    change: Callable[[Pixels, Mask], Mask]


def _snap(pixels: Pixels, mask: Mask) -> Mask:
    cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY, mask)  # a transparent file's cut-out is soft
    return snap_to_edges(pixels, mask, _SNAP_STEPS * step_for(size_of(mask)))


OPERATIONS = (
    Operation(
        "Grow",
        "expand",
        "Move the whole outline out a little",
        lambda _, mask: grow_by(mask, step_for(size_of(mask))),
    ),
    Operation(
        "Shrink",
        "shrink",
        "Move the whole outline in a little",
        lambda _, mask: grow_by(mask, -step_for(size_of(mask))),
    ),
    Operation("Fill Holes", "circle-dot", "Fill every gap that the mask encloses", lambda _, mask: fill_holes(mask)),
    Operation("Remove Specks", "brush-cleaning", "Remove small stray patches", lambda _, mask: remove_specks(mask)),
    Operation("Snap to Edges", "magnet", "Move the outline to the photo's own edges nearby", _snap),
)
