"""The record for one row of the table of built-ins."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from translator.ir.types import Type


class Effect(Enum):
    PURE = auto()
    """A function of its arguments alone."""
    ATOMIC = auto()
    """Reads and writes the place that is its first argument, in one step, and yields the old value."""
    BARRIER = auto()
    """Waits for the block's threads that have not returned, and orders their memory accesses."""
    WARP = auto()
    """Depends on the lane, or on other lanes. The first argument, if any, is the mask of those that take part."""
    FENCE = auto()
    """Orders this thread's memory accesses, or asks something of the device."""


class Fault(NamedTuple):
    """The arguments for which a built-in is undefined. `applies` is called like `evaluate`, and returns bools."""

    applies: Callable[..., Any]
    message: str


class Builtin(NamedTuple):
    """One built-in at one list of parameter types.

    `cuda` is the function that the .cu calls. If `helper` is given, the .cu defines that function itself,
    from `templates/helpers/<helper>.cu.j2`, which is rendered with this row.

    `evaluate` takes the NumPy module, so that translating never imports it, and then one array for each
    parameter. It gives the result of a PURE row, or the new cell from the old one for an ATOMIC row; the
    caller casts that to the row's type. The interpreter knows the other rows by name.
    """

    name: str
    parameters: tuple[Type, ...]
    result: Type
    cuda: str
    doc: str
    evaluate: Callable[..., Any] | None = None
    effect: Effect = Effect.PURE
    helper: str | None = None
    is_exact: bool = True
    """False if the last digits of the result differ from one maths library to another."""
    fault: Fault | None = None
    """Checked by the interpreter alone."""
    error: Callable[..., Any] | None = None
    """How far an approximation may be off, beyond its last digits. It takes NumPy, the result and the arguments."""
    header: str | None = None
    """The header of CUDA's that declares `cuda`, if it needs one."""


def ufunc(name: str) -> Callable[..., Any]:
    """The `evaluate` of a row that NumPy has under this name."""
    return lambda np, *operands: getattr(np, name)(*operands)
