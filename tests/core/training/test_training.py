from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

from core.diffusion.backbone import load_backbone
from core.fit.flow_network import FlowNetwork, predict_flow, resampled
from core.masks.light_network import Localizer
from core.masks.network import Parser
from core.rendering.catalog import random_figure
from core.settings import LightTraining
from core.training import flow, light
from core.training.flow_pairs import rendered_garments
from core.training.schedules import Counted


def test_training_writes_a_backbone_that_loads(train, data, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.trend.MANNEQUINS", 1)
    train("autoencoder", data)
    train("trend", data)
    backbone = load_backbone(str(tmp_path / "out"))
    latent = backbone.encode(np.zeros((64, 64, 3), np.uint8))
    assert backbone.predict(latent, 500, "").abs().max() > 0  # the last layer starts at zero
    assert backbone.decode(latent).shape == (64, 64, 3)


@pytest.mark.parametrize("source", ["data", "viton"])
def test_the_warping_network_learns_from_made_up_and_from_real_pairs(train, source, request, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.flow_pairs.MANNEQUINS", 1)
    monkeypatch.setattr("core.training.flow.BATCH", 2)
    train("flow", request.getfixturevalue(source))
    network = FlowNetwork().eval()
    network.load_state_dict(load_file(tmp_path / "out" / "model.safetensors"))
    assert 0 < network(*torch.rand(2, 1, 4, 64, 48))[-1].abs().max() < 50  # it starts at zero


def test_the_shipped_network_puts_misplaced_cloth_back(data, monkeypatch):
    monkeypatch.setattr("core.training.flow_pairs.random_figure", lambda seed, size: random_figure(9000 + seed, size))
    torch.manual_seed(0)
    before = after = 0
    for example in islice(rendered_garments(data, np.random.default_rng(0)), 16):
        worn, figure = example["worn"][None] / 255, example["figure"][None] / 255
        cloth, known = flow.misplaced(worn)
        pictures = ((255 * each[0]).byte().permute(1, 2, 0).numpy() for each in (cloth * (1 - figure[:, 3:]), figure))
        known, on_cloth = resampled(known, worn)[0].permute(1, 2, 0).numpy(), worn[0, 3].numpy() > 0.5
        before, after = (
            before + np.abs(known)[on_cloth].mean(),
            after + np.abs(known - predict_flow(*pictures))[on_cloth].mean(),
        )
    assert after < 0.75 * before


def test_bending_a_print_costs_more_than_moving_or_scaling_it():
    across = torch.arange(16.0).expand(1, 2, 16, 16)
    plain, printed = torch.ones(2, 1, 4, 64, 64)
    printed[:, :3, ::4] = 0
    torch.testing.assert_close(flow.bending(3 + 0.2 * across, printed), flow.bending(0 * across, printed))
    assert (
        flow.bending(across.sin(), printed)
        > 1.5 * flow.bending(across.sin(), plain)
        > 2 * flow.bending(0 * across, plain)
    )


def test_the_light_trainer_defaults_to_the_papers_settings():
    settings = LightTraining()
    assert (settings.epochs, settings.learning_rate, "clip" in settings.text_encoder) == (35, 1e-4, True)
    schedule = Counted(35, settings.learning_rate, 35 / light.HALVINGS)
    assert [schedule.rate(epoch, 0) for epoch in (1, 10, 11, 21, 35)] == [1e-4, 1e-4, 5e-5, 2.5e-5, 1.25e-5]


def test_the_light_network_learns_from_a_clip_text_encoder(train, data, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.parser_examples.RENDERINGS", 1)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    text = tiny | {"vocab_size": 54, "bos_token_id": 52, "eos_token_id": 53}
    CLIPModel(CLIPConfig(text_config=text, vision_config=tiny)).save_pretrained(tmp_path / "clip")
    CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(tmp_path / "clip")
    losses = train("light", data, f"--text-encoder={tmp_path / 'clip'}", "--epochs=8", "--learning-rate=0.005")
    assert losses[-1] < 0.7 * losses[0]
    weights = load_file(tmp_path / "out" / "model.safetensors")
    assert weights["prompts"].shape == (5, 16)
    Localizer(weights["prompts"]).load_state_dict(weights)


def test_training_writes_a_parser_that_loads(train, data, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.parser_examples.RENDERINGS", 1)
    train("parser", data)
    assert not Parser().load_state_dict(load_file(tmp_path / "out" / "model.safetensors")).missing_keys
