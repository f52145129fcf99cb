"""What the desktop's launcher runs: the studio, with no terminal in which to say why it did not open."""

import logging
import os
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox

from core.errors import StudioError
from studio import places
from studio.app import run_studio


def main() -> None:
    if sys.stderr is None:  # as under pythonw.exe, where a library's progress bar would fail
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    try:
        run_studio(None)
    except StudioError as error:
        _fail(str(error))
    except Exception:
        logging.exception("The studio stopped")
        _fail(f"Something went wrong. The details are in {places.log_file()}.")


def _fail(message: str) -> None:
    _application = QApplication.instance() or QApplication([])
    QMessageBox.warning(None, places.TITLE, message)
    sys.exit(message)


if __name__ == "__main__":
    main()
