"""The `tryon` command's names and options. The work is imported late, so that help and errors come at once."""

from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from core.masks.parts import Category
from core.settings import MaskFormat, PredictorName, Settings
from studio import training_cli
from studio.settings_cli import BackboneOption, EngineOption, with_settings
from studio.training_cli import ProjectFolder

app = typer.Typer(
    help="Try-On Studio. With no command, or with just a project folder, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_RESERVED_COMMANDS = ("help", "test")

OutFolder = Annotated[Path, typer.Option("-o", "--out", metavar="DIR", help="Where to write.")]


class MaskKind(StrEnum):
    UPPER = "upper"
    LOWER = "lower"
    DRESS = "dress"
    CLOTHES = "clothes"
    GARMENT = "garment"


class PhotoRole(StrEnum):
    MODEL = "model"
    GARMENT = "garment"


class ModelLayer(StrEnum):
    UPPER = "upper"
    LOWER = "lower"
    CLOTHES = "clothes"
    FRONT = "front"


@app.command("open")
def open_studio(project: Annotated[Path | None, typer.Argument(help="A project, or an empty folder.")] = None) -> None:
    """Open the window. The same as `tryon [PROJECT]`."""
    from studio.app import run_studio

    run_studio(project)


@app.command()
@with_settings
def run(
    model: Annotated[Path, typer.Argument(help="A photo of a person or a mannequin.")],
    garment: Annotated[Path, typer.Argument(help="A photo of the garment alone.")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT.png", help="A .png, .jpg or .webp file.")],
    settings: Settings,
    category: Annotated[Category | None, typer.Option(help="Default: recognised from the garment.")] = None,
    model_mask: Annotated[Path | None, typer.Option(metavar="PNG", help="White where clothes come off.")] = None,
    garment_mask: Annotated[Path | None, typer.Option(metavar="PNG", help="White on the garment.")] = None,
    corners: Annotated[
        str | None, typer.Option(metavar="x,y,x,y,x,y,x,y", help="Clockwise from the top left, in model pixels.")
    ] = None,
    tuck: Annotated[bool | None, typer.Option(help="Tuck a top in. Default: as the model's own is worn.")] = None,
    over: Annotated[bool, typer.Option("--over", help="Wear a jacket over the top, not in its place.")] = False,
    worn_with: Annotated[
        list[Path] | None, typer.Option("--with", metavar="GARMENT", help="Another garment of the outfit.")
    ] = None,
    previews: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each step's preview here.")] = None,
) -> None:
    """Try one garment on one model."""
    from core.cases import Case
    from core.fit.corners import Corners
    from core.fit.placement import Placement
    from studio.commands import run_case

    placed = None if corners is None else Corners.parse(corners)
    # A caller who gives corners cannot see the waistband, and expects the garment to reach them.
    placement = Placement(placed, False if placed and not tuck else tuck, worn_over=over)
    category = category or (Category.UPPER if over else None)
    case = Case(model, garment, category, model_mask, garment_mask, placement, tuple(worn_with or ()))
    run_case(case, settings, out, previews)


@app.command()
@with_settings
def batch(
    cases: Annotated[
        Path, typer.Argument(help="A CSV or xlsx list: model, garment, and optionally category and name.")
    ],
    out: OutFolder,
    settings: Settings,
) -> None:
    """Run a list of try-ons, and write DIR/NAME.png for each. Run it again to resume."""
    from core.case_list import read_case_list
    from studio.commands import run_cases

    run_cases(read_case_list(cases), settings, out)


@app.command()
def mask(
    images: Annotated[list[Path], typer.Argument(help="Photos, or folders of them.")],
    out: OutFolder,
    category: Annotated[MaskKind, typer.Option(help="garment cuts out a garment photo.")] = MaskKind.CLOTHES,
    predictor: Annotated[PredictorName | None, typer.Option(help="Default: accurate, or light when offline.")] = None,
) -> None:
    """Predict masks, write DIR/STEM.png for each photo, and print its confidence."""
    from studio.mask_commands import predict_masks

    predict_masks(images, category.value, predictor, out)


@app.command()
def demo(out: OutFolder, engine: EngineOption = None) -> None:
    """Try each sample garment on a sample mannequin, without a window."""
    from studio.commands import run_cases, sample_cases

    run_cases(sample_cases(), Settings(engine or Settings.engine), out)


@app.command("import")
def import_files(
    project: Annotated[Path, typer.Argument(help="A project, or a new or empty folder.")],
    files: Annotated[list[Path], typer.Argument(help="Photos, folders and product lists.")],
    role: Annotated[PhotoRole | None, typer.Option("--as", help="Default: by folder or list, else recognised.")] = None,
    download: Annotated[bool | None, typer.Option(help="Fetch images that a list gives by URL. Default: ask.")] = None,
) -> None:
    """Add photos and product lists to a project."""
    from core.project.store import Role
    from studio import catalog_commands

    catalog_commands.import_files(project, files, Role(role) if role else None, download)


@app.command()
def export(
    project: ProjectFolder,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="DIR|FILE.zip", help="Where to write.")],
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="full-size, amazon, shopify, google, zalando, or one of your own.")
    ] = "full-size",
    names: Annotated[
        str, typer.Option(metavar="TEMPLATE", help="From {sku}, {title}, {style}, {garment} and {model}.")
    ] = "{sku}_{model}",
    everything: Annotated[
        bool, typer.Option("--all", help="Also the newest result of pairs not yet reviewed.")
    ] = False,
    white: Annotated[bool | None, typer.Option(help="Turn the backdrop white. Default: as the preset says.")] = None,
    enlarge: Annotated[bool, typer.Option("--enlarge", help="Scale up what is too small for the preset.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace files of the same name.")] = False,
    manifest: Annotated[bool, typer.Option(help="Write manifest.csv.")] = True,
    contact_sheet: Annotated[bool, typer.Option(help="Write contact-sheet.pdf.")] = True,
) -> None:
    """Write a project's approved results as an image set."""
    from core.export.image_set import Options
    from core.export.presets import preset_named
    from studio import catalog_commands, places

    chosen = preset_named(preset, places.own_presets())
    if white is not None:
        chosen = chosen.model_copy(update={"white_backdrop": white})
    options = Options(chosen, names, enlarge, replace, manifest)
    catalog_commands.export_set(project, out, options, everything, contact_sheet)


