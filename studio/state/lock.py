"""Keeps two programs from changing one project."""

from PySide6.QtCore import QLockFile

from core.errors import StudioError
from core.project.store import Project


def lock_project(project: Project) -> QLockFile:
    lock = QLockFile(str(project.folder / ".lock"))
    lock.setStaleLockTime(0)
    if not lock.tryLock(0):
        in_use = lock.error() == QLockFile.LockError.LockFailedError
        raise StudioError(f"{project.folder} {'is open in another window' if in_use else 'is read-only'}.")
    return lock
