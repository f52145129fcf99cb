"""Gives a labelled person's garment another cut, so that the warping network learns which outlines not to follow."""

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Flags, Floats, Mask, distance_to, grow, ramp, size_of
from core.masks.parts import Joint, Part

_CHANCE = 0.33  # of each kind of change


class Tailor:
    """Works on label maps in which the garment is `part`. `unit` is the pixels between the shoulders."""

    def __init__(self, labels: Mask, joints: Floats, part: Part, unit: float) -> None:
        self._labels, self._part, self._unit = labels, part, unit
        grid: Floats = np.indices(labels.shape, np.float32)
        self._y, self._x = grid
        shoulders, hips = (joints[[left, left + 1]] for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
        self._chest, self._hips = shoulders.mean(axis=0), hips.mean(axis=0)
        spine = np.interp(self._y, (self._chest[1], self._hips[1]), (self._chest[0], self._hips[0]))
        self._across = self._x - spine
        self._to_arm, self._down_arm = self._arm_coordinates(joints)
        self.arms: Flags = self._to_arm < np.minimum(
            0.13 * unit + 3 * np.maximum(np.abs(self._across) - 0.44 * unit, 0), 0.4 * unit
        )

    def recut(self, random: Generator) -> Mask:
        labels = self._labels.copy()
        changes = (
            (self._hem, self._loosen)
            if self._part is Part.LOWER
            else (self._sleeves, self._neck, self._hem, self._loosen)
        )
        for change in changes:
            if random.random() < _CHANCE:
                change(labels, random)
        return labels

    def covered_up(self, random: Generator) -> Mask:
        """With longer sleeves, a higher neck or a lower hem, so that the skin there has to be drawn."""
        labels = self._labels.copy()
        skin, down = labels == Part.SKIN, (self._y - self._chest[1]) / self._unit
        if self._part is not Part.LOWER:
            if random.random() < 0.9:
                self._cover(labels, skin & self.arms, self._down_arm < self._unit * random.uniform(1.2, 1.65), random)
            if random.random() < 0.6:
                labels[skin & ~self.arms & (down > random.uniform(-0.27, -0.15)) & (down < 1.5)] = self._part
        if self._part is not Part.UPPER:
            self._cover(labels, skin & ~self.arms & (down > 1.5), down < random.uniform(3, 4.3), random)
        return labels

    def _arm_coordinates(self, joints: Floats) -> tuple[Floats, Floats]:
        """The distance to the nearest arm's bones, and how far down that arm each pixel lies."""
        down = np.full(self._labels.shape, -1, np.float32)
        for side in (0, 1):
            shoulder, elbow, wrist = joints[np.add([Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST], side)]
            points = np.vstack(
                [np.linspace(shoulder, elbow, 80), np.linspace(elbow, wrist + 0.4 * (wrist - elbow), 100)]
            )
            lengths = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
            seen = ((points >= 0) & (points < size_of(down))).all(axis=1)
            down[*points[seen].astype(int).T[::-1]] = lengths[seen]
        bones = down >= 0
        distance, nearest = cv2.distanceTransformWithLabels(
            (~bones).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        return distance, np.append(0, down[bones])[nearest.astype(int)]

    def _sleeves(self, labels: Mask, random: Generator) -> None:
        length = self._unit * random.choice([-1, random.uniform(0, 0.7), random.uniform(0.7, 1.6), 1.55])
        shorter = self.arms & (labels == self._part) & (self._down_arm > length)
        labels[shorter] = np.where(
            self._to_arm < self._unit * (0.15 - 0.035 * self._down_arm / self._unit), Part.SKIN, 0
        )[shorter]
        self._cover(labels, self.arms & (labels == Part.SKIN), self._down_arm < length, random)

    def _neck(self, labels: Mask, random: Generator) -> None:
        width, depth = self._unit * random.uniform((0.17, 0.15), (0.42, 0.65))
        shape, below = random.uniform(1.1, 3), np.maximum(self._y - self._chest[1] + 0.25 * self._unit, 0)
        opening = np.abs(self._across / width) ** shape + (below / depth) ** shape < 1
        chest = (self._y > self._chest[1] - 0.22 * self._unit) & (self._y < self._chest[1] + 0.7 * self._unit)
        labels[(labels == Part.SKIN) & chest & ~self.arms] = self._part
        labels[(labels == self._part) & opening] = Part.SKIN

    def _hem(self, labels: Mask, random: Generator) -> None:
        highest, lowest = (-0.7, 0.45) if self._part is Part.UPPER else (0.5, 2.7)
        hem = self._hips[1] + self._unit * random.uniform(highest, lowest) + random.normal(0, 0.05) * self._across
        body = ~self.arms & (self._y > self._hips[1] + highest * self._unit)
        labels[body & (labels == self._part) & (self._y > hem)] = Part.LOWER if self._part is Part.UPPER else Part.SKIN
        self._cover(labels, body & ((labels == Part.LOWER) | (labels == Part.SKIN)), self._y < hem, random)

    def _loosen(self, labels: Mask, random: Generator) -> None:
        cloth = labels == self._part
        rows = np.flatnonzero(cloth.any(axis=1))
        if len(rows):
            swell = cv2.resize(random.uniform(0, 0.2, (3, 3)).astype(np.float32), size_of(cloth)) * self._unit
            hanging = ramp(self._y, rows[0] + 0.25 * self._unit, rows[0] + 0.9 * self._unit) * (self._y < rows[-1])
            labels[(labels == Part.BACKGROUND) & (distance_to(cloth) < swell * hanging)] = self._part

    def _cover(self, labels: Mask, body: Flags, reach: Flags, random: Generator) -> None:
        ease = grow(body, random.uniform(0.005, 0.05) * self._unit) & (labels == Part.BACKGROUND)
        labels[(body | ease) & reach] = self._part
