"""Walks latents up and down the noise levels, and reports each step."""

from collections.abc import Generator

import torch
from torch import Tensor

from core.arrays import Box
from core.diffusion.backbone import Backbone
from core.diffusion.ddim import Ddim
from core.diffusion.deep_features import DeepFeatures
from core.diffusion.previews import Previewer
from core.diffusion.prompts import EMPTY_PROMPT
from core.engines.interface import Picture, Step
from core.engines.recipe import Recipe


class Sampler:
    def __init__(self, backbone: Backbone, recipe: Recipe, previewer: Previewer, box: Box, total: int) -> None:
        self._backbone, self._recipe, self._box, self._total = backbone, recipe, box, total
        self._ddim = Ddim(backbone.scheduler_config, recipe.steps)
        self._previewer = previewer
        self._done = 0
        self.predictions: dict[int, Tensor] = {}  # the clean latent as last predicted at each level

    def invert(self, clean: Tensor, top: int) -> Generator[Step, None, list[Tensor]]:
        """The latent at each level from 0 to `top`."""
        latents, deep = [clean], DeepFeatures(self._recipe.reuse)
        for level in range(1, top + 1):
            prediction = self._backbone.predict(latents[-1], self._ddim.timesteps[level], EMPTY_PROMPT, deep=deep)
            latent, clean = self._ddim.up(latents[-1], prediction, level)
            latents.append(latent)
            yield self._step(clean)
        return latents

    def sample(self, latent: Tensor, top: int, bottom: int, seed: int | None = None) -> Generator[Step, None, Tensor]:
        """Deterministic unless there is a `seed`."""
        eta, random = (0.0, None) if seed is None else (self._recipe.eta, torch.Generator().manual_seed(seed))
        deep, prompts = DeepFeatures(self._recipe.reuse), self._prompts(top)
        for level in range(top, bottom, -1):
            if prompts != (prompts := self._prompts(level)):
                deep = DeepFeatures(self._recipe.reuse)
            predictions = self._backbone.predict(latent, self._ddim.timesteps[level], *prompts, deep=deep)
            guided = predictions[:1].lerp(predictions[-1:], self._recipe.guidance)
            latent, self.predictions[level] = self._ddim.down(latent, guided, level, eta, random)
            yield self._step(self.predictions[level])
        return latent

    def _prompts(self, level: int) -> tuple[str, ...]:
        least, most = self._recipe.guided_sigmas
        is_guided = least < self._ddim.sigma(level) <= most and self._recipe.guidance != 1
        return (EMPTY_PROMPT, self._recipe.prompt) if is_guided else (self._recipe.prompt,)

    def _step(self, clean: Tensor) -> Step:
        self._done += 1
        return Step(self._done, self._total, Picture(self._previewer.picture(clean), self._box))
