"""DiffusionTrend: invert the person and the garment, infuse one into the other, then restore the background."""

import hashlib
import math
from collections import OrderedDict
from collections.abc import Generator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from core.arrays import Box, Mask, coverage, mix, resize
from core.diffusion.backbone import Backbone, load_backbone
from core.diffusion.ddim import Ddim
from core.diffusion.previews import Previewer
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.engines.crop import engine_crop
from core.engines.interface import Picture, Step
from core.fit.draft import Draft
from core.request import Request
from core.settings import Speed


@dataclass(frozen=True)
class Recipe:
    steps: int = 50
    t1: int = 40  # steps remaining when the garment is infused
    t2: int = 15  # steps remaining when the background is restored
    guidance: float = 7.5
    guided_sigmas: tuple[float, float] = (0, math.inf)  # elsewhere the prompt is used unguided
    eta: float = 0  # fresh noise after t2, from which the UNet draws grain and creases


PAPER = Recipe()
# The interval is from Kynkäänniemi et al., arXiv 2404.07724.
FAST = Recipe(steps=25, t1=20, t2=8, guided_sigmas=(0.28, 5.42))
COMPACT_FAST = Recipe(steps=30, t1=15, t2=6, guidance=1.3, guided_sigmas=(0, 1.6), eta=1)
_REMEMBERED_PEOPLE = 32


@dataclass(frozen=True)
class _Person:
    """All that depends on the model photo alone."""

    at_t1: Tensor  # sampled down from the top of its inversion
    inverted_to_t2: Tensor


_people: WeakKeyDictionary[Backbone, OrderedDict[object, _Person]] = WeakKeyDictionary()


def recipe_for(backbone: Backbone, speed: Speed) -> Recipe:
    if speed is Speed.FAST:
        return COMPACT_FAST if backbone.is_compact else FAST
    return replace(PAPER, guidance=COMPACT_FAST.guidance) if backbone.is_compact else PAPER


def trend(request: Request, draft: Draft) -> Generator[Step, None, Picture]:
    settings = request.settings
    backbone = load_backbone(settings.backbone)
    recipe = recipe_for(backbone, settings.speed)
    box = engine_crop(request.model, [dressing.garment.category for dressing in request.outfit])
    size = backbone.picture_size(box.size)
    person, garment = (resize(pixels[box.slices], size) for pixels in (request.model.photo.pixels, draft.pixels))
    if as_published := settings.speed is Speed.PAPER:
        garment = mix(np.full_like(garment, 255), garment, coverage(draft.cloth[box.slices], size))
    key = (hashlib.sha256(person.tobytes()).digest(), size, recipe)
    people = _people.setdefault(backbone, OrderedDict())
    total = 2 * recipe.t1 + (0 if key in people else 2 * recipe.steps - recipe.t1)
    person_latent, garment_latent = backbone.encode(person), backbone.encode(garment)
    sampler = _Sampler(backbone, recipe, Previewer([person, garment], [person_latent, garment_latent]), box, total)

    if key not in people:
        people[key] = yield from sampler.reconstruct(person_latent)
        if len(people) > _REMEMBERED_PEOPLE:
            people.popitem(last=False)
    known = people[key]
    inverted = yield from sampler.invert(garment_latent, recipe.t1)
    changed = _latent_mask(draft.edit[box.slices], known.at_t1)  # Eq. 10: the union, not the background
    infused = _latent_mask(draft.cloth[box.slices], known.at_t1) if as_published else changed
    latent = known.at_t1.lerp(inverted[-1], infused)  # Eq. 8
    latent = yield from sampler.sample(latent, recipe.t1, recipe.t2)
    latent = known.inverted_to_t2.lerp(latent, changed)  # Eq. 11
    latent = yield from sampler.sample(latent, recipe.t2, 0, settings.seed)
    return Picture(backbone.decode(latent), box, has_drafted_skin=not as_published)


class _Sampler:
    """Walks latents up and down the noise levels, and reports each step."""

    def __init__(self, backbone: Backbone, recipe: Recipe, previewer: Previewer, box: Box, total: int) -> None:
        self._backbone, self._recipe, self._box, self._total = backbone, recipe, box, total
        self._ddim = Ddim(backbone.scheduler_config, recipe.steps)
        self._previewer = previewer
        self._done = 0

    def reconstruct(self, person: Tensor) -> Generator[Step, None, _Person]:
        recipe = self._recipe
        inverted = yield from self.invert(person, recipe.steps)
        at_t1 = yield from self.sample(inverted[-1], recipe.steps, recipe.t1)
        return _Person(at_t1, inverted[recipe.t2])

    def invert(self, clean: Tensor, top: int) -> Generator[Step, None, list[Tensor]]:
        """The latent at each level from 0 to `top`."""
        latents = [clean]
        for level in range(1, top + 1):
            prediction = self._backbone.predict(latents[-1], self._ddim.timesteps[level], EMPTY_PROMPT)
            latent, clean = self._ddim.up(latents[-1], prediction, level)
            latents.append(latent)
            yield self._step(clean)
        return latents

    def sample(self, latent: Tensor, top: int, bottom: int, seed: int | None = None) -> Generator[Step, None, Tensor]:
        """Deterministic unless there is a `seed`."""
        eta, random = (0.0, None) if seed is None else (self._recipe.eta, torch.Generator().manual_seed(seed))
        for level in range(top, bottom, -1):
            latent, clean = self._ddim.down(latent, self._guided(latent, level), level, eta, random)
            yield self._step(clean)
        return latent

    def _guided(self, latent: Tensor, level: int) -> Tensor:
        least, most = self._recipe.guided_sigmas
        timestep = self._ddim.timesteps[level]
        if not least < self._ddim.sigma(level) <= most:
            return self._backbone.predict(latent, timestep, WEARING_PROMPT)
        plain, prompted = self._backbone.predict(latent, timestep, EMPTY_PROMPT, WEARING_PROMPT).chunk(2)
        return plain + self._recipe.guidance * (prompted - plain)

    def _step(self, clean: Tensor) -> Step:
        self._done += 1
        return Step(self._done, self._total, Picture(self._previewer.picture(clean), self._box))


def _latent_mask(mask: Mask, latent: Tensor) -> Tensor:
    """1 in every latent pixel that the mask touches, so that none keeps a part of the old garment."""
    return torch.tensor(coverage(mask, (latent.shape[3], latent.shape[2])) > 0).to(latent)
