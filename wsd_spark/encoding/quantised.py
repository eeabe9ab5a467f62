"""Linear layers in 8-bit integers."""

import torch
from torch import Tensor, nn

_LARGEST_INPUT, _ZERO = 127, 128  # inputs are unsigned bytes
_LARGEST_WEIGHT = 63  # a CPU without VNNI adds pairs of products in 16 bits
_PLAIN_FLOATS = None, 1.0, 0, torch.float32, "none", (), ""  # no bias, no scaling and no activation


class Int8Linear(nn.Module):
    """Each token has its own scale, so that its state does not depend on what else is in the batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights = layer.weight.detach()
        scales = _scales(weights, _LARGEST_WEIGHT)
        packed = torch.ops.onednn.qlinear_prepack((weights / scales).round().to(torch.int8), None)
        self._weights = packed, scales.flatten(), torch.zeros(layer.out_features, dtype=torch.int32)
        self._bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        scales = _scales(rows, _LARGEST_INPUT)
        integers = torch.addcdiv(torch.tensor(_ZERO + 0.5), rows, scales).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(integers, 1.0, _ZERO, *self._weights, *_PLAIN_FLOATS)
        return torch.addcmul(self._bias, products, scales, out=products).unflatten(0, inputs.shape[:-1])


def _scales(rows: Tensor, largest: int) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-9) / largest


def is_fast_here() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2"))


def quantise(network: nn.Module) -> None:
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, Int8Linear(child))
