import asyncio
import time

import pytest
from PySide6.QtCore import QSettings
from qasync import QEventLoop

from studio.app import set_up


@pytest.fixture
def play(qapp, tmp_path, monkeypatch):
    """Runs a coroutine on the studio's event loop, with its settings and data in a scratch folder."""
    set_up(qapp)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr("studio.places.sample_project", lambda: tmp_path / "Sample catalog")
    with QEventLoop(qapp) as loop:
        asyncio.set_event_loop(loop)
        yield loop.run_until_complete
    asyncio.set_event_loop(None)


@pytest.fixture
def until():
    async def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            await asyncio.sleep(0.005)
        return value

    return wait
