"""A try-on, described as plain data."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from core.arrays import Mask, Point
from core.errors import StudioError
from core.fit.placement import Placement
from core.images import Photo
from core.masks.parts import Category, Parsing
from core.settings import EngineName, PredictorName, Settings


@dataclass(frozen=True, eq=False)
class Model:
    photo: Photo
    parsing: Parsing
    front: Mask  # stays in front of every garment

    def with_joints(self, joints: tuple[Point, ...] | None) -> "Model":
        """`joints` are a user's, in the photo's pixels."""
        if joints is None:
            return self
        scaled = np.array(joints, np.float32) * (self.parsing.size[1] / self.photo.size[1])
        return replace(self, parsing=replace(self.parsing, joints=scaled))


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
    placement: Placement = field(default_factory=Placement)

    @property
    def is_over(self) -> bool:
        return self.placement.worn_over and self.garment.category is Category.UPPER

    def clashes_with(self, other: "Dressing") -> bool:
        categories = {self.garment.category, other.garment.category}
        return self.is_over == other.is_over and categories != {Category.UPPER, Category.LOWER}


def in_wearing_order(dressings: Iterable[Dressing]) -> tuple[Dressing, ...]:
    """A bottom, then a top or a dress, then a jacket."""
    outfit = tuple(sorted(dressings, key=lambda each: (each.is_over, each.garment.category is not Category.LOWER)))
    for one, other in combinations(outfit, 2):
        if one.clashes_with(other):
            raise StudioError(f"{one.garment.photo.name} and {other.garment.photo.name} cannot both be worn.")
    return outfit


@dataclass(frozen=True, eq=False)
class Request:
    model: Model
    outfit: tuple[Dressing, ...]  # innermost first
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        """Without DINOv2 there is no pose to shade by and no garment encoder, and `trend` needs neither."""
        settings, is_light = self.settings, self.model.parsing.predictor is PredictorName.LIGHT
        if is_light and settings.engine is EngineName.DETAIL and settings.backbone == Settings.backbone:
            object.__setattr__(self, "settings", replace(settings, engine=EngineName.TREND))

    def edits_digest(self) -> str:
        """Covers all that a user can change for a pair of photos: masks, joints, categories and placements."""
        digest = hashlib.sha256(np.ascontiguousarray(self.model.front).data)
        digest.update(np.ascontiguousarray(self.model.parsing.joints).data)
        for dressing in self.outfit:
            for mask in (dressing.replace, dressing.garment.cutout):
                digest.update(np.ascontiguousarray(mask).data)
            digest.update(f"{dressing.garment.category} {dressing.placement.to_json()}".encode())
        return digest.hexdigest()
