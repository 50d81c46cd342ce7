"""The fastest linear layer and attention that this torch and this hardware have.

torch's private and prototype operators are used here alone. Each must first give the public one's
answer on a small input, and otherwise the public one is used.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .hardware import send

Attention = Callable[[Tensor], Tensor]
"""From (tokens, 3, heads, head width) queries, keys and values to (tokens, width)."""


def cpu_has_bf16() -> bool:
    """Without these instructions bf16 is emulated, several times slower than fp32."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def linear(weight: Tensor, bias: Tensor, gelu: bool = False) -> Callable[[Tensor], Tensor]:
    """`x @ weight.T + bias`, then exact GELU if asked for. For inference only."""
    if weight.device.type == "cpu" and _prepacking_pays(weight.dtype):
        return _prepacked(weight, bias, gelu)
    if gelu:
        return lambda x: functional.gelu(functional.linear(x, weight, bias))
    return lambda x: functional.linear(x, weight, bias)


def _prepacked(weight: Tensor, bias: Tensor, gelu: bool) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 1024)
    after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, *after)


@cache
def _prepacking_pays(dtype: torch.dtype) -> bool:
    """It doubles the speed with AVX-512 and loses with AVX2. It must also give the right answer."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    x = torch.linspace(-1, 1, 64, dtype=dtype).view(8, 8)
    try:
        result = _prepacked(x, x[0], gelu=True)(x)
    except (AttributeError, RuntimeError):
        return False
    return torch.allclose(result, functional.gelu(functional.linear(x, x, x[0])), 0.02, 0.02)


def attention(
    lengths: Sequence[int], head_width: int, device: torch.device, dtype: torch.dtype
) -> Attention:
    """For texts of these lengths, end to end, each of which attends to itself alone."""
    if device.type == "cuda" and _flash_works(head_width, device, dtype):
        return _flash(lengths, device)
    return partial(_by_runs, [(len(list(same)), length) for length, same in groupby(lengths)])


def _by_runs(runs: list[tuple[int, int]], qkv: Tensor) -> Tensor:
    """Neighbouring texts of one length form a batch that needs no mask."""
    outputs = []
    pieces = qkv.split([count * length for count, length in runs])
    for piece, (count, length) in zip(pieces, runs, strict=True):
        query, key, value = piece.unflatten(0, (count, length)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value)
        outputs.append(mixed.transpose(1, 2).reshape(count * length, -1))
    return outputs[0] if len(outputs) == 1 else torch.cat(outputs)


def _flash(lengths: Sequence[int], device: torch.device) -> Attention:
    """All texts in one kernel."""
    from torch.nn.attention.varlen import varlen_attn

    edges, longest = send(np.cumsum([0, *lengths], dtype=np.int32), device), max(lengths)

    def attend(qkv: Tensor) -> Tensor:
        query, key, value = qkv.unbind(1)
        mixed = varlen_attn(query, key, value, edges, edges, longest, longest)
        return torch.as_tensor(mixed).flatten(1)

    return attend


@cache
def _flash_works(head_width: int, device: torch.device, dtype: torch.dtype) -> bool:
    """It needs half precision and an Ampere or later GPU."""
    qkv = torch.arange(48 * head_width).sin().view(8, 3, 2, -1).to(device, dtype)
    try:
        result = _flash([5, 3], device)(qkv)
    except (ImportError, RuntimeError, TypeError, ValueError):
        return False
    return torch.allclose(result, _by_runs([(1, 5), (1, 3)], qkv), 0.02, 0.02)
