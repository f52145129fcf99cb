"""Exports an open project's masks, and imports others."""

from pathlib import Path

from core.errors import StudioError
from core.masks.exchange import MaskWriter
from core.project import mask_files
from core.project.mask_files import Incoming
from core.settings import MaskFormat
from studio.state.session import Session


async def export_masks(session: Session, format: MaskFormat, folder: Path) -> str:
    workers, entries, problems = session.workers, session.catalog.entries, []
    writer, stems = MaskWriter(format, folder), mask_files.file_stems(entries)
    await session.settled()
    for entry in session.chores.counting("Exporting photo", entries):
        try:
            photo = await workers.on_cpu(entry.load)
            parsing = await session.predictor.parsing(entry.digest, photo)
            masked = await workers.on_cpu(
                mask_files.masks_of, session.project, entry, stems[entry.digest], photo, parsing
            )
        except StudioError as error:
            problems.append(str(error))
        else:
            await workers.on_cpu(writer.add, masked)
    await workers.on_cpu(writer.finish)
    return "\n".join([*problems, writer.summary])


async def import_masks(session: Session, masks: list[Incoming], problems: list[str]) -> str:
    imported = 0
    for each in session.chores.counting("Importing mask", masks):
        try:
            await session.masks_of(each.entry.digest).bring_in(each.layer, await session.workers.on_cpu(each.read))
            imported += 1
        except StudioError as error:
            problems = [*problems, str(error)]
    return "\n".join([*problems, f"Masks imported: {imported}."])
