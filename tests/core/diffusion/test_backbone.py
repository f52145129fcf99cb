import pytest
import torch

from core.device import best_device
from core.diffusion.backbone import load_backbone
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.diffusion.sources import NotDownloaded
from core.errors import StudioError


@pytest.mark.parametrize("kind", ["sd", "sdxl"])
def test_the_unet_is_conditioned_as_the_stock_pipeline_does_it(saved_pipeline, kind):
    pipeline, folder = saved_pipeline(kind)
    calls = []
    pipeline.unet.register_forward_hook(lambda _, inputs, output: calls.append((*inputs[:2], output[0])))
    pipeline(WEARING_PROMPT, negative_prompt=EMPTY_PROMPT, num_inference_steps=1, height=40, width=24)
    latents, timestep, expected = calls[0]
    predicted = load_backbone(folder).predict(
        latents[:1].to(best_device()), int(timestep), EMPTY_PROMPT, WEARING_PROMPT
    )
    assert not torch.allclose(*expected, atol=1e-3)
    torch.testing.assert_close(predicted.cpu(), expected, atol=1e-4, rtol=1e-3)


def test_unsuitable_backbones_are_refused(saved_pipeline, tmp_path):
    with pytest.raises(StudioError, match="inpainting backbone"):
        load_backbone(saved_pipeline("inpainting")[1])
    with pytest.raises(StudioError, match="not a complete backbone"):
        load_backbone(str(tmp_path))
    with pytest.raises(StudioError, match="is not compact, sdxl, sd15"):
        load_backbone("compcat")


def test_nothing_downloads_unasked():
    with pytest.raises(NotDownloaded, match="some-shop/some-model"):
        load_backbone("some-shop/some-model")
