"""What the commands that predict, export and import masks do."""

from functools import cache, partial
from pathlib import Path

import typer

from core.arrays import as_mask
from core.errors import StudioError
from core.files import refuse_overwriting
from core.images import find_photos, load_photo, save_image
from core.masks.layers import Layer, absence, cutout_mask, parts_of, worn_mask
from core.masks.parts import CLOTHES, Category
from core.masks.predict import best_predictor, parse
from core.project import mask_files
from core.project.lock import lock_project
from core.project.store import Project, Role
from core.settings import MaskFormat, PredictorName
from studio.console import conclude, do_all, parser_for, progress, warn


def predict_masks(paths: list[Path], kind: str, predictor: PredictorName | None, folder: Path) -> None:
    chosen = cache(lambda: predictor or best_predictor(warn))

    def write(path: Path, out: Path) -> None:
        photo = load_photo(path)
        parsing = parse(photo, chosen())
        category = Category(kind) if kind in list(Category) else parsing.main_category
        if kind == "garment":
            parts, mask = Layer.CUTOUT.parts(parsing, category), cutout_mask(photo, parsing, category)
        else:
            parts = CLOTHES if kind == "clothes" else parts_of(parsing, category)
            mask = worn_mask(photo, parsing, *parts)
        save_image(out, as_mask(mask > 127))
        is_own_cutout = mask is photo.alpha
        typer.echo(f"{out}\t{1 if is_own_cutout else parsing.confidence(*parts):.2f}")
        if not is_own_cutout and (missing := absence(photo.name, parsing, parts, category.noun, kind == "garment")):
            warn(missing)

    photos = list(dict.fromkeys(find_photos(paths)))
    if not photos:
        raise StudioError(f"{paths[0]} holds no photos.")
    outputs = [folder / f"{path.stem}.png" for path in photos]
    refuse_overwriting(outputs, photos)
    jobs = zip(photos, outputs, strict=True)
    do_all({f"{out.name} was not made": partial(write, path, out) for path, out in jobs}, [])


def export_masks(project_folder: Path, format: MaskFormat, folder: Path) -> None:
    project = Project.existing(project_folder)
    with progress() as report:
        outcome = mask_files.export_masks(project, format, folder, parser_for(project), report)
    conclude(outcome)


def import_masks(project_folder: Path, paths: list[Path], label: str | None, replace: bool) -> None:
    project = Project.existing(project_folder)
    lock = lock_project(project)

    def save(mask: mask_files.Incoming) -> None:
        if project.has_correction(mask.entry.digest, mask.layer) and not replace:
            raise StudioError("it has been corrected, and only --replace overwrites that.")
        project.save_correction(mask.entry.digest, mask.layer, mask.read())
        typer.echo(f"{mask.entry.path.name}\t{mask.layer}")

    unlabelled = mask_files.LABELS[Role.MODEL][label] if label else None
    try:
        masks, problems = mask_files.match_masks(project.entries(), paths, unlabelled)
        do_all({f"The {m.layer} mask of {m.entry.path} was not imported": partial(save, m) for m in masks}, problems)
    finally:
        lock.release()
