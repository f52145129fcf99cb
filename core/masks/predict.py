"""Runs the parser on a photo."""

from functools import cache

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

import resources
from core.arrays import Box, Flags, Floats, Mask, Pixels, blur_within, grow, resize, shrink, size_of
from core.device import best_device, to_tensor
from core.images import Photo
from core.masks.backdrop import against_plain_ground
from core.masks.features import dino_features, patch_grid
from core.masks.naming import kind_of_photo, one_garment, one_outfit
from core.masks.network import CELL, Parser
from core.masks.parts import CLOTHES, WORKING_SIDE, Category, Joint, Parsing, Part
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
    shares = maps[:-1].softmax(0).cpu().numpy()
    joints = coarse.joints[0].cpu().numpy() / (columns, rows)
    shoulders, hips = (joints[[left, left + 1], 1].mean() for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    crotch_row = int((hips + 0.15 * (hips - shoulders)) * shares.shape[1])
    kind = kind_of_photo(coarse.kind[0].cpu().numpy(), shares.argmax(axis=0))
    labels = _labels(pixels, one_outfit(shares, crotch_row) if kind is None else one_garment(shares, kind))
    if kind:
        garment = against_plain_ground(pixels, labels > 0)
        labels = (garment if kind is Category.LOWER else _with_solid_middle(garment)) * np.uint8(kind.part)
    arms = _without_rims(resize(maps[-1].cpu().numpy(), size) > 0, labels, (hips - shoulders) * size[1])
    return Parsing(kind, labels, arms, (joints * size).astype(np.float32))


def _without_rims(arms: Flags, labels: Mask, trunk_length: float) -> Flags:
    """Beside a bare arm, the label spills onto the trunk's cloth in a strip too thin to be a sleeve."""
    thickness = 0.04 * max(trunk_length, 1)
    sleeves = grow(grow(arms & np.isin(labels, CLOTHES), -thickness), 1.5 * thickness)
    return arms & (sleeves | (labels == Part.SKIN))


def _with_solid_middle(garment: Flags) -> Flags:
    """A hole in the middle of a top is a pale patch of its print. Real gaps lie beside the sleeves."""
    box, holes = Box.around(garment), filled(garment) & ~garment
    middle = np.abs(np.arange(garment.shape[1]) - (box.left + box.right) / 2) < 0.18 * box.size[0]
    return garment | touching(holes, holes & middle)


def _labels(pixels: Pixels, shares: dict[Part, Floats]) -> Mask:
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
