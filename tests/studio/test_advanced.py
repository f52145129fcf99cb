from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

from core.diffusion.backbone import load_backbone
from core.project.recipes import recipe_of
from core.provenance import settings_from_json
from core.settings import EngineName, Settings, Speed
from studio.panels.advanced_dialog import AdvancedDialog
from studio.settings_cli import _settings
from tests.hub import serving
from tests.pipelines import tiny_pipeline


def test_the_panel_shows_the_papers_numbers_and_refuses_an_impossible_order(qtbot):
    dialog = AdvancedDialog(None, Settings())
    qtbot.addWidget(dialog)
    assert dialog.settings == Settings()
    dialog.speed.setCurrentText("As in the paper")
    assert (dialog.steps.value(), dialog.t1.isHidden()) == (100, True)
    assert dialog.settings == Settings(speed=Speed.PAPER)
    dialog.backbone.setCurrentText("sdxl")
    assert [box.value() for box in (dialog.steps, dialog.t1, dialog.t2, dialog.guidance)] == [50, 40, 15, 7.5]
    assert dialog.settings == Settings(EngineName.TREND, "sdxl", Speed.PAPER)
    dialog.steps.setValue(20)
    dialog.union_mask.setChecked(False)
    assert dialog.settings == Settings(EngineName.TREND, "sdxl", Speed.PAPER, steps=20, t1=16, t2=6, union_mask=False)
    dialog.t2.setValue(17)
    assert not dialog.confirm.isEnabled()
    assert "cannot be more than t1" in dialog.problem.text()


def test_run_uses_what_the_panel_sets(play, studio):
    async def scenario():
        async with studio(None) as user:
            user.click(user.window.engine_chores.advanced)
            dialog = await user.dialog(AdvancedDialog)
            dialog.steps.setValue(4)
            dialog.seed.setValue(7)
            dialog.confirm.click()
            await user.settle()
            user.click(user.window.status.run)
            await user.settle()
            return recipe_of(user.session.project, user.session.result).settings

    assert settings_from_json(play(scenario())) == Settings(seed=7, steps=4)


@pytest.mark.parametrize("has_gpu", [False, True])
def test_sdxl_is_offered_only_with_a_gpu_and_downloads_only_when_asked(play, studio, tmp_path, monkeypatch, has_gpu):
    monkeypatch.setattr("core.diffusion.memory.is_capable_gpu", lambda: has_gpu)
    tiny_pipeline("sdxl").save_pretrained(tmp_path / "hub")

    async def scenario(asked):
        async with studio(None) as user:
            offer = user.window.engine_chores.offer
            assert offer.isVisible() == has_gpu
            for reply in ("Cancel", "Download") * has_gpu:
                assert (asked, user.session.settings.backbone) == ([], "compact")
                user.click(offer)
                assert "GB, under the licence openrail++" in (await user.dialog(QMessageBox)).informativeText()
                await user.reply(reply)
        async with studio(None) as user:
            assert user.session.settings == (Settings(EngineName.TREND, "sdxl") if has_gpu else Settings())

    with serving(Path(tmp_path / "hub"), monkeypatch) as asked:
        play(scenario(asked))
    load_backbone.cache_clear()


@pytest.mark.parametrize(
    ("options", "engine"),
    [({}, "detail"), ({"steps": 4}, "detail"), ({"backbone": "sdxl"}, "trend"), ({"t2": 0}, "trend")],
)
def test_commands_that_name_no_engine_get_the_one_that_their_options_are_for(options, engine):
    assert _settings(**options).engine == engine
