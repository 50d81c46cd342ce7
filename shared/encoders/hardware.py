"""Which device and number format to compute in, and the fastest linear layer there."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ..errors import OptionError
from ..records.parallel import allowed_cores

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def choose_device(name: str) -> torch.device:
    torch.set_num_threads(min(torch.get_num_threads(), allowed_cores()))
    present = {"cuda": torch.cuda.device_count(), "mps": torch.mps.is_available(), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, count in present.items() if count)
    kind, _, index = name.partition(":")
    if kind not in present or not (index or "0").isdecimal():
        raise OptionError(f"--device {name}: expected auto, cpu, cuda, cuda:N or mps")
    if int(index or 0) >= present[kind]:
        raise OptionError(f"--device {name}: torch finds no such device on this machine")
    return torch.device(name)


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


# The private oneDNN operators below are the only ones in the project.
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
