"""Lowers the literals, elements, comparison and deconstruction of value tuples. In the IR a tuple is a struct.

(a, b) == (c, d)    becomes    a == c && b == d
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    assignments,
    calls,
    conversions,
    expressions,
    names,
    operators,
    spelling,
    type_parameters,
)
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import NOTHING, Access, Argument, MethodGroup, Value, untyped
from translator.frontend.csharp.resolver import require_tuple_names
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.types import CsType, TupleOf
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.types import StructType
from translator.ir.walk import walk
from translator.support.codes.csharp import CSharpCode


def literal(context: Context, node: syntax.TupleExpression) -> Value:
    require_tuple_names([item.name for item in node.items], node.span)
    parts = [expressions.loose(context, item.value) for item in node.items]
    if any(part.type is cs.UNTYPED for part in parts):
        return Value(cs.UNTYPED, NOTHING, node.span, parts=parts)
    labels = [item.name or getattr(item.value, "name", None) for item in node.items]
    return make(context, TupleOf(tuple(part.type for part in parts), tuple(labels)), parts, node.span)


def make(context: Context, type: TupleOf, parts: list[Value], span: Span) -> Value:
    expression = ir.MakeStruct(context.lower(type, span), tuple(part.expr for part in parts), span=span)
    return Value(type, expression, span, parts=parts)


def member(context: Context, value: Value, name: str, span: Span) -> Value | None:
    if not isinstance(value.type, TupleOf):
        return None
    for labels in ([f"Item{number + 1}" for number in range(len(value.type.elements))], value.type.names):
        if name in labels:
            return replace(elements_of(value)[labels.index(name)], span=span)
    return None


def elements_of(value: Value) -> list[Value]:
    assert isinstance(value.type, TupleOf) and isinstance(value.expr.type, StructType)
    return [
        Value(type, names.select_field(value.expr, field, value.span), value.span, access=value.access)
        for type, field in zip(value.type.elements, value.expr.type.fields, strict=True)
    ]


def size_of(value: Value) -> int:
    return len(value.parts or getattr(value.type, "elements", ()))


def split(steps: Steps, value: Value, *, undisturbed: bool) -> list[Value]:
    """Returns a tuple's elements. The caller must evaluate each of them once, and in order."""
    return value.parts or elements_of(steps.hold(value, "tuple", undisturbed=undisturbed))


def converted(
    context: Context, value: Value, target: TupleOf, convert: Callable[[Context, Value, CsType], Value]
) -> Value:
    steps = Steps()
    pairs = zip(split(steps, value, undisturbed=True), target.elements, strict=True)
    return steps.then(make(context, target, [convert(context, part, type) for part, type in pairs], value.span))


def _evaluated(steps: Steps, value: Value, *, undisturbed: bool) -> list[Value]:
    """The elements, all evaluated by `steps`."""
    if not value.parts:
        return split(steps, value, undisturbed=undisturbed)
    return [
        replace(part, parts=_evaluated(steps, part, undisturbed=undisturbed))
        if part.parts
        else steps.hold(part, "item", undisturbed=undisturbed)
        for part in value.parts
    ]


