"""The resumable training loop that every model shares."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from core.device import best_device, mixed_precision
from core.files import replacing

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 120
WARMUP_STEPS = 50
COOLDOWN_SHARE = 0.5


@dataclass(frozen=True)
class Round:
    """One round of training. The same round, started again, goes on from its checkpoint."""

    data: Path  # laid out as docs/training.md describes
    out: Path  # the weights folder; weights already there are the starting point
    work: Path  # prepared examples and checkpoints
    minutes: float


def train(
    model: nn.Module, batch_loss: Callable[[], Tensor], checkpoint: Path, minutes: float, learning_rate: float
) -> None:
    """Minimise `batch_loss` until `minutes` are spent, counting those in the checkpoint."""
    model.to(device=best_device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = _Optimiser(model)
    step, seconds = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=best_device())
        model.load_state_dict(saved["model"])
        for part, state in zip(optimiser.parts, saved["optimiser"], strict=True):
            part.load_state_dict(state)
        step, seconds = saved["step"], saved["seconds"]
        log.info("Resuming at step %d.", step)
    torch.manual_seed(step)
    torch.set_flush_denormal(True)  # tiny gradients otherwise slow a CPU several times over
    while seconds < minutes * 60:
        losses = []
        start, stop = time.monotonic() - seconds, min(seconds + CHECKPOINT_SECONDS, minutes * 60)
        while seconds < stop:
            step += 1
            with mixed_precision():
                loss = batch_loss()
            loss.backward()
            remaining = 1 - seconds / (minutes * 60)
            optimiser.step(learning_rate * min(1, step / WARMUP_STEPS, remaining / COOLDOWN_SHARE))
            losses.append(loss.item())
            seconds = time.monotonic() - start
        states = [part.state_dict() for part in optimiser.parts]
        with replacing(checkpoint) as file:
            torch.save({"model": model.state_dict(), "optimiser": states, "step": step, "seconds": seconds}, file)
        log.info("Step %d, %.1f of %g minutes, loss %.4f.", step, seconds / 60, minutes, sum(losses) / len(losses))
    model.to(device="cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


class _Optimiser:
    """Muon for the hidden layers, which needs far fewer steps on a small budget, and AdamW for the rest."""

    def __init__(self, model: nn.Module) -> None:
        self.model = model
        self.hidden = [p for p in model.parameters() if p.ndim in (2, 4) and min(p.shape[:2]) >= 24]
        hidden_ids = {id(p) for p in self.hidden}
        # Muon takes matrices only, so it is given views that share each kernel's memory.
        self.views = [_as_matrix(p.data) for p in self.hidden]
        self.parts = (
            torch.optim.Muon(self.views, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW([p for p in model.parameters() if id(p) not in hidden_ids], weight_decay=0),
        )

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        for parameter, view in zip(self.hidden, self.views, strict=True):
            view.grad = None if parameter.grad is None else _as_matrix(parameter.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()
        self.model.zero_grad()


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)
