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

from core.device import best_device, mixed_precision, to_tensor
from core.diffusion.prompts import EMPTY_PROMPT, STORED_NAMES, STORED_PROMPTS_FILE, WEARING_PROMPT
from core.errors import StudioError
from core.training import data as folder
from core.training import views
from core.training.drafts import photo_and_draft
from core.training.examples import Example, prepared, random_batch
from core.training.loop import Round, train

SIZE = (288, 288)
FRAMINGS = ("torso",) * 4 + ("upper", "headless")
BATCH = 12
DRAFT_SHARE = 0.65
PROMPT_DROPOUT = 0.4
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


def run_round(round: Round) -> None:
    if not (round.out / "vae").exists():
        raise StudioError(f"{round.out} has no autoencoder yet: run `tryon train autoencoder` first.")

    def photos_and_drafts(data: Path, random: Generator) -> Iterator[Example]:
        return _latent_pairs(AutoencoderDC.from_pretrained(round.out / "vae").to(best_device()), data, random)

    examples = prepared(photos_and_drafts, round)
    stored = _stored_prompts(round.out / STORED_PROMPTS_FILE)
    prompts = torch.cat([stored[STORED_NAMES[prompt]] for prompt in (EMPTY_PROMPT, WEARING_PROMPT)]).to(best_device())
    unet = UNet2DConditionModel.from_pretrained(round.out / "unet") if (round.out / "unet").exists() else new_unet()
    scheduler = new_scheduler()
    alphas = scheduler.alphas_cumprod.to(best_device())

    def chance(share: float) -> Tensor:
        return torch.rand(BATCH, 1, 1, 1, device=best_device()) < share

    def batch_loss() -> Tensor:
        batch = random_batch(examples, BATCH)
        photo = batch["photo"].float()
        shown = torch.where(chance(DRAFT_SHARE), batch["draft"].float(), photo)
        prompted = ~chance(PROMPT_DROPOUT)
        # One timestep from each band, with the bands closer together where the engine works.
        timesteps = (((torch.arange(BATCH) + torch.rand(BATCH)) / BATCH) ** 1.3 * 999).long().to(best_device())
        noise, noise_level = torch.randn_like(shown), (1 - alphas[timesteps]).sqrt().view(-1, 1, 1, 1)
        correction = prompted * (photo - shown) / noise_level.clamp(min=FULL_CORRECTION_NOISE)
        velocity = scheduler.get_velocity(shown, noise, timesteps) - correction
        noisy = scheduler.add_noise(shown, noise, timesteps).contiguous(memory_format=torch.channels_last)
        predicted = unet(noisy, timesteps, prompts[prompted.flatten().long()]).sample
        return torch.nn.functional.mse_loss(predicted.float(), velocity)

    train(unet, batch_loss, round.work / "trend.pt", round.minutes, learning_rate=1.2e-3)
    unet.half().save_pretrained(round.out / "unet")
    scheduler.save_pretrained(round.out / "scheduler")


@torch.no_grad()
def _latent_pairs(autoencoder: AutoencoderDC, data: Path, random: Generator) -> Iterator[Example]:
    swatches = folder.read_swatches(data)
    for person in folder.read_labelled_people(data):
        for framing in FRAMINGS:
            view = views.shop_framing(person, framing, SIZE, random)
            if random.random() < 0.25:
                view = views.with_other_skin_tone(view, random)
            pair = list(photo_and_draft(view, swatches, random))
            if random.random() < 0.8:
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
