"""Tunes the parser on a project's approved masks, and keeps it if it does better on those that it did not see."""

import logging
import math
import random
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

import resources
from core.arrays import Flags, Mask, marked_at, resize, shrink
from core.device import to_tensor
from core.errors import StudioError
from core.files import replacing
from core.images import Photo, find_photos, load_photo
from core.masks.accurate import Reading, interpret, load_parser, read
from core.masks.features import patch_grid
from core.masks.layers import SAVED_LAYERS, Layer
from core.masks.network import CELL, Map, Parser
from core.masks.parts import WORKING_SIDE, Category, Parsing, Part
from core.masks.predict import shipped_weights
from core.project.predictions import Predictions, learnt_weights_path
from core.project.store import Entry, Project, Role
from core.training import loop
from core.training.loop import train
from core.training.part_loss import parts_loss
from core.training.schedules import Counted

log = logging.getLogger(__name__)

FEWEST_PHOTOS, MOST_PHOTOS = 4, 36
STEPS = 180
REHEARSED = 6  # sample photos
_LEAST_GAIN = 0.002  # of overlap; less is chance
_SAMPLE_SHARE = 0.2  # of the steps rehearse the sample catalog, so that other kinds of photo are not forgotten


@dataclass(frozen=True, eq=False)
class _Lesson:
    photo: Photo  # no longer than WORKING_SIDE
    reading: Reading  # by the shipped parser
    masks: dict[tuple[Layer, Category], Flags]  # as approved
    allowed: Tensor  # (len(Part), H, W), at the size of the reading's shares


@dataclass(frozen=True)
class Outcome:
    learnt_from: int  # photos
    checked_on: int
    before: float  # mean overlap with the masks checked on
    after: float

    @property
    def is_kept(self) -> bool:
        return self.after > self.before + _LEAST_GAIN

    def __str__(self) -> str:
        return (
            f"Learnt from {self.learnt_from} photos and checked on {self.checked_on} others, where predictions matched "
            f"the approved masks {self.before:.1%} before and {self.after:.1%} after. "
            + ("This project now uses what was learnt." if self.is_kept else "That is no gain, so nothing has changed.")
        )


def learn(project: Project) -> Outcome:
    lessons, in_use = _approved_lessons(project), Predictions(project)
    # Neither parser may have seen the photos that they are compared on.
    unseen = sorted(lessons, key=lambda digest: (digest in in_use.taught, digest))[: math.ceil(len(lessons) / 3)]
    unseen = [digest for digest in unseen if digest not in in_use.taught] or unseen
    checks, taught = [lessons.pop(digest) for digest in unseen], list(lessons.values())
    samples = sorted(find_photos([resources.SAMPLES]))[::2][:REHEARSED]
    tuned, current = _tuned(taught, [_lesson(load_photo(path), {}) for path in samples]), load_parser(in_use.weights)
    outcome = Outcome(len(taught), len(checks), _overlap(current, checks), _overlap(tuned, checks))
    if outcome.is_kept:
        with replacing(learnt_weights_path(project)) as file:
            file.write(save(tuned.half().state_dict(), {"taught": " ".join(lessons)}))
    return outcome


def _approved_lessons(project: Project) -> dict[str, _Lesson]:
    """Of the newest approvals, by digest."""
    entries, layers = {entry.digest: entry for entry in project.entries()}, dict[Entry, list[str]]()
    for digest, name in project.approvals():
        if (entry := entries.get(digest)) and (entry.role is Role.GARMENT) == (name == Layer.CUTOUT):
            layers.setdefault(entry, []).append(name)
    lessons: dict[str, _Lesson] = {}
    for entry, names in layers.items() if len(layers) >= FEWEST_PHOTOS else ():
        try:
            photo = entry.load()
            masks = {name: project.correction(entry.digest, name, photo.size) for name in names}
        except StudioError as error:
            log.warning("Left out: %s", error)
            continue
        if found := {name: mask for name, mask in masks.items() if mask is not None}:
            lessons[entry.digest] = _lesson(photo, found, entry)
        if len(lessons) == MOST_PHOTOS:
            break
    if len(lessons) < FEWEST_PHOTOS:
        raise StudioError(
            f"{project.folder.name} needs approved masks on at least {FEWEST_PHOTOS} photos to learn from."
        )
    return dict(sorted(lessons.items()))


