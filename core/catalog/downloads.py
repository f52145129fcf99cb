"""Fetches the images that a product list gives only as URLs."""

import asyncio
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from core.catalog.products import Product
from core.errors import StudioError
from core.files import replacing, safe_stem
from core.images import PHOTO_SUFFIXES, photo_size
from core.provenance import digest_of

MAX_MEGABYTES = 50
MAX_SECONDS = 60.0
_PATIENCE = 0.2  # seconds between two calls of `waiting`


def download(product: Product, project_folder: Path, waiting: Callable[[], None]) -> Path:
    """Into the project, once. `waiting` is called meanwhile, and can stop it by raising."""
    name = PurePosixPath(product.file_name)
    suffix = name.suffix.lower() if name.suffix.lower() in PHOTO_SUFFIXES else ".jpg"
    stem = safe_stem(name.stem or product.label)
    path = project_folder / "photos" / digest_of(product.image)[:12] / f"{stem}{suffix}"
    if not path.exists():
        content = asyncio.run(_watched(product.image, waiting))
        with replacing(path) as file:
            file.write(content)
    try:
        photo_size(path)
    except StudioError:
        path.unlink()
        raise StudioError(f"{product.image} is not a picture, or is damaged.") from None
    return path


async def _watched(url: str, waiting: Callable[[], None]) -> bytes:
    fetching = asyncio.ensure_future(_fetch(url))
    while not fetching.done():
        waiting()
        await asyncio.wait([fetching], timeout=_PATIENCE)
    return fetching.result()


async def _fetch(url: str) -> bytes:
    import httpx2  # slow to import, and seldom needed

    content = bytearray()
    try:
        # The client's own limits are for each read, which a server can go on satisfying for ever.
        async with (
            asyncio.timeout(MAX_SECONDS),
            httpx2.AsyncClient(follow_redirects=True, timeout=None, headers={"Accept-Encoding": "identity"}) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                raise StudioError(f"{url} answered {response.status_code} {response.reason_phrase}.")
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > MAX_MEGABYTES * 1e6:
                    raise StudioError(f"{url} is larger than {MAX_MEGABYTES} MB.")
    except TimeoutError:
        raise StudioError(f"{url} took longer than {MAX_SECONDS:g} seconds.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise StudioError(
            f"{url} could not be downloaded: {str(error).rstrip('.') or 'the connection broke'}."
        ) from error
    return bytes(content)
