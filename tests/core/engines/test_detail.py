import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from diffusers import PNDMScheduler, UNet2DConditionModel
from PIL import Image

import resources
from core.arrays import Box, blur, grow
from core.diffusion import light_code
from core.diffusion.inpainter import Given, load_inpainter
from core.diffusion.large_inpainter import LargeInpainter
from core.diffusion.plms import Plms
from core.encoder.vit import GarmentEncoder, garment_square
from core.engines.choice import best_engine
from core.engines.recipe import detail_recipe_for
from core.engines.scene import Scene
from core.errors import StudioError
from core.fit.draft import draft_outfit
from core.pipeline import run_to_end, try_on
from core.settings import EngineName, PredictorName, Settings, Speed

SCHEDULE = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}


def first_unet_call(unet, run):
    calls = []
    hook = unet.register_forward_pre_hook(lambda _, given, named: calls.append((given, named)), with_kwargs=True)
    run()
    hook.remove()
    given, named = calls[0]
    return given[0], given[2] if len(given) > 2 else named["encoder_hidden_states"]


def test_the_paper_speed_is_a_hundred_steps_of_stock_plms():
    recipe = detail_recipe_for(Settings(backbone="paint-by-example", speed=Speed.PAPER))
    assert (recipe.steps, recipe.guidance) == (100, 5)
    stock = PNDMScheduler(**SCHEDULE, skip_prk_steps=True, steps_offset=1)
    stock.set_timesteps(100)
    draft, noise = torch.randn(2, 1, 4, 6, 6)

    def predict(latent, timestep):
        return latent.roll(1, 3) * 0.3 + latent * timestep / 2000

    latent = stock.add_noise(draft, noise, stock.timesteps[0])
    for timestep in stock.timesteps[:-1]:
        latent = stock.step(predict(latent, timestep), timestep, latent).prev_sample
    cleans, alpha = (
        list(Plms(SCHEDULE, recipe.steps, recipe.strength).sample(draft, noise, predict)),
        stock.alphas_cumprod[1],
    )
    assert len(cleans) == 101
    torch.testing.assert_close(
        cleans[-1], (latent - (1 - alpha).sqrt() * predict(latent, 1)) / alpha.sqrt(), rtol=1e-3, atol=1e-3
    )


@pytest.mark.parametrize(
    ("steps", "strength"), [(1, 0.5), (2, 0.5), (6, 0.5), (100, 0.5), (250, 0.5), (250, 1), (7, 1)]
)
def test_sampling_from_part_of_the_way_up_ends_on_what_a_perfect_network_knows(steps, strength):
    plms, (draft, noise, photo) = Plms(SCHEDULE, steps, strength), torch.randn(3, 1, 4, 6, 6)

    def predict(latent, timestep):
        return (latent - plms.alphas[timestep].sqrt() * photo) / (1 - plms.alphas[timestep]).sqrt()

    assert plms.timesteps[0] == pytest.approx(1000 * strength, rel=0.3)
    torch.testing.assert_close(list(plms.sample(draft, noise, predict))[-1], photo, atol=1e-3, rtol=0)


def test_stock_paint_by_example_is_given_what_its_own_pipeline_gives_it(saved_pipeline, request_for):
    pipeline, folder = saved_pipeline("exemplar")
    pipeline.vae.quant_conv.bias.data[4:] = -99  # its pipeline samples the latent
    pipeline.save_pretrained(folder)
    request, inpainter = request_for(backbone=folder), load_inpainter(folder)
    scene = Scene.of(request.model, draft_outfit(request), Box(0, 0, *request.model.photo.size), (24, 32))
    garment = garment_square(request.outfit[0].garment.photo.pixels, request.outfit[0].garment.cutout, 32)
    pictures = map(Image.fromarray, (garment, scene.pixels, np.uint8(255 * scene.trunk_and_arms)))
    theirs, (unguided, context) = first_unet_call(pipeline.unet, lambda: pipeline(*pictures, num_inference_steps=2))
    given = Given(*inpainter.describe(scene, inpainter.encode(scene.pixels)), inpainter.context(garment))
    ours, our_context = first_unet_call(
        inpainter.unet, lambda: inpainter.noise(theirs[:1, :4], torch.tensor([9]), given)
    )
    torch.testing.assert_close(ours[0, :8], theirs[0, :8], atol=0.01, rtol=0)
    assert (ours[0, 8] <= theirs[0, 8]).all()  # ours repaints each latent pixel that the mask touches
    assert (ours[0, 8] == theirs[0, 8]).float().mean() > 0.8
    torch.testing.assert_close(our_context[0], context, atol=0.01, rtol=0)
    _, nothing = first_unet_call(
        inpainter.unet, lambda: inpainter.unguided_noise(ours[:, :4], torch.tensor([9]), given)
    )
    torch.testing.assert_close(nothing[0], unguided)


