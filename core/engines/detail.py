"""Try-on conditioned on a self-supervised ViT: inpaints the draft, attending to the garment encoder's tokens."""

from collections.abc import Generator, Iterator

import torch
from torch import Tensor

from core.diffusion.inpainter import Given, Inpainter, load_inpainter
from core.diffusion.memory import stepping_down
from core.diffusion.plms import Plms, passes_for
from core.diffusion.previews import Previewer
from core.diffusion.sources import is_compact
from core.encoder.vit import garment_square
from core.engines.interface import Picture, Step
from core.engines.recipe import DetailRecipe, detail_recipe_for
from core.engines.scene import Scene
from core.fit.draft import Draft
from core.request import Request


def detail(request: Request, draft: Draft) -> Generator[Step, None, Picture]:
    inpainter = load_inpainter(request.settings.backbone)
    return (yield from stepping_down(lambda: _try_on(request, draft, inpainter), inpainter.step_down))


def _try_on(request: Request, draft: Draft, inpainter: Inpainter) -> Generator[Step, None, Picture]:
    recipe, is_exact = detail_recipe_for(request.settings), is_compact(request.settings.backbone)
    box, size = inpainter.frame(request.model, draft)
    scene, outermost = Scene.of(request.model, draft, box, size), request.outfit[-1].garment
    start = inpainter.encode(scene.pixels)
    context = inpainter.context(garment_square(outermost.photo.pixels, outermost.cutout))
    given = Given(*inpainter.describe(scene, start), context)
    random = torch.Generator().manual_seed(request.settings.seed)
    previewer = None if is_exact else Previewer([scene.pixels], [start])
    for done, latent in enumerate(sample(inpainter, recipe, start, given, random), 1):
        preview = previewer.picture(latent) if previewer else inpainter.picture(latent, scene, start)
        yield Step(done, passes_for(recipe.steps), Picture(preview, box))
    return Picture(inpainter.picture(latent, scene, start), box, is_exact=is_exact)


def sample(
    inpainter: Inpainter, recipe: DetailRecipe, start: Tensor, given: Given, random: torch.Generator | None = None
) -> Iterator[Tensor]:
    """The clean latent as predicted at each pass, from the draft's latent `start`."""

    @torch.no_grad()
    def predict(latent: Tensor, timestep: Tensor) -> Tensor:
        noise = inpainter.noise(latent, timestep, given)
        if recipe.guidance == 1 or timestep < recipe.guided_above:
            return noise
        return inpainter.unguided_noise(latent, timestep, given).lerp(noise, recipe.guidance)

    noise = recipe.temperature * torch.randn(start.shape, generator=random).to(start)
    return Plms(inpainter.scheduler_config, recipe.steps, recipe.strength).sample(start, noise, predict)
