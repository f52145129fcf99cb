"""Keeps parsings in the project's cache, so that a photo opens again without waiting for the networks."""

from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

import resources
from core.files import file_digest, replacing
from core.masks.parts import PARSING_VERSION, Category, Parsing
from core.project.store import Project


def cached_parsing(project: Project, digest: str) -> Parsing | None:
    try:
        with _path(project, digest).open("rb") as file, np.load(file) as saved:
            kind = str(saved["kind"])
            return Parsing(Category(kind) if kind else None, saved["labels"], saved["arms"], saved["joints"])
    except (OSError, ValueError, EOFError, BadZipFile):
        return None  # it is predicted again


def cache_parsing(project: Project, digest: str, parsing: Parsing) -> None:
    with replacing(_path(project, digest)) as file:
        np.savez_compressed(
            file, kind=str(parsing.kind or ""), labels=parsing.labels, arms=parsing.arms, joints=parsing.joints
        )


def _path(project: Project, digest: str) -> Path:
    return project.folder / "cache" / f"{digest}-{_parser_key()}.npz"


@cache
def _parser_key() -> str:
    return f"{PARSING_VERSION}-{file_digest(resources.PARSER_WEIGHTS)[:12]}"
