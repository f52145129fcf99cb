"""A PDF with an image set's pictures and names. Qt writes it, since it finds a font for any script."""

import sys
from pathlib import Path

from PySide6.QtCore import QMarginsF, QRect, QSize, Qt, QTemporaryFile
from PySide6.QtGui import QColor, QFont, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from core.arrays import Pixels, shrink
from core.errors import DiskError
from studio.pictures import to_image

_COLUMNS, _ROWS = 4, 4
_DOTS_PER_INCH = 200
_GAP, _LINE, _HEADING = 24, 30, 80


def provide_fonts() -> None:
    """For a command that has no window."""
    if QApplication.instance() is None:
        QApplication(["tryon", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])


class PdfSheet:
    def __init__(self, heading: str) -> None:
        self._heading, self._count = heading, 0
        self._file = QTemporaryFile()  # a season's sheet can run to a gigabyte
        if not self._file.open():
            raise DiskError(f"The contact sheet cannot be written: {self._file.errorString()}.")
        self._pdf = QPdfWriter(self._file)
        self._pdf.setTitle(heading)
        self._pdf.setCreator("Try-On Studio")
        self._pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        self._pdf.setPageMargins(QMarginsF(12, 12, 12, 12))
        self._pdf.setResolution(_DOTS_PER_INCH)
        self._painter = QPainter()

    def __enter__(self) -> "PdfSheet":
        self._painter.begin(self._pdf)
        return self

    def __exit__(self, *_: object) -> None:
        if self._painter.isActive():
            self._painter.end()
        self._file.remove()

    def add(self, pixels: Pixels, name: str, title: str) -> None:
        page, place = divmod(self._count, _COLUMNS * _ROWS)
        self._count += 1
        if place == 0:
            self._start_page(page)
        width, height = (self._pdf.width() + _GAP) // _COLUMNS, (self._pdf.height() - _HEADING) // _ROWS
        left, top = place % _COLUMNS * width, _HEADING + place // _COLUMNS * height
        room = QRect(left, top, width - _GAP, height - _GAP - 2 * _LINE - 6)
        image = to_image(shrink(pixels, room.height()))
        area = QRect(room.topLeft(), QSize(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(room.center())
        area.moveBottom(room.bottom())
        self._painter.drawImage(area, image)
        self._painter.setPen(QColor("#cccccc"))
        self._painter.drawRect(area)
        for line, (text, colour) in enumerate(((name, "black"), (title, "#666666"))):
            box = QRect(left, room.bottom() + 6 + line * _LINE, room.width(), _LINE)
            self._write(box, text, 7, colour, Qt.AlignmentFlag.AlignCenter)

    def finish(self) -> Path:
        self._painter.end()
        if not self._file.flush() or self._file.error() != QTemporaryFile.FileError.NoError:
            raise DiskError(
                f"The contact sheet cannot be written to {self._file.fileName()}: {self._file.errorString()}."
            )
        return Path(self._file.fileName())

    def _start_page(self, page: int) -> None:
        if page:
            self._pdf.newPage()
        line = QRect(0, 0, self._pdf.width(), 50)
        self._write(line.adjusted(0, 0, -200, 0), self._heading, 12, "black", Qt.AlignmentFlag.AlignLeft)
        self._write(line, f"Page {page + 1}", 9, "#666666", Qt.AlignmentFlag.AlignRight)

    def _write(self, box: QRect, text: str, points: int, colour: str, alignment: Qt.AlignmentFlag) -> None:
        font = QFont()
        font.setPointSize(points)
        self._painter.setFont(font)
        self._painter.setPen(QColor(colour))
        fitting = self._painter.fontMetrics().elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideMiddle, box.width()
        )
        self._painter.drawText(box, alignment, fitting)
