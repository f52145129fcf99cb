"""How commands report."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import typer
from rich.console import Console
from rich.progress import Progress

from core.errors import DiskError, StudioError
from core.masks.predict import best_predictor
from core.progress import Outcome, Report, counting
from core.project.predictions import Parse, Predictions
from core.project.store import Project


def warn(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def progress() -> Iterator[Report]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda text, done, total: bar.update(task, description=text, completed=done, total=total or None)


@contextmanager
def log_beside_progress() -> Iterator[None]:
    """Inside `progress`, whose bar takes over the error stream."""
    handler = logging.StreamHandler()
    logging.getLogger("core").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("core").removeHandler(handler)


def parser_for(project: Project) -> Parse:
    """It downloads and loads nothing until it is used."""
    predictions, predictor = Predictions(project), cache(lambda: best_predictor(warn))
    if predictions.problem:
        warn(predictions.problem)
    return partial(predictions.parsing, predictor=predictor)


def conclude(outcome: Outcome) -> None:
    typer.echo(outcome.summary)
    do_all({}, outcome.problems)


def do_all(jobs: dict[str, Callable[[], None]], problems: list[str]) -> None:
    """Runs every job, whichever fail, unless it is the disk. Each key starts the sentence about its job's failure."""
    failures = len(problems)
    for problem in problems:
        warn(problem)
    with progress() as report:
        for failure, job in counting(report, "Working on", list(jobs.items())):
            try:
                job()
            except DiskError:
                raise
            except Exception as error:
                failures += 1
                warn(f"{failure}: {error if isinstance(error, StudioError) else f'an unexpected fault, {error!r}.'}")
    if failures:
        raise typer.Exit(1)
