"""Writes results out of a project."""

import csv
import hashlib
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from core.arrays import Pixels, size_of
from core.errors import DiskError, StudioError
from core.export.destinations import Destination, OwnerOf, open_destination
from core.export.framing import framed
from core.export.marking import MANIFEST_COLUMNS, identities_of, key_of, mark
from core.export.naming import DEFAULT_TEMPLATE, as_text, check_template, fields_of, names_wanted, stem_from
from core.export.presets import Preset
from core.files import file_digest, folded, refuse_overwriting
from core.images import Photo, encode_image, load_photo, save_image
from core.progress import Outcome, Report, count_of, counting
from core.project.predictions import Parse
from core.project.results import Decision, Result
from core.project.store import Entry, Project
from core.provenance import digest_of
from core.review.touch_up import final_pixels

_QUALITIES = (93, 88, 82, 75, 65)  # tried in turn, until the file is small enough


class ContactSheet(Protocol):
    def add(self, pixels: Pixels, name: str, title: str) -> None: ...

    def finish(self) -> Path:
        """The PDF, in a temporary file."""


@dataclass(frozen=True)
class Options:
    preset: Preset
    template: str = DEFAULT_TEMPLATE
    enlarge: bool = False  # a photo that is too small, to the preset's least size
    replace: bool = False  # files of the same name, but not another pair's
    manifest: bool = True


def approved(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.decision is Decision.APPROVED and not result.removed]


def best_of_each(results: Iterable[Result]) -> list[Result]:
    """For each outfit on each model, the approved version, or else the newest that is not rejected."""
    usable = [result for result in results if not result.removed and result.decision is not Decision.REJECTED]
    return list({result.look: result for result in usable + approved(usable)}.values())


class Exporter:
    def __init__(self, project: Project, entries: Mapping[str, Entry], parse: Parse) -> None:
        self._project, self._entries, self._parse = project, entries, parse

    def picture(self, result: Result, options: Options) -> Pixels:
        photo = Photo(result.name, final_pixels(self._project, result, self._entries))
        return framed(photo, options.preset, options.enlarge, cache(lambda: self._parse(result.picture_key, photo)))

    def write_one(self, result: Result, path: Path) -> None:
        """At full size. The user has chosen the name, and has agreed to replace a file that has it."""
        refuse_overwriting([path], [result.path, *self._sources()])
        pixels = final_pixels(self._project, result, self._entries)
        save_image(path, pixels, mark(synthetic_person=self._is_synthetic(result)))

    def write_set(
        self, results: list[Result], path: Path, options: Options, sheet: ContactSheet | None, report: Report
    ) -> Outcome:
        """To a folder, or to a file that ends in .zip. Pictures that the folder has already are not written again."""
        check_template(options.template)
        options.preset.check()
        rows, problems, kept = list[dict[str, object]](), [], 0
        with open_destination(path, options.replace, self._sources(), self._owner_finder(options)) as destination:
            for result in counting(report, "Exporting picture", results):
                try:
                    fields = fields_of(result, self._entries)
                    name, pixels, was_there = self._write(result, fields, destination, options)
                except DiskError:
                    raise
                except StudioError as error:
                    problems.append(f"Not exported. {error}")
                    continue
                (width, height), kept = size_of(pixels), kept + was_there
                described = {"made (UTC)": result.made, "flags": result.flag, "result": result.key}
                rows.append({"file": name, **fields, "width": width, "height": height, **described})
                if sheet:
                    sheet.add(pixels, name, fields["title"] if fields["title"] != fields["garment"] else "")
            if not rows:
                raise StudioError("\n".join(problems) or "There is nothing to export.")
            manifest, is_repeat = _manifest(rows), kept == len(rows)
            if options.manifest:
                name, same = destination.name_for("manifest", ".csv", hashlib.sha256(manifest).hexdigest(), file_digest)
                if not same:
                    destination.write(name, io.BytesIO(manifest))
                    is_repeat = False
            if sheet:
                name, same = destination.name_for("contact-sheet", ".pdf", True, lambda _: is_repeat)
                if not same:
                    with sheet.finish().open("rb") as pdf:
                        destination.write(name, pdf)
        summary = f"Exported {count_of(len(rows), 'picture')} to {destination.path}."
        return Outcome(summary + f" Already there: {kept:,}." * bool(kept), problems)

    def _write(
        self, result: Result, fields: dict[str, str], destination: Destination, options: Options
    ) -> tuple[str, Pixels, bool]:
        if result.is_out_of_date(self._entries):
            raise StudioError(f"A photo of {result.name} has changed since it was made.")
        if entry := self._removed_photo(result):
            raise StudioError(f"{result.name} was made from {entry.path.name}, which has been removed.")
        preset, stem = options.preset, stem_from(options.template, fields)
        key = self._key(result, preset)
        name, present = destination.name_for(stem, f".{preset.format}", key, key_of, result.look)
        if present:
            return name, load_photo(present).pixels, True
        pixels = self.picture(result, options)
        xmp = mark(key, preset.source_type, self._is_synthetic(result), _origins(result))
        destination.write(name, _encoded(name, pixels, preset, xmp))
        return name, pixels, False

    def _owner_finder(self, options: Options) -> OwnerOf:
        """Two garments can share a SKU. A file is a pair's while the project has that pair, and would name it so."""

        @cache
        def known() -> dict[str, Result]:
            results = self._project.results.all()
            return {name: each for each in results for name in (self._key(each, options.preset), *_origins(each))}

        def owner_of(path: Path) -> object:
            result = next(filter(None, map(known().get, identities_of(path))), None)
            if result is None or self._removed_photo(result):
                return None
            name = stem_from(options.template, fields_of(result, self._entries)) + path.suffix
            return result.look if folded(name) in names_wanted(path.name) else None

        return owner_of

    def _key(self, result: Result, preset: Preset) -> str:
        return digest_of(result.picture_key, preset.model_dump(), self._is_synthetic(result))

    def _removed_photo(self, result: Result) -> Entry | None:
        return next((entry for entry in map(self._entries.get, result.photos) if entry and entry.removed), None)

    def _is_synthetic(self, result: Result) -> bool:
        return result.model in self._entries and self._entries[result.model].synthetic

    def _sources(self) -> list[Path]:
        return [entry.path for entry in list(self._entries.values())]


def _origins(result: Result) -> tuple[str, str]:
    """The first outlasts a retouched photo, and the second a deleted result."""
    return result.key, digest_of(result.look)


def _encoded(name: str, pixels: Pixels, preset: Preset, xmp: bytes) -> io.BytesIO:
    for quality in _QUALITIES[: 1 if preset.format == "png" else None]:
        encode_image(file := io.BytesIO(), f".{preset.format}", pixels, xmp, quality=quality)
        if preset.max_megabytes is None or file.tell() <= preset.max_megabytes * 1e6:
            file.seek(0)
            return file
    raise StudioError(f"{name} cannot be made smaller than the {preset.max_megabytes:g} MB that {preset.name} allows.")


def _manifest(rows: list[dict[str, object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(MANIFEST_COLUMNS)
    writer.writerows([as_text(str(row[column])) for column in MANIFEST_COLUMNS] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel takes a file without the mark for another encoding
