"""How commands report."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import track

from core.errors import StudioError

T = TypeVar("T")


def warn(message: str) -> None:
    typer.echo(message, err=True)


def with_progress(items: Sequence[T]) -> Iterable[T]:
    console = Console(stderr=True)
    return track(items, "Working", console=console, transient=True, disable=not console.is_terminal)


def do_all(jobs: dict[str, Callable[[], None]], problems: list[str]) -> None:
    """Runs every job, whichever fail. Each key starts the sentence about its job's failure."""
    failures = len(problems)
    for problem in problems:
        warn(problem)
    for failure, job in with_progress(list(jobs.items())):
        try:
            job()
        except Exception as error:
            failures += 1
            warn(f"{failure}: {error if isinstance(error, StudioError) else f'an unexpected fault, {error!r}.'}")
    if failures:
        raise typer.Exit(1)
