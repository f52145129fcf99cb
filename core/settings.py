"""The choices that shape a result. Quick to import, for the command line's help."""

from dataclasses import dataclass
from enum import StrEnum


class EngineName(StrEnum):
    INSTANT = "instant"
    TREND = "trend"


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
