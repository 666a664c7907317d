"""Lowers the `fixed` statement. Pinning an empty array gives null, which is spelt out only where code could tell.

fixed (int* p = a) Use(p);    becomes    { int* p = a.Length != 0 ? a : null; Use(p); }
"""

from __future__ import annotations

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions, statements
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import NOTHING, Access, Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType, PointerType
from translator.ir.walk import children, walk
from translator.support.codes.csharp import CSharpCode


def fixed(context: Context, node: syntax.Fixed) -> ir.Stmt:
    type = context.resolve(node.declaration.type)
    pinned: dict[Variable, Value] = {}
    with context.nested_scope():
        for declarator in node.declaration.declarators:
            written = declarator.value
            value = expressions.value(context, written) if written else Value(cs.VOID, NOTHING, declarator.span)
            _address(context, value, type)
            variable = context.declare(declarator.name, type, declarator.span, Access.READ_ONLY)
            assert variable
            pinned[variable] = value
        body = statements.block(context, node.body)
    # The bodies of local functions are not lowered yet, and one may test the pointer.
    has_functions = any(
        isinstance(part, ir.Call) and context.compilation.instances[part.function].method.may_capture
        for part in walk(body)
    )
    pointers = []
    for variable, value in pinned.items():
        can_be_empty = isinstance(value.type, cs.ArrayOf) and value.type != cs.STRING
        needs_test = can_be_empty and (has_functions or _may_be_tested(variable, body))
        address = (_address_or_null if needs_test else _address)(context, value, type)
        pointers.append(ir.Declare(variable, address, span=variable.span))
    return ir.Block((*pointers, *body.statements), span=node.span)


def _address(context: Context, pinned: Value, type: cs.CsType) -> ir.Expr:
    if isinstance(pinned.type, cs.ArrayOf) and isinstance(pinned.expr.type, ArrayType):
        address = ir.DataPointer(PointerType(pinned.expr.type.element), pinned.expr, span=pinned.span)
        pinned = Value(cs.PointerTo(pinned.type.element), address, pinned.span)
    if not isinstance(pinned.type, cs.PointerTo):
        raise CSharpCode.NO_CONVERSION.refusal(
            pinned.span, f"`fixed` cannot pin {quoted(pinned.span)}", "give it an array"
        )
    return conversions.implicit(context, pinned, type).expr


def _address_or_null(context: Context, array: Value, type: cs.CsType) -> ir.Expr:
    steps, span = Steps(), array.span
    array = steps.hold(array, "pinned", undisturbed=True)
    address = _address(context, array, type)
    has_elements = build.binary(ir.Op.NOT_EQUAL, build.length(array.expr, span), build.literal(0), span=span)
    chosen = ir.Select(address.type, has_elements, address, ir.Zero(address.type), span=span)
    return steps.then(Value(type, chosen, span)).expr


def _may_be_tested(pointer: Variable, node: ir.Node, *, is_followed: bool = False) -> bool:
    """Whether the pointer is used for anything but reaching the elements. `is_followed` holds under a `*`."""
    if isinstance(node, ir.Name):
        return node.variable is pointer and not is_followed
    is_step = isinstance(node, ir.PointerOffset | ir.Convert) and isinstance(node.type, PointerType)
    is_followed = isinstance(node, ir.Deref) or (is_followed and is_step)
    return any(_may_be_tested(pointer, child, is_followed=is_followed) for child in children(node))
