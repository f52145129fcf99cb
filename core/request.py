"""A try-on, described as plain data."""

from dataclasses import dataclass, field

from core.arrays import Mask
from core.fit.corners import Corners
from core.images import Photo
from core.masks.parts import Category, Parsing
from core.settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    photo: Photo
    parsing: Parsing
    front: Mask  # stays in front of every garment


@dataclass(frozen=True, eq=False)
class Garment:
    photo: Photo
    parsing: Parsing
    cutout: Mask
    category: Category


@dataclass(frozen=True, eq=False)
class Dressing:
    """One garment going on one model."""

    garment: Garment
    replace: Mask  # what comes off the model
    corners: Corners | None = None  # None takes the proposed ones


@dataclass(frozen=True, eq=False)
class Request:
    model: Model
    outfit: tuple[Dressing, ...]  # innermost first
    settings: Settings = field(default_factory=Settings)
