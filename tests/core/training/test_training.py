import logging

import numpy as np
import pytest
import torch

from core.diffusion.backbone import load_backbone
from core.images import save_image
from core.masks.parts import Joint
from core.rendering.catalog import random_figure, random_garment
from core.training import loop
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


def train(model, data, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["train", model, f"--data={data}", f"--out={tmp_path / 'out'}", f"--work={tmp_path}", "--minutes=0.01"])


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

        loop.train(model, batch_loss, tmp_path / "checkpoint.pt", 0.02, 0.003)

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


def test_training_writes_a_parser_that_loads(data, tmp_path, monkeypatch):
    from safetensors.torch import load_file

    from core.masks.network import Parser

    monkeypatch.setattr("core.training.parser_examples.RENDERINGS", 1)
    train("parser", data, tmp_path)
    assert not Parser().load_state_dict(load_file(tmp_path / "out" / "model.safetensors")).missing_keys
