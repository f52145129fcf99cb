"""Runs the parser on a photo."""

from functools import cache

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

import resources
from core.arrays import Box, Flags, Floats, Pixels, blur_within, resize, shrink, size_of
from core.device import best_device, to_tensor
from core.images import Photo
from core.masks.backdrop import against_plain_ground
from core.masks.features import dino_features, patch_grid
from core.masks.network import CELL, KINDS, Parser
from core.masks.parts import WORKING_SIDE, Category, Parsing, Part
from core.masks.regions import filled, touching


@cache
def _parser() -> Parser:
    parser = Parser()
    parser.load_state_dict(load_file(resources.PARSER_WEIGHTS))
    return parser.to(best_device()).eval()


@torch.inference_mode()
def parse(photo: Photo) -> Parsing:
    pixels = shrink(photo.pixels, WORKING_SIDE)
    size = size_of(pixels)
    columns, rows = patch_grid(size)
    parser = _parser()
    coarse = parser(dino_features(pixels)[None], rows)
    picture = to_tensor(resize(pixels, (columns * CELL, rows * CELL))[None])
    maps = parser.edges(picture, coarse.parts, coarse.context)[0]
    kind = KINDS[int(coarse.kind.argmax())]
    shares = maps[:-1].softmax(0).cpu().numpy()
    labels = _labels(pixels, _one_outfit(shares) if kind is None else _one_garment(shares, kind.part))
    if kind:
        garment = against_plain_ground(pixels, labels > 0)
        labels = (garment if kind is Category.LOWER else _with_solid_middle(garment)) * np.uint8(kind.part)
    return Parsing(
        kind=kind,
        labels=labels,
        arms=resize(maps[-1].cpu().numpy(), size) > 0,
        joints=(coarse.joints[0].cpu().numpy() / (columns, rows) * size).astype(np.float32),
    )


def _with_solid_middle(garment: Flags) -> Flags:
    """A hole in the middle of a top is a pale patch of its print. Real gaps lie beside the sleeves."""
    box, holes = Box.around(garment), filled(garment) & ~garment
    middle = np.abs(np.arange(garment.shape[1]) - (box.left + box.right) / 2) < 0.18 * box.size[0]
    return garment | touching(holes, holes & middle)


def _one_garment(shares: Floats, part: Part) -> dict[Part, Floats]:
    return {Part.BACKGROUND: shares[Part.BACKGROUND], part: 1 - shares[Part.BACKGROUND]}


def _one_outfit(shares: Floats) -> dict[Part, Floats]:
    """Decides between a dress and separates for the whole outfit, since patches of both are never right."""
    parts = {part: shares[part] for part in Part}
    upper, lower, dress = (parts[part].sum() for part in (Part.UPPER, Part.LOWER, Part.DRESS))
    if dress < 0.3 * (upper + lower + dress) and dress < lower + 0.3 * upper:
        doubt = parts.pop(Part.DRESS) / (parts[Part.UPPER] + parts[Part.LOWER] + 1e-9)
        return parts | {part: parts[part] * (1 + doubt) for part in (Part.UPPER, Part.LOWER)}
    for part, amount in ((Part.UPPER, upper), (Part.LOWER, lower)):
        if amount < 0.5 * dress:
            parts[Part.DRESS] = parts[Part.DRESS] + parts.pop(part)
    return parts


def _labels(pixels: Pixels, shares: dict[Part, Floats]) -> Pixels:
    """Enlarges the shares; near an outline, each pixel leans to the part whose nearby colour it has."""
    size = size_of(pixels)
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB).astype(np.float32)
    labels, best = np.zeros(pixels.shape[:2], np.uint8), np.full(pixels.shape[:2], -np.inf, np.float32)
    for part, share in shares.items():
        if share.max() < 0.5 and part is not Part.BACKGROUND:
            continue
        nearby = blur_within(resize(colours, size_of(share)), share**6 + 1e-5, 2.5)
        gap = cv2.absdiff(colours, resize(nearby, size))
        unlikeness = cv2.GaussianBlur(cv2.transform(gap, np.array([[1, 2, 2]], np.float32)), (0, 0), 0.8)
        score = np.log(resize(share, size) + 1e-4) - 1.5 * np.log(12 + unlikeness)
        labels[score > best] = part
        np.maximum(best, score, out=best)
    return labels
