"""The choices that a user makes. Quick to import, for the command line's help."""

from dataclasses import dataclass
from enum import StrEnum

from core.errors import StudioError

MOST_STEPS = 250
MOST_GUIDANCE = 30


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
    """None leaves a choice to the backbone and the speed."""

    engine: EngineName = EngineName.TREND
    backbone: str = "compact"
    speed: Speed = Speed.FAST
    seed: int = 0
    finish: bool = True
    steps: int | None = None
    t1: int | None = None  # steps remaining when the garment is infused
    t2: int | None = None  # steps remaining when the background is restored
    guidance: float | None = None
    prompt: str | None = None
    early_stop: bool | None = None
    union_mask: bool = True
    restore_background: bool = True

    def __post_init__(self) -> None:
        limits = {
            "steps": (1, MOST_STEPS),
            "t1": (1, MOST_STEPS),
            "t2": (0, MOST_STEPS),
            "guidance": (0, MOST_GUIDANCE),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise StudioError(f"The {name} setting must be from {least} to {most}, not {value}.")


@dataclass(frozen=True)
class LightTraining:
    """The defaults are DiffusionTrend's."""

    text_encoder: str = "openai/clip-vit-base-patch32"
    epochs: int = 35
    learning_rate: float = 1e-4
