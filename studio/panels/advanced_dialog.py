"""Every setting of a run, for those who want them."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from core.diffusion.sources import HUB_NAMES, is_compact
from core.engines.choice import best_engine
from core.engines.recipe import detail_recipe_for, recipe_for
from core.errors import StudioError
from core.settings import MOST_GUIDANCE, MOST_STEPS, EngineName, Settings, Speed
from studio.panels.controls import action, button, check_box, paragraph, row
from studio.panels.dialogs import FormDialog

_ENGINES = {
    EngineName.DETAIL: "Detail: seams and shadows",
    EngineName.TREND: "DiffusionTrend",
    EngineName.INSTANT: "Instant: the draft as it is",
}
_SPEEDS = {Speed.FAST: "Fast", Speed.PAPER: "As in the paper"}


class AdvancedDialog(FormDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Advanced", "Use These")
        self.engine, self.speed, self.backbone = QComboBox(), QComboBox(), QComboBox(editable=True)
        self.engine.addItems(list(_ENGINES.values()))
        self.speed.addItems(list(_SPEEDS.values()))
        self.backbone.addItems([Settings.backbone, *HUB_NAMES])
        self.backbone.setToolTip("Or type a Hub id, a folder or a checkpoint file")
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.steps, self.t1, self.t2 = (QSpinBox(minimum=least, maximum=MOST_STEPS) for least in (1, 1, 0))
        self.guidance = QDoubleSpinBox(maximum=MOST_GUIDANCE, decimals=1, singleStep=0.5)
        self.prompt, self.problem = QLineEdit(), paragraph()
        self.early_stop = check_box("End on the step nearest the garment's colour", False)
        self.finish = check_box("Finish with the photos' own detail", True)
        self.union_mask = check_box("Protect the new garment too when restoring (union mask)", True)
        self.restore_background = check_box("Restore the background at t2", True)
        rows: list[tuple[str, QWidget]] = [
            ("&Engine", self.engine),
            ("&Backbone", self.backbone),
            ("S&peed", self.speed),
            ("&Steps", self.steps),
            ("Infuse with steps left (t&1)", self.t1),
            ("Restore with steps left (t&2)", self.t2),
            ("&Guidance", self.guidance),
            ("P&rompt", self.prompt),
            ("See&d", self.seed),
            *(("", box) for box in (self.early_stop, self.finish, self.union_mask, self.restore_background)),
            ("", row(button(action(self, "Back to Defaults", lambda: self._show(Settings())), "outlined"), None)),
        ]
        for name, widget in rows:
            self.form.addRow(name, widget)
        self.form.addRow(self.problem)
        self._show(settings)
        self.backbone.currentTextChanged.connect(self._suit_engine)
        for changed in (
            self.backbone.currentTextChanged,
            self.speed.currentIndexChanged,
            self.engine.currentIndexChanged,
        ):
            changed.connect(lambda: self._show_recipe(self._choices()))
        self.steps.valueChanged.connect(lambda steps: self._show_times(replace(self._choices(), steps=steps)))
        for changed in (self.t1.valueChanged, self.t2.valueChanged):
            changed.connect(self._check)

    @property
    def settings(self) -> Settings:
        """A value that is the usual one is left unset, so the same picture has the same record."""
        choices = replace(self._choices(), seed=self.seed.value(), finish=self.finish.isChecked())
        if choices.engine is EngineName.DETAIL:
            usual_values = vars(detail_recipe_for(choices))
            given = {name: getattr(self, name).value() for name in ("steps", "guidance")}
            return replace(choices, **{name: value for name, value in given.items() if value != usual_values[name]})
        usual = recipe_for(choices)
        values = {name: getattr(self, name).value() for name in ("steps", "t1", "t2", "guidance")}
        values |= {"prompt": self.prompt.text(), "early_stop": self.early_stop.isChecked()}
        is_retimed = any(values[name] != getattr(usual, name) for name in ("steps", "t1", "t2"))
        changed = {
            name: value
            for name, value in values.items()
            if value != getattr(usual, name) or (is_retimed and name in ("t1", "t2"))
        }
        boxes = {name: getattr(self, name).isChecked() for name in ("union_mask", "restore_background")}
        return replace(choices, **changed, **boxes)

    def _choices(self) -> Settings:
        backbone = self.backbone.currentText().strip().strip('"') or Settings.backbone
        return Settings(list(_ENGINES)[self.engine.currentIndex()], backbone, list(_SPEEDS)[self.speed.currentIndex()])

    def _suit_engine(self) -> None:
        self.engine.setCurrentText(_ENGINES[best_engine(self._choices().backbone)])

    def _show(self, settings: Settings) -> None:
        self.backbone.setCurrentText(settings.backbone)
        self.engine.setCurrentText(_ENGINES[settings.engine])
        self.speed.setCurrentText(_SPEEDS[settings.speed])
        self.seed.setValue(settings.seed)
        for name in ("finish", "union_mask", "restore_background"):
            getattr(self, name).setChecked(getattr(settings, name))
        self._show_recipe(settings)

    def _show_recipe(self, settings: Settings) -> None:
        recipe = recipe_for(settings)
        shared = detail_recipe_for(settings) if settings.engine is EngineName.DETAIL else recipe
        self.steps.setValue(shared.steps)
        self.guidance.setValue(shared.guidance)
        self.prompt.setText(recipe.prompt)
        self.early_stop.setChecked(recipe.early_stop)
        self._show_times(settings)

    def _show_times(self, settings: Settings) -> None:
        recipe = recipe_for(settings)
        self.t1.setValue(recipe.t1)
        self.t2.setValue(recipe.t2)
        self._check()

    def _check(self) -> None:
        choices = self._choices()
        is_trend, is_detail = choices.engine is EngineName.TREND, choices.engine is EngineName.DETAIL
        for box in (self.backbone, self.steps, self.guidance, self.finish):
            box.setEnabled(is_trend or is_detail)
        for field in (self.t1, self.t2, self.prompt, self.early_stop, self.union_mask, self.restore_background):
            self.form.setRowVisible(field, is_trend)
        self.prompt.setEnabled(not is_compact(choices.backbone))
        self.seed.setEnabled(is_detail or (is_trend and recipe_for(choices).eta > 0))
        try:
            recipe_for(self.settings)
            self.problem.setText("")
        except StudioError as error:
            self.problem.setText(str(error))
        self.confirm.setEnabled(not self.problem.text())
