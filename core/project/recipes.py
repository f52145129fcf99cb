"""What made a result. Its masks and parsings are kept by content, so it can be made again whatever changes later."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from core.arrays import Mask
from core.errors import StudioError
from core.fit.placement import Placement
from core.images import Photo, load_mask, save_image
from core.masks.parts import Category, Parsing
from core.project.predictions import read_parsing, write_parsing
from core.project.results import Result
from core.project.store import Entry, Project
from core.provenance import digest_of, maker_digest, settings_from_json, settings_to_json
from core.request import Dressing, Garment, Model, Request


@dataclass(frozen=True)
class _Worn:
    photo: str  # digests
    parsing: str
    cutout: str
    replace: str
    category: str
    has_back_collar: bool
    placement: str  # JSON


@dataclass(frozen=True)
class Recipe:
    photo: str  # digests
    parsing: str
    front: str
    outfit: tuple[_Worn, ...]
    settings: str  # JSON
    maker: str  # maker_digest
    device: str = field(default="", compare=False)

    @property
    def key(self) -> str:
        """Equal for requests that give the same picture."""
        return digest_of(asdict(self) | {"device": ""})

    @property
    def summary(self) -> list[str]:
        """Lines for people."""
        settings = {name: value for name, value in json.loads(self.settings).items() if value is not None}
        lines = [f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in settings.items()]
        return [*lines, f"Device: {self.device}", f"Program and weights: {self.maker[:12]}"]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Recipe":
        saved = json.loads(text)
        return cls(**saved | {"outfit": tuple(_Worn(**worn) for worn in saved["outfit"])})


def record(project: Project, request: Request) -> Recipe:
    def kept(digest: str, suffix: str, write: Callable[[Path], None]) -> str:
        if not (path := _folder(project) / f"{digest}{suffix}").exists():
            write(path)
        return digest

    def mask(values: Mask) -> str:
        return kept(_content(values), ".png", lambda path: save_image(path, values))

    def parsing(found: Parsing) -> str:
        digest = digest_of({name: _content(value) for name, value in asdict(found).items()})
        return kept(digest, ".npz", lambda path: write_parsing(path, found))

    def worn(dressing: Dressing) -> _Worn:
        garment = dressing.garment
        masks = mask(garment.cutout), mask(dressing.replace)
        return _Worn(
            garment.photo.digest,
            parsing(garment.parsing),
            *masks,
            garment.category,
            garment.has_back_collar,
            dressing.placement.to_json(),
        )

    model, settings = request.model, request.settings
    person = model.photo.digest, parsing(model.parsing), mask(model.front)
    return Recipe(*person, tuple(map(worn, request.outfit)), settings_to_json(settings), maker_digest(settings))


def recipe_of(project: Project, result: Result) -> Recipe:
    if not (text := project.results.recipe(result)):
        raise StudioError(f"{result.name} is from version 0.1, which kept no record of its masks: press Run instead.")
    return Recipe.from_json(text)


def source_photo(result: Result, digest: str, entries: Mapping[str, Entry]) -> Photo:
    if digest not in entries:
        raise StudioError(f"A photo of {result.name} has changed since it was made: press Run instead.")
    return entries[digest].load()


def recorded_request(project: Project, result: Result, entries: Mapping[str, Entry]) -> Request:
    recipe, folder = recipe_of(project, result), _folder(project)

    def mask(digest: str, photo: Photo) -> Mask:
        return load_mask(folder / f"{digest}.png", photo.size)

    def parsing(digest: str) -> Parsing:
        if (found := read_parsing(path := folder / f"{digest}.npz")) is None:
            raise StudioError(f"{path} is missing or damaged, so {result.name} cannot be made again.")
        return found

    def dressing(worn: _Worn) -> Dressing:
        photo = source_photo(result, worn.photo, entries)
        cutout, category = mask(worn.cutout, photo), Category(worn.category)
        garment = Garment(photo, parsing(worn.parsing), cutout, category, worn.has_back_collar)
        return Dressing(garment, mask(worn.replace, person), Placement.from_json(worn.placement))

    person = source_photo(result, recipe.photo, entries)
    model = Model(person, parsing(recipe.parsing), mask(recipe.front, person))
    return Request(model, tuple(map(dressing, recipe.outfit)), settings_from_json(recipe.settings))


def _folder(project: Project) -> Path:
    return project.folder / "inputs"


def _content(value: object) -> str:
    if not isinstance(value, np.ndarray | tuple):
        return str(value)
    array = np.ascontiguousarray(value)
    return digest_of(array.shape, hashlib.sha256(array.data).hexdigest())
