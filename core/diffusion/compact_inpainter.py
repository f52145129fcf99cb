"""The compact backbone for the detail engine. It is too small to draw a picture, so it draws what the draft lacks."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import UNet2DConditionModel
from torch import Tensor
from torch.nn import functional

from core.arrays import Box, Pixels, Size
from core.device import best_device
from core.diffusion import light_code
from core.diffusion.inpainter import Given
from core.diffusion.sources import DETAIL_FOLDER, ENCODER_FOLDER, backbone_path
from core.encoder.vit import GarmentEncoder, load_encoder
from core.engines.scene import Scene, frame_at_scale
from core.errors import StudioError
from core.fit.draft import Draft
from core.request import Model

UNIT = 64  # pixels between the shoulders
_WIDTHS = (48, 64, 96)
MULTIPLE = light_code.CELL * 2 ** (len(_WIDTHS) - 1)
MOST_SIDE = 448
_MAPS = 8
# How far a photo's latent lies from its draft's, for each of the light code's channels.
_SPREADS = (0.199, 0.089, 0.046, 0.025, 0.063, 0.036, 0.024, 0.032, 0.021, 0.017, 0.022, 0.012)
# Noise over signal. Stable Diffusion's levels would leave next to no steps at the size of these spreads.
_SIGMAS = np.geomspace(0.025, 1, 1000)


class CompactInpainter:
    def __init__(self, unet: UNet2DConditionModel, encoder: GarmentEncoder) -> None:
        self.unet = unet.to(best_device(), memory_format=torch.channels_last)
        self.encoder, alphas = encoder.to(best_device()), 1 / (1 + _SIGMAS**2)
        self.scheduler_config: dict[str, Any] = {"trained_betas": (1 - alphas / np.append(1, alphas[:-1])).tolist()}
        self._sigmas = torch.tensor(_SIGMAS, dtype=torch.float32, device=best_device())
        self._spreads = self._sigmas.new_tensor(_SPREADS).view(1, -1, 1, 1)

    @classmethod
    def open(cls, name: str) -> "CompactInpainter":
        folder = backbone_path(name) / DETAIL_FOLDER
        try:
            (folder / "unet").stat()  # else diffusers would take the path for a Hub id
            unet = UNet2DConditionModel.from_pretrained(folder / "unet")
        except (OSError, ValueError) as error:
            raise StudioError(
                f"The backbone {name} has no network for the detail engine: use --engine trend."
            ) from error
        return cls(unet, load_encoder(folder / ENCODER_FOLDER))

    @classmethod
    def untrained(cls, encoder: GarmentEncoder) -> "CompactInpainter":
        unet = UNet2DConditionModel(
            in_channels=2 * light_code.CHANNELS + _MAPS,
            out_channels=light_code.CHANNELS,
            block_out_channels=_WIDTHS,
            layers_per_block=1,
            down_block_types=("DownBlock2D",) * len(_WIDTHS),
            up_block_types=("UpBlock2D",) * len(_WIDTHS),
            norm_num_groups=4,
            attention_head_dim=3,
            encoder_hid_dim=encoder.width,  # the paper's linear map
            cross_attention_dim=_WIDTHS[-1],
            time_embedding_dim=64,
            use_linear_projection=True,
        )
        for weight in unet.conv_out.parameters():
            torch.nn.init.zeros_(weight)
        return cls(unet, encoder)

    def frame(self, model: Model, draft: Draft) -> tuple[Box, Size]:
        return frame_at_scale(model, draft, UNIT, MULTIPLE, MOST_SIDE)

    def encode(self, pixels: Pixels) -> Tensor:
        return light_code.encode(pixels)

    def describe(self, scene: Scene, latent: Tensor) -> tuple[Tensor, Tensor]:
        """So small a network cannot tell cloth from skin, or the bust from the waist, unless it is told."""
        maps = (
            scene.cloth,
            scene.skin,
            scene.edit,
            scene.arms,
            scene.front,
            scene.down.clip(-1, 3),
            scene.across.clip(-2, 2),
        )
        small = functional.avg_pool2d(latent.new_tensor(np.array(maps))[None], light_code.CELL)
        return latent, torch.cat([(small[:, :1] + small[:, 1:2] > 0.01).float(), small], dim=1)

    def context(self, garment: Pixels) -> Tensor:
        return self.encoder.tokens(garment)

    def noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor:
        """The UNet corrects `unguided_noise`, and both its ends are scaled as Karras et al. do (arXiv 2206.00364)."""
        _, gap, total = self._scales(latent, timesteps, given)
        may_change, coarse = given.mask[:, :1], (given.coarse / (6 * self._spreads).clamp(min=0.6)).clamp(-4, 4)
        inputs = torch.cat([may_change * gap / total, coarse, 2 * given.mask], dim=1)
        output = self.unet(inputs.contiguous(memory_format=torch.channels_last), timesteps, given.context).sample
        return self.unguided_noise(latent, timesteps, given) - may_change * self._spreads / total * output.float()

    def unguided_noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor:
        """The best guess if the photo were the draft plus shapeless grain."""
        sigma, gap, total = self._scales(latent, timesteps, given)
        return gap / sigma * (1 - given.mask[:, :1] * (self._spreads / total) ** 2)

    def picture(self, latent: Tensor, scene: Scene, start: Tensor) -> Pixels:
        return light_code.relit(scene.pixels, latent - start)

    def step_down(self) -> None:
        raise StudioError("There is not enough memory to run: close other programs.")

    def loss_weights(self, timesteps: Tensor) -> Tensor:
        """Unweighted, Eq. 2 all but ignores high noise, where the broad shading is decided."""
        sigma = self._sigmas[timesteps].view(-1, 1, 1, 1)
        return (sigma**2 + self._spreads**2) / (self._spreads * self._spreads.mean())

    def save(self, folder: Path) -> None:
        self.unet.register_to_config(_name_or_path="")  # else it records the folder that it was loaded from
        self.unet.half().save_pretrained(folder / DETAIL_FOLDER / "unet")
        self.encoder.save(folder / DETAIL_FOLDER / ENCODER_FOLDER)

    def _scales(self, latent: Tensor, timesteps: Tensor, given: Given) -> tuple[Tensor, Tensor, Tensor]:
        """The noise level, the latent's gap from the draft, and that gap's expected spread."""
        sigma = self._sigmas[timesteps].view(-1, 1, 1, 1)
        return sigma, latent * (1 + sigma**2).sqrt() - given.coarse, (sigma**2 + self._spreads**2).sqrt()
