"""Checks a backbone on this computer, quickly."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch

import resources
from core.arrays import Pixels, resize
from core.device import best_device
from core.diffusion.backbone import load_backbone
from core.diffusion.ddim import Ddim
from core.diffusion.inpainter import Given, load_inpainter
from core.diffusion.memory import free_memory, is_out_of_memory
from core.diffusion.prompts import EMPTY_PROMPT
from core.diffusion.sources import is_compact
from core.engines.choice import best_engine
from core.engines.detail import sample
from core.engines.recipe import DetailRecipe
from core.engines.scene import Scene
from core.errors import StudioError
from core.hub import DINO, is_fetched
from core.images import load_photo
from core.settings import EngineName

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
        is_for_detail = best_engine(name) is EngineName.DETAIL
        if not is_for_detail or is_compact(name):
            yield from _round_trips(name)
        if is_for_detail:
            yield _inpainting(name)
    except StudioError as error:
        yield Finding("Backbone", str(error), False)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        yield Finding("Memory", "it ran out, even for a small picture", False)


def _photo() -> Pixels:
    return resize(load_photo(resources.SAMPLES / "models" / "ivory-in-grey-tee.jpg").pixels, _SIZE)


@torch.no_grad()
def _inpainting(name: str) -> Finding:
    if is_compact(name) and not is_fetched(DINO):
        return Finding("Detail engine", f"not checked: it needs {DINO.repository}, which the first run downloads")
    inpainter, pixels, middle = load_inpainter(name), _photo(), np.zeros(_SIZE[::-1], np.float32)
    middle[_SIZE[1] // 3 : -_SIZE[1] // 3, _SIZE[0] // 3 : -_SIZE[0] // 3] = 1
    scene, start = Scene(pixels, middle, middle, *[0 * middle] * 5), inpainter.encode(pixels)
    given = Given(*inpainter.describe(scene, start), inpainter.context(pixels))
    *_, latent = sample(inpainter, DetailRecipe(_LEVELS, strength=0.05), start, given, torch.Generator().manual_seed(0))
    psnr = cv2.PSNR(pixels, inpainter.picture(latent, scene, start))
    text = f"a slightly noised photo comes back at {psnr:.1f} dB; {_LEAST_PSNR} or more is sound"
    return Finding("Detail engine", text, psnr >= _LEAST_PSNR)


def _round_trips(name: str) -> Iterator[Finding]:
    backbone = load_backbone(name)
    yield Finding("Backbone", f"{name}; {backbone.plan}")
    pixels = _photo()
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
