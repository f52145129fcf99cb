"""Writes results out of a project."""

from itertools import count
from pathlib import Path

from core.files import refuse_overwriting, safe_stem
from core.images import load_photo, save_image
from core.project.store import Project, Result


def export_result(project: Project, result: Result, path: Path) -> None:
    refuse_overwriting([path], (entry.path for entry in project.entries()))
    save_image(path, load_photo(result.path).pixels)


def export_set(results: list[Result], folder: Path) -> list[Path]:
    """The first result listed of each model and outfit, as PNG files. A name that is taken gets a number."""
    written = []
    for result in {(result.model, result.garment, result.name): result for result in reversed(results)}.values():
        names = (safe_stem(result.name) + (f"-{number}" if number > 1 else "") for number in count(1))
        path = next(path for name in names if not (path := folder / f"{name}.png").exists())
        save_image(path, load_photo(result.path).pixels)
        written.append(path)
    return written
