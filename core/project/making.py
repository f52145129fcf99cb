"""From a project's saved state to a request, and from a request's picture to a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from core.arrays import Mask, Pixels
from core.errors import StudioError
from core.images import Photo
from core.masks.layers import Layer, is_cut_out
from core.masks.parts import Category, Parsing
from core.project.jobs import Job
from core.project.predictions import Parse
from core.project.recipes import Recipe
from core.project.results import Result
from core.project.store import Entry, Project
from core.provenance import device_name, settings_from_json
from core.request import Dressing, Garment, Model, Request, in_wearing_order
from core.review.flags import flags_of


@dataclass(frozen=True)
class SavedPhoto:
    """A photo with its masks as they are on the disk."""

    project: Project
    photo: Photo
    parsing: Parsing
    _predicted: dict[tuple[Layer, Category], Mask] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project, entry: Entry, parse: Parse) -> "SavedPhoto":
        photo = entry.load()
        return cls(project, photo, parse(entry.digest, photo))

    def correction(self, layer: Layer, category: Category) -> Mask | None:
        try:
            return self.project.correction(self.photo.digest, layer.saved_name(category), self.photo.size)
        except StudioError as error:
            raise StudioError(
                f"A corrected mask of {self.photo.name} is damaged: open the photo to check it."
            ) from error

    def mask(self, layer: Layer, category: Category) -> Mask:
        if (correction := self.correction(layer, category)) is not None:
            return correction
        if (layer, category) not in self._predicted:
            self._predicted[layer, category] = layer.predicted(self.photo, self.parsing, category)
        return self._predicted[layer, category]


def wearable(main: Dressing, kept_on: list[Dressing]) -> tuple[Dressing, ...]:
    """`main` with the garments that are kept on, less any whose place it or a newer one takes."""
    outfit = [main]
    for dressing in reversed(kept_on):
        if dressing.replace.any() and not any(map(dressing.clashes_with, outfit)):
            outfit.append(dressing)
    return in_wearing_order(outfit)


class JobReader:
    """Turns jobs into requests. It holds the last model's photo and predictions, and nothing else."""

    def __init__(self, project: Project, entries: Mapping[str, Entry], parse: Parse) -> None:
        self._project, self._entries, self._parse = project, entries, parse
        self._model: SavedPhoto | None = None

    def request(self, job: Job) -> Request:
        if self._model is None or self._model.photo.digest != job.model:
            self._model = SavedPhoto.of(self._project, self._entry(job.model), self._parse)
        person = self._model
        main = self._dressing(person, job.garment)
        category = main.garment.category
        problem = Layer.REPLACE.warning(person.photo.name, person.parsing, category)
        if problem and person.correction(Layer.REPLACE, category) is None:
            raise StudioError(problem)
        kept_on = [self._dressing(person, digest) for digest in job.worn_with if digest != job.garment]
        model = Model(person.photo, person.parsing, person.mask(Layer.FRONT, category))
        posed = model.with_joints(self._project.joints(job.model))
        return Request(posed, wearable(main, kept_on), settings_from_json(job.settings))

    def _entry(self, digest: str) -> Entry:
        if (entry := self._entries.get(digest)) is None:
            raise StudioError("One of its photos has changed since it was queued.")
        if entry.removed:
            raise StudioError(f"{entry.path.name} has been removed from the project.")
        return entry

    def _dressing(self, person: SavedPhoto, digest: str) -> Dressing:
        entry = self._entry(digest)
        saved = SavedPhoto.of(self._project, entry, self._parse)
        photo, parsing = saved.photo, saved.parsing
        category = entry.category or parsing.main_category
        garment = Garment(photo, parsing, saved.mask(Layer.CUTOUT, category), category, is_cut_out(photo, parsing))
        placement = self._project.placement(person.photo.digest, digest, category)
        return Dressing(garment, person.mask(Layer.REPLACE, category), placement)


def keep_result(project: Project, request: Request, recipe: Recipe, garment: str, pixels: Pixels) -> Result:
    """`garment` is the digest of the outfit's garment that the result is listed under."""
    model, garments = request.model.photo, [dressing.garment.photo for dressing in request.outfit]
    result = Result(
        uuid4().hex,
        project.results.folder,
        model.digest,
        garment,
        name=f"{'+'.join(Path(photo.name).stem for photo in garments)}_{Path(model.name).stem}",
        edits=request.edits_digest(),
        flag=" ".join(flags_of(request, pixels)),
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
        sources=tuple(photo.digest for photo in (model, *garments)),
        others=tuple(photo.digest for photo in garments if photo.digest != garment),
    )
    made_on = replace(recipe, device=device_name())
    project.results.add(result, pixels, recipe.settings, made_on.to_json(), recipe.key)
    return result
