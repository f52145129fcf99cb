"""The garment encoder: a vision transformer, and how its tuned weights are kept."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from core.arrays import Box, Mask, Pixels, blend, reduced, resize, size_of, size_within
from core.device import best_device, to_tensor
from core.errors import StudioError
from core.hub import DINO, fetch

RECORD_FILE = "encoder.json"
_TUNED_FILE = "tuned.safetensors"
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP_STATISTICS = (0.4815, 0.4578, 0.4082), (0.2686, 0.2613, 0.2758)
_MARGIN = 1.1


class GarmentEncoder(nn.Module):
    """The paper's τ. `base` is a Hub id or a folder; `side` is that of the square pictures it is given."""

    def __init__(self, base: str, side: int) -> None:
        super().__init__()
        self.base, self.side, self.vit = base, side, _pretrained(base)
        self.width: int = self.vit.config.hidden_size
        self.patch: int = self.vit.config.patch_size
        self._statistics = CLIP_STATISTICS if self.vit.config.model_type.startswith("clip") else _IMAGENET
        self._tuned_names = frozenset[str]()
        self.requires_grad_(False).eval()

    @classmethod
    def open(cls, name: str, side: int) -> "GarmentEncoder":
        """A folder that `save` wrote, which has its own side, or any pretrained ViT."""
        folder = Path(name)
        if not (folder / RECORD_FILE).exists():
            return cls(name, side)
        record = json.loads((folder / RECORD_FILE).read_bytes())
        encoder = cls(record["base"] or name, record["side"])
        if record["base"]:
            tuned = load_file(folder / _TUNED_FILE)
            encoder.vit.load_state_dict(encoder.vit.state_dict() | tuned)
            encoder._tuned_names = frozenset(tuned)
        return encoder

    def unfreeze(self, layers: int | None) -> None:
        """The last few layers, or with None the whole network."""
        blocks = next(each for each in self.vit.modules() if isinstance(each, nn.ModuleList))
        (self.vit if layers is None else blocks[-layers:]).requires_grad_(True)
        self._tuned_names |= {name for name, weight in self.vit.named_parameters() if weight.requires_grad}

    def save(self, folder: Path) -> None:
        """DINOv2-small is on every user's computer, so of that only the tuned part is kept."""
        folder.mkdir(parents=True, exist_ok=True)
        if is_partial := self.base == DINO.repository:
            weights = self.vit.state_dict()
            save_file({name: weights[name].half().contiguous() for name in self._tuned_names}, folder / _TUNED_FILE)
        else:
            self.vit.save_pretrained(folder)
        record = {"base": self.base if is_partial else None, "side": self.side}
        (folder / RECORD_FILE).write_text(json.dumps(record) + "\n", encoding="utf-8")

    def forward(self, pictures: Tensor) -> Tensor:
        """(B, 3, H, W) in [-1, 1] to (B, 1 + patches, width), the class token first."""
        return self._run(pictures).last_hidden_state

    @torch.no_grad()
    def tokens(self, garment: Pixels) -> Tensor:
        """The condition c, for one `garment_square`."""
        return self(to_tensor(resize(garment, (self.side, self.side))[np.newaxis]))

    @torch.no_grad()
    def class_attention(self, picture: Pixels) -> Tensor:
        """(heads, rows, columns): where the last layer's class token looks. The sides are multiples of `patch`."""
        rows, columns = (side // self.patch for side in picture.shape[:2])
        self.vit.set_attn_implementation("eager")  # the fused one gives no weights
        try:
            attention = self._run(to_tensor(picture[np.newaxis]), output_attentions=True).attentions[-1]
        finally:
            self.vit.set_attn_implementation("sdpa")
        return attention[0, :, 0, -rows * columns :].unflatten(1, (rows, columns)).float().cpu()

    def _run(self, pictures: Tensor, **options: bool) -> Any:
        return self.vit(standardised(pictures, self._statistics), interpolate_pos_encoding=True, **options)


def standardised(pictures: Tensor, statistics: tuple[tuple[float, ...], ...]) -> Tensor:
    mean, spread = pictures.new_tensor(statistics)[..., None, None]
    return ((pictures + 1) / 2 - mean) / spread


@lru_cache(maxsize=2)
def load_encoder(folder: Path) -> GarmentEncoder:
    return GarmentEncoder.open(str(folder), 0).to(best_device())


def garment_square(pixels: Pixels, cutout: Mask, side: int = 224) -> Pixels:
    """The garment alone, in the middle of a white square."""
    box = Box.within(size_of(cutout), *Box.around(cutout))
    size = size_within(box.size, round(side / _MARGIN))
    cloth, cover = (reduced(each[box.slices], size) for each in (pixels, cutout))
    whole = round(max(size) * _MARGIN)
    before = [(whole - each) // 2 for each in cover.shape]
    padding = [(start, whole - each - start) for start, each in zip(before, cover.shape, strict=True)]
    square = np.pad(blend(np.full_like(cloth, 255), cloth, cover), [*padding, (0, 0)], constant_values=255)
    return resize(square, (side, side))


def _pretrained(name: str) -> Any:
    from transformers import AutoModel, logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        model = AutoModel.from_pretrained(fetch(DINO) if name == DINO.repository else name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise StudioError(f"The encoder {name} is no folder with a ViT in it, and could not be downloaded.") from error
    return getattr(model, "vision_model", model)
