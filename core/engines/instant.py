"""The engine whose picture is the draft."""

from collections.abc import Generator

from core.arrays import Box
from core.engines.interface import Picture, Step
from core.fit.draft import Draft
from core.request import Request


def instant(request: Request, draft: Draft) -> Generator[Step, None, Picture]:
    picture = Picture(draft.pixels, Box(0, 0, *request.model.photo.size))
    yield Step(1, 1, picture)
    return picture
