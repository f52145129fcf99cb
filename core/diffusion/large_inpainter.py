"""Stable Diffusion inpainting and Paint-by-Example as backbones of the detail engine, stock or trained for it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import diffusers
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Box, Pixels, Size, mix, resize
from core.device import best_device, to_tensor
from core.diffusion.inpainter import Given
from core.diffusion.networks import Networks
from core.diffusion.sources import ENCODER_FOLDER, INDEX_FILE, RECORD_FILE
from core.encoder.vit import CLIP_STATISTICS, GarmentEncoder, load_encoder, standardised
from core.engines.scene import Scene, frame_in_shape
from core.errors import StudioError
from core.fit.draft import Draft
from core.request import Model
from core.settings import DetailTraining

_EXEMPLAR_FOLDER = "image_encoder"


class LargeInpainter(Networks):
    """The two checkpoints take the same nine channels in different orders, and a mistake raises no error."""

    def __init__(self, name: str, learning: tuple[GarmentEncoder, Size] | None = None) -> None:
        """`learning` is the encoder and the picture size to train it with."""
        super().__init__(name, torch.float32 if learning else None)
        self.unet = self._unet
        if self.unet.config.in_channels != 2 * self._autoencoder.config.latent_channels + 1:
            raise StudioError(f"{self._path} is no inpainting backbone, and the detail engine needs one.")
        self._size, self._mask_keeps = DetailTraining.size, (self._path / _EXEMPLAR_FOLDER).is_dir()
        self.encoder: GarmentEncoder | None = None
        if (self._path / RECORD_FILE).exists():
            with self._reading():
                record = json.loads((self._path / RECORD_FILE).read_bytes())
                self._size, self._mask_keeps = tuple(record["size"]), record["mask_keeps"]
            self.encoder = load_encoder(self._path / ENCODER_FOLDER)
        if learning:
            self.encoder, self._size = learning
            self._add_linear_map(self.encoder.width)
            self.unet.enable_gradient_checkpointing()
        elif not self.encoder:
            self._exemplars = self._stock_encoder()

    def frame(self, model: Model, draft: Draft) -> tuple[Box, Size]:
        return frame_in_shape(draft, self._size), self._size

    def describe(self, scene: Scene, latent: Tensor) -> tuple[Tensor, Tensor]:
        mask = scene.trunk_and_arms
        if not self.encoder:  # a stock network has only ever seen a mid-grey hole
            latent = self.encode(mix(scene.pixels, 0 * scene.pixels + 128, mask))
        return latent, functional.max_pool2d(latent.new_tensor(mask)[None, None], self._latent_pixel)

    @torch.no_grad()
    def context(self, garment: Pixels) -> Tensor:
        if self.encoder:
            return self.encoder.tokens(garment)
        side = self._exemplars.config.image_size
        picture = standardised(to_tensor(resize(garment, (side, side))[None]), CLIP_STATISTICS)
        return self._exemplars(picture.cpu()).to(best_device())

    def noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor:
        self._place()
        parts = (given.coarse, 1 - given.mask) if self._mask_keeps else (given.mask, given.coarse)
        inputs = torch.cat([latent, *parts], dim=1).to(self.plan.dtype).contiguous(memory_format=torch.channels_last)
        return self._finite(self.unet(inputs, timesteps, given.context.to(inputs)).sample.float())

    def unguided_noise(self, latent: Tensor, timesteps: Tensor, given: Given) -> Tensor:
        nothing = 0 * given.context if self.encoder else self._exemplars.uncond_vector.to(given.context)
        return self.noise(latent, timesteps, replace(given, context=nothing))

    def picture(self, latent: Tensor, scene: Scene, start: Tensor) -> Pixels:
        return self.decode(latent)

    def loss_weights(self, timesteps: Tensor) -> Tensor:
        return torch.ones((), device=timesteps.device)

    def save(self, folder: Path) -> None:
        """In float32: at a learning rate of 1e-5, rounding would undo much of a round."""
        assert self.encoder
        scheduler = diffusers.PNDMScheduler.from_config(self.scheduler_config, skip_prk_steps=True)
        for name, part in (("unet", self.unet), ("vae", self._autoencoder), ("scheduler", scheduler)):
            part.register_to_config(_name_or_path="")
            part.save_pretrained(folder / name)
        self.encoder.save(folder / ENCODER_FOLDER)
        record = {"size": self._size, "mask_keeps": self._mask_keeps}
        (folder / RECORD_FILE).write_text(json.dumps(record) + "\n", encoding="utf-8")
        (folder / INDEX_FILE).write_text("{}\n", encoding="utf-8")  # marks a whole backbone, as on the Hub

    def _add_linear_map(self, width: int) -> None:
        config = self.unet.config
        if config.encoder_hid_dim != width:
            self.unet.encoder_hid_proj = nn.Linear(width, config.cross_attention_dim)
            self.unet.register_to_config(encoder_hid_dim=width, encoder_hid_dim_type="text_proj")

    def _stock_encoder(self) -> Any:
        if not self._mask_keeps:
            raise StudioError(
                f"The backbone {self.name} takes words and not garments: train it first, with `tryon train detail`."
            )
        from diffusers.pipelines.deprecated.paint_by_example import PaintByExampleImageEncoder

        with self._reading():  # it runs once a picture, so it stays on the processor
            return PaintByExampleImageEncoder.from_pretrained(self._path / _EXEMPLAR_FOLDER, dtype=torch.float32).eval()
