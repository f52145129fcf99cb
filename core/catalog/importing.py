"""Brings photos and product lists into a project."""

import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import resources
from core.catalog.downloads import download
from core.catalog.matching import local_path, match
from core.catalog.products import LIST_SUFFIXES, Product, read_products
from core.catalog.whereabouts import Sighting
from core.errors import DiskError, StudioError
from core.export.marking import is_exported
from core.files import file_stamp
from core.images import PHOTO_SUFFIXES, find_photos, load_photo, photos_by_folder
from core.masks.parts import Category
from core.progress import Outcome, Report, count_of, counting, listing
from core.project.predictions import Parse
from core.project.store import DATABASE, Entry, Project, Role, normalised

_FOLDER_ROLES = {name: role for role in Role for name in (role.value, f"{role.value}s")}
_FIRST_PAIR = ("umber-in-white-tank", "riviera-tee")
_FOLDER_CATEGORIES = {category.value: category for category in Category}
_PROJECTS_OWN = ("masks", "results", "inputs", "cache")
_BATCH_SECONDS, _BATCH_SIZE = 0.3, 500

Expect = Callable[[dict[Role, list[Path]]], None]  # takes the new photos whose role is known, before any is read


def named_by_folders(path: Path) -> tuple[Role | None, Category | None]:
    """What a photo's two nearest folders say of it, as in models/ or garments/dress/."""
    parent, grandparent = path.parent.name.lower(), path.parent.parent.name.lower()
    role = _FOLDER_ROLES.get(parent) or _FOLDER_ROLES.get(grandparent)
    return role, _FOLDER_CATEGORIES.get(parent) if role is Role.GARMENT else None


