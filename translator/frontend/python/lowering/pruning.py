"""Finds the conditions that Numba decides before it infers types. The branch that it drops widens no variable.

x = float32(1)
if DEBUG: x = 0.5             x stays a float32 if DEBUG is false
if settings.DEBUG: x = 0.5    x becomes a float64 either way, since Numba does not look into attributes

Numba decides a constant, or one operation on two constants, and does so with the host's arithmetic.
"""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any

from translator.frontend.python.host.calls import NotConstantError, is_numpy
from translator.frontend.python.host.operations import operate
from translator.frontend.python.host.symbols import SourceFunction, Symbol
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Array, Strided, Tuple, Value, is_none
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.operators import BINARY, COMPARISONS


class _Origin(Enum):
    UNKNOWN = auto()
    ARGUMENT = auto()


@dataclass(frozen=True, slots=True)
class _Result:
    """Of an operation on constants. It decides a branch, but is no constant to a second operation."""

    holds: bool


def decided(frame: Frame, node: py.Expression) -> bool | None:
    """The value of a condition that has no `and`, `or` or `not`. None if Numba keeps both branches."""
    return _truth(origin_of(frame, node))


def origin_of(frame: Frame, node: py.Expression) -> object:
    """What Numba knows of the expression: a constant's value on the host, a `_Result` or an `_Origin`."""
    match node:
        case py.Binary():
            return _operation(frame, [node.operator], [node.left, node.right])
        case py.Comparison():
            return _operation(frame, node.operators, node.operands)
        case py.Logical() if (holds := _truth(left := origin_of(frame, node.left))) is not None:
            return left if holds == (node.operator == "or") else origin_of(frame, node.right)
    return _operand(frame, node)


def is_type_test(frame: Frame, node: py.Expression) -> bool:
    """Numba decides `isinstance` in a pass of its own."""
    function = _operand(frame, node.function) if isinstance(node, py.Call) else None
    return isinstance(function, Symbol) and function.name == "builtins.isinstance"


def note_arguments(frame: Frame) -> None:
    frame.origins |= {value: _Origin.ARGUMENT for value in frame.names.values() if isinstance(value, Value)}


def note_assigned(frame: Frame, targets: list[py.Expression], origin: object) -> None:
    for target in targets:
        if value := _held(frame, target):
            frame.origins[value] = origin


def _operand(frame: Frame, node: py.Expression) -> object:
    match node:
        case py.Literal():
            return node.value
        case py.Name() if node.name not in frame.inference.local_names:
            return frame.compiler.host.find(frame.inference.scope, node.name, node.span).value
        case py.Name() if value := _held(frame, node):
            return frame.origins.get(value, _Origin.UNKNOWN)
        case py.Attribute(name="ndim") if isinstance(array := _argument(frame, node.owner), Array | Strided):
            return array.type.rank
        case py.Call(_, py.Name() as function, [py.Argument(_, given, None, False)]):
            if isinstance(items := _argument(frame, given), Tuple) and _operand(frame, function) == Symbol(
                "builtins.len"
            ):
                return len(items.items)
    return _Origin.UNKNOWN


def _held(frame: Frame, node: py.Expression) -> Value | None:
    value = frame.names.get(node.name) if isinstance(node, py.Name) else None
    return value if isinstance(value, Value) else None


def _argument(frame: Frame, node: py.Expression) -> Value | None:
    value = _held(frame, node)
    return value if value and frame.origins.get(value) is _Origin.ARGUMENT else None


def _operation(frame: Frame, operators: list[str], nodes: list[py.Expression]) -> object:
    """A chain of comparisons holds if each does."""
    operands = []
    for node in nodes:
        # An argument is a constant only if it is None.
        given = _argument(frame, node)
        operands.append(None if given and is_none(given) else _operand(frame, node))
        if isinstance(operands[-1], _Origin | _Result):
            return _Origin.UNKNOWN
    results = [_holds(symbol, *pair) for symbol, pair in zip(operators, pairwise(operands), strict=True)]
    return _Origin.UNKNOWN if None in results else _Result(all(results))


def _holds(symbol: str, left: Any, right: Any) -> bool | None:
    is_identity = symbol in ("is", "is not", "==", "!=") and (left is None or right is None)
    if is_identity or (symbol in ("is", "is not") and isinstance(right, bool)):
        return (left is right) == (symbol in ("is", "=="))
    if symbol not in BINARY | COMPARISONS or not (_is_simple(left) and _is_simple(right)):
        return None
    try:
        return bool(operate(symbol, left, right))
    except (ArithmeticError, NotConstantError, TypeError, ValueError):
        return None


def _truth(origin: object) -> bool | None:
    if isinstance(origin, _Result):
        return origin.holds
    return bool(origin) if _is_simple(origin) or isinstance(origin, tuple | SourceFunction | None) else None


def _is_simple(value: Any) -> bool:
    if is_numpy(value):
        return hasattr(value, "item") and not value.ndim and value.dtype.kind in "biufc"
    return isinstance(value, int | float | complex | str | Enum) and not isinstance(value, _Origin)
