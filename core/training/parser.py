"""Trains the parser."""

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from core.masks.network import CELL, Coarse, Parser, patch_centres
from core.masks.parts import Part
from core.training.arms import with_arms
from core.training.examples import Example, prepared, random_batch
from core.training.loop import Round, train
from core.training.parser_examples import COLUMNS, ROWS, garments, people, renderings, worn_garments

BATCH = 8
WINDOW = 12  # patches; the edge decoder is local, so it learns as well from a part of each view


def run_round(round: Round) -> None:
    sources = (people, garments, worn_garments, renderings)
    examples = [with_arms(example) for source in sources for example in prepared(source, round)]
    model, file = Parser(), round.out / "model.safetensors"
    if file.exists():
        model.load_state_dict(load_file(file))

    def batch_loss() -> Tensor:
        batch = random_batch(examples, BATCH)
        coarse = model(batch["features"].float(), ROWS)
        shares = functional.one_hot(batch["labels"][:, ::2, ::2].long(), len(Part)).permute(0, 3, 1, 2).float()
        return (
            functional.cross_entropy(coarse.parts[:, :-1], functional.avg_pool2d(shares, CELL // 4))
            + _arm_loss(coarse.parts[:, -1], functional.avg_pool2d(batch["arms"].float(), CELL // 4), batch)
            + _edge_loss(model, coarse, batch)
            + 0.1 * _joint_loss(coarse, batch["joints"])
            + 0.1 * functional.cross_entropy(coarse.kind, batch["kind"], label_smoothing=0.05)
        )

    train(model, batch_loss, round.work / "parser.pt", round.minutes, learning_rate=1.5e-3)
    round.out.mkdir(parents=True, exist_ok=True)
    save_file(model.half().state_dict(), file)


def _edge_loss(model: Parser, coarse: Coarse, batch: Example) -> Tensor:
    top, left = int(torch.randint(ROWS - WINDOW + 1, ())), int(torch.randint(2, COLUMNS - WINDOW - 1, ()))

    def window(values: Tensor, cell: int) -> Tensor:
        return values[..., top * cell : (top + WINDOW) * cell, left * cell : (left + WINDOW) * cell]

    pictures = window(batch["pixels"].permute(0, 3, 1, 2), CELL) / 127.5 - 1
    # Features are fixed, but the pixels can vary, so that edges are found at any contrast.
    pictures = pictures * torch.empty_like(pictures[:, :, :1, :1]).uniform_(0.85, 1.15)
    logits = model.edges(pictures, window(coarse.parts, 1), window(coarse.context, 1))
    parts_loss = functional.cross_entropy(logits[:, :-1], window(batch["labels"], CELL // 2).long())
    return parts_loss + _arm_loss(logits[:, -1, ::2, ::2], window(batch["arms"], CELL // 4).float(), batch)


def _arm_loss(logits: Tensor, arms: Tensor, batch: Example) -> Tensor:
    known = batch["joints"].isfinite().all((1, 2))
    return 0.7 * functional.binary_cross_entropy_with_logits(logits, arms, known[:, None, None].float())


def _joint_loss(coarse: Coarse, joints: Tensor) -> Tensor:
    known = joints.isfinite().all(2)
    joints = joints.nan_to_num()
    nearest_in_frame = joints.clamp(min=0).minimum(joints.new_tensor([COLUMNS, ROWS]))
    distances = (patch_centres(ROWS, COLUMNS).to(joints) - nearest_in_frame[:, :, None]).square().sum(3)
    spread = functional.cross_entropy(coarse.joint_maps.mT, (-distances / 2).softmax(2).mT, reduction="none")
    # A joint far outside the frame can only be guessed.
    weight = known / (1 + (joints - nearest_in_frame).norm(dim=2))
    return (weight * (0.5 * spread + (coarse.joints - joints).norm(dim=2))).mean()
