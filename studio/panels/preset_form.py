"""Chooses an export preset, changes it, and saves it as the user's own."""

from PySide6.QtCore import QObject, QSettings, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from core.errors import StudioError
from core.export.presets import LONGEST_SIDE, Framing, Preset, read_presets, save_own_preset, shipped_presets
from studio import places
from studio.panels.controls import label, row
from studio.panels.dialogs import FormDialog, answer
from studio.state.workers import Workers

_FORMATS = {"jpg": "JPEG", "png": "PNG", "webp": "WebP"}
_FRAMINGS = {
    Framing.KEEP: "As the photo",
    Framing.PAD: "Pad to the size's shape",
    Framing.CROP: "Crop to the size's shape",
}


class PresetChoice(QComboBox):
    """Starts at the one that was used last."""

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self.reload(str(QSettings().value("preset", "")))

    @property
    def preset(self) -> Preset:
        return self._presets[self.currentIndex()]

    def remember(self) -> None:
        QSettings().setValue("preset", self.preset.name)

    def reload(self, chosen: str) -> None:
        self._presets = shipped_presets()
        try:
            self._presets += read_presets(places.own_presets())
        except StudioError as error:
            self._workers.failed.emit(str(error))
        with QSignalBlocker(self):
            self.clear()
            self.addItems([preset.name for preset in self._presets])
            self.setCurrentText(chosen)


class PresetForm(QObject):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, owner: QWidget, form: QFormLayout, workers: Workers) -> None:
        super().__init__(owner)
        self._owner = owner
        self.choice, self.format, self.framing = PresetChoice(workers), QComboBox(), QComboBox()
        self.format.addItems(list(_FORMATS.values()))
        self.framing.addItems(list(_FRAMINGS.values()))
        self.sides = [QSpinBox(maximum=LONGEST_SIDE) for _ in range(2)]
        self.white = QCheckBox("Turn the backdrop white")
        self.save = QPushButton("Save As…", autoDefault=False)
        self.save.setToolTip("Keep these choices as a preset of your own")
        self.choice.setMinimumWidth(190)
        form.addRow("Preset", row(self.choice, self.save, None))
        form.addRow("Format", self.format)
        form.addRow(
            "Largest size", row(self.sides[0], label("\N{MULTIPLICATION SIGN}"), self.sides[1], label("pixels"), None)
        )
        form.addRow("Shape", self.framing)
        form.addRow("", self.white)
        self._show_preset()
        self.choice.currentIndexChanged.connect(self._show_preset)
        self.save.clicked.connect(lambda: workers.start(self._save()))
        for signal in (self.format.activated, self.framing.activated, self.white.clicked):
            signal.connect(self.changed)
        for side, name in zip(self.sides, ("Width", "Height"), strict=True):
            side.setAccessibleName(name)
            side.setSpecialValueText("Any")
            side.setKeyboardTracking(False)
            side.valueChanged.connect(self.changed)

    @property
    def preset(self) -> Preset:
        size = tuple(side.value() or LONGEST_SIDE for side in self.sides)
        framing = list(_FRAMINGS)[self.framing.currentIndex()]
        is_any_size = size == (LONGEST_SIDE,) * 2 and framing is Framing.KEEP
        changes = {"size": None if is_any_size else size, "framing": framing, "white_backdrop": self.white.isChecked()}
        return self.choice.preset.model_copy(update=changes | {"format": list(_FORMATS)[self.format.currentIndex()]})

    def _show_preset(self) -> None:
        preset = self.choice.preset
        self.format.setCurrentText(_FORMATS[preset.format])
        self.framing.setCurrentText(_FRAMINGS[preset.framing])
        self.white.setChecked(preset.white_backdrop)
        for side, value in zip(self.sides, preset.size or (0, 0), strict=True):
            with QSignalBlocker(side):
                side.setValue(value)
        self.changed.emit()

    async def _save(self) -> None:
        dialog, box = FormDialog(self._owner, "Save preset", "Save"), QLineEdit()
        dialog.form.addRow("Name", box)
        if await answer(dialog) and (name := box.text().strip()):
            try:
                save_own_preset(places.own_presets(), self.preset.model_copy(update={"name": name}))
            except StudioError as error:
                self.refused.emit(str(error))
            else:
                self.choice.reload(name)
                self._show_preset()
