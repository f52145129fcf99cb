"""Tiny Stable Diffusion pipelines with random weights, saved by diffusers itself."""

import torch
from diffusers import (
    AutoencoderKL,
    EulerDiscreteScheduler,
    PaintByExamplePipeline,
    PNDMScheduler,
    StableDiffusionPipeline,
    StableDiffusionXLPipeline,
    UNet2DConditionModel,
)
from diffusers.pipelines.deprecated.paint_by_example import PaintByExampleImageEncoder
from transformers import (
    CLIPImageProcessorPil,
    CLIPTextConfig,
    CLIPTextModel,
    CLIPTextModelWithProjection,
    CLIPTokenizer,
    CLIPVisionConfig,
)

TINY_VIT = {"hidden_size": 24, "intermediate_size": 24, "num_attention_heads": 2, "num_hidden_layers": 2}


def tiny_pipeline(kind):
    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    tokenizer = CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=24)
    text = CLIPTextConfig(
        vocab_size=54,
        bos_token_id=52,
        eos_token_id=53,
        hidden_size=16,
        intermediate_size=16,
        projection_dim=16,
        num_attention_heads=2,
        num_hidden_layers=2,
    )
    added = {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 4,
        "projection_class_embeddings_input_dim": 48,
    }
    parts = {
        "unet": UNet2DConditionModel(
            sample_size=16,
            in_channels=9 if kind in ("inpainting", "exemplar") else 4,
            block_out_channels=(8, 16),
            layers_per_block=1,
            norm_num_groups=4,
            attention_head_dim=2,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            cross_attention_dim=40 if kind == "sdxl" else 16,
            **(added if kind == "sdxl" else {}),
        ),
        "vae": AutoencoderKL(
            block_out_channels=(8, 8),
            norm_num_groups=4,
            down_block_types=("DownEncoderBlock2D",) * 2,
            up_block_types=("UpDecoderBlock2D",) * 2,
        ),
        "scheduler": EulerDiscreteScheduler(
            beta_start=0.00085, beta_end=0.012, beta_schedule="scaled_linear", steps_offset=1
        ),
        "tokenizer": tokenizer,
        "text_encoder": CLIPTextModel(text),
    }
    if kind == "exemplar":
        vision = CLIPVisionConfig(**TINY_VIT, image_size=32, patch_size=8, projection_dim=16)
        return PaintByExamplePipeline(
            **{name: parts[name] for name in ("unet", "vae")},
            scheduler=PNDMScheduler.from_config(parts["scheduler"].config, skip_prk_steps=True),
            image_encoder=PaintByExampleImageEncoder(vision, proj_size=16),
            safety_checker=None,
            feature_extractor=CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32),
        )
    if kind == "sdxl":
        return StableDiffusionXLPipeline(
            **parts,
            tokenizer_2=tokenizer,
            text_encoder_2=CLIPTextModelWithProjection(
                CLIPTextConfig(**text.to_dict() | {"hidden_size": 24, "projection_dim": 24})
            ),
        )
    return StableDiffusionPipeline(**parts, safety_checker=None, feature_extractor=None, requires_safety_checker=False)
