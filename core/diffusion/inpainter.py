"""What the detail engine and its trainer ask of a backbone: the ViT paper's ε_θ(z_t, z_lc, m, c, t)."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from torch import Tensor

from core.arrays import Box, Pixels, Size
from core.diffusion.sources import is_compact
from core.engines.scene import Scene
from core.fit.draft import Draft
from core.request import Model


@dataclass(frozen=True)
class Given:
    """All that the UNet is told besides the noisy latent and its timestep, for a batch."""

    coarse: Tensor  # z_lc
    mask: Tensor  # m, at the latent's size. Its first channel is 1 where the picture may change
    context: Tensor  # c


class Inpainter(Protocol):
    scheduler_config: dict[str, Any]
    unet: Any

    def frame(self, model: Model, draft: Draft) -> tuple[Box, Size]:
        """The part of the photo to work on, and at what size."""

    def encode(self, pixels: Pixels) -> Tensor: ...

    def describe(self, scene: Scene, latent: Tensor) -> tuple[Tensor, Tensor]:
        """z_lc and m, for a scene whose pixels have this latent."""

    def context(self, garment: Pixels) -> Tensor:
        """c, for a `garment_square`."""

    def noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor: ...

    def unguided_noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor:
        """The prediction that guidance steers away from."""

    def picture(self, latent: Tensor, scene: Scene, start: Tensor) -> Pixels:
        """`start` is the latent of the scene's own pixels."""

    def step_down(self) -> None:
        """After running out of memory, works more frugally, or says that it cannot."""

    def loss_weights(self, timesteps: Tensor) -> Tensor:
        """For Eq. 2's squared error."""

    def save(self, folder: Path) -> None: ...


@lru_cache(maxsize=1)
def load_inpainter(name: str) -> Inpainter:
    load_inpainter.cache_clear()  # or the last one would count against the free memory
    if is_compact(name):
        from core.diffusion.compact_inpainter import CompactInpainter

        return CompactInpainter.open(name)
    from core.diffusion.large_inpainter import LargeInpainter

    return LargeInpainter(name)
