"""Warns where a `MarshalAs` array, which lies inside its struct on the device, could act unlike an array on .NET.

Row copy = rows[i]; copy.Values[0] = 1;    changes rows[i] on .NET, and only `copy` on the device
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.types import Field, StructType, Type, stored_type
from translator.ir.walk import children, walk
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation


def copies_that_matter(compilation: Compilation, reach: Reach) -> Iterator[Diagnostic]:
    marshalled = compilation.lowering.marshalled_arrays
    bodies = [function.body for function in reach.functions if function.body and marshalled]
    written = {field for body in bodies for field in _maybe_written(body) if field in marshalled}
    for node in (node for body in bodies for node in walk(body) if written):
        for value in _copied(node):
            if ir.is_place(value) and (field := _held(value.type, written)):
                message = f"this copies the elements of `{field.name}`, where on .NET both structs would share them"
                help = "use the struct where it lies, or through `ref`; or declare a `fixed` buffer, which both copy"
                yield CSharpCode.INLINE_ARRAY_COPIED.at(value.span, message, help)
                return


def _maybe_written(node: ir.Node) -> Iterator[Field]:
    """The array fields that are used for more than reading an element or a length."""
    for child in children(node):
        is_read = isinstance(node, ir.Element | ir.Extent)
        if isinstance(child, ir.Member) and child.field.inline_length and not is_read:
            yield child.field
        yield from _maybe_written(child)
    for place in _changed(node):
        while isinstance(place, ir.Member | ir.Element):
            if isinstance(place, ir.Member):
                yield place.field
            place = place.struct if isinstance(place, ir.Member) else place.array


def _changed(node: ir.Node) -> list[ir.Expr]:
    match node:
        case ir.Assign(_, place) | ir.Update(_, place) | ir.AddressOf(_, place):
            return [place]
        case ir.Declare(variable, ir.Expr() as place) if variable.by_reference:
            return [place]
        case ir.Intrinsic(_, builtin, arguments) if builtin.name.startswith("atomic"):
            return [arguments[0]]
        case ir.Call(_, function, arguments):
            return _passed(function, arguments, by_reference=True)
    return []


def _copied(node: ir.Node) -> list[ir.Expr]:
    match node:
        case ir.Assign(_, _, value) | ir.Return(ir.Expr() as value):
            return [value]
        case ir.Declare(variable, ir.Expr() as value) if not variable.by_reference:
            return [value]
        case ir.Call(_, function, arguments):
            return _passed(function, arguments, by_reference=False)
        case ir.MakeStruct() | ir.Select() | ir.Convert() | ir.Allocate():
            return [child for child in children(node) if isinstance(child, ir.Expr)]
    return []


def _passed(function: Function, arguments: tuple[ir.Expr, ...], *, by_reference: bool) -> list[ir.Expr]:
    pairs = zip(function.parameters, arguments, strict=True)
    return [argument for parameter, argument in pairs if parameter.by_reference == by_reference]


def _held(type: Type, wanted: Container[Field]) -> Field | None:
    for field in type.fields if isinstance(type, StructType) else ():
        if found := field if field in wanted else _held(stored_type(field), wanted):
            return found
    return None
