"""Street photos that can teach how light falls on cloth and skin, model-labelled by the parser."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from core.arrays import Floats, Pixels
from core.images import load_photo
from core.masks.parts import Joint
from core.masks.predict import parse
from core.training.data import person_files, read_joints
from core.training.examples import Example

_LEAST_FACING = 0.43  # the shoulders' width, over the trunk's length
_SKIN_GAP = 13  # in Lab's a and b, between an arm and the face
_DARKEST, _MOST_GRAIN = 35, 0.08


def parsed_people(data: Path, random: Generator) -> Iterator[Example]:
    """Parsing is slow, so a photo is first judged by a few patches that its joints point to."""
    joints = read_joints(data)
    for path in person_files(data):
        photo = load_photo(path, 1024)
        if path in joints and _is_instructive(photo.pixels, joints[path]) and not (parsing := parse(photo)).kind:
            arrays = {"pixels": photo.pixels, "labels": parsing.labels, "arms": parsing.arms, "joints": parsing.joints}
            yield {name: torch.tensor(array) for name, array in arrays.items()}


def _is_instructive(pixels: Pixels, joints: Floats) -> bool:
    """Seen from the front, with bare arms, or in plain cloth that is light enough to show its folds."""
    shoulders, elbows, hips = (
        joints[[left, left + 1]] for left in (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_HIP)
    )
    trunk = float(hips[:, 1].mean() - shoulders[:, 1].mean())
    if trunk < 20 or shoulders[0, 0] - shoulders[1, 0] < _LEAST_FACING * trunk:
        return False

    def patch(centre: Floats, side: float) -> Pixels:
        return cv2.getRectSubPix(pixels, (max(2, round(side * trunk)),) * 2, tuple(centre.tolist()))

    face, *arms = (
        np.median(cv2.cvtColor(patch(point, 0.05), cv2.COLOR_RGB2LAB)[..., 1:], axis=(0, 1))
        for point in (joints[Joint.NOSE], *elbows)
    )
    if all(np.linalg.norm(arm - face) < _SKIN_GAP and arm[0] > 133 for arm in arms):
        return True
    chests = [patch(0.5 * shoulder + 0.25 * (shoulders.mean(0) + hips.mean(0)), 0.2) for shoulder in shoulders]
    light = np.log(np.hstack(chests).mean(axis=2, dtype=np.float32) + 24)
    grain = np.abs(light - cv2.GaussianBlur(light, (0, 0), 0.015 * trunk)).mean()
    return bool(np.median(light) > np.log(_DARKEST + 24) and grain < _MOST_GRAIN)
