import pytest
import torch
from diffusers import DDIMInverseScheduler, DDIMScheduler

from core.diffusion.ddim import Ddim

STABLE_DIFFUSION = {
    "beta_start": 0.00085,
    "beta_end": 0.012,
    "beta_schedule": "scaled_linear",
    "clip_sample": False,
    "set_alpha_to_one": False,
    "steps_offset": 1,
    "timestep_spacing": "leading",
}

pytestmark = [
    pytest.mark.parametrize("prediction_type", ["epsilon", "v_prediction"]),
    pytest.mark.parametrize("steps", [50, 20]),
]


def both(kind, prediction_type, steps):
    stock = kind(**STABLE_DIFFUSION, prediction_type=prediction_type)
    stock.set_timesteps(steps)
    return stock, Ddim({**STABLE_DIFFUSION, "prediction_type": prediction_type}, steps)


@pytest.mark.parametrize("eta", [0, 0.5])
def test_each_sampling_step_equals_diffusers(prediction_type, steps, eta):
    stock, ours = both(DDIMScheduler, prediction_type, steps)
    for level, timestep in zip(range(steps, 0, -1), stock.timesteps, strict=True):
        latent, prediction = torch.randn(2, 1, 4, 8, 8)
        expected = stock.step(prediction, timestep, latent, eta, generator=torch.Generator().manual_seed(level))
        stepped, clean = ours.down(latent, prediction, level, eta, torch.Generator().manual_seed(level))
        assert ours.timesteps[level] == timestep
        torch.testing.assert_close(stepped, expected.prev_sample, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(clean, expected.pred_original_sample, atol=1e-4, rtol=1e-4)


def test_each_inversion_step_equals_diffusers(prediction_type, steps):
    stock, ours = both(DDIMInverseScheduler, prediction_type, steps)
    for level, timestep in zip(range(1, steps + 1), stock.timesteps, strict=True):
        latent, prediction = torch.randn(2, 1, 4, 8, 8)
        assert ours.timesteps[level] == timestep
        expected = stock.step(prediction, timestep, latent).prev_sample
        torch.testing.assert_close(ours.up(latent, prediction, level)[0], expected, atol=1e-4, rtol=1e-4)
