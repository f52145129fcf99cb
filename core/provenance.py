"""What a picture depends on besides its photos and masks: the settings, this code and the weights."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

import resources
from core.diffusion.sources import backbone_files
from core.files import file_digest, file_stamp
from core.settings import EngineName, Settings

_LARGE_FILE = 100_000_000  # bytes; a downloaded backbone is too large to read for its digest


def settings_to_json(settings: Settings) -> str:
    return json.dumps(asdict(settings), sort_keys=True)


def settings_from_json(text: str) -> Settings:
    """A field that did not exist when the text was written takes its default."""
    from pydantic import TypeAdapter  # slow to import

    return TypeAdapter(Settings).validate_json(text)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def maker_digest(settings: Settings) -> str:
    """Stands for the code and all the weights that these settings use."""
    if settings.engine is EngineName.INSTANT or settings.backbone == Settings.backbone:
        return product_digest()
    return digest_of(product_digest(), files_digest(backbone_files(settings.backbone)))


def device_name() -> str:
    from core.device import best_device  # imports torch

    return best_device().type


@cache
def product_digest() -> str:
    return files_digest([*Path(__file__).parent.rglob("*.py"), *resources.WEIGHTS.rglob("*")])


def files_digest(paths: Iterable[Path]) -> str:
    files = (path for path in sorted(paths) if path.is_file())
    return digest_of([(file_stamp if path.stat().st_size > _LARGE_FILE else file_digest)(path) for path in files])
