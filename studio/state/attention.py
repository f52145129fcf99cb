"""What the garment encoder attends to in a garment's photo."""

from typing import TYPE_CHECKING

from core.arrays import Pixels
from core.errors import StudioError
from core.hub import DINO, is_fetched
from core.masks.layers import Layer
from core.masks.parts import Category
from studio.state.open_photo import OpenPhoto
from studio.state.tiled_mask import TiledMask
from studio.state.workers import Workers

if TYPE_CHECKING:
    from core.encoder.attention import Attention


async def attention_on(garment: OpenPhoto, category: Category, workers: Workers) -> "Attention":
    cutout = await garment.mask(Layer.CUTOUT, category)
    return await workers.on_device(_attend, garment.photo.pixels, cutout.state)


def _attend(pixels: Pixels, cutout: TiledMask) -> "Attention":
    if not is_fetched(DINO):
        raise StudioError(
            f"Showing what the engine notices needs DINOv2 ({DINO.megabytes} MB), which is not on this computer yet: "
            "start the studio again once you are online."
        )
    from core.encoder.attention import garment_attention  # imports torch

    return garment_attention(pixels, cutout.array())
