import logging
from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

from core.diffusion.backbone import load_backbone
from core.fit.flow_network import FlowNetwork, predict_flow, resampled
from core.images import save_image
from core.masks.light_network import Localizer
from core.masks.network import Parser
from core.masks.parts import Joint
from core.rendering.catalog import random_figure, random_garment
from core.settings import LightTraining
from core.training import flow, light, loop
from core.training.flow_pairs import rendered_garments
from studio.cli import main


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A training folder of rendered figures."""
    folder = tmp_path_factory.mktemp("data")
    lines = ["photo," + ",".join(f"{joint.name.lower()}_{axis}" for joint in Joint for axis in "xy")]
    for seed in range(2):
        figure = random_figure(seed, (240, 320))
        save_image(folder / f"people/train/{seed}.jpg", figure.pixels)
        save_image(folder / f"people/train/{seed}.png", figure.labels)
        save_image(folder / f"people/unlabelled/{seed}.jpg", figure.pixels)
        save_image(folder / f"garments/shirt/{seed}.jpg", random_garment(seed, (240, 320)).pixels)
        lines.append(f"train/{seed}.jpg," + ",".join(map(str, figure.joints.ravel())))
    (folder / "people/joints.csv").write_text("\n".join(lines))
    (folder / "people/labels.csv").write_text("value,label\n0,null\n1,top\n2,pants\n3,dress\n4,skin\n5,hair\n6,shoes")
    return folder


def train(model, data, tmp_path, options=("--minutes=0.01",)):
    with pytest.raises(SystemExit, match="0"):
        main(["train", model, f"--data={data}", f"--out={tmp_path / 'out'}", f"--work={tmp_path}", *options])


def test_a_stopped_round_goes_on_from_its_checkpoint(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0.2)
    losses = []

    def run(stop_when):
        model = torch.nn.Conv2d(24, 24, 3)

        def batch_loss():
            if stop_when():
                raise KeyboardInterrupt
            losses.append(sum(parameter.square().mean() for parameter in model.parameters()).sqrt() * 100)
            return losses[-1]

        loop.train(model, batch_loss, tmp_path / "checkpoint.pt", loop.Timed(0.02, 0.003))

    with pytest.raises(KeyboardInterrupt):
        run((tmp_path / "checkpoint.pt").exists)
    steps = len(losses)
    run(lambda: False)
    assert f"Resuming at step {steps}." in caplog.text
    assert losses[steps].item() == pytest.approx(losses[steps - 1].item(), abs=0.2)
    assert losses[-1] < 0.5 * losses[0]


def test_training_writes_a_backbone_that_loads(data, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.trend.MANNEQUINS", 1)
    train("autoencoder", data, tmp_path)
    train("trend", data, tmp_path)
    backbone = load_backbone(str(tmp_path / "out"))
    latent = backbone.encode(np.zeros((64, 64, 3), np.uint8))
    assert backbone.predict(latent, 500, "").abs().max() > 0  # the last layer starts at zero
    assert backbone.decode(latent).shape == (64, 64, 3)


@pytest.mark.parametrize("source", ["data", "viton"])
def test_the_warping_network_learns_from_made_up_and_from_real_pairs(source, request, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.flow_pairs.MANNEQUINS", 1)
    monkeypatch.setattr("core.training.flow.BATCH", 2)
    train("flow", request.getfixturevalue(source), tmp_path)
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
    schedule = loop.Halving(35, 35 / light.HALVINGS, settings.learning_rate)
    assert [schedule.rate(epoch, 0) for epoch in (1, 10, 11, 21, 35)] == [1e-4, 1e-4, 5e-5, 2.5e-5, 1.25e-5]


def test_the_light_network_learns_from_a_clip_text_encoder(data, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 1e-9)
    monkeypatch.setattr("core.training.parser_examples.RENDERINGS", 1)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    text = tiny | {"vocab_size": 54, "bos_token_id": 52, "eos_token_id": 53}
    CLIPModel(CLIPConfig(text_config=text, vision_config=tiny)).save_pretrained(tmp_path / "clip")
    CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(tmp_path / "clip")
    train("light", data, tmp_path, (f"--text-encoder={tmp_path / 'clip'}", "--epochs=8", "--learning-rate=0.005"))
    losses = [record.args[-1] for record in caplog.records if record.msg.startswith("Step")]
    assert losses[-1] < 0.7 * losses[0]
    weights = load_file(tmp_path / "out" / "model.safetensors")
    assert weights["prompts"].shape == (5, 16)
    Localizer(weights["prompts"]).load_state_dict(weights)


def test_training_writes_a_parser_that_loads(data, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.parser_examples.RENDERINGS", 1)
    train("parser", data, tmp_path)
    assert not Parser().load_state_dict(load_file(tmp_path / "out" / "model.safetensors")).missing_keys
