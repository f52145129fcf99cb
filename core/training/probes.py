"""Simple fits on the frozen features. With so little to learn from, they beat the head."""

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch.nn import functional

from core.arrays import Box, resize
from core.fit.pattern import back_collar
from core.images import Photo
from core.masks.features import WIDTH
from core.masks.network import CLOTH_TYPES, Parser, garment_summary
from core.masks.parts import CLOTHES, KINDS, Category, Joint, Parsing
from core.training.examples import Example
from core.training.loop import fit_linear
from core.training.parser_examples import COLUMNS, ROWS, SIZE, UNKNOWN

_PLAIN_EDGE = 0.65


@torch.no_grad()
def fit_probes(model: Parser, examples: list[Example]) -> None:
    model.known_cloth.copy_(typical_cloth(examples))
    garments = [example for example in examples if example["kind"]]
    features = (example["features"].float() for example in garments)
    summaries = torch.stack([garment_summary(each, model(each[None], ROWS).parts[0]) for each in features])
    fit_linear(model.category, summaries, torch.stack([example["kind"] - 1 for example in garments]), penalty=0.08)
    # A garment with joints was cut from its wearer, and shows no inside.
    tops = [each for each in garments if KINDS[each["kind"]] is not Category.LOWER and each["joints"].isnan().all()]
    if patches := [found for found in map(_neck_patches, tops) if found]:
        inputs, classes = (torch.cat(each) for each in zip(*patches, strict=True))
        fit_linear(model.inside, inputs, classes, penalty=0.015)


def typical_cloth(examples: list[Example]) -> torch.Tensor:
    patches = []
    for example in examples:
        cloth = torch.isin(example["labels"][4::8, 4::8], torch.tensor(CLOTHES)).flatten().nonzero()[:, 0]
        patches.append(example["features"][1 + cloth[:: len(cloth) // 4 + 1], : WIDTH // 2].float())
    points = functional.normalize(torch.cat(patches), dim=1)
    points = points.repeat(CLOTH_TYPES // len(points) + 1, 1)  # K-means needs a point for each cluster
    centres = KMeans(CLOTH_TYPES, n_init=1, max_iter=30, random_state=0).fit(points.numpy()).cluster_centers_
    return functional.normalize(torch.tensor(centres), dim=1)


def _neck_patches(example: Example) -> tuple[torch.Tensor, torch.Tensor] | None:
    """The patches about a neckline whose edge is plain to see, model-labelled by the curve that follows that edge."""
    labels = example["labels"].numpy()
    outline = resize(np.where(labels == UNKNOWN, 0.5, labels > 0), SIZE) > 0.4
    shoulders_on_hem = np.full((len(Joint), 2), SIZE[1], np.float32)  # so that nothing is taken to be strapless
    parsing = Parsing(Category.UPPER, outline.view(np.uint8), np.zeros_like(outline), shoulders_on_hem)
    opening, edge = back_collar(Photo("", example["pixels"].numpy()), parsing, outline)
    if edge < _PLAIN_EDGE:
        return None
    box, (y, x) = Box.around(outline), np.ogrid[: SIZE[1], : SIZE[0]]
    chest = np.median(outline[box.slices].sum(axis=1)) / 2
    near = outline & (y < box.top + 1.3 * chest) & (np.abs(x - (box.left + box.right) / 2) < chest)
    cloth, inside = (resize(each.astype(np.float32), (COLUMNS, ROWS)).ravel() for each in (near, near & opening))
    chosen = cloth > 0.5
    return example["features"][1:][torch.tensor(chosen)].float(), torch.tensor(
        inside[chosen] > cloth[chosen] / 2
    ).long()