@app.command()
def export_masks(
    project: ProjectFolder,
    out: OutFolder,
    format: Annotated[MaskFormat, typer.Option(help="The kind of file.")] = MaskFormat.PNG,
) -> None:
    """Write every mask of a project, corrected or predicted."""
    from studio import mask_commands

    mask_commands.export_masks(project, format, out)


@app.command()
def import_masks(
    project: ProjectFolder,
    files: Annotated[list[Path], typer.Argument(help="PNG, COCO or labelme files, or folders of them.")],
    layer: Annotated[ModelLayer | None, typer.Option(help="Which of a model's masks a plain STEM.png is.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also replace masks that have been corrected.")] = False,
) -> None:
    """Read masks into a project, as corrections."""
    from studio import mask_commands

    mask_commands.import_masks(project, files, layer, replace)


@app.command()
@with_settings
def evaluate(
    data: Annotated[Path, typer.Argument(help="A VITON-HD or DressCode folder, as published.")],
    out: OutFolder,
    settings: Settings,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N pairs of each kind.")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="Also try the paper's eleven pairs of t1 and t2.")] = False,
) -> None:
    """Measure try-ons and masks, and write the papers' tables and a sheet of pictures."""
    from studio.checking_commands import evaluate_on

    evaluate_on(data, settings, limit, sweep, out)


@app.command()
def doctor(backbone: BackboneOption = Settings.backbone) -> None:
    """Check that a backbone works on this computer."""
    from studio.checking_commands import check_backbone

    check_backbone(backbone)


@app.command()
def launcher(remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False) -> None:
    """Add the studio to the desktop's applications, so that it opens without a terminal."""
    from studio.launcher import add_to_launcher, remove_from_launcher

    typer.echo(remove_from_launcher() if remove else add_to_launcher())


app.add_typer(training_cli.app, name="train")


def _is_project(word: str) -> bool:
    """A mistyped command must not become a new project's folder."""
    commands = list(typer.main.get_group(app).commands)
    if word.startswith("-") or word in commands:
        return False
    return Path(word).exists() or not get_close_matches(word, [*commands, *_RESERVED_COMMANDS], cutoff=0.75)


def run_command(arguments: list[str]) -> None:
    app(["open", *arguments] if len(arguments) == 1 and _is_project(arguments[0]) else arguments, prog_name="tryon")
