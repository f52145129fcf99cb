import re
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAction, QColor, QIcon
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QToolButton

import resources
from core.project.store import Role
from core.settings import EngineName, Settings
from studio import theme
from studio.icons import icon
from studio.panels.gallery import Badge
from studio.panels.help_dialogs import KEYS
from studio.panels.recent_projects import RecentProjects

Key, Scheme = Qt.Key, Qt.ColorScheme
SMALLEST_SCREEN = (960, 500)  # what is left of 1920 x 1080 at 200%


def in_hand(window):
    return [stage.text() for stage in window.journey.stages.values() if stage.isChecked()]


def is_open(project):
    return any(project in each.windowTitle() and each.isVisible() for each in QApplication.topLevelWidgets())


def test_the_next_step_leads_through_the_whole_job_by_keyboard(play, studio, shop, tmp_path):
    async def job():
        async with studio(shop) as user:
            window, way = user.window, []
            user.session.settings = Settings(engine=EngineName.INSTANT)
            for _ in range(5):
                way.append((*in_hand(window), window.journey.next.iconText()))
                await user.press("Ctrl+Right")
                await user.until(lambda: user.session.workers.idle or QApplication.activeModalWidget())
                await (user.dialog() if len(way) == 5 else user.settle())
            assert way == [
                ("Correct Model", "Next: Correct Garment"),
                ("Correct Garment", "Next: Place"),
                ("Place", "Next: Run"),
                ("Review", "Next: Approve"),
                ("Review", "Next: Export"),
            ]
            dialog = await user.dialog()
            assert dialog.minimumSizeHint().height() <= SMALLEST_SCREEN[1]
            for _ in range(30):  # the preview must not catch the focus
                QTest.keyClick(dialog.focusWidget(), Key.Key_Tab)
                if dialog.focusWidget() is dialog.confirm:
                    break
            assert dialog.focusWidget() is dialog.confirm
            QTest.keyClick(dialog.confirm, Key.Key_Return)
            (tmp_path / "set").mkdir()
            await user.answer_dialog(tmp_path / "set")
            assert len(list((tmp_path / "set").glob("*.png"))) == 1

    play(job())


def test_the_keyboard_stands_in_for_the_mouse(play, studio, shop):
    async def job():
        async with studio(shop) as user:
            window, canvas = user.window, user.canvas
            mask, middle = canvas.tool.mask, canvas.to_screen.inverted()[0].map(canvas.rect().center())
            assert mask.committed[middle.y(), middle.x()] == 255
            await user.press("E")
            QTest.keyPress(canvas, Key.Key_M)
            QTest.keyClick(canvas, Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
            QTest.keyRelease(canvas, Key.Key_M)
            above = middle.y() - round(40 / canvas.to_screen.m11())
            assert not mask.committed[above : middle.y(), middle.x()].any()

            await user.press("3")
            await user.settle()
            before = user.session.pair.corners.points
            for key in (Key.Key_H, Key.Key_H, Key.Key_Right):
                QTest.keyClick(canvas, key)
            after = user.session.pair.corners.points
            assert [old != new for old, new in zip(before, after, strict=True)] == [False, True, False, False]

            parts = []
            for _ in range(4):
                await user.press("F6")
                parts.append(window.focusWidget())
            assert parts == [window.results.gallery, *(panel.gallery for panel in window.photos.values()), canvas]

    play(job())


def test_an_empty_project_says_what_to_do(play, studio, tmp_path):
    async def job():
        async with studio(tmp_path / "new") as user:
            window = user.window
            assert (in_hand(window), window.journey.next.iconText()) == (["Choose"], "Next: Add Models")
            assert user.canvas.note.remedy is window.catalog_chores.add_folder
            gallery = window.photos[Role.MODEL].gallery
            assert any(each.isVisible() and "Drop model" in each.text() for each in gallery.findChildren(QLabel))
            window.photos[Role.MODEL].finder.search.setText("anyone")
            assert any(each.isVisible() and "Nothing matches" in each.text() for each in gallery.findChildren(QLabel))

    play(job())


def test_the_window_fits_a_small_screen_speaks_plainly_and_names_its_keys(play, studio, tmp_path):
    async def job():
        async with studio(tmp_path / "new") as user:
            window = user.window
            for part in (window.workspace._above, window.workspace._strips):
                part.show()
            await user.settle()
            assert all(
                side <= most for side, most in zip(window.minimumSizeHint().toTuple(), SMALLEST_SCREEN, strict=True)
            )
            actions = window.findChildren(QAction)
            texts = [each.text() for each in window.findChildren(QLabel) + window.findChildren(QAbstractButton)]
            texts += [each.text() + each.toolTip() for each in actions]
            assert [text for text in texts if re.search("latent|ddim|unet|backbone|traceback", text.lower())] == []

            def key_of(action):
                return action.shortcut().toString().replace("Return", "Enter")

            buttons = [each for each in window.findChildren(QToolButton) if each.defaultAction()]
            assert [each.text() for each in buttons if key_of(each.defaultAction()) not in each.toolTip()] == []
            listed = {
                key for column in KEYS for part in column.values() for keys in part.values() for key in keys.split()
            }
            await user.press("F1")
            assert (await user.dialog()).minimumSizeHint().width() <= SMALLEST_SCREEN[0]
            usual = {"", "F1", "Ctrl+N", "Ctrl+O", "Ctrl+Q", "Ctrl+,", "Ctrl+Shift+Z"}
            assert set(map(key_of, actions)) - listed <= usual
            for each in (*(action.icon() for action in actions), *(icon(badge.value[0]) for badge in Badge)):
                assert each.isNull() or not each.pixmap(16, 16).isNull()

    play(job())


def test_a_long_message_is_shown_whole_and_esc_dismisses_it(play, studio, tmp_path):
    async def job():
        async with studio(tmp_path / "new") as user:
            notice = user.window.notice
            notice.add("The disk is full. " * 30)
            await user.settle()
            assert notice.text.document().lineCount() > 1
            assert notice.text.verticalScrollBar().maximum() == 0
            await user.press("Esc")
            assert notice.isHidden()

    play(job())


def test_every_icon_file_is_used():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(theme.__file__).parent.rglob("*.py"))
    assert [path.stem for path in (resources.ROOT / "icons").glob("*.svg") if f'"{path.stem}"' not in source] == []


