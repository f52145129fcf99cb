"""Chooses precision, offloading and tiling from the memory that is free, and steps down when it runs out."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

import psutil
import torch

from core.device import best_device, has_fast_bfloat16

S = TypeVar("S")
R = TypeVar("R")

_GB = 1e9
# Beside the UNet's weights, for a picture of one megapixel: the float32 autoencoder and the largest activations.
_WHOLE_ROOM, _TILED_ROOM, _UNBATCHED_ROOM = 5.6 * _GB, 1.9 * _GB, 1.5 * _GB
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed")


@dataclass(frozen=True)
class Plan:
    dtype: torch.dtype
    is_tiled: bool = False  # the autoencoder works on a picture in pieces
    is_batched: bool = True  # the two prompts of a guided step share a pass
    is_offloaded: bool = False  # the UNet stays in main memory, and each layer visits the GPU in turn

    def __str__(self) -> str:
        means = {"tiled": self.is_tiled, "one prompt a pass": not self.is_batched, "offloaded": self.is_offloaded}
        return ", ".join(
            [str(self.dtype).removeprefix("torch."), *(name for name, is_used in means.items() if is_used)]
        )

    def needs(self, parameters: int) -> float:
        room = _UNBATCHED_ROOM if not self.is_batched else _TILED_ROOM if self.is_tiled else _WHOLE_ROOM
        return room + parameters * self.dtype.itemsize * (not self.is_offloaded)


def plans(device: str) -> list[Plan]:
    """From the quickest to the most frugal."""
    if device != "cpu":
        half = torch.float16
        return [Plan(half), Plan(half, True), Plan(half, True, False), Plan(half, True, False, True)]
    quickest = torch.bfloat16 if has_fast_bfloat16() else torch.float32
    return [Plan(quickest), Plan(quickest, True), Plan(torch.bfloat16, True, False)]


def plans_that_fit(device: str, parameters: int, free: float) -> list[Plan]:
    """The most frugal is always tried: the estimates are only estimates."""
    *quicker, last = plans(device)
    return [*(plan for plan in quicker if plan.needs(parameters) <= free), last]


def free_memory() -> float:
    """In bytes, on the device."""
    device = best_device()
    if device.type == "cuda":
        return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return psutil.virtual_memory().available  # Apple's GPUs share the main memory


def is_capable_gpu() -> bool:
    """Whether SDXL fits on it whole."""
    if best_device().type == "cuda":
        return torch.cuda.mem_get_info()[1] >= 7.5 * _GB
    return best_device().type == "mps" and psutil.virtual_memory().total >= 24 * _GB


def stepping_down(run: Callable[[], Generator[S, None, R]], step_down: Callable[[], None]) -> Generator[S, None, R]:
    """Runs again, more frugally, for as long as memory runs out."""
    while True:
        try:
            return (yield from run())
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        step_down()  # out here, where the failed run's tensors have been let go


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA gives it a type of its own."""
    is_named = isinstance(error, RuntimeError) and any(words in str(error).lower() for words in _OUT_OF_MEMORY)
    return is_named or isinstance(error, MemoryError | torch.OutOfMemoryError)
