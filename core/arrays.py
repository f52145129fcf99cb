"""Array types, and resampling that does not alias. Sizes are (width, height); points are (x, y)."""

from typing import Any, NamedTuple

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


def spread(image: NDArray[Any], known: Flags) -> Floats:
    """The image where it is `known`, continued smoothly over the rest."""
    weight = known.astype(np.float32)
    return _pull_push(image * weight[..., None], weight)


def _pull_push(weighted: Floats, weight: Floats) -> Floats:
    width, height = size_of(weight)
    mean = weighted / np.maximum(weight, 1e-12)[..., None]
    if min(width, height) < 2:
        return np.broadcast_to(weighted.sum((0, 1)) / max(weight.sum(), 1e-12), weighted.shape).astype(np.float32)
    coarse = cv2.pyrUp(_pull_push(cv2.pyrDown(weighted), cv2.pyrDown(weight)), dstsize=(width, height))
    return mix(coarse, mean, np.minimum(4 * weight, 1))


def mix(under: NDArray[Any], over: NDArray[Any], share: Floats) -> NDArray[Any]:
    """Blend two pictures of one type. Where `share` is 0, 8-bit pixels are `under` exactly."""
    return cv2.blendLinear(under, over, 1 - share, share)


def ramp(values: NDArray[Any], start: float, end: float) -> Floats:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip((values - start) / (end - start), 0, 1).astype(np.float32)
    return share * share * (3 - 2 * share)


def coverage(mask: Mask, size: Size) -> Floats:
    """A mask at another size, from 0 to 1."""
    return resize(mask, size) * np.float32(1 / 255)


def mask_at(flags: Flags, size: Size) -> Mask:
    """A 0 or 255 mask at another size, without steps along its outline."""
    mask = flags.view(np.uint8) * np.uint8(255)
    if size == size_of(flags):
        return mask
    return cv2.threshold(resize(cv2.GaussianBlur(mask, (0, 0), 0.8), size), 127, 255, cv2.THRESH_BINARY)[1]


class Box(NamedTuple):
    """Whole pixels; `right` and `bottom` are just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, mask: Mask | Flags) -> "Box":
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls(left, top, left + width, top + height)

    @classmethod
    def within(cls, size: Size, left: float, top: float, right: float, bottom: float) -> "Box":
        """The part of these bounds that lies in a picture of `size`: one pixel at the least."""
        x, y = (int(np.clip(start, 0, side - 1)) for start, side in zip((left, top), size, strict=True))
        return cls(x, y, int(np.clip(np.ceil(right), x + 1, size[0])), int(np.clip(np.ceil(bottom), y + 1, size[1])))

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)
