"""Clears `wraps` on signed arithmetic that is index arithmetic, or whose range shows that it cannot overflow.

a[y * width + x]      plain, since it is index arithmetic
bytes[i] * 3          plain, since it is at most 765
data[i] * 3           still wraps, and is printed with a helper that makes the overflow defined
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

from translator.analysis.dependence import nodes_of
from translator.analysis.index_arithmetic import IndexArithmetic
from translator.analysis.ranges import Interval, Ranges
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.types import Scalar
from translator.ir.walk import map_children

_Arithmetic: TypeAlias = ir.Binary | ir.Update | ir.Unary


def mark_overflow(functions: Iterable[Function]) -> None:
    """Rewrites the functions in place. Callees must be listed before their callers."""
    nodes = {function: nodes_of(function) for function in functions}
    index_arithmetic = IndexArithmetic(nodes)
    results: dict[Function, Interval | None] = {}
    for function, body in nodes.items():
        wrapping = [node for node in body if isinstance(node, _Arithmetic) and _wrapping_type(node)]
        remaining = [node for node in wrapping if not index_arithmetic.includes(node)]
        if len(remaining) < len(wrapping):
            _clear(function, index_arithmetic.includes)
        if remaining:
            _clear_proven(function, Ranges(function, results=results))


def _wrapping_type(node: _Arithmetic) -> Scalar | None:
    """The signed type in which the node may wrap."""
    type = node.operation_type if isinstance(node, ir.Update) else node.type
    overflows = node.op is ir.UnaryOp.NEGATE if isinstance(node, ir.Unary) else node.op in ir.OVERFLOWING
    return type if overflows and node.wraps and isinstance(type, Scalar) and type.is_signed else None


def _clear_proven(function: Function, ranges: Ranges) -> None:
    _clear(function, lambda node: (type := _wrapping_type(node)) is not None and ranges.exact(node).fits(type))


def _clear(function: Function, is_safe: Callable[[_Arithmetic], bool]) -> None:
    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, _Arithmetic) and _wrapping_type(node) and is_safe(node):
            return replace(map_children(node, visit), wraps=False)
        return map_children(node, visit)

    if function.body:
        function.body = map_children(function.body, visit)