def _lesson(photo: Photo, approved: dict[str, Mask], entry: Entry | None = None) -> _Lesson:
    photo = Photo(photo.name, shrink(photo.pixels, WORKING_SIDE))
    reading = read(photo.pixels, load_parser(shipped_weights()))
    parsing = interpret(reading)
    category = (entry and entry.category) or parsing.main_category
    masks = {
        (Layer.CUTOUT, category) if name == Layer.CUTOUT else SAVED_LAYERS[name]: marked_at(mask, photo.size)
        for name, mask in approved.items()
    }
    allowed = torch.tensor(_allowed_parts(photo, parsing, masks)).byte()[None]
    return _Lesson(
        photo, reading, masks, functional.interpolate(allowed, reading.shares.shape[1:], mode="nearest-exact")[0] > 0
    )


def _allowed_parts(photo: Photo, parsing: Parsing, masks: dict[tuple[Layer, Category], Flags]) -> Flags:
    """(len(Part), H, W): the predicted part, except where a mask shows it to be wrong."""
    allowed = np.stack([parsing.where(part) for part in Part])
    for (layer, category), mask in masks.items():
        parts = np.isin(list(Part), layer.parts(parsing, category))[:, None]
        predicted = layer.predicted(photo, parsing, category) > 127
        # A wrong pixel may be any part that would have put it on the right side.
        added = parts if layer is Layer.FRONT else (np.arange(len(Part)) == category.part)[:, None]
        allowed[:, mask & ~predicted] = parts if layer is Layer.REPLACE and category is Category.DRESS else added
        allowed[:, predicted & ~mask] = ~parts
    return allowed


def _tuned(lessons: list[_Lesson], samples: list[_Lesson]) -> Parser:
    model, chance = Parser(), random.Random(0)
    model.load_state_dict(load_file(resources.PARSER_WEIGHTS))

    def loss() -> Tensor:
        lesson = chance.choice(samples if chance.random() < _SAMPLE_SHARE else lessons)
        reading, grid = lesson.reading, patch_grid(lesson.photo.size)
        model.edges.eval()  # one photo is too few to normalise by
        coarse = model(reading.features[None], grid[1])
        picture = to_tensor(resize(reading.pixels, (grid[0] * CELL, grid[1] * CELL))[None])
        logits = model.edges(picture, coarse.parts, coarse.context)
        allowed = lesson.allowed[None].to(logits.device)
        only_dress = allowed[:, Part.DRESS] & (allowed.sum(1) == 1)
        # No mask corrects arms, joints or the kind of photo, so they are held where they were.
        arms = functional.binary_cross_entropy_with_logits(
            logits[0, Map.ARMS], logits.new_tensor(reading.maps[Map.ARMS])
        )
        joints = functional.smooth_l1_loss(coarse.joints[0], logits.new_tensor(reading.joints * grid), beta=0.2)
        kind = functional.mse_loss(coarse.kind[0], logits.new_tensor(reading.kind))
        return parts_loss(logits, allowed, only_dress.any((1, 2))) + 0.7 * arms + 0.1 * joints + 0.05 * kind

    train(loop.Lesson(model, loss, Counted(STEPS, 3e-4, STEPS / 3)))
    return model.half().float().to(lessons[0].reading.features.device)  # as it will be once saved


def _overlap(parser: Parser, lessons: list[_Lesson]) -> float:
    overlaps = []
    for lesson in lessons:
        parsing = interpret(read(lesson.photo.pixels, parser, lesson.reading.features))
        for (layer, category), approved in lesson.masks.items():
            predicted = layer.predicted(lesson.photo, parsing, category) > 127
            overlaps.append(((predicted & approved).sum() + 1) / ((predicted | approved).sum() + 1))
    return float(np.mean(overlaps))
