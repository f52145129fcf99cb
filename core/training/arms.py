"""Model-labels arms and sleeves from the joints. The parser then finds their real outlines."""

import cv2
import numpy as np
import torch

from core.arrays import Floats, distance_to, grow
from core.masks.network import CELL
from core.masks.parts import Joint, Part
from core.training.examples import Example


def with_arms(example: Example) -> Example:
    """Adds `arms`, at a quarter of the picture's size."""
    labels = example["labels"].numpy()[::2, ::2]
    joints = example["joints"].numpy() * CELL / 4
    arms = np.isin(labels, (Part.UPPER, Part.DRESS, Part.SKIN)) & np.isfinite(joints).all()
    if arms.any():
        shoulders, hips = joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]], joints[[Joint.LEFT_HIP, Joint.RIGHT_HIP]]
        down = hips.mean(0) - shoulders.mean(0)
        across = (shoulders[0] - shoulders[1]) / 2
        radius = 0.105 * float(np.linalg.norm(down))
        trunk, bones = np.zeros((2, *labels.shape), np.uint8)
        top, hip = shoulders.mean(0) - 0.6 * down, hips.mean(0)
        sides = [(top, 0.9), (shoulders.mean(0), 0.9), (hip - 0.3 * down, 0.8), (hip, 0.95), (hip + 3 * down, 1.3)]
        outline = [centre + share * across for centre, share in sides]
        outline += [centre - share * across for centre, share in sides[::-1]]
        cv2.fillPoly(trunk, [_whole(np.array(outline))], 1)
        for side in (0, 1):
            shoulder, elbow, wrist = joints[np.add([Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST], side)]
            points = [shoulder + 0.25 * (elbow - shoulder), elbow, wrist, wrist + 0.4 * (wrist - elbow)]
            cv2.polylines(bones, [_whole(np.array(points))], False, 1)
        # Beside a sleeveless garment, the bones lie off the cloth.
        to_bones, to_trunk = distance_to((bones > 0) & grow(arms, -0.3 * radius)), distance_to(trunk > 0)
        arms &= (to_bones < radius + 3 * to_trunk) & (to_bones < 3 * radius)
    return example | {"arms": torch.tensor(arms)}


def _whole(points: Floats) -> Floats:
    return points.round().astype(np.int32)
