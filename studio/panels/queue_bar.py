"""The strip that shows how far the queue is, while it has anything in it."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar

from core.progress import count_of
from studio.panels.controls import action, button, label
from studio.panels.dialogs import confirm, show_lines
from studio.state.session import Session


class QueueBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("queue")
        self._queue, start = session.queue, session.workers.start
        self.text, self.progress = label(), QProgressBar(textVisible=False)
        self.pause = action(self, "Pause", lambda: self._queue.set_paused(not self._queue.paused))
        self.show_failed = action(self, "Show Failed…", lambda: start(self._show_failed()))
        self.retry = action(self, "Retry Failed", lambda: start(self._queue.retry()))
        self.cancel = action(self, "Cancel…", lambda: start(self._cancel()))
        self._buttons = {
            each: button(each, "outlined") for each in (self.show_failed, self.retry, self.pause, self.cancel)
        }
        layout = QHBoxLayout(self)
        layout.setContentsMargins(16, 6, 12, 6)
        for widget in (label("Queue", "heading"), self.text):
            layout.addWidget(widget)
        layout.addWidget(self.progress, 1)
        for each in self._buttons.values():
            layout.addWidget(each)
        self._queue.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        queue, tally = self._queue, self._queue.tally
        total, parts = tally.done + tally.waiting + tally.failed, []
        if tally.failed:
            parts.append(f"{tally.failed:,} failed")
        if tally.waiting and (queue.paused or queue.seconds_left is not None):
            parts.append("paused" if queue.paused else f"{roughly(queue.seconds_left or 0)} left")
        self.text.setText(", ".join([f"{tally.done:,} of {total:,} done", *parts]))
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(total - tally.waiting)
        self.pause.setText("Resume" if queue.paused else "Pause")
        self.cancel.setText("Cancel…" if tally.waiting else "Clear")
        for each, count in ((self.pause, tally.waiting), (self.show_failed, tally.failed), (self.retry, tally.failed)):
            self._buttons[each].setVisible(count > 0)
        self.setVisible(total > 0)

    async def _show_failed(self) -> None:
        await show_lines(self, "Try-ons that failed", await self._queue.failures())

    async def _cancel(self) -> None:
        waiting = self._queue.tally.waiting
        question = f"Cancel the {count_of(waiting, 'try-on')} still to make?"
        if not waiting or await confirm(self, question, "Finished results stay.", "Cancel Them", "Keep Them"):
            await self._queue.cancel()


def roughly(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours:
        return f"about {hours} h {minutes} min"
    return f"about {minutes} min" if seconds >= 60 else "under a minute"
