"""Carries one garment's cut-out over to the same garment in another colour."""

import cv2

from core.arrays import Mask, resize, size_of
from core.errors import StudioError
from core.masks.layers import DOUBTFUL, Layer
from core.masks.parts import Category
from core.project.making import SavedPhoto

_LEAST_OVERLAP = 0.8


def cutout_for(target: SavedPhoto, cutout: Mask, category: Category) -> Mask:
    """Refuses a photo that was shot or framed differently, where the copy would cut out the wrong pixels."""
    (width, height), name = size_of(cutout), target.photo.name
    if abs(target.photo.size[0] / target.photo.size[1] * height / width - 1) > 0.01:
        raise StudioError(f"{name} is a photo of another shape.")
    copy = resize(cutout, target.photo.size)
    if Layer.CUTOUT.confidence(target.parsing, category) >= DOUBTFUL:
        own = Layer.CUTOUT.predicted(target.photo, target.parsing, category)
        if cv2.countNonZero(copy & own) < _LEAST_OVERLAP * cv2.countNonZero(copy | own):
            raise StudioError(f"the garment in {name} lies differently.")
    return copy
