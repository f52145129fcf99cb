"""How the photo's light falls on rounded forms. All values are logs of brightness; none comes from the old garment."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Flags, Floats, Pixels, blur, grow

_CREASE_TILE = cv2.resize(
    np.random.default_rng(3).standard_normal((32, 32), np.float32), (512, 512), interpolation=cv2.INTER_CUBIC
)


@dataclass(frozen=True)
class Light:
    side: float  # from -1, at the picture's left, to 1
    unit: float  # the width between the shoulders

    def on_cloth(self, across: Floats) -> Floats:
        """`across` runs from -1 to 1 over the form. The garment's photo already has some of its shading."""
        across = np.clip(across, -1, 1)
        square = across * across
        return across * np.float32(0.045 * self.side) - square * (0.02 + 0.1 * square)

    def on_skin(self, across: Floats) -> Floats:
        across = np.clip(across, -1, 1)
        facing, sheen = np.sqrt(1.02 - across * across), across - np.float32(0.35 * self.side)
        return 0.36 * (facing - 0.85) + across * np.float32(0.11 * self.side) + 0.09 / (1 + 12 * sheen * sheen) - 0.035

    def cast(self, cover: Floats, scale: float, height: float) -> Floats:
        """From 0 to 1: the shadow of `cover`, a picture at `scale`, on what lies `height` units behind it."""
        step = height * self.unit * scale
        shift = np.array([[1, 0, -0.6 * self.side * step], [0, 1, 0.7 * step]])
        return cv2.warpAffine(blur(cover, max(step, 0.5)), shift, cover.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def read_light(pixels: Pixels, skin: Flags, scale: float, unit: float) -> Light:
    """From which of its edges the skin is brighter at. The pictures have `scale` pixels for each of the parsing's."""
    inner = grow(skin, -1.5)
    if not inner.any():
        return Light(0, unit)
    facing = -cv2.Sobel(blur(inner, 0.04 * unit * scale), cv2.CV_32F, 1, 0)[inner]
    brightness = np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[inner] + np.float32(20))
    lean = facing @ (brightness - brightness.mean()) / (np.abs(facing).sum() + 1e-6)
    return Light(float(np.tanh(lean / 0.07)), unit)


def creases(across: Floats, along: Floats, light: Light) -> tuple[Floats, Floats]:
    """The height of soft folds, about one for each unit of `across`, and the light on them."""
    x, y = (16 * each.astype(np.float32) + 200 for each in np.broadcast_arrays(across, along))
    height, beside = (
        cv2.remap(_CREASE_TILE, x + step, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) for step in (0, 4)
    )
    slope = (height - beside) * np.float32(1.6 if light.side > 0 else -1.6)
    return height, 0.7 * np.minimum(height, 0.5) + slope
