"""Which engine suits a backbone. Quick to import."""

import json

from core.diffusion.sources import DETAIL_FOLDER, HUB_NAMES, PAINT_BY_EXAMPLE, backbone_path
from core.errors import StudioError
from core.settings import EngineName

_INPAINTING_CHANNELS = 9


def best_engine(backbone: str) -> EngineName:
    """`detail` wherever it can run."""
    try:
        path = backbone_path(backbone)
        suits = (path / DETAIL_FOLDER / "unet").is_dir() or (
            json.loads((path / "unet" / "config.json").read_bytes())["in_channels"] == _INPAINTING_CHANNELS
        )
    except (StudioError, OSError, ValueError, KeyError):  # the engine will say what is wrong with it
        suits = backbone in (PAINT_BY_EXAMPLE, HUB_NAMES[PAINT_BY_EXAMPLE])
    return EngineName.DETAIL if suits else EngineName.TREND
