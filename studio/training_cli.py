"""The `tryon train` commands."""

import logging
import shlex
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from core.settings import DetailTraining, EncoderTraining, LightTraining, Settings

app = typer.Typer(help="Train a model. Run the same command again to resume.", rich_markup_mode=None)

ProjectFolder = Annotated[Path, typer.Argument(help="A project's folder.")]
Data = Annotated[Path, typer.Option(metavar="DIR", help="Training photos; see docs/training.md.")]
Out = Annotated[Path, typer.Option("-o", "--out", metavar="DIR", help="The weights' folder.")]
Work = Annotated[Path, typer.Option(metavar="DIR", help="Examples, checkpoints and sample pictures.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Give each further round another.")]
Licence = Annotated[str, typer.Option(metavar="TEXT", help="The data's licence, for the model card.")]
Count = Annotated[int, typer.Option(min=1, metavar="N")]
Rate = Annotated[float, typer.Option(min=0, metavar="X")]
Minutes = Annotated[float | None, typer.Option(min=0.001, metavar="X", help="The round's length, in place of epochs.")]
_WORK = Path("training-work")
_NOT_STATED = "not stated"


@app.command()
def corrections(project: ProjectFolder) -> None:
    """Learn from a project's approved masks."""
    from core.project.store import Project

    opened = Project.existing(project)
    from core.training.corrections import learn

    typer.echo(learn(opened))


@app.command("parser", help="The accurate predictor's head.")
@app.command("flow", help="The warping network.")
@app.command("autoencoder", help="The compact backbone's autoencoder.")
@app.command("trend", help="The compact backbone's UNet for the trend engine.")
def timed_round(
    context: typer.Context,
    data: Data,
    out: Out,
    minutes: Annotated[float, typer.Option(min=0.001, help="The round's length, counting time already spent.")] = 30,
    work: Work = _WORK,
    seed: Seed = 0,
    licence: Licence = _NOT_STATED,
) -> None:
    _run_round(context, minutes)


@app.command()
def light(
    context: typer.Context,
    data: Data,
    out: Out,
    epochs: Count = LightTraining.epochs,
    learning_rate: Rate = LightTraining.learning_rate,
    text_encoder: Annotated[str, typer.Option(metavar="NAME", help="A Hub id.")] = LightTraining.text_encoder,
    work: Work = _WORK,
    seed: Seed = 0,
    licence: Licence = _NOT_STATED,
) -> None:
    """The light predictor. The defaults are DiffusionTrend's."""
    _run_round(context, LightTraining(text_encoder, epochs, learning_rate))


@app.command()
def encoder(
    context: typer.Context,
    data: Data,
    out: Out,
    base: Annotated[str, typer.Option(metavar="NAME", help="A ViT's Hub id or folder.")] = EncoderTraining.base,
    tuned_layers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Tune only the last N.")] = None,
    side: Annotated[int, typer.Option(min=28, metavar="N", help="Of a global crop.")] = EncoderTraining.side,
    prototypes: Count = EncoderTraining.prototypes,
    momentum: Annotated[
        float, typer.Option(min=0, max=1, metavar="X", help="The teacher's.")
    ] = EncoderTraining.momentum,
    random_crops: Annotated[bool, typer.Option("--random-crops", help="The paper's ablation: no keypoints.")] = False,
    batch: Count = EncoderTraining.batch,
    learning_rate: Rate = EncoderTraining.learning_rate,
    epochs: Count = EncoderTraining.epochs,
    minutes: Minutes = None,
    work: Work = _WORK,
    seed: Seed = 0,
    licence: Licence = _NOT_STATED,
) -> None:
    """Stage 1 of the detail engine: its garment encoder. The defaults are the paper's."""
    tuning = base, tuned_layers, side, prototypes, momentum, random_crops
    _run_round(context, EncoderTraining(*tuning, batch, learning_rate, epochs, minutes))


@app.command()
def detail(
    context: typer.Context,
    data: Data,
    out: Out,
    encoder: Annotated[str, typer.Option(metavar="NAME", help="Stage 1's folder, or a pretrained ViT.")],
    start: Annotated[
        str, typer.Option(metavar="NAME", help="An inpainting backbone, or compact.")
    ] = DetailTraining.start,
    encoder_side: Annotated[
        int, typer.Option(min=28, metavar="N", help="For a pretrained ViT.")
    ] = EncoderTraining.side,
    size: Annotated[
        tuple[int, int], typer.Option(metavar="WIDTH HEIGHT", help="Not for compact.")
    ] = DetailTraining.size,
    no_warp: Annotated[bool, typer.Option("--no-warp", help="The paper's ablation.")] = False,
    batch: Count = DetailTraining.batch,
    learning_rate: Rate = DetailTraining.learning_rate,
    epochs: Count = DetailTraining.epochs,
    minutes: Minutes = None,
    work: Work = _WORK,
    seed: Seed = 0,
    licence: Licence = _NOT_STATED,
) -> None:
    """Stage 2 of the detail engine: its inpainting UNet. The defaults are the paper's."""
    if start != Settings.backbone and data.is_dir():
        from studio.commands import offer_download

        offer_download(Settings(backbone=start))
    networks = start, encoder, encoder_side, size, not no_warp
    _run_round(context, DetailTraining(*networks, batch, learning_rate, epochs, minutes))


def _run_round(context: typer.Context, settings: object) -> None:
    import torch

    from core.training.cards import write_card
    from core.training.loop import Round
    from studio.console import log_beside_progress, progress

    name, given = str(context.info_name), context.params
    logging.getLogger("core").setLevel(logging.INFO)
    torch.manual_seed(given["seed"])
    with progress() as report, log_beside_progress():
        round = Round(name, Path(given["data"]), Path(given["out"]), Path(given["work"]), given["seed"], report)
        trained = import_module(f"core.training.{name}").run_round(round, settings)
    write_card(round, trained, _command(context), given["licence"])
    typer.echo(f"Wrote the weights and their card to {trained.folder}.")


def _command(context: typer.Context) -> str:
    """With folders cut to their names, since a card travels to other computers."""
    words = ["tryon", "train", str(context.info_name)]
    for option in context.command.params:
        value: Any = context.params[str(option.name)]
        if option.name not in ("work", "licence") and value != option.default:
            values = [] if value is True else map(str, value if isinstance(value, tuple) else [value])
            words += [option.opts[-1], *(Path(each).name if Path(each).exists() else each for each in values)]
    return shlex.join(words)
