"""What a sales channel asks of its pictures. The figures are data, since channels change them."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

import resources
from core.arrays import Size
from core.errors import StudioError
from core.export.marking import COMPOSITE
from core.files import replacing

LONGEST_SIDE = 16_000
_Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]


class Framing(StrEnum):
    KEEP = "keep"  # the photo's own shape
    PAD = "pad"
    CROP = "crop"


class Preset(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1)
    format: Literal["jpg", "png", "webp"] = "jpg"
    size: tuple[_Side, _Side] | None = None  # the largest; to pad or crop, also the shape
    framing: Framing = Framing.KEEP
    least_size: tuple[_Side, _Side] = (1, 1)
    least_long_side: _Side = 1
    max_megabytes: float | None = Field(default=None, gt=0)
    white_backdrop: bool = False
    source_type: str = Field(default=COMPOSITE, pattern=r"^[A-Za-z]+$")  # an IPTC term
    may_enlarge: bool = True  # if the user asks

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.size is None and self.framing is not Framing.KEEP:
            raise ValueError("to pad or crop needs a size")
        if self._conflict:
            raise ValueError(self._conflict)
        return self

    def check(self) -> None:
        """For a copy with changes, which pydantic does not validate."""
        if self._conflict:
            raise StudioError(f"{self.name} cannot be used: {self._conflict}.")

    @property
    def _conflict(self) -> str:
        if self.size is None or self.allows(self.size):
            return ""
        return f"its largest size, {self.size[0]} x {self.size[1]}, is below its smallest, {self.least}"

    def allows(self, size: Size) -> bool:
        return size[0] >= self.least_size[0] and size[1] >= self.least_size[1] and max(size) >= self.least_long_side

    @property
    def least(self) -> str:
        if self.least_size == (1, 1):
            return f"{self.least_long_side} pixels on the longer side"
        longer = f" and {self.least_long_side} on the longer side" * (self.least_long_side > max(self.least_size))
        return "{} x {} pixels".format(*self.least_size) + longer


_PRESETS = TypeAdapter(list[Preset])


def shipped_presets() -> list[Preset]:
    return read_presets(resources.PRESETS)


def read_presets(path: Path) -> list[Preset]:
    try:
        return _PRESETS.validate_json(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return []
    except (OSError, UnicodeDecodeError) as error:
        raise StudioError(f"{path} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(f"preset {part + 1}" if at == 0 else str(part) for at, part in enumerate(first["loc"][:2]))  # type: ignore[operator]
        raise StudioError(f"{path} cannot be used: {where}{': ' * bool(where)}{first['msg']}.") from error


def save_own_preset(path: Path, preset: Preset) -> None:
    """In the place of the user's preset of that name, if there is one."""
    preset.check()
    name = preset.name.casefold()
    if any(name == shipped.name.casefold() for shipped in shipped_presets()):
        raise StudioError(f"{preset.name} is a built-in preset: give yours another name.")
    presets = [each for each in read_presets(path) if each.name.casefold() != name]
    with replacing(path) as file:
        file.write(_PRESETS.dump_json([*presets, preset], indent=2, exclude_defaults=True))


def preset_named(name: str, own: Path) -> Preset:
    def key(text: str) -> str:
        return text.casefold().replace("-", " ")

    presets = shipped_presets() + read_presets(own)
    if found := next((preset for preset in presets if key(preset.name) == key(name)), None):
        return found
    raise StudioError(f"There is no preset called {name}: choose from {', '.join(each.name for each in presets)}.")
