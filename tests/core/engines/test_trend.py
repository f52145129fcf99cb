import shutil
from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pytest
import torch
from diffusers import UNet2DConditionModel
from skimage.color import deltaE_cie76, rgb2lab

import resources
from core.arrays import blend, blur, grow, resize
from core.diffusion.backbone import Backbone, load_backbone
from core.diffusion.memory import Plan
from core.engines.crop import engine_crop
from core.engines.recipe import recipe_for
from core.engines.trend import trend
from core.errors import StudioError
from core.fit.draft import draft_outfit
from core.folders import cache_folder
from core.pipeline import run_to_end, try_on
from core.settings import EngineName, Settings, Speed
from tests.reference import Reference


@pytest.fixture
def request_for(request_for):
    return partial(request_for, engine=EngineName.TREND)


def colour_gap(one, other):
    return deltaE_cie76(rgb2lab(one), rgb2lab(other))


def engine_picture(request, on_step=None):
    return run_to_end(trend(request, draft_outfit(request)), on_step).pixels.astype(int)


@pytest.mark.parametrize(
    ("kind", "ablation"),
    [("sd", {}), ("sdxl", {}), ("sd", {"union_mask": False}), ("sd", {"restore_background": False})],
)
def test_the_paper_speed_is_the_papers_loop_on_stock_parts(request_for, saved_pipeline, kind, ablation):
    pipeline, folder = saved_pipeline(kind)
    request = request_for(
        "umber-in-white-tank", "forest-cardigan", backbone=folder, speed=Speed.PAPER, early_stop=False, **ablation
    )
    draft, box = draft_outfit(request), engine_crop(request.model, ["upper"])
    size = load_backbone(folder).picture_size(box.size)
    person, drafted, cloth = (
        resize(each[box.slices], size) for each in (request.model.photo.pixels, draft.pixels, draft.cloth)
    )
    garment_mask, union, old = (
        torch.tensor(resize(mask[box.slices].astype(np.float32), (size[0] // 2, size[1] // 2)) > 1).float()
        for mask in (draft.cloth, draft.edit, request.outfit[0].replace)
    )
    assert (union != old).any()
    background = (1 - (union if request.settings.union_mask else old)) * request.settings.restore_background
    expected = Reference.of(pipeline).try_on(
        person, blend(np.full_like(drafted, 255), drafted, cloth), garment_mask, background
    )
    assert np.abs(engine_picture(request) - expected).max() <= 1


def test_the_settings_reach_the_unet(request_for, saved_pipeline, monkeypatch):
    folder, calls, predict = saved_pipeline("sd")[1], [], Backbone.predict
    monkeypatch.setattr(
        Backbone, "predict", lambda self, *given, **named: calls.append(given[2:]) or predict(self, *given, **named)
    )
    engine_picture(request_for(backbone=folder, speed=Speed.PAPER, steps=6, t1=4, t2=1, prompt="a coat"))
    assert calls == [("",)] * 6 + [("", "a coat")] * 2 + [("",)] * 4 + [("", "a coat")] * 4


def test_the_early_stop_takes_the_step_nearest_the_garments_colour(request_for, monkeypatch):
    predict, choices = Backbone.predict, {"steps": 20, "t1": 4, "t2": 3, "guidance": 1}

    def spoilt_at_the_end(self, latent, timestep, *prompts, **named):
        is_last = timestep == 1 and prompts != ("",)
        return predict(self, latent, timestep, *prompts, **named) + 30 * is_last

    monkeypatch.setattr(Backbone, "predict", spoilt_at_the_end)
    draft = draft_outfit(request_for())
    stopped, whole = (
        colour_gap(run_to_end(try_on(request_for(early_stop=each, finish=False, **choices))), draft.pixels)[
            draft.cloth == 255
        ].mean()
        for each in (True, False)
    )
    assert stopped < 0.5 * whole


def test_without_restoration_the_engines_own_background_shows(request_for):
    request = request_for(restore_background=False, finish=False)
    untouched = draft_outfit(request).edit == 0
    assert (run_to_end(try_on(request)) != request.model.photo.pixels)[untouched].mean() > 0.1


def test_running_out_of_memory_steps_down_until_it_fits_and_else_says_so(request_for, saved_pipeline, monkeypatch):
    folder = saved_pipeline("sd")[1]
    request, whole = request_for(backbone=folder, steps=4), torch.float32
    expected, forward, largest = engine_picture(request), UNet2DConditionModel.forward, 1
    monkeypatch.setattr(
        "core.diffusion.memory.plans", lambda _: [Plan(whole), Plan(whole, True), Plan(whole, True, False, True)]
    )
    load_backbone.cache_clear()

    def cramped(self, sample, *given, **named):
        if len(sample) > largest:
            raise torch.OutOfMemoryError
        return forward(self, sample, *given, **named)

    monkeypatch.setattr(UNet2DConditionModel, "forward", cramped)
    assert np.abs(engine_picture(request) - expected).max() <= 1
    assert load_backbone(folder).plan.is_offloaded
    largest = 0
    with pytest.raises(StudioError, match="not enough memory"):
        engine_picture(request)
    largest = 1
    assert np.abs(engine_picture(request) - expected).max() <= 1


@pytest.mark.parametrize(
    ("part", "bias", "words"), [("unet", np.nan, "overflowed"), ("vae", np.inf, "overflowed"), ("vae", -99, "black")]
)
def test_a_broken_picture_is_an_error(request_for, saved_pipeline, part, bias, words):
    pipeline, folder = saved_pipeline("sd")
    (pipeline.unet if part == "unet" else pipeline.vae.decoder).conv_out.bias.data.fill_(bias)
    pipeline.save_pretrained(folder)
    with pytest.raises(StudioError, match=words):
        run_to_end(try_on(request_for(backbone=folder, steps=2)))


def test_the_cache_of_people_is_bounded_and_survives_damage(request_for, monkeypatch):
    first, second = (request_for(model, steps=2) for model in ("ivory-in-grey-tee", "umber-in-white-tank"))
    expected = engine_picture(first)
    (file,) = (cache_folder() / "people").iterdir()
    monkeypatch.setattr("core.engines.people.MOST_BYTES", 1.5 * file.stat().st_size)
    file.write_bytes(file.read_bytes()[:999])
    assert np.array_equal(engine_picture(first), expected)
    engine_picture(second)
    assert len(list(file.parent.iterdir())) == 1
    assert not file.exists()


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"t1": 60, "speed": Speed.PAPER}, "nor t1 more"),
        ({"t1": 2, "t2": 3}, "cannot be more"),
        ({"prompt": "a coat"}, "no text encoder"),
        ({"guidance": np.nan}, "from 0 to 30"),
    ],
)
def test_settings_that_cannot_run_are_refused(choices, words):
    with pytest.raises(StudioError, match=words):
        recipe_for(Settings(**choices))


