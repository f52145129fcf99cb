"""What a user can set for one garment on one model."""

import json
from dataclasses import astuple, dataclass

from core.fit.corners import Corners, as_points
from core.fit.pins import Pin


@dataclass(frozen=True)
class Placement:
    corners: Corners | None = None  # None takes the proposed ones
    tucked: bool | None = None  # for a top; None styles it as the model's own was
    pins: tuple[Pin, ...] = ()
    worn_over: bool = False  # for a top: as a jacket, with nothing taken off

    @property
    def styling(self) -> tuple[bool | None, bool]:
        """The part that a garment must be fitted again for."""
        return self.tucked, self.worn_over

    @classmethod
    def from_json(cls, text: str) -> "Placement":
        saved = json.loads(text)
        pins = tuple(Pin(*as_points(ends)) for ends in saved["pins"])
        return cls(saved["corners"] and Corners.of(saved["corners"]), saved["tucked"], pins, saved["worn_over"])

    def to_json(self) -> str:
        pins = [astuple(pin) for pin in self.pins]
        return json.dumps(vars(self) | {"corners": self.corners and self.corners.points, "pins": pins})
