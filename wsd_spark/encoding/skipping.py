"""Once a network has mixed the pieces for the last time, only the targets' own need be worked on."""

from collections.abc import Callable
from contextvars import ContextVar

import torch
from torch import Tensor, nn

wanted: ContextVar[Tensor] = ContextVar("wanted")
"""The pieces of the running batch that will be read, as places in its rows laid end to end."""
_IN_A_LAYER = 6  # linear layers


class _Skipping(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, inputs: Tensor) -> Tensor:
        found = self.layer(inputs.flatten(0, -2)[wanted.get()])
        outputs = found.new_zeros(*inputs.shape[:-1], found.shape[-1])
        outputs.flatten(0, -2)[wanted.get()] = found
        return outputs


def skip_unread_pieces(network: nn.Module, linear_layers: list[str], probe: Callable[[], Tensor]) -> None:
    """In those of the last layers where that leaves the result of `probe` as it is. They differ between networks."""
    expected = probe()
    for name in linear_layers[-_IN_A_LAYER:]:
        layer = network.get_submodule(name)
        network.set_submodule(name, _Skipping(layer))
        try:
            is_harmless = torch.allclose(probe(), expected, rtol=0, atol=1e-5)
        except (IndexError, RuntimeError, AttributeError):  # its input is not the pieces, or it is not simply called
            is_harmless = False
        if not is_harmless:
            network.set_submodule(name, layer)
