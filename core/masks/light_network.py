"""DiffusionTrend's apparel localization network (section 3.2, Eq. 4 to 6)."""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Box, size_of
from core.masks.parts import KINDS
from core.masks.regions import without_specks

PROMPTS = ("clothes", "skin", "hair", "top", "trousers or skirt")  # the paper's is the first
CELLS = 48 * 64  # in each of its masks; the picture that it is given has four times as many pixels
_SUMMARY_SIDE = 6
_CHANNELS = 64


class Localizer(nn.Module):
    prompts: Tensor

    def __init__(self, prompts: Tensor) -> None:
        """`prompts` is (len(PROMPTS), width), from a frozen text encoder. It is saved with the weights."""
        super().__init__()
        self.register_buffer("prompts", prompts)
        # The paper gives no widths or strides. Dilation lets three layers see half the picture's width.
        self.image = nn.Sequential(_layer(3, 32, 2, 1), _layer(32, 56, 1, 3), _layer(56, _CHANNELS, 1, 9))
        self.text = nn.Sequential(nn.Linear(prompts.shape[1], 128), nn.ReLU(), nn.Linear(128, _CHANNELS))
        self.mask = nn.Conv2d(_CHANNELS, 1, 1)
        self.kind = nn.Linear(len(PROMPTS) * _SUMMARY_SIDE**2 + 1, len(KINDS))  # reads `outline_summary`

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """(B, len(PROMPTS), H/2, W/2) masks from 0 to 1, and the image features I3."""
        features = self.image(pictures)
        # Scaling the kernel by T2 equals scaling the features, and serves every prompt in one convolution.
        kernels = self.mask.weight * self.text(self.prompts)[..., None, None]
        return torch.conv2d(features, kernels).add(cast(Tensor, self.mask.bias)).float().sigmoid(), features


def outline_summary(masks: Tensor) -> Tensor:
    """One picture's masks on a coarse grid over its subject, and that grid's shape: enough to tell its kind."""
    subject = without_specks((masks[:3].amax(0) > 0.5).cpu().numpy(), 0.1)
    box = Box.within(size_of(subject), *Box.around(subject))
    grid = functional.adaptive_avg_pool2d(masks[:, *box.slices].cpu(), _SUMMARY_SIDE).flatten()
    return torch.cat([grid, torch.tensor([3 * math.log(box.size[1] / box.size[0])])]).to(masks)


def _layer(inputs: int, outputs: int, stride: int, dilation: int) -> nn.Module:
    """Normalisation speeds training; afterwards it is a fixed scale and bias, so this is Eq. 4."""
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())
