"""Reads a row, a slice or a reference through the array that it lies in, so that each element has one name.

row = m[y]; sum += row[x];    ->    int rowAt = y; sum += m[rowAt, x];
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from translator.analysis.operands import changing_variables, uses_in
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.query import without_conversions
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType, PointerType
from translator.ir.walk import rewrite, walk
from translator.tuning import builders


def without_slices(body: ir.Block) -> ir.Block:
    body, changing = rewrite(body, _with_steps_first), changing_variables(body)
    statements = [part for node in walk(body) if isinstance(node, ir.Block) for part in node.statements]
    for node in reversed(statements):  # A slice of a slice goes first.
        match node:
            case ir.Declare(name, ir.View(ArrayType(element), ir.Name(ArrayType() as whole, array))):
                if element == whole.element and changing.isdisjoint((name, array)):
                    body = _without(name, body)
            case ir.Declare(name, ir.Element(_, ir.Name(_, array))) if name.by_reference and array not in changing:
                body = _without_reference(name, body)
            case ir.Declare(name, ir.AddressOf(_, ir.Element(_, ir.Name(_, array)))) if changing.isdisjoint(
                (name, array)
            ):
                body = _without_pointer(name, body)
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


def _without_pointer(name: Variable, body: ir.Block) -> ir.Block:
    """For one that is only ever followed, as Python's `ray = rays[i]` is. It is as good as a reference."""
    reference = replace(name, type=cast(PointerType, name.type).target, by_reference=True)

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Deref(_, ir.Name(_, pointer)) if pointer is name:
                return builders.value(reference)
            case ir.Declare(variable, ir.AddressOf(_, place)) if variable is name:
                return ir.Declare(reference, place)
        return node

    new = rewrite(body, change)
    return body if uses_in(new)[name] else _without_reference(reference, new)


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
    """Leaves the body as it is if the slice is used as a whole, or is not one of a vector, or whole rows or planes."""
    view = next(node.value for node in walk(body) if isinstance(node, ir.Declare) and node.variable is name)
    assert isinstance(view, ir.View) and isinstance(view.base.type, ArrayType)
    is_of_vector = view.base.type.rank == 1
    places = [view.offset] if is_of_vector and len(view.extents) == 1 else _leading_indices(view)
    if not places:
        return body
    starts = [ir.Declare(builders.temporary(f"{name.name}At"), build.convert(place, INT32)) for place in places]
    lengths = [ir.Declare(builders.temporary(f"{name.name}Length"), extent) for extent in view.extents]
    leading = [builders.value(start.variable) for start in starts]

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Element(_, ir.Name(_, array), indices) if array is name:
                if not is_of_vector:
                    return replace(node, array=view.base, indices=(*leading, *indices))
                start = build.convert(leading[0], indices[0].type)
                return replace(node, array=view.base, indices=(builders.plus(start, indices[0]),))
            case ir.Extent(_, ir.Name(_, array), axis) if array is name:
                return builders.value(lengths[axis].variable)
            case ir.Declare(variable) if variable is name:
                return builders.block([*starts, *lengths])
        return node

    new = rewrite(body, change)
    return body if uses_in(new)[name] else builders.block(builders.flattened(new.statements))


def _leading_indices(view: ir.View) -> list[ir.Expr] | None:
    """The i and j of `a[i, j]`, where the view has all of the array's other sides."""
    sides = [ir.Extent(INT32, view.base, axis) for axis in range(cast(ArrayType, view.base.type).rank)]
    picked, indices = len(sides) - len(view.extents), []
    addends = _operands(view.offset, Op.ADD)
    if picked != len(addends) or list(view.extents) != sides[picked:]:
        return None
    for axis, addend in enumerate(addends, 1):
        match addend:
            case ir.Binary(_, Op.MULTIPLY, index, stride) if _operands(stride, Op.MULTIPLY) == sides[axis:]:
                indices.append(index)
            case _:
                return None
    return indices


def _operands(value: ir.Expr, op: Op) -> list[ir.Expr]:
    """Of a sum or a product that nests on its left."""
    value = without_conversions(value)
    if isinstance(value, ir.Binary) and value.op is op:
        return [*_operands(value.left, op), without_conversions(value.right)]
    return [value]
