"""Numba's ways to prepare a live kernel's arguments: `In`, `Out`, `InOut` and a kernel's `extensions`."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np


class ArgHint:
    """Says which way a NumPy array is copied. It does not affect an array on the device."""

    def __init__(self, value: Any) -> None:
        self.value = value


class In(ArgHint):
    """What the kernel writes is not copied back."""


class Out(ArgHint):
    """The kernel need not see the array's contents. Here it does, so elements that it skips keep their values."""


class InOut(ArgHint):
    """What an array with no hint gets."""


def wrap_arg(value: Any, default: type[ArgHint] = InOut) -> ArgHint:
    return value if isinstance(value, ArgHint) else default(value)


def prepared(value: Any, extensions: Sequence[Any], afterwards: list[Callable[[], object]]) -> Any:
    """What the kernel gets for an argument. Extensions add to `afterwards` what must be called after the launch."""
    if extensions:
        numba_type = _numba_type(value.value if isinstance(value, ArgHint) else value)
        for extension in reversed(extensions):
            numba_type, value = extension.prepare_args(numba_type, value, stream=0, retr=afterwards)
    if not isinstance(value, ArgHint):
        return value
    is_private = isinstance(value, In) and isinstance(value.value, np.ndarray | np.void)
    return value.value.copy(order="K") if is_private else value.value


def _numba_type(value: Any) -> object:
    """None if the program does not use Numba, or Numba has no type for the value."""
    with suppress(ValueError):
        return getattr(sys.modules.get("numba"), "typeof", lambda _: None)(value)
    return None
