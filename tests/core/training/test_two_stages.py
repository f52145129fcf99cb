"""The detail engine's two stages, on tiny networks."""

from dataclasses import astuple
from statistics import fmean

import numpy as np
import pytest
import torch
from transformers import CLIPVisionConfig, CLIPVisionModel, ViTConfig, ViTModel

import resources
from core.diffusion.inpainter import load_inpainter
from core.encoder.vit import GarmentEncoder
from core.engines.choice import best_engine
from core.fit.draft import draft_outfit
from core.pipeline import run_to_end, try_on
from core.settings import DetailTraining, EncoderTraining, EngineName
from core.training.crops import GLOBAL_AREA, LOCAL_AREA, crop_box
from core.training.encoder import Distillation, distillation_loss
from studio.cli import main
from tests.pipelines import TINY_VIT


@pytest.fixture
def vit(tmp_path):
    torch.manual_seed(0)
    ViTModel(ViTConfig(**TINY_VIT, image_size=32, patch_size=8)).save_pretrained(tmp_path / "vit")
    return str(tmp_path / "vit")


def falls(losses, to):
    return fmean(losses[-len(losses) // 4 :]) < to * fmean(losses[: len(losses) // 4])


def test_the_defaults_are_the_papers():
    first, second = EncoderTraining(), DetailTraining()
    assert (first.base, first.learning_rate, first.batch, first.epochs) == ("facebook/dino-vitb16", 2e-5, 32, 30)
    assert astuple(second)[3:8] == ((384, 512), True, 8, 1e-5, 40)


def test_the_loss_is_the_papers_third_equation():
    taught, learnt = torch.randn(2, 3, 7) / 10, torch.randn(12, 3, 7) / 10
    terms = [
        torch.nn.functional.cross_entropy(learnt[j] / 0.1, (taught[i] / 0.04).softmax(1))
        for i in range(2)
        for j in range(12)
        if i != j
    ]
    torch.testing.assert_close(distillation_loss(taught, learnt), sum(terms) / 22)


def test_the_teacher_follows_the_student_and_takes_no_gradient(vit):
    encoder = GarmentEncoder(vit, 32)
    encoder.unfreeze(1)
    model = Distillation(encoder, 16, momentum=0.75)
    model(torch.randn(2, 2, 3, 32, 32), torch.randn(10, 2, 3, 16, 16)).backward()
    assert [weight for weight in model.teacher.parameters() if weight.grad is not None] == []
    before = model.teacher[1].prototypes.clone()
    model.student[1].prototypes.data += 1
    model.follow_student()
    torch.testing.assert_close(model.teacher[1].prototypes, before + 0.25)


@pytest.mark.parametrize("size", [(400, 534), (700, 400)])
def test_crops_have_the_papers_areas_and_local_ones_are_centred_on_their_keypoint(size):
    random = np.random.default_rng(0)
    for area, centre in ((GLOBAL_AREA, None), (LOCAL_AREA, np.array([0.45, 0.55])), (LOCAL_AREA, np.array([0, 1]))):
        boxes = np.array([crop_box(size, area, centre, random) for _ in range(200)]) / np.tile(size, 2)
        shares = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
        assert (shares.min(), shares.max()) == pytest.approx(area, abs=0.02)
        assert 0 <= boxes.min() <= boxes.max() <= 1
        if centre is not None and centre.all():
            np.testing.assert_allclose((boxes[:, :2] + boxes[:, 2:]) / 2, np.tile(centre, (200, 1)))


def test_stage_one_learns_and_writes_the_teacher(train, viton, vit, tmp_path):
    sizes = "--side=32", "--prototypes=32", "--batch=2", "--momentum=0.9"
    assert falls(train("encoder", viton, f"--base={vit}", *sizes, "--epochs=60", "--learning-rate=0.003"), 0.9)
    tuned, picture = GarmentEncoder.open(str(tmp_path / "out"), 0), np.zeros((32, 32, 3), np.uint8)
    assert not torch.equal(tuned.tokens(picture), GarmentEncoder(vit, 32).tokens(picture))
    saved = torch.load(tmp_path / "encoder.pt")["model"]
    assert all(torch.equal(saved[f"teacher.0.{name}"], weight) for name, weight in tuned.state_dict().items())


def test_clip_can_stand_in_for_the_encoder(tmp_path):
    CLIPVisionModel(CLIPVisionConfig(**TINY_VIT, image_size=32, patch_size=8)).save_pretrained(tmp_path)
    assert GarmentEncoder.open(str(tmp_path), 48).tokens(np.zeros((9, 9, 3), np.uint8)).shape == (1, 37, 24)


@pytest.mark.parametrize("kind", ["inpainting", "exemplar"])
def test_stage_two_learns_from_either_checkpoint_and_what_it_writes_runs(
    kind, train, viton, vit, saved_pipeline, request_for, tmp_path
):
    networks = f"--start={saved_pipeline(kind)[1]}", f"--encoder={vit}", "--encoder-side=32"
    assert falls(
        train("detail", viton, *networks, "--size", "12", "16", "--batch=2", "--epochs=60", "--learning-rate=0.01"), 0.8
    )
    out = str(tmp_path / "out")
    assert "Non-commercial" in (tmp_path / "out" / "training.md").read_text(encoding="utf-8")
    assert best_engine(out) is EngineName.DETAIL
    inpainter = load_inpainter(out)
    assert (inpainter._mask_keeps, inpainter.unet.encoder_hid_proj.weight.shape) == (kind == "exemplar", (16, 24))
    request, steps = request_for(engine=EngineName.DETAIL, backbone=out, steps=3, finish=False), []
    assert run_to_end(try_on(request), steps.append).shape == request.model.photo.pixels.shape
    assert [step.preview.pixels.shape for step in steps] == [(8, 6, 3)] * 4


def test_the_compact_network_learns_from_photos_of_people_alone(train, data, request_for, tmp_path, monkeypatch):
    monkeypatch.setattr("core.training.street._is_instructive", lambda *_: True)
    options = "--start=compact", f"--encoder={resources.GARMENT_ENCODER}", "--batch=1", "--learning-rate=0.002"
    train("detail", data, *options, "--epochs=1")
    request = request_for(backbone=str(tmp_path / "out"), steps=2)
    assert not np.array_equal(run_to_end(try_on(request)), draft_outfit(request).pixels)


def test_a_large_backbone_needs_real_pairs(data, saved_pipeline, tmp_path):
    with pytest.raises(SystemExit, match="is not VITON-HD or DressCode"):
        start = f"--start={saved_pipeline('inpainting')[1]}"
        main(["train", "detail", f"--data={data}", f"--out={tmp_path}", "--encoder=none", start])
