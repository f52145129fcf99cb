"""The training loop that every model shares: seeded, resumable, and run by accelerate on one device or several."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast
from torch import Tensor, nn

from core.arrays import Pixels
from core.device import best_device, mixed_precision
from core.errors import StudioError
from core.files import replacing
from core.progress import Report, quietly
from core.training.optimiser import Optimiser
from core.training.samples import save_sheet
from core.training.schedules import Schedule

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Round:
    """One round of training. The same round, started again, goes on from its checkpoint."""

    name: str
    data: Path  # laid out as docs/training.md describes
    out: Path  # the weights folder; weights already there are the starting point
    work: Path  # prepared examples, the checkpoint and sample pictures
    seed: int = 0
    report: Report = quietly

    @property
    def checkpoint(self) -> Path:
        return self.work / f"{self.name}.pt"


@dataclass(frozen=True)
class Lesson:
    """What a trainer gives the loop."""

    model: nn.Module
    batch_loss: Callable[[], Tensor]  # draws its batch with torch's generator, or with `numpy_random`
    schedule: Schedule
    samples: Callable[[], list[list[Pixels]]] = list  # rows of pictures that show how the model does
    with_muon: bool = False
    averaging: float = 0  # the decay of a moving average of the weights, which the model ends as
    after_step: Callable[[], None] = lambda: None


@dataclass
class History:
    seconds: float = 0
    losses: list[float] = field(default_factory=list)  # one for each step

    @property
    def steps(self) -> int:
        return len(self.losses)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Tiny gradients otherwise slow a CPU several times over."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
def train(lesson: Lesson, round: Round | None = None) -> History:
    """Minimises the loss to the schedule's end. Without a `round`, it writes nothing."""
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    model, schedule = lesson.model, lesson.schedule
    model.to(device=best_device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    learner = _Learner(lesson)
    if round and round.checkpoint.exists():
        learner.restore(round.checkpoint)
        log.info("Resuming at step %d.", learner.history.steps)
    loss_of_batch, history = accelerator.prepare_model(_BatchLoss(lesson)), learner.history
    saved_steps, due = history.steps, history.seconds + CHECKPOINT_SECONDS
    while (done := schedule.progress(history.steps, history.seconds)) < 1:
        start, entropy = time.monotonic(), (round.seed if round else 0, history.steps, accelerator.process_index)
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        with mixed_precision():
            loss = loss_of_batch()
        accelerator.backward(loss)
        learner.step(accelerator.reduce(loss.detach(), "mean").item())
        # Every process must end on the same step, so all go by the first one's clock.
        history.seconds += broadcast(loss.new_tensor(time.monotonic() - start, dtype=torch.float32)).item()
        if not round or not accelerator.is_main_process:
            continue
        round.report(f"Step {history.steps:,}, loss {fmean(history.losses[-50:]):.4f}", int(1000 * done), 1000)
        done = schedule.progress(history.steps, history.seconds)
        if done >= 1 or history.seconds > due:
            start = time.monotonic()
            learner.save(round.checkpoint)
            _save_samples(lesson, round.work / f"{round.name}-samples" / f"{history.steps:07}.jpg")
            figures = history.steps, history.seconds / 60, min(100, 100 * done), fmean(history.losses[saved_steps:])
            log.info("Step %d, %.1f minutes, %.0f%% done, loss %.4f.", *figures)
            # A large model's checkpoint is 14 GB, so it is written less often.
            saved_steps, due = (
                history.steps,
                history.seconds + CHECKPOINT_SECONDS * max(1, (time.monotonic() - start) / 6),
            )
    learner.take_average()
    model.to(device="cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    accelerator.end_training()
    if not accelerator.is_main_process:
        raise SystemExit  # the first process alone writes the weights
    return history


def numpy_random() -> np.random.Generator:
    """Follows torch's generator, which the loop seeds."""
    return np.random.default_rng(int(torch.randint(2**62, ())))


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


class _BatchLoss(nn.Module):
    """Gradients are shared between processes only for what runs inside a module's `forward`."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.model, self._batch_loss = lesson.model, lesson.batch_loss

    def forward(self) -> Tensor:
        return self._batch_loss()


class _Learner:
    """All that a checkpoint holds."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson, self._optimiser, self.history = lesson, Optimiser(lesson.model, lesson.with_muon), History()
        self._averaged = [each.data for each in lesson.model.parameters() if each.requires_grad and lesson.averaging]
        self._averages = [weight.clone() for weight in self._averaged]

    def step(self, loss: float) -> None:
        lesson, history = self._lesson, self.history
        if not np.isfinite(loss):
            raise StudioError(f"The loss overflowed at step {history.steps + 1:,}: try a lower learning rate.")
        history.losses.append(loss)
        self._optimiser.step(lesson.schedule.rate(history.steps, history.seconds))
        decay = min(lesson.averaging, history.steps / (history.steps + 9))  # or a short round would stay at its start
        for average, weight in zip(self._averages, self._averaged, strict=True):
            average.lerp_(weight, 1 - decay)
        lesson.after_step()

    def take_average(self) -> None:
        for average, weight in zip(self._averages, self._averaged, strict=True):
            weight.copy_(average)

    def save(self, checkpoint: Path) -> None:
        state = {"model": self._lesson.model.state_dict(), "optimiser": self._optimiser.state()}
        with replacing(checkpoint) as file:
            torch.save(state | {"averages": self._averages, "history": vars(self.history)}, file)

    def restore(self, checkpoint: Path) -> None:
        try:
            saved = torch.load(checkpoint, map_location=best_device())
            self._lesson.model.load_state_dict(saved["model"])
            self._optimiser.restore(saved["optimiser"])
            for average, each in zip(self._averages, saved["averages"], strict=True):
                average.copy_(each)
            self.history = History(**saved["history"])
        except (RuntimeError, KeyError, TypeError, ValueError) as error:
            raise StudioError(f"{checkpoint} is from another kind of round: delete it to start this one.") from error


@torch.no_grad()
def _save_samples(lesson: Lesson, path: Path) -> None:
    lesson.model.eval()
    torch.manual_seed(0)  # the same examples each time
    if rows := lesson.samples():
        save_sheet(rows, path)
    lesson.model.train()
