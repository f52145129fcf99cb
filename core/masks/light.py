"""The `light` predictor: DiffusionTrend's localization network, K-means (Eq. 7) and contour refinement."""

from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.special import softmax
from sklearn.cluster import KMeans

import resources
from core.arrays import Box, Flags, Floats, Pixels, blur, ramp, resize, shrink, size_of
from core.device import best_device, to_tensor
from core.masks.backdrop import against_plain_ground
from core.masks.edges import sharp_labels
from core.masks.features import patch_grid
from core.masks.light_network import CELLS, Localizer, outline_summary
from core.masks.naming import Naming
from core.masks.parts import KINDS, Parsing, Part
from core.masks.regions import filled, without_specks
from core.settings import PredictorName

CLUSTERS = 5
_SIDE = 512  # of the copy on which outlines are refined
_CERTAINTY = 0.5  # it cannot tell a dress from separates
# A standing figure, left before right: across in shoulder widths, and down in trunk lengths below the shoulders.
_ACROSS, _DOWN = (0.5, 0.62, 0.66, 0.3, 0.27, 0.25), (0, 0.56, 1.05, 1, 1.75, 2.45)


@cache
def _localizer() -> Localizer:
    weights = load_file(resources.LIGHT_WEIGHTS)
    localizer = Localizer(weights["prompts"].float())
    localizer.load_state_dict(weights)
    return localizer.to(best_device()).eval()


@torch.no_grad()
def localize(pixels: Pixels) -> Parsing:
    pixels, localizer = shrink(pixels, _SIDE), _localizer()
    columns, rows = patch_grid(size_of(pixels), CELLS)
    masks, features = localizer(to_tensor(resize(pixels, (2 * columns, 2 * rows))[None]))
    logits = localizer.kind(outline_summary(masks[0])).cpu().numpy()
    kind = KINDS[logits.argmax()]
    cloth, skin, hair, top, bottom = (0.94 * blur(mask, 1) + 0.03 for mask in masks[0].cpu().numpy())
    cloth = cloth * (1 - skin)
    if kind:
        naming = Naming(kind, {Part.BACKGROUND: 1 - cloth, kind.part: cloth}, float(softmax(logits).max()))
        garment = against_plain_ground(pixels, without_specks(sharp_labels(pixels, naming.shares) > 0, 0.1))
        labels = filled(garment) * np.uint8(kind.part)
    else:
        worn, hem = without_specks(cloth > 0.5, 0.05), rows
        if worn.sum() > 4 * CLUSTERS:
            on_cloth = cloth[..., None] * features[0].permute(1, 2, 0).cpu().numpy()
            clustered = _upper_clusters(worn, on_cloth, top - bottom)
            hem = _hem_row(worn, clustered, resize(pixels, (columns, rows)))
        upper = ramp(np.arange(rows), hem + 3, hem - 2)[:, None] * 0.98 + 0.01
        shares = {Part.UPPER: cloth * upper, Part.LOWER: cloth * (1 - upper), Part.SKIN: skin, Part.HAIR: hair}
        naming = Naming(None, {Part.BACKGROUND: (1 - cloth) * (1 - skin) * (1 - hair)} | shares, _CERTAINTY)
        labels = sharp_labels(pixels, naming.shares)
    joints = _typical_joints(labels == (kind.part if kind else Part.UPPER), labels > 0)
    no_arms = np.zeros(labels.shape, bool)
    return Parsing(kind, labels, no_arms, joints, naming.confidences(), predictor=PredictorName.LIGHT)


def _upper_clusters(worn: Flags, features: Floats, leaning: Floats) -> Flags:
    """Eq. 7. Clusters of the masked features are sorted by height, and cut where `leaning` says that tops end."""
    rows = np.nonzero(worn)[0]
    # The paper's fifth cluster is the background, which masking has made all zeros.
    points, heights, count = features[worn], (rows - rows.mean()) / (rows.std() + 1e-6), CLUSTERS - 1
    points = np.c_[points / (np.sqrt(points.var(axis=0).sum()) + 1e-6), heights].astype(np.float32)
    clusters = KMeans(count, n_init=1, max_iter=10, random_state=0).fit_predict(points)
    order = np.argsort(np.bincount(clusters, heights, count) / (np.bincount(clusters, None, count) + 1e-6))
    last_upper = np.cumsum(np.bincount(clusters, leaning[worn], count)[order]).argmax()
    upper = np.zeros_like(worn)
    upper[worn] = np.isin(clusters, order[: last_upper + 1])
    return upper


def _hem_row(worn: Flags, upper: Flags, colours: Floats) -> int:
    """Refines the clusters' border to a row near it across which the cloth's colour changes."""
    widths = worn.sum(axis=1)
    agreement = np.cumsum(2 * upper.sum(axis=1) - widths) / widths.sum()
    sums = np.cumsum((colours * worn[..., None]).sum(axis=1), axis=0), np.cumsum(widths)[:, None]
    rows = np.arange(len(worn))

    def mean(first: Floats, last: Floats) -> Floats:
        colour, area = (each[np.clip(last, 0, rows[-1])] - each[np.clip(first, 0, rows[-1])] for each in sums)
        return np.where(area > 12, colour / np.maximum(area, 1), np.nan)

    change = sum(
        np.nan_to_num(np.linalg.norm(mean(rows - reach, rows) - mean(rows, rows + reach), axis=1)) for reach in (2, 6)
    )
    is_on_chest = np.cumsum(widths) < 0.3 * widths.sum()  # a change there is a yoke or a print
    return int(np.argmax(agreement + 0.4 * np.log(10 + change) - is_on_chest))


def _typical_joints(top: Flags, figure: Flags) -> Floats:
    """Where they would be if a standing figure wore a top with this outline."""
    box = Box.within(size_of(top), *Box.around(without_specks(top, 0.3)))
    width = 0.75 * max(np.quantile(top[box.slices].sum(axis=1), 0.7), 4)
    middle, shoulders = (box.left + box.right) / 2, box.top + 0.2 * width
    trunk = max(1.5 * width, (Box.around(without_specks(figure, 0.02)).bottom - shoulders) / 2.6)
    pairs = [
        (middle + side * x * width, shoulders + y * trunk)
        for x, y in zip(_ACROSS, _DOWN, strict=True)
        for side in (1, -1)
    ]
    return np.array([(middle, shoulders - 0.45 * trunk), *pairs], np.float32)
