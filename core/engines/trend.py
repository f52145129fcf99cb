"""DiffusionTrend: invert the person and the garment, infuse one into the other, then restore the background."""

import hashlib
from collections.abc import Generator
from dataclasses import astuple
from functools import reduce

import cv2
import numpy as np
import torch
from torch import Tensor

from core.arrays import Mask, Pixels, blend, coverage, resize, size_of, size_within
from core.device import best_device
from core.diffusion.backbone import Backbone, load_backbone
from core.diffusion.memory import stepping_down
from core.diffusion.previews import Previewer
from core.engines.crop import engine_crop
from core.engines.interface import Picture, Step
from core.engines.people import Person, recall, remember
from core.engines.recipe import Recipe, recipe_for
from core.engines.sampler import Sampler
from core.fit.draft import Draft
from core.provenance import digest_of, product_digest
from core.request import Request
from core.settings import Speed

_EARLY_STOP_SHARE = 0.1  # the last five steps of fifty


def trend(request: Request, draft: Draft) -> Generator[Step, None, Picture]:
    recipe, backbone = recipe_for(request.settings), load_backbone(request.settings.backbone)
    return (yield from stepping_down(lambda: _try_on(request, draft, backbone, recipe), backbone.step_down))


def _try_on(request: Request, draft: Draft, backbone: Backbone, recipe: Recipe) -> Generator[Step, None, Picture]:
    settings = request.settings
    box = engine_crop(request.model, [dressing.garment.category for dressing in request.outfit])
    size, area = backbone.picture_size(box.size), box.slices
    person, garment, cloth = (
        resize(each[area], size) for each in (request.model.photo.pixels, draft.pixels, draft.cloth)
    )
    if as_published := settings.speed is Speed.PAPER:
        garment = blend(np.full_like(garment, 255), garment, cloth)
    photo_digest = hashlib.sha256(person.tobytes()).hexdigest()
    key = digest_of(
        photo_digest, size, astuple(recipe), backbone.digest, backbone.plan, best_device(), product_digest()
    )
    known = recall(key)
    person_latent, garment_latent = known.clean if known else backbone.encode(person), backbone.encode(garment)
    previewer = Previewer([person, garment], [person_latent, garment_latent])
    sampler = Sampler(backbone, recipe, previewer, box, 2 * recipe.t1 + (0 if known else 2 * recipe.steps - recipe.t1))

    if known is None:
        inverted = yield from sampler.invert(person_latent, recipe.steps)
        at_t1 = yield from sampler.sample(inverted[-1], recipe.steps, recipe.t1)
        known = Person(person_latent, at_t1, inverted[recipe.t2])
        remember(key, known)
    inverted = yield from sampler.invert(garment_latent, recipe.t1)
    union = _latent_mask(draft.edit[area], garment_latent)  # Eq. 10, which names its complement
    infused = _latent_mask(draft.cloth[area], garment_latent) if as_published else union
    latent = known.at_t1.lerp(inverted[-1], infused)  # Eq. 8
    latent = yield from sampler.sample(latent, recipe.t1, recipe.t2)
    if settings.restore_background:
        old = reduce(cv2.max, (dressing.replace[area] for dressing in request.outfit))
        latent = known.inverted_to_t2.lerp(
            latent, union if settings.union_mask else _latent_mask(old, latent)
        )  # Eq. 11, 9
    latent = yield from sampler.sample(latent, recipe.t2, 0, settings.seed)
    if recipe.early_stop:
        last = range(2, min(round(_EARLY_STOP_SHARE * recipe.steps), recipe.t2) + 1)
        candidates = [latent, *(sampler.predictions[level] for level in last)]
        latent = min(candidates, key=lambda each: _colour_drift(previewer.picture(each), garment, cloth))
    return Picture(backbone.decode(latent), box, not as_published, has_own_background=not settings.restore_background)


def _colour_drift(preview: Pixels, garment: Pixels, cloth: Mask) -> float:
    """The paper's later revision: CIEDE2000 from the garment, which grows as guidance oversaturates the last steps."""
    from skimage.color import deltaE_ciede2000, rgb2lab

    size = size_within(size_of(preview), 96)
    weight = coverage(cloth, size) ** 4
    gap = deltaE_ciede2000(*(rgb2lab(resize(each, size)) for each in (preview, garment)))
    return float((gap * weight).sum() / (weight.sum() + 1e-6))


def _latent_mask(mask: Mask, latent: Tensor) -> Tensor:
    """1 in every latent pixel that the mask touches, so that none keeps a part of the old garment."""
    return torch.tensor(resize(mask.astype(np.float32), (latent.shape[3], latent.shape[2])) > 1).to(latent)
