"""Where `tryon` starts. The window does not wait for the commands' options to load."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

from core.errors import StudioError


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _name_files_in_utf8()
        arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the console's encoding
    # Importing torch makes a million objects: sweeping them as they come, and again at exit, takes over a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        if not arguments or (len(arguments) == 1 and _is_path(arguments[0])):
            from studio.app import run_studio

            run_studio(Path(arguments[0]) if arguments else None)
        else:
            from studio.main_cli import run_command

            run_command(arguments)
    except StudioError as error:
        sys.exit(str(error))
    except UnicodeEncodeError as error:
        sys.exit(f"{error.object!a} cannot be written in the encoding {error.encoding}: rename it.")


def _is_path(word: str) -> bool:
    """As against an option, or a bare name, which may be a command's."""
    return not word.startswith("-") and Path(word).name != word


def _name_files_in_utf8() -> None:
    """Qt, projects and lists do so in any locale. Python must be told as it starts, so it is started again."""
    if sys.getfilesystemencoding() != "utf-8" and "PYTHONUTF8" not in os.environ:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
