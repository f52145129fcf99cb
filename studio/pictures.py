"""Arrays as Qt images."""

import cv2
import numpy as np
from PySide6.QtGui import QImage

from core.arrays import Pixels, size_of


def to_image(pixels: Pixels) -> QImage:
    """A copy, in the format that Qt paints fastest. OpenCV fills it, since Qt would hold the window up meanwhile."""
    image = QImage(*size_of(pixels), QImage.Format.Format_RGB32)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA, np.frombuffer(image.bits(), np.uint8).reshape(*pixels.shape[:2], 4))
    return image
