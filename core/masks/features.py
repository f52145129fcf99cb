"""Frozen DINOv2 features, on which the parser is built."""

import math
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from core.arrays import Pixels, Size, resize, size_of
from core.device import best_device, mixed_precision, to_tensor
from core.hub import DINO, fetch

PATCH = 14
PATCHES = 768
WIDTH = 768  # two layers of 384
_MIDDLE_LAYER = 7  # knows more of texture and position than the last one


def patch_grid(size: Size, patches: int = PATCHES) -> Size:
    """Patches across and down for a photo of `size`."""
    aspect = min(max(size[0] / size[1], 1 / 8), 8)
    return round(math.sqrt(patches * aspect)), round(math.sqrt(patches / aspect))


@cache
def _encoder() -> Any:
    from transformers import Dinov2Model, logging

    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained(fetch(DINO)).to(best_device()).eval()


@torch.no_grad()
def dino_features(pixels: Pixels, patches: int = PATCHES) -> Tensor:
    """(1 + rows * columns, WIDTH): the class token, then the patches of `patch_grid` row by row."""
    columns, rows = patch_grid(size_of(pixels), patches)
    picture = to_tensor(resize(pixels, (columns * PATCH, rows * PATCH))[np.newaxis])
    mean, spread = picture.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    encoder = _encoder()
    with mixed_precision():
        output = encoder(((picture + 1) / 2 - mean) / spread, output_hidden_states=True)
    middle = encoder.layernorm(output.hidden_states[_MIDDLE_LAYER].float())
    return torch.cat([output.last_hidden_state.float(), middle], dim=2)[0]
