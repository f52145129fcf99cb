"""What `tryon evaluate` and `tryon doctor` do."""

from pathlib import Path

import typer

from core.datasets import Split, read_samples
from core.errors import StudioError
from core.settings import EngineName, Settings
from studio.commands import offer_download
from studio.console import do_all, progress


def evaluate_on(data: Path, settings: Settings, limit: int | None, with_sweep: bool, out: Path) -> None:
    if with_sweep and settings.engine is not EngineName.TREND:
        raise StudioError("Only the trend engine has a t1 and a t2 to sweep.")
    read_samples(data, Split.PAIRED)  # a wrong folder is refused before torch is imported
    offer_download(settings)
    from core.diffusion.backbone import load_backbone
    from core.diffusion.inpainter import load_inpainter
    from core.evaluation.report import write_report
    from core.evaluation.tables import Evaluation

    if settings.engine is not EngineName.INSTANT:  # a broken backbone would fail every pair in turn
        (load_backbone if settings.engine is EngineName.TREND else load_inpainter)(settings.backbone)
    with progress() as report:
        evaluation = Evaluation(data, limit, report)
        text = write_report(evaluation, settings, with_sweep, out)
    typer.echo(text)
    do_all({}, list(evaluation.problems))


def check_backbone(name: str) -> None:
    offer_download(Settings(backbone=name))
    from core.diffusion.doctor import examine

    is_sound = True
    for finding in examine(name):
        is_sound &= finding.is_sound
        typer.echo(f"{'ok' if finding.is_sound else 'FAULT':6}{finding.subject}: {finding.text}")
    if not is_sound:
        raise StudioError(f"The backbone {name} does not work properly on this computer.")
