class StudioError(Exception):
    """A failure that the user can act on. Its message is one sentence that names the file and the cause."""


class Cancelled(Exception):
    """The user stopped the job."""
