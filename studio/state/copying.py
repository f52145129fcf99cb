"""Gives a photo the work that was done on another: on a colourway, or on itself before it was retouched."""

from dataclasses import replace

from core.catalog.colourways import cutout_for
from core.errors import StudioError
from core.masks.layers import Layer
from core.progress import Outcome, count_of
from core.project.making import SavedPhoto
from core.project.mask_files import LABELS
from core.project.store import Entry
from studio.state.session import Session


async def copy_to_colourways(session: Session, source: Entry, targets: list[Entry]) -> str:
    workers, project, parse, problems = session.workers, session.project, session.predictor.parse, []
    await session.settled()
    saved = await workers.in_background(SavedPhoto.of, project, source, parse)
    category = source.category or saved.parsing.main_category
    cutout = await workers.in_background(saved.mask, Layer.CUTOUT, category)
    for target in session.chores.counting("Copying to garment", targets):
        try:
            photo = await workers.in_background(SavedPhoto.of, project, target, parse)
            copy = await workers.in_background(cutout_for, photo, cutout, category)
        except StudioError as error:
            problems.append(f"Not copied: {error}")
            continue
        await session.masks_of(target.digest).bring_in(Layer.CUTOUT, copy)
        await session.placements.copy(source.digest, target.digest)
        if current := session.catalog.find(target.digest):
            session.catalog.put(replace(current, category=category))
    count = count_of(len(targets) - len(problems), "garment")
    return str(Outcome(f"Copied the cut-out and placements of {source.label} to {count}.", problems))


async def use_earlier_masks(session: Session, entries: list[Entry]) -> str:
    problems = []
    for entry in session.chores.counting("Restoring the masks of photo", entries):
        try:
            names = LABELS[entry.role].values()
            masks = [
                await session.workers.on_disk(session.project.correction, entry.previous, n, entry.size) for n in names
            ]
        except StudioError:
            problems.append(f"{entry.path.name} has changed size, so its earlier masks do not fit it.")
            continue
        for name, mask in zip(names, masks, strict=True):
            if mask is not None:
                await session.masks_of(entry.digest).bring_in(name, mask)
        await session.placements.copy(entry.previous, entry.digest)
        session.catalog.put(replace(session.catalog.known[entry.digest], previous=""))
    return str(
        Outcome(f"Restored the masks and placements of {count_of(len(entries) - len(problems), 'photo')}.", problems)
    )
