"""Adam, with Muon for the hidden layers of a network that starts from nothing: it needs far fewer steps."""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_DECAY = 0.02
_ADAM_STEP = 0.2  # the root mean square of a typical one, which Muon's are scaled to


class Optimiser:
    def __init__(self, model: nn.Module, with_muon: bool) -> None:
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        self._hidden = [
            each for each in self._weights if with_muon and each.ndim in (2, 4) and min(each.shape[:2]) >= 24
        ]
        self._momenta = [torch.zeros_like(weight) for weight in self._hidden]
        hidden = set(map(id, self._hidden))
        self._adam = torch.optim.Adam([weight for weight in self._weights if id(weight) not in hidden])

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for weight, momentum in zip(self._hidden, self._momenta, strict=True):
            if weight.grad is not None:
                direction = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
                change = _orthogonal(direction) * (_ADAM_STEP * max(direction.shape) ** 0.5)
                weight.mul_(1 - learning_rate * _DECAY).sub_(change.reshape(weight.shape), alpha=learning_rate)
        for weight in self._weights:
            weight.grad = None

    def state(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def restore(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(saved)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz. torch's own Muon does this in bfloat16, which most processors only emulate, very slowly."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
