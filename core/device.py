"""Where networks run, and in what precision."""

from functools import cache

import numpy as np
import torch

from core.arrays import Pixels


@cache
def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def has_fast_bfloat16() -> bool:
    """Hardware without it emulates it, several times slower than float32."""
    if best_device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return best_device().type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision() -> torch.autocast:
    return torch.autocast(best_device().type, torch.bfloat16, enabled=has_fast_bfloat16())


def to_tensor(pictures: Pixels) -> torch.Tensor:
    """(B, H, W, 3) uint8 to (B, 3, H, W) float32 in [-1, 1], on the device."""
    return torch.tensor(pictures, device=best_device()).permute(0, 3, 1, 2) / 127.5 - 1


def to_pixels(pictures: torch.Tensor) -> Pixels:
    """The inverse of `to_tensor`."""
    values = (pictures.float() * 127.5 + 128).clamp(0, 255).byte()
    return np.ascontiguousarray(values.permute(0, 2, 3, 1).cpu().numpy())
