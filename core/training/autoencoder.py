"""Trains the compact backbone's autoencoder."""

import numpy as np
import torch
from diffusers import AutoencoderDC
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.device import to_pixels, to_tensor
from core.images import load_photo
from core.training import samples
from core.training.cards import Trained
from core.training.data import garment_files, person_files
from core.training.loop import Lesson, Round, numpy_random, train
from core.training.schedules import Timed

CROP = 64
BATCH = 24
LATENT_NOISE = 0.04  # keeps the decoder steady under the small errors that a UNet makes


def new_autoencoder() -> AutoencoderDC:
    # No layers at full resolution: that is where a CPU would spend most of its time.
    widths, depths, no_attention = (32, 32, 64, 128), (0, 1, 1, 1), ((),) * 4
    return AutoencoderDC(
        latent_channels=16,
        encoder_block_out_channels=widths,
        decoder_block_out_channels=widths,
        encoder_layers_per_block=depths,
        decoder_layers_per_block=depths,
        encoder_qkv_multiscales=no_attention,
        decoder_qkv_multiscales=no_attention,
        downsample_block_type="conv",
    )


def run_round(round: Round, minutes: float) -> Trained:
    folder = round.out / "vae"
    model = AutoencoderDC.from_pretrained(folder) if folder.exists() else new_autoencoder()
    random = np.random.default_rng(round.seed)
    files = person_files(round.data) + list(garment_files(round.data))
    photos = [load_photo(path, int(random.integers(320, 800))).pixels for path in files]

    def crops(count: int) -> Tensor:
        random = numpy_random()
        return to_tensor(np.stack([_crop(photos[i], random) for i in random.integers(len(photos), size=count)]))

    def batch_loss() -> Tensor:
        pictures = crops(BATCH)
        latents = model.encode(pictures).latent.float()
        decoded = model.decode(latents + LATENT_NOISE * torch.randn_like(latents)).sample.float()
        error = decoded - pictures
        edges = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
        tone = functional.avg_pool2d(error, 8).abs().mean()
        return error.abs().mean() + 0.5 * edges + tone + 0.01 * latents.square().mean()

    def pictures() -> list[list[Pixels]]:
        patches = crops(samples.COUNT)
        return [list(to_pixels(each)) for each in (patches, model(patches).sample)]

    history = train(Lesson(model, batch_loss, Timed(minutes, 2e-3), pictures, with_muon=True), round)
    with torch.no_grad():
        spread = model.encode(crops(512).cpu()).latent.square().mean().sqrt().item()
    model.register_to_config(scaling_factor=1 / spread, _name_or_path="")
    model.half().save_pretrained(folder)
    return Trained(folder, history, len(photos))


def _crop(photo: Pixels, random: np.random.Generator) -> Pixels:
    """A patch, mostly from the middle, where the clothes are; recoloured, since street clothes are mostly dark."""
    top, left = (int(random.beta(3, 3) * (side - CROP)) for side in photo.shape[:2])
    patch = photo[top : top + CROP, left : left + CROP]
    if random.random() < 0.3:
        patch = patch[..., random.permutation(3)]
    return 255 - patch if random.random() < 0.2 else patch
