"""The papers' picture metrics, from libraries. One that cannot be had is not measured, and says why."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from skimage.metrics import structural_similarity

from core.arrays import Pixels, resize
from core.device import best_device

SIZE = (384, 512)
NAMES = ("LPIPS", "SSIM", "FID", "KID")
_KID_SUBSET, _KID_SCALE = 1000, 100


class Metrics:
    """Gathers pictures for one row of a table at a time."""

    def __init__(self) -> None:
        self.unmeasured: dict[str, str] = {}
        self._ssim: list[float] = []
        self._unpaired = 0
        self._lpips = self._made(
            "LPIPS", lambda image: image.LearnedPerceptualImagePatchSimilarity("alex", normalize=True)
        )
        self._fid = self._made("FID", lambda image: image.FrechetInceptionDistance())
        self._kid = self._made("KID", lambda image: image.KernelInceptionDistance())

    def add_paired(self, result: Pixels, real: Pixels) -> None:
        pictures = [resize(each, SIZE) for each in (result, real)]
        options = {"gaussian_weights": True, "use_sample_covariance": False}  # as Wang et al. define it
        self._ssim.append(structural_similarity(*pictures, data_range=255, channel_axis=2, **options))
        if self._lpips is not None:
            self._lpips.update(*(_as_batch(each) / 255 for each in pictures))

    def add_unpaired(self, result: Pixels, real: Pixels) -> None:
        self._unpaired += 1
        for metric in (self._fid, self._kid):
            if metric is not None:
                metric.update(_as_batch(resize(result, SIZE)), real=False)
                metric.update(_as_batch(resize(real, SIZE)), real=True)

    @property
    def needs_unpaired(self) -> bool:
        return self._fid is not None or self._kid is not None

    @property
    def counts(self) -> tuple[int, int]:
        """How many paired and unpaired pictures the next figures come from."""
        return len(self._ssim), self._unpaired if self.needs_unpaired else 0

    def take(self) -> dict[str, float]:
        """The figures that could be measured since the last call."""
        figures = {"SSIM": float(np.mean(self._ssim))} if self._ssim else {}
        if self._ssim and self._lpips is not None:
            figures["LPIPS"] = float(self._lpips.compute())
        if self._unpaired > 1 and self._fid is not None:
            figures["FID"] = float(self._fid.compute())
        if self._unpaired > 1 and self._kid is not None:
            self._kid.subset_size = min(_KID_SUBSET, self._unpaired)
            torch.manual_seed(0)  # it draws its subsets at random
            figures["KID"] = _KID_SCALE * float(self._kid.compute()[0])
        self._ssim, self._unpaired = [], 0
        for metric in (self._lpips, self._fid, self._kid):
            if metric is not None:
                metric.reset()
        return figures

    def _made(self, name: str, make: Callable[[Any], Any]) -> Any:
        try:
            from torchmetrics import image

            return make(image).to(best_device())
        except (ImportError, AttributeError):  # torchmetrics hides a metric whose own dependency is missing
            self.unmeasured[name] = "the `evaluate` extra is not installed"
        except RuntimeError as error:
            self.unmeasured[name] = f"its library failed ({error})"
        except OSError:
            self.unmeasured[name] = "its network's weights could not be downloaded"
        return None


def _as_batch(pixels: Pixels) -> torch.Tensor:
    return torch.tensor(pixels, device=best_device()).permute(2, 0, 1)[None]
