"""Trains the warping network, on real pairs or on garments that are knocked out of place by a known flow."""

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from core.arrays import Pixels
from core.datasets import is_dataset
from core.device import to_pixels
from core.errors import StudioError
from core.fit.flow_network import CELL, FlowNetwork, resampled, warp_by
from core.fit.sheet import UNIT
from core.training import flow_pairs, samples
from core.training.cards import Trained
from core.training.examples import prepared, random_batch
from core.training.loop import Lesson, Round, train
from core.training.schedules import Timed

BATCH = 12
BENDING_WEIGHT = 1.5
OUTLINE_WEIGHT = 25
COLOUR_WEIGHT = 5


def run_round(round: Round, minutes: float) -> Trained:
    made_up = (flow_pairs.street_garments, flow_pairs.rendered_garments)
    sources = (flow_pairs.real_pairs,) if is_dataset(round.data) else made_up
    examples = [example for source in sources for example in prepared(source, round)]
    if not examples:
        raise StudioError(f"No pair in {round.data} could be fitted.")
    network, weights = FlowNetwork(), round.out / "model.safetensors"
    if weights.exists():
        network.load_state_dict(load_file(weights))

    def drawn(count: int) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        batch = {name: values / 255 for name, values in random_batch(examples, count).items()}
        cloth, known = (batch["fitted"], None) if "fitted" in batch else misplaced(batch["worn"])
        return batch["worn"], batch["figure"], cloth, known

    def batch_loss() -> Tensor:
        worn, figure, cloth, known = drawn(BATCH)
        seen = 1 - figure[:, 3:]
        flows = network(cloth * seen, figure)
        error = (warp_by(cloth, resampled(flows[-1], cloth)) - worn).abs() * seen
        loss = OUTLINE_WEIGHT * error[:, 3].mean() + COLOUR_WEIGHT * error[:, :3].mean()
        loss += BENDING_WEIGHT * bending(flows[-1], worn)
        if known is not None:
            weight = functional.avg_pool2d(worn[:, 3:], CELL) + 0.02
            for age, flow in enumerate(reversed(flows)):
                gap = ((resampled(flow, known) - known).square().sum(1, keepdim=True) + 0.01).sqrt()
                loss += 0.3 * 0.7**age * (weight * gap).sum() / weight.sum()
        return loss

    def pictures() -> list[list[Pixels]]:
        worn, figure, cloth, _ = drawn(samples.COUNT)
        settled = warp_by(cloth, resampled(network(cloth * (1 - figure[:, 3:]), figure)[-1], cloth))
        return [list(to_pixels(2 * each[:, :3] - 1)) for each in (cloth, settled, worn)]

    history = train(Lesson(network, batch_loss, Timed(minutes, 2e-3), pictures, with_muon=True), round)
    round.out.mkdir(parents=True, exist_ok=True)
    save_file(network.half().state_dict(), weights)
    return Trained(round.out, history, len(examples))


def bending(flow: Tensor, cloth: Tensor) -> Tensor:
    """The second-order smoothness of PF-AFN, which keeps straight lines straight. It counts for more on a print."""
    grey = cloth[:, :3].mean(1, keepdim=True)
    contrast = functional.avg_pool2d((grey - functional.avg_pool2d(grey, 3, 1, 1)).abs() * (cloth[:, 3:] > 0.99), CELL)
    weight = 1 + (30 * contrast).clamp(max=1)
    bends = (
        (flow.diff(2, dim=2), weight[:, :, 1:-1]),
        (flow.diff(2, dim=3), weight[..., 1:-1]),
        (flow.diff(dim=2).diff(dim=3), weight[:, :, 1:, 1:]),
    )
    return torch.stack([(each * (bend.square() + 0.01).sqrt()).mean() for bend, each in bends]).sum()


def misplaced(worn: Tensor) -> tuple[Tensor, Tensor]:
    """The cloth moved about as far as a geometric fit errs, and the flow, at its coarse size, that puts it back."""
    count, (rows, columns) = len(worn), (side // CELL for side in worn.shape[2:])

    def noise(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=worn.device)

    y, x = ((torch.arange(side, device=worn.device) - side / 2) * CELL / UNIT for side in (rows, columns))
    points = torch.stack(torch.meshgrid(x, y, indexing="xy"))
    error = 0.02 * noise(2, 1, 1) + (0.025 * noise(1, 1, 1) + 0.025 * noise(2, 1, 1)) * points
    for knots, size in ((5, 0.028), (10, 0.016)):
        error += size * functional.interpolate(noise(2, knots, knots), (rows, columns), mode="bicubic")
    error *= UNIT * (0.4 + 1.7 * torch.rand(count, 1, 1, 1, device=worn.device))
    flow = -error
    for _ in range(4):
        flow = -warp_by(error, flow / CELL)
    return warp_by(worn, resampled(error, worn)), flow
