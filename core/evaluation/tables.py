"""Measures the product on VITON-HD or DressCode, as DiffusionTrend's Tables 2, 3 and 4 do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from core.arrays import Pixels, resize
from core.cases import CaseReader
from core.datasets import Sample, Split, read_samples
from core.engines.recipe import PAPER, recipe_for
from core.errors import StudioError
from core.evaluation.metrics import Metrics
from core.images import load_labels, load_photo
from core.masks.layers import parts_of, worn_mask
from core.masks.predict import best_predictor, parse
from core.pipeline import run_to_end, try_on
from core.progress import Report, counting
from core.settings import PredictorName, Settings

SWEEP = (*((t1, 15) for t1 in (50, 45, 40, 35, 30, 25)), *((40, t2) for t2 in (25, 20, 10, 5, 0)))  # of 50 steps
TILE = (192, 256)
_SHEET_ROWS = 8


@dataclass(frozen=True)
class Row:
    labels: tuple[str, ...]
    counts: tuple[int, ...]  # of the photos that the figures come from
    figures: dict[str, float]


class Evaluation:
    def __init__(self, root: Path, limit: int | None, report: Report) -> None:
        """`limit` is for each group of the data set."""
        self._samples = {
            split: {
                name: list(group)[:limit] for name, group in groupby(read_samples(root, split), lambda each: each.group)
            }
            for split in (Split.PAIRED, Split.UNPAIRED)
        }
        self.problems: dict[str, None] = {}  # in order, each once
        self.tiles: list[list[Pixels]] = []  # model, garment and result
        self.metrics, self._reader, self._report = Metrics(), CaseReader(lambda _: None), report

    def pictures(self, settings: Settings) -> Iterator[Row]:
        for group in self._samples[Split.PAIRED]:
            yield self._row((group,), [group], settings, is_shown=True)

    def sweep(self, settings: Settings) -> Iterator[Row]:
        """With fewer steps than the paper's, t1 and t2 keep their shares."""
        steps = recipe_for(settings).steps
        for times in SWEEP:
            t1, t2 = (round(each * steps / PAPER.steps) for each in times)
            swept = replace(settings, t1=max(1, t1), t2=t2)
            yield self._row(tuple(map(str, times)), self._samples[Split.PAIRED], swept, is_shown=False)

    def masks(self) -> Iterator[Row]:
        for predictor in dict.fromkeys([best_predictor(self.problems.setdefault), PredictorName.LIGHT]):
            for group, samples in self._samples[Split.PAIRED].items():
                found = (self._overlap(sample, predictor) for sample in counting(self._report, "Masks:", samples))
                overlaps = np.array([each for each in found if each is not None])
                scores = {"IoU": overlaps, "Dice": 2 * overlaps / (1 + overlaps)} if len(overlaps) else {}
                yield Row((group, predictor), (len(overlaps),), {name: each.mean() for name, each in scores.items()})

    def _row(self, labels: tuple[str, ...], groups: Iterable[str], settings: Settings, is_shown: bool) -> Row:
        for split, add in ((Split.PAIRED, self.metrics.add_paired), (Split.UNPAIRED, self.metrics.add_unpaired)):
            for group in groups:
                samples = self._samples[split].get(group, [])
                if split is Split.UNPAIRED and not self.metrics.needs_unpaired:
                    samples = samples[: _SHEET_ROWS * is_shown]
                for index, sample in enumerate(counting(self._report, f"{' '.join(labels)}, {split}:", samples)):
                    try:
                        request = self._reader.request(sample.case, settings)
                        result = run_to_end(try_on(request))
                    except StudioError as error:
                        self.problems.setdefault(str(error))
                        continue
                    add(result, request.model.photo.pixels)
                    if is_shown and index < _SHEET_ROWS:
                        shown = (request.model.photo.pixels, request.outfit[0].garment.photo.pixels, result)
                        self.tiles.append([resize(each, TILE) for each in shown])
        return Row(labels, self.metrics.counts, self.metrics.take())

    def _overlap(self, sample: Sample, predictor: PredictorName) -> float | None:
        try:
            photo = load_photo(sample.case.model)
            truth = np.isin(load_labels(sample.labels, photo.size), sample.worn_labels)
        except StudioError as error:
            self.problems.setdefault(str(error))
            return None
        parsing = parse(photo, predictor)
        mask = worn_mask(photo, parsing, *parts_of(parsing, sample.case.category or parsing.main_category)) > 127
        return float((mask & truth).sum() / (mask | truth).sum()) if truth.any() else None
