"""Wearing a top tucked in."""

import numpy as np

from core.arrays import Box, Flags, Floats, blur, reduced, size_of
from core.fit.alignment import Alignment, hem_row
from core.fit.body import Body
from core.fit.pattern import Pattern
from core.fit.tube import smooth
from core.masks.parts import Part

_MOST_HIDDEN = 0.36
_PLAIN = 20  # the most that colour may change down the hidden part
_LOWEST_WAISTBAND = 0.88  # in trunk lengths below the shoulders; a top that ends lower hangs loose


def tuck_line(body: Body, worn: Flags, tucked: bool | None) -> Floats | None:
    """The row in each column below which a top is hidden, or None if it hangs loose. By default, as the old one did."""
    rows = _waistband_rows(body, worn)
    if rows is not None and tucked is None:
        middle = int(np.clip(body.trunk.centre.mean(), 0, len(rows) - 1))
        tucked = bool(rows[middle] < body.parsing.trunk_row(_LOWEST_WAISTBAND))
    return rows if tucked else None


def spoils(pattern: Pattern, alignment: Alignment, body: Body, waistband: Floats) -> bool:
    """Whether tucking would hide what makes the top: a print, a border, ties, or much of its length."""
    box, chest, centre = pattern.box, float(pattern.trunk.radius[0]), float(pattern.trunk.centre[0])
    at_middle = np.interp(body.trunk.centre.mean(), np.arange(len(waistband)), waistband)
    first, hem = int(alignment.garment_row(at_middle + 0.1 * body.unit)), hem_row(pattern.outline)
    has_ties = box.bottom - hem > 0.5 * chest and not pattern.has_sleeves
    if has_ties or hem - first > _MOST_HIDDEN * (hem - box.top):
        return True
    hidden = Box.within(size_of(pattern.outline), centre - 0.6 * chest, first, centre + 0.6 * chest, hem - 0.2 * chest)
    pixels = reduced(pattern.garment.photo.pixels, size_of(pattern.outline))[hidden.slices]
    bands = blur(pixels.mean(axis=1, keepdims=True), 0.25 * chest + 0.5)  # stripes and repeats average out
    return bool(np.ptp(bands, axis=0).max() > _PLAIN)


def _waistband_rows(body: Body, worn: Flags) -> Floats | None:
    """For each column, the row at which the lower garment begins to show. None if none shows."""
    parsing = body.parsing
    lower = parsing.where(Part.LOWER) & ~worn
    lower[: max(0, int(parsing.trunk_row(0.3)))] = False
    columns = np.arange(parsing.size[0])
    waist = parsing.trunk_row(0.7)
    middle = lower.any(axis=0) & (np.abs(columns - body.trunk.centre_at(waist)) < 0.85 * body.trunk.radius_at(waist))
    if middle.sum() < 0.3 * body.unit:
        return None
    tops = lower.argmax(axis=0)
    middle &= np.abs(tops - np.median(tops[middle])) <= 0.15 * body.unit  # not where a hand hides it
    if not middle.any():
        return None
    # The top blouses over a ragged waistline, and curves in to the waistband's ends.
    across = (columns - columns[middle].mean()) / body.unit
    terms = np.c_[np.ones_like(across), np.clip(across, -0.45, 0.45), np.minimum(across**2, 0.2)]
    stiffness = np.diag([0, 0.01, 0.004]) * middle.sum()
    curve = terms @ np.linalg.solve(terms[middle].T @ terms[middle] + stiffness, terms[middle].T @ tops[middle])
    bumps = np.interp(columns, columns[middle], (tops - curve)[middle])
    rows = curve + 0.5 * np.quantile(bumps[middle], 0.85) + 0.5 * smooth(np.maximum(bumps, 0), 0.05 * body.unit)
    band = np.flatnonzero(lower[: int(np.median(rows) + 0.1 * body.unit) + 1].any(axis=0))
    outside = np.maximum(np.maximum(band[0] - columns, columns - band[-1]) / body.unit + 0.02, 0)
    return rows - body.unit * np.minimum(14 * outside**2, 0.12)
