"""The `tryon train` commands."""

import logging
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from core.settings import LightTraining

app = typer.Typer(help="Train a model. Run the same command again to resume.", rich_markup_mode=None)

ProjectFolder = Annotated[Path, typer.Argument(help="A project's folder.")]
Data = Annotated[Path, typer.Option(metavar="DIR", help="Training photos; see docs/training.md.")]
Out = Annotated[Path, typer.Option("-o", "--out", metavar="DIR", help="The weights' folder.")]
Work = Annotated[Path, typer.Option(metavar="DIR", help="Examples and checkpoints.")]
_WORK = Path("training-work")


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
@app.command("trend", help="The compact backbone's UNet.")
def timed_round(
    context: typer.Context,
    data: Data,
    out: Out,
    minutes: Annotated[float, typer.Option(min=0.001, help="The round's length, counting time already spent.")] = 30,
    work: Work = _WORK,
) -> None:
    _run_round(str(context.info_name), data, out, work, minutes)


@app.command()
def light(
    data: Data,
    out: Out,
    epochs: Annotated[int, typer.Option(min=1)] = LightTraining.epochs,
    learning_rate: Annotated[float, typer.Option(min=0)] = LightTraining.learning_rate,
    text_encoder: Annotated[str, typer.Option(metavar="NAME", help="A Hub id.")] = LightTraining.text_encoder,
    work: Work = _WORK,
) -> None:
    """The light predictor. The defaults are DiffusionTrend's."""
    _run_round("light", data, out, work, LightTraining(text_encoder, epochs, learning_rate))


def _run_round(model: str, data: Path, out: Path, work: Path, settings: float | LightTraining) -> None:
    from core.training.loop import Round

    logging.basicConfig(format="%(message)s")
    logging.getLogger("core").setLevel(logging.INFO)
    import_module(f"core.training.{model}").run_round(Round(data, out, work), settings)
    typer.echo(f"Wrote the weights to {out}.")
