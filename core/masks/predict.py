"""Chooses a predictor and runs it. torch is imported only when one runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import resources
from core.arrays import shrink
from core.errors import StudioError
from core.files import file_digest
from core.hub import DINO, fetch
from core.images import Photo
from core.masks.parts import WORKING_SIDE, Parsing
from core.settings import PredictorName

_WITHOUT_ACCURATE = (
    f"The accurate mask finder needs a download of {DINO.megabytes} MB, which failed, so the light one is in use: "
    "masks are rough, garments are placed flat, and Run uses the simpler trend engine. "
    "Connect to the internet and start again."
)


@dataclass(frozen=True)
class Weights:
    """The parser's weights: the shipped ones, or those that a project has learnt."""

    path: Path
    digest: str

    @classmethod
    def at(cls, path: Path) -> "Weights":
        return cls(path, file_digest(path))


@cache
def shipped_weights() -> Weights:
    return Weights.at(resources.PARSER_WEIGHTS)


def best_predictor(warn: Callable[[str], None], on_download: Callable[[float], None] | None = None) -> PredictorName:
    """`accurate`, unless what it needs is neither here nor to be had."""
    try:
        fetch(DINO, on_download)
    except StudioError:
        warn(_WITHOUT_ACCURATE)
        return PredictorName.LIGHT
    return PredictorName.ACCURATE


def parse(photo: Photo, predictor: PredictorName = PredictorName.ACCURATE, weights: Weights | None = None) -> Parsing:
    pixels = shrink(photo.pixels, WORKING_SIDE)
    if predictor is PredictorName.LIGHT:
        from core.masks.light import localize

        return localize(pixels)
    from core.masks.accurate import interpret, load_parser, read

    return interpret(read(pixels, load_parser(weights or shipped_weights())))
