"""A backbone: an autoencoder, a UNet and their conditioning, from a folder in diffusers' format."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import diffusers
import torch
from safetensors.torch import load_file
from torch import Tensor

from core.arrays import Pixels, Size
from core.device import best_device, has_fast_bfloat16, to_pixels, to_tensor
from core.diffusion.prompts import STORED_NAMES, STORED_PROMPTS_FILE
from core.diffusion.sources import backbone_folder
from core.errors import StudioError


@dataclass(frozen=True)
class Conditioning:
    context: Tensor  # (1, tokens, width), for cross-attention
    pooled: Tensor | None = None  # (1, width); SDXL only


class Backbone:
    def __init__(self, folder: Path) -> None:
        self.is_compact = (folder / STORED_PROMPTS_FILE).exists()
        self.scheduler_config = diffusers.DDIMScheduler.load_config(folder / "scheduler")
        # The autoencoder stays in float32: SDXL's overflows in float16.
        self._autoencoder = _load(folder / "vae", torch.float32)
        self._unet = _load(folder / "unet", torch.float32 if self.is_compact else _large_model_dtype())
        if self._unet.config.in_channels != self._autoencoder.config.latent_channels:
            raise StudioError(f"{folder} is an inpainting backbone, and the trend engine needs a text-to-image one.")
        self._prompts = _stored_prompts(folder) if self.is_compact else _encoded_prompts(folder, self._unet)
        config = self._autoencoder.config
        self._latent_pixel: int = 2 ** (len(config.get("block_out_channels") or config.encoder_block_out_channels) - 1)

    def picture_size(self, crop: Size) -> Size:
        """The size nearest to the crop's shape that has the area the UNet learnt on, and halves evenly in it."""
        side = self._unet.config.sample_size * self._latent_pixel
        multiple = self._latent_pixel * 2 ** (len(self._unet.config.block_out_channels) - 1)
        scale = side / math.sqrt(crop[0] * crop[1]) / multiple
        return max(1, round(crop[0] * scale)) * multiple, max(1, round(crop[1] * scale)) * multiple

    @torch.no_grad()
    def encode(self, pixels: Pixels) -> Tensor:
        (encoded,) = self._autoencoder.encode(to_tensor(pixels[None]), return_dict=False)
        latent = encoded if isinstance(encoded, Tensor) else encoded.mode()
        return latent * self._autoencoder.config.scaling_factor

    @torch.no_grad()
    def decode(self, latent: Tensor) -> Pixels:
        picture = self._autoencoder.decode(latent / self._autoencoder.config.scaling_factor).sample
        if not picture.isfinite().all():
            raise StudioError("The backbone produced no picture: its numbers overflowed.")
        return to_pixels(picture)[0]

    @torch.no_grad()
    def predict(self, latent: Tensor, timestep: int, *prompts: str) -> Tensor:
        """The UNet's float32 prediction for one latent under each prompt."""
        conditions = [self._prompts[prompt] for prompt in prompts]
        batch = latent.to(self._unet.dtype).expand(len(prompts), -1, -1, -1)
        added = None
        if pooled := [each.pooled for each in conditions if each.pooled is not None]:
            height, width = (side * self._latent_pixel for side in latent.shape[2:])
            sizes = torch.tensor([[height, width, 0, 0, height, width]] * len(prompts), device=batch.device)
            added = {"text_embeds": torch.cat(pooled).to(batch), "time_ids": sizes}
        context = torch.cat([each.context for each in conditions]).to(batch)
        batch = batch.contiguous(memory_format=torch.channels_last)
        return self._unet(batch, timestep, context, added_cond_kwargs=added).sample.float()


@lru_cache(maxsize=1)
def load_backbone(name: str) -> Backbone:
    diffusers.logging.set_verbosity_error()
    diffusers.logging.disable_progress_bar()
    folder = backbone_folder(name)
    try:
        (folder / "scheduler").stat()  # else diffusers would take the path for a Hub id
        return Backbone(folder)
    except (OSError, ValueError) as error:
        raise StudioError(f"{folder} is not a complete backbone in diffusers' format.") from error


def _large_model_dtype() -> torch.dtype:
    if best_device().type != "cpu":
        return torch.float16
    return torch.bfloat16 if has_fast_bfloat16() else torch.float32


def _load(folder: Path, dtype: torch.dtype) -> Any:
    model = diffusers.AutoModel.from_pretrained(str(folder), torch_dtype=dtype, local_files_only=True)
    return model.to(best_device(), memory_format=torch.channels_last).eval()


def _stored_prompts(folder: Path) -> dict[str, Conditioning]:
    stored = load_file(folder / STORED_PROMPTS_FILE)
    return {prompt: Conditioning(stored[name]) for prompt, name in STORED_NAMES.items()}


@torch.no_grad()
def _encoded_prompts(folder: Path, unet: Any) -> dict[str, Conditioning]:
    """The text encoders run once, on the CPU, and are then let go."""
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder, unet=unet, safety_checker=None)
    conditions = {}
    for prompt in STORED_NAMES:
        context, _, *pooled = pipeline.encode_prompt(
            prompt=prompt, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=False
        )
        conditions[prompt] = Conditioning(context, *pooled[:1])
    return conditions
