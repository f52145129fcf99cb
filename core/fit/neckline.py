"""Finds the inside of a top's back, which a product photo shows and a wearer's neck hides."""

from typing import NamedTuple

import cv2
import numpy as np

from core.arrays import Flags, Floats, Pixels, blur, resize, size_of
from core.fit.tube import SIDES, smooth

_TRIM_CONTRAST = 0.62  # far darker than a shadow
_PLAIN_EDGE, _SHIRT_EDGE, _BENT_EDGE = 0.4, 0.45, 0.7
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
    step = max(1.2, 0.01 * chest_radius)
    light = np.sqrt(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.7 * step))
    tops = np.where(garment.any(axis=0), garment.argmax(axis=0), len(garment))
    centre = _mirror_line(light[tops.min() :][: int(0.5 * chest_radius) + 1], centre, chest_radius)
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
    stands = reach < 0.62 * chest_radius and 0.19 < (foot - top) / chest_radius < 0.6
    least, usual = (0.16, 0.3) if stands else (0.42 if reach > 0.6 * chest_radius else 0.5, 0.7)
    trials = np.meshgrid(reach * np.linspace(0.55, 1.3, 14), reach * np.geomspace(least, 2.6, 80), _SHAPES)
    widths, depths, shapes = (grid.reshape(-1, 1) for grid in trials)
    x = centre + widths * np.sign(_TURN) * np.abs(np.sin(_TURN)) ** (2 / shapes)
    y = top + depths * np.cos(_TURN) ** (2 / shapes)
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
    merit -= (shapes[:, 0] < 1.5) & (depths[:, 0] < 0.7 * reach)  # a V is never shallow
    # Few necklines are quite regular, so the best curve of each depth and kind is bent onto its edge, and judged again.
    groups = 2 * (4 * np.log(depths[:, 0] / reach / least)).astype(int) + (shapes[:, 0] < 1.5)
    finalists = np.array([np.where(groups == group, merit, -np.inf).argmax() for group in np.unique(groups)])
    throat = np.array([centre, top])
    bent = np.array([_along_edge(light, x[each], y[each], throat, step, chest_radius) for each in finalists])
    rescore = _edge_strength(light, bent[..., 0], bent[..., 1], step)
    gain = np.maximum(rescore, _PLAIN_EDGE) - np.maximum(score[finalists], _PLAIN_EDGE)
    is_bent = (gain > 0) & (rescore > _BENT_EDGE) & (depths[finalists, 0] > 0.6 * reach)
    merit = merit[finalists] + 0.8 * gain * is_bent
    if stands:  # only a shirt's collar parts further down, and then it narrows, along a plain edge
        is_open = (widths[finalists, 0] < 0.95 * reach) & (rescore > _SHIRT_EDGE)
        merit -= 4 * np.maximum(depths[finalists, 0] / reach - np.where(is_open, 1.5, 0.4), 0)
    best = finalists[chosen := int(merit.argmax())]
    curve = bent[chosen] if is_bent[chosen] else np.c_[x[best], y[best]]
    outwards = _outwards(curve, throat)
    is_trim = _is_trim(light, garment, curve, 0.04 * chest_radius * outwards)
    curve = curve + outwards * (-0.075 * chest_radius if is_trim else step)
    ends = [(centre + side * widths[best, 0], row) for side, row in ((1, top), (1, -1), (-1, -1), (-1, top))]
    opening = cv2.fillPoly(np.zeros(garment.shape, np.uint8), [np.vstack([curve, ends]).round().astype(np.int32)], 1)
    return Neckline(opening > 0, float(score[best]))


def _mirror_line(collar: Floats, centre: float, chest_radius: float) -> float:
    """The column near `centre` about which the collar's upright edges mirror each other best."""
    edges = blur(np.tanh(4 * np.abs(cv2.Sobel(collar, cv2.CV_32F, 1, 0) / 8)), 0.015 * chest_radius + 0.5)[::2]
    edges -= blur(edges, 0.1 * chest_radius + 1)
    trials = round(centre) + np.arange(-int(0.1 * chest_radius), int(0.1 * chest_radius) + 1)
    reach = np.arange(int(0.15 * chest_radius), int(0.9 * chest_radius) + 1, 2)
    left, right = (edges.take(trials[:, None] + side * reach, axis=1, mode="clip") for side in SIDES)
    return float(trials[(left * right).sum(axis=(0, 2)).argmax()])


def _outwards(points: Floats, throat: Floats) -> Floats:
    return (points - throat) / np.maximum(np.linalg.norm(points - throat, axis=1, keepdims=True), 1)


def _light_at(light: Floats, places: Floats) -> Floats:
    return cv2.remap(light, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _is_trim(light: Floats, garment: Flags, curve: Floats, beside: Floats) -> bool:
    """Whether the curve follows the foot of a collar band in a dark cloth that the cuffs or sleeves have too."""
    above, below = _light_at(light, np.stack([curve - beside, curve + beside])) + 1e-3
    lower_down = np.s_[int(curve[:, 1].max()) :: 4, ::4]
    is_alike = np.abs(np.append(light[lower_down][garment[lower_down]], 0) / np.median(above) - 1) < 0.12
    return bool(is_alike.mean() > 0.03 and np.quantile(above / below, 0.75) < _TRIM_CONTRAST)


def _along_edge(light: Floats, x: Floats, y: Floats, throat: Floats, step: float, chest_radius: float) -> Floats:
    """(n, 2): the smooth path near the curve along which the light rises most."""
    points = np.c_[x, y]
    outwards, offsets = _outwards(points, throat), chest_radius * np.linspace(-0.08, 0.12, 21)

    def light_at(distances: Floats) -> Floats:
        return _light_at(light, points[:, None] + outwards[:, None] * distances[:, None])

    gains = np.tanh((light_at(offsets + step) - light_at(offsets - step)) / 0.7) - 2.5 * np.abs(offsets) / chest_radius
    gains = 0.7 * gains + 0.3 * gains[::-1]  # a label or a print misleads only one side
    jumps = 0.12 * np.subtract.outer(*2 * [np.arange(len(offsets))]) ** 2
    totals, choices = gains[0], []
    for gain in gains[1:]:
        choices.append((totals - jumps).argmax(axis=1))
        totals = gain + (totals - jumps).max(axis=1)
    path = [int(totals.argmax())]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return points + outwards * smooth(offsets[path[::-1]], 1.5)[:, None]


def _edge_strength(light: Floats, x: Floats, y: Floats, step: float) -> Floats:
    """For each curve, how much lighter it is below than above: the inside lies in the front's shadow."""
    dx, dy = np.gradient(x, axis=1), np.gradient(y, axis=1)
    length = np.hypot(dx, dy)

    def beside(side: int) -> Floats:
        maps = (x - side * step * dy / length, y + side * step * dx / length)
        return _light_at(light, np.dstack(maps))

    # Capped, and judged by its weaker half, so a faint edge all the way round beats a bold print or label.
    rises, length = (np.tanh((beside(1) - beside(-1)) / 0.2) * length)[:, 1:], length[:, 1:]
    quarters = rises.reshape(len(x), 4, -1).sum(axis=2) / length.reshape(len(x), 4, -1).sum(axis=2)
    lighter, darker = (np.sort(sign * quarters, axis=1)[:, :2].mean(axis=1) for sign in (1, -1))
    return np.maximum(lighter, 0.6 * darker)
