"""The choices that a user makes. Quick to import, for the command line's help."""

from dataclasses import dataclass
from enum import StrEnum


class EngineName(StrEnum):
    INSTANT = "instant"
    TREND = "trend"


class PredictorName(StrEnum):
    ACCURATE = "accurate"
    LIGHT = "light"


class MaskFormat(StrEnum):
    PNG = "png"
    COCO = "coco"
    LABELME = "labelme"


class Speed(StrEnum):
    PAPER = "paper"
    FAST = "fast"


@dataclass(frozen=True)
class Settings:
    engine: EngineName = EngineName.TREND
    backbone: str = "compact"
    speed: Speed = Speed.FAST
    seed: int = 0
    finish: bool = True


@dataclass(frozen=True)
class LightTraining:
    """The defaults are DiffusionTrend's."""

    text_encoder: str = "openai/clip-vit-base-patch32"
    epochs: int = 35
    learning_rate: float = 1e-4
