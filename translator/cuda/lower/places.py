"""Small tools that the steps of the lowering share. Most take a *place* apart, which is anything that can be assigned.

operands_of(a[i].x)                  ->      a, i
with_operands(a[i].x, [a, oldI])     ->      a[oldI].x
into_temporary(i, steps)             ->      oldI, after adding `int oldI = i;` to the steps
"""

from collections.abc import Iterator
from dataclasses import replace

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, ArrayType, PointerType, StructType, holds_references


def operands_of(place: ir.Expr) -> list[ir.Expr]:
    """The operands that locate a place, such as `a` and `i` in `a[i].x`. Any other value is its own operand."""
    while isinstance(place, ir.Member):
        place = place.struct
    if isinstance(place, ir.Name | ir.GlobalName):
        return []
    if isinstance(place, ir.Element):
        return [place.array, *place.indices]
    return [place.pointer if isinstance(place, ir.Deref) else place]


def with_operands(place: ir.Expr, operands: Iterator[ir.Expr]) -> ir.Expr:
    """Rebuilds a place with the next few items of `operands` instead of its own."""
    match place:
        case ir.Name() | ir.GlobalName():
            return place
        case ir.Member():
            return ir.Member(place.type, with_operands(place.struct, operands), place.field, span=place.span)
        case ir.Element():
            array = next(operands)
            return ir.Element(place.type, array, tuple([next(operands) for _ in place.indices]), span=place.span)
        case ir.Deref():
            return replace(place, pointer=next(operands))
    return next(operands)


def may_keep_references(function: Function) -> bool:
    """Whether an address that a call is given can still be in use after it."""
    if function.external or holds_references(function.result):
        return True
    for parameter in function.parameters:
        stored = parameter.type
        if isinstance(stored, ArrayType | PointerType) and not parameter.by_reference:
            stored = stored.element if isinstance(stored, ArrayType) else stored.target
        if holds_references(stored):
            return True
    return False


def owner_of(function: Function) -> StructType | None:
    """The struct of which a function is printed as a member, if any."""
    owner = function.parameters[0].type if function.is_method and not function.external else None
    return owner if isinstance(owner, StructType) and not owner.external else None


def is_member_function(function: Function) -> bool:
    return owner_of(function) is not None


def into_temporary(value: ir.Expr, steps: list[ir.Stmt], name: str = "") -> ir.Name:
    """Appends a step that stores `value` in a new temporary, and returns that temporary."""
    variable = Variable(name or _name_for(value), value.type, is_temporary=True)
    steps.append(ir.Declare(variable, value, span=value.span))
    return build.name(variable, value.span)


def _name_for(value: ir.Expr) -> str:
    match value:
        case ir.Name(_, named) | ir.Member(_, _, named) | ir.Update(_, ir.Name(_, named), _, _, _, ir.Spelling.POSTFIX):
            return "old" + named.name[:1].upper() + named.name[1:]
        case ir.Call() | ir.Intrinsic():
            return "result"
    return "condition" if value.type is BOOL else "pointer" if isinstance(value.type, PointerType) else "value"
