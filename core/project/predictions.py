"""A project's predictions: the weights that it uses, and a cache, so that a photo opens again without waiting."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from safetensors import SafetensorError, safe_open

from core.errors import DiskError
from core.files import replacing
from core.images import Photo
from core.masks.parts import PARSING_VERSION, Category, Parsing
from core.masks.predict import Weights, parse, shipped_weights
from core.project.store import Project
from core.settings import PredictorName

Parse = Callable[[str, Photo], Parsing]  # takes a key for the cache, such as the photo's digest


def write_parsing(path: Path, parsing: Parsing) -> None:
    fields: dict[str, Any] = {name: value for name, value in asdict(parsing).items() if value is not None}
    fields |= {"kind": str(parsing.kind or ""), "predictor": str(parsing.predictor)}
    with replacing(path) as file:
        np.savez_compressed(file, **fields)


def read_parsing(path: Path) -> Parsing | None:
    """None if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            fields: dict[str, Any] = dict(saved)
    except (OSError, ValueError, EOFError, BadZipFile, zlib.error):
        return None
    kind, predictor = str(fields["kind"]), PredictorName(str(fields["predictor"]))
    confidences = tuple(fields["confidences"].tolist())
    fields |= {"kind": Category(kind) if kind else None, "predictor": predictor, "confidences": confidences}
    return Parsing(**fields)


def learnt_weights_path(project: Project) -> Path:
    """Named after the shipped weights that they were tuned from: a release with better ones starts afresh."""
    return project.folder / "learnt" / f"{shipped_weights().digest[:12]}.safetensors"


def forget_learnt(project: Project) -> None:
    learnt_weights_path(project).unlink(missing_ok=True)


class Predictions:
    def __init__(self, project: Project) -> None:
        learnt = learnt_weights_path(project)
        self.weights, self.taught, self.problem = shipped_weights(), set[str](), ""  # taught: digests of photos
        if learnt.exists():
            try:
                with safe_open(learnt, "numpy") as file:
                    self.taught = set((file.metadata() or {}).get("taught", "").split())
                self.weights = Weights.at(learnt)
            except (OSError, SafetensorError):
                self.problem = f"{learnt} is damaged, so what this project learnt is not used: let it learn again."
        self._folder = project.folder / "cache"
        self.parser = f"{PARSING_VERSION}-{self.weights.digest[:12]}"

    def cached(self, digest: str) -> Parsing | None:
        return read_parsing(self._path(digest))

    def parsing(self, digest: str, photo: Photo, predictor: Callable[[], PredictorName]) -> Parsing:
        """`predictor` is called only if the cache has nothing, since choosing one can take a download."""
        return self.cached(digest) or self.predict(digest, photo, predictor())

    def keep(self, digest: str, parsing: Parsing) -> None:
        """What `light` found is not kept, so that `accurate` takes over as soon as it can."""
        if parsing.predictor is PredictorName.ACCURATE:
            with suppress(DiskError):  # it is predicted again
                write_parsing(self._path(digest), parsing)

    def predict(self, digest: str, photo: Photo, predictor: PredictorName) -> Parsing:
        self.keep(digest, parsing := parse(photo, predictor, self.weights))
        return parsing

    def _path(self, digest: str) -> Path:
        return self._folder / f"{digest}-{self.parser}.npz"
