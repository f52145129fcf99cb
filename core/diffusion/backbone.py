"""A backbone: an autoencoder, a UNet and their conditioning, fitted into the memory that there is."""

import gc
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import diffusers
import torch
import transformers
from torch import Tensor

from core.arrays import Pixels, Size
from core.device import best_device, to_pixels, to_tensor
from core.diffusion.deep_features import DeepFeatures
from core.diffusion.loading import Checkpoint, Conditioning, Folder
from core.diffusion.memory import Plan, free_memory, is_out_of_memory, plans_that_fit
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.diffusion.sources import backbone_files, backbone_path, is_compact
from core.errors import StudioError
from core.provenance import files_digest

log = logging.getLogger(__name__)

_PAPER_AREA = 768 * 1024
_LEAST_AREA = 0.55  # of the area that the UNet learnt on; on much less it draws badly
_TILE = 512
_BLACK = 6


class Backbone:
    def __init__(self, name: str) -> None:
        self.name, self.is_compact, self._path = name, is_compact(name), backbone_path(name)
        self.digest = files_digest(backbone_files(name))
        with self._reading():
            self._source = Folder(self._path) if self._path.is_dir() else Checkpoint(self._path)
            if self.is_compact:
                self._plans = [Plan(torch.float32)]
            else:
                self._plans = plans_that_fit(best_device().type, self._source.unet_parameters(), free_memory())
            # The autoencoder stays in float32: SDXL's overflows in float16.
            self._unet, self._autoencoder, self.scheduler_config = self._source.networks(self.plan.dtype)
        config = self._autoencoder.config
        if self._unet.config.in_channels != config.latent_channels:
            raise StudioError(
                f"{self._path} is an inpainting backbone, and the trend engine needs a text-to-image one."
            )
        self._latent_pixel: int = 2 ** (len(config.get("block_out_channels") or config.encoder_block_out_channels) - 1)
        self._prompts: dict[str, Conditioning] = {}
        self._placed: Plan | None = None
        self._learn_prompts(EMPTY_PROMPT, WEARING_PROMPT)

    @property
    def plan(self) -> Plan:
        return self._plans[0]

    def step_down(self) -> None:
        """After running out of memory, takes the next more frugal plan."""
        if len(self._plans) == 1:
            raise StudioError(
                f"There is not enough memory for the backbone {self.name}: close other programs, or use compact."
            )
        del self._plans[0]
        log.warning("Out of memory: trying again with %s.", self.plan)
        _release_memory()

    def picture_size(self, crop: Size) -> Size:
        """In the crop's shape, with sides that halve evenly in the UNet. A small crop is not enlarged for nothing."""
        learnt = (self._unet.config.sample_size * self._latent_pixel) ** 2
        area = min(max(crop[0] * crop[1], (1 if self.is_compact else _LEAST_AREA) * learnt), learnt, _PAPER_AREA)
        multiple = self._latent_pixel * 2 ** (len(self._unet.config.block_out_channels) - 1)
        scale = math.sqrt(area / (crop[0] * crop[1])) / multiple
        return max(1, round(crop[0] * scale)) * multiple, max(1, round(crop[1] * scale)) * multiple

    @torch.no_grad()
    def encode(self, pixels: Pixels) -> Tensor:
        self._place()
        (encoded,) = self._autoencoder.encode(to_tensor(pixels[None]), return_dict=False)
        latent = encoded if isinstance(encoded, Tensor) else encoded.mode()
        return self._finite(latent * self._autoencoder.config.scaling_factor)

    @torch.no_grad()
    def decode(self, latent: Tensor) -> Pixels:
        self._place()
        pixels = to_pixels(
            self._finite(self._autoencoder.decode(latent / self._autoencoder.config.scaling_factor).sample)
        )[0]
        if pixels.max() < _BLACK:
            raise StudioError(f"The backbone {self.name} made a black picture: `tryon doctor` checks it.")
        return pixels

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

    def _place(self) -> None:
        """It is done as part of a run, so that running out of memory here steps down too."""
        if self._placed == (plan := self.plan):
            return
        self._unet.to(
            device="cpu" if plan.is_offloaded else best_device(), dtype=plan.dtype, memory_format=torch.channels_last
        )
        if plan.is_offloaded:
            self._unet.enable_group_offload(best_device(), offload_type="leaf_level")
            _release_memory()
        self._autoencoder.to(best_device(), memory_format=torch.channels_last)
        if plan.is_tiled:
            self._autoencoder.enable_tiling()
            self._autoencoder.tile_sample_min_size = _TILE  # SDXL's own tile is larger than the picture
            self._autoencoder.tile_latent_min_size = _TILE // self._latent_pixel
        self._placed = plan

    def _learn_prompts(self, *prompts: str) -> None:
        if unknown := set(prompts) - set(self._prompts):
            with self._reading():
                self._prompts |= self._source.prompts(unknown, self._unet, self._autoencoder)

    def _finite(self, values: Tensor) -> Tensor:
        if not values.isfinite().all():
            raise StudioError(f"The backbone {self.name} made no picture: its numbers overflowed.")
        return values

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each format's reader has errors of its own
            if is_out_of_memory(error):
                raise StudioError(f"There is not enough memory to read the backbone {self.name}.") from error
            if self._path.is_dir():
                raise StudioError(f"{self._path} is not a complete backbone in diffusers' format.") from error
            raise StudioError(
                f"{self._path.name} is not a whole Stable Diffusion checkpoint, or its settings could not be fetched."
            ) from error


@lru_cache(maxsize=1)
def load_backbone(name: str) -> Backbone:
    for library in (diffusers, transformers):
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
    load_backbone.cache_clear()  # or the last one would count against the free memory
    _release_memory()
    return Backbone(name)


def _release_memory() -> None:
    if best_device().type != "cpu":
        gc.collect()
        torch.accelerator.empty_cache()
