"""PLMS sampling, from a noised draft."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from diffusers import PNDMScheduler
from torch import Tensor

_TOP = 990  # of the thousand timesteps, as at the paper's hundred steps


class Plms:
    """`steps` are spread over the timesteps below `strength`, a share of them all.

    It remembers its last four predictions, so one serves one picture.
    """

    def __init__(self, scheduler_config: Mapping[str, Any], steps: int, strength: float) -> None:
        whole, steps = PNDMScheduler.from_config(scheduler_config), passes_for(steps) - 1
        self.alphas: Tensor = whole.alphas_cumprod
        # Joining a whole schedule part of the way down would skip the method's special first step.
        span = steps * max(1, min(round(strength * _TOP / (steps - 1)), _TOP // (steps - 1)))
        self._scheduler = PNDMScheduler(span, trained_betas=whole.betas.tolist(), skip_prk_steps=True, steps_offset=1)
        self._scheduler.set_timesteps(steps)
        self.timesteps: Tensor = self._scheduler.timesteps

    def sample(self, draft: Tensor, noise: Tensor, predict: Callable[[Tensor, Tensor], Tensor]) -> Iterator[Tensor]:
        """Yields the clean latent as predicted at each pass. The last is the result."""
        latent = noised(draft, noise, self.alphas[self.timesteps[0]])
        for timestep in self.timesteps:
            predicted, alpha = predict(latent, timestep[None].to(latent.device)), self.alphas[timestep].item()
            yield (latent - (1 - alpha) ** 0.5 * predicted) / alpha**0.5
            latent = self._scheduler.step(predicted, int(timestep), latent).prev_sample


def passes_for(steps: int) -> int:
    """The first step takes two, and there must be a second."""
    return max(steps, 2) + 1


def noised(clean: Tensor, noise: Tensor, alphas: Tensor) -> Tensor:
    """Eq. 1."""
    alphas = alphas.to(clean).view(-1, 1, 1, 1)
    return alphas.sqrt() * clean + (1 - alphas).sqrt() * noise
