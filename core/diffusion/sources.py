"""Finds a backbone's folder by name. Nothing here downloads unasked."""

from pathlib import Path

import resources
from core.errors import StudioError

HUB_NAMES = {
    "sdxl": "stabilityai/stable-diffusion-xl-base-1.0",
    "sd15": "stable-diffusion-v1-5/stable-diffusion-v1-5",
}


class NotDownloaded(StudioError):
    def __init__(self, repository: str) -> None:
        super().__init__(f"The backbone {repository} has not been downloaded: run this in a terminal to be offered it.")
        self.repository = repository


def backbone_folder(name: str) -> Path:
    """`name` is compact, a key of HUB_NAMES, a folder or a Hub id."""
    if name == "compact":
        return resources.WEIGHTS / "compact"
    if name not in HUB_NAMES and Path(name).is_dir():
        return Path(name)
    from diffusers import DiffusionPipeline

    repository = HUB_NAMES.get(name, name)
    if repository.count("/") != 1:
        raise StudioError(f"The backbone {name} is not compact, {', '.join(HUB_NAMES)}, a folder or a Hub id.")
    try:
        return Path(DiffusionPipeline.download(repository, local_files_only=True))
    except (OSError, ValueError) as error:
        raise NotDownloaded(repository) from error


def download_backbone(repository: str) -> None:
    from diffusers import DiffusionPipeline

    try:
        DiffusionPipeline.download(repository)
    except (OSError, ValueError) as error:
        raise StudioError(f"{repository} could not be downloaded: check its name and the connection.") from error
