"""Turns a garment that was photographed askew, as those laid on a floor often are."""

from dataclasses import replace

import cv2
import numpy as np

from core.arrays import Floats, Mask, Size, as_mask, reduced, size_of, size_within
from core.request import Garment

_ANGLES = range(-36, 37, 3)
_LEAST_GAIN = 0.05  # in the share of the garment that its mirror image covers
_MARGIN = 1.25


def upright(garment: Garment) -> Garment:
    """A garment is nearly its own mirror image, so it is turned until it is most so."""
    small = reduced(garment.cutout, size_within(garment.photo.size, 72))
    moments = cv2.moments(small)
    if not moments["m00"]:
        return garment
    middle = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) / size_of(small)
    turned = [_turned(small, middle, angle) for angle in _ANGLES]
    symmetry = np.array([cv2.sumElems(cv2.min(each, cv2.flip(each, 1)))[0] for each in turned]) / moments["m00"]
    if symmetry.max() < symmetry[len(_ANGLES) // 2] + _LEAST_GAIN:
        return garment
    angle, parsing = _ANGLES[symmetry.argmax()], garment.parsing
    matrix, _ = _turn(parsing.size, middle, angle)
    parsing = replace(
        parsing,
        labels=_turned(parsing.labels, middle, angle, cv2.INTER_NEAREST),
        arms=_turned(as_mask(parsing.arms), middle, angle) > 127,
        joints=cv2.transform(parsing.joints[None], matrix)[0],
        inside=None,
    )
    photo = replace(garment.photo, pixels=_turned(garment.photo.pixels, middle, angle, cv2.INTER_CUBIC), alpha=None)
    return replace(garment, photo=photo, parsing=parsing, cutout=_turned(garment.cutout, middle, angle))


def _turn(size: Size, middle: Floats, angle: float) -> tuple[Floats, Size]:
    """About `middle`, a share of the picture, which goes to the middle of a larger one."""
    centre, larger = middle * size - 0.5, (round(_MARGIN * size[0]), round(_MARGIN * size[1]))
    matrix: Floats = cv2.getRotationMatrix2D(tuple(centre), float(angle), 1)
    matrix[:, 2] += np.divide(larger, 2) - 0.5 - centre
    return matrix, larger


def _turned(picture: Mask, middle: Floats, angle: float, method: int = cv2.INTER_LINEAR) -> Mask:
    return cv2.warpAffine(picture, *_turn(size_of(picture), middle, angle), flags=method)
