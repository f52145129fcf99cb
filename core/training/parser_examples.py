"""Prepares the parser's examples once, with their frozen features."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from core.arrays import Pixels, to_bytes
from core.images import load_photo
from core.masks.features import dino_features
from core.masks.network import CELL
from core.masks.parts import CLOTHES, KINDS, Category, Joint, Part
from core.training import data as folder
from core.training import views
from core.training.cutouts import label_garments
from core.training.examples import Example
from core.training.views import View

COLUMNS, ROWS = 24, 32
SIZE = (COLUMNS * CELL, ROWS * CELL)
GARMENT_PHOTOS = 800
RENDERINGS = 200


def example(view: View, kind: Category | None) -> Example:
    joints = np.full((len(Joint), 2), np.nan) if view.joints is None else view.joints / CELL
    return {
        "features": dino_features(view.pixels).cpu().bfloat16(),
        "pixels": torch.tensor(view.pixels),
        "labels": torch.tensor(view.labels[::2, ::2]),
        "joints": torch.tensor(joints, dtype=torch.float32),
        "kind": torch.tensor(KINDS.index(kind)),
    }


def people(data: Path, random: Generator) -> Iterator[Example]:
    swatches = folder.read_swatches(data)
    for person in folder.read_labelled_people(data):
        for framing, plain_share in (("whole", 0.3), ("upper", 0.85), ("upper", 1), ("headless", 0.9)):
            view = views.shop_framing(person, framing, SIZE, random)
            if random.random() < 0.2:
                view = views.with_other_skin_tone(view, random)
            if random.random() < 0.45:
                view = _in_other_cloth(view, swatches, random)
            yield example(views.on_plain_ground(view, random) if random.random() < plain_share else view, None)


def garments(data: Path, random: Generator) -> Iterator[Example]:
    kinds = folder.garment_files(data)
    paths = list(kinds)
    weights = np.array([1 if kind is Category.UPPER else 2 for kind in kinds.values()])
    chosen = random.choice(len(paths), min(GARMENT_PHOTOS, len(paths)), replace=False, p=weights / weights.sum())
    photos = [load_photo(paths[index]).pixels for index in chosen]
    for index, photo, outline in zip(chosen, photos, label_garments(photos), strict=True):
        if not 0.1 < outline.mean() < 0.85:
            continue
        kind = kinds[paths[index]]
        labels = (outline * kind.part).astype(np.uint8)
        view = View(photo, labels, labels, None)
        if random.random() < 0.35:
            margin = random.uniform(-0.02, 0.05) * len(photo)
            yield example(views.reframed(view, -margin, len(photo) + margin, SIZE, random), kind)
            continue
        yield example(views.on_plain_ground(_studio_lit(_as_product_shot(view, random), random), random), kind)


def worn_garments(data: Path, random: Generator) -> Iterator[Example]:
    """Garments cut from their wearers. They teach where the joints and the sleeves of a garment alone are."""
    swatches = folder.read_swatches(data)
    for person in folder.read_labelled_people(data):
        clothed = np.isin(person.labels, CLOTHES).sum()
        for kind, least_share in ((Category.UPPER, 0.3), (Category.LOWER, 0.5), (Category.DRESS, 0.7)):
            worn = person.labels == kind.part
            if person.joints is None or worn.sum() < least_share * clothed:
                continue
            view = replace(person, labels=person.labels * worn)
            view = _as_product_shot(_symmetric(view) if random.random() < 0.7 else view, random)
            if view.labels.mean() > 0.1 * kind.part:
                view = _in_other_cloth(view, swatches, random) if random.random() < 0.5 else view
                yield example(views.on_plain_ground(view, random), kind)


def renderings(data: Path, random: Generator) -> Iterator[Example]:
    from core.rendering.catalog import random_figure, random_garment

    for seed in range(RENDERINGS):
        figure, garment = random_figure(seed, SIZE), random_garment(seed, SIZE)
        yield example(View(figure.pixels, figure.labels, figure.labels, figure.joints), None)
        kind = Category[Part(garment.labels.max()).name]
        yield example(View(garment.pixels, garment.labels, garment.labels, None), kind)


def _in_other_cloth(view: View, swatches: list[Pixels], random: Generator) -> View:
    pixels = view.pixels
    for part in CLOTHES:
        region = view.labels == part
        if region.any() and random.random() < 0.7:
            light = np.exp(random.uniform(0.05, 0.5) * views.relative_light(pixels, region))
            pixels = views.painted(pixels, region, views.random_cloth(SIZE, swatches, random) * light[..., None])
    return replace(view, pixels=pixels)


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
    reach = np.max([np.ptp(rows), np.ptp(columns) * ROWS / COLUMNS, CELL]) * random.uniform(0.52, 0.75)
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
