"""DDIM sampling and inversion: DiffusionTrend's Eq. 2 and 3, with the factor that the paper's noise terms lack."""

from collections.abc import Mapping
from typing import Any

import torch
from diffusers import DDIMScheduler
from torch import Tensor

from core.errors import StudioError


class Ddim:
    """Noise levels from 0, the clean latent, to `steps`, the noisiest."""

    def __init__(self, scheduler_config: Mapping[str, Any], steps: int) -> None:
        scheduler = DDIMScheduler.from_config(scheduler_config, timestep_spacing="leading", steps_offset=1)
        scheduler.set_timesteps(steps)
        if scheduler.config.prediction_type not in ("epsilon", "v_prediction"):
            raise StudioError(f"A backbone that predicts {scheduler.config.prediction_type} cannot be inverted.")
        self._predicts_velocity = scheduler.config.prediction_type == "v_prediction"
        self.timesteps: list[int] = [0, *scheduler.timesteps.flip(0).tolist()]
        self._alphas: list[float] = scheduler.alphas_cumprod[self.timesteps].tolist()

    def sigma(self, level: int) -> float:
        """Noise over signal."""
        signal, noise = self._scales(level)
        return noise / signal

    def up(self, latent: Tensor, prediction: Tensor, level: int) -> tuple[Tensor, Tensor]:
        """Eq. 3: from `level - 1` to `level`. Returns that latent and the predicted clean one."""
        clean, noise = self._split(latent, prediction, level - 1)
        signal_scale, noise_scale = self._scales(level)
        return signal_scale * clean + noise_scale * noise, clean

    def down(
        self, latent: Tensor, prediction: Tensor, level: int, eta: float = 0, random: torch.Generator | None = None
    ) -> tuple[Tensor, Tensor]:
        """Eq. 2: from `level` to `level - 1`. With `eta` above 0, some of the noise is drawn afresh."""
        clean, noise = self._split(latent, prediction, level)
        signal_scale, noise_scale = self._scales(level - 1)
        fresh = eta * (1 - (self.sigma(level - 1) / self.sigma(level)) ** 2) ** 0.5
        if fresh:
            noise = (1 - fresh**2) ** 0.5 * noise + fresh * torch.randn(noise.shape, generator=random).to(noise)
        return signal_scale * clean + noise_scale * noise, clean

    def _scales(self, level: int) -> tuple[float, float]:
        return self._alphas[level] ** 0.5, (1 - self._alphas[level]) ** 0.5

    def _split(self, latent: Tensor, prediction: Tensor, level: int) -> tuple[Tensor, Tensor]:
        signal, noise = self._scales(level)
        if self._predicts_velocity:
            return signal * latent - noise * prediction, signal * prediction + noise * latent
        return (latent - noise * prediction) / signal, prediction
