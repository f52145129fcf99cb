"""Prepares the benchmark's photos and projects from a catalog: python -m tests.benchmarks.inputs CATALOG FOLDER"""

import io
import random
import shutil
import sys
from functools import cache
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from core.catalog.whereabouts import Sighting
from core.images import find_photos, load_photo, save_image
from core.masks.predict import parse
from core.project.findings import Finding, save_finding
from core.project.predictions import Predictions
from core.project.store import Entry, Project, Role
from core.project.thumbnails import thumbnail
from tests.benchmarks.browsing import FOLLOWING, MANY, ROTATED
from tests.benchmarks.tables import LARGE, MEDIUM, SEASONS, SMALL

_SIZES = {SMALL: (600, 800), MEDIUM: (768, 1024), LARGE: (4242, 5656)}
_OF_EACH = {SMALL: 3, MEDIUM: 8, LARGE: 3}
_TINY = (300, 400)
_GRAIN = 3  # with it, an enlarged photo's file is as long as a camera's, and as slow to decode


@cache
def jpeg(source, size, is_rotated=False):
    pixels, exif = np.asarray(ImageOps.fit(Image.fromarray(load_photo(source).pixels), size)), Image.Exif()
    if size == _SIZES[LARGE]:
        grain = np.random.default_rng(0).normal(128, _GRAIN, size[::-1]).astype(np.uint8)
        pixels = cv2.addWeighted(pixels, 1, cv2.merge([grain] * 3), 1, -127.5)
    if is_rotated:
        pixels, exif[ExifTags.Base.Orientation] = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE), 6
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=80 if size == _TINY else 95, exif=exif)
    return file.getvalue()


def write_photos(folder, sources, size, count, rotated=()):
    """Each has other bytes after the picture's end, so that it is a photo of its own to the studio."""
    folder.mkdir(parents=True)
    for number, source in zip(range(count), cycle(sources)):
        content = jpeg(source, size, number in rotated)
        (folder / f"{number:05}.jpg").write_bytes(content + f"{folder.name} {number}".encode())


def write_season(folder, models, garments, count):
    write_photos(folder / "models", models, _TINY, 20)
    write_photos(folder / "garments", garments, _TINY, count - 20)
    rows = (f"style-{n // 3},Top {n // 3},Tops,SKU-{n:05},https://shop.example/{n:05}.jpg" for n in range(count - 20))
    lines = ["Handle,Title,Type,Variant SKU,Variant Image", *rows]
    (folder / "products.csv").write_text("\n".join(lines), encoding="utf-8")


def write_project(folder, models, garments):
    """As it is once the studio has been left to find its masks. The photos of `models` show one model."""
    project = Project(folder)
    predictions = Predictions(project)
    for role, paths in ((Role.MODEL, models), *((Role.GARMENT, [path]) for path in garments)):
        parsing = parsing_of(paths[0])
        for seen in map(Sighting.at, paths):
            project.save_entry(entry := seen.applied_to(Entry(seen.digest, seen.path, role)))
            predictions.keep(entry.digest, parsing)
            save_finding(project, entry.digest, Finding.of(predictions.parser, parsing))
            thumbnail(project, entry, {})
    return project


@cache
def parsing_of(path):
    return parse(load_photo(path))


def approve_a_result_of_each(project):
    """The model's own photo stands in for each garment's try-on."""
    model, *_ = (entry for entry in project.entries() if entry.role is Role.MODEL)
    garments = [entry.digest for entry in project.entries() if entry.role is Role.GARMENT]
    save_image(first := project.results.folder / "first.png", load_photo(model.path).pixels)
    for digest in garments:
        first.with_stem(digest).hardlink_to(first)
    first.unlink()
    with project.database.transaction() as database:
        database.executemany(
            "INSERT INTO results (id, model, garment, name, settings, edits, flag, sources, verdict) "
            "VALUES (?1, ?2, ?1, ?1, '{}', '', '', ?2 || ' ' || ?1, 'approved')",
            ((digest, model.digest) for digest in garments),
        )


def prepare(catalog, folder):
    models, garments = (list(find_photos([catalog / kind])) for kind in ("models", "garments/upper"))
    for sources in (models, garments):
        random.Random(0).shuffle(sources)
    for name, size in _SIZES.items():
        write_photos(folder / name / "models", models, size, _OF_EACH[name])
        write_photos(folder / name / "garments", garments, size, _OF_EACH[name])
        write_photos(folder / name / "browsed", models[:1], size, FOLLOWING.stop, ROTATED)
        browsed, some = (list(find_photos([folder / name / kind])) for kind in ("browsed", "garments"))
        write_project(folder / name / "project", browsed, some[:2])
        approve_a_result_of_each(write_project(folder / name / "finished", browsed[:1], some[:2]))
    write_photos(folder / "many", models[:20], _SIZES[SMALL], MANY)
    for name, count in (SEASONS | {"queue": 32}).items():
        write_season(folder / name, models[:3], garments, count)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    if not (done := target / "prepared").exists():
        for name in (*_SIZES, *SEASONS, "many", "queue"):
            shutil.rmtree(target / name, ignore_errors=True)  # from a preparation that was stopped
        prepare(source, target)
        done.touch()
