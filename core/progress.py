"""How a long job says where it is, and how it turned out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

# Takes what is happening, how many are done, and of how many. It stops the job by raising Cancelled.
Report = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Outcome:
    summary: str
    problems: list[str]  # a sentence for each item that failed

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.problems])


def quietly(text: str, done: int, total: int) -> None:
    pass


def counting(report: Report, text: str, items: Sequence[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        report(f"{text} {done + 1:,} of {len(items):,}", done, len(items))
        yield item


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
