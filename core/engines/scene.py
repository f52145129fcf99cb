"""A draft as an inpainting network is shown it: a part of it, small, with maps of what is where."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Box, Floats, Pixels, Size, as_mask, coverage, grow, resize, size_of
from core.fit.draft import Draft
from core.masks.parts import Joint, Parsing, body_unit
from core.request import Model

_MARGIN = 0.15  # shoulder widths round the edit


@dataclass(frozen=True, eq=False)
class Scene:
    """The maps have the pixels' size. Masks run from 0 to 1."""

    pixels: Pixels  # the paper's coarse composite
    edit: Floats
    cloth: Floats
    skin: Floats  # that was drawn
    arms: Floats
    front: Floats
    down: Floats  # 0 at the shoulders, 1 at the hips
    across: Floats  # shoulder widths from the spine

    @classmethod
    def of(cls, model: Model, draft: Draft, box: Box, size: Size) -> "Scene":
        parsing = model.parsing
        scale = parsing.size[1] / model.photo.size[1]
        x, y = np.meshgrid(
            *(
                (scale * np.linspace(start, end, 2 * count + 1)[1::2]).astype(np.float32)
                for start, end, count in zip(box[:2], box[2:], size, strict=True)
            )
        )
        arms = cv2.remap(as_mask(parsing.arms), x, y, cv2.INTER_LINEAR) / np.float32(255)
        down = (y - parsing.trunk_row(0)) / parsing.trunk_length
        spine = np.interp(
            down, (0, 1), [parsing.pair(joint)[:, 0].mean() for joint in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP)]
        )
        edit, cloth, skin, front = (
            coverage(mask[box.slices], size) for mask in (draft.edit, draft.cloth, draft.skin, model.front)
        )
        across = ((x - spine) / _unit(parsing)).astype(np.float32)
        return cls(resize(draft.pixels[box.slices], size), edit, cloth, skin, arms, front, down, across)

    @property
    def trunk_and_arms(self) -> Floats:
        """The paper's mask m: generous, so that its outline does not give the garment away."""
        repainted = grow((self.edit > 0.5) | (self.arms > 0.5), 0.02 * len(self.edit)) & (self.front < 0.5)
        return (repainted | (self.edit > 0.5)).astype(np.float32)


def frame_at_scale(model: Model, draft: Draft, unit: float, multiple: int, most_side: int) -> tuple[Box, Size]:
    """The edit and a margin, and a size for it at which the shoulders are about `unit` pixels wide."""
    own_unit = _unit(model.parsing) * model.photo.size[1] / model.parsing.size[1]
    bounds = np.add(Box.around(draft.edit), _MARGIN * own_unit * np.array([-1, -1, 1, 1]))
    box = Box.within(model.photo.size, *bounds)
    scale = min(unit / own_unit, most_side / max(box.size))
    width, height = (multiple * max(2, round(side * scale / multiple)) for side in box.size)
    return box, (width, height)


def frame_in_shape(draft: Draft, size: Size) -> Box:
    """The edit and its surroundings, in the shape of `size` as far as the photo allows."""
    edit, photo = Box.around(draft.edit), size_of(draft.edit)
    sides = np.minimum(1.3 * max(np.divide(edit.size, size)) * np.array(size), photo)
    corner = np.clip(np.add(edit[:2], edit[2:]) / 2 - sides / 2, 0, photo - sides)
    return Box.within(photo, *corner, *(corner + sides))


def _unit(parsing: Parsing) -> float:
    left, right = parsing.pair(Joint.LEFT_SHOULDER)
    return body_unit(float(np.linalg.norm(left - right)), parsing.trunk_length)
