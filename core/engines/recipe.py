"""The numbers that the diffusion engines run with. Quick to import."""

import math
from dataclasses import dataclass, replace

from core.diffusion.prompts import WEARING_PROMPT
from core.diffusion.sources import is_compact, is_trained_for_detail
from core.errors import StudioError
from core.settings import Settings, Speed


@dataclass(frozen=True)
class Recipe:
    steps: int = 50
    t1: int = 40
    t2: int = 15
    guidance: float = 7.5
    prompt: str = WEARING_PROMPT
    early_stop: bool = True
    guided_sigmas: tuple[float, float] = (0, math.inf)  # elsewhere the prompt is used unguided
    reuse: int = 1  # one pass in this many runs the UNet's deep layers
    eta: float = 0  # fresh noise after t2, from which the UNet draws grain and creases


PAPER = Recipe()
# The interval is from Kynkäänniemi et al., arXiv 2404.07724, and the reuse from DeepCache, arXiv 2312.00858.
FAST = Recipe(steps=20, t1=16, t2=6, early_stop=False, guided_sigmas=(0.28, 5.42), reuse=3)
COMPACT_PAPER = replace(PAPER, guidance=1.3)
COMPACT_FAST = Recipe(steps=10, t1=5, t2=2, guidance=2.2, early_stop=False, guided_sigmas=(0, 1.6), eta=1)


def recipe_for(settings: Settings) -> Recipe:
    """With another number of steps, t1 and t2 keep their shares of it."""
    paper, fast = (COMPACT_PAPER, COMPACT_FAST) if is_compact(settings.backbone) else (PAPER, FAST)
    usual = paper if settings.speed is Speed.PAPER else fast
    steps = settings.steps or usual.steps
    t1 = settings.t1 or max(1, round(usual.t1 * steps / usual.steps))
    t2 = min(t1, round(usual.t2 * steps / usual.steps)) if settings.t2 is None else settings.t2
    if not t2 <= t1 <= steps:
        raise StudioError(f"t2 ({t2}) cannot be more than t1 ({t1}), nor t1 more than the steps ({steps}).")
    if settings.prompt not in (None, usual.prompt) and is_compact(settings.backbone):
        raise StudioError(f"The backbone {settings.backbone} has no text encoder, so its prompt cannot be changed.")
    chosen = {
        name: value for name in ("guidance", "prompt", "early_stop") if (value := getattr(settings, name)) is not None
    }
    return replace(usual, steps=steps, t1=t1, t2=t2, **chosen)


@dataclass(frozen=True)
class DetailRecipe:
    steps: int = 100
    strength: float = 1  # the share of the noise schedule that the draft is taken up
    guidance: float = 1
    guided_above: int = 0  # a timestep
    temperature: float = 1  # the noise's spread. Less gives the likeliest folds, and fewer


DETAIL_PAPER = DetailRecipe()
DETAIL_FAST = DetailRecipe(steps=15, strength=0.5)
COMPACT_DETAIL_FAST = DetailRecipe(steps=8, guidance=4, guided_above=650, temperature=0.3)
COMPACT_DETAIL_PAPER = replace(COMPACT_DETAIL_FAST, steps=DETAIL_PAPER.steps)
EXEMPLAR_GUIDANCE = 5  # Paint-by-Example's own


def detail_recipe_for(settings: Settings) -> DetailRecipe:
    is_small = is_compact(settings.backbone)
    paper, fast = (COMPACT_DETAIL_PAPER, COMPACT_DETAIL_FAST) if is_small else (DETAIL_PAPER, DETAIL_FAST)
    usual = paper if settings.speed is Speed.PAPER else fast
    if not is_small and not is_trained_for_detail(settings.backbone):
        usual = replace(usual, guidance=EXEMPLAR_GUIDANCE)
    guidance = usual.guidance if settings.guidance is None else settings.guidance
    return replace(usual, steps=settings.steps or usual.steps, guidance=guidance)