def test_stock_paint_by_example_runs_and_keeps_the_rest_of_the_photo(saved_pipeline, request_for, monkeypatch):
    monkeypatch.setattr("core.settings.DetailTraining.size", (24, 32))
    request, steps = request_for(backbone=saved_pipeline("exemplar")[1], finish=False), []
    changed = (run_to_end(try_on(request), steps.append) != request.model.photo.pixels).any(axis=2)
    assert len(steps) == 16
    assert changed.any() and not changed[draft_outfit(request).edit == 0].any()


def test_sd_inpainting_takes_the_mask_before_the_picture_with_one_for_repaint(saved_pipeline):
    inpainter = LargeInpainter(
        saved_pipeline("inpainting")[1], (GarmentEncoder.open(str(resources.GARMENT_ENCODER), 0), (8, 8))
    )
    latent, coarse, mask = torch.randn(1, 4, 4, 4), torch.randn(1, 4, 4, 4), torch.eye(4)[None, None]
    given = Given(coarse, mask, torch.zeros(1, 5, 384))
    inputs, _ = first_unet_call(inpainter.unet, lambda: inpainter.noise(latent, torch.tensor([9]), given))
    assert torch.equal(inputs, torch.cat([latent, mask, coarse], dim=1))


@pytest.mark.parametrize(("kind", "words"), [("sd", "no inpainting backbone"), ("inpainting", "train it first")])
def test_a_backbone_that_does_not_suit_is_refused(saved_pipeline, kind, words):
    with pytest.raises(StudioError, match=words):
        load_inpainter(saved_pipeline(kind)[1])


def test_each_backbone_gets_the_engine_that_it_suits(saved_pipeline, tmp_path):
    older = shutil.copytree(resources.WEIGHTS / "compact", tmp_path / "older", ignore=shutil.ignore_patterns("detail"))
    for_detail = ["compact", "paint-by-example", saved_pipeline("exemplar")[1]]
    assert {best_engine(name) for name in for_detail} == {EngineName.DETAIL}
    assert {best_engine(name) for name in ("sdxl", "no such", str(older), saved_pipeline("sd")[1])} == {
        EngineName.TREND
    }
    with pytest.raises(StudioError, match="no network for the detail engine"):
        load_inpainter(str(older))


def test_without_dinov2_a_run_uses_trend_and_records_that(request_for):
    request = request_for()
    model = replace(request.model, parsing=replace(request.model.parsing, predictor=PredictorName.LIGHT))
    assert (request.settings.engine, replace(request, model=model).settings.engine) == ("detail", "trend")


def test_the_light_code_carries_a_change_of_light_whatever_the_print():
    pixels = np.random.default_rng(0).integers(40, 200, (32, 48, 3), np.uint8)
    darker = np.uint8((pixels + 12.0) * np.linspace(0.6, 1, 48)[:, None] * (1, 0.95, 0.9) - 11.5)
    change = light_code.encode(darker) - light_code.encode(pixels)
    assert np.abs(light_code.relit(pixels, change).astype(int) - darker).max() <= 2
    assert np.array_equal(light_code.relit(pixels, 0 * change), pixels)


def test_the_seed_and_the_garments_tokens_decide_the_picture(request_for, monkeypatch):
    first = run_to_end(try_on(request_for()))
    assert np.array_equal(run_to_end(try_on(request_for())), first)
    assert not np.array_equal(run_to_end(try_on(request_for(seed=1))), first)
    monkeypatch.setattr("core.engines.detail.garment_square", lambda *_: np.zeros((8, 8, 3), np.uint8))
    assert not np.array_equal(run_to_end(try_on(request_for())), first)


def test_random_unet_weights_spoil_the_finished_picture(request_for, tmp_path):
    unet = shutil.copytree(resources.WEIGHTS / "compact" / "detail", tmp_path / "detail") / "unet"
    torch.manual_seed(0)
    UNet2DConditionModel.from_config(UNet2DConditionModel.load_config(unet)).save_pretrained(unet)

    def blotchiness(backbone):
        draft = draft_outfit(request := request_for(backbone=backbone))
        change = (run_to_end(try_on(request)).astype(float) - draft.pixels).mean(axis=2)
        return np.median(np.abs(change - blur(change, 6))[grow(draft.cloth == 255, -20)])

    assert blotchiness(str(tmp_path)) > 2 * blotchiness("compact")
