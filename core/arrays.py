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
Point = tuple[float, float]

_LARGEST_DISC = 7  # beyond this radius, a distance transform is quicker than a dilation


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


def reduced(image: NDArray[Any], size: Size) -> NDArray[Any]:
    """Smaller, with fine stripes averaged away. Area averaging leaves them some moiré, and is slower."""
    while min(np.divide(size_of(image), size)) >= 3:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    ratio = len(image) / size[1]
    return image if ratio <= 1 else cv2.resize(cv2.GaussianBlur(image, (0, 0), 0.5 * (ratio**2 - 0.6) ** 0.5), size)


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
    weight = weight.astype(np.float32, copy=False)
    return weighted(blur(weighted(image, weight), sigma), 1 / (blur(weight, sigma) + 1e-6))


def weighted(image: NDArray[Any], weight: Floats) -> Floats:
    """Each channel times `weight`. NumPy broadcasts over a few channels several times more slowly."""
    return image.astype(np.float32, copy=False) * (cv2.merge([weight] * image.shape[2]) if image.ndim > 2 else weight)


def grow(flags: Flags, radius: float) -> Flags:
    """Dilate by a disc; a negative radius erodes."""
    if radius < 0:
        return ~grow(~flags, -radius)
    if radius >= _LARGEST_DISC:
        return distance_to(flags) <= radius
    reach = np.arange(-int(radius), int(radius) + 1)
    return cv2.dilate(flags.view(np.uint8), (np.hypot(reach, reach[:, None]) <= radius).view(np.uint8)).view(bool)


def distance_to(flags: Flags) -> Floats:
    """Far, but finite, if there are no flags."""
    return np.minimum(cv2.distanceTransform((~flags).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), 1e6)


def to_bytes(values: Floats) -> NDArray[Any]:
    """Round values on the 0-255 scale to uint8."""
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def spread(image: NDArray[Any], known: Flags) -> Floats:
    """The image where it is `known`, continued smoothly over the rest."""
    weight = known.astype(np.float32)
    return _pull_push(weighted(image, weight), weight)


def _pull_push(sums: Floats, weight: Floats) -> Floats:
    width, height = size_of(weight)
    if min(width, height) < 2:
        return np.broadcast_to(sums.sum((0, 1)) / max(weight.sum(), 1e-12), sums.shape).astype(np.float32)
    coarse = cv2.pyrUp(_pull_push(cv2.pyrDown(sums), cv2.pyrDown(weight)), dstsize=(width, height))
    return mix(coarse, weighted(sums, 1 / np.maximum(weight, 1e-12)), np.minimum(4 * weight, 1))


def mix(under: NDArray[Any], over: NDArray[Any], share: Floats) -> NDArray[Any]:
    """Blend two pictures of one type. Where `share` is 0, 8-bit pixels are `under` exactly."""
    return cv2.blendLinear(under, over, 1 - share, share)


def blend(under: Pixels, over: Pixels, mask: Mask) -> Pixels:
    return mix(under, over, mask * np.float32(1 / 255))


def masked(picture: Mask, mask: Mask) -> Mask:
    """Each channel, faded to 0 outside the mask."""
    return cv2.multiply(picture, cv2.merge([mask] * picture.shape[2]) if picture.ndim > 2 else mask, scale=1 / 255)


def ramp(values: NDArray[Any], start: float, end: float) -> Floats:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    share = np.asarray((values - np.float32(start)) / np.float32(end - start), np.float32).clip(0, 1)
    return share * share * (3 - 2 * share)


def bell(values: Floats, spread: float = 1) -> Floats:
    """1 at 0, and next to nothing beyond twice `spread`."""
    return np.exp(-np.minimum(np.square(values * np.float32(1 / spread)), 16))  # denormal tails would be slow


def coverage(mask: Mask, size: Size) -> Floats:
    """A mask at another size, from 0 to 1."""
    return resize(mask, size) * np.float32(1 / 255)


def as_mask(flags: Flags) -> Mask:
    return flags.view(np.uint8) * np.uint8(255)


def marked_at(mask: Mask, size: Size) -> Flags:
    """Where a mask marks, at another size."""
    return resize(mask, size) > 127


def flags_at(flags: Flags, size: Size) -> Flags:
    return marked_at(as_mask(flags), size)


def mask_at(flags: Flags, size: Size) -> Mask:
    """A 0 or 255 mask at another size, without steps along its outline."""
    mask = as_mask(flags)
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

    def widened(self, margin: float, size: Size) -> "Box":
        """On every side, as far as a picture of `size` goes."""
        return Box.within(size, self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def rescaled(self, before: Size, after: Size) -> "Box":
        """The same part of the picture, at another size."""
        return Box.within(after, *np.round(np.multiply(self, 2 * [*np.divide(after, before)])))

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)
