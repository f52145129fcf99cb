"""Quick pictures of latents."""

import torch
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.device import to_pixels, to_tensor


class Previewer:
    """A linear decoder fitted to one known picture and its latent, so it suits any autoencoder and costs nothing."""

    def __init__(self, pixels: Pixels, latent: Tensor) -> None:
        self._detail = max(1, len(pixels) // latent.shape[2] // 2)
        rows, columns = (side * self._detail for side in latent.shape[2:])
        picture = functional.adaptive_avg_pool2d(to_tensor(pixels[None]), (rows, columns))
        colours = functional.pixel_unshuffle(picture, self._detail)[0].flatten(1).T.cpu()
        inputs = _with_bias(latent)
        ridge = 1e-4 * len(inputs) * torch.eye(inputs.shape[1])
        self._weights = torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ colours)

    def picture(self, latent: Tensor) -> Pixels:
        colours = (_with_bias(latent) @ self._weights).T.reshape(1, -1, *latent.shape[2:])
        return to_pixels(functional.pixel_shuffle(colours, self._detail).nan_to_num())[0]


def _with_bias(latent: Tensor) -> Tensor:
    return functional.pad(latent[0].flatten(1).T.cpu(), (0, 1), value=1)
