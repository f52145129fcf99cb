import re
import shutil
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from core.datasets import Split, read_samples
from core.errors import StudioError
from core.evaluation.metrics import Metrics
from core.images import load_photo
from core.masks.parts import Category
from tests.pipelines import tiny_pipeline
from tests.studio.commands import tryon


def rows(text, title):
    section = text.partition(f"## {title}")[2].partition("##")[0]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in re.findall(r"^\|.*", section, re.M)[2:]]


def test_evaluate_writes_the_papers_tables_and_names_what_it_could_not_measure(viton, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torchmetrics", None)
    monkeypatch.setattr("core.evaluation.tables.SWEEP", ((50, 15), (25, 0)))
    assert tryon("evaluate", viton, "-o", tmp_path, "--sweep", "--limit", 1, "--steps", 4) == 0
    text = (tmp_path / "tables.md").read_text()
    ((group, paired, unpaired, lpips, ssim, *others),) = rows(text, "Try-ons")
    assert (group, paired, unpaired, {lpips, *others}) == ("VITON-HD", "1", "0", {"not measured"})
    assert 0.85 < float(ssim) < 1
    assert "FID was not measured: the `evaluate` extra is not installed" in text
    accurate, light = (float(row[3]) for row in rows(text, "Masks"))
    assert 0.3 < light < accurate > 0.9
    first, second = rows(text, "t1 and t2")
    assert (first[:2], second[:2]) == (["50", "15"], ["25", "0"])
    assert first[5] != second[5]
    assert load_photo(tmp_path / "sheet.jpg").size == (4 * 3 * 192, 256)


def test_unpaired_photos_are_counted_when_a_figure_comes_from_them(monkeypatch):
    monkeypatch.setattr(Metrics, "_made", lambda _, name, make: Mock() if name == "FID" else None)
    metrics, picture = Metrics(), np.zeros((512, 384, 3), np.uint8)
    for add in (metrics.add_paired, metrics.add_unpaired, metrics.add_unpaired):
        add(picture, picture)
    assert metrics.counts == (1, 2)


def test_a_missing_photo_is_named_and_the_rest_are_measured(viton, tmp_path, capsys):
    data = shutil.copytree(viton, tmp_path / "data")
    (data / "test/cloth/00001_00.jpg").unlink()
    assert tryon("evaluate", data, "-o", tmp_path, "--engine", "instant") == 1
    assert "00001_00.jpg" in capsys.readouterr().err
    assert rows((tmp_path / "tables.md").read_text(), "Try-ons")[0][1] == "1"


def test_both_data_sets_are_read_as_published(viton, tmp_path):
    paired, unpaired = (read_samples(viton, split)[0].case for split in (Split.PAIRED, Split.UNPAIRED))
    assert (paired.model.name, paired.garment.name, unpaired.garment.name) == (
        "00001_00.jpg",
        "00001_00.jpg",
        "00002_00.jpg",
    )
    with pytest.raises(StudioError, match="is not VITON-HD"):
        read_samples(tmp_path, Split.PAIRED)
    (tmp_path / "lower_body/images").mkdir(parents=True)
    (tmp_path / "lower_body/test_pairs_unpaired.txt").write_text("013563_0.jpg\t013570_1.jpg\r\n\r\n")
    (sample,) = read_samples(tmp_path, Split.UNPAIRED)
    assert (sample.case.category, sample.case.garment) == (Category.LOWER, tmp_path / "lower_body/images/013570_1.jpg")
    assert (sample.labels, sample.worn_labels) == (tmp_path / "lower_body/label_maps/013563_4.png", (5, 6))


def test_the_doctor_passes_the_shipped_backbone_and_fails_an_untrained_one(tmp_path, capsys):
    assert tryon("doctor") == 0
    assert re.findall(r"^ok +(\w+)", capsys.readouterr().out, re.M) == [
        "Device",
        "Memory",
        "Backbone",
        "Autoencoder",
        "Inversion",
        "Numbers",
        "Speed",
        "Detail",
    ]
    pipeline = tiny_pipeline("sd")
    pipeline.unet.conv_out.bias.data.fill_(float("nan"))
    pipeline.save_pretrained(tmp_path)
    assert "does not work properly" in tryon("doctor", "--backbone", tmp_path)
    assert re.findall(r"^FAULT +(\w+)", capsys.readouterr().out, re.M) == ["Autoencoder", "Backbone"]


def test_every_setting_can_be_given_on_the_command_line(sample, tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr("studio.commands.run_case", lambda case, settings, *_: given.append(settings))
    options = "--backbone sd15 --speed paper --seed 3 --no-finish --steps 9 --t1 8 --t2 0 --guidance 2.5 --prompt coat"
    assert (
        tryon(
            "run",
            "a",
            "b",
            "-o",
            "c.png",
            *f"{options} --no-early-stop --no-union-mask --no-restoration --no-warp".split(),
        )
        == 0
    )
    assert list(vars(given[0]).values()) == [
        "trend",
        "sd15",
        "paper",
        3,
        False,
        9,
        8,
        0,
        2.5,
        "coat",
        False,
        False,
        False,
        False,
    ]
