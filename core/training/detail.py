"""Stage 2 of the detail engine: trains its inpainting UNet on Eq. 2, with the garment encoder frozen."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from core.arrays import Floats, Pixels
from core.datasets import is_dataset
from core.device import best_device
from core.diffusion import compact_inpainter
from core.diffusion.compact_inpainter import CompactInpainter
from core.diffusion.inpainter import Given, Inpainter
from core.diffusion.large_inpainter import LargeInpainter
from core.diffusion.plms import Plms, noised
from core.diffusion.sources import DETAIL_FOLDER, RECORD_FILE
from core.encoder.vit import GarmentEncoder
from core.engines.detail import sample
from core.engines.recipe import COMPACT_DETAIL_FAST, DETAIL_FAST
from core.engines.scene import Scene
from core.errors import StudioError
from core.provenance import digest_of
from core.settings import DetailTraining, EngineName, Settings
from core.training import samples
from core.training.cards import Trained
from core.training.data import read_swatches
from core.training.examples import Example, prepared
from core.training.loop import Lesson, Round, numpy_random, train
from core.training.redressing import in_random_cloth
from core.training.refits import refits
from core.training.schedules import by_minutes_or_epochs
from core.training.street import parsed_people
from core.training.worn_pairs import unpacked, worn_pairs

CONTEXT_DROPOUT = 0.2  # so that guidance has something to steer away from
AVERAGING = 0.998
WINDOW = (36, 32)  # rows and columns of the latent that the compact network learns from at a time

Unpack = Callable[[Example, Generator], tuple[Scene, Pixels, Floats]]


def run_round(round: Round, settings: DetailTraining) -> Trained:
    is_compact, has_pairs = settings.start == Settings.backbone, is_dataset(round.data)
    if not is_compact and not has_pairs:
        raise StudioError(f"{round.data} is not VITON-HD or DressCode, which {settings.start} needs to learn from.")
    encoder = GarmentEncoder.open(settings.encoder, settings.encoder_side).to(best_device())
    inpainter = _starting_point(round.out, settings, encoder)
    examples, unpack = _examples(round, settings, inpainter, encoder)
    alphas = Plms(inpainter.scheduler_config, 1, 1).alphas.to(best_device())

    def latents(example: Example, random: Generator) -> Example:
        scene, photo, known = unpack(example, random)
        coarse, mask = inpainter.describe(scene, inpainter.encode(scene.pixels))
        weight = functional.adaptive_avg_pool2d(coarse.new_tensor(known)[None, None], (mask.shape[2], mask.shape[3]))
        found = {"photo": inpainter.encode(photo), "coarse": coarse, "mask": mask, "weight": weight}
        return _window(found, random) if is_compact else found

    def batch_loss() -> Tensor:
        random = numpy_random()
        chosen = [examples[number] for number in random.integers(len(examples), size=settings.batch)]
        with torch.autocast(best_device().type, enabled=False):
            parts = [latents(example, random) for example in chosen]
            batch = {name: torch.cat([each[name] for each in parts]) for name in parts[0]}
            context = torch.cat([example["context"] for example in chosen]).to(batch["photo"])
        context *= torch.rand_like(context[:, :1, :1]) > CONTEXT_DROPOUT
        bands = (torch.arange(settings.batch) + torch.rand(settings.batch)) / settings.batch  # steadier than chance
        timesteps = (bands * len(alphas)).long().clamp(max=len(alphas) - 1).to(best_device())
        noise = torch.randn_like(batch["photo"])
        noisy = noised(batch["photo"], noise, alphas[timesteps])
        error = noise - inpainter.noise(noisy, timesteps, Given(batch["coarse"], batch["mask"], context))
        weight = batch["weight"]
        return (error.square() * inpainter.loss_weights(timesteps) * weight).mean() / weight.mean().clamp(min=0.05)

    def pictures() -> list[list[Pixels]]:
        recipe, random, columns = COMPACT_DETAIL_FAST if is_compact else DETAIL_FAST, numpy_random(), []
        for example in examples[:: -(-len(examples) // samples.COUNT)]:
            scene, photo, _ = unpack(example, random)
            start = inpainter.encode(scene.pixels)
            given = Given(*inpainter.describe(scene, start), example["context"].to(start))
            *_, latent = sample(inpainter, recipe, start, given)
            columns.append((scene.pixels, inpainter.picture(latent, scene, start), photo))
        return [list(row) for row in zip(*columns, strict=True)]

    batches = len(examples) / settings.batch / PartialState().num_processes
    schedule = by_minutes_or_epochs(settings.minutes, settings.epochs, batches, settings.learning_rate)
    history = train(Lesson(inpainter.unet, batch_loss, schedule, pictures, is_compact, AVERAGING), round)
    inpainter.save(round.out)
    return Trained(round.out / DETAIL_FOLDER / "unet" if is_compact else round.out, history, len(examples))


def _starting_point(out: Path, settings: DetailTraining, encoder: GarmentEncoder) -> Inpainter:
    if settings.start != Settings.backbone:
        return LargeInpainter(str(out) if (out / RECORD_FILE).exists() else settings.start, (encoder, settings.size))
    if not (out / DETAIL_FOLDER / "unet").exists():
        return CompactInpainter.untrained(encoder)
    return CompactInpainter(CompactInpainter.open(str(out)).unet, encoder)


def _examples(
    round: Round, settings: DetailTraining, inpainter: Inpainter, encoder: GarmentEncoder
) -> tuple[list[Example], Unpack]:
    """Each with its `context`, and the way to make a scene and its photo of one."""
    fit = Settings(EngineName.DETAIL, warp=settings.warp)
    swatches = cache(lambda: read_swatches(round.data))

    def own_garments(data: Path, random: Generator) -> Iterator[Example]:
        if is_dataset(data):
            return worn_pairs(data, fit, inpainter.frame)
        scale = compact_inpainter.UNIT, compact_inpainter.MULTIPLE, compact_inpainter.MOST_SIDE
        return refits(prepared(parsed_people, round), fit, scale, random)

    def contexts(data: Path, random: Generator) -> Iterator[Example]:
        return ({"context": encoder.tokens(example["garment"].numpy()).half().cpu()} for example in examples)

    variant = "" if settings.start == Settings.backbone else "-{}x{}".format(*settings.size)
    variant += "" if settings.warp else "-flat"
    if not (examples := prepared(own_garments, round, variant)):
        raise StudioError(f"No photo in {round.data} could be fitted.")
    weights = digest_of([weight.sum().item() for weight in encoder.parameters()], encoder.side)
    examples = [
        one | other for one, other in zip(examples, prepared(contexts, round, f"{variant}-{weights[:8]}"), strict=True)
    ]
    if is_dataset(round.data):
        return examples, lambda example, random: unpacked(example)
    return examples, lambda example, random: in_random_cloth(example, swatches(), random)


def _window(latents: Example, random: Generator) -> Example:
    """The same random part of each, with nothing to learn from where it overhangs."""
    spare = np.subtract(latents["weight"].shape[2:], WINDOW)
    top, left = (int(random.integers(min(each, 0), max(each, 0) + 1)) for each in spare)
    padding = (-left, left - int(spare[1]), -top, top - int(spare[0]))
    return {
        name: functional.pad(each, padding, "constant" if name == "weight" else "replicate")
        for name, each in latents.items()
    }
