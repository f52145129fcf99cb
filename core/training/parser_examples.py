"""Prepares the parser's examples once, with their frozen features."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from core.arrays import Pixels, grow, resize, to_bytes
from core.images import load_photo
from core.masks.accurate import interpret, load_parser, read
from core.masks.features import dino_features
from core.masks.network import CELL
from core.masks.parts import CLOTHES, KINDS, Category, Joint, Part
from core.masks.predict import shipped_weights
from core.masks.regions import filled, largest
from core.training import data as folder
from core.training import scenery, views
from core.training.examples import Example
from core.training.views import View

COLUMNS, ROWS = 24, 32
SIZE = (COLUMNS * CELL, ROWS * CELL)
UNKNOWN = len(Part)  # a label that no loss counts
RENDERINGS = 120
UPPER_SHARE = 0.6  # of the tops are used, since they outnumber the other kinds
_MOST_DOUBT = 0.025  # of a garment's area, away from its outline


def example(view: View, kind: Category | None, features: Tensor | None = None) -> Example:
    joints = np.full((len(Joint), 2), np.nan) if view.joints is None else view.joints / CELL
    return {
        "features": (dino_features(view.pixels) if features is None else features).cpu().bfloat16(),
        "pixels": torch.tensor(view.pixels),
        "labels": torch.tensor(view.labels[::2, ::2]),
        "joints": torch.tensor(joints, dtype=torch.float32),
        "kind": torch.tensor(KINDS.index(kind)),
    }


def people(data: Path, random: Generator) -> Iterator[Example]:
    """As they were photographed."""
    for person in folder.read_labelled_people(data):
        yield example(views.shop_framing(person, "whole", SIZE, random), None)


def shop_people(data: Path, random: Generator) -> Iterator[Example]:
    return (example(view, None) for view in shop_views(data, random, 2))


def shop_views(data: Path, random: Generator, count: int) -> Iterator[View]:
    """Each labelled person `count` times, as a shop would photograph them."""
    swatches, portraits = folder.read_swatches(data), list[Pixels]()
    for person in folder.read_labelled_people(data):
        portraits.append(views.portrait(person))
        for framing in random.choice(["upper", "headless", "whole"], count, p=[0.65, 0.22, 0.13]):
            view = views.shop_framing(person, framing, SIZE, random)
            if random.random() < 0.3:
                view = views.with_other_skin_tone(view, random)
            if random.random() < 0.4:
                view = views.in_other_cloth(view, swatches, random)
            if random.random() < 0.3:
                view = views.as_separates(view, swatches, random)
            if random.random() < 0.2:
                view = views.with_print(view, portraits[random.integers(len(portraits))], random)
            yield views.on_plain_ground(view, random) if random.random() < 0.92 else view


def garments(data: Path, random: Generator) -> Iterator[Example]:
    """Each photo, model-labelled by the shipped parser; then those it is sure of, on other grounds."""
    floors, sure, parser = [], [], load_parser(shipped_weights())
    for path, kind in folder.garment_files(data).items():
        if kind is Category.UPPER and random.random() > UPPER_SHARE:
            continue
        pixels = _whole_photo(load_photo(path).pixels, random)
        reading = read(pixels, parser)
        parsing, share = interpret(reading), resize(1 - reading.shares[Part.BACKGROUND], SIZE)
        outline, doubtful = filled(largest(parsing.labels > 0)), (share > 0.03) & (share < 0.9)
        labels = outline * np.uint8(kind.part)
        floors.append(scenery.floor_piece(pixels, outline))
        if (doubtful & ~grow(outline ^ grow(outline, 1), 5)).sum() < _MOST_DOUBT * outline.sum():
            sure.append((View(pixels, labels, labels, None), kind))
        else:
            labels = np.where(doubtful, np.uint8(UNKNOWN), labels)
        yield example(View(pixels, labels, labels, None), kind, reading.features)
    swatches = folder.read_swatches(data)
    for view, kind in sure:
        for on_white in (False, True):
            laid = _as_product_shot(view, random)
            if kind is Category.UPPER and random.random() < 0.15:
                laid = views.with_print(laid, swatches[random.integers(len(swatches))], random)
            if on_white:
                yield example(views.on_plain_ground(_studio_lit(laid, random), random), kind)
            else:
                yield example(scenery.on_floor(laid, floors, swatches, random), kind)


def worn_garments(data: Path, random: Generator) -> Iterator[Example]:
    """Garments cut from their wearers. They teach where the joints and the sleeves of a garment alone are."""
    swatches = folder.read_swatches(data)
    for person in folder.read_labelled_people(data):
        clothed = np.isin(person.labels, CLOTHES).sum()
        for kind, least_share in ((Category.UPPER, 0.3), (Category.LOWER, 0.5), (Category.DRESS, 0.7)):
            worn = person.labels == kind.part
            if person.joints is None or worn.sum() < least_share * clothed or random.random() < 0.5:
                continue
            view = replace(person, labels=person.labels * worn)
            view = _as_product_shot(_symmetric(view) if random.random() < 0.7 else view, random)
            if view.labels.mean() > 0.1 * kind.part:
                view = views.in_other_cloth(view, swatches, random) if random.random() < 0.5 else view
                yield example(views.on_plain_ground(view, random), kind)


def nobody(data: Path, random: Generator) -> Iterator[Example]:
    """Streets without their subject, and bags and shoes alone: not everything on a plain ground is a garment."""
    for person in islice(folder.read_labelled_people(data), 0, None, 4):
        things = largest(person.labels == Part.ACCESSORY)
        if things.mean() > 0.015:
            view = _as_product_shot(replace(person, labels=person.labels * things), random)
            yield example(views.on_plain_ground(view, random), None)
        else:
            street, blank = scenery.floor_piece(person.pixels, person.labels > 0), np.zeros(SIZE[::-1], np.uint8)
            yield example(View(resize(street, SIZE), blank, blank, None), None)


def renderings(data: Path, random: Generator) -> Iterator[Example]:
    from core.rendering.catalog import random_figure, random_garment

    for seed in range(RENDERINGS):
        figure, garment = random_figure(seed, SIZE), random_garment(seed, SIZE)
        yield example(View(figure.pixels, figure.labels, figure.labels, figure.joints), None)
        kind = Category[Part(garment.labels.max()).name]
        yield example(View(garment.pixels, garment.labels, garment.labels, None), kind)


SOURCES = (people, shop_people, garments, worn_garments, nobody, renderings)


def _whole_photo(pixels: Pixels, random: Generator) -> Pixels:
    blank, (height, width) = np.zeros(pixels.shape[:2], np.uint8), pixels.shape[:2]
    margin = max(0, 1.25 * width - height) / 2
    return views.reframed(View(pixels, blank, blank, None), -margin, height + margin, SIZE, random).pixels


def _studio_lit(view: View, random: Generator) -> View:
    """Brighter, as shops light garments, and sometimes bleached: white on white is the hard case."""
    garment = view.labels > 0
    pixels = view.pixels * min(random.uniform(1, 1.7), 250 / np.percentile(view.pixels[garment], 95))
    if random.random() < 0.2:
        light = np.exp(random.uniform(0.08, 0.25) * views.relative_light(view.pixels, garment))
        pixels = light[..., None] * random.normal(random.uniform(228, 246), 1.5, 3)
    return replace(view, pixels=to_bytes(pixels))


def _as_product_shot(view: View, random: Generator) -> View:
    rows, columns = np.nonzero(view.labels)
    if not len(rows):
        return view
    reach = np.max([np.ptp(rows), np.ptp(columns) * ROWS / COLUMNS, CELL]) * random.uniform(0.48, 0.72)
    middle = (rows.min() + rows.max()) / 2
    return views.reframed(view, middle - reach, middle + reach, SIZE, random)


def _symmetric(view: View) -> View:
    """One half and its mirror image, since shops lay garments out evenly."""
    assert view.joints is not None
    torso = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]
    centre, width = int(view.joints[torso, 0].mean()), view.labels.shape[1]
    side = 1 if view.labels[:, centre:].sum() > view.labels[:, :centre].sum() else -1
    columns = np.clip(centre + side * np.abs(np.arange(width) - centre), 0, width - 1)
    mirrored = view.joints[views.MIRRORED_JOINTS] * (-1, 1) + (2 * centre, 0)
    on_kept_side = np.arange(len(Joint)) % 2 == (side > 0)
    joints = np.where(on_kept_side[:, None], view.joints, mirrored).astype(np.float32)
    pixels, labels = (np.take(values, columns, axis=1) for values in (view.pixels, view.labels))
    return View(pixels, labels, labels, joints)
