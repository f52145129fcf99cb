from pathlib import Path

import pytest
import torch

from core.diffusion.backbone import load_backbone
from core.diffusion.download import download, plan_download
from core.diffusion.sources import NotDownloaded, backbone_path
from core.errors import Cancelled, StudioError
from core.progress import quietly
from tests.hub import serving

UNET = "unet/diffusion_pytorch_model.fp16.safetensors"


@pytest.fixture
def published(saved_pipeline, monkeypatch):
    pipeline, folder = saved_pipeline("sdxl")
    pipeline.to(torch.float16).save_pretrained(folder, variant="fp16")
    Path(folder, "whole.safetensors").write_bytes(bytes(99))
    with serving(Path(folder), monkeypatch) as asked:
        yield Path(folder), asked


def test_a_cancelled_download_goes_on_where_it_stopped(published, monkeypatch):
    folder, asked = published
    plan = plan_download("shop/tiny")
    assert "openrail++" in str(plan)
    assert [file.name for file in plan.files if file.name.endswith("safetensors") and "fp16" not in file.name] == []
    assert asked == []

    def cancel_part_way(text, done, total):
        if done > 20_000:
            raise Cancelled

    monkeypatch.setattr("core.diffusion.download._MEGABYTE", 1)
    with pytest.raises(Cancelled):
        download(plan, cancel_part_way)
    with pytest.raises(NotDownloaded):
        backbone_path("shop/tiny")
    download(plan, quietly)
    first, second = (start for name, start in asked if name == UNET)
    assert first == 0 < second < (folder / UNET).stat().st_size
    assert (backbone_path("shop/tiny") / UNET).read_bytes() == (folder / UNET).read_bytes()
    assert load_backbone("shop/tiny").predict(torch.zeros(1, 4, 8, 8), 1, "").isfinite().all()
    load_backbone.cache_clear()


def test_a_copy_in_the_hubs_cache_is_used_only_if_it_is_whole(published, monkeypatch):
    folder = published[0]
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda _, name: str(folder / name))
    assert backbone_path("shop/tiny") == folder
    for weights in (folder / "vae").glob("*.safetensors"):
        weights.unlink()
    with pytest.raises(NotDownloaded):
        backbone_path("shop/tiny")


def test_a_damaged_file_is_not_kept(published):
    plan, whole = plan_download("shop/tiny"), (published[0] / UNET).read_bytes()
    (published[0] / UNET).write_bytes(whole[::-1])
    with pytest.raises(StudioError, match="arrived damaged"):
        download(plan, quietly)
    (published[0] / UNET).write_bytes(whole)
    download(plan, quietly)
    assert (backbone_path("shop/tiny") / UNET).read_bytes() == whole
