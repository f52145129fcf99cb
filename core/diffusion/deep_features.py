"""DeepCache (Ma, Fang and Wang, arXiv 2312.00858): deep features change little from one step to the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from torch import nn


class DeepFeatures:
    """Runs a UNet whole at every `interval`th pass, and else only its first and last layers.

    One belongs to each unbroken walk of a latent, so a blend or another picture starts afresh.
    """

    def __init__(self, interval: int) -> None:
        self._interval = interval
        self._passes: dict[object, int] = {}
        self._outputs: dict[tuple[object, nn.Module], Any] = {}

    @contextmanager
    def reused_in(self, unet: Any, prompts: object) -> Iterator[None]:
        """For one pass."""
        count = self._passes.get(prompts, 0)
        self._passes[prompts] = count + 1

        def remembered(module: nn.Module, forward: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
            if count % self._interval == 0:
                self._outputs[prompts, module] = forward(*arguments, **options)
            return self._outputs[prompts, module]

        last = unet.up_blocks[-1]
        deep = [
            *unet.down_blocks,
            unet.mid_block,
            *unet.up_blocks[:-1],
            *last.resnets[:-1],
            *getattr(last, "attentions", [])[:-1],
        ]
        own = {module: vars(module).get("forward") for module in deep if module is not None and self._interval > 1}
        for module in own:
            module.forward = partial(remembered, module, module.forward)
        try:
            yield
        finally:
            for module, forward in own.items():
                del module.forward
                if forward:  # offloading has wrapped it too
                    module.forward = forward
