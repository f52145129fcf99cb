"""A backbone's autoencoder and UNet, fitted into the memory that there is."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import diffusers
import torch
import transformers
from torch import Tensor

from core.arrays import Pixels
from core.device import best_device, to_pixels, to_tensor
from core.diffusion.loading import Checkpoint, Folder
from core.diffusion.memory import Plan, free_memory, is_out_of_memory, plans_that_fit
from core.diffusion.sources import backbone_files, backbone_path, is_compact
from core.errors import StudioError
from core.provenance import files_digest

log = logging.getLogger(__name__)

_TILE = 512
_BLACK = 6


class Networks:
    def __init__(self, name: str, dtype: torch.dtype | None = None) -> None:
        """With a `dtype`, the UNet stays in that, whatever memory there is."""
        for library in (diffusers, transformers):
            library.logging.set_verbosity_error()
            library.logging.disable_progress_bar()
        _release_memory()
        self.name, self.is_compact, self._path = name, is_compact(name), backbone_path(name)
        self.digest = files_digest(backbone_files(name))
        with self._reading():
            self._source = Folder(self._path) if self._path.is_dir() else Checkpoint(self._path)
            if dtype or self.is_compact:
                self._plans = [Plan(dtype or torch.float32)]
            else:
                self._plans = plans_that_fit(best_device().type, self._source.unet_parameters(), free_memory())
            # The autoencoder stays in float32: SDXL's overflows in float16.
            self._unet, self._autoencoder, self.scheduler_config = self._source.networks(self.plan.dtype)
        config = self._autoencoder.config
        self._latent_pixel: int = 2 ** (len(config.get("block_out_channels") or config.encoder_block_out_channels) - 1)
        self._placed: Plan | None = None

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


def _release_memory() -> None:
    if best_device().type != "cpu":
        gc.collect()
        torch.accelerator.empty_cache()
