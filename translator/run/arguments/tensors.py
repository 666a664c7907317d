"""What PyTorch's tensors need beyond the array protocols, which know nothing of autograd or lazy negation."""

import re
import sys
from functools import cache
from typing import Any

import numpy as np


def is_tensor(value: object) -> bool:
    # Nobody has a tensor without having imported PyTorch, and importing it here would take seconds.
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def why_unusable(tensor: Any) -> str | None:
    """The rest of a sentence about the tensor, if a kernel cannot work on its memory."""
    if tensor.requires_grad:
        return (
            "needs gradients, which a kernel does not compute; pass tensor.detach(), "
            "inside a torch.autograd.Function if gradients must flow through the kernel"
        )
    if tensor.is_conj() or tensor.is_neg():
        return "is a view whose sign is applied lazily; pass tensor.resolve_conj().resolve_neg()"
    if hasattr(tensor, "get_mask"):
        return "is a masked tensor, but a kernel would ignore the mask; pass its data and its mask as two tensors"
    return None


def current_stream(tensor: Any) -> int:
    """The stream on which PyTorch now queues work for the tensor's device."""
    # The public call builds a Stream, which takes microseconds. PyTorch's own compiler uses this one.
    stream: int = sys.modules["torch"]._C._cuda_getCurrentRawStream(tensor.get_device())
    return stream


@cache
def typestr_of(dtype: object) -> str | None:
    """How the array interface spells one of PyTorch's dtypes, if NumPy has it too."""
    name = str(dtype).removeprefix("torch.")
    return np.dtype(name).str if re.fullmatch(r"bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)", name) else None


def note_write(value: object) -> None:
    """Bumps a tensor's version, so that autograd refuses to use values that it saved before the write."""
    if is_tensor(value):
        sys.modules["torch"].autograd.graph.increment_version(value)