def test_sdxl_at_the_paper_speed_has_the_papers_settings():
    recipe = recipe_for(Settings(backbone="sdxl", speed=Speed.PAPER))
    assert astuple(recipe)[:6] == (50, 40, 15, 7.5, "model wearing clothes", True)
    assert astuple(recipe_for(Settings(backbone="sdxl", speed=Speed.PAPER, steps=20)))[:3] == (20, 16, 6)


@pytest.mark.parametrize("speed", Speed)
def test_the_old_garment_does_not_show_on_drawn_skin(request_for, speed):
    request = request_for("sand-in-tee-and-trousers", "polka-dot-dress", speed=speed, steps=10)
    draft = draft_outfit(request)
    assert colour_gap(run_to_end(try_on(request)), draft.pixels)[draft.skin == 255].max() < 15


def test_random_unet_weights_spoil_the_finished_picture(request_for, tmp_path):
    folder = shutil.copytree(resources.WEIGHTS / "compact", tmp_path / "random")
    torch.manual_seed(0)
    UNet2DConditionModel.from_config(UNet2DConditionModel.load_config(folder / "unet")).save_pretrained(folder / "unet")
    draft = draft_outfit(request_for())

    def blotchiness(backbone):
        change = (run_to_end(try_on(request_for(backbone=backbone))).astype(float) - draft.pixels).mean(axis=2)
        # The median, since creases are meant to be there and cover little of the cloth.
        return np.median(np.abs(change - blur(change, 6))[grow(draft.cloth == 255, -20)])

    assert blotchiness(str(folder)) > 2 * blotchiness("compact")


def test_the_seed_decides_the_picture_and_a_model_is_inverted_once(request_for):
    request, first_steps, later_steps = request_for(), [], []
    first = run_to_end(try_on(request), first_steps.append)
    load_backbone.cache_clear()  # as in another process
    assert np.array_equal(run_to_end(try_on(request), later_steps.append), first)
    assert len(later_steps) < len(first_steps)
    assert not np.array_equal(run_to_end(try_on(replace(request, settings=replace(request.settings, seed=1)))), first)


def test_the_last_preview_resembles_the_engines_picture(request_for):
    request, steps = request_for(), []
    picture = run_to_end(trend(request, draft_outfit(request)), steps.append)
    preview = steps[-1].preview.pixels
    assert colour_gap(preview, resize(picture.pixels, preview.shape[1::-1])).mean() < 3
