"""The options that choose an engine and its settings, for every command that takes them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from core.engines.choice import best_engine
from core.settings import EngineName, Settings, Speed

EngineOption = Annotated[
    EngineName | None,
    typer.Option(help="instant gives the draft. Default: detail, unless the backbone or an option is trend's."),
]
BackboneOption = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="compact, sdxl, sd15, paint-by-example, a Hub id, a folder or a checkpoint file."
    ),
]


def _settings(
    engine: EngineOption = None,
    backbone: BackboneOption = Settings.backbone,
    speed: Annotated[Speed, typer.Option(help="paper follows the engine's paper.")] = Settings.speed,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Another seed, other shading.")] = 0,
    no_finish: Annotated[
        bool, typer.Option("--no-finish", help="Keep the engine's own pixels inside the edit.")
    ] = False,
    steps: Annotated[int | None, typer.Option(metavar="N", help="Default: by engine, backbone and speed.")] = None,
    t1: Annotated[int | None, typer.Option(metavar="N", help="Steps left when the garment is infused.")] = None,
    t2: Annotated[int | None, typer.Option(metavar="N", help="Steps left when the background is restored.")] = None,
    guidance: Annotated[
        float | None, typer.Option(metavar="X", help="How strongly the prompt or garment steers.")
    ] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT", help="Not for compact.")] = None,
    early_stop: Annotated[bool | None, typer.Option(help="End on the step nearest the garment's colour.")] = None,
    no_union_mask: Annotated[bool, typer.Option("--no-union-mask", help="DiffusionTrend's ablation.")] = False,
    no_restoration: Annotated[bool, typer.Option("--no-restoration", help="Its other ablation.")] = False,
    no_warp: Annotated[
        bool, typer.Option("--no-warp", help="The ViT paper's ablation: the garment lies flat.")
    ] = False,
) -> Settings:
    if engine is None:
        is_for_trend = no_union_mask or no_restoration or any(each is not None for each in (t1, t2, prompt, early_stop))
        engine = EngineName.TREND if is_for_trend else best_engine(backbone)
    tuning, ablations = (
        (steps, t1, t2, guidance, prompt, early_stop),
        (not no_union_mask, not no_restoration, not no_warp),
    )
    return Settings(engine, backbone, speed, seed, not no_finish, *tuning, *ablations)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options in place of its `settings` parameter."""
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
    added = inspect.signature(_settings).parameters

    @wraps(command)
    def run(**options: Any) -> None:
        if options.get("sweep"):  # of t1 and t2
            options["engine"] = options["engine"] or EngineName.TREND
        command(settings=_settings(**{name: options.pop(name) for name in added}), **options)

    run.__signature__ = inspect.Signature([*own, *added.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *added.values())}
    return run
