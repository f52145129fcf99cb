"""Decides what each garment is as a whole, since the parser's patches can disagree."""

import numpy as np

from core.arrays import Floats, Mask
from core.masks.parts import CLOTHES, KINDS, Category, Part
from core.masks.regions import filled

_DRESS_LENGTH = 2.3  # in widths of its own body: tops in shop photos are shorter, and dresses longer


def kind_of_photo(logits: Floats, labels: Mask) -> Category | None:
    """The garment that a photo shows alone, or None for a model photo. `logits` follow KINDS."""
    clothes = filled(np.isin(labels, CLOTHES))
    # A face that lies wholly within the clothes is a print.
    bare = np.isin(labels, (Part.SKIN, Part.HAIR)) & ~clothes
    if not clothes.any() or (KINDS[logits.argmax()] is None and bare.sum() >= 0.02 * clothes.sum()):
        return None
    widths = clothes.sum(axis=1)[clothes.any(axis=1)]
    body = np.median(widths[: len(widths) * 2 // 3 + 1])
    scores = dict(zip(Category, logits[1:], strict=True))
    scores[Category.DRESS] += 2.5 * np.clip((widths > body / 2).sum() / body - _DRESS_LENGTH, -1, 1)
    return max(Category, key=lambda category: scores[category])


def one_garment(shares: Floats, kind: Category) -> dict[Part, Floats]:
    return {Part.BACKGROUND: shares[Part.BACKGROUND], kind.part: 1 - shares[Part.BACKGROUND]}


def one_outfit(shares: Floats, crotch_row: int) -> dict[Part, Floats]:
    """A dress or separates, never patches of both. `shares` is (len(Part), H, W)."""
    parts = {part: shares[part] for part in Part}
    upper, lower, dress = shares[list(CLOTHES)].sum(axis=(1, 2)) / (shares[list(CLOTHES)].sum() + 1e-9)
    ends_at_hips = parts[Part.DRESS][max(0, crotch_row) :].sum() < 0.05 * parts[Part.DRESS].sum()
    if dress < 0.1 or lower > max(0.17, 0.4 * dress) or ends_at_hips:
        doubt = parts.pop(Part.DRESS)
        lower_share = parts[Part.LOWER] / (parts[Part.UPPER] + parts[Part.LOWER] + 0.1 * doubt + 1e-9)
        parts[Part.UPPER] = parts[Part.UPPER] + doubt * (1 - lower_share)
        parts[Part.LOWER] = parts[Part.LOWER] + doubt * lower_share
        return parts
    parts[Part.DRESS] = parts[Part.DRESS] + parts.pop(Part.LOWER)
    if upper < 0.35 * dress:  # more than that is a jacket
        parts[Part.DRESS] = parts[Part.DRESS] + parts.pop(Part.UPPER)
    return parts
