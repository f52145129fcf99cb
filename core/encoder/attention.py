"""A garment's keypoints: the places that the encoder's heads attend to, clustered."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

import resources
from core.arrays import Floats, Mask, Pixels, blend, coverage, reduced, resize, size_of, size_within
from core.encoder.vit import GarmentEncoder, load_encoder
from core.masks.features import patch_grid

KEYPOINTS = 10
_THRESHOLD = 0.88  # a quantile of each head's attention, since some heads are far more peaked than others
_SHOWN_PATCHES = 600


@dataclass(frozen=True, eq=False)
class Attention:
    heat: Floats  # (rows, columns) over the whole picture: the heads' mean, from 0 to 1
    keypoints: Floats  # (KEYPOINTS, 2): x and y, as shares of the picture's width and height


def attend(encoder: GarmentEncoder, pixels: Pixels, patches: int, cutout: Mask | None = None) -> Attention:
    """With a `cutout`, only the garment's patches count."""
    grid = patch_grid(size_of(pixels), patches)
    size = (grid[0] * encoder.patch, grid[1] * encoder.patch)
    picture, counts = resize(reduced(pixels, size_within(size_of(pixels), max(size))), size), np.ones(grid[::-1], bool)
    if cutout is not None and (on_garment := coverage(cutout, grid) > 0.5).any():
        picture, counts = blend(np.full_like(picture, 255), picture, resize(cutout, size)), on_garment
    heads = encoder.class_attention(picture).numpy() * counts
    thresholds = np.quantile(heads[:, counts], _THRESHOLD, axis=1)
    merged = (heads >= thresholds[:, None, None]).any(axis=0) & counts
    points = np.argwhere(merged)[:, ::-1] + 0.5
    centroids = KMeans(min(KEYPOINTS, len(points)), n_init=1, random_state=0).fit(points).cluster_centers_
    heat = (heads / thresholds[:, None, None]).mean(axis=0)
    heat = np.minimum(heat / np.quantile(heat[counts], 0.98), 1)
    return Attention(heat.astype(np.float32), (np.resize(centroids, (KEYPOINTS, 2)) / grid).astype(np.float32))


def garment_attention(pixels: Pixels, cutout: Mask) -> Attention:
    """As the shipped encoder sees a garment photo."""
    return attend(load_encoder(resources.GARMENT_ENCODER), pixels, _SHOWN_PATCHES, cutout)
