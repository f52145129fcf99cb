"""Trains the compact backbone's UNet for the trend engine.

With the empty prompt it restores whatever was noised, photo or draft, so inversion keeps a draft as it is.
With "model wearing clothes" it restores the photo, even from its draft. Guidance follows the difference.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from diffusers import AutoencoderDC, DDIMScheduler, UNet2DConditionModel
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.device import best_device, mixed_precision, to_pixels, to_tensor
from core.diffusion.prompts import EMPTY_PROMPT, STORED_NAMES, STORED_PROMPTS_FILE, WEARING_PROMPT
from core.errors import StudioError
from core.masks.parts import Joint
from core.rendering.catalog import random_figure
from core.training import data as folder
from core.training import samples, views
from core.training.cards import Trained
from core.training.drafts import photo_and_draft
from core.training.examples import Example, prepared, random_batch
from core.training.loop import Lesson, Round, train
from core.training.schedules import Timed
from core.training.views import View

SIZE = (288, 288)
FRAMINGS = ("torso",) * 4 + ("upper", "headless")
MANNEQUINS = 600
BATCH = 6
DRAFT_SHARE = 0.88
SHADING_WEIGHT = 12
FULL_CORRECTION_NOISE = 0.5  # with less noise than this, a step cannot carry a draft all the way to its photo
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def new_unet() -> UNet2DConditionModel:
    unet = UNet2DConditionModel(
        sample_size=40,
        in_channels=16,
        out_channels=16,
        block_out_channels=(64, 96, 128),
        layers_per_block=1,
        down_block_types=("DownBlock2D",) * 3,
        up_block_types=("UpBlock2D",) * 3,
        norm_num_groups=8,
        attention_head_dim=4,
        cross_attention_dim=384,
        addition_embed_type="text",  # lets the prompt reach every block, not only the middle one
        addition_embed_type_num_heads=6,
        time_embedding_dim=128,
        use_linear_projection=True,
    )
    torch.nn.init.zeros_(unet.conv_out.weight)
    return unet


def new_scheduler() -> DDIMScheduler:
    """Stable Diffusion's noise levels. Predicting velocity keeps a small network's colours true at high noise."""
    return DDIMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        prediction_type="v_prediction",
        clip_sample=False,
        set_alpha_to_one=False,
        steps_offset=1,
    )


def run_round(round: Round, minutes: float) -> Trained:
    if not (round.out / "vae").exists():
        raise StudioError(f"{round.out} has no autoencoder yet: run `tryon train autoencoder` first.")

    autoencoder = AutoencoderDC.from_pretrained(round.out / "vae").to(best_device())

    def photos_and_drafts(data: Path, random: Generator) -> Iterator[Example]:
        return _latent_pairs(autoencoder, _street_views(data, random), data, random)

    def renderings_and_drafts(data: Path, random: Generator) -> Iterator[Example]:
        return _latent_pairs(autoencoder, _rendered_views(random), data, random)

    examples = prepared(photos_and_drafts, round) + prepared(renderings_and_drafts, round)
    stored = _stored_prompts(round.out / STORED_PROMPTS_FILE)
    prompts = torch.cat([stored[STORED_NAMES[prompt]] for prompt in (EMPTY_PROMPT, WEARING_PROMPT)]).to(best_device())
    unet = UNet2DConditionModel.from_pretrained(round.out / "unet") if (round.out / "unet").exists() else new_unet()
    scheduler = new_scheduler()
    alphas = scheduler.alphas_cumprod.to(best_device())

    def batch_loss() -> Tensor:
        batch = random_batch(examples, BATCH)
        photo = batch["photo"].float()
        shown = torch.where(torch.rand_like(photo[:, :1, :1, :1]) < DRAFT_SHARE, batch["draft"].float(), photo)
        # One timestep from each band, with the bands closer together where the engine works.
        timesteps = (((torch.arange(BATCH) + torch.rand(BATCH)) / BATCH) ** 1.6 * 999).long().to(best_device())
        noise, noise_level = torch.randn_like(shown), (1 - alphas[timesteps]).sqrt().view(-1, 1, 1, 1)
        velocity = scheduler.get_velocity(shown, noise, timesteps)
        correction = (shown - photo) / noise_level.clamp(min=FULL_CORRECTION_NOISE)
        # Each example is seen with the prompt and with it dropped, under the same noise.
        noisy = scheduler.add_noise(shown, noise, timesteps).repeat(2, 1, 1, 1)
        noisy = noisy.contiguous(memory_format=torch.channels_last)
        plain, prompted = unet(noisy, timesteps.repeat(2), prompts.repeat_interleave(BATCH, 0)).sample.float().chunk(2)
        # Shading is faint beside the noise, and is not learnt unless the difference has a loss of its own.
        shading_error = functional.avg_pool2d(prompted - plain - correction, 2, stride=1)
        denoising = functional.mse_loss(plain, velocity) + functional.mse_loss(prompted, velocity + correction)
        return denoising / 2 + SHADING_WEIGHT * shading_error.square().mean()

    def pictures() -> list[list[Pixels]]:
        batch = random_batch(examples, samples.COUNT)
        draft, timestep = batch["draft"].float(), torch.tensor(250, device=best_device())
        noisy = scheduler.add_noise(draft, torch.randn_like(draft), timestep)
        velocity = unet(noisy, timestep, prompts[1:].expand(len(draft), -1, -1)).sample
        restored = alphas[timestep].sqrt() * noisy - (1 - alphas[timestep]).sqrt() * velocity
        latents = (each / autoencoder.config.scaling_factor for each in (draft, restored, batch["photo"].float()))
        return [list(to_pixels(autoencoder.decode(each).sample)) for each in latents]

    history = train(Lesson(unet, batch_loss, Timed(minutes, 1.2e-3), pictures, with_muon=True), round)
    unet.register_to_config(_name_or_path="")  # else it records the folder that it was loaded from
    unet.half().save_pretrained(round.out / "unet")
    scheduler.save_pretrained(round.out / "scheduler")
    return Trained(round.out / "unet", history, len(examples))


def _street_views(data: Path, random: Generator) -> Iterator[tuple[View, bool]]:
    """Each view, and whether to move it to a plain ground."""
    for person in folder.read_labelled_people(data):
        for framing in FRAMINGS:
            view = views.shop_framing(person, framing, SIZE, random)
            yield views.with_other_skin_tone(view, random) if random.random() < 0.25 else view, random.random() < 0.8


def _rendered_views(random: Generator) -> Iterator[tuple[View, bool]]:
    """Street light comes from anywhere. Mannequins show what studio light does to a figure."""
    for seed in range(MANNEQUINS):
        figure = random_figure(seed, (384, 512))
        rows = np.flatnonzero(figure.labels.any(axis=1))
        neck = rows[0] + 0.5 * (figure.joints[Joint.LEFT_SHOULDER, 1] - rows[0])  # type: ignore[index]
        whole = View(figure.pixels, figure.labels, figure.labels, figure.joints)
        for _ in range(3):
            yield (
                views.reframed(whole, neck, rows[-1] - random.uniform(0, 0.3) * (rows[-1] - neck), SIZE, random),
                False,
            )


@torch.no_grad()
def _latent_pairs(
    autoencoder: AutoencoderDC, sources: Iterator[tuple[View, bool]], data: Path, random: Generator
) -> Iterator[Example]:
    swatches = folder.read_swatches(data)
    for view, needs_ground in sources:
        pair = list(photo_and_draft(view, swatches, random))
        if needs_ground:
            ground = int(random.integers(2**32))
            pair = [views.on_plain_ground(each, np.random.default_rng(ground)) for each in pair]
        with mixed_precision():
            latents = autoencoder.encode(to_tensor(np.stack([each.pixels for each in pair]))).latent
        photo, draft = (latents.float() * autoencoder.config.scaling_factor).half().cpu()
        yield {"photo": photo, "draft": draft}


@torch.no_grad()
def _stored_prompts(file: Path) -> dict[str, Tensor]:
    if not file.exists():
        from transformers import AutoModel, AutoTokenizer

        tokenizer, encoder = AutoTokenizer.from_pretrained(TEXT_ENCODER), AutoModel.from_pretrained(TEXT_ENCODER)
        tokens = {
            name: tokenizer(prompt, padding="max_length", max_length=5, return_tensors="pt")
            for prompt, name in STORED_NAMES.items()
        }
        save_file({name: encoder(**each).last_hidden_state for name, each in tokens.items()}, file)
    return load_file(file)
