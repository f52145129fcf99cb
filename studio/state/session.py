"""An open project: what is chosen in it, and everything that follows from the choice."""

import asyncio
from collections import OrderedDict
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.errors import StudioError
from core.files import sweep_partial_files
from core.images import Photo
from core.masks.parts import Category
from core.project.lock import lock_project
from core.project.results import Result
from core.project.store import Entry, Project, Role
from core.settings import Settings
from studio.state.approvals import Approvals
from studio.state.catalog import Catalog
from studio.state.chores import Chores
from studio.state.click_selector import ClickSelector
from studio.state.history import Histories
from studio.state.memory import expect_masks_of
from studio.state.open_photo import OpenPhoto
from studio.state.pair import Pair
from studio.state.photo_masks import PhotoMasks
from studio.state.placements import Placements
from studio.state.predictor import Predictor
from studio.state.queue import Queue
from studio.state.read_ahead import Glimpse, ReadAhead
from studio.state.review import Review
from studio.state.runner import Runner
from studio.state.thumbnails import Thumbnails
from studio.state.touch_ups import TouchUps
from studio.state.workers import Workers

_OPEN_MEGAPIXELS = 150  # beyond this, the photos used longest ago are closed; their masks and undo history stay


class Session(QObject):
    changed = Signal()  # the choice, or how much of it is ready
    said = Signal(str)  # news that needs no answer

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.project = Project(folder)
        self._lock = lock_project(self.project)
        self.workers = Workers()
        self.chores, self.approvals = Chores(self.workers), Approvals(self.project, self.workers)
        self.predictor = Predictor(self.project, self.workers)
        self.histories = Histories()
        self.history = self.histories.new()  # of removals and of decisions on results
        self.catalog = Catalog(self.project, self.workers, self.predictor, self.history)
        self.review = Review(self.project, self.workers, self.catalog, self.history)
        self.touch_ups = TouchUps(self.project, self.workers, self.catalog, self.review, self.histories)
        self.thumbnails = Thumbnails(self.project, self.workers, self.catalog)
        self.runner = Runner(self.project, self.workers, self.review)
        self.queue = Queue(self.project, self.workers, self.catalog, self.predictor, self.runner)
        self._settings = Settings()
        self.selector = ClickSelector(self.workers)
        self.pair: Pair | None = None
        self.photos: dict[Role, Photo] = {}  # decoded, and perhaps still waiting for masks
        self.problems: dict[Role, str] = {}  # why a chosen photo cannot be opened
        self.kept_on = self.project.kept_on()  # digests of garments that are worn with the chosen one
        self._chosen = self.project.selection()
        self._chosen_result = ""
        self._open: OrderedDict[str, OpenPhoto] = OrderedDict()
        self._opening: dict[Role, asyncio.Task[None]] = {}
        self._read_ahead = {role: ReadAhead(self.workers, partial(self._offer_glimpse, role)) for role in Role}
        self._masks: dict[str, PhotoMasks] = {}
        self.placements = Placements(self.project, self.workers, self.histories)
        self.runner.ended.connect(self._prefer_newest_result)
        self.catalog.put_in.connect(self._after_put)
        self.catalog.retouched.connect(self._follow_retouch)
        self.review.revisited.connect(self.choose_result)
        for role in Role:
            if entry := self.chosen(role):
                self.choose(entry)
            self._keep_a_choice(role)
        self.workers.start(self._start_up())

    def chosen(self, role: Role) -> Entry | None:
        entry = self.catalog.find(self._chosen.get(role))
        return entry if entry and entry.role is role else None

    def opened(self, role: Role) -> OpenPhoto | None:
        entry = self.chosen(role)
        return self._open.get(entry.digest) if entry and role in self.photos else None

    def masks_of(self, digest: str) -> PhotoMasks:
        if digest not in self._masks:
            self._masks[digest] = PhotoMasks(digest, self.project, self.workers, self.histories, self.approvals)
        return self._masks[digest]

    @property
    def settings(self) -> Settings:
        """For the live draft, for Run, and for what is put in the queue."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = settings
        if self.pair and self.pair.settings != settings:
            self.pair = None
            self._update()

    def glimpse(self, role: Role) -> Glimpse | None:
        """Of the chosen photo, to show until `photos` has it."""
        entry = self.chosen(role)
        return self._read_ahead[role].glimpse(entry) if entry else None

    @property
    def category(self) -> Category:
        entry, garment = self.chosen(Role.GARMENT), self.opened(Role.GARMENT)
        return (entry and entry.category) or (garment.parsing.main_category if garment else Category.UPPER)

    @property
    def result(self) -> Result | None:
        """The one that the user chose, or else the newest of the chosen pair."""
        of_pair = self.review.of_pair(*(self._chosen.get(role, "") for role in Role))
        return self.review.known.get(self._chosen_result) or next(reversed(of_pair), None)

    def choose_result(self, result: Result | None) -> None:
        for entry in filter(None, map(self.catalog.find, (result.model, result.garment) if result else ())):
            self._choose(entry)
        self._chosen_result = result.key if result else ""
        self._update()

    def dress_as(self, result: Result) -> None:
        """Keeps on just what the result's outfit had, so that correcting and running it again gives that outfit."""
        others = (
            [digest for digest in result.sources[1:] if digest != result.garment] if len(result.sources) > 2 else []
        )
        for digest in {*self.kept_on, *others} - {result.garment}:
            if (digest in others) != (digest in self.kept_on):
                self.keep_on(digest, digest in others)

    def choose(self, entry: Entry) -> None:
        self._choose(entry)
        self._update()

    def set_category(self, category: Category) -> None:
        if entry := self.chosen(Role.GARMENT):
            self.catalog.put(replace(entry, category=category))
            self._update()

    def keep_on(self, digest: str, kept: bool) -> None:
        self.kept_on = [each for each in self.kept_on if each != digest] + [digest] * kept
        self.workers.save(self.project.keep_on, digest, kept)
        self.pair = None
        self._update()

    def run(self) -> None:
        if self.pair:
            self._chosen_result = ""
            self.runner.start(self.pair, self.pair.checked_request)

    async def repredict(self) -> None:
        """After the project has learnt or forgotten. Other photos are predicted again when they are chosen."""
        if self.predictor.reload():
            self._open = OrderedDict(item for item in self._open.items() if item[0] in self._chosen.values())
            for opened in list(self._open.values()):
                opened.repredict(await self.predictor.parsing(opened.digest, opened.photo))

    async def settled(self) -> None:
        """Returns when every edit made so far is on the disk."""
        for masks in list(self._masks.values()):
            await masks.settled()
        await self.touch_ups.settled()
        await self.workers.on_disk(lambda: None)

    async def close(self) -> None:
        self.selector.cancel_download()
        self.chores.cancel()
        self.catalog.cancel()
        await self.settled()
        await self.workers.close()
        self._lock.release()

    def _choose(self, entry: Entry) -> None:
        self._chosen[entry.role], self._chosen_result = entry.digest, ""
        self.workers.save(self.project.save_selection, entry)
        self._let_go(entry.role)
        self._read_ahead[entry.role].move_to(entry, self.catalog.lists[entry.role].neighbours(entry.digest))
        if known := self._open.get(entry.digest):
            self._open.move_to_end(entry.digest)
            self.photos[entry.role] = known.photo
            self._decode_next(entry)
        else:
            self._opening[entry.role] = self.workers.start(self._open_photo(entry))

    def _let_go(self, role: Role) -> None:
        self.photos.pop(role, None)
        self.problems.pop(role, None)
        if opening := self._opening.pop(role, None):
            opening.cancel()

    async def _start_up(self) -> None:
        await self.catalog.check()
        await self.queue.take_up()
        for name in ("masks", "results", "inputs", "cache"):
            await self.workers.in_background(sweep_partial_files, self.project.folder / name)

    def _after_put(self, entries: list[Entry], row_left: int) -> None:
        for role in Role:
            self._keep_a_choice(role, row_left)
            if role in self.problems and (entry := self.chosen(role)) and any(entry is each for each in entries):
                self.choose(entry)

    def _follow_retouch(self, old: str, new: str) -> None:
        self.kept_on = [new if digest == old else digest for digest in self.kept_on]
        if old in self._chosen.values() and (entry := self.catalog.find(new)):
            self.choose(entry)

    def _prefer_newest_result(self, result: Result | None) -> None:
        if result and (result.model, result.garment) == tuple(map(self._chosen.get, Role)):
            self._chosen_result = ""

    def _keep_a_choice(self, role: Role, row: int = 0) -> None:
        if self.chosen(role):
            return
        if items := self.catalog.lists[role].items:
            self.choose(items[min(row, len(items) - 1)])
        else:
            self._let_go(role)
            self._update()

    async def _open_photo(self, entry: Entry) -> None:
        try:
            photo = self.photos[entry.role] = await self._read_ahead[entry.role].photo(entry)
            self.changed.emit()
            await self._parse_and_open(entry, photo)
            self._decode_next(entry)
        except StudioError as error:
            self.problems[entry.role] = str(error)
            self.workers.start(self.catalog.check())
        self._update()

    def _offer_glimpse(self, role: Role) -> None:
        if not self.opened(role):
            self.changed.emit()

    def _decode_next(self, entry: Entry) -> None:
        for following in self.catalog.lists[entry.role].neighbours(entry.digest)[:1]:
            if following.digest not in self._open:
                self._read_ahead[entry.role].decode(following)

    async def _parse_and_open(self, entry: Entry, photo: Photo) -> OpenPhoto:
        expect_masks_of(photo.size)
        parsing = await self.predictor.parsing(entry.digest, photo)
        opened = self._open[entry.digest] = OpenPhoto(photo, parsing, self.masks_of(entry.digest), self.workers)
        opened.repredicted.connect(self.changed)
        spare = [digest for digest in self._open if digest not in (*self._chosen.values(), *self.kept_on)]
        while spare and sum(each.photo.pixels.size for each in self._open.values()) > 3e6 * _OPEN_MEGAPIXELS:
            del self._open[spare.pop(0)]
        return opened

    async def _kept_pairs(self, chosen: Pair) -> list[Pair]:
        pairs = []
        for entry in map(self.catalog.find, self.kept_on.copy()):
            if entry and entry.role is Role.GARMENT and entry.digest != chosen.garment.digest:
                try:
                    garment = self._open.get(entry.digest) or await self._parse_and_open(
                        entry, await self.workers.on_cpu(entry.load)
                    )
                except StudioError as error:
                    self.workers.failed.emit(f"A garment that was kept on is left off. {error}")
                    continue
                pairs.append(self._pair(chosen.model, garment, entry.category or garment.parsing.main_category))
        return pairs

    def _pair(self, model: OpenPhoto, garment: OpenPhoto, category: Category) -> Pair:
        placing = self.placements.of(model.digest, garment.digest, category)
        return Pair(model, garment, category, placing, self.settings, self._kept_pairs, self.workers)

    def _update(self) -> None:
        model, garment = (self.opened(role) for role in Role)
        if not (model and garment):
            self.pair = None
        elif not self.pair or (self.pair.model, self.pair.garment, self.pair.category) != (
            model,
            garment,
            self.category,
        ):
            self.pair = self._pair(model, garment, self.category)
        self.changed.emit()
