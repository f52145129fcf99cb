"""What the try-on commands do."""

import sys
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path

import typer

import resources
from core.case_list import CaseList
from core.cases import Case, CaseReader
from core.diffusion.download import download, plan_download
from core.diffusion.sources import NotDownloaded, backbone_path
from core.engines.interface import Step
from core.engines.recipe import recipe_for
from core.export.marking import is_marked_with, mark
from core.files import refuse_overwriting, sweep_partial_files
from core.fit.draft import draft_outfit
from core.images import check_image_name, find_photos, save_image
from core.overlap import ahead
from core.pipeline import run_to_end, try_on
from core.request import Request
from core.settings import EngineName, Settings
from studio.console import do_all, progress, warn


def run_case(case: Case, settings: Settings, out: Path, previews: Path | None) -> None:
    check_image_name(out)
    refuse_overwriting([out], case.files)
    request = CaseReader(warn).request(case, settings)
    offer_download(settings)

    def save_preview(step: Step) -> None:
        if previews:
            save_image(previews / f"step-{step.done:03}.png", step.preview.pixels)

    save_image(out, run_to_end(try_on(request), save_preview), mark())


def run_cases(listed: CaseList, settings: Settings, folder: Path) -> None:
    offer_download(settings)
    reader = CaseReader(warn)

    def prepare(out: Path) -> tuple[Request, str] | None:
        """None if an earlier run made this very picture."""
        if is_marked_with(out, key := reader.key(jobs[out], settings)):
            return None
        draft_outfit(request := reader.request(jobs[out], settings))  # `try_on` finds it made
        return request, key

    def write(out: Path) -> None:
        if work := next(prepared).result():
            request, key = work
            save_image(out, run_to_end(try_on(request)), mark(key))
        typer.echo(out)

    # A model's cases run together, so that the work on its photo is done once.
    jobs = {folder / f"{name}.png": case for name, case in sorted(listed.cases.items(), key=lambda item: item[1].model)}
    refuse_overwriting(jobs, (path for case in jobs.values() for path in case.files))
    sweep_partial_files(folder)
    with closing(ahead(prepare, jobs)) as prepared:
        do_all({f"{out.name} was not made": partial(write, out) for out in jobs}, listed.problems)


def sample_cases() -> CaseList:
    models = cycle(find_photos([resources.SAMPLES / "models"]))
    garments = find_photos([resources.SAMPLES / "garments"])
    cases = (Case(model, garment) for garment, model in zip(garments, models, strict=False))
    return CaseList({f"{case.garment.stem}_{case.model.stem}": case for case in cases}, [])


def offer_download(settings: Settings) -> None:
    """Also refuses settings that cannot be run, before any work is done."""
    if settings.engine is EngineName.INSTANT:
        return
    recipe_for(settings)
    try:
        backbone_path(settings.backbone)
    except NotDownloaded as missing:
        if not (sys.stdin.isatty() and typer.confirm(f"{(plan := plan_download(missing.repository))} Download it?")):
            raise
        with progress() as report:
            download(plan, report)
