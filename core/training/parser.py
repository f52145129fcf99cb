"""Trains the parser."""

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.masks.network import CELL, Coarse, Map, Parser, patch_centres
from core.masks.parts import Part
from core.training import samples
from core.training.arms import with_arms
from core.training.cards import Trained
from core.training.examples import Example, prepared, random_batch
from core.training.loop import Lesson, Round, train
from core.training.parser_examples import COLUMNS, ROWS, SOURCES, UNKNOWN
from core.training.part_loss import parts_loss
from core.training.probes import fit_probes
from core.training.schedules import Timed

BATCH = 6
WINDOW = 12  # patches; the edge decoder is local, so it learns as well from a part of each view


def run_round(round: Round, minutes: float) -> Trained:
    examples = [with_arms(example) for source in SOURCES for example in prepared(source, round)]
    model, file = Parser(), round.out / "model.safetensors"
    if is_tuning := file.exists():
        model.load_state_dict(load_file(file))

    def batch_loss() -> Tensor:
        batch = random_batch(examples, BATCH)
        coarse = model(batch["features"].float(), ROWS)
        labels = batch["labels"].long()
        parts = functional.one_hot(labels, UNKNOWN + 1).permute(0, 3, 1, 2).bool()
        allowed, has_dress = parts[:, :-1] | parts[:, -1:], parts[:, Part.DRESS].any((1, 2))
        batch["arms"] = batch["arms"].repeat_interleave(2, 1).repeat_interleave(2, 2)

        def loss(logits: Tensor, area: tuple[slice, slice]) -> Tensor:
            return parts_loss(logits, allowed[..., *area], has_dress) + 0.7 * _arm_loss(
                logits[:, Map.ARMS], batch["arms"][..., *area], batch
            )

        top, left = int(torch.randint(ROWS - WINDOW + 1, ())), int(torch.randint(2, COLUMNS - WINDOW - 1, ()))

        def window(cell: int) -> tuple[slice, slice]:
            return slice(top * cell, (top + WINDOW) * cell), slice(left * cell, (left + WINDOW) * cell)

        pictures = batch["pixels"].permute(0, 3, 1, 2)[..., *window(CELL)] / 127.5 - 1
        # Features are fixed, but the pixels can vary, so that edges are found at any contrast.
        pictures = pictures * torch.empty_like(pictures[:, :, :1, :1]).uniform_(0.85, 1.15)
        fine = model.edges(pictures, coarse.parts[..., *window(1)], coarse.context[..., *window(1)])
        every_fourth = slice(2, None, 4)
        return (
            loss(functional.interpolate(coarse.parts, scale_factor=2, mode="bilinear"), (every_fourth, every_fourth))
            + loss(fine, window(CELL // 2))
            + 0.1 * _joint_loss(coarse, batch["joints"])
            + 0.1 * functional.cross_entropy(coarse.kind, batch["kind"], label_smoothing=0.05)
        )

    def pictures() -> list[list[Pixels]]:
        batch = random_batch(examples, samples.COUNT)
        found = model(batch["features"].float(), ROWS).parts[:, : len(Part)].argmax(1)
        return [list(batch["pixels"].cpu().numpy()), samples.coloured(found), samples.coloured(batch["labels"])]

    schedule = Timed(minutes, 5e-4 if is_tuning else 1.5e-3)
    history = train(Lesson(model, batch_loss, schedule, pictures, with_muon=True), round)
    fit_probes(model, examples)
    round.out.mkdir(parents=True, exist_ok=True)
    save_file(model.half().state_dict(), file)
    return Trained(round.out, history, len(examples))


def _arm_loss(logits: Tensor, arms: Tensor, batch: Example) -> Tensor:
    known = batch["joints"].isfinite().all((1, 2))
    return functional.binary_cross_entropy_with_logits(logits, arms.float(), known[:, None, None].float())


def _joint_loss(coarse: Coarse, joints: Tensor) -> Tensor:
    known = joints.isfinite().all(2)
    joints = joints.nan_to_num()
    nearest_in_frame = joints.clamp(min=0).minimum(joints.new_tensor([COLUMNS, ROWS]))
    distances = (patch_centres(ROWS, COLUMNS).to(joints) - nearest_in_frame[:, :, None]).square().sum(3)
    spread = functional.cross_entropy(coarse.joint_maps.mT, (-distances / 2).softmax(2).mT, reduction="none")
    # A joint far outside the frame can only be guessed.
    weight = known / (1 + (joints - nearest_in_frame).norm(dim=2))
    return (weight * (0.5 * spread + (coarse.joints - joints).norm(dim=2))).mean()
