import pytest

from studio.cli import main


def tryon(*arguments):
    """The exit status, or the sentence that it failed with."""
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code
