import csv
import io
import re
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pathvalidate import is_valid_filename
from PIL import Image, ImageCms

from core.errors import StudioError
from core.export.framing import frame_for, small_photos
from core.export.image_set import Exporter, Options, best_of_each
from core.export.presets import Preset, preset_named, read_presets, save_own_preset
from core.images import load_photo
from core.masks.predict import parse
from core.progress import quietly
from core.project.results import Decision, Result
from core.project.store import DATABASE, Entry, Project, Role


def preset(name):
    return preset_named(name, Path("absent.json"))


class Shop:
    def __init__(self, folder):
        self.project, self.out = Project(folder / "project"), folder / "out"
        self.entries = {"m": Entry("m", folder / "anna.jpg", Role.MODEL)}
        self.results = []

    def add(self, sku, pixels=None, title=""):
        digest = uuid4().hex
        self.entries[digest] = Entry(digest, Path("tee.jpg"), Role.GARMENT, sku=sku, title=title)
        self.results.append(self.make(digest, len(self.results) if pixels is None else pixels))

    def make(self, garment, pixels):
        result = Result(uuid4().hex, self.project.results.folder, "m", garment, "tee_anna", "", "", "", ("m", garment))
        self.project.results.add(result, np.full(np.shape(pixels) or (8, 6, 3), pixels, np.uint8), "", "", "")
        return result

    def export(self, name="full-size", to=None, **options):
        exporter = Exporter(self.project, self.entries, lambda _, photo: parse(photo))
        chosen = Options(preset(name) if isinstance(name, str) else name, **options)
        return exporter.write_set(self.results, to or self.out, chosen, None, quietly)

    def files(self):
        return sorted(path.name for path in self.out.iterdir())

    def levels(self):
        return {path.stem: load_photo(path).pixels[0, 0, 0] for path in self.out.glob("*.png")}


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        ("full-size", (4000, 6000), (4000, 6000)),
        ("amazon", (9000, 12000), (7500, 10000)),
        ("amazon", (300, 499), None),
        ("shopify", (4000, 6000), (2048, 2048)),
        ("shopify", (768, 1024), (1024, 1024)),
        ("google", (499, 900), None),
        ("zalando", (4000, 6000), (1801, 2600)),
        ("zalando", (900, 1200), (831, 1200)),
        ("zalando", (768, 1024), None),
    ],
)
def test_presets_scale_down_and_never_up(name, size, expected):
    frame = frame_for(size, preset(name))
    assert (frame and frame.whole) == expected


