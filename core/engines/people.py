"""Keeps on disk all that the trend engine learns from a model photo alone."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from core.device import best_device
from core.errors import StudioError
from core.files import replacing
from core.folders import cache_folder

MOST_BYTES = 256_000_000


@dataclass(frozen=True)
class Person:
    clean: Tensor
    at_t1: Tensor  # sampled down from the top of its inversion
    inverted_to_t2: Tensor


def recall(key: str) -> Person | None:
    path = _folder() / f"{key}.safetensors"
    try:
        latents = load(path.read_bytes())
        path.touch()
    except (OSError, SafetensorError):
        return None
    return Person(**{name: latent.to(best_device()) for name, latent in latents.items()})


def remember(key: str, person: Person) -> None:
    """Forgets those least lately used. A cache that cannot be written only costs time."""
    with suppress(OSError, StudioError):
        with replacing(_folder() / f"{key}.safetensors") as file:
            file.write(save({name: latent.cpu().contiguous().clone() for name, latent in vars(person).items()}))
        kept = 0
        for entry in sorted(os.scandir(_folder()), key=lambda entry: -entry.stat().st_mtime_ns):
            kept += entry.stat().st_size
            if kept > MOST_BYTES:
                Path(entry).unlink()


def _folder() -> Path:
    return cache_folder() / "people"
