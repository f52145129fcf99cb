"""A try-on, described as plain data."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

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
    has_back_collar: bool = False  # as a cut-out from another tool does: the fit then leaves it out


@dataclass(frozen=True, eq=False)
class Dressing:
    """One garment going on one model."""

    garment: Garment
    replace: Mask  # what comes off the model
    corners: Corners | None = None  # None takes the proposed ones
    tucked: bool | None = None  # for a top; None styles it as the model's own was


@dataclass(frozen=True, eq=False)
class Request:
    model: Model
    outfit: tuple[Dressing, ...]  # innermost first
    settings: Settings = field(default_factory=Settings)

    def edits_digest(self) -> str:
        """Covers all that a user can change for a pair of photos: masks, categories, tucking and corners."""
        digest = hashlib.sha256(np.ascontiguousarray(self.model.front).data)
        for dressing in self.outfit:
            for mask in (dressing.replace, dressing.garment.cutout):
                digest.update(np.ascontiguousarray(mask).data)
            digest.update(
                f"{dressing.garment.category} {dressing.tucked} {dressing.corners and dressing.corners.points}".encode()
            )
        return digest.hexdigest()
