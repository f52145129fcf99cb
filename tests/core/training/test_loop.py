import json
import subprocess
import sys

import pytest
import torch

from core.errors import StudioError
from core.training import loop
from core.training.loop import Lesson, Round, numpy_random, train
from core.training.schedules import Counted, Timed

TWO_PROCESSES = """
import json, os, pathlib, torch
from core.training.loop import Lesson, train
from core.training.schedules import Counted
model, wanted = torch.nn.Linear(1, 1, bias=False), 2.0 * int(os.environ["RANK"])
train(Lesson(model, lambda: (model.weight - wanted).square().sum(), Counted(120, 0.1, 30)))
with open("weights.json", "a", encoding="utf-8") as file:
    json.dump(model.weight.item(), file)
"""


def fitted(folder, seed=0, killed_at=None, width=24, **options):
    torch.manual_seed(0)
    model, calls = torch.nn.Conv2d(width, width, 1), []

    def batch_loss():
        if len(calls) == killed_at:
            raise KeyboardInterrupt
        calls.append(inputs := torch.randn(4, width, 4, 4) + numpy_random().normal())
        return (model(inputs) - inputs).square().mean()

    lesson = Lesson(model, batch_loss, Counted(30, 0.02), **{"with_muon": True, "averaging": 0.9} | options)
    return model.weight, train(lesson, Round("toy", folder, folder, folder, seed)), len(calls)


def test_a_killed_round_ends_exactly_as_an_unbroken_one_and_the_seed_decides_it(tmp_path, monkeypatch):
    weights, history, _ = fitted(tmp_path / "whole")
    assert history.losses[-1] < 0.5 * history.losses[0]
    assert not torch.equal(fitted(tmp_path / "other", seed=1)[0], weights)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fitted(tmp_path, killed_at=12)
    resumed, resumed_history, batches = fitted(tmp_path)
    assert (batches, resumed_history.losses) == (18, history.losses)
    assert torch.equal(resumed, weights)


def test_the_model_ends_as_the_average_of_its_late_weights(tmp_path):
    averaged = fitted(tmp_path)[0]
    last = torch.load(tmp_path / "toy.pt")["model"]["weight"]
    assert torch.equal(fitted(tmp_path / "plain", averaging=0)[0], last)
    assert 0 < (averaged - last).norm() < 0.3 * last.norm()


def test_another_models_checkpoint_and_an_overflow_are_named(tmp_path):
    fitted(tmp_path)
    with pytest.raises(StudioError, match=r"toy\.pt is from another kind of round"):
        fitted(tmp_path, width=32)
    model = torch.nn.Linear(1, 1)
    with pytest.raises(StudioError, match="overflowed at step 1"):
        train(Lesson(model, lambda: model.weight.sum() / 0, Timed(1, 0.1)))


def test_two_processes_share_their_gradients_and_one_writes(tmp_path, monkeypatch, pytestconfig):
    (tmp_path / "toy.py").write_text(TWO_PROCESSES, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*launcher, "--nproc-per-node=2", "toy.py"], cwd=tmp_path, check=True, timeout=120)
    assert json.loads((tmp_path / "weights.json").read_bytes()) == pytest.approx(1, abs=0.1)  # between 0 and 2
