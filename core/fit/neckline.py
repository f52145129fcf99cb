"""Finds the inside of a top's back, which a product photo shows and a wearer's neck hides."""

from typing import NamedTuple

import cv2
import numpy as np

from core.arrays import Flags, Floats, Pixels, resize, size_of
from core.fit.tube import smooth

_TRIM_CONTRAST = 0.62  # far darker than a shadow: the curve has found the foot of a dark collar band
_PLAIN_EDGE = 0.4
_SHAPES = (1.0, 1.15, 1.4, 1.7, 2.0, 2.6, 3.5)  # exponents, from a V to a square
_TURN = np.linspace(-0.42, 0.42, 49) * np.pi


class Neckline(NamedTuple):
    opening: Flags
    edge: float = 0  # from 0 to 1: how plainly the photo shows it


def find_neckline(
    pixels: Pixels, garment: Flags, centre: float, chest_radius: float, inside: Floats | None
) -> Neckline:
    """The curve from collar to collar that an edge follows most steadily, and that holds what looks like the inside.

    `inside` is Parsing.inside.
    """
    tops = np.where(garment.any(axis=0), garment.argmax(axis=0), len(garment))
    offsets = np.arange(max(1, int(0.3 * chest_radius)), max(2, int(0.95 * chest_radius)))
    heights = tops[np.clip(int(centre) + np.array([[-1], [1]]) * offsets, 0, len(tops) - 1)].mean(axis=0)
    # The collar's corner is where the outline stops being level and starts down the shoulder.
    corner = int(np.argmin(heights - 0.18 * offsets))
    top, reach = float(heights[corner]), float(offsets[corner])
    dip = tops[int(np.clip(centre, 0, len(tops) - 1))] - top
    if dip > 0.55 * reach:  # cut low at the back too
        return Neckline(np.zeros_like(garment))
    # A collar that stands up round the neck opens only at its top.
    foot = heights[min(corner + int(0.2 * chest_radius), len(heights) - 1)]
    stands = reach < 0.62 * chest_radius and 0.145 < (foot - top) / chest_radius < 0.6
    least, usual = (0.16, 0.3) if stands else (0.42, 0.7)
    trials = np.meshgrid(reach * np.linspace(0.55, 1.3, 14), reach * np.geomspace(least, 2.6, 80), _SHAPES)
    widths, depths, shapes = (grid.reshape(-1, 1) for grid in trials)
    x = centre + widths * np.sign(_TURN) * np.abs(np.sin(_TURN)) ** (2 / shapes)
    y = top + depths * np.cos(_TURN) ** (2 / shapes)
    step = max(1.2, 0.01 * chest_radius)
    light = np.sqrt(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.7 * step))
    score = _edge_strength(light, x, y, step)
    # Cutting into a print is worse than leaving some of the back, so anything but a crew neck needs clear proof.
    doubt = 0.22 * np.abs(depths / reach - usual) + 0.3 * np.abs(widths / reach - 0.9)
    doubt += (0.2 + 0.4 * (depths < reach)) * np.abs(np.log(shapes / 2))
    doubt += 0.5 * np.maximum(depths / chest_radius - 0.75, 0) + 0.5 * (depths < dip + 0.4 * usual * reach)
    merit = np.maximum(score, 0.15) - doubt[:, 0]
    if inside is not None:
        votes = cv2.integral(np.tanh(0.6 * resize(inside, size_of(garment)) + 0.55) * garment, sdepth=cv2.CV_32F)
        above = cv2.remap(np.diff(votes, axis=1), np.dstack([x, y]).astype(np.float32), None, cv2.INTER_LINEAR)
        held = (above * np.gradient(x, axis=1)).sum(axis=1) / reach**2
        merit += 0.75 * held + 0.5 * doubt[:, 0]
    if stands:  # only a shirt's collar parts further down, and then in a V
        is_open = (shapes[:, 0] < 1.5) & (score > _PLAIN_EDGE)
        merit -= 2 * np.maximum(depths[:, 0] / reach - np.where(is_open, 1.3, 0.4), 0)
    best = int(np.argmax(merit))
    curve = _along_edge(light, garment, x[best], y[best], np.array([centre, top]), step, chest_radius)
    ends = [(centre + side * widths[best, 0], row) for side, row in ((1, top), (1, -1), (-1, -1), (-1, top))]
    opening = cv2.fillPoly(np.zeros(garment.shape, np.uint8), [np.vstack([curve, ends]).round().astype(np.int32)], 1)
    return Neckline(opening > 0, float(score[best]))


def _along_edge(
    light: Floats, garment: Flags, x: Floats, y: Floats, throat: Floats, step: float, chest_radius: float
) -> Floats:
    """(n, 2): the curve, bent onto the real edge where one is near, since few necklines are quite regular."""
    points = np.c_[x, y]
    outwards = (points - throat) / np.maximum(np.linalg.norm(points - throat, axis=1, keepdims=True), 1)
    offsets = chest_radius * np.linspace(-0.06, 0.12, 19)

    def light_at(distances: Floats) -> Floats:
        places = (points[:, None] + outwards[:, None] * distances[:, None]).astype(np.float32)
        return cv2.remap(light, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    lower_down = np.append(light[int(y.max()) :: 4, ::4][garment[int(y.max()) :: 4, ::4]], 0)
    above, below = (light_at(chest_radius * np.array([side * 0.04]))[:, 0] for side in (-1, 1))
    is_used_elsewhere = (np.abs(lower_down / np.median(above + 1e-3) - 1) < 0.12).mean() > 0.03
    if is_used_elsewhere and np.quantile(above / (below + 1e-3), 0.75) < _TRIM_CONTRAST:
        return points - outwards * 0.075 * chest_radius
    gains = np.tanh((light_at(offsets + step) - light_at(offsets - step)) / 0.7) - 2.5 * np.abs(offsets) / chest_radius
    gains = (gains + gains[::-1]) / 2  # a label or a print misleads only one side
    jumps = 0.12 * np.subtract.outer(*2 * [np.arange(len(offsets))]) ** 2
    totals, choices = gains[0], []
    for gain in gains[1:]:
        choices.append((totals - jumps).argmax(axis=1))
        totals = gain + (totals - jumps).max(axis=1)
    path = [int(totals.argmax())]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return points + outwards * (smooth(offsets[path[::-1]], 2)[:, None] + 0.5 * step)


def _edge_strength(light: Floats, x: Floats, y: Floats, step: float) -> Floats:
    """For each curve, how much lighter it is below than above: the inside lies in the front's shadow."""
    dx, dy = np.gradient(x, axis=1), np.gradient(y, axis=1)
    length = np.hypot(dx, dy)

    def beside(side: int) -> Floats:
        maps = (x - side * step * dy / length, y + side * step * dx / length)
        return cv2.remap(
            light, np.dstack(maps).astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    # Capped, and judged by its weaker half, so a faint edge all the way round beats a bold print or label.
    rises, length = (np.tanh((beside(1) - beside(-1)) / 0.2) * length)[:, 1:], length[:, 1:]
    quarters = rises.reshape(len(x), 4, -1).sum(axis=2) / length.reshape(len(x), 4, -1).sum(axis=2)
    lighter, darker = (np.sort(sign * quarters, axis=1)[:, :2].mean(axis=1) for sign in (1, -1))
    return np.maximum(lighter, 0.6 * darker)