def test_the_theme_follows_the_system_unless_one_is_chosen(play, qapp):
    def seen():
        ink = icon("plus").pixmap(48, 48, QIcon.Mode.Normal).toImage().pixelColor(24, 24)
        return qapp.palette().window().color().name(), ink.name()

    light, dark = ((colours.window, colours.text) for colours in (theme.LIGHT, theme.DARK))
    qapp.styleHints().colorSchemeChanged.emit(Scheme.Dark)
    assert seen() == dark
    qapp.styleHints().colorSchemeChanged.emit(Scheme.Light)
    assert seen() == light
    theme.choose_scheme(Scheme.Dark)
    qapp.styleHints().colorSchemeChanged.emit(Scheme.Light)
    assert (seen(), QSettings().value("theme")) == (dark, "Dark")
    theme.choose_scheme(Scheme.Unknown)
    assert seen() == light


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(colours):
    def luminance(colour):
        parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3])
        return 0.05 + sum(part * weight for part, weight in zip(parts, (0.2126, 0.7152, 0.0722), strict=True))

    grounds = (colours.window, colours.field, colours.stage, colours.chosen, colours.hover)
    pairs = [(ink, ground) for ink in (colours.text, colours.aside, colours.link) for ground in grounds]
    for pair in (*pairs, (colours.text, colours.warning), ("white", colours.accent)):
        assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 4.5, pair


def test_a_new_project_gets_a_folder_of_its_own(play, studio, until, tmp_path):
    async def job():
        async with studio(tmp_path / "taken") as user:
            await user.press("Ctrl+N")
            dialog = await user.dialog()
            dialog.place.setText(str(tmp_path))
            for name, is_allowed in (("", False), ("taken", False), ("../Spring", True)):
                dialog.name.setText(name)
                assert dialog.confirm.isEnabled() is is_allowed
            dialog.confirm.click()
            await until(lambda: is_open("Spring"))
            assert list(tmp_path.glob("*Spring/project.sqlite"))

    play(job())


def test_the_layout_and_recent_projects_are_remembered(play, studio, until, tmp_path):
    async def job():
        async with studio(tmp_path / "gone"):
            pass
        shutil.rmtree(tmp_path / "gone")
        async with studio(tmp_path / "R&D") as user:
            lists = user.window.photos[Role.MODEL].parent()
            lists.setSizes([200, 400])
            sizes = lists.sizes()
        async with studio(tmp_path / "second") as user:
            assert user.window.photos[Role.MODEL].parent().sizes() == sizes
            menu = user.window.findChild(RecentProjects)
            menu.aboutToShow.emit()
            entries = [(each.text().split("\t")[0], each.isEnabled()) for each in menu.actions()]
            assert entries == [("R&&D", True), ("gone", False)]
            menu.actions()[0].trigger()
            await until(lambda: is_open("R&D"))

    play(job())
