"""Lowers assignment, compound assignment, `++` and `--`, on variables and on properties.

box.Size += 1    becomes    box.set_Size(box.get_Size() + 1), with `box` evaluated once
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from translator.frontend.csharp import lowering, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    calls,
    conversions,
    expressions,
    extensions,
    generic_operators,
    lambdas,
    literals,
    names,
    operators,
    optionals,
    references,
    tuples,
)
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import NOTHING, Access, Argument, Property, Value
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import ArrayType, Scalar
from translator.support.codes.csharp import CSharpCode

Target: TypeAlias = Value | Property


def declaration_in(context: Context, node: syntax.Expression) -> tuple[str, cs.CsType | None] | None:
    """The name and type that `int x`, `var x` or the discard `_` declares."""
    if isinstance(node, syntax.DeclarationExpression):
        return node.name, context.resolve_unless_var(node.type)
    if isinstance(node, syntax.Identifier) and node.name == "_" and context.scope.find("_") is None:
        return "_", None
    return None


def variable(context: Context, node: syntax.Expression, *, is_written: bool) -> Value:
    """Checks an expression that is passed by reference, and so must be a variable, a field or an element."""
    value = expressions.loose(context, node)
    if is_written or value.access is Access.VALUE:
        require_writable(value)
    return value


def require_writable(value: Value) -> None:
    if cs.is_delegate(value.type):
        raise lambdas.not_fixed(value.span)
    root = value.expr
    while isinstance(root, ir.Member | ir.Element):
        root = root.struct if isinstance(root, ir.Member) else root.array
    while isinstance(root, ir.Allocate) and root.values and isinstance(root.values[0].type, ArrayType):
        root = root.values[0]
    if isinstance(root, ir.GlobalName):
        message = f"device code cannot write to `{root.symbol.name}`, which is static"
        raise CSharpCode.HOST_STATE.refusal(value.span, message, "write to an array that is a parameter of the kernel")
    if value.access in (Access.READ_ONLY, Access.ITERATED):
        message = f"{refusals.quoted(value.span)} is read-only"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(value.span, message, "copy it to a local first")
    if value.access is Access.VALUE:
        help = "only a variable, a field or an array element can be assigned or passed by reference"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(value.span, f"{refusals.quoted(value.span)} is not a variable", help)


def target_of(context: Context, node: syntax.Expression) -> Target:
    if isinstance(node, syntax.ConditionalAccess):
        message = "an assignment through `?.` is not supported in device code"
        raise CSharpCode.UNSUPPORTED.refusal(node.span, message, "test for null with `if`")
    bound = expressions.bind(context, node)
    return writable(context, bound if isinstance(bound, Property) else expressions.as_value(context, bound, node.span))


def writable(context: Context, target: Target, *, is_initializing: bool = False) -> Target:
    """Checks that the target can be assigned. It stays a Property only if the store must call a setter."""
    if isinstance(target, Value):
        require_writable(target)
        return target
    declaration, receiver = target.member.declaration, target.receiver
    if "ref" in declaration.modifiers:
        return writable(context, names.read_property(context, target))
    is_constructing = receiver is not None and names.is_constructing(context, receiver)
    has_setter = names.accessor(context, target, "set", *(["init"] if is_initializing or is_constructing else []))
    if not has_setter and not (is_constructing and lowering.is_automatic(declaration)):
        message = f"{refusals.quoted(target.span)} cannot be set here"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(target.span, message, "give the property an accessible `set`")
    extensions.require_settable(target)
    if receiver and not cs.is_object(receiver.type):
        require_writable(receiver)
    if receiver and lowering.is_automatic(declaration):
        return names.stored_member(context, target.member, receiver, target.span)
    return target


def type_of(context: Context, target: Target) -> cs.CsType:
    if isinstance(target, Value):
        return target.type
    return extensions.type_of(target) if target.accessors else context.compilation.lowering.member_type(target.member)


def located(steps: Steps, target: Target, *, undisturbed: bool) -> Target:
    """Evaluates the target's receiver and indices now, so that it can be read and written later."""
    if isinstance(target, Value):
        return steps.locate(target, "target", undisturbed=undisturbed)
    undisturbed = undisturbed and all_inert(index.value for index in target.indices)
    receiver = target.receiver and calls.hold_receiver(steps, target.receiver, undisturbed=undisturbed)
    indices = [
        replace(
            item, value=(steps.locate if item.passing else steps.hold)(item.value, "index", undisturbed=undisturbed)
        )
        for item in target.indices
    ]
    return replace(target, receiver=receiver, indices=indices)


def store(context: Context, target: Target, value: Value, span: Span) -> ir.Expr:
    """Returns the IR that stores `value`, which must already have the target's type."""
    if isinstance(target, Value):
        return NOTHING if cs.is_thread(target.type) else ir.Assign(target.expr.type, target.expr, value.expr, span=span)
    setter = names.accessor(context, target, "set", "init")
    assert setter
    return calls.call(context, setter, target.receiver, [*target.indices, Argument(value, "value")], span).expr


def _stored(context: Context, steps: Steps, target: Target, value: Value, span: Span, is_used: bool) -> Value:
    if is_used and isinstance(target, Property):
        value = steps.hold(value, "value")
        steps.run(store(context, target, value, span))
        return steps.then(Value(value.type, value.expr, span))
    return steps.then(Value(value.type, store(context, target, value, span), span))


