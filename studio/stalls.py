"""Keeps Python itself from holding up the window while other threads work."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

# Each of Qt's calls into Python waits this long for a busy thread, and one repaint makes dozens.
_SWITCH_SECONDS = 0.0005
_YOUNG_OBJECTS = 500
_MOST_SWEPT = 30_000


class _TorchLoader:
    """Python stops every thread while it loads a library, and torch's takes 0.2 s. Through ctypes, it stops none."""

    @staticmethod
    def find_spec(name: str, folders: Sequence[str] | None, _: ModuleType | None = None, /) -> None:
        if sys.platform == "linux" and name == "torch._C" and folders:
            ctypes.CDLL(None).dlopen(bytes(Path(folders[0], "lib", "libtorch_cpu.so")), os.RTLD_NOW)


def prevent_stalls() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    sys.meta_path.insert(0, _TorchLoader)
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.callbacks.append(_set_survivors_aside)


def sweep_everything() -> None:
    """After a project is closed: what it had in memory may have been set aside too."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _set_survivors_aside(phase: str, info: dict[str, int]) -> None:
    """torch, or a season's catalog, is a million objects that never die. Sweeping them stops every thread for 0.2 s."""
    if phase == "stop" and info["generation"] == 2 and len(gc.get_objects()) > _MOST_SWEPT:
        gc.freeze()
