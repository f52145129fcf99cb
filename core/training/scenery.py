"""Lays a garment on another floor, with a shadow and a hanger. The outline is then known exactly."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Box, Flags, Floats, Pixels, Size, blur, resize, size_of, to_bytes
from core.masks.regions import roomiest_point
from core.training.views import View, on_ground, random_cloth


def floor_piece(pixels: Pixels, garment: Flags) -> Pixels:
    """The largest square of a garment photo that shows only the floor."""
    x, y, room = roomiest_point(~garment)
    reach = max(2, int(0.7 * room))
    return pixels[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach].copy()


def on_floor(view: View, floors: list[Pixels], swatches: list[Pixels], random: Generator) -> View:
    size = size_of(view.pixels)
    ground = _random_floor(size, floors, swatches, random)
    for _ in range(random.integers(3)):  # a bed's edge, a rug, a foot
        other = np.zeros(size[::-1], np.uint8)
        centre = random.permutation([random.choice([-0.1, 1.1]), random.random()]) * size
        cv2.ellipse(other, (tuple(centre), tuple(random.uniform(0.3, 0.9, 2) * size), random.uniform(0, 180)), 1, -1)
        ground = np.where(other[..., None] > 0, _random_floor(size, floors, swatches, random), ground)
    subject = view.labels > 0
    shadow = np.roll(blur(subject, random.uniform(1, 8)), random.integers(-9, 10, 2), (0, 1))
    laid = on_ground(view, with_hanger(ground, subject, random) * (1 - random.uniform(0, 0.7) * shadow)[..., None])
    # One light over both, or the garment could be told by its light alone.
    light = cv2.resize(random.uniform(0.7, 1.15, (3, 3)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return replace(laid, pixels=to_bytes(laid.pixels * light[..., None] * random.normal(1, 0.03, 3)))


def with_hanger(ground: Floats, garment: Flags, random: Generator) -> Floats:
    if random.random() < 0.6 or not garment.any():
        return ground
    box = Box.around(garment)
    middle, width = (box.left + box.right) // 2, box.size[0]
    neck = (middle, int(box.top + random.uniform(-0.07, 0.02) * width))
    hanger, hook = np.zeros(garment.shape, np.uint8), int(0.045 * width)
    for side in (-1, 1):
        shoulder = (int(middle + side * 0.22 * width), int(box.top + 0.1 * width))
        cv2.line(hanger, neck, shoulder, 255, int(random.uniform(4, 18)), cv2.LINE_AA)
    wire = int(random.uniform(2, 7))
    cv2.line(hanger, neck, (middle, neck[1] - hook), 255, wire, cv2.LINE_AA)
    cv2.ellipse(hanger, (middle, neck[1] - 2 * hook), (hook, hook), 0, 170, 450, 255, wire, cv2.LINE_AA)
    colours = np.array([(25, 25, 25), (235, 235, 235), (175, 120, 70), random.uniform(0, 255, 3)])
    return ground + (random.choice(colours) - ground) * hanger[..., None] / 255


def _random_floor(size: Size, floors: list[Pixels], swatches: list[Pixels], random: Generator) -> Floats:
    if random.random() < 0.2:
        return random_cloth(size, swatches, random)
    piece = floors[random.integers(len(floors))]
    piece = resize(piece, (side := int(len(piece) * random.uniform(1, 2.5)), side))
    tiled = np.pad(piece, ((0, size[1]), (0, size[0]), (0, 0)), mode="reflect")
    return tiled[: size[1], : size[0]].astype(np.float32)
