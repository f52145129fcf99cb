import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from skimage.color import deltaE_cie76, rgb2lab

from core.errors import StudioError
from core.images import find_photos, load_mask, load_photo, load_roughly, photo_size, read_xmp, save_image

PICTURE = np.random.default_rng(0).integers(0, 256, (12, 8, 3), dtype=np.uint8)


def test_every_way_of_saving_a_photo_loads_alike(shared_data):
    reference = rgb2lab(load_photo(shared_data / "odd-files" / "reference.png").pixels)
    photos = [load_photo(path) for path in find_photos([shared_data / "odd-files" / "same"])]
    assert len(photos) == 16
    for photo in photos:
        assert photo.pixels.shape == reference.shape, photo.name
        assert deltaE_cie76(rgb2lab(photo.pixels), reference).mean() <= 3, photo.name
        assert photo.alpha is None, photo.name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("900-megapixels.png", "900 megapixels"),
        ("empty.jpg", "is empty"),
        ("half-copied.jpg", "partly copied"),
        ("saved-web-page.jpg", "not a picture"),
    ],
)
def test_broken_files_are_refused_by_name_and_cause(shared_data, name, cause):
    with pytest.raises(StudioError, match=f"{name}.*{cause}"):
        load_photo(shared_data / "odd-files" / "refused" / name)


def test_the_size_limit_applies_before_decoding(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "huge.png")
    data = (tmp_path / "huge.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 20000, 10100) + data[24:29]
    (tmp_path / "huge.png").write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(StudioError, match="202 megapixels, and the limit is 200"):
        load_photo(tmp_path / "huge.png")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StudioError, match=r"gone\.jpg cannot be read"):
        load_photo(tmp_path / "gone.jpg")


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_exif_rotation_is_applied(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / f"turned.{suffix}", exif=exif, lossless=True)
    assert np.array_equal(load_photo(tmp_path / f"turned.{suffix}").pixels, PICTURE)


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)).save(tmp_path / "grey.png")
    assert (load_photo(tmp_path / "grey.png").pixels == 100).all()


def test_a_damaged_colour_profile_is_ignored(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "odd.png", icc_profile=b"not a profile")
    assert np.array_equal(load_photo(tmp_path / "odd.png").pixels, PICTURE)


def test_transparency_is_kept_and_shown_on_white(tmp_path):
    alpha = np.zeros((12, 8), np.uint8)
    alpha[3:9] = 255
    Image.fromarray(np.dstack([PICTURE, alpha])).save(tmp_path / "cut.png")
    photo = load_photo(tmp_path / "cut.png")
    assert np.array_equal(photo.alpha, alpha)
    assert (photo.pixels[:3] == 255).all()
    assert np.array_equal(photo.pixels[3:9], PICTURE[3:9])


def test_a_small_copy_keeps_the_shape(tmp_path):
    Image.new("RGB", (900, 600)).save(tmp_path / "wide.jpg")
    assert load_photo(tmp_path / "wide.jpg", 90).size == (90, 60)


def test_a_mask_of_another_size_is_refused(tmp_path):
    save_image(tmp_path / "mask.png", PICTURE[..., 0])
    assert np.array_equal(load_mask(tmp_path / "mask.png", (8, 12)), PICTURE[..., 0])
    with pytest.raises(StudioError, match=r"mask\.png is 8 x 12 pixels.*16 x 24"):
        load_mask(tmp_path / "mask.png", (16, 24))


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    save_image(tmp_path / "out.png", PICTURE)

    def fill_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_disk)
    with pytest.raises(StudioError, match="No space left"):
        save_image(tmp_path / "out.png", 255 - PICTURE)
    assert [path.name for path in tmp_path.iterdir()] == ["out.png"]
    assert np.array_equal(load_photo(tmp_path / "out.png").pixels, PICTURE)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_photos_size_is_the_upright_one(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (400, 300)).save(path := tmp_path / f"turned{suffix}", exif=exif)
    assert photo_size(path) == load_photo(path).size == (300, 400)


def test_a_png_is_lossless_and_carries_its_profile_and_xmp(tmp_path):
    save_image(path := tmp_path / "out.png", PICTURE[::-1], xmp := "<x>Größe</x>".encode())
    assert np.array_equal(load_photo(path).pixels, PICTURE[::-1])
    assert read_xmp(path) == xmp  # which also verifies every chunk
    with Image.open(path) as file:
        assert file.info["icc_profile"][16:20] == b"RGB "


def test_a_rough_copy_looks_as_the_photo_does(shared_data):
    for path in find_photos([shared_data / "odd-files" / "same"]):
        rough, small = load_roughly(path, 100), load_photo(path, 100).pixels
        assert rough.shape == small.shape, path.name
        assert np.abs(rough - small.astype(int)).mean() < 2, path.name
