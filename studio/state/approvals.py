"""The masks that staff have checked and found right."""

from PySide6.QtCore import QObject, Signal

from core.project.store import Project
from studio.state.workers import Workers


class Approvals(QObject):
    changed = Signal()

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self._project, self._workers = project, workers
        self._approved = set(project.approvals())

    def has(self, digest: str, name: str) -> bool:
        return (digest, name) in self._approved

    def add(self, digest: str, name: str) -> None:
        self._approved.add((digest, name))
        self._workers.save(self._project.approve, digest, name)
        self.changed.emit()

    def withdraw(self, digest: str, name: str) -> None:
        if self.has(digest, name):
            self._approved.remove((digest, name))
            self._workers.save(self._project.withdraw_approval, digest, name)
            self.changed.emit()
