"""Step 4: watch a run; then compare its result with the photo or another version, and touch it up."""

from datetime import UTC, datetime
from textwrap import shorten

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox

from core.arrays import Pixels, shrink
from core.errors import StudioError
from core.project.recipes import recipe_of, recorded_request
from core.project.results import Decision, Result
from core.project.store import Role
from core.review.touch_up import Source, Stroke, final_pixels
from studio.canvas.picture import CanvasPicture
from studio.canvas.preview import Preview
from studio.canvas.touch_brush import TouchBrush
from studio.canvas.view import Canvas
from studio.canvas.wipe import Wipe
from studio.empty_state import Note
from studio.panels.controls import action, button, label, paragraph, path_box, row
from studio.panels.dialogs import FormDialog, answer
from studio.panels.review_strip import ReviewStrip
from studio.panels.step import StepPanel
from studio.state.session import Session

_GARMENT_SIDE = 1600
_AFTER_DECIDING = {
    Decision.APPROVED: "Approved. Export it, or choose the next garment.",
    Decision.REJECTED: "Rejected. Correct it and run it again, or choose the next garment.",
}


class ResultStep(StepPanel):
    title = "Review"
    tip = "Review the result"
    strip: ReviewStrip
    step_wanted = Signal(int)

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        self.compare = action(self, "Before / After", self._toggle_compare, ["W"], "square-split-horizontal", True)
        self.against = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.against.setAccessibleName("Compare with")
        self.against.activated.connect(self._compare_with_choice)
        self.strip = ReviewStrip()
        self.strip.brush_changed.connect(self._toggle_brush)
        self.strip.correction_wanted.connect(self._correct)
        self.strip.again_wanted.connect(self._make_again)
        self.strip.details_wanted.connect(lambda: session.workers.start(self._show_details()))
        self._run = action(self, "Run", session.run, icon="play")
        self._shown = ""  # the key of the result on the canvas
        self.lay_out(row(button(self.compare, "outlined"), self.against, None))
        session.touch_ups.repainted.connect(self._show_repainted)

    async def enter(self, photo: CanvasPicture) -> None:
        session = self.session
        if self.is_running:
            preview = Preview()
            session.runner.stepped.connect(preview.show_step)
            self.canvas.use_tool(preview)
            self.said.emit("The preview is rough. The finished picture has the photo's full detail.")
            await self._show_garment(None)
        elif not await self.show_result(photo) and session.pair:
            note = Note("This garment has not been tried on this model.", "No result yet", "images", self._run)
            if session.runner.pair:
                note = Note("Another try-on is running. Press Run when it is done.", note.title, note.icon)
            self.canvas.show_picture(None, note)
            self.said.emit("")

    @property
    def keeps_canvas(self) -> bool:
        """Whether a result is about to be shown, so that the bare photo would only flash by."""
        return self.session.result is not None and not self.is_running

    def leave(self) -> None:
        self._shown = ""

    async def show_result(self, photo: CanvasPicture | None) -> bool:
        """False if there is none. A result outlives its photos, so `photo` may be missing, or another model's."""
        session, pair = self.session, self.session.pair
        await session.touch_ups.settled()
        if (result := session.result) is None:
            await self._show_garment(None)
            return False
        model = session.chosen(Role.MODEL)
        self.canvas.original = before = photo if model and model.digest == result.sources[0] else None
        try:
            self.canvas.show_picture(await self._picture(result))
        except StudioError:
            problem = f"The file of {result.name} is missing or damaged. Make it again."
            self.canvas.show_picture(None, Note(problem, "This result cannot be shown", "image-off"))
        self._shown = result.key
        advice = _AFTER_DECIDING.get(result.decision) or result.flag or "K approves it and R rejects it."
        self.said.emit(f"{advice} Hold Tab to see the original." if before else advice)
        await self._show_garment(result)
        self.history_changed.emit(session.touch_ups.history_of(result))
        await self._take_tool(result, before)
        if session.review.is_out_of_date(result):
            self.said.emit("A photo has changed since this was made. Press Run to make it again.")
        elif pair and (pair.model.digest, pair.garment.digest) == (result.model, result.garment):
            request = await pair.request()
            is_same_outfit = {each.garment.photo.digest for each in request.outfit} >= set(result.sources[1:])
            if is_same_outfit and await session.workers.on_cpu(request.edits_digest) != result.edits:
                self.said.emit("This was made before your last change. Press Run to make it again.")
        return True

    @property
    def is_running(self) -> bool:
        running, chosen = self.session.runner.pair, self.session.pair
        return bool(running and chosen and running.placement is chosen.placement)

    async def _picture(self, result: Result) -> CanvasPicture:
        project, entries = self.session.project, self.session.catalog.known
        return await self.session.workers.on_cpu(lambda: CanvasPicture.of(final_pixels(project, result, entries)))

    async def _show_garment(self, result: Result | None) -> None:
        session, strip = self.session, self.strip
        entry, photo = session.chosen(Role.GARMENT), session.photos.get(Role.GARMENT)
        if result and entry and entry.digest != result.garment:
            entry = photo = None
        versions = [each.key for each in session.review.versions(result)] if result else []
        version = (
            f"Version {versions.index(result.key) + 1} of {len(versions)}"
            if result and result.key in versions and len(versions) > 1
            else ""
        )
        decision = result.decision.title() if result else ""
        lines = [shorten(text, 48, placeholder="…") for text in (entry.label, entry.title)] if entry else []
        strip.about.setText("\n".join(filter(None, [*lines, ", ".join(filter(None, [version, decision]))])))
        for each in (*strip.brushes.values(), *strip.corrections, strip.details, self.compare):
            each.setEnabled(result is not None)
        strip.again.setEnabled(result is not None and session.pair is not None)
        with QSignalBlocker(self.against):
            chosen = self.against.currentData()
            self.against.clear()
            self.against.addItem("With the original", "")
            for number, key in enumerate(versions, 1):
                if result and key != result.key:
                    self.against.addItem(f"With version {number}", key)
            self.against.setCurrentIndex(max(self.against.findData(chosen), 0))
            self.against.setVisible(self.against.count() > 1)
        picture = await session.workers.on_cpu(_garment_picture, photo.pixels) if photo else None
        strip.garment.show_picture(picture)

    async def _take_tool(self, result: Result, before: CanvasPicture | None) -> None:
        session = self.session
        if source := self.strip.source:
            try:
                pixels = await session.touch_ups.source(result, source)
            except StudioError:
                self.strip.put_brush_down()
                raise
            strokes, history = await session.touch_ups.open(result)
            picture = await session.workers.on_cpu(CanvasPicture.of, pixels)
            self.canvas.use_tool(TouchBrush(strokes, history, source, picture, self.strip.brush_width.value))
            self.history_changed.emit(history)
            what = "the model's photo as it was" if source is Source.ORIGINAL else "the draft that Place shows"
            self.said.emit(f"Drag to bring back {what}.")
        elif self.compare.isChecked() and (other := session.review.known.get(self.against.currentData())):
            name = self.against.currentText().removeprefix("With ").capitalize()
            self.canvas.use_tool(Wipe(await self._picture(other), (name, "This one")))
        elif self.compare.isChecked() and before:
            self.canvas.use_tool(Wipe(before))

    def _toggle_compare(self) -> None:
        self.strip.put_brush_down()
        self.session.changed.emit()

    def _compare_with_choice(self) -> None:
        self.compare.setChecked(True)
        self._toggle_compare()

    def _toggle_brush(self) -> None:
        self.compare.setChecked(False)
        self.session.changed.emit()

    def _show_repainted(self, key: str, strokes: tuple[Stroke, ...], pixels: Pixels) -> None:
        async def show() -> None:
            picture = await self.session.workers.on_cpu(CanvasPicture.of, pixels)
            if key == self._shown:
                self.canvas.show_picture(picture)
                if isinstance(tool := self.canvas.tool, TouchBrush):
                    tool.painted = strokes

        self.session.workers.start(show())

    def _correct(self, step: int) -> None:
        if result := self.session.result:
            self.session.dress_as(result)
            self.step_wanted.emit(step)

    def _make_again(self) -> None:
        session, result = self.session, self.session.result
        if result and session.pair:
            arguments = session.project, result, session.catalog.known
            session.runner.start(session.pair, lambda: session.workers.in_background(recorded_request, *arguments))

    async def _show_details(self) -> None:
        session = self.session
        if result := session.result:
            recipe = await session.workers.on_disk(recipe_of, session.project, result)
            made = datetime.fromisoformat(result.made).replace(tzinfo=UTC).astimezone()
            dialog = FormDialog(self, "What made this result")
            dialog.form.addRow("Made", label(f"{made:%Y-%m-%d %H:%M}"))
            for at, entry in enumerate(map(session.catalog.known.get, result.sources)):
                dialog.form.addRow("Garment" if at else "Model", path_box(entry.path if entry else "changed since"))
            if result.flag:
                dialog.form.addRow(paragraph(result.flag, "warning"))
            dialog.form.addRow(label("Advanced settings", "heading"))
            for name, _, value in (line.partition(": ") for line in recipe.summary):
                dialog.form.addRow(label(name, "aside"), paragraph({"True": "yes", "False": "no"}.get(value, value)))
            await answer(dialog)


def _garment_picture(pixels: Pixels) -> CanvasPicture:
    return CanvasPicture.of(shrink(pixels, _GARMENT_SIDE))
