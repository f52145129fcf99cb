"""Try-ons named by their files, as the command line runs them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np

from core.arrays import Box, Mask
from core.errors import StudioError
from core.files import file_digest
from core.fit.hard_poses import hard_pose
from core.fit.placement import Placement
from core.images import Photo, load_mask, load_photo
from core.masks.layers import Layer, is_cut_out
from core.masks.parts import Category, Parsing
from core.masks.predict import best_predictor, parse
from core.overlap import shared_cache, together
from core.provenance import digest_of, maker_digest, settings_to_json
from core.request import Dressing, Garment, Model, Request, in_wearing_order
from core.settings import PredictorName, Settings

_MANY = 400


@dataclass(frozen=True)
class Case:
    model: Path
    garment: Path
    category: Category | None = None  # None recognises it from the garment
    model_mask: Path | None = None
    garment_mask: Path | None = None
    placement: Placement = field(default_factory=Placement)
    worn_with: tuple[Path, ...] = ()  # other garments, each as predicted

    @property
    def files(self) -> list[Path]:
        return [
            path for path in (self.model, self.garment, *self.worn_with, self.model_mask, self.garment_mask) if path
        ]


class CaseReader:
    """Turns cases into requests, predicting the masks that they lack. Threads can share one, and its caches."""

    def __init__(self, warn: Callable[[str], None] = print) -> None:
        self._warn = shared_cache(warn, _MANY)  # each thing is said once
        self._predictor = shared_cache(partial(best_predictor, self._warn), 1)
        self._device = Lock()
        self._photo = shared_cache(load_photo, 4)
        self._parsing = shared_cache(self._parse, _MANY)
        self._packed_mask = shared_cache(self._pack_mask, _MANY)

    def request(self, case: Case, settings: Settings) -> Request:
        # Every file is read before any network loads, so that a bad one is refused at once.
        photo, *garments = together(self._photo, (case.model, *case.worn_with, case.garment))
        replace, cutout = _given_mask(case.model_mask, photo), _given_mask(case.garment_mask, garments[-1])
        person = self._parsing(case.model)
        outfit = [self._dressing(Case(case.model, other), None, None) for other in case.worn_with]
        outfit.append(self._dressing(case, replace, cutout))
        if person.predictor is PredictorName.ACCURATE and (flag := hard_pose(person)):
            self._warn(f"{photo.name}: {flag}")
        return Request(
            Model(photo, person, self._mask(case.model, Layer.FRONT, Category.UPPER)),
            in_wearing_order(outfit),
            settings,
        )

    def key(self, case: Case, settings: Settings) -> str:
        """Equal only for cases that give the same picture, whatever their files are called."""
        masks = [path and file_digest(path) for path in (case.model_mask, case.garment_mask)]
        photos = list(map(file_digest, (case.model, case.garment, *case.worn_with)))
        choices = case.category, case.placement.to_json(), settings_to_json(settings)
        return digest_of(photos, masks, choices, self._predictor(), maker_digest(settings))

    def _dressing(self, case: Case, replace: Mask | None, cutout: Mask | None) -> Dressing:
        model_photo, garment_photo = self._photo(case.model), self._photo(case.garment)
        person, clothing = self._parsing(case.model), self._parsing(case.garment)
        category = case.category or clothing.main_category
        if replace is None:
            if person.kind:
                raise StudioError(f"{model_photo.name} shows no model: the model photo comes first, then the garment.")
            if problem := Layer.REPLACE.warning(model_photo.name, person, category):
                raise StudioError(problem)
            replace = self._mask(case.model, Layer.REPLACE, category)
        has_back_collar = cutout is not None or is_cut_out(garment_photo, clothing)
        if not has_back_collar and (problem := Layer.CUTOUT.warning(garment_photo.name, clothing, category)):
            if not clothing.kind:
                raise StudioError(problem)
            self._warn(problem)  # the kind that was asked for may well be the right one
        if cutout is None:
            cutout = self._mask(case.garment, Layer.CUTOUT, category)
        return Dressing(Garment(garment_photo, clothing, cutout, category, has_back_collar), replace, case.placement)

    def _parse(self, path: Path) -> Parsing:
        photo = self._photo(path)
        with self._device:
            return parse(photo, self._predictor())

    def _mask(self, path: Path, layer: Layer, category: Category) -> Mask:
        packed, shape = self._packed_mask(path, layer, category)
        return np.frombuffer(bytearray(zlib.decompress(packed)), np.uint8).reshape(shape)

    def _pack_mask(self, path: Path, layer: Layer, category: Category) -> tuple[bytes, tuple[int, ...]]:
        """A few hundredths of its size, so that every garment's can be kept for the next model."""
        mask = layer.predicted(self._photo(path), self._parsing(path), category)
        return zlib.compress(mask.tobytes(), 1), mask.shape


def _given_mask(path: Path | None, photo: Photo) -> Mask | None:
    if path is None:
        return None
    mask = load_mask(path, photo.size)
    if min(Box.around(mask > 127).size) < 0.01 * max(photo.size):
        raise StudioError(f"{path.name} marks next to nothing: a mask is white where it marks.")
    return mask
