"""`cuda.jit`."""

from types import FunctionType
from typing import Any

from cs2cu.cuda.devices import backend
from translator.frontend.python.live.functions import Jitted, as_jitted
from translator.run.live import LiveKernel
from translator.support.errors import ArgumentError
from translator.support.options import Options

_OPTIONS = frozenset({"inline", "forceinline", "debug", "fastmath", "link", "extensions", "locals"})
_IGNORED = frozenset({"cache", "opt", "lineinfo", "lto", "max_registers", "launch_bounds", "shared_memory_carveout"})
"""These change no result."""
_IGNORED |= {"nopython", "nogil", "error_model"}


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Marks a kernel or a device function. It is used bare, or with a signature or a list of them, and options."""
    for name in options.keys() - _OPTIONS - _IGNORED:
        raise ArgumentError(f"cuda.jit has no option '{name}'")
    is_bare = isinstance(func_or_sig, FunctionType) or as_jitted(func_or_sig)
    signatures = [] if is_bare or func_or_sig is None else func_or_sig

    def decorate(function: object) -> LiveKernel:
        if not isinstance(function, FunctionType):
            if not (earlier := as_jitted(function)):
                raise ArgumentError(f"cuda.jit takes a function, not {function!r}")
            function = earlier.function
        listed = signatures if isinstance(signatures, list) else [signatures]
        return LiveKernel(Jitted(function, listed, {**options, "device": device}), backend, Options(optimize=True))

    return decorate(func_or_sig) if is_bare else decorate
