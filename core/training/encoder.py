"""Stage 1 of the detail engine: tunes the garment encoder by DINO's self-distillation, on crops about keypoints."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import cv2
import numpy as np
import torch
from accelerate import PartialState
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Pixels, blend, resize, size_of, to_bytes
from core.datasets import Split, is_dataset, read_samples
from core.device import best_device, to_tensor
from core.encoder.attention import KEYPOINTS, attend
from core.encoder.vit import RECORD_FILE, GarmentEncoder
from core.images import load_photo
from core.settings import EncoderTraining
from core.training import samples
from core.training.cards import Trained
from core.training.crops import GLOBAL_AREA, LOCAL_AREA, augmented, crop_box
from core.training.data import garment_files
from core.training.examples import Example, prepared
from core.training.loop import Lesson, Round, numpy_random, train
from core.training.schedules import by_minutes_or_epochs

GLOBAL_CROPS = 2
LOCAL_SIDE = 96 / 224  # of a global crop's
STUDENT_TEMPERATURE, TEACHER_TEMPERATURE = 0.1, 0.04
CENTRE_MOMENTUM = 0.9
_PHOTO_SIDE = 640
_ATTENDED_PATCHES = 196
_BOTTLENECK = 256


class Head(nn.Module):
    """Scores a class token against each prototype."""

    def __init__(self, width: int, prototypes: int) -> None:
        super().__init__()
        hidden = min(2048, prototypes)
        self.layers = nn.Sequential(
            nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, _BOTTLENECK)
        )
        self.prototypes = nn.Parameter(torch.randn(prototypes, _BOTTLENECK) / _BOTTLENECK**0.5)

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.normalize(self.layers(tokens[:, 0])) @ functional.normalize(self.prototypes).T


class Distillation(nn.Module):
    """The student, and a teacher that is its moving average."""

    centre: Tensor  # the teacher's mean scores: taking them off stops one prototype from winning everything

    def __init__(self, encoder: GarmentEncoder, prototypes: int, momentum: float) -> None:
        super().__init__()
        self.student, self._momentum = nn.Sequential(encoder, Head(encoder.width, prototypes)), momentum
        self.teacher = deepcopy(self.student).requires_grad_(False)
        self.register_buffer("centre", torch.zeros(prototypes))

    def forward(self, whole: Tensor, local: Tensor) -> Tensor:
        """The loss for global and local crops, each (crops, B, 3, side, side)."""
        with torch.no_grad():
            taught = _scores(self.teacher, whole)
            mean = taught.mean(dim=(0, 1))
            self.centre.lerp_(mean, 1 - CENTRE_MOMENTUM if self.centre.any() else 1)
        learnt = torch.cat([_scores(self.student, whole), _scores(self.student, local)])
        return distillation_loss(taught - self.centre, learnt)

    @torch.no_grad()
    def follow_student(self) -> None:
        for follower, weight in zip(self.teacher.parameters(), self.student.parameters(), strict=True):
            if weight.requires_grad:
                follower.lerp_(weight, 1 - self._momentum)


def distillation_loss(taught: Tensor, learnt: Tensor) -> Tensor:
    """Eq. 3, as a mean: each of the teacher's M views against the student's N + M - 1 others. (views, B, K)."""
    targets, guesses = (taught / TEACHER_TEMPERATURE).softmax(2), (learnt / STUDENT_TEMPERATURE).log_softmax(2)
    entropies = -torch.einsum("ibk,jbk->ij", targets, guesses) / taught.shape[1]
    return entropies[~torch.eye(*entropies.shape, dtype=torch.bool, device=entropies.device)].mean()


def run_round(round: Round, settings: EncoderTraining) -> Trained:
    files = _garment_photos(round.data)
    start = str(round.out) if (round.out / RECORD_FILE).exists() else settings.base
    encoder = GarmentEncoder.open(start, settings.side).to(best_device())

    def keypoints(data: Path, random: Generator) -> Iterator[Example]:
        for path in files:
            yield {"points": torch.tensor(attend(encoder, _photo(path), _ATTENDED_PATCHES).keypoints)}

    centres = [] if settings.random_crops else [each["points"].numpy() for each in prepared(keypoints, round)]
    encoder.unfreeze(settings.tuned_layers)
    model = Distillation(encoder, settings.prototypes, settings.momentum)
    teacher: GarmentEncoder = model.teacher[0]  # type: ignore[assignment]
    local_side = encoder.patch * int(np.ceil(LOCAL_SIDE * encoder.side / encoder.patch))

    def crops(number: int, random: Generator) -> tuple[list[Pixels], list[Pixels]]:
        photo = _photo(files[number])
        whole = [crop_box(size_of(photo), GLOBAL_AREA, None, random) for _ in range(GLOBAL_CROPS)]
        local = [
            crop_box(size_of(photo), LOCAL_AREA, centre, random)
            for centre in (centres[number] if centres else [None] * KEYPOINTS)
        ]
        return (
            [augmented(photo, box, encoder.side, random) for box in whole],
            [augmented(photo, box, local_side, random) for box in local],
        )

    def batch_loss() -> Tensor:
        random = numpy_random()
        batch = [crops(number, random) for number in random.integers(len(files), size=settings.batch)]
        views = (np.array(kind).swapaxes(0, 1) for kind in zip(*batch, strict=True))
        return model(*(torch.stack([to_tensor(view) for view in kind]) for kind in views))

    def pictures() -> list[list[Pixels]]:
        return [[_with_attention(teacher, _photo(path)) for path in files[:: -(-len(files) // samples.COUNT)]]]

    batches = len(files) / settings.batch / PartialState().num_processes
    schedule = by_minutes_or_epochs(settings.minutes, settings.epochs, batches, settings.learning_rate)
    history = train(Lesson(model, batch_loss, schedule, pictures, after_step=model.follow_student), round)
    teacher.save(round.out)
    return Trained(round.out, history, len(files))


def _scores(network: nn.Module, crops: Tensor) -> Tensor:
    return network(crops.flatten(0, 1)).float().unflatten(0, crops.shape[:2])


def _garment_photos(data: Path) -> list[Path]:
    if is_dataset(data):
        return sorted({sample.case.garment for sample in read_samples(data, Split.TRAIN)})
    return list(garment_files(data))


def _photo(path: Path) -> Pixels:
    return load_photo(path, _PHOTO_SIDE).pixels


def _with_attention(encoder: GarmentEncoder, photo: Pixels) -> Pixels:
    attention = attend(encoder, photo, _ATTENDED_PATCHES)
    shown = blend(photo // 3, photo, to_bytes(255 * resize(attention.heat, size_of(photo))))
    for x, y in (attention.keypoints * size_of(photo)).astype(int).tolist():
        cv2.circle(shown, (x, y), len(photo) // 60, (255, 60, 60), -1)
    return shown
