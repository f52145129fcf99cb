"""A text-to-image backbone, which the trend engine runs on."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from core.arrays import Size
from core.diffusion.deep_features import DeepFeatures
from core.diffusion.loading import Conditioning
from core.diffusion.networks import Networks
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.errors import StudioError

_PAPER_AREA = 768 * 1024
_LEAST_AREA = 0.55  # of the area that the UNet learnt on; on much less it draws badly


class Backbone(Networks):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if self._unet.config.in_channels != self._autoencoder.config.latent_channels:
            raise StudioError(
                f"{self._path} is an inpainting backbone, and the trend engine needs a text-to-image one."
            )
        self._prompts: dict[str, Conditioning] = {}
        self._learn_prompts(EMPTY_PROMPT, WEARING_PROMPT)

    def picture_size(self, crop: Size) -> Size:
        """In the crop's shape, with sides that halve evenly in the UNet. A small crop is not enlarged for nothing."""
        learnt = (self._unet.config.sample_size * self._latent_pixel) ** 2
        area = min(max(crop[0] * crop[1], (1 if self.is_compact else _LEAST_AREA) * learnt), learnt, _PAPER_AREA)
        multiple = self._latent_pixel * 2 ** (len(self._unet.config.block_out_channels) - 1)
        scale = math.sqrt(area / (crop[0] * crop[1])) / multiple
        return max(1, round(crop[0] * scale)) * multiple, max(1, round(crop[1] * scale)) * multiple

    @torch.no_grad()
    def predict(self, latent: Tensor, timestep: int, *prompts: str, deep: DeepFeatures | None = None) -> Tensor:
        """The UNet's float32 prediction for one latent under each prompt."""
        self._learn_prompts(*prompts)
        self._place()
        if len(prompts) > 1 and not self.plan.is_batched:
            return torch.cat([self.predict(latent, timestep, prompt, deep=deep) for prompt in prompts])
        conditions = [self._prompts[prompt] for prompt in prompts]
        batch = (
            latent.to(self.plan.dtype).expand(len(prompts), -1, -1, -1).contiguous(memory_format=torch.channels_last)
        )
        added = None
        if pooled := [each.pooled for each in conditions if each.pooled is not None]:
            height, width = (side * self._latent_pixel for side in latent.shape[2:])
            sizes = torch.tensor([[height, width, 0, 0, height, width]] * len(prompts), device=batch.device)
            added = {"text_embeds": torch.cat(pooled).to(batch), "time_ids": sizes}
        context = torch.cat([each.context for each in conditions]).to(batch)
        with (deep or DeepFeatures(1)).reused_in(self._unet, prompts):
            return self._finite(self._unet(batch, timestep, context, added_cond_kwargs=added).sample.float())

    def _learn_prompts(self, *prompts: str) -> None:
        if unknown := set(prompts) - set(self._prompts):
            with self._reading():
                self._prompts |= self._source.prompts(unknown, self._unet, self._autoencoder)


@lru_cache(maxsize=1)
def load_backbone(name: str) -> Backbone:
    load_backbone.cache_clear()  # or the last one would count against the free memory
    return Backbone(name)
