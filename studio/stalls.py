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


class _TorchLoader:
    """Python stops every thread while it loads a library, and torch's takes 0.2 s. Through ctypes, it stops none."""

    @staticmethod
    def find_spec(name: str, folders: Sequence[str] | None, _: ModuleType | None = None, /) -> None:
        if sys.platform == "linux" and name == "torch._C" and folders:
            ctypes.CDLL(None).dlopen(bytes(Path(folders[0], "lib", "libtorch_cpu.so")), os.RTLD_NOW)


def prevent_stalls() -> None:
    modules = 0

    def set_libraries_aside(phase: str, _: object) -> None:
        """torch and its kin make a million objects that never die, and sweeping them stops every thread for 0.2 s."""
        nonlocal modules
        if phase == "stop" and modules != len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()

    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.callbacks.append(set_libraries_aside)
    sys.meta_path.insert(0, _TorchLoader)


def sweep_everything() -> None:
    """After a project is closed: what it had in memory while a library loaded was set aside too."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
