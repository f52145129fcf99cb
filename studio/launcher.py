"""The studio's entry in the desktop's launcher. pyshortcuts would do, but it breaks on a path with a space in it."""

import os
import platform
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs
from PIL import Image

from core.errors import StudioError
from core.files import replacing
from studio.places import ICON, LAUNCHER_ID, TITLE, launcher_icon

_PURPOSE = "Dress your model photos in your garment photos"
_ARGUMENTS = ("-P", "-X", "utf8", "-m", "studio.windowed")


def add_to_launcher() -> str:
    """For this user, in the place of an earlier entry. Returns a sentence that says so."""
    path, write = _entry()
    write(path)
    return f"{TITLE} is now among your applications, and opens without a terminal."


def remove_from_launcher() -> str:
    path, _ = _entry()
    try:
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    except FileNotFoundError:
        return f"{TITLE} is not among your applications."
    except OSError as error:
        raise StudioError(f"{path} cannot be removed: {error.strerror}.") from error
    return f"{TITLE} is no longer among your applications."


def _entry() -> tuple[Path, Callable[[Path], None]]:
    writers = {"Windows": (f"{TITLE}.lnk", _write_shortcut), "Darwin": (f"{TITLE}.app", _write_bundle)}
    name, write = writers.get(platform.system(), (f"{LAUNCHER_ID}.desktop", _write_desktop_entry))
    return platformdirs.user_applications_path() / name, write


def _write_desktop_entry(path: Path) -> None:
    """As in freedesktop.org's Desktop Entry Specification, which escapes a command once as words and again as text."""
    python = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": TITLE,
        "Comment": _PURPOSE,
        "Exec": " ".join([f'"{python}"', *_ARGUMENTS]),
        "Icon": str(ICON),
        "Categories": "Graphics;Photography;",
        "StartupWMClass": TITLE,
    }
    text = "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in fields.items())
    with replacing(path) as file:
        file.write(os.fsencode(text.replace("\\", "\\\\")))


def _write_bundle(path: Path) -> None:
    contents = path / "Contents"
    script, icon = contents / "MacOS" / "tryon", contents / "Resources" / "icon.icns"
    with replacing(script) as file:
        file.write(os.fsencode(f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n"))
    script.chmod(0o755)
    _write_icon(icon, "ICNS")
    properties = {
        "CFBundleName": TITLE,
        "CFBundleIdentifier": f"local.{LAUNCHER_ID}",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": icon.name,
        "LSArchitecturePriority": [platform.machine()],  # or a script would start under Rosetta
    }
    with replacing(contents / "Info.plist") as file:
        plistlib.dump(properties, file)


def _write_shortcut(path: Path) -> None:
    import pythoncom
    from win32com.shell import shell

    _write_icon(icon := launcher_icon(), "ICO")
    pythoncom.CoInitialize()
    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(str(Path(sys.executable).with_name("pythonw.exe")))  # it opens no console
    link.SetArguments(subprocess.list2cmdline(_ARGUMENTS))
    link.SetDescription(_PURPOSE)
    link.SetIconLocation(str(icon), 0)
    try:
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), 0)
    except pythoncom.com_error as error:
        raise StudioError(f"{path} cannot be written: {error.strerror}") from error


def _write_icon(path: Path, format: str) -> None:
    with replacing(path) as file, Image.open(ICON) as icon:
        icon.save(file, format)
