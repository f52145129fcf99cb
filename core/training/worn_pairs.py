"""Examples for the detail engine from VITON-HD or DressCode: each shop photo fitted to the model who wears it."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from core.arrays import Box, Floats, Pixels, Size, resize
from core.cases import CaseReader
from core.datasets import Split, read_samples
from core.encoder.vit import garment_square
from core.engines.scene import Scene
from core.errors import StudioError
from core.fit.draft import Draft, draft_outfit
from core.request import Model
from core.settings import Settings
from core.training.examples import Example

log = logging.getLogger(__name__)


def worn_pairs(data: Path, settings: Settings, frame: Callable[[Model, Draft], tuple[Box, Size]]) -> Iterator[Example]:
    reader = CaseReader(log.warning)
    for sample in read_samples(data, Split.TRAIN):
        try:
            request = reader.request(sample.case, settings)
            draft = draft_outfit(request)
        except StudioError as error:
            log.warning("Left out: %s", error)
            continue
        (box, size), garment = frame(request.model, draft), request.outfit[0].garment
        pictures = vars(Scene.of(request.model, draft, box, size)) | {
            "photo": resize(request.model.photo.pixels[box.slices], size),
            "garment": garment_square(garment.photo.pixels, garment.cutout),
        }
        yield {
            name: torch.tensor(each if each.ndim == 3 else each.astype(np.float16)) for name, each in pictures.items()
        }


def unpacked(example: Example) -> tuple[Scene, Pixels, Floats]:
    """The scene, its photo, and how far each pixel of that is known."""
    arrays = {name: (each if each.ndim == 3 else each.float()).numpy() for name, each in example.items()}
    scene = Scene(**{name: arrays[name] for name in Scene.__annotations__})
    return scene, arrays["photo"], np.ones_like(scene.edit)