def test_small_photos_are_named_and_scaled_up_only_on_request_where_the_channel_allows():
    models = [Entry("", Path(f"{side}.jpg"), Role.MODEL, size=(side * 3 // 4, side)) for side in (1024, 1200)]
    assert small_photos(models, preset("zalando")).endswith("after cropping: 1024.jpg (768 x 1024).")
    assert frame_for((768, 1024), preset("zalando"), enlarge=True).whole == pytest.approx((762, 1100), abs=1)
    assert frame_for((300, 400), preset("google"), enlarge=True) is None


@pytest.mark.parametrize("format", ["jpg", "png", "webp"])
def test_pictures_are_srgb_and_marked_and_have_no_exif(shop, format):
    shop.entries["m"] = replace(shop.entries["m"], synthetic=True)
    shop.add("007")
    shop.export(Preset(name="Own", format=format))
    with Image.open(shop.out / f"007_anna.{format}") as image:
        assert not image.getexif()
        assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(image.info["icc_profile"]))
        xmp = ElementTree.fromstring(image.info["xmp"])
    source_type = xmp.findtext(".//{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}DigitalSourceType")
    assert source_type == "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
    assert xmp.findtext(".//{*}subject/{*}Bag/{*}li") == "contains-synthetic-performer"


def test_channels_get_a_white_backdrop_a_square_a_crop_and_their_own_mark(shop, sample):
    photo = load_photo(sample("ivory-in-grey-tee")).pixels
    shop.add("A", photo)
    for name in ("amazon", "shopify", "zalando", "google"):
        shop.export(name, template=f"{name}-{{sku}}", manifest=False)
    amazon, shopify, zalando = (
        load_photo(shop.out / f"{name}-A.jpg").pixels for name in ("amazon", "shopify", "zalando")
    )
    assert amazon[:, :100].min() == 255 > photo[:, :100].max()
    assert np.abs(amazon[500:700, 400:500] - photo[500:700, 400:500].astype(int)).mean() < 2
    assert shopify.shape[:2] == (1200, 1200)
    assert np.abs(shopify[:, 140] - photo[:, 0].astype(int)).mean() < 3  # no seam
    assert zalando.shape[:2] == (1200, 831)
    google = (shop.out / "google-A.jpg").read_bytes()
    assert (b"digitalsourcetype/trainedAlgorithmicMedia<" in google, b"synthetic-performer" in google) == (True, False)


def test_a_file_is_squeezed_under_the_limit_or_refused(shop):
    shop.add("A", np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8))
    shop.export(Preset(name="Tight", max_megabytes=0.055))
    assert (shop.out / "A_anna.jpg").stat().st_size <= 55_000
    with pytest.raises(StudioError, match="cannot be made smaller"):
        shop.export(Preset(name="Tighter", max_megabytes=0.001))


def test_nothing_is_overwritten_unasked_and_nothing_is_written_twice(shop):
    shop.add("A")
    shop.add("a")
    shop.out.mkdir()
    (mine := shop.out / "A_anna.png").write_bytes(b"mine")
    shop.export()
    assert shop.export().summary.endswith("Already there: 2.")
    assert shop.files() == ["A_anna-2.png", "A_anna.png", "a_anna-3.png", "manifest.csv"]
    shop.entries["source"] = Entry("source", mine, Role.GARMENT)
    shop.export(replace=True)
    assert mine.read_bytes() == b"mine"
    del shop.entries["source"]
    shop.export(replace=True)
    assert load_photo(mine).size == (6, 8)


@pytest.mark.parametrize("earlier", ["with another preset", "since deleted", "by version 0.2"])
@pytest.mark.parametrize("exported", [(1,), (1, 0), (0, 1)])
def test_replacing_leaves_each_garment_of_a_sku_its_own_file(shop, monkeypatch, earlier, exported):
    shop.add("A")
    shop.add("A")
    if earlier == "by version 0.2":
        monkeypatch.setattr("core.export.image_set._origins", lambda _: ())
    shop.export("full-size" if earlier == "by version 0.2" else Preset(name="Own", format="png"))
    if earlier == "since deleted":
        shop.project.results.delete(shop.results)
    newer = [shop.make(result.garment, 10 + index) for index, result in enumerate(shop.results)]
    shop.results = [newer[index] for index in exported]
    for _ in range(2):
        shop.export(replace=True)
        assert shop.levels() == {"A_anna": 10 if 0 in exported else 0, "A_anna-2": 11}


@pytest.mark.parametrize("change", [{"removed": True}, {"sku": "B"}])
def test_replacing_takes_the_name_of_a_garment_that_has_given_it_up(shop, change):
    shop.add("A")
    shop.export()
    shop.add("A")
    garment = shop.results.pop(0).garment
    shop.entries[garment] = replace(shop.entries[garment], **change)
    shop.export(replace=True)
    assert shop.levels() == {"A_anna": 1}


def test_a_zip_holds_the_set_and_what_is_out_of_date_or_damaged_is_left_out(shop, tmp_path):
    for sku in "ABC":
        shop.add(sku)
    shop.results[1] = replace(shop.results[1], sources=("m", "an earlier photo"))
    shop.results[2].path.write_bytes(b"half")
    for _ in range(2):
        assert len(shop.export(to=tmp_path / "set.zip").problems) == 2
    for name in ("set.zip", "set-2.zip"):
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert archive.namelist() == ["A_anna.png", "manifest.csv"]
            assert {member.external_attr >> 16 for member in archive.infolist()} == {0o100644}


def test_a_picture_is_found_again_whichever_number_it_has(shop):
    shop.add("A")
    shop.export(manifest=False)
    shop.add("A")
    shop.results.reverse()
    for _ in range(2):
        shop.export(manifest=False)
        assert shop.files() == ["A_anna-2.png", "A_anna.png"]


def test_the_results_of_a_removed_photo_are_left_out_and_named(shop):
    shop.add("A")
    shop.add("B")
    garment = shop.results[0].garment
    shop.entries[garment] = replace(shop.entries[garment], removed=True)
    assert shop.export().problems == ["Not exported. tee_anna was made from tee.jpg, which has been removed."]
    assert shop.files() == ["B_anna.png", "manifest.csv"]


def test_the_outfits_of_a_project_of_format_1_are_all_exported_under_their_names(shop, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "project" / "format-1", tmp_path / "old")
    picture = next((folder / "results").iterdir())
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        for name in ("jeans", "skirt"):
            rest = "model, garment, ? || name, settings, edits, flag, made"
            database.execute(f"INSERT INTO results SELECT ?, {rest} FROM results LIMIT 1", (name, f"{name}+"))
            shutil.copy(picture, picture.with_stem(name))
    shop.project = Project(folder)
    shop.entries = {entry.digest: replace(entry, sku="T1") for entry in shop.project.entries()}
    shop.results = best_of_each(shop.project.results.all())
    shop.export(template="{garment}_{model} {sku}", manifest=False)
    assert shop.files() == [
        "jeans+tee_mannequin jeans+T1.png",
        "skirt+tee_mannequin skirt+T1.png",
        "tee_mannequin T1.png",
    ]


def test_a_largest_size_that_is_too_low_is_not_blamed_on_the_photos(shop, tmp_path):
    shop.add("A")
    impossible = preset("zalando").model_copy(update={"name": "Own", "size": (700, 1008)})
    large = Entry("", Path("large.jpg"), Role.MODEL, size=(4000, 6000))
    for use in (shop.export, partial(small_photos, [large]), partial(save_own_preset, tmp_path / "presets.json")):
        with pytest.raises(StudioError, match="its largest size, 700 x 1008, is below its smallest, 762 x 1100"):
            use(impossible)
    with pytest.raises(ValueError, match="below its smallest"):
        Preset(**impossible.model_dump())
    tight = preset("google").model_copy(update={"size": (600, 600)})
    assert small_photos([large], tight).startswith("The largest size of Google would bring these below 500 x 500")


def test_the_best_version_is_the_approved_one_or_else_the_newest_not_rejected(shop):
    shop.add("A")
    old, middle, new = (replace(shop.results[0], key=key) for key in "123")
    assert best_of_each([old, middle, replace(new, decision=Decision.REJECTED)]) == [middle]
    assert [each.key for each in best_of_each([replace(old, decision=Decision.APPROVED), middle, new])] == ["1"]


@pytest.mark.parametrize("template", ["{colour}", "plain", "{sku", "{sku.__class__}", "{sku}}"])
def test_a_bad_template_is_refused_before_anything_is_written(shop, template):
    shop.add("A")
    with pytest.raises(StudioError, match="The names"):
        shop.export(template=template)
    assert not shop.out.exists()


def test_a_users_own_preset_is_kept_and_a_mistake_in_it_is_named(tmp_path):
    own = Preset(name="Look book", size=(1000, 1500), framing="crop")
    save_own_preset(path := tmp_path / "presets.json", own)
    assert preset_named("look-book", path) == own
    path.write_text('[{"name": "A", "size": [0, 5]}]')
    with pytest.raises(StudioError, match="preset 1 size"):
        read_presets(path)


_NASTY = st.sampled_from(["..", "/", "\\", "CON", "nul", ".", " ", "=", "+", "-", "@", ";", "\t", "\r", '"', "é" * 150])
_NAMES = st.lists(_NASTY | st.text(max_size=4), min_size=1, max_size=4).map("".join)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@example([(".CON", "x"), ("a", "b;=1+1"), ("A", " =1"), ("a-2", "\t@x"), ("/etc/x", "-1")], "{sku}")
@given(st.lists(st.tuples(_NAMES, _NAMES), min_size=1, max_size=5), st.sampled_from(["{sku}", "../{title}/{sku}"]))
def test_any_names_export_safely(products, template):
    with tempfile.TemporaryDirectory() as scratch:
        shop = Shop(Path(scratch))
        for sku, title in products:
            shop.add(sku, title=title)
        assert shop.export(template=template).problems == []
        assert sorted(path.name for path in Path(scratch).iterdir()) == ["out", "project"]
        with (shop.out / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        names = [row["file"] for row in rows]
        assert len({name.casefold() for name in names}) == len(products) == len(shop.files()) - 1
        for number, row in enumerate(rows):
            assert is_valid_filename(row["file"], platform="universal") and not row["file"].startswith(".")
            assert load_photo(shop.out / row["file"]).pixels[0, 0, 0] == number
            assert not any(re.search(r"(^|[;\t\r\n])\s*[=+\-@]", cell) for cell in row.values())
