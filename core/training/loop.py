"""The resumable training loop that every model shares."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from core.device import best_device, has_fast_bfloat16, mixed_precision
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


@dataclass(frozen=True)
class Timed:
    """Warms up, holds its rate, and cools to nothing as the minutes run out."""

    minutes: float
    learning_rate: float

    def progress(self, step: int, seconds: float) -> float:
        return seconds / (60 * self.minutes)

    def rate(self, step: int, seconds: float) -> float:
        return self.learning_rate * min(1, step / WARMUP_STEPS, (1 - self.progress(step, seconds)) / COOLDOWN_SHARE)


@dataclass(frozen=True)
class Halving:
    """Plain Adam for a number of steps, its rate halved at intervals."""

    steps: int
    interval: float
    learning_rate: float

    def progress(self, step: int, seconds: float) -> float:
        return step / self.steps

    def rate(self, step: int, seconds: float) -> float:
        return self.learning_rate / 2 ** ((step - 1) // self.interval)


def train(
    model: nn.Module, batch_loss: Callable[[], Tensor], checkpoint: Path | None, schedule: Timed | Halving
) -> None:
    """Minimise `batch_loss` to the schedule's end, going on from the checkpoint if there is one."""
    model.to(device=best_device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # Muon computes in bfloat16: where that is emulated, it costs more than it saves.
    optimiser = _Optimiser(model, with_muon=isinstance(schedule, Timed) and has_fast_bfloat16())
    step, seconds = 0, 0.0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location=best_device())
        model.load_state_dict(saved["model"])
        if len(saved["optimiser"]) == len(optimiser.parts):  # another computer may have used another optimiser
            for part, state in zip(optimiser.parts, saved["optimiser"], strict=True):
                part.load_state_dict(state)
        step, seconds = saved["step"], saved["seconds"]
        log.info("Resuming at step %d.", step)
    torch.manual_seed(step)
    torch.set_flush_denormal(True)  # tiny gradients otherwise slow a CPU several times over
    while schedule.progress(step, seconds) < 1:
        losses = []
        start, stop = time.monotonic() - seconds, seconds + CHECKPOINT_SECONDS
        while seconds < stop and schedule.progress(step, seconds) < 1:
            step += 1
            with mixed_precision():
                loss = batch_loss()
            loss.backward()
            optimiser.step(schedule.rate(step, seconds))
            losses.append(loss.item())
            seconds = time.monotonic() - start
        if checkpoint:
            states = [part.state_dict() for part in optimiser.parts]
            with replacing(checkpoint) as file:
                torch.save({"model": model.state_dict(), "optimiser": states, "step": step, "seconds": seconds}, file)
        done = min(100, 100 * schedule.progress(step, seconds))
        log.info("Step %d, %.1f minutes, %.0f%% done, loss %.4f.", step, seconds / 60, done, sum(losses) / len(losses))
    model.to(device="cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


@torch.enable_grad()
def fit_linear(layer: nn.Linear, inputs: Tensor, classes: Tensor, penalty: float) -> None:
    """Logistic regression, run to convergence."""
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = nn.functional.cross_entropy(layer(inputs), classes) + penalty * layer.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)


class _Optimiser:
    """Muon for the hidden layers, which needs far fewer steps on a small budget, and Adam for the rest."""

    def __init__(self, model: nn.Module, with_muon: bool) -> None:
        self.model = model
        self.hidden = [p for p in model.parameters() if with_muon and p.ndim in (2, 4) and min(p.shape[:2]) >= 24]
        hidden_ids = {id(p) for p in self.hidden}
        # Muon takes matrices only, so it is given views that share each kernel's memory.
        self.views = [_as_matrix(p.data) for p in self.hidden]
        rest = [p for p in model.parameters() if id(p) not in hidden_ids]
        self.parts: list[torch.optim.Optimizer] = [torch.optim.Adam(rest)]
        if self.hidden:
            self.parts.append(torch.optim.Muon(self.views, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"))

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
