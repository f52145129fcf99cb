"""How sure the prediction of the mask in view is, and the button that approves it."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from core.masks.layers import DOUBTFUL, Layer
from core.masks.parts import Category
from studio.canvas.view import Canvas
from studio.panels.controls import action, button, label, set_flag
from studio.state.edits import EditableMask
from studio.state.open_photo import OpenPhoto
from studio.state.session import Session


class Verdict(QWidget):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()
        self._session, self._canvas = session, canvas
        self._subject: tuple[OpenPhoto, EditableMask, Layer, Category] | None = None
        tip = "This mask is right: keep it, and let the studio learn from it"
        self.approve = action(self, "Approve Mask", self._toggle, ["K"], "check", checkable=True, tip=tip)
        self.confidence = label(style="confidence")
        self.confidence.setMinimumWidth(1)  # it gives way on a narrow screen
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(button(self.approve, "outlined"))
        layout.addWidget(self.confidence)
        session.approvals.changed.connect(self.refresh)
        self.refresh()

    def show_mask(self, subject: tuple[OpenPhoto, EditableMask, Layer, Category] | None) -> None:
        self._subject = subject
        self.refresh()

    def refresh(self) -> None:
        text, is_doubtful, is_approved = "", False, False
        if self._subject:
            opened, mask, layer, category = self._subject
            is_approved = self._session.approvals.has(opened.digest, mask.name)
            if mask.correction is None:
                confidence = opened.confidence(layer, category)
                is_doubtful = confidence < DOUBTFUL
                text = f"{confidence:.0%} sure" + (": check it" if is_doubtful else "")
            else:
                text = "Approved" if is_approved else "Corrected"
        self.approve.setEnabled(self._subject is not None)
        self.approve.setChecked(is_approved)
        self.confidence.setText(text)
        set_flag(self.confidence, "doubtful", is_doubtful)

    def _toggle(self) -> None:
        if self._subject:
            (opened, mask, *_), approved = self._subject, self.approve.isChecked()
            self._canvas.finish_gesture()
            self._session.workers.start(opened.masks.set_approved(mask.name, approved))
