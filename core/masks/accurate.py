"""The `accurate` predictor: the parser's outputs, turned into labels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from safetensors.torch import load_file

from core.arrays import Box, Flags, Floats, Mask, Pixels, grow, resize, size_of
from core.device import best_device, to_tensor
from core.masks.backdrop import against_plain_ground
from core.masks.edges import sharp_labels
from core.masks.features import dino_features, patch_grid
from core.masks.naming import Naming, one_garment, one_outfit, shows_model
from core.masks.network import CELL, Map, Parser, garment_summary
from core.masks.parts import CLOTHES, Category, Joint, Parsing, Part
from core.masks.predict import Weights
from core.masks.regions import filled, touching

_LEAST_CLOTH_LIKENESS = 0.42  # other things reach about 0.3, and clothes are above 0.6


@dataclass(frozen=True, eq=False)
class Reading:
    """What the parser makes of a picture, before anything is decided."""

    pixels: Pixels
    features: torch.Tensor
    shares: Floats  # (len(Part), H, W), smaller than the picture
    maps: dict[Map, Floats]  # from 0 to 1, at the size of `shares`
    joints: Floats  # (13, 2), as shares of the picture's width and height
    kind: Floats  # logits that follow KINDS
    category: Floats  # logits that follow Category, if it shows a garment alone
    inside: Floats  # as in Parsing
    cloth_likeness: float


@lru_cache(maxsize=2)
def load_parser(weights: Weights) -> Parser:
    parser = Parser()
    parser.load_state_dict(load_file(weights.path))
    return parser.to(best_device()).eval()


@torch.no_grad()
def read(pixels: Pixels, parser: Parser, features: torch.Tensor | None = None) -> Reading:
    columns, rows = patch_grid(size_of(pixels))
    features = dino_features(pixels) if features is None else features
    coarse = parser(features[None], rows)
    picture = to_tensor(resize(pixels, (columns * CELL, rows * CELL))[None])
    logits = parser.edges(picture, coarse.parts, coarse.context)[0].contiguous().cpu()
    maps = {each: logits[each].sigmoid().numpy() for each in Map}
    joints = coarse.joints[0].cpu().numpy() / (columns, rows)
    category = parser.category(garment_summary(features, coarse.parts[0])).cpu().numpy()
    inside = parser.inside_logits(features, rows).cpu().numpy()
    likeness = parser.cloth_likeness(features, coarse.parts[0])
    shares = logits[: len(Part)].softmax(0).numpy()
    return Reading(pixels, features, shares, maps, joints, coarse.kind[0].cpu().numpy(), category, inside, likeness)


def interpret(reading: Reading) -> Parsing:
    pixels, size = reading.pixels, size_of(reading.pixels)
    joints = _with_unseen_trunk(reading.joints * size)
    shoulders, hips = (reading.joints[[left, left + 1], 1].mean() for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    if reading.cloth_likeness < _LEAST_CLOTH_LIKENESS:
        naming = Naming(None, {Part.BACKGROUND: np.ones_like(reading.shares[0])}, 1)
    elif shows_model(reading.kind, reading.shares):
        naming = one_outfit(reading.shares, reading.maps, reading.joints * size_of(reading.shares[0]))
    else:
        naming = one_garment(reading.shares, reading.category)
    labels = sharp_labels(pixels, naming.shares)
    arms = resize(reading.maps[Map.ARMS], size) > 0.5
    if kind := naming.kind:
        garment = against_plain_ground(pixels, labels > 0)
        labels = (garment if kind is Category.LOWER else _with_solid_middle(garment)) * np.uint8(kind.part)
    else:
        labels = _with_prints(labels, arms, (shoulders + 0.2 * (hips - shoulders)) * size[1])
    arms = _without_rims(arms, labels, shoulders * size[1], (hips - shoulders) * size[1])
    return Parsing(kind, labels, arms, joints.astype(np.float32), naming.confidences(), reading.inside)


def _with_unseen_trunk(joints: Floats) -> Floats:
    """In a photo from the waist down, the parser puts the shoulders at the top edge. The thighs say where they are."""
    shoulders, hips, knees = (
        joints[[left, left + 1]].mean(axis=0) for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP, Joint.LEFT_KNEE)
    )
    thigh, seen = knees[1] - hips[1], hips[1] - shoulders[1]
    if shoulders[1] > 0.15 * thigh or not 0 < 1.3 * seen < thigh:
        return joints
    trunk, joints = thigh / 0.8, joints.copy()
    typical = np.array([(0, -1.45), (0.33, -1), (-0.33, -1), (0.4, -0.45), (-0.4, -0.45)])  # nose, shoulders, elbows
    joints[: Joint.LEFT_WRIST] = hips + trunk * typical
    return joints


def _without_rims(arms: Flags, labels: Mask, shoulder_row: float, trunk_length: float) -> Flags:
    """Beside a bare arm, the label spills onto the trunk's cloth in a strip too thin, or too low, to be a sleeve."""
    thickness, area = 0.04 * max(trunk_length, 1), Box.around(arms).widened(1, size_of(arms))
    arms, labels, kept = arms[area.slices], labels[area.slices], np.zeros_like(arms)
    sleeves = grow(grow(arms & (labels >= Part.UPPER) & (labels <= Part.DRESS), -thickness), 1.5 * thickness)
    rows = np.arange(area.top, area.bottom)[:, None]
    beside_skin = touching(sleeves, grow(arms & (labels == Part.SKIN), 3))
    sleeves &= ~beside_skin | touching(sleeves, rows < shoulder_row + 0.4 * trunk_length)
    kept[area.slices] = arms & (sleeves | (labels == Part.SKIN))
    return kept


def _with_prints(labels: Mask, arms: Flags, chest_row: float) -> Mask:
    """Skin or hair that a garment surrounds is its print, unless it is a hand or lies at the neck."""
    head = (labels == Part.SKIN) | (labels == Part.HAIR)
    for part in CLOTHES:
        holes = filled(labels == part) & (labels != part)
        if (holes & head).any():
            real = arms & head | (np.arange(len(labels)) < chest_row)[:, None]
            labels = np.where(touching(holes, head) & ~touching(holes, real), np.uint8(part), labels)
    return labels


def _with_solid_middle(garment: Flags) -> Flags:
    """A hole in the middle of a top is a pale patch of its print. Real gaps lie beside the sleeves."""
    box, holes = Box.around(garment), filled(garment) & ~garment
    middle = np.abs(np.arange(garment.shape[1]) - (box.left + box.right) / 2) < 0.18 * box.size[0]
    return garment | touching(holes, holes & middle)
