"""Beside a result: its garment, and the ways to mend it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QPalette
from PySide6.QtWidgets import QSizePolicy

from core.review.touch_up import Source
from studio.canvas.view import Canvas
from studio.panels.controls import Strip, action, paragraph, slider


class ReviewStrip(Strip):
    brush_changed = Signal()
    correction_wanted = Signal(int)  # the place of the step that does it
    again_wanted = Signal()
    details_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.garment, self.about = Canvas(margin=0), paragraph(style="caption")
        self.garment.setMinimumSize(100, 90)
        self.garment.setBackgroundRole(QPalette.ColorRole.Window)
        self.garment.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.garment.setAccessibleName("The garment's photo")
        brush = partial(action, self, do=self.brush_changed.emit, checkable=True)
        self.brushes = {
            Source.ORIGINAL: brush("Brush in the Original", keys=["Shift+O"], icon="brush"),
            Source.DRAFT: brush("Brush in the Draft", keys=["Shift+D"], icon="paintbrush"),
        }
        group = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for each in self.brushes.values():
            group.addAction(each)
        self.brush_width = slider("Brush size", 2, 200, 36)
        steps = (
            ("Correct the Mask", "user-round"),
            ("Correct the Cut-out", "shirt"),
            ("Move the Corners", "vector-square"),
        )
        self.corrections = [
            action(self, text, partial(self.correction_wanted.emit, place), icon=icon)
            for place, (text, icon) in enumerate(steps)
        ]
        tip = "With the masks, corners and settings that it was made with"
        self.again = action(self, "Make Again Exactly", self.again_wanted.emit, icon="repeat", tip=tip)
        self.details = action(self, "What Made It…", self.details_wanted.emit, icon="info")
        self.column.addSpacing(8)
        self.column.addWidget(self.garment, 1)
        self.column.addWidget(self.about)
        self.add_section("Touch up", *self.brushes.values(), self.brush_width)
        self.add_section("Make again", *self.corrections, self.again, self.details)

    @property
    def source(self) -> Source | None:
        return next((source for source, brush in self.brushes.items() if brush.isChecked()), None)

    def put_brush_down(self) -> None:
        for brush in self.brushes.values():
            brush.setChecked(False)
