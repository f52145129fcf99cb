"""Takes a project's masks out to files, and matches files of masks to its photos."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.arrays import Mask, as_mask
from core.errors import StudioError
from core.files import file_digest, safe_stem
from core.masks.exchange import Found, Masked, MaskWriter, read_masks
from core.masks.layers import SAVED_LAYERS
from core.progress import Outcome, Report, counting
from core.project.making import SavedPhoto
from core.project.predictions import Parse
from core.project.store import Entry, Project, Role
from core.settings import MaskFormat

# For each role, the label in a file and the mask's saved name.
LABELS = {
    Role.MODEL: {"upper": "replace-upper", "lower": "replace-lower", "clothes": "replace-dress", "front": "front"},
    Role.GARMENT: {"garment": "cutout"},
}
_OTHER_LABELS = {
    Role.MODEL: {"top": "replace-upper", "bottom": "replace-lower", "dress": "replace-dress"},
    Role.GARMENT: dict.fromkeys(("", "cutout", "clothes", "upper", "top", "lower", "bottom", "dress"), "cutout"),
}


@dataclass(frozen=True)
class Incoming:
    entry: Entry
    layer: str  # the saved name
    sources: tuple[Found, ...]  # several labels can mean one mask

    def read(self) -> Mask:
        size = self.entry.load().size
        return np.maximum.reduce([as_mask(source.read(size) > 127) for source in self.sources])


def file_stems(entries: list[Entry]) -> dict[str, str]:
    """By digest. Photos of one name, as from two folders, are told apart by the start of their digests."""
    stems = {entry.digest: safe_stem(entry.name) for entry in entries}
    counts = Counter(stem.casefold() for stem in stems.values())
    return {digest: stem if counts[stem.casefold()] == 1 else f"{stem}-{digest[:8]}" for digest, stem in stems.items()}


def export_masks(project: Project, format: MaskFormat, folder: Path, parse: Parse, report: Report) -> Outcome:
    """Each is the correction if there is one, and else the prediction."""
    writer, entries, problems = MaskWriter(format, folder), project.entries(), []
    stems = file_stems(entries)
    for entry in counting(report, "Exporting photo", entries):
        try:
            saved, masks = SavedPhoto.of(project, entry, parse), {}
            for label, name in LABELS[entry.role].items():
                layer, category = SAVED_LAYERS[name]
                if entry.role is Role.GARMENT:
                    category = entry.category or saved.parsing.main_category
                masks[label] = saved.mask(layer, category)
        except StudioError as error:
            problems.append(str(error))
        else:
            writer.add(Masked(entry.path, stems[entry.digest], masks))
    writer.finish()
    return Outcome(writer.summary, problems)


def match_masks(entries: list[Entry], paths: list[Path], unlabelled: str | None) -> tuple[list[Incoming], list[str]]:
    """The masks in these files and folders, and a sentence for each that fits no photo.

    `unlabelled` is the saved name for a model's mask whose file does not say which it is.
    """
    stems, named = file_stems(entries), dict[str, set[Entry]]()
    for known_photo in entries:
        for name in (known_photo.name, known_photo.path.name, stems[known_photo.digest]):
            named.setdefault(name.casefold(), set()).add(known_photo)
    labels = {role: LABELS[role] | _OTHER_LABELS[role] for role in Role}
    known = {label for each in labels.values() for label in each if label}
    matched: dict[tuple[Entry, str], list[Found]] = {}
    files, given_by = _mask_files(paths), dict[tuple[Entry, str], set[Path]]()
    problems = [] if files else [f"{paths[0]} holds no masks."]
    for path in files:
        try:
            if file_digest(path) in stems:  # labelme keeps photos beside their masks
                continue
            found = read_masks(path, known)
        except StudioError as error:
            problems.append(str(error))
            continue
        if not found:
            problems.append(f"{path.name} holds no masks.")
        for each in found:
            fitting = [named.get(name.casefold(), set()) for name in each.names]
            entry = next((photos.copy().pop() for photos in fitting if len(photos) == 1), None)
            if entry is None:
                count = "several photos are" if any(fitting) else "no photo is"
                problems.append(f"{path.name}: {count} called {each.names[0]}.")
                continue
            label = each.label.strip().casefold()
            if layer := labels[entry.role].get(label) or (None if label else unlabelled):
                matched.setdefault((entry, layer), []).append(each)
                given_by.setdefault((entry, layer), set()).add(path)
            else:
                said = f'the label "{each.label}" is unknown' if label else "its name does not say which mask it is"
                problems.append(f"{path.name}: {said}. A {entry.role} has {', '.join(LABELS[entry.role])}.")
    for key, sources in given_by.items():
        if len(sources) > 1:
            problems.append(f"{' and '.join(map(str, sorted(sources)))} give the same mask: import one of them.")
            del matched[key]
    return [Incoming(*key, tuple(sources)) for key, sources in matched.items()], list(dict.fromkeys(problems))


def _mask_files(paths: Iterable[Path]) -> list[Path]:
    def within(folder: Path) -> list[Path]:
        return sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".png", ".json"))

    return [file for path in paths for file in (within(path) if path.is_dir() else [path])]
