"""The compact detail network's latents: a fixed code in which light is added, whatever the cloth's colour.

The learnt autoencoder errs by more than the shading that this engine draws. This code has no error to speak of.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from core.arrays import Floats, Pixels, to_bytes
from core.device import best_device

CELL = 4  # pixels for each latent one
_WAVES = [(down, across) for down in range(CELL) for across in range(CELL) if down + across < CELL]
CHANNELS = len(_WAVES) + 2  # cosine waves of log brightness, and the cell's two tints
_BLACK_LEVEL = 12
_MID_GREY = 4.6
_TINTS = np.array([[1, 0, -1], [0.5, -1, 0.5]]) / np.sqrt([[2 / 3], [0.5]])


def encode(pixels: Pixels) -> Tensor:
    """(1, CHANNELS, H / CELL, W / CELL)."""
    logs = torch.tensor(np.log(pixels + np.float32(_BLACK_LEVEL)) - _MID_GREY, device=best_device())
    return functional.conv2d(logs.permute(2, 0, 1)[None], _basis(), stride=CELL)


def relit(pixels: Pixels, change: Tensor) -> Pixels:
    """The picture whose latent is that of `pixels` plus `change`. It keeps the detail that the code leaves out."""
    logs: Floats = functional.conv_transpose2d(3 * change, _basis(), stride=CELL)[0].permute(1, 2, 0).cpu().numpy()
    return to_bytes((pixels + np.float32(_BLACK_LEVEL)) * np.exp(logs.clip(-5, 5)) - _BLACK_LEVEL)


@cache
def _basis() -> Tensor:
    """(CHANNELS, 3, CELL, CELL): orthogonal, each with a squared length of a third."""
    cosines = np.cos(np.pi * np.arange(CELL)[:, None] * (np.arange(CELL) + 0.5) / CELL)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    kernels = [np.ones((3, 1, 1)) * np.outer(cosines[down], cosines[across]) for down, across in _WAVES]
    kernels += [tint[:, None, None] * np.outer(cosines[0], cosines[0]) for tint in _TINTS]
    return torch.tensor(np.array(kernels) / 3, dtype=torch.float32, device=best_device())
