"""A request's whole way: fit, engine, finish."""

from collections.abc import Callable, Generator
from importlib import import_module
from threading import Event

from core.arrays import Pixels
from core.engines.finish import finish, unfinished
from core.engines.instant import instant
from core.engines.interface import Engine, Step
from core.errors import Cancelled
from core.fit.draft import draft_outfit
from core.request import Request
from core.settings import EngineName


def try_on(request: Request, cancel: Event | None = None) -> Generator[Step, None, Pixels]:
    """Yields after each of the engine's steps, and returns the result at the model photo's size."""
    draft = draft_outfit(request)
    steps = _engine(request.settings.engine)(request, draft)
    while not (cancel and cancel.is_set()):
        try:
            yield next(steps)
        except StopIteration as done:
            return (finish if request.settings.finish else unfinished)(draft, done.value)
    raise Cancelled


def run_to_end(steps: Generator[Step, None, Pixels], on_step: Callable[[Step], None] | None = None) -> Pixels:
    while isinstance(outcome := advance(steps), Step):
        if on_step:
            on_step(outcome)
    return outcome


def advance(steps: Generator[Step, None, Pixels]) -> Step | Pixels:
    """The next step, or the result."""
    try:
        return next(steps)
    except StopIteration as done:
        return done.value


def _engine(name: EngineName) -> Engine:
    if name is EngineName.INSTANT:
        return instant
    return getattr(import_module(f"core.engines.{name}"), name)  # imports diffusers, which takes seconds
