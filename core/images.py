"""The one loader and the one writer of pictures."""

import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, PngImagePlugin, UnidentifiedImageError

from core.arrays import Mask, Pixels, Size, shrink, size_of, size_within
from core.errors import StudioError
from core.files import replacing

MAX_MEGAPIXELS = 200
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif")
_READ_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
_LOSSY_OPTIONS: dict[str, dict[str, Any]] = {
    ".jpg": {"format": "JPEG", "quality": 93, "subsampling": 0},
    ".jpeg": {"format": "JPEG", "quality": 93, "subsampling": 0},
    ".webp": {"format": "WEBP", "quality": 93},
}
_WRITTEN_SUFFIXES = (".png", *_LOSSY_OPTIONS)
_PNG_HEADER = 33  # bytes of the signature and the IHDR chunk
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # _opened applies the product's own limit


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright sRGB picture. Where the file is transparent, `pixels` shows it on white."""

    name: str  # the file's name, for messages
    pixels: Pixels
    alpha: Mask | None = None  # None when the file is opaque
    digest: str = ""  # of its file, where it is a project's photo

    @property
    def size(self) -> Size:
        return size_of(self.pixels)


def load_photo(path: Path, max_side: int | None = None) -> Photo:
    """Read a photo, or a copy no longer than `max_side`, which decodes faster."""
    with _opened(path) as file:
        image, alpha = _decoded(file, max_side)
        if max_side:
            size = size_within(image.size, max_side)
            image = image.resize(size, reducing_gap=2)
            alpha = alpha and alpha.resize(size, reducing_gap=2)
        return Photo(path.name, _array(image), None if alpha is None else np.asarray(alpha))


def load_roughly(path: Path, max_side: int) -> Pixels:
    """A small copy that is only to be looked at, with the quickest resampling that does not alias."""
    with _opened(path) as file:
        return shrink(_array(_decoded(file, max_side)[0]), max_side)


def photo_size(path: Path) -> Size:
    """Upright. The file is decoded, as coarsely as it can be, so that damage shows."""
    with _opened(path) as file:
        width, height = file.size
        file.draft(None, (1, 1))
        decoded = file.size
        ImageOps.exif_transpose(file, in_place=True)
        return (width, height) if file.size == decoded else (height, width)


def read_xmp(path: Path) -> bytes:
    """Empty unless the file is a picture that has some."""
    try:
        with _opened(path) as file:
            xmp = file.info.get("xmp", b"")
            file.verify()
            return xmp
    except StudioError:
        return b""


def load_mask(path: Path, size: Size) -> Mask:
    """Read the mask of a photo of `size`, from 0 to 255, also if it is saved as 0 and 1 or in 16 bits."""
    levels = load_levels(path, size)
    brightest = int(levels.max())
    if levels.dtype == np.uint8 and not 0 < brightest < 128:
        return levels
    if brightest < 128 and ((levels > 0) & (levels < brightest)).any():
        raise StudioError(f"{path.name} holds several dark values, and a mask is white where it marks.")
    return (levels > brightest // 2) * np.uint8(255)


def load_levels(path: Path, size: Size) -> Mask:
    """One value for each pixel of a photo of `size`: its opacity if the file has transparency, else its brightness."""
    levels = None
    with _opened(path) as file:
        # As a photo, a grey file would take ten times the memory, and a 16-bit one would lose its low values.
        if file.mode[0] in "LI" and not (file.has_transparency_data or file.getexif() or "icc_profile" in file.info):
            levels = _array(file) if file.mode == "L" else np.asarray(file)
    if levels is None:
        photo = load_photo(path)
        levels = photo.pixels.max(axis=2) if photo.alpha is None else photo.alpha
    check_mask_size(f"{path.name} is", size_of(levels), size)
    return levels


def load_labels(path: Path, size: Size) -> Mask:
    """A label map's own values, whatever colours its palette gives them."""
    with _opened(path) as file:
        labels = np.asarray(file if file.mode in ("P", "L") else file.convert("L"))
    check_mask_size(f"{path.name} is", size_of(labels), size)
    return labels


def check_mask_size(subject: str, size: Size, photo_size: Size) -> None:
    """`subject` starts the sentence that refuses it."""
    if size != photo_size:
        found, wanted = ("{} x {}".format(*sides) for sides in (size, photo_size))
        raise StudioError(f"{subject} {found} pixels, but the photo that it masks is {wanted}.")


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in _WRITTEN_SUFFIXES


