"""The ViT paper's warping network: an appearance flow, predicted from coarse to fine and refined at each level."""

from functools import cache
from itertools import product

import cv2
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

import resources
from core.arrays import Floats, Mask, size_of

CELL = 4  # pixels for each vector of the finest flow
CLOTH_CHANNELS = 4  # colour, multiplied by cover, and cover
FIGURE_CHANNELS = 4  # what comes off, skin, the rest of the person, and what stays in front
_WIDTHS = (32, 64, 96)
_REFINEMENTS = 2
_NEIGHBOURS = list(product(range(3), repeat=2))


class FlowNetwork(nn.Module):
    """It sees the old garment's outline but never its colours, so the old print cannot reach the new one."""

    def __init__(self) -> None:
        super().__init__()
        self.cloth, self.figure = _Pyramid(CLOTH_CHANNELS), _Pyramid(FIGURE_CHANNELS + 1)
        self.refiners = nn.ModuleList(_refiner(width) for width in _WIDTHS)

    def forward(self, cloth: Tensor, figure: Tensor) -> list[Tensor]:
        """Ever better flows (B, 2, h, w), in pixels: the cloth that belongs at a point is at that point plus flow."""
        # The figure's pyramid also sees where the cloth lies now, which says which outlines are meant to meet.
        guide = torch.cat([figure, cloth[:, 3:]], dim=1)
        levels = zip(self.cloth(cloth), self.figure(guide), self.refiners, strict=True)
        flows = [cloth.new_zeros(len(cloth), 2, 1, 1)]
        for moving, fixed, refiner in reversed(list(levels)):
            flow = resampled(flows[-1], fixed)
            for _ in range(_REFINEMENTS):
                warped = warp_by(moving, flow.detach() * fixed.shape[3] / cloth.shape[3])
                cover = warp_by(cloth[:, 3:], resampled(flow.detach(), cloth))
                misfit = _cells(cover - figure[:, :1], fixed)
                evidence = [warped, fixed, _correlation(warped, fixed), misfit, flow.detach() / CELL]
                flow = flow + CELL * refiner(torch.cat(evidence, dim=1)).float()
                flows.append(flow)
        return flows[1:]


@torch.no_grad()
def predict_flow(cloth: Mask, figure: Mask) -> Floats:
    """(H, W, 2), from two (H, W, channels) pictures. It is small enough to stay on the CPU, beside the window."""
    pictures = (torch.tensor(each).permute(2, 0, 1)[None] / 255 for each in (cloth, figure))
    flow = _shipped()(*pictures)[-1][0].permute(1, 2, 0).numpy()
    return cv2.resize(flow, size_of(cloth), interpolation=cv2.INTER_CUBIC)


@cache
def _shipped() -> FlowNetwork:
    network = FlowNetwork()
    network.load_state_dict(load_file(resources.WEIGHTS / "flow" / "model.safetensors"))
    return network.eval()


def warp_by(pictures: Tensor, flow: Tensor) -> Tensor:
    """`flow` has the pictures' size, and is in their pixels."""
    height, width = pictures.shape[2:]
    rows, columns = (torch.arange(side, device=flow.device) + 0.5 for side in (height, width))
    grid = torch.stack([(columns + flow[:, 0]) / width, (rows[:, None] + flow[:, 1]) / height], dim=3)
    return functional.grid_sample(pictures.float(), 2 * grid - 1, padding_mode="border", align_corners=False)


def resampled(flow: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(flow, like.shape[2:], mode="bilinear")


class _Pyramid(nn.Module):
    """Features at a quarter, an eighth and a sixteenth of the size."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        steps = zip((channels, *_WIDTHS), _WIDTHS, (CELL, 2, 2), strict=False)
        self.levels = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(before, width, stride + 2, stride, 1),
                nn.SiLU(),
                nn.Conv2d(width, width, 3, padding=1),
                _norm(width),
            )
            for before, width, stride in steps
        )

    def forward(self, maps: Tensor) -> list[Tensor]:
        features = [2 * maps.contiguous(memory_format=torch.channels_last) - 1]
        for level in self.levels:
            features.append(level(features[-1]))
        return features[1:]


def _norm(width: int) -> nn.Module:
    return nn.Sequential(nn.BatchNorm2d(width), nn.SiLU())


def _refiner(width: int) -> nn.Module:
    last = nn.Conv2d(width, 2, 3, padding=1, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(
        nn.Conv2d(2 * width + len(_NEIGHBOURS) + CELL**2 + 2, width + 16, 1),
        nn.SiLU(),
        nn.Conv2d(width + 16, width, 3, padding=1),
        nn.SiLU(),
        nn.Conv2d(width, width, 3, padding=2, dilation=2),
        nn.SiLU(),
        last,
    )


def _correlation(one: Tensor, other: Tensor) -> Tensor:
    height, width = one.shape[2:]
    padded = functional.pad(one, (1, 1, 1, 1))
    return torch.stack([(padded[..., y : y + height, x : x + width] * other).mean(1) for y, x in _NEIGHBOURS], dim=1)


def _cells(picture: Tensor, like: Tensor) -> Tensor:
    """One channel as CELL squared channels at the size of `like`, which keeps an outline's place within a cell."""
    pooled = functional.avg_pool2d(picture, picture.shape[3] // like.shape[3] // CELL)
    return 2 * functional.pixel_unshuffle(pooled, CELL)
