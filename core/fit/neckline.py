"""Finds the inside of a top's back, which a product photo shows and a wearer's neck hides."""

from typing import NamedTuple

import cv2
import numpy as np

from core.arrays import Flags, Floats, Pixels, resize, size_of

_SHAPES = (1.15, 1.4, 1.7, 2.0, 2.6, 3.5)  # exponents, from a V to a square
_TURN = np.linspace(-0.42, 0.42, 48) * np.pi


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
    trials = np.meshgrid(reach * np.linspace(0.55, 1.3, 14), reach * np.geomspace(0.42, 2.6, 80), _SHAPES)
    widths, depths, shapes = (grid.reshape(-1, 1) for grid in trials)
    x = centre + widths * np.sign(_TURN) * np.abs(np.sin(_TURN)) ** (2 / shapes)
    y = top + depths * np.cos(_TURN) ** (2 / shapes)
    score = _edge_strength(pixels, x, y, max(1.2, 0.01 * chest_radius))
    # Cutting into a print is worse than leaving some of the back, so anything but a crew neck needs clear proof.
    doubt = 0.22 * np.abs(depths / reach - 0.7) + 0.3 * np.abs(widths / reach - 0.9) + 0.2 * np.abs(np.log(shapes / 2))
    doubt += 0.5 * np.maximum(depths / chest_radius - 0.75, 0) + 0.5 * (depths < dip + 0.3 * reach)
    merit = np.maximum(score, 0.15) - doubt[:, 0]
    if inside is not None:
        votes = cv2.integral(np.tanh(0.6 * resize(inside, size_of(garment)) + 0.55) * garment, sdepth=cv2.CV_32F)
        above = cv2.remap(np.diff(votes, axis=1), np.dstack([x, y]).astype(np.float32), None, cv2.INTER_LINEAR)
        held = (above * np.gradient(x, axis=1)).sum(axis=1) / reach**2
        merit += 0.75 * held + 0.5 * doubt[:, 0]
    best = int(np.argmax(merit))
    rows, columns = np.ogrid[: len(garment), : len(tops)]
    across, down = np.abs(columns - centre) / widths[best], np.maximum(rows - top, 0) / depths[best]
    return Neckline(across ** shapes[best] + down ** shapes[best] < 1, float(score[best]))


def _edge_strength(pixels: Pixels, x: Floats, y: Floats, step: float) -> Floats:
    """For each curve, how much lighter it is below than above: the inside lies in the front's shadow."""
    light = np.sqrt(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.7 * step))
    dx, dy = np.gradient(x, axis=1), np.gradient(y, axis=1)
    length = np.hypot(dx, dy)

    def beside(side: int) -> Floats:
        maps = (x - side * step * dy / length, y + side * step * dx / length)
        return cv2.remap(
            light, np.dstack(maps).astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    # Capped, and judged by its weaker half, so a faint edge all the way round beats a bold print or label.
    rises = np.tanh((beside(1) - beside(-1)) / 0.2) * length
    quarters = rises.reshape(len(x), 4, -1).sum(axis=2) / length.reshape(len(x), 4, -1).sum(axis=2)
    lighter, darker = (np.sort(sign * quarters, axis=1)[:, :2].mean(axis=1) for sign in (1, -1))
    return np.maximum(lighter, 0.6 * darker)
