"""Exports an open project's masks, and imports others."""

from functools import partial
from pathlib import Path

from core.errors import StudioError
from core.project import mask_files
from core.project.mask_files import Incoming
from core.settings import MaskFormat
from studio.state.session import Session


async def export_masks(session: Session, format: MaskFormat, folder: Path) -> str:
    await session.settled()
    export = partial(mask_files.export_masks, session.project, format, folder, session.predictor.parse)
    return str(await session.chores.in_background(export))


async def import_masks(session: Session, masks: list[Incoming], problems: list[str]) -> str:
    imported = 0
    for each in session.chores.counting("Importing mask", masks):
        try:
            await session.masks_of(each.entry.digest).bring_in(each.layer, await session.workers.on_cpu(each.read))
            imported += 1
        except StudioError as error:
            problems = [*problems, str(error)]
    return "\n".join([*problems, f"Masks imported: {imported}."])
