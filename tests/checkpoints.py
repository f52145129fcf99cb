"""Renames a tiny pipeline's weights to those of a single-file Stable Diffusion checkpoint."""

import re

import torch

RESNET = {
    "norm1": "in_layers.0",
    "conv1": "in_layers.2",
    "norm2": "out_layers.0",
    "conv2": "out_layers.3",
    "time_emb_proj": "emb_layers.1",
    "conv_shortcut": "skip_connection",
}
UNET = {
    r"^time_embedding.linear_(\d)": lambda found: f"time_embed.{2 * int(found[1]) - 2}",
    r"^add_embedding.linear_(\d)": lambda found: f"label_emb.0.{2 * int(found[1]) - 2}",
    r"^conv_in": "input_blocks.0.0",
    r"^conv_norm_out": "out.0",
    r"^conv_out": "out.2",
    r"^down_blocks.(\d).(resnets|attentions).0": lambda found: (
        f"input_blocks.{2 * int(found[1]) + 1}.{int(found[2] != 'resnets')}"
    ),
    r"^down_blocks.0.downsamplers.0.conv": "input_blocks.2.0.op",
    r"^mid_block.resnets.(\d)": lambda found: f"middle_block.{2 * int(found[1])}",
    r"^mid_block.attentions.0": "middle_block.1",
    r"^up_blocks.(\d).(resnets|attentions).(\d)": lambda found: (
        f"output_blocks.{2 * int(found[1]) + int(found[3])}.{int(found[2] != 'resnets')}"
    ),
    r"^up_blocks.0.upsamplers.0": "output_blocks.1.2",
}
AUTOENCODER = {
    r"down_blocks.(\d).resnets": r"down.\1.block",
    r"down_blocks.(\d).downsamplers.0": r"down.\1.downsample",
    r"up_blocks.(\d).resnets": lambda found: f"up.{1 - int(found[1])}.block",
    r"up_blocks.0.upsamplers.0": "up.1.upsample",
    r"mid_block.resnets.(\d)": lambda found: f"mid.block_{int(found[1]) + 1}",
    r"mid_block.attentions.0": "mid.attn_1",
    r"to_out.0": "proj_out",
    r"to_(\w)": r"\1",
    r"group_norm": "norm",
    r"conv_norm_out": "norm_out",
}
OPEN_CLIP = {
    r"^text_model\.": "",
    r"embeddings.position_embedding.weight": "positional_embedding",
    r"embeddings\.": "",
    r"final_layer_norm": "ln_final",
    r"encoder.layers": "transformer.resblocks",
    r"layer_norm": "ln_",
    r"mlp.fc1": "mlp.c_fc",
    r"mlp.fc2": "mlp.c_proj",
    r"self_attn": "attn",
}


def renamed(key, rules):
    for pattern, replacement in rules.items():
        key = re.sub(pattern, replacement, key)
    return key


def as_checkpoint(pipeline):
    weights, is_xl = {}, hasattr(pipeline, "text_encoder_2")
    for key, value in pipeline.unet.state_dict().items():
        weights["model.diffusion_model." + renamed(key, UNET | (RESNET if "resnets" in key else {}))] = value
    for key, value in pipeline.vae.state_dict().items():
        is_projection = "attentions" in key and value.ndim == 2
        weights["first_stage_model." + renamed(key, AUTOENCODER)] = value[..., None, None] if is_projection else value
    for key, value in pipeline.text_encoder.state_dict().items():
        owner = "conditioner.embedders.0" if is_xl else "cond_stage_model"
        weights[f"{owner}.transformer.text_model.{key.removeprefix('text_model.')}"] = value
    second = pipeline.text_encoder_2.state_dict() if is_xl else {}
    for key, value in second.items():
        if key == "text_projection.weight":
            key, value = "text_projection", value.T
        elif "q_proj" in key:
            value = torch.cat([second[key.replace("q_proj", f"{each}_proj")] for each in "qkv"])
        if "k_proj" not in key and "v_proj" not in key:
            weights["conditioner.embedders.1.model." + renamed(key, OPEN_CLIP).replace("q_proj.", "in_proj_")] = value
    return {key: value.contiguous().clone() for key, value in weights.items()}
