"""How long a round lasts, and its learning rate on the way."""

from dataclasses import dataclass

WARMUP_STEPS = 50
COOLDOWN_SHARE = 0.5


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
class Counted:
    """A number of steps, the rate halved at intervals or never."""

    steps: int
    learning_rate: float
    halving_interval: float = float("inf")

    def progress(self, step: int, seconds: float) -> float:
        return step / self.steps

    def rate(self, step: int, seconds: float) -> float:
        return self.learning_rate / 2 ** ((step - 1) // self.halving_interval)


Schedule = Timed | Counted


def by_minutes_or_epochs(minutes: float | None, epochs: int, batches: float, learning_rate: float) -> Schedule:
    """`batches` make one epoch."""
    return Timed(minutes, learning_rate) if minutes else Counted(max(1, round(epochs * batches)), learning_rate)