def check_image_name(path: Path) -> None:
    """Refuse a name that `save_image` cannot write, before the work of making the picture."""
    if not has_image_suffix(path):
        raise StudioError(f"{path.name} cannot be written: its name must end in {', '.join(_WRITTEN_SUFFIXES)}.")


def save_image(path: Path, pixels: Pixels | Mask, xmp: bytes = b"") -> None:
    """Write a picture or a mask, without camera data. The file appears whole or not at all."""
    check_image_name(path)
    with replacing(path) as file:
        encode_image(file, path.suffix.lower(), pixels, xmp)


def encode_image(file: BinaryIO, suffix: str, pixels: Pixels | Mask, xmp: bytes = b"", **options: Any) -> None:
    """`options` are Pillow's, for the lossy formats."""
    profile = _SRGB.tobytes() if pixels.ndim == 3 else None
    if suffix == ".png":
        _encode_png(file, pixels, profile, xmp)
    else:
        Image.fromarray(pixels).save(file, icc_profile=profile, xmp=xmp, **_LOSSY_OPTIONS[suffix] | options)


def find_photos(paths: Iterable[Path]) -> Iterator[Path]:
    """The given files, and the photos at any depth below the given folders, less hidden ones."""
    for path in paths:
        for files in photos_by_folder(path) if path.is_dir() else [[path]]:
            yield from files


def photos_by_folder(top: Path, suffixes: tuple[str, ...] = PHOTO_SUFFIXES) -> Iterator[list[Path]]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        if wanted := [name for name in sorted(names) if name.lower().endswith(suffixes) and not name.startswith(".")]:
            yield list(map(Path(folder).joinpath, wanted))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_READ_FORMATS) as image:
            megapixels = image.width * image.height / 1e6
            if megapixels > MAX_MEGAPIXELS:
                raise StudioError(f"{path.name} has {megapixels:.0f} megapixels, and the limit is {MAX_MEGAPIXELS}.")
            yield image
    except UnidentifiedImageError as error:
        cause = "is not a picture in a supported format" if path.stat().st_size else "is empty"
        raise StudioError(f"{path.name} {cause}.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # each decoder has its own favourite
        reason = getattr(error, "strerror", None)
        cause = f"cannot be read: {reason}" if reason else "is damaged or was only partly copied"
        raise StudioError(f"{path.name} {cause}.") from error


def _encode_png(file: BinaryIO, pixels: Pixels | Mask, profile: bytes | None, xmp: bytes) -> None:
    """By OpenCV, in half the time of Pillow, which tries every filter on every row. XMP must be in an iTXt chunk."""
    options = cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP
    _, encoded = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if profile else pixels, options)
    file.write(encoded[:_PNG_HEADER].data)
    if profile:
        PngImagePlugin.putchunk(file, b"iCCP", b"sRGB\0\0", zlib.compress(profile))
    if xmp:
        PngImagePlugin.putchunk(file, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", xmp)
    file.write(encoded[_PNG_HEADER:].data)


def _decoded(file: Image.Image, least_side: int | None) -> tuple[Image.Image, Image.Image | None]:
    """Upright, in sRGB and on white, and its opacity. A JPEG is decoded as coarsely as `least_side` allows."""
    if least_side:
        file.draft(None, size_within(file.size, least_side))
    file.load()
    ImageOps.exif_transpose(file, in_place=True)
    image = _eight_bit(file)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image = _in_srgb(image, file.info.get("icc_profile") or b"")
    # A few stray see-through pixels do not make a cut-out.
    if alpha is None or sum(alpha.histogram()[:128]) <= 0.002 * alpha.width * alpha.height:
        return image, None
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha), alpha


def _array(image: Image.Image) -> Pixels | Mask:
    """Strip by strip, since Pillow's own conversion holds two more copies at once."""
    array = np.empty((image.height, image.width) + ((3,) if image.mode == "RGB" else ()), np.uint8)
    for top in range(0, image.height, 128):
        array[top : top + 128] = np.asarray(image.crop((0, top, image.width, min(top + 128, image.height))))
    array.flags.writeable = False
    return array


def _eight_bit(image: Image.Image) -> Image.Image:
    # Pillow clips 16-bit grey to white instead of scaling it.
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode.startswith("I") else image


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    with suppress(OSError, ImageCms.PyCMSError):  # like browsers, take a missing or damaged profile to mean sRGB
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = {"CMYK": "CMYK", "GRAY": "L"}.get(source.profile.xcolor_space.strip(), "RGB")
        if not (source.profile.profile_description or "").startswith("sRGB"):
            return ImageCms.profileToProfile(image.convert(mode), source, _SRGB, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
