class StudioError(Exception):
    """A failure that the user can act on. Its message is one sentence that names the file and the cause."""


class DiskError(StudioError):
    """The disk is full, read-only or gone, so the next item of a long job would fail too."""


class Cancelled(Exception):
    """The user stopped the job."""
