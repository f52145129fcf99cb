"""A project's predictions: the weights that it uses, and a cache, so that a photo opens again without waiting."""

from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from safetensors import SafetensorError, safe_open

from core.files import replacing
from core.images import Photo
from core.masks.parts import PARSING_VERSION, Category, Parsing
from core.masks.predict import Weights, parse, shipped_weights
from core.project.store import Project
from core.settings import PredictorName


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

    def cached(self, digest: str) -> Parsing | None:
        try:
            with self._path(digest).open("rb") as file, np.load(file) as saved:
                kind, arrays = str(saved["kind"]), (saved["labels"], saved["arms"], saved["joints"])
                return Parsing(
                    Category(kind) if kind else None, *arrays, tuple(saved["confidences"].tolist()), saved["inside"]
                )
        except (OSError, ValueError, EOFError, BadZipFile):
            return None  # it is predicted again

    def keep(self, digest: str, parsing: Parsing) -> None:
        """What `light` found is not kept, so that `accurate` takes over as soon as it can."""
        if parsing.predictor is PredictorName.ACCURATE:
            with replacing(self._path(digest)) as file:
                fields: dict[str, Any] = asdict(parsing) | {"kind": str(parsing.kind or "")}
                np.savez_compressed(file, **fields)

    def parsing(self, digest: str, photo: Photo, predictor: PredictorName) -> Parsing:
        if (parsing := self.cached(digest)) is None:
            self.keep(digest, parsing := parse(photo, predictor, self.weights))
        return parsing

    def _path(self, digest: str) -> Path:
        return self._folder / f"{digest}-{PARSING_VERSION}-{self.weights.digest[:12]}.npz"
