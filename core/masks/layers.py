"""The masks that a user can correct, as first predicted. Each is at its photo's own size."""

import numpy as np

from core.arrays import Box, Flags, Mask, grow, mask_at
from core.images import Photo
from core.masks.parts import CLOTHES, WAIST, Category, Joint, Parsing, Part
from core.masks.regions import filled, regions_where, touching, without_specks


def worn_mask(photo: Photo, parsing: Parsing, *parts: Part) -> Mask:
    return mask_at(without_specks(parsing.where(*parts), 0.01), photo.size)


def replace_mask(photo: Photo, parsing: Parsing, category: Category) -> Mask:
    """What comes off so that a garment of this category can go on."""
    if category is Category.DRESS:
        return worn_mask(photo, parsing, *CLOTHES)
    bodice = (np.arange(len(parsing.labels))[:, None] < parsing.trunk_row(WAIST)) | parsing.arms
    half_of_dress = parsing.where(Part.DRESS) & (bodice if category is Category.UPPER else ~bodice)
    worn = without_specks(parsing.where(category.part) | half_of_dress, 0.01)
    if category is Category.UPPER:
        # A "lower garment" that ends above the top's own hem is a patch of the top.
        lower = parsing.where(Part.LOWER)
        worn |= lower & ~touching(lower, np.arange(len(lower))[:, None] >= Box.around(worn & ~parsing.arms).bottom - 1)
    # A patch that lies wholly in the other half of the body is the other garment, misnamed.
    return mask_at(touching(worn, bodice if category is Category.UPPER else ~bodice), photo.size)


def front_mask(photo: Photo, parsing: Parsing) -> Mask:
    """What stays in front of any garment: the head, hair, hands and things carried."""
    joints = parsing.joints
    shoulders = joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]]
    skin, (y, x) = parsing.where(Part.SKIN), np.ogrid[: parsing.size[1], : parsing.size[0]]
    chin = 0.58 * joints[Joint.NOSE, 1] + 0.42 * shoulders[:, 1].mean()
    front = without_specks(parsing.where(Part.HAIR), 0.03) | (skin & (y < chin))
    for side in (0, 1):
        wrist = joints[Joint.LEFT_WRIST + side]
        forearm = wrist - joints[Joint.LEFT_ELBOW + side]
        along = (x - wrist[0]) * forearm[0] + (y - wrist[1]) * forearm[1]
        near = np.hypot(x - wrist[0], y - wrist[1]) < 0.7 * np.linalg.norm(shoulders[0] - shoulders[1])
        front |= skin & grow(parsing.arms, 3) & near & (along > 0)
    return mask_at(front | _carried(parsing), photo.size)


def cutout_mask(photo: Photo, parsing: Parsing, category: Category) -> Mask:
    """The garment in a garment photo. A file's own transparency is trusted over the prediction."""
    garment = parsing.where(*CLOTHES) if parsing.kind else filled(parsing.where(category.part))
    predicted = mask_at(without_specks(garment, 0.1), photo.size)
    if photo.alpha is None:
        return predicted
    opaque = photo.alpha > 127
    box = Box.around(opaque).slices
    # Transparent padding round an ordinary photo, or a cut-out of a whole wearer, is not the garment's outline.
    is_padded = opaque.any() and opaque[box].mean() > 0.98 and 0.1 < (predicted[box] > 0).mean() < 0.8
    is_worn = parsing.kind is None and parsing.where(Part.SKIN).any() and predicted.any()
    return np.minimum(predicted, photo.alpha) if is_padded or is_worn else photo.alpha


def _carried(parsing: Parsing) -> Flags:
    """Accessories, less specks, belts, which a garment covers, and shoes, which a hem falls over."""
    things = regions_where(
        parsing.where(Part.ACCESSORY),
        lambda width, height: (width < 2.2 * height) & (height > 0.07 * parsing.trunk_length),
    )
    at_feet = np.arange(len(things))[:, None] > max(parsing.row(Joint.LEFT_ANKLE), parsing.trunk_row(2))
    return things & ~touching(things, things & at_feet)
