"""Selects a thing from clicks on it, with Segment Anything: a photo is embedded once, and each click is quick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from core.arrays import Floats, Mask, Pixels, Point, Size, resize, size_of, to_bytes
from core.hub import SAM, fetch
from core.masks.regions import touching, without_specks

_SIDE = 1024  # the network sees the photo in the top left of a square
_CELLS = 64  # a side, in its embedding
_GRID = 256  # a side, in its answer
_MEAN, _SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_OFF_PHOTO = -10
_SPECK_SHARE = 0.02
_LEVELS_PER_LOGIT = 12


class Click(NamedTuple):
    point: Point
    inside: bool


@dataclass(frozen=True, eq=False)
class Embedding:
    photo_size: Size
    features: Floats  # (1, 256, 64, 64)


@dataclass(frozen=True, eq=False)
class Selection:
    logits: Floats  # (_GRID, _GRID), positive inside

    def mask(self, size: Size) -> Mask:
        """0 or 255, at the photo's size or at another of its shape."""
        levels = to_bytes(127.5 + _LEVELS_PER_LOGIT * self.logits)  # a quarter of the memory and time of floats
        scale = max(size) / _GRID
        columns, rows = (min(_GRID, math.ceil(side / scale)) for side in size)
        large = cv2.resize(levels[:rows, :columns], None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        return cv2.threshold(large[: size[1], : size[0]], 127, 255, cv2.THRESH_BINARY)[1]


def embed(pixels: Pixels) -> Embedding:
    """Takes seconds on a CPU."""
    import torch

    from core.device import best_device, mixed_precision

    size = size_of(pixels)
    width, height = (max(1, round(side * _SIDE / max(size))) for side in size)
    square = np.zeros((1, _SIDE, _SIDE, 3), np.float32)
    square[0, :height, :width] = (resize(pixels, (width, height)) - _MEAN) / _SPREAD
    with torch.inference_mode(), mixed_precision():
        features = _network().get_image_embeddings(torch.tensor(square, device=best_device()).permute(0, 3, 1, 2))
    return Embedding(size, _cell_by_cell(features.float().cpu()).numpy())


def select(embedding: Embedding, clicks: Sequence[Click], earlier: Selection | None = None) -> Selection:
    """`earlier` is the answer to all but the last click, which the network then corrects. Runs on the CPU."""
    import torch

    points = np.array([click.point for click in clicks], np.float32) * _SIDE / max(embedding.photo_size)
    inside = np.array([click.inside for click in clicks])
    with torch.inference_mode():
        sparse, dense = _network().get_prompt_embeddings(
            input_points=torch.from_numpy(points - 0.5)[None, None],
            input_labels=torch.from_numpy(inside).long()[None, None],
            input_masks=earlier and torch.from_numpy(earlier.logits)[None, None],
        )
        # A lone click has three readings. The first tends to be the whole person, who is never what is meant.
        logits = _decode(embedding, sparse, dense, readings=(2, 3) if len(clicks) == 1 else (0,))
    return Selection(_tidy(logits, points * _GRID / _SIDE, inside))


def _tidy(logits: Floats, cells: Floats, inside: Floats) -> Floats:
    """Without specks and pinholes, other than those that were clicked."""
    columns, rows = np.clip(cells.astype(int), 0, _GRID - 1).T
    for sign, wanted in ((1, inside), (-1, ~inside)):
        area, clicked = sign * logits > 0, np.zeros(logits.shape, bool)
        clicked[rows[wanted], columns[wanted]] = True
        share = _SPECK_SHARE if sign > 0 else _SPECK_SHARE**2
        logits = np.where(area & ~without_specks(area, share) & ~touching(area, clicked), -logits, logits)
    return logits


def _decode(embedding: Embedding, sparse: Any, dense: Any, readings: tuple[int, ...]) -> Floats:
    """The decoder's own steps, without its copies of the features, and enlarging only the cells on the photo."""
    import torch

    decoder = _network().mask_decoder
    tokens = torch.cat([decoder.iou_token.weight, decoder.mask_tokens.weight, sparse[0, 0]])
    features = torch.from_numpy(embedding.features) + _cell_by_cell(dense)
    tokens, features = decoder.transformer(tokens[None, None], features, _positions(), None)
    scores = decoder.iou_prediction_head(tokens[0, 0, 0])
    best = max(readings, key=lambda reading: float(scores[reading]))
    columns, rows = (math.ceil(_CELLS * side / max(embedding.photo_size)) for side in embedding.photo_size)
    features = features.view(1, _CELLS, _CELLS, -1)[:, :rows, :columns].permute(0, 3, 1, 2)
    features = decoder.activation(decoder.upscale_layer_norm(decoder.upscale_conv1(_cell_by_cell(features))))
    features = decoder.activation(decoder.upscale_conv2(features))[0].permute(1, 2, 0)
    logits = (features @ decoder.output_hypernetworks_mlps[best](tokens[0, 0, 1 + best])).numpy()
    return np.pad(logits, [(0, _GRID - side) for side in logits.shape], constant_values=_OFF_PHOTO)


def _cell_by_cell(grid: Any) -> Any:
    """The same grid, in the order in memory that the decoder reads fastest."""
    return grid.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)


@cache
def _positions() -> Any:
    return _cell_by_cell(_network().get_image_wide_positional_embeddings())


@cache
def _network() -> Any:
    """Only the encoder goes to the device, so that clicks need not wait for a run."""
    from transformers import SamModel, logging

    from core.device import best_device

    logging.disable_progress_bar()
    network = SamModel.from_pretrained(fetch(SAM)).eval()
    network.vision_encoder.to(best_device())
    return network
