"""Clears `wraps` on signed arithmetic that is index arithmetic, or that is proved not to overflow.

a[y * width + x]      plain, since it is index arithmetic
bytes[i] * 3          plain, since it is at most 765
data[i] * 3           still wraps, and is printed with a helper that makes the overflow defined
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import TypeAlias

from translator.analysis.counters import Counters
from translator.analysis.dependence import nodes_of
from translator.analysis.index_arithmetic import IndexArithmetic
from translator.analysis.ranges import Interval, Ranges
from translator.analysis.row_ranges import row_range
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar
from translator.ir.walk import map_children, rewrite

_Arithmetic: TypeAlias = ir.Binary | ir.Update | ir.Unary


def mark_index_arithmetic(functions: Sequence[Function]) -> None:
    """Rewrites kernels and all that they call, in place."""
    _unshare(functions)
    index_arithmetic = IndexArithmetic({function: nodes_of(function) for function in functions})
    for function in functions:
        _clear(function, index_arithmetic.includes)


def mark_proven(functions: Sequence[Function]) -> None:
    """Rewrites the functions in place. Callees must be listed before their callers."""
    _unshare(functions)
    results: dict[Function, Interval | None] = {}
    for function in functions:
        bounds: dict[Variable, Interval] = {}
        # What is proved of a counter can prove more, such as the sum in a loop inside its own.
        while any(map(_wrapping_type, nodes_of(function))) and _clear_proven(function, bounds, results):
            pass


def _clear_proven(
    function: Function, bounds: dict[Variable, Interval], results: dict[Function, Interval | None]
) -> bool:
    """Returns whether it proved something of a counter that the ranges did not show. `bounds` gains what it learns."""

    def known(node: ir.Expr, of: Callable[[ir.Expr], Interval]) -> Interval | None:
        return bounds.get(node.variable) if isinstance(node, ir.Name) else row_range(node, of)

    ranges, nodes = Ranges(function, known, results), nodes_of(function)
    counters = Counters(function, ranges)
    wrapping = [(node, type) for node in nodes if isinstance(node, ir.Expr) and (type := _wrapping_type(node))]
    safe = {id(node) for node, type in wrapping if ranges.exact(node).fits(type)}
    has_learnt = any(id(node) in counters.safe and id(node) not in safe for node, _ in wrapping)
    safe |= counters.safe
    indices = [index for node in nodes if isinstance(node, ir.Element) for index in node.indices]
    safe |= {id(index) for index in indices if _overflows_only_to_negative(index, ranges)}
    _clear(function, lambda node: id(node) in safe)
    bounds |= counters.bounds
    return has_learnt


def _overflows_only_to_negative(index: ir.Expr, ranges: Ranges) -> bool:
    """Whether a sum can only overflow upward. It would wrap to a negative index, which is a fault in any case."""
    if not isinstance(index, ir.Binary) or index.op not in (Op.ADD, Op.SUBTRACT) or index.is_meant_to_wrap:
        return False
    return isinstance(index.type, Scalar) and ranges.exact(index).low >= index.type.minimum


def _wrapping_type(node: ir.Node) -> Scalar | None:
    """The signed type in which the node may wrap."""
    if not isinstance(node, _Arithmetic):
        return None
    type = node.operation_type if isinstance(node, ir.Update) else node.type
    overflows = node.op is ir.UnaryOp.NEGATE if isinstance(node, ir.Unary) else node.op in ir.OVERFLOWING
    return type if overflows and node.wraps and isinstance(type, Scalar) and type.is_signed else None


def _clear(function: Function, is_safe: Callable[[_Arithmetic], bool]) -> None:
    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, _Arithmetic) and _wrapping_type(node) and is_safe(node):
            return replace(map_children(node, visit), wraps=False)
        return map_children(node, visit)

    function.body = function.body and map_children(function.body, visit)


def _unshare(functions: Sequence[Function]) -> None:
    """Copies each node that stands in several places, since what holds in one place need not hold in another."""
    seen: dict[int, ir.Node] = {}

    def own(node: ir.Node) -> ir.Node:
        if id(node) in seen and not isinstance(node, ir.Allocate | ir.Zero):
            node = copy(node)
        seen[id(node)] = node
        return node

    for function in functions:
        function.body = function.body and rewrite(function.body, own)
