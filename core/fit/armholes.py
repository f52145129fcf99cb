"""Parts a top's outline into its trunk and its sleeves, by the notch under each arm."""

import numpy as np

from core.arrays import Flags, Floats, grow
from core.fit.tube import Tube
from core.masks.regions import largest

_NOTCH_RADIUS = 0.3  # these lengths are in half widths of the garment
_NOTCH_DEPTH = 0.045  # a wavy hem has shallower ones
_LEAST_SLEEVE = 0.21
_TOUCH = 0.1  # an edge that jumps outwards by more has met a sleeve


def trunk_and_sleeves(outline: Flags, whole: Tube) -> tuple[Tube, tuple[Flags | None, ...]]:
    """`whole` is an upright tube round the outline's box."""
    widths = outline.sum(axis=1)
    size = float(np.median(widths[: int(whole.along[len(whole.along) * 2 // 3])][int(whole.along[0]) :])) / 2
    centre = int(np.median(np.nonzero(outline)[1]))
    room = int(_NOTCH_RADIUS * size) + 2
    closed = grow(grow(np.pad(outline, room), room - 2), 2 - room)[room:-room, room:-room]
    notches = grow(closed, -_NOTCH_DEPTH * size) & ~outline
    # Each side is read outwards from the middle.
    sides = (np.s_[:, centre::-1], np.s_[:, centre:])
    armpits = [_armpit(outline[side], notches[side], size) for side in sides]
    if None in armpits:
        armpits = [armpits[0] or armpits[1]] * 2  # sleeves come in pairs, though one may hide its notch
    rows = whole.along.astype(int)

    def trunk_below(armpits: list[tuple[int, int] | None]) -> Tube:
        left, right = (_edge(outline[side], rows, armpit, size) for side, armpit in zip(sides, armpits, strict=True))
        return whole.between(centre - left, centre + right, 0.08 * size)

    if armpits[0] is not None:
        trunk = trunk_below(armpits)
        sleeves = tuple(_sleeve(outline, trunk, sign, size) for sign in (-1, 1))
        if any(sleeve is not None for sleeve in sleeves):
            return trunk, sleeves
    return trunk_below([None, None]), (None, None)


def _sleeve(outline: Flags, trunk: Tube, sign: int, size: float) -> Flags | None:
    y, x = np.ogrid[: outline.shape[0], : outline.shape[1]]
    beyond = outline & (sign * (x - trunk.centre_at(y)) > trunk.radius_at(y))
    sleeve = beyond & grow(largest(grow(beyond, -0.05 * size)), 0.09 * size)
    return sleeve if grow(sleeve, -0.55 * _LEAST_SLEEVE * size).any() else None


def _armpit(half: Flags, notches: Flags, size: float) -> tuple[int, int] | None:
    """The row and column of the highest notch that has a sleeve's width of cloth hanging outside it."""
    reach = np.where(half.any(axis=1), half.shape[1] - half[:, ::-1].argmax(axis=1), 0)
    top = int(half.any(axis=1).argmax())
    rows, columns = np.nonzero(notches)
    above = np.maximum(rows - int(0.1 * size), 0)
    overhung = (reach[above] - columns > _LEAST_SLEEVE * size) & half[above, columns]
    open_below = ~half[np.minimum(rows + int(0.08 * size), len(half) - 1), columns]
    beside_trunk = half[rows, (0.45 * columns).astype(int)] & half[rows, (0.75 * columns).astype(int)]
    possible = (
        overhung
        & open_below
        & beside_trunk
        & (columns > 0.45 * size)
        & (rows > top + 0.45 * size)
        & (rows < top + 3.2 * size)
    )
    if possible.sum() < 0.0002 * size**2:
        return None
    best = np.argmin((rows + 0.6 * columns)[possible])
    return int(rows[possible][best]), int(columns[possible][best])


def _edge(half: Flags, rows: Floats, armpit: tuple[int, int] | None, size: float) -> Floats:
    """The trunk's edge in each row; NaN where a sleeve, the neckline or a curved hem hides it."""
    start = int(0.3 * size)  # clear of a V-neck's point or an open front
    runs = start + np.pad(half[rows, start:], ((0, 0), (0, 1))).argmin(axis=1).astype(float)
    solid = runs > 0.55 * size
    edge = np.full(len(rows), np.nan)
    if not solid.any():
        return edge
    top, hem = rows[solid][[0, -1]]
    if armpit is None:
        # Below the armholes, which end where the bodice first has nearly its full width.
        bodice = solid & (rows <= top + min(0.6 * (hem - top), 1.8 * size))
        full = rows[np.argmax(bodice & (runs > 0.94 * runs[bodice].max()))]
        first = min(max(rows[0] + 1.05 * size, full), top + 0.6 * (hem - top))
        trusted = solid & (rows >= first) & (rows <= hem - 0.1 * (hem - top))
        # Much wider than the trunk further down is a cap sleeve.
        narrowest_below = np.minimum.accumulate(np.where(trusted, runs, np.inf)[::-1])[::-1]
        return np.where(trusted, np.minimum(runs, 1.18 * narrowest_below), edge)
    index, last = min(int(np.searchsorted(rows, armpit[0])), len(rows) - 1), float(armpit[1])
    edge[index] = last
    for at in range(index + 1, np.searchsorted(rows, hem - 0.1 * (hem - top))):
        if solid[at] and runs[at] < last + _TOUCH * size:
            edge[at] = last = runs[at]
    return edge