def assignment(context: Context, node: syntax.Assignment, *, is_used: bool) -> Value:
    span, steps = node.span, Steps()
    if not node.op and isinstance(node.target, syntax.TupleExpression):
        return tuples.deconstruction(context, node, is_used=is_used)
    if not node.op and isinstance(node.target, syntax.Identifier) and declaration_in(context, node.target):
        return expressions.value(context, node.value).read()
    target = target_of(context, node.target)
    if node.op == "??":
        return _store_if_null(context, target, node.value, span)
    if node.op:
        return _compound(context, target, node, is_used)
    value = expressions.typed(context, node.value, type_of(context, target))
    if is_used and isinstance(target, Property):
        target = located(steps, target, undisturbed=all_inert([value]))
    return _stored(context, steps, target, value, span, is_used)


def _store_if_null(context: Context, target: Target, written: syntax.Expression, span: Span) -> Value:
    """Lowers `??=`. Unlike `a = a ?? b`, it neither stores nor calls a setter if there is a value."""
    steps, type = Steps(), type_of(context, target)
    given = expressions.loose(context, written)
    value = conversions.implicit(context, given, type)
    target = located(steps, target, undisturbed=all_inert([value]))
    old = expressions.as_value(context, target, span).read()
    if inner := cs.optional_of(type):
        stored = _stored(context, Steps(), target, value, span, True)
        is_plain = conversions.converts(context, given, inner)
        return steps.then(optionals.coalesced(context, old, optionals.inside(stored) if is_plain else stored, span))
    if not references.can_coalesce(type):
        raise operators.no_operator("??", [old, value], span)
    return steps.then(references.coalesced(context, old, _stored(context, Steps(), target, value, span, True), span))


def _compound(context: Context, target: Target, node: syntax.Assignment, is_used: bool) -> Value:
    op, operand, span = node.op, expressions.loose(context, node.value), node.span
    type = type_of(context, target)

    def combine(old: Value) -> Value:
        # The other operators give the same either way, since the result is narrowed here.
        if op in operators.SHIFTS and (
            shifted := generic_operators.binary(context, op, (node.target, node.value), old, operand, span)
        ):
            return shifted
        result = operators.binary(context, op, old, operand, span)
        is_built_in = all(isinstance(optionals.plain(side), cs.Primitive) for side in (result.type, type))
        if is_built_in and not conversions.converts(context, result, type):
            # `someByte += 1` narrows by itself, but only if the right side would fit.
            if op not in operators.SHIFTS:
                conversions.implicit(context, operand, type)
            return conversions.explicit(context, result, type)
        return conversions.implicit(context, result, type)

    spelling = ir.Spelling.COMPOUND
    if isinstance(target, Value) and (update := _as_update(target, combine(target.read()).expr, spelling, span)):
        return Value(type, update, span)
    steps = Steps()
    target = located(steps, target, undisturbed=all_inert([operand]))
    return _stored(context, steps, target, combine(expressions.as_value(context, target, span).read()), span, is_used)


def _as_update(target: Value, new: ir.Expr, spelling: ir.Spelling, span: Span) -> ir.Update | None:
    """Turns `target = new` into an Update such as `target += x`, if `new` is a single operation on the target."""
    operation, type = new.operand if isinstance(new, ir.Convert) and new.wraps else new, target.expr.type
    if not isinstance(operation, ir.Binary) or not isinstance(operation.type, Scalar) or not isinstance(type, Scalar):
        return None
    left = operation.left
    if left is not target.expr and not (isinstance(left, ir.Convert) and left.operand is target.expr):
        return None
    if operation.type.is_float != type.is_float:
        return None
    return ir.Update(
        type,
        target.expr,
        operation.op,
        operation.right,
        operation.type,
        spelling,
        operation.wraps,
        is_meant_to_wrap=operation.is_meant_to_wrap,
        span=span,
    )


def step(context: Context, node: syntax.Unary | syntax.Postfix, *, is_used: bool) -> Value:
    span, target = node.span, target_of(context, node.operand)
    type = type_of(context, target)
    spelling = ir.Spelling.POSTFIX if isinstance(node, syntax.Postfix) else ir.Spelling.PREFIX
    next_value = _stepper(context, node.op, type, span)
    if isinstance(target, Value) and (update := _as_update(target, next_value(target.read()).expr, spelling, span)):
        return Value(type, update, span)
    steps = Steps()
    target = located(steps, target, undisturbed=True)
    old = expressions.as_value(context, target, span).read()
    if not is_used or spelling is ir.Spelling.PREFIX:
        return _stored(context, steps, target, next_value(old), span, is_used)
    old = steps.variable(old, "previous").read()
    steps.run(store(context, target, next_value(old), span))
    return steps.then(old)


def _stepper(context: Context, op: str, type: cs.CsType, span: Span) -> Callable[[Value], Value]:
    def next_value(old: Value) -> Value:
        if inner := cs.optional_of(type):
            optionals.require_only_lifted(context, f"operator {op}", [old], span)
            return optionals.lifted(context, old, _stepper(context, op, inner, span))
        if defined := operators.user_defined(context, op, [old], span):
            return conversions.implicit(context, defined, type)
        if not (cs.is_numeric(type) or cs.is_enum(type) or isinstance(type, cs.PointerTo)):
            if extended := extensions.operator(context, op, [old], span):
                return conversions.implicit(context, extended, type)
            raise operators.no_operator(op, [old], span)
        result = operators.binary(context, op[0], old, literals.constant(1, cs.INT, span), span)
        return conversions.explicit(context, result, type)

    return next_value
