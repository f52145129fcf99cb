"""A mask kept as compressed tiles. Versions share the tiles that they have in common, so undo steps are small."""

import sys
import zlib
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from core.arrays import Box, Mask, Size, size_of

_SIDE = 256
_EMPTY, _FULL = b"empty", b"full"


@dataclass(frozen=True)
class TiledMask:
    """Never changed, so any thread can read it. Equal masks compare equal."""

    size: Size
    tiles: tuple[bytes, ...]  # row by row

    @classmethod
    def of(cls, mask: Mask, within: Box | None = None) -> "TiledMask":
        """`within` saves looking at the rest of a mask that is known to be empty there."""
        size = size_of(mask)
        tiles = (_pack(mask[box.slices]) if _meet(box, within or box) else _EMPTY for box in _boxes(size))
        return cls(size, tuple(tiles))

    @property
    def is_empty(self) -> bool:
        return all(tile is _EMPTY for tile in self.tiles)

    def array(self) -> Mask:
        mask = np.zeros(self.size[::-1], np.uint8)
        self.write_over(mask, TiledMask(self.size, (_EMPTY,) * len(self.tiles)))
        return mask

    def write_over(self, mask: Mask, held: "TiledMask") -> list[Box]:
        """Makes `mask`, which holds `held`, hold this one. Returns where it wrote."""
        written = []
        for box, tile, old in zip(_boxes(self.size), self.tiles, held.tiles, strict=True):
            if tile != old:
                mask[box.slices] = _unpack(tile, box)
                written.append(box)
        return written

    def marked(self, area: "TiledMask", subtracts: bool) -> "TiledMask":
        """With a 0 or 255 area added, or taken away."""
        covered = _EMPTY if subtracts else _FULL

        def combine(box: Box, tile: bytes, mark: bytes) -> bytes:
            if mark is _EMPTY or tile is covered:
                return tile
            if mark is _FULL:
                return covered
            if tile is _EMPTY:
                return mark
            return _pack(with_area(_unpack(tile, box), _unpack(mark, box), subtracts))

        return TiledMask(self.size, tuple(map(combine, _boxes(self.size), self.tiles, area.tiles)))

    def bytes_apart_from(self, other: "TiledMask") -> int:
        """The memory that the two do not share."""
        pairs = zip(self.tiles, other.tiles, strict=True)
        return sys.getsizeof(self.tiles) + sum(sys.getsizeof(a) + sys.getsizeof(b) for a, b in pairs if a is not b)


def with_area(mask: Mask, area: Mask, subtracts: bool) -> Mask:
    return mask & ~area if subtracts else mask | area


@lru_cache(maxsize=16)
def _boxes(size: Size) -> list[Box]:
    width, height = size
    return [
        Box(left, top, min(left + _SIDE, width), min(top + _SIDE, height))
        for top in range(0, height, _SIDE)
        for left in range(0, width, _SIDE)
    ]


def _meet(first: Box, second: Box) -> bool:
    across = first.left < second.right and second.left < first.right
    return across and first.top < second.bottom and second.top < first.bottom


def _pack(tile: Mask) -> bytes:
    """Bits where it has no soft pixels, which compress several times faster than bytes."""
    marked = cv2.countNonZero(tile)
    if not marked:
        return _EMPTY
    if cv2.countNonZero(~tile) != tile.size - marked:
        return zlib.compress(tile.tobytes() + b"\0", 1)  # the extra byte tells a one-pixel tile from bits
    return _FULL if marked == tile.size else zlib.compress(np.packbits(tile).data, 1)


def _unpack(tile: bytes, box: Box) -> Mask:
    width, height = box.size
    if tile is _EMPTY or tile is _FULL:
        return np.full((height, width), 255 if tile is _FULL else 0, np.uint8)
    values = np.frombuffer(zlib.decompress(tile), np.uint8)
    values = values[:-1] if len(values) > width * height else np.unpackbits(values, count=width * height) * 255
    return values.reshape(height, width)
