"""Reads a backbone's networks from a folder in diffusers' format, or from a single checkpoint file."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diffusers
import torch
from safetensors.torch import load_file
from torch import Tensor

from core.diffusion.prompts import STORED_NAMES, STORED_PROMPTS_FILE
from core.diffusion.sources import INDEX_FILE

_UNET_KEYS = "model.diffusion_model."
_SECOND_ENCODER_KEYS = "conditioner.embedders.1."  # only SDXL has two


@dataclass(frozen=True)
class Conditioning:
    context: Tensor  # (1, tokens, width), for cross-attention
    pooled: Tensor | None = None  # (1, width); SDXL only


class Folder:
    def __init__(self, path: Path) -> None:
        (path / "scheduler").stat()  # else diffusers would take the path for a Hub id
        self._path = path

    def unet_parameters(self) -> int:
        with torch.device("meta"):
            unet = diffusers.UNet2DConditionModel
            return unet.from_config(unet.load_config(self._path / "unet")).num_parameters()

    def networks(self, dtype: torch.dtype) -> tuple[Any, Any, dict[str, Any]]:
        """The UNet in `dtype`, the autoencoder, and the scheduler's settings."""
        unet, autoencoder = (
            diffusers.AutoModel.from_pretrained(
                str(self._path / part), dtype=each, local_files_only=True, variant=self._variant(part)
            )
            for part, each in (("unet", dtype), ("vae", torch.float32))
        )
        return unet, autoencoder, diffusers.DDIMScheduler.load_config(self._path / "scheduler")

    def prompts(self, texts: Collection[str], unet: Any, autoencoder: Any) -> dict[str, Conditioning]:
        if (self._path / STORED_PROMPTS_FILE).exists():
            stored = load_file(self._path / STORED_PROMPTS_FILE)
            return {text: Conditioning(stored[STORED_NAMES[text]]) for text in texts}
        unused = {"safety_checker": None, "feature_extractor": None, "image_encoder": None}
        pipeline = diffusers.DiffusionPipeline.from_pretrained(
            self._path,
            unet=unet,
            vae=autoencoder,
            variant=self._variant("text_encoder"),
            dtype=torch.float32,
            **unused,
        )
        return _encoded(pipeline, texts)

    def _variant(self, part: str) -> str | None:
        return "fp16" if any((self._path / part).glob("*.fp16*")) else None


class Checkpoint:
    """It has no settings or tokenizers: they are taken from beside it, or else fetched for its architecture."""

    def __init__(self, path: Path) -> None:
        self._path = path
        weights = diffusers.loaders.single_file_utils.load_single_file_checkpoint(str(path))
        self._parameters = sum(each.numel() for key, each in weights.items() if key.startswith(_UNET_KEYS))
        self._is_xl = any(key.startswith(_SECOND_ENCODER_KEYS) for key in weights)
        if not self._parameters:
            raise ValueError("It holds no UNet.")

    def unet_parameters(self) -> int:
        return self._parameters

    def networks(self, dtype: torch.dtype) -> tuple[Any, Any, dict[str, Any]]:
        # The autoencoder is read by itself, since half precision would round its weights.
        autoencoder = diffusers.AutoencoderKL.from_single_file(str(self._path), subfolder="vae", **self._config())
        pipeline = self._pipeline(dtype=dtype, vae=autoencoder)
        return pipeline.unet, autoencoder, dict(pipeline.scheduler.config)

    def prompts(self, texts: Collection[str], unet: Any, autoencoder: Any) -> dict[str, Conditioning]:
        return _encoded(self._pipeline(unet=unet, vae=autoencoder, dtype=torch.float32), texts)

    def _config(self) -> dict[str, str]:
        return {"config": str(self._path.parent)} if (self._path.parent / INDEX_FILE).exists() else {}

    def _pipeline(self, **parts: Any) -> Any:
        kind = diffusers.StableDiffusionXLPipeline if self._is_xl else diffusers.StableDiffusionPipeline
        return kind.from_single_file(str(self._path), **self._config(), **parts)


@torch.no_grad()
def _encoded(pipeline: Any, texts: Collection[str]) -> dict[str, Conditioning]:
    """The text encoders run once, on the CPU, and are then let go."""
    conditions = {}
    for text in texts:
        context, _, *pooled = pipeline.encode_prompt(
            prompt=text, device="cpu", num_images_per_prompt=1, do_classifier_free_guidance=False
        )
        conditions[text] = Conditioning(context, *pooled[:1])
    return conditions
