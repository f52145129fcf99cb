"""The geometric fit of one garment to one model."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from core.arrays import Box, Flags, Mask, marked_at, size_of, to_bytes
from core.errors import StudioError
from core.fit.alignment import align, box_to_box
from core.fit.body import Body, estimate_body
from core.fit.layers import Layers, beneath_jacket, find_layers
from core.fit.pattern import read_pattern
from core.fit.pieces import flat_pieces, posed_pieces, sheet_for
from core.fit.sheet import Piece, Sheet
from core.fit.tuck import spoils, tuck_line
from core.fit.warp import Cloth, on_sheet, prepare_cloth
from core.masks.parts import Category
from core.request import Dressing, Garment, Model
from core.settings import PredictorName, Speed

_JACKET_ROOM = 1.05  # for what is worn beneath


@dataclass(frozen=True, eq=False)
class Layout:
    garment: Garment  # turned upright
    body: Body
    worn: Flags
    front: Mask  # at the photo's size
    layers: Layers
    sheet: Sheet
    pieces: list[Piece]
    drawn_side: float  # the garment photo's longer side, in the parsing's pixels
    is_flat: bool
    is_tucked: bool

    @cached_property
    def swatch(self) -> Cloth:
        """At the sheet's own scale."""
        return prepare_cloth(self.garment, self.pieces, max(32, round(self.drawn_side / self.sheet.cell)))

    def shown(self) -> Mask:
        """The garment as RGBA on the sheet, less what arms and a waistband hide."""
        over_trunk = self.sheet.take(to_bytes(255 * self.layers.over_trunk), self.layers.scale)
        return on_sheet(self.swatch, self.pieces, over_trunk)


def lay_out(model: Model, dressing: Dressing, speed: Speed = Speed.FAST) -> Layout:
    parsing, category = model.parsing, dressing.garment.category
    worn = marked_at(dressing.replace, parsing.size)
    if not worn.any():
        kind = "clothes" if category is Category.DRESS else category.noun
        raise StudioError(f"{model.photo.name} shows no {kind} to replace.")
    rim = 1 + 2 * round(2 * model.photo.size[1] / parsing.size[1])  # the old garment tints what touches it
    front = cv2.subtract(model.front, cv2.dilate(dressing.replace, np.ones((rim, rim), np.uint8)))
    body, pattern = estimate_body(parsing), read_pattern(dressing.garment)
    has_poses = parsing.predictor is dressing.garment.parsing.predictor is PredictorName.ACCURATE
    is_flat = speed is Speed.PAPER or not has_poses
    can_tuck = category is Category.UPPER and not is_flat and not dressing.is_over
    waistband = tuck_line(body, worn, dressing.placement.tucked) if can_tuck else None
    alignment = align(pattern, body, worn, waistband is not None) if has_poses else box_to_box(pattern, worn)
    if waistband is not None and dressing.placement.tucked is None and spoils(pattern, alignment, body, waistband):
        waistband = None
    kept = np.zeros_like(worn)
    if dressing.is_over:
        alignment = replace(alignment, width_scale=_JACKET_ROOM * alignment.width_scale)
        kept = beneath_jacket(body, pattern, worn)
    cuff = max((Box.around(sleeve).bottom for sleeve in pattern.sleeves if sleeve is not None), default=0)
    cuff_row = float(alignment.body_row(cuff))
    layers = find_layers(model.photo, front, body, pattern, worn, kept, waistband, cuff_row, is_flat)
    sheet = sheet_for(pattern, body, alignment)
    if is_flat:
        pieces = flat_pieces(pattern, alignment, sheet)
    else:
        pieces = posed_pieces(pattern, body, alignment, waistband, sheet, layers.undressed.light)
    drawn_side = max(size_of(pattern.outline)) * alignment.width_scale
    return Layout(pattern.garment, body, worn, front, layers, sheet, pieces, drawn_side, is_flat, waistband is not None)
