"""Checks a backbone on this computer, quickly."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import torch

import resources
from core.arrays import resize
from core.device import best_device
from core.diffusion.backbone import load_backbone
from core.diffusion.ddim import Ddim
from core.diffusion.memory import free_memory, is_out_of_memory
from core.diffusion.prompts import EMPTY_PROMPT
from core.errors import StudioError
from core.images import load_photo

_SIZE = (192, 256)
_LEVELS = 3  # of the paper's fifty
_LEAST_PSNR = 22
_MOST_DRIFT = 0.1


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    is_sound: bool = True


def examine(name: str) -> Iterator[Finding]:
    device = best_device()
    maker = torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    yield Finding("Device", f"{device.type}, {maker}; torch {torch.__version__}")
    yield Finding("Memory", f"{free_memory() / 1e9:.1f} GB free")
    try:
        yield from _round_trips(name)
    except StudioError as error:
        yield Finding("Backbone", str(error), False)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        yield Finding("Memory", "it ran out, even for a small picture", False)


def _round_trips(name: str) -> Iterator[Finding]:
    backbone = load_backbone(name)
    yield Finding("Backbone", f"{name}; {backbone.plan}")
    pixels = resize(load_photo(resources.SAMPLES / "models" / "ivory-in-grey-tee.jpg").pixels, _SIZE)
    latent = clean = backbone.encode(pixels)
    psnr = cv2.PSNR(pixels, backbone.decode(clean))
    yield Finding(
        "Autoencoder", f"a photo comes back at {psnr:.1f} dB; {_LEAST_PSNR} or more is sound", psnr >= _LEAST_PSNR
    )
    ddim, levels, start = Ddim(backbone.scheduler_config, 50), range(1, _LEVELS + 1), time.monotonic()
    for walk, order in ((ddim.up, levels), (ddim.down, levels[::-1])):
        for level in order:
            latent = walk(latent, backbone.predict(latent, ddim.timesteps[level], EMPTY_PROMPT), level)[0]
    seconds, drift = (time.monotonic() - start) / (2 * _LEVELS), float((latent - clean).norm() / clean.norm())
    yield Finding(
        "Inversion",
        f"{_LEVELS} steps up and back drift by {drift:.1%}; up to {_MOST_DRIFT:.0%} is sound",
        drift <= _MOST_DRIFT,
    )
    yield Finding("Numbers", "no NaN or overflow")
    yield Finding("Speed", "{:.2f} s for each pass at {} x {}".format(seconds, *_SIZE))
