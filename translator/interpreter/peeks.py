"""Tells a harmless *peek* at a cell that atomics update from a read whose stale value becomes a result.

if (v > best[0]) atomicMax(ref best[0], v);           A peek: it only spares an atomic.
out[i] = v - best[0]; atomicMax(ref best[0], v);      A race: `out` depends on which thread came first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import walk


def stored_reads(function: Function) -> set[Span]:
    """The reads of memory whose values decide a plain store, and that no compare-and-swap confirms."""
    values: defaultdict[Variable, list[ir.Expr]] = defaultdict(list)
    stored: list[ir.Expr] = []
    confirmed: list[ir.Expr] = []
    for node in walk(function.body) if function.body else ():
        match node:
            case ir.Declare(variable, ir.Expr() as value):
                values[variable].append(value)
            case ir.Assign() | ir.Update():
                owner = _owner(node.target)
                (values[owner] if owner else stored).append(node.value)
            case ir.If() if any(map(_is_store, walk(node))) and not any(map(_may_be_atomic, walk(node))):
                stored.append(node.condition)
            case ir.Intrinsic() if node.builtin.name.endswith("cas"):
                confirmed += node.arguments[1:]
            case ir.Call() if _may_be_atomic(node):
                confirmed += node.arguments
    return _reads_behind(stored, values) - _reads_behind(confirmed, values)


def _owner(place: ir.Expr) -> Variable | None:
    while isinstance(place, ir.Member):
        place = place.struct
    return place.variable if isinstance(place, ir.Name) else None


def _is_store(node: ir.Node) -> bool:
    return isinstance(node, ir.Assign | ir.Update) and not _owner(node.target)


def _may_be_atomic(node: ir.Node) -> bool:
    if isinstance(node, ir.Call):
        return any(parameter.by_reference for parameter in node.function.parameters)
    return isinstance(node, ir.Intrinsic) and node.builtin.effect is Effect.ATOMIC


def _reads_behind(expressions: Iterable[ir.Expr], values: dict[Variable, list[ir.Expr]]) -> set[Span]:
    reads, seen, pending = set(), set(), list(expressions)
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, ir.Element | ir.Deref | ir.Member):
                reads.add(node.span)
            elif isinstance(node, ir.Name) and node.variable not in seen:
                seen.add(node.variable)
                pending += values.get(node.variable, ())
    return reads
