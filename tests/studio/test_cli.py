import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from core.arrays import Box
from core.images import load_photo, save_image
from core.pipeline import try_on
from tests.studio.commands import tryon


@pytest.fixture
def pair(sample):
    return sample("ivory-in-grey-tee"), sample("breton-top")


def test_run_writes_the_result_and_a_preview_of_each_step(pair, tmp_path):
    assert tryon("run", *pair, "-o", tmp_path / "out.png", "--previews", tmp_path / "steps") == 0
    assert load_photo(tmp_path / "out.png").size == (900, 1200)
    assert len({path.read_bytes() for path in (tmp_path / "steps").iterdir()}) == 9


def test_run_follows_given_masks_and_corners(pair, tmp_path):
    worn, cutout = np.zeros((2, 1200, 900), np.uint8)
    worn[600:650, 430:480], cutout[500:900, 300:600] = 255, 255
    save_image(tmp_path / "worn.png", worn)
    save_image(tmp_path / "cutout.png", cutout)
    masks = ("--model-mask", tmp_path / "worn.png", "--garment-mask", tmp_path / "cutout.png")
    options = ("--engine", "instant", "--corners", "380,550,520,550,520,720,380,720")
    assert tryon("run", *pair, "-o", tmp_path / "out.png", *masks, *options) == 0
    change = np.abs(load_photo(tmp_path / "out.png").pixels.astype(int) - load_photo(pair[0]).pixels).max(axis=2)
    assert Box.around(change > 30) == pytest.approx((380, 550, 520, 720), abs=5)
    assert Box.around(change > 0) == pytest.approx((380, 550, 520, 720), abs=15)  # with its shadow


@pytest.mark.parametrize("size", [(1500, 1000), (333, 1111), (48, 64)])
def test_a_photo_of_any_shape_comes_back_at_its_own_size(pair, tmp_path, size):
    from PIL import Image, ImageOps

    ImageOps.pad(Image.open(pair[0]), size, color=(212, 210, 205)).save(tmp_path / "model.png")
    assert tryon("run", tmp_path / "model.png", pair[1], "-o", tmp_path / "out.png") == 0
    assert load_photo(tmp_path / "out.png").size == size


