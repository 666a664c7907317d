"""Reads a row, a slice or a reference through the array that it lies in, so that each element has one name.

row = m[y]; sum += row[x];    ->    int rowAt = y; sum += m[rowAt, x];
"""

from __future__ import annotations

from dataclasses import replace

from translator.analysis.operands import changing_variables, uses_in
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import without_conversions
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType
from translator.ir.walk import rewrite, walk
from translator.tuning import builders


def without_slices(body: ir.Block) -> ir.Block:
    body, changing = rewrite(body, _with_steps_first), changing_variables(body)
    statements = [part for node in walk(body) if isinstance(node, ir.Block) for part in node.statements]
    for node in reversed(statements):  # A slice of a slice goes first.
        match node:
            case ir.Declare(name, ir.View(ArrayType(element), ir.Name(ArrayType() as whole, array), _, (_,))):
                if element == whole.element and changing.isdisjoint((name, array)):
                    body = _without(name, body)
            case ir.Declare(name, ir.Element(_, ir.Name(_, array))) if name.by_reference and array not in changing:
                body = _without_reference(name, body)
    return body


def _without_reference(name: Variable, body: ir.Block) -> ir.Block:
    element = next(node.value for node in walk(body) if isinstance(node, ir.Declare) and node.variable is name)
    assert isinstance(element, ir.Element)
    indices = [ir.Declare(builders.temporary(f"{name.name}At", index.type), index) for index in element.indices]

    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable is name:
            return replace(element, indices=tuple(builders.value(each.variable) for each in indices), span=node.span)
        return builders.block(indices) if isinstance(node, ir.Declare) and node.variable is name else node

    return builders.block(builders.flattened(rewrite(body, change).statements))


def _with_steps_first(node: ir.Node) -> ir.Node:
    """A slice's start is often worked out inside its declaration."""
    if not isinstance(node, ir.Block):
        return node
    statements: list[ir.Stmt] = []
    for statement in node.statements:
        if isinstance(statement, ir.Declare) and isinstance(statement.value, ir.Sequence):
            statements += [*statement.value.steps, replace(statement, value=statement.value.value)]
        else:
            statements.append(statement)
    return replace(node, statements=tuple(statements))


def _without(name: Variable, body: ir.Block) -> ir.Block:
    """Leaves the body as it is if the slice is used as a whole, or is not one of a vector or a whole row."""
    view = next(node.value for node in walk(body) if isinstance(node, ir.Declare) and node.variable is name)
    assert isinstance(view, ir.View) and isinstance(view.base.type, ArrayType)
    is_row = view.base.type.rank > 1
    place = _row_of(view) if is_row else view.offset
    if place is None:
        return body
    at, length = builders.temporary(f"{name.name}At"), builders.temporary(f"{name.name}Length")
    parts = [ir.Declare(at, build.convert(place, INT32)), ir.Declare(length, view.extents[0])]

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Element(_, ir.Name(_, array), (index,)) if array is name:
                if is_row:
                    return replace(node, array=view.base, indices=(builders.value(at), index))
                start = build.convert(builders.value(at), index.type)
                return replace(node, array=view.base, indices=(builders.plus(start, index),))
            case ir.Extent(_, ir.Name(_, array)) if array is name:
                return builders.value(length)
            case ir.Declare(variable) if variable is name:
                return builders.block(parts)
        return node

    new = rewrite(body, change)
    return body if uses_in(new)[name] else builders.block(builders.flattened(new.statements))


def _row_of(view: ir.View) -> ir.Expr | None:
    width = ir.Extent(INT32, view.base, 1)
    match without_conversions(view.offset):
        case ir.Binary(_, Op.MULTIPLY, row, step) if without_conversions(step) == width == view.extents[0]:
            return row if isinstance(view.base.type, ArrayType) and view.base.type.rank == 2 else None
    return None
