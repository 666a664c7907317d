"""What PyTorch's tensors need beyond the array protocols, which know nothing of autograd or lazy negation."""

import sys
from collections.abc import Callable
from typing import Any


def is_tensor(value: object) -> bool:
    # Nobody has a tensor without having imported PyTorch, and importing it here would take seconds.
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_plain_tensor(value: object) -> bool:
    """A subclass may hold anything, and have an array interface of its own."""
    return is_tensor(value) and type(value) is sys.modules["torch"].Tensor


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


def stream_finder() -> Callable[[int], int]:
    """Gives the stream on which PyTorch now queues work for a device."""
    # The public call builds a Stream, which takes microseconds. PyTorch's own compiler uses this one.
    find: Callable[[int], int] = sys.modules["torch"]._C._cuda_getCurrentRawStream
    return find


def version_bumper() -> Callable[[Any], None]:
    """Bumps a tensor's version, so that autograd refuses to use values that it saved before a write."""
    bump: Callable[[Any], None] = sys.modules["torch"].autograd.graph.increment_version
    return bump


def note_write(value: object) -> None:
    if is_tensor(value):
        version_bumper()(value)
