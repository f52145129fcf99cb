"""A photo's masks and their undo history. They are small, and stay in memory when the photo's pixels do not."""

from PySide6.QtCore import QObject, Signal

from core.arrays import Mask
from core.errors import StudioError
from core.images import Photo
from core.project.store import Project, Role
from studio.state.approvals import Approvals
from studio.state.edits import EditableMask
from studio.state.history import Histories
from studio.state.tiled_mask import TiledMask
from studio.state.workers import Workers


class PhotoMasks(QObject):
    edited = Signal()

    def __init__(
        self, digest: str, project: Project, workers: Workers, histories: Histories, approvals: Approvals
    ) -> None:
        super().__init__()
        self.digest = digest
        self.loaded: dict[str, EditableMask] = {}  # by saved name
        # A photo that moves to the other list has other layers, and Undo must not reach those it cannot show.
        self.histories = {role: histories.new() for role in Role}
        self._project, self._workers, self._approvals = project, workers, approvals
        self._saved: dict[str, TiledMask | None] = {}

    async def load(self, name: str, role: Role, photo: Photo, predicted: TiledMask) -> None:
        self._saved[name] = correction = await self._workers.on_disk(self._read, name, photo)
        mask = self.loaded[name] = EditableMask(name, predicted, correction, self.histories[role], self._workers)
        mask.corrected.connect(lambda: self._workers.save(self._write_newest, name))
        mask.corrected.connect(lambda: self._approvals.withdraw(self.digest, name))
        mask.corrected.connect(self.edited)

    async def set_approved(self, name: str, approved: bool) -> None:
        """An approved mask counts as a correction, so that no later prediction changes it."""
        mask = self.loaded[name]
        await mask.settled()
        mask.correction = mask.state if approved or mask.state != mask.predicted else None
        self._workers.save(self._write_newest, name)
        if approved:
            self._approvals.add(self.digest, name)
        else:
            self._approvals.withdraw(self.digest, name)

    async def bring_in(self, name: str, mask: Mask) -> None:
        """On a mask that has been open, it is a step that can be undone."""
        if name not in self.loaded:
            self._approvals.withdraw(self.digest, name)
            await self._workers.on_disk(self._project.save_correction, self.digest, name, mask)
        if name in self.loaded:  # perhaps opened meanwhile
            await self.loaded[name].transform("Import", lambda _: mask)

    async def settled(self) -> None:
        for mask in list(self.loaded.values()):
            await mask.settled()

    def _read(self, name: str, photo: Photo) -> TiledMask | None:
        try:
            correction = self._project.correction(self.digest, name, photo.size)
        except StudioError:
            self._project.set_correction_aside(self.digest, name)
            self._workers.failed.emit(f"A corrected mask of {photo.name} is damaged, so the predicted one is used.")
            return None
        return None if correction is None else TiledMask.of(correction)

    def _write_newest(self, name: str) -> None:
        newest = self.loaded[name].correction
        if newest is self._saved[name]:
            return
        if newest is None:
            self._project.delete_correction(self.digest, name)
        else:
            self._project.save_correction(self.digest, name, newest.array())
        self._saved[name] = newest
