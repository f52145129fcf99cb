"""The choices that a user makes. Quick to import, for the command line's help."""

from dataclasses import dataclass
from enum import StrEnum

from core.errors import StudioError

MOST_STEPS = 250
MOST_GUIDANCE = 30


class EngineName(StrEnum):
    INSTANT = "instant"
    TREND = "trend"
    DETAIL = "detail"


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

    engine: EngineName = EngineName.DETAIL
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
    warp: bool = True  # False is the ViT paper's ablation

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

    @property
    def fit_speed(self) -> Speed:
        """At `paper` the fit lays a garment flat, as DiffusionTrend does. The ViT paper bends it to the pose."""
        is_flat = not self.warp or (self.speed is Speed.PAPER and self.engine is not EngineName.DETAIL)
        return Speed.PAPER if is_flat else Speed.FAST


@dataclass(frozen=True)
class LightTraining:
    """The defaults are DiffusionTrend's."""

    text_encoder: str = "openai/clip-vit-base-patch32"
    epochs: int = 35
    learning_rate: float = 1e-4


@dataclass(frozen=True)
class EncoderTraining:
    """The defaults are the ViT paper's, and DINO's where it is silent."""

    base: str = "facebook/dino-vitb16"
    tuned_layers: int | None = None  # the last few; None tunes the whole network
    side: int = 224
    prototypes: int = 65536
    momentum: float = 0.996
    random_crops: bool = False
    batch: int = 32
    learning_rate: float = 2e-5
    epochs: int = 30
    minutes: float | None = None  # in place of the epochs


@dataclass(frozen=True)
class DetailTraining:
    """The defaults are the ViT paper's. It names no checkpoint, and its authors' earlier work starts from this one."""

    start: str = "paint-by-example"
    encoder: str = EncoderTraining.base
    encoder_side: int = EncoderTraining.side
    size: tuple[int, int] = (384, 512)
    warp: bool = True
    batch: int = 8
    learning_rate: float = 1e-5
    epochs: int = 40
    minutes: float | None = None  # in place of the epochs
