"""Model-labels the outlines of garment photos, which come without masks."""

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from core.arrays import Flags, Floats, Pixels, blur, resize, shrink, size_of
from core.masks.features import dino_features, patch_grid
from core.masks.regions import filled, largest

_PATCHES = 300


def label_garments(photos: list[Pixels]) -> list[Flags]:
    """A garment fills the middle of its photo and seldom the border: enough to teach a linear classifier."""
    grids = []
    for photo in photos:
        columns, rows = patch_grid(size_of(photo), _PATCHES)
        grids.append(dino_features(photo, _PATCHES)[1:, :384].cpu().numpy().reshape(rows, columns, -1))
    guesses = [_first_guess(grid).ravel() for grid in grids]
    patches = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
    classifier = LogisticRegression(C=0.01, max_iter=400).fit(patches[::3], np.concatenate(guesses)[::3])
    return [
        _snapped(photo, (grid @ classifier.coef_[0] + classifier.intercept_[0]).astype(np.float32))
        for photo, grid in zip(photos, grids, strict=True)
    ]


def _first_guess(grid: Floats) -> Flags:
    rows, columns = grid.shape[:2]
    border = np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]]).mean(axis=0)
    middle = grid[rows // 4 : rows * 2 // 3, columns // 3 : -(columns // 3)].mean(axis=(0, 1))
    return (grid - (border + middle) / 2) @ (middle - border) > 0


def _snapped(photo: Pixels, logits: Floats) -> Flags:
    small = shrink(photo, 280)
    sureness = resize(logits, size_of(small))
    states = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
    trimap = states[np.digitize(sureness, [-3, 2, 9])]
    if len(np.unique(trimap)) == len(states):
        cv2.grabCut(small, trimap, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    garment = filled(largest(np.isin(trimap, states[2:])))
    return resize(blur(garment, 1), size_of(photo)) > 0.6
