"""Beside a result: its garment, and the ways to mend it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFrame, QSlider, QVBoxLayout, QWidget

from core.review.touch_up import Source
from studio.canvas.view import Canvas
from studio.panels.controls import action, add_section, paragraph


class ReviewStrip(QFrame):
    brush_changed = Signal()
    correction_wanted = Signal(int)  # the place of the step that does it
    again_wanted = Signal()
    details_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("tools")
        self.setFixedWidth(204)
        self.garment, self.about = Canvas(margin=0), paragraph(style="caption")
        self.garment.setMinimumSize(100, 90)
        self.garment.setAccessibleName("The garment's photo")
        self.brushes = {
            Source.ORIGINAL: action(self, "Brush in the Original", self.brush_changed.emit, ["Shift+O"], "brush", True),
            Source.DRAFT: action(
                self, "Brush in the Draft", self.brush_changed.emit, ["Shift+D"], "brush-outline", True
            ),
        }
        group = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for brush in self.brushes.values():
            group.addAction(brush)
        self.brush_width = QSlider(Qt.Orientation.Horizontal)
        self.brush_width.setRange(2, 200)
        self.brush_width.setValue(36)
        self.brush_width.setToolTip("Brush size")
        self.brush_width.setAccessibleName("Brush size")
        steps = (
            ("Correct the Mask", "account-outline"),
            ("Correct the Cut-out", "tshirt-crew-outline"),
            ("Move the Corners", "vector-square"),
        )
        self.corrections = [
            action(self, text, partial(self.correction_wanted.emit, place), icon=icon)
            for place, (text, icon) in enumerate(steps)
        ]
        self.again = action(self, "Make Again Exactly", self.again_wanted.emit, icon="repeat")
        self.again.setToolTip("With the masks, corners and settings that it was made with")
        self.details = action(self, "What Made It…", self.details_wanted.emit, icon="information-outline")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 6)
        layout.setSpacing(0)
        layout.addWidget(self.garment, 1)
        layout.addWidget(self.about)
        sections: list[list[QAction | QWidget]] = [
            [*self.brushes.values(), self.brush_width],
            [*self.corrections],
            [self.again, self.details],
        ]
        for section in sections:
            add_section(layout, section)

    @property
    def source(self) -> Source | None:
        return next((source for source, brush in self.brushes.items() if brush.isChecked()), None)

    def put_brush_down(self) -> None:
        for brush in self.brushes.values():
            brush.setChecked(False)
