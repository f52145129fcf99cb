"""Has the memory of a large photo's masks given back to the system when they are freed."""

import ctypes
import platform

from core.arrays import Size

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGE_BLOCK = 9_000_000  # bytes; above the tensors of a click
_KEPT_SPARE = 64_000_000  # as much as glibc would come to keep by itself


def expect_masks_of(size: Size) -> None:
    """glibc keeps freed blocks of up to 32 MB for each thread: about 100 MB while a 24 MP photo is edited.

    Taking fresh memory each time is slower, so nothing changes until a photo is large enough for it to matter.
    """
    if size[0] * size[1] > _LARGE_BLOCK and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_SPARE)
