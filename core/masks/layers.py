"""The masks that a user can correct, as first predicted. Each is at its photo's own size."""

from enum import StrEnum

import numpy as np

from core.arrays import Box, Flags, Mask, grow, mask_at, resize
from core.fit.pattern import back_collar
from core.images import Photo
from core.masks.edges import snap_to_edges, strays
from core.masks.parts import CLOTHES, WAIST, Category, Joint, Parsing, Part
from core.masks.regions import filled, regions_where, touching, without_specks
from core.settings import PredictorName

DOUBTFUL = 0.8  # a mask with less confidence is worth a look


class Layer(StrEnum):
    REPLACE = "replace"
    FRONT = "front"
    CUTOUT = "cutout"

    def saved_name(self, category: Category) -> str:
        """What comes off a model depends on what goes on, so each category has its own mask."""
        return f"{self}-{category}" if self is Layer.REPLACE else str(self)

    def predicted(self, photo: Photo, parsing: Parsing, category: Category) -> Mask:
        if self is Layer.FRONT:
            return front_mask(photo, parsing)
        return (replace_mask if self is Layer.REPLACE else cutout_mask)(photo, parsing, category)

    def parts(self, parsing: Parsing, category: Category) -> tuple[Part, ...]:
        """Those that its prediction is made from."""
        if self is Layer.FRONT:
            return Part.HAIR, Part.SKIN, Part.ACCESSORY
        if self is Layer.CUTOUT:
            return CLOTHES if parsing.kind or parsing.predictor is PredictorName.LIGHT else (category.part,)
        return CLOTHES if category is Category.DRESS else (category.part, Part.DRESS)

    def confidence(self, parsing: Parsing, category: Category) -> float:
        """From 0 to 1: about how well its prediction should overlap the right mask."""
        is_misused = self is not Layer.CUTOUT and parsing.kind is not None
        return 0 if is_misused else parsing.confidence(*self.parts(parsing, category))

    def warning(self, name: str, parsing: Parsing, category: Category) -> str:
        """Why this mask cannot be right for the photo called `name`, if there is a reason."""
        if self is not Layer.CUTOUT and parsing.kind:
            return f"{name} shows a garment alone, not a model."
        if parsing.kind and parsing.kind is not category:
            return f"{name} looks like a {parsing.kind.noun}, not a {category.noun}."
        return absence(name, parsing, self.parts(parsing, category), category.noun, self is Layer.CUTOUT)


SAVED_LAYERS = {layer.saved_name(category): (layer, category) for layer in Layer for category in Category}


def absence(name: str, parsing: Parsing, parts: tuple[Part, ...], noun: str, of_garment: bool) -> str:
    """Says so if the photo called `name` lacks these parts, and is else empty."""
    if not parsing.shows(*CLOTHES):
        return f"{name} shows {'no garment' if of_garment else 'nobody who wears clothes'}."
    return "" if parsing.shows(*parts) else f"{name} shows no {noun}."


def parts_of(parsing: Parsing, category: Category) -> tuple[Part, ...]:
    """As in the paper, `light` takes all the clothes for a dress."""
    return CLOTHES if category is Category.DRESS and parsing.predictor is PredictorName.LIGHT else (category.part,)


def worn_mask(photo: Photo, parsing: Parsing, *parts: Part) -> Mask:
    return _on_photo(photo, parsing, without_specks(parsing.where(*parts), 0.01))


def replace_mask(photo: Photo, parsing: Parsing, category: Category) -> Mask:
    """What comes off so that a garment of this category can go on."""
    if category is Category.DRESS:
        worn = without_specks(parsing.where(*CLOTHES), 0.01)
        return _on_photo(photo, parsing, _with_trimmings(parsing, worn, category))
    y, x = np.ogrid[: parsing.size[1], : parsing.size[0]]
    from_middle = (x - parsing.pair(Joint.LEFT_HIP)[:, 0].mean()) / parsing.trunk_length
    waistline = parsing.trunk_row(WAIST) - 0.35 * parsing.trunk_length * np.minimum(from_middle**2, 0.1)
    bodice = (y < waistline) | parsing.arms
    half_of_dress = parsing.where(Part.DRESS) & (bodice if category is Category.UPPER else ~bodice)
    worn = without_specks(parsing.where(category.part) | half_of_dress, 0.01)
    if category is Category.UPPER:
        # A "lower garment" that ends above the top's own hem is a patch of the top.
        lower = parsing.where(Part.LOWER)
        worn |= lower & ~touching(lower, np.arange(len(lower))[:, None] >= Box.around(worn & ~parsing.arms).bottom - 1)
    if parsing.predictor is PredictorName.ACCURATE and worn.any():
        other, reach = (Part.LOWER, 0.45) if category is Category.UPPER else (Part.UPPER, 0.12)
        pixels = resize(photo.pixels, parsing.size)
        worn |= strays(pixels, worn, parsing.where(other) & ~worn, reach * parsing.trunk_length)
    # A patch that lies wholly in the other half of the body is the other garment, misnamed, unless an arm cuts it off.
    worn &= touching(worn | grow(parsing.arms, 4), bodice) if category is Category.UPPER else touching(worn, ~bodice)
    return _on_photo(photo, parsing, _with_trimmings(parsing, worn, category))


