"""Array types, and resampling that does not alias. Sizes are (width, height); points are (x, y)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # (H, W, 3) uint8, sRGB
Mask = NDArray[Any]  # (H, W) uint8, 0 outside to 255 inside
Flags = NDArray[Any]  # (H, W) bool
Floats = NDArray[Any]  # float32
Size = tuple[int, int]


def size_of(image: NDArray[Any]) -> Size:
    return image.shape[1], image.shape[0]


def size_within(size: Size, max_side: int) -> Size:
    """The same shape with no side above `max_side`. Never larger than `size`."""
    scale = min(1.0, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resize(image: NDArray[Any], size: Size) -> NDArray[Any]:
    if size == size_of(image):
        return image
    shrinking = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def shrink(image: NDArray[Any], max_side: int) -> NDArray[Any]:
    return resize(image, size_within(size_of(image), max_side))


def blur(image: NDArray[Any], sigma: float) -> Floats:
    """Gaussian blur. A wide one runs on a smaller copy, so the cost does not grow with `sigma`."""
    values = image.astype(np.float32, copy=False)
    step = int(sigma // 3)
    if step < 2:
        return cv2.GaussianBlur(values, (0, 0), sigma)
    width, height = size_of(values)
    small = resize(values, (max(1, width // step), max(1, height // step)))
    return resize(cv2.GaussianBlur(small, (0, 0), sigma / step), (width, height))


def blur_within(image: NDArray[Any], weight: NDArray[Any], sigma: float) -> Floats:
    """A blur to which each pixel contributes in proportion to `weight`."""
    weight = weight.astype(np.float32).reshape(weight.shape + (1,) * (image.ndim - 2))
    return blur(image * weight, sigma) / (blur(weight, sigma).reshape(weight.shape) + 1e-6)


def grow(flags: Flags, radius: float) -> Flags:
    """Dilate by a disc; a negative radius erodes."""
    if radius < 0:
        return ~grow(~flags, -radius)
    return distance_to(flags) <= radius


def distance_to(flags: Flags) -> Floats:
    return cv2.distanceTransform((~flags).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def to_bytes(values: Floats) -> NDArray[Any]:
    """Round values on the 0-255 scale to uint8."""
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)
