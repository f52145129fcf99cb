"""Parts a top's outline into its trunk and its sleeves."""

import numpy as np

from core.arrays import Flags, Floats, grow
from core.fit.tube import SIDES, Tube
from core.masks.regions import largest

# These lengths are in half widths of the garment.
# The area that the parser marks on the lesser side, and the area of both sleeves beyond the trunk that then suffices.
# It marks a little on many sleeveless tops.
_MARKED, _LEAST_SLEEVES = (0.1, 0.5, 0.55), (0.42, 0.42, 0.2)
_SEAM = 1.1  # the parser's sleeves begin this much further in than a seam does
_TOUCH = 0.14  # a row that runs this far past the seam has met the sleeve


def trunk_and_sleeves(outline: Flags, arms: Flags, whole: Tube) -> tuple[Tube, tuple[Flags | None, ...]]:
    """`arms` is roughly where the sleeves are, and `whole` is an upright tube round the outline's box."""
    rows = whole.along.astype(int)
    upper = outline[rows[: len(rows) * 2 // 3]]
    size = max(float(np.median(upper.sum(axis=1))) / 2, 2)
    centre = int(np.median(np.nonzero(outline[rows])[1]))
    # Each side is read outwards from the middle.
    halves = (np.s_[:, centre::-1], np.s_[:, centre:])
    runs = [_runs(outline[half][rows], size) for half in halves]
    marked = [largest(np.ascontiguousarray((arms & outline)[half])) for half in halves]
    chest = max(float(np.quantile((outline & ~arms)[rows[: len(rows) // 2]].sum(axis=1), 0.7)) / 2, 0.5 * size)
    if (least_marked := min(each.sum() for each in marked) / chest**2) > _MARKED[0]:
        left, right = (_sleeved_edge(run, each[rows], chest) for run, each in zip(runs, marked, strict=True))
        # The shoulders' seams are a pair, whatever the parser makes of each.
        if np.isfinite(left).any() and np.isfinite(right).any():
            tops = [int(np.isfinite(edge).argmax()) for edge in (left, right)]
            left[tops[0]] = right[tops[1]] = (left[tops[0]] + right[tops[1]]) / 2
        trunk = whole.between(centre - left, centre + right, 0.08 * size)
        sleeves = tuple(_sleeve(outline, trunk, side, chest) for side in SIDES)
        area = sum(sleeve.sum() for sleeve in sleeves if sleeve is not None) / chest**2
        if area > np.interp(least_marked, _MARKED, _LEAST_SLEEVES):
            return trunk, sleeves
    left, right = (_sleeveless_edge(run, rows, size) for run in runs)
    return whole.between(centre - left, centre + right, 0.08 * size), (None, None)


def _runs(half: Flags, size: float) -> Floats:
    """How far cloth goes on unbroken in each row; NaN where the neckline or a curved hem hides the edge."""
    start = min(int(0.3 * size), half.shape[1])  # clear of a V-neck's point or an open front
    runs = start + np.pad(half[:, start:], ((0, 0), (0, 1))).argmin(axis=1).astype(float)
    solid = np.flatnonzero(runs > 0.42 * size)
    known = np.full(len(runs), np.nan)
    above_hem = solid[: len(solid) * 9 // 10]
    known[above_hem] = runs[above_hem]
    return known


def _sleeveless_edge(runs: Floats, rows: Floats, size: float) -> Floats:
    """Below the armholes, which end where the bodice first has nearly its full width."""
    solid = np.isfinite(runs)
    if not solid.any():
        return runs
    top, hem = rows[solid][[0, -1]]
    bodice = solid & (rows <= top + min(0.66 * (hem - top), 1.8 * size))
    full = rows[np.argmax(bodice & (runs > 0.94 * runs[bodice].max()))]
    trusted = solid & (rows >= min(max(rows[0] + 1.05 * size, full), top + 0.66 * (hem - top)))
    # Much wider than the trunk further down is a frill.
    narrowest_below = np.minimum.accumulate(np.where(trusted, runs, np.inf)[::-1])[::-1]
    return np.where(trusted, np.minimum(runs, 1.25 * narrowest_below), np.nan)


def _sleeved_edge(runs: Floats, sleeve: Flags, chest: float) -> Floats:
    """Beside the sleeve the edge is hidden, and runs straight from the shoulder to where it shows again."""
    marked = np.flatnonzero(sleeve.any(axis=1))
    if not len(marked):
        return runs
    inner = sleeve.argmax(axis=1)
    upper = marked[len(marked) // 6 : max(len(marked) // 2, len(marked) // 6 + 1)]
    seam = _SEAM * float(np.median(inner[upper]))
    touches = marked[runs[marked] > _SEAM * inner[marked] + _TOUCH * chest]
    notch = (touches[-1] if len(touches) else upper[-1]) + 1
    # The parser's sleeve may end a little short of the cuff.
    ahead = runs[notch : notch + 8]
    if np.isfinite(ahead).any():
        notch += int(np.argmax(ahead < np.nanmin(ahead) + 0.06 * chest))
    edge = np.where(np.arange(len(runs)) >= notch, runs, np.nan)
    below = edge[np.isfinite(edge)]
    edge[upper[0]] = np.clip(below[0], 0.97 * seam, 1.14 * seam) if len(below) else seam
    return edge


def _sleeve(outline: Flags, trunk: Tube, side: int, chest: float) -> Flags | None:
    rows, columns = np.arange(len(outline)), np.arange(outline.shape[1], dtype=np.float32)
    beyond = outline & (side * columns > (side * trunk.centre_at(rows) + trunk.radius_at(rows))[:, None])
    core = largest(grow(beyond, -0.045 * chest))
    return beyond & grow(core, 0.1 * chest) if core.sum() > 0.015 * chest**2 else None
