"""The parser: a head on frozen DINOv2 features that finds parts, joints and the kind of photo in one pass."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Box, resize, size_of
from core.masks.features import WIDTH
from core.masks.parts import CLOTHES, KINDS, Category, Joint, Part


class Map(IntEnum):
    """The outputs that follow those of the parts."""

    ARMS = len(Part)  # sleeved or bare
    UPPER_IF_SEPARATES = auto()  # which cloth is a top, once the outfit is known to be separates
    UPPER_IF_DRESS = auto()  # which cloth is worn over the dress, once there is known to be one


MAPS = len(Part) + len(Map)
CELL = 16  # pixels of the edge decoder's picture for each patch
_CHANNELS = 192
_CONTEXT = 64
CLOTH_TYPES = 128
_OUTLINE_SIDE = 6


@dataclass(frozen=True)
class Coarse:
    parts: Tensor  # (B, MAPS, rows, columns) logits
    context: Tensor  # (B, _CONTEXT, rows, columns), for the edge decoder
    joint_maps: Tensor  # (B, len(Joint), rows * columns) logits
    joints: Tensor  # (B, len(Joint), 2) x and y, in patches
    kind: Tensor  # (B, len(KINDS)) logits


class Parser(nn.Module):
    known_cloth: Tensor  # unit vectors: the last layer's features of typical patches of cloth

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, _CHANNELS))
        self.local = nn.ModuleList(nn.Conv2d(_CHANNELS, _CHANNELS, 5, padding=2, groups=_CHANNELS) for _ in range(2))
        self.mix = nn.ModuleList(
            nn.TransformerEncoderLayer(_CHANNELS, 3, 2 * _CHANNELS, 0, "gelu", batch_first=True, norm_first=True)
            for _ in range(2)
        )
        self.norm = nn.LayerNorm(_CHANNELS)
        self.parts = nn.Linear(_CHANNELS, MAPS)
        self.context = nn.Linear(_CHANNELS, _CONTEXT)
        self.joint_maps = nn.Linear(_CHANNELS, len(Joint))
        self.joint_offsets = nn.Linear(_CHANNELS, 2 * len(Joint))
        self.kind = nn.Linear(_CHANNELS + WIDTH, len(KINDS))
        self.edges = EdgeDecoder()
        self.category = nn.Linear(WIDTH + _OUTLINE_SIDE**2 + 2, len(Category))  # reads `garment_summary`
        self.inside = nn.Linear(WIDTH, 2)  # of each patch: the front, or the inside of the back
        self.register_buffer("known_cloth", torch.zeros(CLOTH_TYPES, WIDTH // 2))

    def cloth_likeness(self, features: Tensor, parts: Tensor) -> float:
        """From 0 to 1, for one photo. The head takes a mug for a garment, though its features are unlike cloth."""
        patches = features[1:, : WIDTH // 2][parts[: len(Part)].softmax(0)[list(CLOTHES)].sum(0).flatten() > 0.5]
        likeness = (functional.normalize(patches, dim=1) @ self.known_cloth.T).amax(1)
        return float(likeness.quantile(0.75)) if len(likeness) else 0

    def inside_logits(self, features: Tensor, rows: int) -> Tensor:
        """(rows, columns), for one photo."""
        return self.inside(features[1:]).diff().view(rows, -1)

    def forward(self, features: Tensor, rows: int) -> Coarse:
        """`features` is (B, 1 + rows * columns, WIDTH), from `dino_features`."""

        def as_grid(values: Tensor) -> Tensor:
            return values.unflatten(1, (rows, -1)).permute(0, 3, 1, 2)

        tokens = self.project(features[:, 1:])
        for local, mix in zip(self.local, self.mix, strict=True):
            tokens = mix(tokens + local(as_grid(tokens)).flatten(2).mT)
        tokens = self.norm(tokens)
        joint_maps = self.joint_maps(tokens).float().mT
        # Each patch votes with an offset, so a joint can be placed outside the frame.
        offsets = 2 * self.joint_offsets(tokens).float().unflatten(2, (len(Joint), 2)).transpose(1, 2)
        votes = patch_centres(rows, tokens.shape[1] // rows).to(offsets) + offsets
        return Coarse(
            parts=as_grid(self.parts(tokens)).float(),
            context=as_grid(self.context(tokens)),
            joint_maps=joint_maps,
            joints=(joint_maps.softmax(2)[..., None] * votes).sum(2),
            kind=self.kind(torch.cat([tokens.mean(1), 0.2 * features[:, 0]], dim=1)).float(),
        )


class EdgeDecoder(nn.Module):
    """Moves the patch-sized outlines onto the picture's own edges."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([_convolve(3, 16, 4, 2), _convolve(16, 32, 4, 2), _convolve(32, 48, 4, 2)])
        self.up = nn.ModuleList(
            [
                nn.Sequential(_convolve(_CONTEXT + 48, 64), _convolve(64, 32)),
                nn.Sequential(_convolve(32 + 32, 32), _convolve(32, 16)),
                _convolve(16 + 16, 16),
            ]
        )
        self.parts = nn.Conv2d(16, MAPS, 3, padding=1)

    def forward(self, pictures: Tensor, parts: Tensor, context: Tensor) -> Tensor:
        """`pictures` has CELL pixels for each patch of `parts` and `context`. Returns logits at half its size."""
        levels = [pictures]
        for down in self.down:
            levels.append(down(levels[-1]))
        for up in self.up:
            context = up(torch.cat([_enlarge(context, 2), levels.pop()], dim=1))
        return self.parts(context).float() + _enlarge(parts, CELL // 2)


def garment_summary(features: Tensor, parts: Tensor) -> Tensor:
    """One photo's class token and its garment's shape, which is what tells a short dress from a long top."""
    garment = (_enlarge(parts[None, : len(Part)].softmax(1), 4)[0, Part.BACKGROUND] < 0.5).cpu().numpy()
    box = Box.within(size_of(garment), *Box.around(garment))
    widths = garment[box.slices].sum(axis=1)
    body = max(np.median(widths[: len(widths) * 2 // 3 + 1]), 1)
    proportions = np.log([box.size[1] / box.size[0], max((widths > body / 2).sum(), 1) / body])
    outline = resize(garment[box.slices].astype(np.float32), (_OUTLINE_SIDE,) * 2).ravel()
    # The factors give the shape about as much say as the token.
    return torch.cat([features[0], features.new_tensor([*6 * outline, *proportions * (20, 10)])])


def patch_centres(rows: int, columns: int) -> Tensor:
    """(rows * columns, 2) x and y, in patches."""
    return torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1) + 0.5


def _convolve(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())


def _enlarge(values: Tensor, factor: int) -> Tensor:
    return functional.interpolate(values, scale_factor=factor, mode="bilinear")
