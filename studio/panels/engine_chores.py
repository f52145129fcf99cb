"""Chooses the settings of a run, and downloads the backbone that they need."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from core.diffusion.download import download, plan_download
from core.diffusion.sources import NotDownloaded, backbone_path
from core.engines.choice import best_engine
from core.errors import StudioError
from core.settings import EngineName, Settings
from studio.panels.advanced_dialog import AdvancedDialog
from studio.panels.controls import action
from studio.panels.dialogs import answer, confirm
from studio.state.session import Session

_OFFERED = "sdxl"


class EngineChores:
    """Only the backbone is remembered between starts: a forgotten experiment must not spoil a season's pictures."""

    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session, start = window, session, session.workers.start
        self.advanced = action(window, "&Advanced…", lambda: start(self._edit()), ["Ctrl+,"])
        self.offer = action(window, "Get SDXL…", lambda: start(self._use(_usual_for(_OFFERED))))
        self.offer.setToolTip("This computer's graphics card can run a much larger model")
        self.offer.setVisible(False)
        self._has_looked = False
        self._take(_usual_for(str(QSettings().value("backbone", Settings.backbone))))
        session.predictor.parsed.connect(self._look_at_device)

    async def _edit(self) -> None:
        dialog = AdvancedDialog(self._window, self._session.settings)
        if await answer(dialog):
            await self._use(dialog.settings)

    async def _use(self, settings: Settings) -> None:
        session = self._session
        try:
            if settings.engine is not EngineName.INSTANT:
                await session.workers.in_background(backbone_path, settings.backbone)
        except NotDownloaded as missing:
            if session.chores.is_busy:
                raise StudioError("The download can start when the job that is running has ended.") from None
            session.chores.start(partial(self._download, missing.repository, settings))
        else:
            self._take(settings)

    async def _download(self, repository: str, settings: Settings) -> str:
        chores = self._session.chores
        chores.progressed.emit(f"Looking up {repository}", 0, 0)
        plan = await self._session.workers.in_background(plan_download, repository)
        details = f"{plan} Read it at huggingface.co/{repository}. You can work meanwhile, or stop and go on later."
        if not await confirm(self._window, "Download this backbone?", details, "Download"):
            return ""
        await chores.in_background(partial(download, plan))
        self._take(settings)
        return f"{repository} is downloaded, and Run now uses it."

    def _take(self, settings: Settings) -> None:
        self._session.settings = settings
        QSettings().setValue("backbone", settings.backbone)
        self.advanced.setIconText("Advanced…" if settings == Settings() else "Advanced (changed)…")
        if settings.backbone != Settings.backbone:
            self.offer.setVisible(False)

    def _look_at_device(self) -> None:
        """Not before the first masks, since it imports torch."""

        async def look() -> None:
            is_capable = await self._session.workers.on_device(_can_run_sdxl)
            self.offer.setVisible(is_capable and self._session.settings.backbone == Settings.backbone)

        if not self._has_looked:
            self._has_looked = True
            self._session.workers.start(look())


def _usual_for(backbone: str) -> Settings:
    return Settings(best_engine(backbone), backbone)


def _can_run_sdxl() -> bool:
    from core.diffusion.memory import is_capable_gpu

    return is_capable_gpu()