def comparison(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    if op not in ("==", "!=") or not size_of(left) or size_of(left) != size_of(right):
        return None
    steps, undisturbed = Steps(), all_inert([left, right])
    sides = [_evaluated(steps, side, undisturbed=undisturbed) for side in (left, right)]
    for element in (*sides[0], *sides[1]):
        type_parameters.require_plain_equality(context, element)
    result, *others = [operators.binary(context, op, first, second, span) for first, second in zip(*sides, strict=True)]
    for other in others:
        result = operators.binary(context, "&&" if op == "==" else "||", result, other, span)
    return steps.then(Value(cs.BOOL, result.expr, span))


def parts_of(context: Context, steps: Steps, value: Value, count: int, *, undisturbed: bool) -> list[Value]:
    """The elements of a tuple, or what a `Deconstruct` method gives."""
    if size_of(value) == count:
        return split(steps, value, undisturbed=undisturbed)
    if size_of(value) or value.type is cs.UNTYPED:
        message = f"{conversions.describe(value)} cannot be taken apart into {count} values"
        raise CSharpCode.BAD_INITIALIZER.refusal(value.span, message, "write one target for each element, or `_`")
    parts: list[Value] = []

    def receive(type: CsType) -> Value:
        variable = Variable("item", context.lower(type, value.span), is_temporary=True)
        steps.statements.append(ir.Declare(variable, span=value.span))
        parts.append(Value(type, build.name(variable, value.span), value.span, access=Access.WRITABLE))
        return parts[-1]

    members = context.compilation.resolver.members(value.type, "Deconstruct", context.site)
    outputs = [Argument(untyped(value.span, lambda _: True, receive), None, "out")] * count
    group = MethodGroup("Deconstruct", members, value, (), value.span)
    steps.run(calls.call_group(context, group, outputs, value.span).expr)
    return parts


def deconstruction(context: Context, node: syntax.Assignment, *, is_used: bool) -> Value:
    if is_used:
        message = "a deconstruction is supported in device code only as a statement"
        raise CSharpCode.UNSUPPORTED.refusal(node.span, message, "move it to a line of its own")
    assert isinstance(node.target, syntax.TupleExpression)
    spelling.note(context, node.target, spelling.written_type(context, node.value))
    steps = deconstruct(context, node.target, expressions.loose(context, node.value))
    return steps.then(Value(cs.VOID, NOTHING, node.span))


def deconstruct(context: Context, written: syntax.TupleExpression, source: Value) -> Steps:
    """Lowers `(a, b) = source` in C#'s order: it locates every target, evaluates every value, and only then stores."""
    leaves = _leaves(written)
    targets = {
        leaf: assignments.target_of(context, leaf) for leaf in leaves if not assignments.declaration_in(context, leaf)
    }
    is_quiet = all_inert([source]) and _are_independent(list(targets.values()))
    steps = Steps()
    targets = {leaf: assignments.located(steps, target, undisturbed=is_quiet) for leaf, target in targets.items()}
    stores = []
    is_safe = not targets or (_is_own_variable(source) and all(map(_is_apart_from_locals, targets.values())))

    def take(target_tuple: syntax.TupleExpression, value: Value) -> None:
        parts = parts_of(context, steps, value, len(target_tuple.items), undisturbed=is_quiet and is_safe)
        for item, part in zip(target_tuple.items, parts, strict=True):
            leaf = item.value
            if isinstance(leaf, syntax.TupleExpression):
                take(leaf, part)
            elif leaf in targets:
                part = conversions.implicit(context, part, assignments.type_of(context, targets[leaf]))
                held = steps.hold(part, "next", undisturbed=not value.parts)
                stores.append(assignments.store(context, targets[leaf], held, leaf.span))
            else:
                _declare(context, steps, leaf, part)

    take(written, source)
    for store in stores:
        steps.run(store)
    return steps


def _declare(context: Context, steps: Steps, leaf: syntax.Expression, part: Value) -> None:
    declaration = assignments.declaration_in(context, leaf)
    assert declaration
    name, type = declaration
    part = conversions.implicit(context, part, type) if type else expressions.require_type(part)
    if name == "_":
        steps.run(part.expr)
    else:
        variable = context.declare_in_expression(name, part.type, leaf.span)
        steps.statements.append(build.assign(variable.expr, part.expr, leaf.span))


def _is_own_variable(value: assignments.Target) -> bool:
    return isinstance(value, Value) and isinstance(value.expr, ir.Name) and not value.expr.variable.by_reference


def _is_apart_from_locals(target: assignments.Target) -> bool:
    """Whether storing there cannot change a part of another variable."""
    return _is_own_variable(target) or (isinstance(target, Value) and isinstance(target.expr, ir.Element))


def _leaves(written: syntax.Expression) -> list[syntax.Expression]:
    if isinstance(written, syntax.TupleExpression):
        return [leaf for item in written.items for leaf in _leaves(item.value)]
    return [written]


def _are_independent(targets: list[assignments.Target]) -> bool:
    """Whether no store can change where another target lies."""
    places = [target.expr for target in targets if isinstance(target, Value)]
    if len(places) < len(targets) or not all_inert(target for target in targets if isinstance(target, Value)):
        return False
    stored = {place.variable for place in places if isinstance(place, ir.Name)}
    for place in places:
        if isinstance(place, ir.Name):
            if place.variable.by_reference and not all(isinstance(other, ir.Name) for other in places):
                return False
        elif not isinstance(place, ir.Element) or any(
            node is not place
            and (
                isinstance(node, ir.Element | ir.Member | ir.Deref)
                or (isinstance(node, ir.Name) and (node.variable in stored or node.variable.by_reference))
            )
            for node in walk(place)
        ):
            return False
    return True
