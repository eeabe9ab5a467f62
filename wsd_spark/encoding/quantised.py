"""Linear layers in 8-bit integers."""

from typing import Any

import torch
from torch import Tensor, nn

from wsd_spark.kernels.quantising import ZERO, quantise_rows

_LARGEST_WEIGHT = 63  # a CPU without VNNI adds pairs of products in 16 bits
_PLAIN_FLOATS = None, 1.0, 0, torch.float32, "none", (), ""  # no bias, no scaling and no activation


class Int8Linear(nn.Module):
    """Each token has its own scale, so that its state does not depend on what else is in the batch."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        weights = layer.weight.detach()
        scales = weights.abs().amax(1, keepdim=True).clamp_min(1e-9) / _LARGEST_WEIGHT
        packed = torch.ops.onednn.qlinear_prepack((weights / scales).round().to(torch.int8), None)
        self._weights = packed, scales.flatten(), torch.zeros(layer.out_features, dtype=torch.int32)
        self._bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2).contiguous()
        integers = torch.empty(rows.shape, dtype=torch.uint8)
        scales = torch.empty(len(rows), 1)
        quantise_rows(rows.numpy(), integers.numpy(), scales.numpy().ravel())
        products = torch.ops.onednn.qlinear_pointwise(integers, 1.0, ZERO, *self._weights, *_PLAIN_FLOATS)
        return torch.addcmul(self._bias, products, scales, out=products).unflatten(0, inputs.shape[:-1])


def is_fast_here() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2"))


def quantise(network: nn.Module, linear_layers: list[str]) -> None:
    for name in linear_layers:
        network.set_submodule(name, Int8Linear(network.get_submodule(name)))
