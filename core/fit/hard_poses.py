"""Recognises the poses that the fit cannot dress."""

import numpy as np

from core.arrays import Box
from core.masks.parts import Joint, Parsing, Part
from core.settings import PredictorName

# In trunk lengths. A figure seen square on has shoulders 0.66 apart, and thighs that drop by 0.75.
_NARROWEST_SHOULDERS = 0.4
_SHORTEST_THIGH_DROP = 0.4
_LEAST_FACE = 0.12  # of the middle of the head is skin


def hard_pose(parsing: Parsing) -> str:
    """A sentence for the result of a model in such a pose, or else nothing."""
    if parsing.predictor is PredictorName.LIGHT:
        return "The model's pose is unknown, so the garment is placed flat."
    trunk, shoulders = parsing.trunk_length, parsing.pair(Joint.LEFT_SHOULDER)
    knees, elbows, wrists = (
        parsing.pair(joint)[:, 1] for joint in (Joint.LEFT_KNEE, Joint.LEFT_ELBOW, Joint.LEFT_WRIST)
    )
    is_seated = knees.max() < min(parsing.trunk_row(1 + _SHORTEST_THIGH_DROP), 0.95 * parsing.size[1])
    signs = {
        "is seen from behind": _is_from_behind(parsing),
        "is seen from the side": np.linalg.norm(shoulders[1] - shoulders[0]) < _NARROWEST_SHOULDERS * trunk,
        "is seated": is_seated,
        "has an arm raised": (np.minimum(elbows, wrists + 0.05 * trunk) < shoulders[:, 1] + 0.08 * trunk).any(),
    }
    if not any(signs.values()) and _is_off_body(parsing):
        return "The model's joints are not on the body: move them, or crop the photo closer."
    return next((f"The model {pose}, which the fit handles badly." for pose, is_so in signs.items() if is_so), "")


def _is_off_body(parsing: Parsing) -> bool:
    """The parser misplaces a person who is small in a very wide photo."""
    hips = parsing.pair(Joint.LEFT_HIP).astype(int)
    in_frame = hips[((hips >= 0) & (hips < parsing.size)).all(axis=1)]
    return bool((parsing.labels[in_frame[:, 1], in_frame[:, 0]] == Part.BACKGROUND).any())


def _is_from_behind(parsing: Parsing) -> bool:
    trunk, (x, y) = parsing.trunk_length, parsing.joints[Joint.NOSE]
    head = parsing.labels[Box.within(parsing.size, x - 0.1 * trunk, y - 0.1 * trunk, x + 0.1 * trunk, y).slices]
    is_all_hair = y > 0 and (head == Part.HAIR).mean() > 0.6 and (head == Part.SKIN).mean() < _LEAST_FACE
    left, right = parsing.joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER], 0]
    return bool(is_all_hair or right - left > 0.2 * trunk)
