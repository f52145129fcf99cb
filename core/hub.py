"""Models that are downloaded once and then read from the Hugging Face cache."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import Cancelled, StudioError


@dataclass(frozen=True)
class HubModel:
    repository: str
    files: tuple[str, ...]
    megabytes: int
    licence: str = ""
    purpose: str = "Finding clothes"  # starts a sentence


DINO = HubModel("facebook/dinov2-small", ("config.json", "model.safetensors"), 88, "Apache-2.0")
SAM = HubModel("facebook/sam-vit-base", ("config.json", "model.safetensors"), 375, "Apache-2.0", "Click to select")


def is_fetched(model: HubModel) -> bool:
    return all(_cached(model, name) for name in model.files)


def fetch(model: HubModel, on_progress: Callable[[float], None] | None = None) -> Path:
    """The model's folder. Only a missing file touches the network; progress goes to the terminal by default."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    bar = on_progress and reporting_bar(lambda count: on_progress(min(1.0, count / (model.megabytes * 1e6))))
    for name in model.files:
        path = _cached(model, name)
        if path is None:
            try:
                get_hf_file_metadata(hf_hub_url(model.repository, name))  # offline, a download retries for 25 s
                path = hf_hub_download(model.repository, name, tqdm_class=bar)
            except Cancelled:
                raise
            except Exception as error:  # the Hub's client and its transport share no error type
                raise StudioError(
                    f"{model.purpose} needs {model.repository} ({model.megabytes} MB, fetched once), "
                    "which could not be downloaded: check the internet connection, then try again."
                ) from error
    return Path(str(path)).parent


def reporting_bar(on_bytes: Callable[[int], None]) -> Any:
    """A class for the Hub's client to use in place of its progress bar."""
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, count: int) -> None:
            self.n += count
            on_bytes(self.n)

    return Reporter


def _cached(model: HubModel, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model.repository, name)
    return path if isinstance(path, str) else None
