"""What a user can set for one garment on one model."""

import json
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from core.fit.corners import Corners, as_points
from core.fit.pins import Pin


@dataclass(frozen=True)
class Placement:
    corners: Corners | None = None  # None takes the proposed ones
    tucked: bool | None = None  # for a top; None styles it as the model's own was
    pins: tuple[Pin, ...] = ()
    worn_over: bool = False  # for a top: as a jacket, with nothing taken off
    moved_from: Corners | None = None  # the proposal when the corners were dragged

    @property
    def styling(self) -> tuple[bool | None, bool]:
        """The part that a garment must be fitted again for."""
        return self.tucked, self.worn_over

    def corners_given(self, proposed: Corners) -> Corners:
        """When a joint or a mask changes the proposal, dragged corners go with it, or the garment would be squashed."""
        if self.corners is None or self.moved_from in (None, proposed):
            return self.corners or proposed
        move = (self.moved_from or proposed).transform_to(self.corners)
        carried = Corners.of(cv2.perspectiveTransform(np.array([proposed.points]), move)[0])
        return carried if carried.is_convex else self.corners

    @classmethod
    def from_json(cls, text: str) -> "Placement":
        saved = json.loads(text)
        pins = tuple(Pin(*as_points(ends)) for ends in saved["pins"])
        corners, moved_from = (saved[key] and Corners.of(saved[key]) for key in ("corners", "moved_from"))
        return cls(corners, saved["tucked"], pins, saved["worn_over"], moved_from)

    def to_json(self) -> str:
        corners = {key: value.points for key, value in vars(self).items() if isinstance(value, Corners)}
        return json.dumps(vars(self) | corners | {"pins": [astuple(pin) for pin in self.pins]})
