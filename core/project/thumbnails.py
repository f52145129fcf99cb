"""Small copies of photos and results, kept in the project's cache."""

from collections.abc import Mapping
from contextlib import suppress

from core.arrays import Pixels, shrink
from core.errors import DiskError, StudioError
from core.files import replacing
from core.images import encode_image, load_photo
from core.project.results import Result
from core.project.store import Entry, Project
from core.review.touch_up import final_pixels

SIDE = 400


def thumbnail(project: Project, item: Entry | Result, entries: Mapping[str, Entry]) -> Pixels:
    path = project.folder / "cache" / "thumbnails" / f"{item.picture_key}.jpg"
    with suppress(StudioError):
        return load_photo(path).pixels
    if isinstance(item, Result):
        pixels = shrink(final_pixels(project, item, entries), SIDE)
    else:
        pixels = load_photo(item.path, SIDE).pixels
        if not item.is_as_added():
            return pixels
    with suppress(DiskError), replacing(path) as file:
        encode_image(file, ".jpg", pixels, quality=82, subsampling=2)
    return pixels
