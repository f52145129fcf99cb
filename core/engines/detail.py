"""Try-on conditioned on a self-supervised ViT: inpaints the draft, attending to the garment encoder's tokens."""

from collections.abc import Generator

import torch
from torch import Tensor

from core.diffusion.inpainter import Given, Inpainter, load_inpainter
from core.diffusion.memory import stepping_down
from core.diffusion.plms import Plms
from core.diffusion.previews import Previewer
from core.diffusion.sources import is_compact
from core.encoder.vit import garment_square
from core.engines.interface import Picture, Step
from core.engines.recipe import detail_recipe_for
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
    coarse, mask = inpainter.describe(scene, start)
    context = inpainter.context(garment_square(outermost.photo.pixels, outermost.cutout))

    @torch.no_grad()
    def predict(latent: Tensor, timestep: Tensor) -> Tensor:
        noise = inpainter.noise(latent, timestep, Given(coarse, mask, context))
        if recipe.guidance == 1:
            return noise
        unguided = inpainter.noise(latent, timestep, Given(coarse, mask, inpainter.no_context(context)))
        return unguided.lerp(noise, recipe.guidance)

    plms = Plms(inpainter.scheduler_config, recipe.steps, recipe.strength)
    noise = torch.randn(start.shape, generator=torch.Generator().manual_seed(request.settings.seed)).to(start)
    previewer = None if is_exact else Previewer([scene.pixels], [start])
    for done, latent in enumerate(plms.sample(start, recipe.temperature * noise, predict), 1):
        preview = previewer.picture(latent) if previewer else inpainter.picture(latent, scene, start)
        yield Step(done, len(plms.timesteps), Picture(preview, box))
    return Picture(inpainter.picture(latent, scene, start), box, is_exact=is_exact)
