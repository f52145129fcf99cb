"""Trains the `light` predictor."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels, resize
from core.device import to_pixels
from core.errors import StudioError
from core.masks.light_network import PROMPTS, Localizer, outline_summary
from core.masks.parts import CLOTHES, KINDS, Part
from core.settings import LightTraining
from core.training import samples, views
from core.training.cards import Trained
from core.training.examples import Example, prepared, random_batch
from core.training.loop import Lesson, Round, fit_linear, train
from core.training.parser_examples import UNKNOWN, garments, renderings, shop_views
from core.training.schedules import Counted

BATCH = 8
VIEWS = 8  # of each person
SIZE = (96, 128)
HALVINGS = 3.5  # the paper halves the rate every 10 of its 35 epochs
_PARTS = (CLOTHES, (Part.SKIN,), (Part.HAIR,), (Part.UPPER,), (Part.LOWER,))  # in the order of PROMPTS


def small_people(data: Path, random: Generator) -> Iterator[Example]:
    for view in shop_views(data, random, VIEWS):
        # So small a network learns little but what is usual, and long coats are usual only in the street.
        areas = np.bincount(view.labels.ravel(), minlength=len(Part))
        bare, lower = areas[[Part.SKIN, Part.LOWER]] / max(areas[1:].sum(), 1)
        if random.random() < 0.1 + 2 * bare + min(1.5 * lower, 0.4):
            for part in (Part.UPPER, Part.LOWER):
                view = views.bleached(view, view.labels == part, random) if random.random() < 0.12 else view
            pixels, labels = torch.tensor(view.pixels), torch.tensor(view.labels[::2, ::2])
            yield _small({"pixels": pixels, "labels": labels, "kind": torch.tensor(KINDS.index(None))})


def run_round(round: Round, settings: LightTraining) -> Trained:
    file = round.out / "model.safetensors"
    saved = load_file(file) if file.exists() else None
    model = Localizer(saved["prompts"].float() if saved else _embedded_prompts(settings.text_encoder))
    if saved:
        model.load_state_dict(saved)
    examples = prepared(small_people, round)
    examples += [_small(example) for source in (garments, renderings) for example in prepared(source, round)]

    def batch_loss() -> Tensor:
        batch = random_batch(examples, BATCH)
        pictures, labels = batch["pixels"].permute(0, 3, 1, 2) / 127.5 - 1, batch["labels"][:, None]
        truth = torch.cat([torch.isin(labels, labels.new_tensor(parts)) for parts in _PARTS], dim=1).float()
        masks, known = (
            model(pictures * torch.empty_like(pictures[:, :1, :1, :1]).uniform_(0.8, 1.1))[0],
            labels != UNKNOWN,
        )
        clothes_loss = ((masks[:, :1] - truth[:, :1]).abs() * known).mean()
        # The other prompts are not the paper's. Under its L1 loss, such rare parts would never be predicted.
        with torch.autocast(masks.device.type, enabled=False):
            others = functional.binary_cross_entropy(masks[:, 1:], truth[:, 1:], known.float())
        return clothes_loss + 3 * others

    def pictures() -> list[list[Pixels]]:
        photos = random_batch(examples, samples.COUNT)["pixels"].permute(0, 3, 1, 2) / 127.5 - 1
        return [list(to_pixels(each)) for each in (photos, 2 * model(photos)[0][:, :3] - 1)]  # clothes, skin and hair

    steps = max(1, settings.epochs * len(examples) // BATCH)
    history = train(
        Lesson(model, batch_loss, Counted(steps, settings.learning_rate, steps / HALVINGS), pictures), round
    )
    _fit_kinds(model, examples)
    round.out.mkdir(parents=True, exist_ok=True)
    save_file(model.half().state_dict(), file)
    return Trained(round.out, history, len(examples))


@torch.no_grad()
def _fit_kinds(model: Localizer, examples: list[Example]) -> None:
    chosen = [example for number, example in enumerate(examples) if example["kind"] or number % 5 == 0]
    pictures = (example["pixels"].permute(2, 0, 1)[None] / 127.5 - 1 for example in chosen)
    summaries = torch.stack([outline_summary(model(picture)[0][0]) for picture in pictures])
    fit_linear(model.kind, summaries, torch.stack([example["kind"] for example in chosen]), penalty=3e-4)


def _small(example: Example) -> Example:
    pixels = torch.tensor(resize(example["pixels"].numpy(), SIZE))
    return {"pixels": pixels, "labels": example["labels"][::4, ::4].clone(), "kind": example["kind"]}


@torch.no_grad()
def _embedded_prompts(name: str) -> Tensor:
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    except OSError as error:
        raise StudioError(f"The text encoder {name} could not be loaded: name another with --text-encoder.") from error
    rows = []
    for prompt in PROMPTS:
        tokens = tokenizer(prompt, return_tensors="pt")
        is_clip = encoder.config.model_type == "clip"
        rows.append(encoder.text_model(**tokens).pooler_output if is_clip else encoder(**tokens)[0].mean(1))
    return functional.layer_norm(embeddings := torch.cat(rows), embeddings.shape[1:])
