import shutil
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import torch
from diffusers import DDIMInverseScheduler, DDIMScheduler, UNet2DConditionModel
from skimage.color import deltaE_cie76, rgb2lab

import resources
from core.arrays import blur, coverage, grow, mix, resize
from core.diffusion.backbone import load_backbone
from core.engines.crop import engine_crop
from core.engines.trend import trend
from core.errors import Cancelled
from core.fit.draft import draft_outfit
from core.pipeline import run_to_end, try_on
from core.settings import EngineName, Speed


def colour_gap(one, other):
    return deltaE_cie76(rgb2lab(one), rgb2lab(other))


@pytest.mark.parametrize("kind", ["sd", "sdxl"])
def test_the_paper_speed_is_the_papers_loop_on_stock_schedulers(request_for, saved_pipeline, kind):
    pipeline, folder = saved_pipeline(kind)
    request = request_for(backbone=folder, speed=Speed.PAPER)
    draft, backbone = draft_outfit(request), load_backbone(request.settings.backbone)
    box = engine_crop(request.model, ["upper"])
    size = backbone.picture_size(box.size)
    forward, inverse = (
        each.from_config(
            pipeline.scheduler.config, clip_sample=False, set_alpha_to_one=False, timestep_spacing="leading"
        )
        for each in (DDIMScheduler, DDIMInverseScheduler)
    )
    forward.set_timesteps(50)
    inverse.set_timesteps(50)

    def invert(pixels):
        latents = [backbone.encode(pixels)]
        for t in inverse.timesteps.tolist():
            latents.append(inverse.step(backbone.predict(latents[-1], t, ""), t, latents[-1]).prev_sample)
        return latents

    drafted = resize(draft.pixels[box.slices], size)
    garment = invert(mix(np.full_like(drafted, 255), drafted, coverage(draft.cloth[box.slices], size)))
    person = invert(resize(request.model.photo.pixels[box.slices], size))
    z = person[50]
    garment_mask, union = (
        torch.tensor(coverage(mask[box.slices], (z.shape[3], z.shape[2])) > 0).to(z)
        for mask in (draft.cloth, draft.edit)
    )
    for index, t in enumerate(forward.timesteps.tolist()):
        if index == 10:
            z = z * (1 - garment_mask) + garment[40] * garment_mask
        if index == 35:
            z = z * union + person[15] * (1 - union)
        plain, prompted = backbone.predict(z, t, "", "model wearing clothes").chunk(2)
        z = forward.step(plain + 7.5 * (prompted - plain), t, z).prev_sample

    assert np.abs(run_to_end(trend(request, draft)).pixels.astype(int) - backbone.decode(z)).max() <= 2


@pytest.mark.parametrize("finish", [True, False])
@pytest.mark.parametrize("speed", Speed)
@pytest.mark.parametrize("engine", EngineName)
def test_every_engine_counts_its_steps_and_changes_only_the_edit(request_for, engine, speed, finish):
    request, steps = request_for(engine=engine, speed=speed, finish=finish), []
    result, draft = run_to_end(try_on(request), steps.append), draft_outfit(request)
    original = request.model.photo.pixels
    assert [step.done for step in steps] == list(range(1, steps[0].total + 1))
    assert result.shape == original.shape
    assert np.array_equal(result[draft.edit == 0], original[draft.edit == 0])
    assert np.median(colour_gap(result, draft.pixels)[draft.cloth == 255]) < 10


def test_the_finish_keeps_the_print_and_colour_and_takes_the_engines_shading(request_for):
    request = request_for(garment="mustard-blossom-top")
    result, draft = run_to_end(try_on(request)), draft_outfit(request)
    cloth = grow(draft.cloth == 255, -4)
    drafted, finished = (pixels.mean(axis=2) for pixels in (draft.pixels, result))
    assert colour_gap(result[cloth].mean(axis=0) / 255, draft.pixels[cloth].mean(axis=0) / 255) < 1.5
    assert np.corrcoef((drafted - blur(drafted, 2))[cloth], (finished - blur(finished, 2))[cloth])[0, 1] > 0.98
    assert blur(finished - drafted, 4)[cloth].std() > 2


@pytest.mark.parametrize("speed", Speed)
def test_the_old_garment_does_not_show_on_drawn_skin(request_for, speed):
    request = request_for("sand-in-tee-and-trousers", "polka-dot-dress", speed=speed)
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
    load_backbone.cache_clear()
    request, first_steps, later_steps = request_for(), [], []
    first = run_to_end(try_on(request), first_steps.append)
    assert np.array_equal(run_to_end(try_on(request), later_steps.append), first)
    assert len(later_steps) < len(first_steps)
    assert not np.array_equal(run_to_end(try_on(replace(request, settings=replace(request.settings, seed=1)))), first)


def test_the_last_preview_resembles_the_engines_picture(request_for):
    request, steps = request_for(), []
    picture = run_to_end(trend(request, draft_outfit(request)), steps.append)
    preview = steps[-1].preview.pixels
    assert colour_gap(preview, resize(picture.pixels, preview.shape[1::-1])).mean() < 3


def test_cancel_takes_effect_at_the_next_step(request_for):
    cancel = Event()
    steps = try_on(request_for(), cancel)
    next(steps)
    cancel.set()
    with pytest.raises(Cancelled):
        next(steps)
