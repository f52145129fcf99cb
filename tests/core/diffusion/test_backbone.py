import numpy as np
import pytest
import torch
from diffusers import DDIMScheduler
from safetensors.torch import save_file

from core.arrays import Box
from core.device import best_device
from core.diffusion.backbone import load_backbone
from core.diffusion.deep_features import DeepFeatures
from core.diffusion.memory import is_out_of_memory, plans_that_fit
from core.diffusion.previews import Previewer
from core.diffusion.prompts import EMPTY_PROMPT, WEARING_PROMPT
from core.diffusion.sources import NotDownloaded
from core.engines.recipe import Recipe
from core.engines.sampler import Sampler
from core.errors import StudioError
from core.pipeline import run_to_end
from tests.checkpoints import as_checkpoint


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


@pytest.mark.parametrize("kind", ["sd", "sdxl"])
def test_from_the_same_latent_sampling_equals_the_stock_pipelines(saved_pipeline, kind):
    pipeline, folder = saved_pipeline(kind)
    pipeline.scheduler = DDIMScheduler.from_config(
        pipeline.scheduler.config, clip_sample=False, set_alpha_to_one=False, timestep_spacing="leading"
    )
    start, backbone = torch.randn(1, 4, 20, 12), load_backbone(folder)
    options = {"num_inference_steps": 8, "guidance_scale": 7.5, "height": 40, "width": 24, "output_type": "np"}
    expected = 255 * pipeline(WEARING_PROMPT, negative_prompt=EMPTY_PROMPT, latents=start, **options).images[0]
    picture = (255 * np.random.default_rng(0).random((40, 24, 3))).astype(np.uint8)
    sampler = Sampler(backbone, Recipe(steps=8), Previewer([picture], [backbone.encode(picture)]), Box(0, 0, 24, 40), 8)
    assert np.abs(backbone.decode(run_to_end(sampler.sample(start.to(best_device()), 8, 0))) - expected).max() < 1


@pytest.mark.parametrize("kind", ["sd", "sdxl"])
def test_reused_deep_features_skip_the_deep_layers_and_are_exact_for_the_same_input(saved_pipeline, kind):
    backbone, deep, latent = (
        load_backbone(saved_pipeline(kind)[1]),
        DeepFeatures(3),
        torch.randn(1, 4, 8, 8, device=best_device()),
    )
    runs = []
    backbone._unet.mid_block.resnets[0].register_forward_hook(lambda *_: runs.append(1))
    first, second, other, fresh = (
        backbone.predict(each, 500, "", deep=deep) for each in (latent, latent, -latent, -latent)
    )
    assert len(runs) == 2
    assert torch.equal(first, second)
    assert not torch.allclose(other, first) and not torch.allclose(other, fresh)
    assert torch.equal(fresh, backbone.predict(-latent, 500, ""))


def test_a_folder_with_only_half_precision_files_loads(saved_pipeline, tmp_path):
    pipeline, folder = saved_pipeline("sdxl")
    pipeline.to(torch.float16).save_pretrained(tmp_path / "half", variant="fp16")
    latent = torch.randn(1, 4, 8, 8, device=best_device())
    half, whole = (
        load_backbone(str(each)).predict(latent, 500, WEARING_PROMPT) for each in (tmp_path / "half", folder)
    )
    torch.testing.assert_close(half, whole, atol=0.02, rtol=0)


@pytest.mark.parametrize("kind", ["sd", "sdxl"])
def test_a_single_checkpoint_file_is_the_same_backbone_as_its_folder(saved_pipeline, kind):
    pipeline, folder = saved_pipeline(kind)
    save_file(as_checkpoint(pipeline), file := f"{folder}/all.safetensors")
    picture = (255 * np.random.default_rng(0).random((16, 16, 3))).astype(np.uint8)
    made = []
    for backbone in map(load_backbone, (folder, file)):
        made.append(backbone.decode(backbone.predict(backbone.encode(picture), 500, WEARING_PROMPT)))
    assert np.array_equal(*made)


@pytest.mark.parametrize(
    ("device", "gigabytes", "words"),
    [
        ("cuda", 23, "float16"),
        ("cuda", 7.3, "float16, tiled"),
        ("cuda", 6.8, "float16, tiled, one prompt a pass"),
        ("cuda", 3.5, "float16, tiled, one prompt a pass, offloaded"),
        ("cpu", 28, "float32"),
        ("cpu", 13, "float32, tiled"),
        ("cpu", 9, "bfloat16, tiled, one prompt a pass"),
    ],
)
def test_the_plan_for_sdxl_follows_the_free_memory(device, gigabytes, words, monkeypatch):
    monkeypatch.setattr("core.diffusion.memory.has_fast_bfloat16", lambda: False)
    assert str(plans_that_fit(device, 2_567_463_684, gigabytes * 1e9)[0]) == words


def test_the_allocators_own_error_counts_as_out_of_memory():
    with pytest.raises(RuntimeError) as raised:
        torch.empty(2**58, dtype=torch.uint8)
    assert is_out_of_memory(raised.value)
    assert not is_out_of_memory(RuntimeError("shape mismatch"))


def test_unsuitable_backbones_are_refused(saved_pipeline, tmp_path):
    with pytest.raises(StudioError, match="inpainting backbone"):
        load_backbone(saved_pipeline("inpainting")[1])
    with pytest.raises(StudioError, match="not a complete backbone"):
        load_backbone(str(tmp_path))
    (tmp_path / "notes.safetensors").write_text("no weights")
    with pytest.raises(StudioError, match=r"notes\.safetensors is not a whole Stable Diffusion checkpoint"):
        load_backbone(str(tmp_path / "notes.safetensors"))
    with pytest.raises(StudioError, match="is not compact, sdxl, sd15"):
        load_backbone("compcat")


def test_nothing_downloads_unasked():
    with pytest.raises(NotDownloaded, match="some-shop/some-model"):
        load_backbone("some-shop/some-model")
