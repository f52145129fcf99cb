"""Quick pictures of latents."""

import torch
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.device import to_pixels, to_tensor


class Previewer:
    """A linear decoder fitted to known pictures and their latents, so it suits any autoencoder and costs little."""

    def __init__(self, pictures: list[Pixels], latents: list[Tensor]) -> None:
        self._detail = max(1, len(pictures[0]) // latents[0].shape[2] // 2)  # preview pixels for each latent one
        rows, columns = (side * self._detail for side in latents[0].shape[2:])
        small = functional.adaptive_avg_pool2d(torch.cat([to_tensor(each[None]) for each in pictures]), (rows, columns))
        colours = functional.pixel_unshuffle(small, self._detail).movedim(1, -1).flatten(0, 2).cpu()
        inputs = torch.cat([_neighbourhoods(latent) for latent in latents])
        ridge = 1e-3 * len(inputs) * torch.eye(inputs.shape[1])
        self._weights = torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ colours)

    def picture(self, latent: Tensor) -> Pixels:
        colours = (_neighbourhoods(latent) @ self._weights).T.reshape(1, -1, *latent.shape[2:])
        return to_pixels(functional.pixel_shuffle(colours, self._detail).nan_to_num())[0]


def _neighbourhoods(latent: Tensor) -> Tensor:
    """One row for each latent pixel: its 3x3 surroundings, and a 1 for the bias."""
    patches = functional.unfold(functional.pad(latent.cpu(), (1, 1, 1, 1), mode="replicate"), 3)[0].T
    return functional.pad(patches, (0, 1), value=1)
