"""What every engine takes and gives."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from core.arrays import Box, Pixels
from core.fit.draft import Draft
from core.request import Request


@dataclass(frozen=True, eq=False)
class Picture:
    """An engine's picture of part of the model photo, at whatever size the engine works."""

    pixels: Pixels
    box: Box  # in model pixels
    has_drafted_skin: bool = True  # False when the old garment may still show where the draft drew skin
    has_own_background: bool = False  # the ablation without restoration, whose point is what happens outside the edit
    is_exact: bool = False  # no autoencoder's error is in it: all that differs from the draft is meant


@dataclass(frozen=True, eq=False)
class Step:
    done: int
    total: int
    preview: Picture


# An engine yields after each step, so whoever drives it can show it, do other work, or stop.
Engine = Callable[[Request, Draft], Generator[Step, None, Picture]]
