"""What the command line's commands do."""

import logging
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path

import numpy as np
import typer
from rich.console import Console
from rich.progress import track

import resources
from core.case_list import CaseList
from core.cases import Case, CaseReader
from core.diffusion.sources import NotDownloaded, backbone_folder, download_backbone
from core.engines.interface import Step
from core.errors import StudioError
from core.files import refuse_overwriting
from core.images import check_image_name, find_photos, load_photo, save_image
from core.masks.layers import cutout_mask, worn_mask
from core.masks.parts import CLOTHES, Category
from core.pipeline import run_to_end, try_on
from core.settings import EngineName, Settings


def run_case(case: Case, settings: Settings, out: Path, previews: Path | None) -> None:
    check_image_name(out)
    refuse_overwriting([out], case.files)
    request = CaseReader().request(case, settings)
    _offer_download(settings)

    def save_preview(step: Step) -> None:
        if previews:
            save_image(previews / f"step-{step.done:03}.png", step.preview.pixels)

    save_image(out, run_to_end(try_on(request), save_preview))


def run_cases(listed: CaseList, settings: Settings, folder: Path) -> None:
    _offer_download(settings)
    reader = CaseReader()

    def write(case: Case, out: Path) -> None:
        save_image(out, run_to_end(try_on(reader.request(case, settings))))

    # A model's cases run together, so that the work on its photo is done once.
    jobs = {folder / f"{name}.png": case for name, case in sorted(listed.cases.items(), key=lambda item: item[1].model)}
    refuse_overwriting(jobs, (path for case in jobs.values() for path in case.files))
    _write_all({out: partial(write, case) for out, case in jobs.items()}, listed.problems)


def sample_cases() -> CaseList:
    models = cycle(find_photos([resources.SAMPLES / "models"]))
    garments = find_photos([resources.SAMPLES / "garments"])
    cases = (Case(model, garment) for garment, model in zip(garments, models, strict=False))
    return CaseList({f"{case.garment.stem}_{case.model.stem}": case for case in cases}, [])


def write_masks(paths: list[Path], kind: str, folder: Path) -> None:
    def write(path: Path, out: Path) -> None:
        photo = load_photo(path)
        from core.masks.predict import parse

        parsing = parse(photo)
        if kind == "garment":
            mask = cutout_mask(photo, parsing, parsing.main_category)
        else:
            mask = worn_mask(photo, parsing, *(CLOTHES if kind == "clothes" else [Category(kind).part]))
        save_image(out, (mask > 127) * np.uint8(255))

    photos = list(dict.fromkeys(find_photos(paths)))
    if not photos:
        raise StudioError(f"{paths[0]} holds no photos.")
    outputs = [folder / f"{path.stem}.png" for path in photos]
    refuse_overwriting(outputs, photos)
    _write_all({out: partial(write, path) for out, path in zip(outputs, photos, strict=True)}, [])


def train_model(model: str, data: Path, out: Path, work: Path, minutes: float) -> None:
    from core.training.loop import Round

    logging.basicConfig(format="%(message)s")
    logging.getLogger("core").setLevel(logging.INFO)
    import_module(f"core.training.{model}").run_round(Round(data, out, work, minutes))
    typer.echo(f"Wrote the {model}'s weights to {out}.")


def _write_all(jobs: dict[Path, Callable[[Path], None]], problems: list[str]) -> None:
    """Runs every job, whichever fail."""
    console, failures = Console(stderr=True), len(problems)
    for problem in problems:
        typer.echo(problem, err=True)
    for out, job in track(jobs.items(), "Working", console=console, transient=True, disable=not console.is_terminal):
        try:
            job(out)
        except Exception as error:
            failures += 1
            cause = error if isinstance(error, StudioError) else f"an unexpected fault, {error!r}."
            typer.echo(f"{out.name} was not made: {cause}", err=True)
        else:
            typer.echo(out)
    if failures:
        raise typer.Exit(1)


def _offer_download(settings: Settings) -> None:
    if settings.engine is EngineName.INSTANT:
        return
    try:
        backbone_folder(settings.backbone)
    except NotDownloaded as missing:
        question = f"Download {missing.repository}? It may take several GB, and has a licence of its own"
        if not (sys.stdin.isatty() and typer.confirm(question)):
            raise
        download_backbone(missing.repository)