def test_failures_are_one_sentence_that_names_the_file(pair, tmp_path):
    model, garment = pair
    copy = shutil.copy(model, tmp_path / "copy.jpg")
    save_image(tmp_path / "wall.png", np.full((400, 300, 3), 230, np.uint8))
    out = ("-o", tmp_path / "out.png")
    assert "missing.jpg cannot be read" in tryon("run", tmp_path / "missing.jpg", garment, *out)
    assert "breton-top.jpg shows no model" in tryon("run", garment, model, *out)
    assert "wall.png shows nobody" in tryon("run", tmp_path / "wall.png", garment, *out)
    assert "wall.png shows no garment" in tryon("run", model, tmp_path / "wall.png", *out)
    assert "out.txt cannot be written" in tryon("run", *pair, "-o", tmp_path / "out.txt")
    assert "copy.jpg is one of the input files" in tryon("run", copy, garment, "-o", copy)
    assert "wall.png is one of the input files" in tryon("mask", tmp_path / "wall.png", "-o", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy.jpg", "wall.png"]


def test_a_batch_finishes_its_other_rows(pair, tmp_path, capsys):
    for path in pair:
        shutil.copy(path, tmp_path)
    rows = ["model,garment,name", "absent.jpg,breton-top.jpg,first", "ivory-in-grey-tee.jpg,breton-top.jpg,second"]
    (tmp_path / "cases.csv").write_text("\n".join(rows))
    assert tryon("batch", tmp_path / "cases.csv", "-o", tmp_path / "out", "--engine", "instant") == 1
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["second.png"]
    assert "absent.jpg cannot be read" in capsys.readouterr().err


def test_a_batch_that_is_run_again_makes_only_what_is_missing_or_changed(shop, tmp_path, monkeypatch):
    photos, out, made = shop.parent / "photos", tmp_path / "out", []
    monkeypatch.setattr("studio.commands.try_on", lambda request: made.append(request) or try_on(request))
    rows = [f"umber-in-white-tank.png,{name}.png,{name[0]}" for name in ("breton-top", "riviera-tee")]
    (photos / "cases.csv").write_text("\n".join(["model,garment,name", *rows]))

    def garments_made(*options):
        made.clear()
        assert tryon("batch", photos / "cases.csv", "-o", out, "--engine", "instant", *options) == 0
        return [request.outfit[0].garment.photo.name[0] for request in made]

    assert (garments_made(), garments_made()) == (["b", "r"], [])
    (out / "b.png").write_bytes((out / "b.png").read_bytes()[:-500])
    assert garments_made() == ["b"]
    save_image(photos / "riviera-tee.png", 255 - (255 - load_photo(photos / "riviera-tee.png").pixels) // 2)
    assert garments_made() == ["r"]
    (photos / "cases.csv").write_text(f"model,garment,name\n{rows[0]}")
    assert garments_made("--seed", "1") == ["b"]
    monkeypatch.setattr("core.provenance.product_digest", lambda: "another release")
    assert garments_made("--seed", "1") == ["b"]


def test_import_and_export_need_no_window(qapp, tmp_path, sample, capsys):
    project = shutil.copytree(Path(__file__).parents[1] / "core" / "project" / "format-1", tmp_path / "project")
    (tmp_path / "list.csv").write_text("sku;title;image\n0042;Tee;tee.jpg\n")
    assert tryon("import", project, tmp_path / "list.csv", sample("breton-top")) == 0
    assert "Added 1 photo. Matched to a product list: 1." in capsys.readouterr().out
    assert "has no approved results" in tryon("export", project, "-o", tmp_path / "out")
    assert "no preset called ebay" in tryon("export", project, "-o", tmp_path / "out", "--preset", "ebay")
    for _ in range(2):
        assert tryon("export", project, "-o", tmp_path / "out", "--all", "--preset", "shopify") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "0042_mannequin.jpg",
        "contact-sheet.pdf",
        "manifest.csv",
    ]
    assert b"/Subtype /Image" in (tmp_path / "out" / "contact-sheet.pdf").read_bytes()
    save_image(project / "photos" / "tee.jpg", np.zeros((120, 90, 3), np.uint8))
    assert "has changed since it was made" in tryon("export", project, "-o", tmp_path / "out", "--all")


@pytest.mark.parametrize(("category", "chest", "thigh"), [("upper", 255, 0), ("lower", 0, 255), ("clothes", 255, 255)])
def test_mask_writes_black_and_white_at_the_photos_size(pair, tmp_path, category, chest, thigh):
    assert tryon("mask", pair[0], "--category", category, "-o", tmp_path) == 0
    mask = load_photo(tmp_path / "ivory-in-grey-tee.png").pixels[..., 0]
    assert (mask.shape, set(np.unique(mask))) == ((1200, 900), {0, 255})
    assert (mask[600, 450], mask[1100, 380]) == (chest, thigh)


def test_mask_prints_a_confidence_and_says_what_a_photo_lacks(pair, tmp_path, capsys):
    save_image(tmp_path / "wall.jpg", np.full((400, 300, 3), 230, np.uint8))
    assert tryon("mask", pair[0], "--category", "upper", "-o", tmp_path) == 0
    said = capsys.readouterr()
    assert (float(said.out.split("\t")[1]) > 0.8, said.err) == (True, "")
    assert tryon("mask", pair[0], tmp_path / "wall.jpg", "--category", "dress", "-o", tmp_path) == 0
    assert capsys.readouterr().err.splitlines() == [
        "ivory-in-grey-tee.jpg shows no dress.",
        "wall.jpg shows nobody who wears clothes.",
    ]
    assert not load_photo(tmp_path / "ivory-in-grey-tee.png").pixels.any()


def test_run_says_when_the_garment_is_not_of_the_kind_asked_for(pair, tmp_path, capsys):
    assert tryon("run", *pair, "-o", tmp_path / "out.png", "--category", "lower", "--engine", "instant") == 0
    assert capsys.readouterr().err == "breton-top.jpg looks like a top, not a bottom.\n"


def test_with_no_download_the_light_predictor_works_and_says_so(pair, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}

    def command(*arguments):
        return subprocess.run([sys.executable, "-m", "studio", *arguments], env=offline, capture_output=True, text=True)

    ran = command("run", *pair, "-o", tmp_path / "out.png")
    assert (ran.returncode, "the light one is in use" in ran.stderr) == (0, True)
    chest = [load_photo(path).pixels[520:680, 400:500].std() for path in (pair[0], tmp_path / "out.png")]
    assert chest[1] > 3 * chest[0]  # stripes
    refused = command("mask", pair[0], "--predictor", "accurate", "-o", tmp_path)
    assert (refused.returncode, "could not be downloaded" in refused.stderr) == (1, True)


@pytest.mark.parametrize("word", ["bacth", "docter"])
def test_a_mistyped_command_makes_no_project(tmp_path, monkeypatch, word):
    monkeypatch.chdir(tmp_path)
    assert tryon(word) == 2
    assert not list(tmp_path.iterdir())


def test_demo_tries_on_every_sample_garment(tmp_path):
    assert tryon("demo", "-o", tmp_path, "--engine", "instant") == 0
    assert len(list(tmp_path.glob("*.png"))) == 8


@pytest.mark.parametrize(
    ("start", "unwanted"),
    [
        ("studio.main_cli, studio.commands", "torch scipy PySide6"),
        ("studio.cli, studio.app", "torch scipy typer pydantic"),
    ],
)
def test_starting_waits_for_no_slow_library(start, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {start}; print(*sys.modules)"], text=True)
    assert not set(unwanted.split()) & set(loaded.split())


@pytest.mark.parametrize("word", ["spring", "./demo", "shops/demo"])
def test_a_folder_alone_opens_the_window(word, monkeypatch):
    monkeypatch.setattr("studio.app.run_studio", lambda folder: sys.exit(folder))
    assert tryon(word) == Path(word)
