"""Examples for the warping network: a garment as it is worn, and the figure in what it wore before."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from core.arrays import Flags, Mask, Pixels, as_mask, blur_within, grow, masked, resize, to_bytes
from core.cases import CaseReader
from core.datasets import Split, read_samples
from core.errors import StudioError
from core.fit.flow import figure_maps, figure_on_sheet
from core.fit.layout import lay_out
from core.fit.sheet import UNIT
from core.masks.parts import CLOTHES, Joint, Part, body_unit
from core.rendering.catalog import random_figure
from core.settings import Settings
from core.training import data as folder
from core.training import views
from core.training.examples import Example
from core.training.recut import Tailor
from core.training.views import View

log = logging.getLogger(__name__)

SIZE = (112, 128)
MANNEQUINS = 400
_FINE = 2  # outlines are drawn this much larger, so that they fall between the network's pixels
_PARTS = (*[Part.UPPER] * 6, Part.LOWER, Part.LOWER, Part.DRESS)
_SAME_CUT = 0.3


def street_garments(data: Path, random: Generator) -> Iterator[Example]:
    return _examples(folder.read_labelled_people(data), folder.read_swatches(data), random)


def rendered_garments(data: Path, random: Generator) -> Iterator[Example]:
    figures = (random_figure(seed, (288, 384)) for seed in range(MANNEQUINS))
    people = (View(each.pixels, each.labels, each.labels, each.joints) for each in figures)
    return _examples(people, folder.read_swatches(data), random)


def real_pairs(data: Path, random: Generator) -> Iterator[Example]:
    """A VITON-HD or DressCode folder: each shop photo as the geometry fits it, and the same garment as it is worn."""
    reader = CaseReader(log.warning)
    for sample in read_samples(data, Split.TRAIN):
        try:
            request = reader.request(sample.case, Settings())
            layout = lay_out(request.model, request.outfit[0])
        except StudioError as error:
            log.warning("Left out: %s", error)
            continue
        parsing, part = request.model.parsing, layout.garment.category.part
        old = np.where(layout.worn, np.uint8(part), parsing.labels)
        if random.random() > _SAME_CUT:  # or it would learn to fill whatever outline it is given
            old = Tailor(old, parsing.joints, part, layout.body.unit).recut(random)
        worn = _with_cover(resize(request.model.photo.pixels, parsing.size), as_mask(layout.worn))
        pictures = {
            "fitted": layout.shown(),
            "worn": layout.sheet.take(worn, 1),
            "figure": figure_on_sheet(layout, old, old == part),
        }
        middle = np.divide(layout.sheet.size, 2) + random.uniform(-0.5, 0.5, 2) * np.maximum(
            np.subtract(layout.sheet.size, SIZE), 0
        )
        corner = np.c_[np.eye(2), np.round(np.divide(SIZE, 2) - middle)]
        yield {name: _channels(cv2.warpAffine(each, corner, SIZE)) for name, each in pictures.items()}


def _examples(people: Iterator[View], swatches: list[Pixels], random: Generator) -> Iterator[Example]:
    for person in people:
        for part in _PARTS if person.joints is not None else ():
            view = _framed(person, part, random)
            assert view.joints is not None
            labels = _as_one_garment(view.labels, part)
            is_long_coat = part is Part.UPPER and (labels[-8] == part).mean() > 0.2
            if (labels == part).mean() < 0.06 or (is_long_coat and random.random() < 0.75):
                continue
            tailor = Tailor(labels, view.joints, part, _FINE * UNIT)
            new = tailor.recut(random)
            old = new if random.random() < _SAME_CUT else tailor.recut(random)
            front = _front(old, part, tailor.arms)
            # Behind hair and hands the cloth goes on, as it does in a fit.
            cover = np.where(front, blur_within(new == part, ~front, 4) > 0.5, new == part)
            colours = views.random_cloth(SIZE, swatches, random)
            yield {
                "worn": _channels(_with_cover(to_bytes(colours), resize(as_mask(cover), SIZE))),
                "figure": _channels(resize(figure_maps(old, old == part, front), SIZE)),
            }


def _framed(person: View, part: Part, random: Generator) -> View:
    assert person.joints is not None
    shoulders, hips = (person.joints[[left, left + 1]] for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP))
    trunk = float(hips[:, 1].mean() - shoulders[:, 1].mean())
    unit = max(body_unit(float(np.linalg.norm(shoulders[0] - shoulders[1])), trunk), 8)
    highest, lowest = {Part.UPPER: (-0.8, -0.35), Part.LOWER: (0.5, 2.0), Part.DRESS: (-0.7, 1.4)}[part]
    top = shoulders[:, 1].mean() + unit * random.uniform(highest, lowest)
    height = unit * SIZE[1] / UNIT * random.uniform(0.92, 1.08)
    return views.reframed(person, top, top + height, (_FINE * SIZE[0], _FINE * SIZE[1]), random)


def _as_one_garment(labels: Mask, part: Part) -> Mask:
    same = {Part.UPPER: (Part.UPPER, Part.DRESS), Part.LOWER: (Part.LOWER,), Part.DRESS: CLOTHES}[part]
    return cv2.medianBlur(np.where(np.isin(labels, same), np.uint8(part), labels), 3)


def _front(labels: Mask, part: Part, arms: Flags) -> Flags:
    cloth, reach = labels == part, 0.2 * _FINE * UNIT
    across_cloth = arms & (labels == Part.SKIN) & grow(grow(cloth, reach), -reach)
    above = np.isin(labels, (Part.UPPER, Part.DRESS)) & (part is Part.LOWER)
    return np.isin(labels, (Part.HAIR, Part.ACCESSORY)) | across_cloth | above


def _with_cover(colours: Pixels, cover: Mask) -> Mask:
    return np.dstack([masked(colours, cover), cover])


def _channels(picture: Mask) -> torch.Tensor:
    return torch.tensor(picture).permute(2, 0, 1)
