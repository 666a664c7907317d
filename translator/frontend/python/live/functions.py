"""Reads what `jit` was told about a live function, and what the names in that function hold."""

import builtins
import dis
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from translator.frontend.python.host.calls import is_table
from translator.frontend.python.live.libraries import is_numba_object
from translator.frontend.python.live.overloads import is_its_own_overload

Frozen: TypeAlias = dict[tuple[int, str], tuple[object, object]]
"""Values from an earlier moment, by their owner's id and their name. Each is kept with its owner, so the id lasts."""

MISSING = object()
_READS = ("LOAD_GLOBAL", "LOAD_DEREF")


@dataclass(eq=False)
class Jitted:
    """A function with the signatures and the options of its `jit`."""

    function: FunctionType
    signatures: Sequence[object] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    frozen: Frozen | None = None

    def freeze(self) -> None:
        """Numba compiles a function that has a signature at once, so later changes to its globals do not count."""
        if self.signatures and self.frozen is None:
            self.frozen = {}
            _freeze(self.function, self.frozen)


def as_jitted(value: Any) -> Jitted | None:
    """Recognises our own kernels, Numba's dispatchers, and functions that are marked `register_jitable`."""
    if isinstance(own := getattr(value, "__dict__", {}).get("jitted"), Jitted):
        return own
    if is_numba_object(value, "FakeCUDAKernel"):
        return Jitted(value.fn, options={"device": value._device, "fastmath": value._fastmath})
    if is_numba_object(value, "_DispatcherBase"):
        signatures = () if value._can_compile else [each.signature for each in value.overloads.values()]
        return Jitted(value.py_func, signatures, {**value.targetoptions, "locals": getattr(value, "locals", None)})
    if isinstance(value, FunctionType) and is_its_own_overload(value):
        return Jitted(value)
    return None


def look_up(owner: Any, name: str) -> object:
    """A function's closure variable or global, or anything else's attribute. MISSING if there is none."""
    if not isinstance(owner, FunctionType):
        return getattr(owner, name, MISSING)
    if name not in owner.__code__.co_freevars:
        return owner.__globals__.get(name, getattr(builtins, name, MISSING))
    try:
        return (owner.__closure__ or ())[owner.__code__.co_freevars.index(name)].cell_contents
    except ValueError:
        return MISSING


def _freeze(function: FunctionType, frozen: Frozen) -> None:
    for path in _dotted_names(function.__code__):
        owner: Any = function
        # A function's own name is not bound yet, or still means an earlier function.
        for name in () if path[0] == function.__name__ else path:
            value, is_new = look_up(owner, name), (id(owner), name) not in frozen
            if value is MISSING:
                break
            frozen.setdefault((id(owner), name), (owner, _as_it_is_now(value)))
            if helper := as_jitted(value):
                if is_new and helper.frozen is None:
                    _freeze(helper.function, frozen)
                break
            if is_table(value) or isinstance(value, FunctionType):
                break
            owner = value


def _as_it_is_now(value: Any) -> object:
    """Copies the NumPy arrays in a value, which is all that can change in it."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_it_is_now, value))
    return value.copy(order="A") if is_table(value) else value


def _dotted_names(code: CodeType) -> Iterator[list[str]]:
    """Each read of a name from outside the function, with the attributes that follow it: `settings.grid.size`."""
    path: list[str] = []
    for each in dis.get_instructions(code):
        if path and each.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(each.argval)
        elif each.opname != "EXTENDED_ARG":
            yield from [path] if path else []
            path = [each.argval] if each.opname in _READS else []
        if isinstance(each.argval, CodeType):
            yield from _dotted_names(each.argval)
