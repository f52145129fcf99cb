"""Finds a backbone by name. Nothing here downloads."""

import json
from pathlib import Path

import resources
from core.diffusion.prompts import STORED_PROMPTS_FILE
from core.errors import StudioError
from core.folders import data_folder

PAINT_BY_EXAMPLE = "paint-by-example"
HUB_NAMES = {
    "sdxl": "stabilityai/stable-diffusion-xl-base-1.0",
    "sd15": "stable-diffusion-v1-5/stable-diffusion-v1-5",
    PAINT_BY_EXAMPLE: "Fantasy-Studio/Paint-by-Example",
}
INDEX_FILE = "model_index.json"
DETAIL_FOLDER = "detail"  # in a compact backbone
ENCODER_FOLDER = "encoder"
RECORD_FILE = "detail.json"  # marks a large backbone that was trained for the detail engine
_CHECKPOINT_SUFFIXES = (".safetensors", ".ckpt")


class NotDownloaded(StudioError):
    def __init__(self, repository: str) -> None:
        super().__init__(
            f"The backbone {repository} has not been downloaded: choose it under Advanced in the studio, "
            "or run this in a terminal to be offered it."
        )
        self.repository = repository


def backbone_path(name: str) -> Path:
    """A folder or a checkpoint file. `name` is compact, a key of HUB_NAMES, a path or a Hub id."""
    if name == "compact":
        return resources.WEIGHTS / "compact"
    path = Path(name)
    if name and name not in HUB_NAMES and (path.is_dir() or (path.is_file() and path.suffix in _CHECKPOINT_SUFFIXES)):
        return path
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    repository = HUB_NAMES.get(name, name)
    try:
        if repository.count("/") != 1 or path.suffix in _CHECKPOINT_SUFFIXES:
            raise HFValidationError
        cached = try_to_load_from_cache(repository, INDEX_FILE)
    except HFValidationError:
        known = ", ".join(HUB_NAMES)
        raise StudioError(
            f"The backbone {name} is not compact, {known}, a folder, a checkpoint file or a Hub id."
        ) from None
    if (download_folder(repository) / INDEX_FILE).exists():
        return download_folder(repository)
    if isinstance(cached, str) and _is_whole(Path(cached)):
        return Path(cached).parent  # another program has it already
    raise NotDownloaded(repository)


def _is_whole(index: Path) -> bool:
    """Another program may have fetched only some of the networks."""
    listed = json.loads(index.read_bytes())
    networks = (
        name
        for name in ("unet", "vae", "text_encoder", "text_encoder_2", "image_encoder")
        if listed.get(name, [None])[0]
    )
    return all(
        any(path.suffix in (".safetensors", ".bin") for path in (index.parent / name).glob("*")) for name in networks
    )


def backbone_files(name: str) -> list[Path]:
    path = backbone_path(name)
    return list(path.rglob("*")) if path.is_dir() else [path]


def is_compact(name: str) -> bool:
    return name == "compact" or _holds(name, STORED_PROMPTS_FILE) or _holds(name, DETAIL_FOLDER)


def is_trained_for_detail(name: str) -> bool:
    return _holds(name, RECORD_FILE)


def _holds(name: str, entry: str) -> bool:
    return name not in HUB_NAMES and (Path(name) / entry).exists()


def download_folder(repository: str) -> Path:
    return data_folder() / "backbones" / repository.replace("/", "--")
