"""Writes an evaluation's tables and its sheet of pictures."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from core.arrays import Pixels
from core.evaluation.metrics import NAMES, SIZE
from core.evaluation.tables import Evaluation, Row
from core.export.marking import mark
from core.files import replacing
from core.images import save_image
from core.provenance import settings_to_json
from core.settings import Settings

_ACROSS = 4


def write_report(evaluation: Evaluation, settings: Settings, with_sweep: bool, folder: Path) -> str:
    """The file is written again after each table, since the whole may take days."""
    width, height = SIZE
    text = f"# Evaluation\n\nSettings: `{settings_to_json(settings)}`\n\n"
    text += (
        f"LPIPS (AlexNet) and SSIM are paired; FID and KID (times 100) are unpaired. All are at {width} x {height}.\n"
    )
    text += "".join(f"\n{name} was not measured: {reason}.\n" for name, reason in evaluation.metrics.unmeasured.items())
    tables = [
        ("Try-ons", ("Data", "Paired", "Unpaired"), NAMES, evaluation.pictures(settings)),
        ("Masks", ("Data", "Predictor", "Photos"), ("IoU", "Dice"), evaluation.masks()),
        ("t1 and t2, of 50 steps", ("t1", "t2", "Paired", "Unpaired"), NAMES, evaluation.sweep(settings)),
    ]
    _write(folder, text)  # a folder that cannot be written shows at once
    for table in tables if with_sweep else tables[:2]:
        _write(folder, text := text + _table(*table))
        if evaluation.tiles:
            save_image(folder / "sheet.jpg", _sheet(evaluation.tiles), mark())
    return text


def _write(folder: Path, text: str) -> None:
    with replacing(folder / "tables.md") as file:
        file.write(text.encode())


def _table(title: str, headings: tuple[str, ...], names: tuple[str, ...], rows: Iterable[Row]) -> str:
    lines = [[*headings, *names], ["---"] * (len(headings) + len(names))]
    for row in rows:
        figures = (f"{row.figures[name]:.4f}" if name in row.figures else "not measured" for name in names)
        lines.append([*row.labels, *map(str, row.counts), *figures])
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _sheet(tiles: list[list[Pixels]]) -> Pixels:
    strips = [np.hstack(each) for each in tiles]
    strips += [np.full_like(strips[0], 255)] * (-len(strips) % _ACROSS)
    return np.vstack([np.hstack(strips[start : start + _ACROSS]) for start in range(0, len(strips), _ACROSS)])
