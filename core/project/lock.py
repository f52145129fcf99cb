"""Keeps two programs from changing one project."""

from filelock import BaseFileLock, FileLock, Timeout

from core.errors import StudioError
from core.project.store import Project


def lock_project(project: Project) -> BaseFileLock:
    """The system holds the lock, so it ends with the process, and does not travel with a copy of the folder."""
    lock = FileLock(project.folder / ".lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StudioError(f"{project.folder} is open in another window.") from None
    except OSError as error:
        raise StudioError(f"{project.folder} cannot be changed: {error.strerror}.") from error
    return lock