def add_samples(project: Project) -> None:
    """Copies the sample catalog in, so that the project outlives this installation."""
    copies, entries = project.folder / "photos", []
    shutil.copytree(resources.SAMPLES, copies, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path in find_photos([copies]):
        (role, category), seen = named_by_folders(path), Sighting.at(path)
        entries.append(entry := seen.applied_to(Entry(seen.digest, path, role or Role.GARMENT, category)))
        if entry.name in _FIRST_PAIR:
            project.save_selection(entry)
    project.save_entry(*entries)


class Import:
    """One batch of files. It hands entries to `keep` as it goes, so stopping it loses nothing."""

    def __init__(
        self, folder: Path, entries: Mapping[str, Entry], keep: Callable[[list[Entry]], None], parse: Parse
    ) -> None:
        """`entries` are the project's, and must include each batch once `keep` has returned."""
        self.online: list[Product] = []  # with no photo here, but a URL
        self._folder, self._entries, self._keep, self._parse = folder, entries, keep, parse
        self._digest_at = {entry.path: entry.digest for entry in list(entries.values())}
        self._batch: dict[str, Entry] = {}
        self._batch_began = 0.0
        self._chosen = set[Path]()  # as against found in a folder
        self._added = self._known = self._described = self._removed = self._exported = 0
        self._problems: list[str] = []
        self._notes: list[str] = []

    @property
    def outcome(self) -> Outcome:
        parts = [f"Added {count_of(self._added, 'photo')}."]
        parts += [f"Already in the project: {self._known:,}."] * bool(self._known)
        parts += [f"Removed earlier, and not restored: {self._removed:,}."] * bool(self._removed)
        parts += [f"Exported by the studio, and skipped: {self._exported:,}."] * bool(self._exported)
        parts += [f"Matched to a product list: {self._described:,}."] * bool(self._described)
        parts += [f"Listed only by URL, and not downloaded: {len(self.online):,}."] * bool(self.online)
        return Outcome("\n".join([" ".join(parts), *self._notes]), list(dict.fromkeys(self._problems)))

    @property
    def download_question(self) -> str:
        hosts = sorted({re.split("[/?#]", product.image)[2].rpartition("@")[2] for product in self.online})
        return f"Download {count_of(len(self.online), 'missing photo')} from {listing(hosts)}?"

    @property
    def is_uneventful(self) -> bool:
        return not (self._problems or self._notes or self._described or self._removed or self._exported or self.online)

    def add(self, paths: list[Path], role: Role | None, report: Report, expect: Expect = lambda _: None) -> None:
        """In a folder, names such as models/ outrank `role`; with neither, and no list, it is recognised."""
        report("Looking for photos", 0, 0)
        paths = [normalised(path) for path in paths]
        chosen = self._chosen = set(paths)
        files = self._find(paths)
        expect(self._new_photos(files, role))
        photos, products = self._sort_out(files, report)
        old = [entry.path for entry in list(self._entries.values()) if entry.role is Role.GARMENT and not entry.removed]
        new = [path for path in photos if self._role_of(path, role, path in chosen) is not Role.MODEL]
        skus = {path: entry.sku if (entry := self._at(path)) else "" for path in (new + old if products else ())}
        matches = match(products, skus)
        self._problems += matches.problems
        self.online = matches.online
        # Known paths come first, so that a retouched photo keeps its entry and a copy of the old one does not take it.
        in_order = sorted(photos | dict.fromkeys(matches.of_photo), key=lambda path: path not in self._digest_at)
        try:
            for path in counting(report, "Adding photo", in_order):
                with self._noting_failure("Not added"):
                    product, is_chosen = matches.of_photo.get(path), path in chosen
                    if path in photos:
                        given = Role.GARMENT if product else self._role_of(path, role, is_chosen)
                        self._add_photo(path, given, product, insists=is_chosen and role is not None)
                    elif product and (entry := self._at(path)):
                        self._put(self._describe(entry, product))
        finally:
            self._flush()

    def download(self, report: Report) -> None:
        products, self.online = self.online, []
        for done, product in enumerate(products):
            with self._noting_failure(product.place):
                text = f"Downloading photo {done + 1:,} of {len(products):,}"
                waiting = partial(report, text, done, len(products))
                self._add_photo(download(product, self._folder, waiting), Role.GARMENT, product, insists=False)
                self._flush()

    def _find(self, paths: list[Path]) -> list[list[Path]]:
        """Each given file alone, and the files of each folder together. None is opened."""
        groups = []
        for given in paths:
            found = list(photos_by_folder(given, PHOTO_SUFFIXES + LIST_SUFFIXES)) if given.is_dir() else [[given]]
            if not found:
                self._problems.append(f"Not added: {given.name} holds no photos.")
            for files in found:
                if files == [given]:
                    groups.append(files)
                elif not _is_projects_own(files[0].parent):
                    groups.append([path for path in files if not path.name.startswith("~$")])
        return list(filter(None, groups))

    def _new_photos(self, groups: list[list[Path]], role: Role | None) -> dict[Role, list[Path]]:
        photos: dict[Role, list[Path]] = {each: [] for each in Role}
        for files in groups:
            if its_role := role if role and files[0] in self._chosen else named_by_folders(files[0])[0] or role:
                photos[its_role] += (path for path in files if not (_is_list(path) or path in self._digest_at))
        return photos

    def _sort_out(self, groups: list[list[Path]], report: Report) -> tuple[dict[Path, None], list[Product]]:
        photos, products = dict[Path, None](), []
        for number, path in enumerate(chain.from_iterable(groups), 1):
            if number % _BATCH_SIZE == 0:
                report("Looking for photos", 0, 0)  # so that it can be cancelled
            if path not in self._chosen and path not in self._digest_at and is_exported(path):
                self._exported += 1
            elif _is_list(path):
                with self._noting_failure("Not added"):
                    listed, problems = read_products(path)
                    products += listed
                    self._problems += problems
            else:
                photos[path] = None
        named = filter(file_stamp, filter(None, map(local_path, products)))
        return photos | dict.fromkeys(path for path in named if path not in self._digest_at), products

    def _role_of(self, path: Path, role: Role | None, is_chosen: bool) -> Role | None:
        if role and is_chosen:
            return role
        known = self._at(path)
        return known.role if known else named_by_folders(path)[0] or role

    def _add_photo(self, path: Path, role: Role | None, product: Product | None, insists: bool) -> None:
        if re.search("[\ud800-\udfff]", str(path)):
            raise StudioError(f"{path.name!a} has a name or a folder in an unknown encoding: rename it.")
        here = self._at(path)
        is_unchanged = here and path not in self._chosen and here.is_as_added()
        seen = Sighting(path, here.digest, here.stamp, here.size) if here and is_unchanged else Sighting.at(path)
        if known := self._find_entry(seen.digest):
            is_copy = known.path != path and known.is_as_added()
            entry = known if is_copy else seen.applied_to(known)
            if is_copy and known.path.name != path.name:
                self._notes.append(f"{path.name} is the same photo as {known.path.name}.")
            if is_copy and product and known.sku not in ("", *product.skus):
                raise StudioError(f"{path.name}, for {product.label}, is already the photo of {known.sku}.")
        elif here:
            entry = seen.applied_to(here)
        else:
            role = role or (Role.GARMENT if self._parse(seen.digest, load_photo(path)).kind else Role.MODEL)
            entry = seen.applied_to(Entry(seen.digest, path, role, named_by_folders(path)[1]))
        stays_removed = entry.removed and path not in self._chosen
        if stays_removed:
            self._removed += 1
        elif known and not known.removed:
            self._known += 1
        else:
            self._added += 1
        entry = replace(entry, removed=stays_removed, role=role if role and insists else entry.role)
        self._put(self._describe(entry, product) if product else entry)
        if here and not known:  # the old content must be forgotten before a copy of it turns up
            self._flush()

    def _describe(self, entry: Entry, product: Product) -> Entry:
        self._described += 1
        sku = entry.sku if entry.sku in product.skus else next(iter(product.skus), entry.sku)
        if entry.sku not in ("", sku):
            self._notes.append(f"{product.place}: the SKU of {entry.path.name} has changed from {entry.sku} to {sku}.")
        return replace(
            entry,
            sku=sku,
            title=product.title or entry.title,
            style=product.style or entry.style,
            category=entry.category or product.category,
        )

    def _find_entry(self, digest: str) -> Entry | None:
        return self._batch.get(digest) or self._entries.get(digest)

    def _at(self, path: Path) -> Entry | None:
        entry = self._find_entry(self._digest_at.get(path, ""))
        return entry if entry and entry.path == path else None

    def _put(self, entry: Entry) -> None:
        self._batch[entry.digest], self._digest_at[entry.path] = entry, entry.digest
        if len(self._batch) >= _BATCH_SIZE or time.monotonic() - self._batch_began > _BATCH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        if self._batch:
            self._keep(list(self._batch.values()))
            self._batch, self._batch_began = {}, time.monotonic()

    @contextmanager
    def _noting_failure(self, subject: str) -> Iterator[None]:
        try:
            yield
        except DiskError:
            raise
        except StudioError as error:
            self._problems.append(f"{subject}: {error}")


def _is_list(path: Path) -> bool:
    return path.name.lower().endswith((*LIST_SUFFIXES, ".txt"))


def _is_projects_own(folder: Path) -> bool:
    """A project may lie inside the folder that is added, and its masks and results are not photos to add."""
    return any(each.name in _PROJECTS_OWN and (each.parent / DATABASE).exists() for each in (folder, folder.parent))