def _with_trimmings(parsing: Parsing, worn: Flags, category: Category) -> Flags:
    """A belt comes off with a bottom, and so do a garment's buckles and trims, which pass for accessories or hair."""
    least = 0.13 * parsing.trunk_length
    rows = np.arange(len(worn))[:, None]
    specks = regions_where(
        parsing.where(Part.HAIR, Part.ACCESSORY), lambda width, height: (width < least) & (height < least)
    )
    on_trunk = (rows > parsing.trunk_row(-0.2)) & (rows < parsing.trunk_row(1.3))
    trimmings = specks & ~touching(specks, ~on_trunk | grow(parsing.arms, 3))
    return worn | touching(trimmings if category is Category.UPPER else trimmings | _belts(parsing), grow(worn, 2))


def _belts(parsing: Parsing) -> Flags:
    flat = regions_where(parsing.where(Part.ACCESSORY), lambda _, height: height < 0.25 * parsing.trunk_length)
    rows = np.arange(len(flat))[:, None]
    at_waist = touching(flat, (rows > parsing.trunk_row(0.55)) & (rows < parsing.trunk_row(1)) & flat)
    is_held = grow(parsing.arms & parsing.where(Part.SKIN), 3)
    return at_waist & ~touching(at_waist, is_held)


def front_mask(photo: Photo, parsing: Parsing) -> Mask:
    """What stays in front of any garment: the head, hair, hands and things carried."""
    joints = parsing.joints
    shoulders = joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]]
    skin, (y, x) = parsing.where(Part.SKIN), np.ogrid[: parsing.size[1], : parsing.size[0]]
    chin = 0.58 * joints[Joint.NOSE, 1] + 0.42 * shoulders[:, 1].mean()
    jaw = chin - 3 * (x - joints[Joint.NOSE, 0]) ** 2 / parsing.trunk_length
    front = without_specks(parsing.where(Part.HAIR), 0.03) | (skin & (y < np.maximum(jaw, joints[Joint.NOSE, 1])))
    # A cuff shades the wrist, and a new one may fall over it.
    hands = skin & grow(parsing.arms, 3) & ~grow(parsing.arms & parsing.where(*CLOTHES), 0.045 * parsing.trunk_length)
    for side in (0, 1):
        wrist = joints[Joint.LEFT_WRIST + side]
        forearm = wrist - joints[Joint.LEFT_ELBOW + side]
        along = (x - wrist[0]) * forearm[0] + (y - wrist[1]) * forearm[1]
        near = np.hypot(x - wrist[0], y - wrist[1]) < 0.7 * np.linalg.norm(shoulders[0] - shoulders[1])
        front |= hands & near & (along > 0)
    return _on_photo(photo, parsing, front | _carried(parsing))


def cutout_mask(photo: Photo, parsing: Parsing, category: Category) -> Mask:
    """The garment in a garment photo. A file's own transparency is trusted over the prediction."""
    garment = parsing.where(*Layer.CUTOUT.parts(parsing, category))
    garment = without_specks(garment if parsing.kind else filled(garment), 0.1)
    if parsing.kind and category is not Category.LOWER and photo.alpha is None:
        garment = without_specks(garment & ~back_collar(photo, parsing, garment).opening, 0.02)
    predicted = _on_photo(photo, parsing, garment)
    if photo.alpha is None:
        return predicted
    opaque = photo.alpha > 127
    box = Box.around(opaque).slices
    # Transparent padding round an ordinary photo is not the garment's outline.
    is_padded = opaque.any() and opaque[box].mean() > 0.98 and 0.1 < (predicted[box] > 0).mean() < 0.8
    return photo.alpha if is_cut_out(photo, parsing) and not is_padded else np.minimum(predicted, photo.alpha)


def is_cut_out(photo: Photo, parsing: Parsing) -> bool:
    """Whether the file's transparency outlines a garment, as against a whole wearer."""
    is_worn = parsing.kind is None and parsing.shows(Part.SKIN)
    return photo.alpha is not None and not is_worn and bool(photo.alpha.any())


def _on_photo(photo: Photo, parsing: Parsing, flags: Flags) -> Mask:
    mask, scale = mask_at(flags, photo.size), len(photo.pixels) / len(flags)
    is_exact = parsing.predictor is PredictorName.ACCURATE  # a rough outline is too far from the edge to find it
    return snap_to_edges(photo.pixels, mask, 1.8 * scale) if is_exact and scale > 1.3 else mask


def _carried(parsing: Parsing) -> Flags:
    """Accessories, less specks, belts, which a garment covers, and shoes, which a hem falls over."""
    things = regions_where(
        parsing.where(Part.ACCESSORY),
        lambda width, height: (width < 2.2 * height) & (height > 0.07 * parsing.trunk_length),
    )
    at_feet = np.arange(len(things))[:, None] > max(parsing.row(Joint.LEFT_ANKLE), parsing.trunk_row(2))
    return things & ~touching(things, things & at_feet)
