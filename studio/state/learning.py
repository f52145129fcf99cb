"""Learns from a project's corrections in another process, so that editing goes on meanwhile."""

import asyncio
import sys

from PySide6.QtCore import QProcess

from core.errors import StudioError
from core.project.predictions import forget_learnt
from studio.state.session import Session


async def learn_from_corrections(session: Session) -> str:
    session.chores.progressed.emit("Learning from your corrections", 0, 0)
    await session.settled()
    process, ended = QProcess(), asyncio.Event()
    process.stateChanged.connect(lambda state: ended.set() if state == QProcess.ProcessState.NotRunning else None)
    command = ["-P", "-X", "utf8", "-m", "studio", "train", "corrections", str(session.project.folder)]
    process.start(sys.executable, command)
    try:
        await ended.wait()
    finally:
        process.kill()
        process.waitForFinished()
    said, complaints = (
        bytes(text.data()).decode().strip()
        for text in (process.readAllStandardOutput(), process.readAllStandardError())
    )
    if process.exitCode() or not said:
        if complaints and "Traceback" not in complaints:
            raise StudioError(complaints.splitlines()[-1])
        raise RuntimeError(complaints)
    await session.repredict()
    return "\n".join([*(line for line in complaints.splitlines() if line.startswith("Left out")), said])


async def forget_corrections(session: Session) -> str:
    await session.workers.on_disk(forget_learnt, session.project)
    await session.repredict()
    return "This project predicts as a new one does again. Its corrections are kept."
