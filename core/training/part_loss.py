"""The loss on the parser's parts, for labels that may leave a choice."""

from torch import Tensor
from torch.nn import functional

from core.masks.network import Map
from core.masks.parts import Part


def parts_loss(logits: Tensor, allowed: Tensor, has_dress: Tensor) -> Tensor:
    """`logits` is (B, MAPS, H, W). `allowed` is (B, len(Part), H, W): the parts that each pixel may be."""
    likelihood = (logits[:, : len(Part)].softmax(1) * allowed).sum(1)
    may_be_top, may_be_rest = allowed[:, Part.UPPER], allowed[:, Part.LOWER] | allowed[:, Part.DRESS]
    is_settled = may_be_top != may_be_rest
    is_top = logits[:, Map.UPPER_IF_DRESS].where(has_dress[:, None, None], logits[:, Map.UPPER_IF_SEPARATES])
    top_loss = functional.binary_cross_entropy_with_logits(is_top, may_be_top.float(), is_settled.float())
    return top_loss - (likelihood + 1e-6).log().mean()
