"""Arrays as Qt images."""

import numpy as np
from PySide6.QtGui import QImage

from core.arrays import Mask, Pixels


def to_image(pixels: Pixels | Mask) -> QImage:
    """A copy, in the format that Qt paints fastest. A fourth channel is opacity."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    given, fastest = {
        3: (QImage.Format.Format_RGB888, QImage.Format.Format_RGB32),
        4: (QImage.Format.Format_RGBA8888, QImage.Format.Format_ARGB32_Premultiplied),
    }[channels]
    return QImage(pixels.data, width, height, pixels.strides[0], given).convertToFormat(fastest)
