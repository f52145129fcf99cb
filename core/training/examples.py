"""Keeps prepared examples on disk, so that a resumed round does not prepare them again."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from numpy.random import Generator
from torch import Tensor

from core.device import best_device
from core.files import replacing
from core.training.loop import Round

log = logging.getLogger(__name__)

Example = dict[str, Tensor]
Source = Callable[[Path, Generator], Iterator[Example]]
_SHARD = 200


def prepared(source: Source, round: Round, variant: str = "") -> list[Example]:
    """The source's examples, mapped from disk. `variant` stands for any settings that they depend on."""
    folder, noun = round.work / f"{source.__name__}{variant}", source.__name__.replace("_", " ")
    with PartialState().main_process_first():
        if not (folder / "complete").exists():
            folder.mkdir(parents=True, exist_ok=True)
            examples, count = source(round.data, np.random.default_rng(0)), 0
            while shard := list(islice(examples, _SHARD)):
                with replacing(folder / f"{count:06}.pt") as file:
                    torch.save(shard, file)
                count += len(shard)
                log.info("Prepared %d examples of %s.", count, noun)
            (folder / "complete").touch()
    return [example for path in sorted(folder.glob("*.pt")) for example in torch.load(path, mmap=True)]


def random_batch(examples: list[Example], count: int) -> Example:
    chosen = [examples[index] for index in torch.randint(len(examples), (count,))]
    with torch.autocast("cpu", enabled=False):  # autocast refuses to stack float16
        return {name: torch.stack([example[name] for example in chosen]).to(best_device()) for name in chosen[0]}
