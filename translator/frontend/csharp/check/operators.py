"""Lowers unary and binary operators: the built-in ones on numbers, enums and pointers, and user-defined ones.

someByte + someLong    becomes    (long)someByte + someLong
"""

from dataclasses import replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import Access, Argument, MethodGroup, Value
from translator.frontend.csharp.resolver import Member
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.types import CsType, PointerTo, Primitive
from translator.ir import build, fold, layout
from translator.ir import nodes as ir
from translator.ir.nodes import Op, UnaryOp
from translator.ir.source import Span
from translator.ir.symbols import Number
from translator.ir.types import INT64, UINT64, VOID, PointerType, Scalar, unsigned_of
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

from . import (
    assignments,
    calls,
    conversions,
    expressions,
    extensions,
    generic_operators,
    literals,
    names,
    optionals,
    overloads,
    references,
    tuples,
)

INTEGERS = (cs.INT, cs.UINT, cs.LONG, cs.ULONG)
_NUMBERS = (*INTEGERS, cs.FLOAT, cs.DOUBLE)
_EQUALITY = ("==", "!=")
_ORDER = ("<", "<=", ">", ">=")
_BITWISE = ("&", "|", "^")
SHIFTS = ("<<", ">>", ">>>")
_OPERAND_TYPES: dict[str, tuple[Primitive, ...]] = {
    **dict.fromkeys(("+", "-", "*", "/", "%", *_ORDER), _NUMBERS),
    **dict.fromkeys(_EQUALITY, (*_NUMBERS, cs.BOOL)),
    **dict.fromkeys(_BITWISE, (*INTEGERS, cs.BOOL)),
    **dict.fromkeys(SHIFTS, INTEGERS),
    **dict.fromkeys(("&&", "||"), (cs.BOOL,)),
}
_UNARY_TYPES = {"+": _NUMBERS, "-": (cs.INT, cs.LONG, cs.FLOAT, cs.DOUBLE), "~": INTEGERS, "!": (cs.BOOL,)}


def promoted(context: Context, types: tuple[Primitive, ...], *operands: Value) -> Primitive | None:
    """Applies numeric promotion: returns the first of `types` that all the operands convert to."""
    if all(operand.type is cs.UNTYPED for operand in operands):
        return next((type for type in types[:1] if all(conversions.converts(context, o, type) for o in operands)), None)
    if operands[0].type is operands[-1].type and operands[0].type in types:
        assert isinstance(operands[0].type, Primitive)
        return operands[0].type
    # A switch expression takes the operator's type only if it has none of its own.
    plain = [o if o.type is cs.UNTYPED else Value(o.type, o.expr, o.span, o.constant) for o in operands]
    for type in types:
        if all(conversions.converts(context, operand, type) for operand in plain):
            # ulong with a signed integer fits both float and decimal, which C# calls ambiguous.
            return None if type.scalar.is_float and all(cs.is_integral(o.type) for o in operands) else type
    return None


def user_defined(context: Context, op: str, operands: list[Value], span: Span) -> Value | None:
    owners = [type for type in dict.fromkeys(operand.type for operand in operands) if isinstance(type, cs.Named)]
    resolver = context.compilation.resolver
    members = [item for owner in owners for item in resolver.members(owner, f"operator {op}", context.site)]
    if not members:
        return None
    arguments = [Argument(operand) for operand in operands]
    match = overloads.choose(context, calls.usable_methods(context, members), arguments, span)
    return calls.apply(context, match, None, arguments, span) if match else None


def binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value:
    if not (isinstance(left.type, Primitive) and isinstance(right.type, Primitive)):
        for kind in (
            optionals.binary,
            _user_binary,
            _enum_binary,
            _pointer_binary,
            _reference_binary,
            tuples.comparison,
        ):
            if result := kind(context, op, left, right, span):
                return result
    if op in SHIFTS:
        type = promoted(context, INTEGERS, left) if conversions.converts(context, right, cs.INT) else None
    else:
        type = promoted(context, _OPERAND_TYPES.get(op, ()), left, right)
    if type is None:
        if extended := extensions.operator(context, op, [left, right], span):
            return extended
        raise no_operator(op, [left, right], span)
    left = conversions.implicit(context, left, type)
    right = conversions.implicit(context, right, cs.INT if op in SHIFTS else type)
    if op != ">>>":
        return _operate(context, Op(op), left, right, span)
    unsigned = next(other for other in INTEGERS if other.scalar is unsigned_of(type.scalar))
    with context.checking(False):
        shifted = _operate(context, Op.SHIFT_RIGHT, conversions.numeric(context, left, unsigned), right, span)
        return conversions.numeric(context, shifted, type)


def _operate(context: Context, op: Op, left: Value, right: Value, span: Span) -> Value:
    type, scalar = cs.BOOL if op in ir.COMPARISONS else left.type, left.expr.type
    assert isinstance(scalar, Scalar) and not isinstance(left.constant, str) and not isinstance(right.constant, str)
    if op in (Op.DIVIDE, Op.REMAINDER) and scalar.is_integer and right.constant == 0:
        raise CSharpCode.BAD_CONSTANT.refusal(span, "division by the constant zero", "check the divisor")
    is_constant = left.constant is not None and right.constant is not None
    wraps = not (op in ir.OVERFLOWING and scalar.is_integer and (is_constant or context.forbids_overflow(scalar)))
    expression = build.binary(op, left.expr, right.expr, wraps=wraps, span=span)
    if wraps and context.is_checked is False:
        expression = replace(expression, is_meant_to_wrap=True)
    if left.constant is None or right.constant is None:
        return Value(type, expression, span)
    return _folded(context, type, expression, fold.exact_binary(op, left.constant, right.constant, scalar))


def _folded(context: Context, type: CsType, expression: ir.Expr, exact: Number) -> Value:
    scalar, span = expression.type, expression.span
    assert isinstance(scalar, Scalar)
    number = fold.convert(exact, scalar)
    if scalar.is_integer and number != exact:
        if context.constants_must_fit:
            help = "use a wider type, or write `unchecked(...)` to let it wrap"
            raise CSharpCode.BAD_CONSTANT.refusal(span, f"this constant expression overflows `{type}`", help)
        expression = build.literal(number, scalar, span)
    return Value(type, expression, span, number)


def no_operator(op: str, operands: list[Value], span: Span) -> TranslationError:
    types = [operand.type for operand in operands]
    if cs.STRING in types:
        help = "device code can compare and index strings, but not make new ones"
    elif op in SHIFTS and cs.is_integral(types[0]):
        help = "a shift count is an `int`; cast it"
    elif op == "??":
        help = "only an array, a string, an object or a `T?` can be null"
    elif op in _EQUALITY and all(isinstance(type, cs.Named) and type.definition.kind == "struct" for type in types):
        help = "compare the fields, call `Equals`, or declare `operator ==` and `operator !=`"
    elif cs.BOOL in types and op in _BITWISE:
        help = "comparisons bind tighter than `&`, `|` and `^`; add parentheses"
    else:
        help = "cast the operands to a type that has this operator"
    shown = " and ".join(map(conversions.describe, operands))
    return CSharpCode.NO_OPERATOR.refusal(span, f"`{op}` cannot be applied to {shown}", help)


def _user_binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    return user_defined(context, op, [left, right], span)


def _enum_binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    enum = next((type for type in (left.type, right.type) if cs.is_enum(type)), None)
    if enum is None:
        return None
    underlying = context.compilation.lowering.underlying(enum)
    signatures: list[tuple[CsType, CsType, CsType]] = []
    if op in (*_EQUALITY, *_ORDER, *_BITWISE):
        signatures = [(enum, enum, enum)]
    elif op == "+":
        signatures = [(enum, underlying, enum), (underlying, enum, enum)]
    elif op == "-":
        signatures = [(enum, underlying, enum), (enum, enum, underlying), (underlying, enum, enum)]
    for first, second, result in signatures:
        if conversions.converts(context, left, first) and conversions.converts(context, right, second):
            left, right = conversions.implicit(context, left, first), conversions.implicit(context, right, second)
            if op in (*_EQUALITY, *_ORDER):
                return _operate(context, Op(op), left, right, span)
            word = promoted(context, INTEGERS, conversions.of_type(underlying)) or cs.INT
            numbers = [conversions.numeric(context, operand, word) for operand in (left, right)]
            return conversions.numeric(context, _operate(context, Op(op), numbers[0], numbers[1], span), result)
    return None


def offset(context: Context, pointer: Value, count: Value, span: Span, *, is_backwards: bool = False) -> Value | None:
    type = promoted(context, INTEGERS, count)
    if type is None or pointer.expr.type == PointerType(VOID):
        return None
    distance = conversions.implicit(context, count, type).expr
    if is_backwards:
        distance = distance if type is cs.INT else build.convert(distance, INT64)
        distance = ir.Unary(distance.type, UnaryOp.NEGATE, distance, wraps=False, span=span)
    return Value(pointer.type, ir.PointerOffset(pointer.expr.type, pointer.expr, distance, span=span), span)


def _pointer_binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    if not isinstance(left.type, PointerTo) and not isinstance(right.type, PointerTo):
        return None
    if op in (*_EQUALITY, *_ORDER):
        common = conversions.best_common_type(context, [left, right]) or PointerTo(cs.VOID)
        first, second = [conversions.implicit(context, operand, common).expr for operand in (left, right)]
        return Value(cs.BOOL, build.binary(Op(op), first, second, span=span), span)
    pointer = left.expr.type
    if op == "-" and left.type == right.type and isinstance(pointer, PointerType) and pointer.target is not VOID:
        first, second = build.convert(left.expr, UINT64), build.convert(right.expr, UINT64)
        distance = build.binary(Op.SUBTRACT, first, second, span=span)
        size = build.literal(layout.layout_of(pointer.target).size, INT64)
        return Value(cs.LONG, build.binary(Op.DIVIDE, build.convert(distance, INT64), size, span=span), span)
    if op in ("+", "-") and isinstance(left.type, PointerTo):
        return offset(context, left, right, span, is_backwards=op == "-")
    if op == "+":
        steps = Steps()
        count = steps.hold(left, "count", undisturbed=all_inert([right]))
        moved = offset(context, right, count, span)
        return moved and steps.then(moved)
    return None


def _reference_binary(context: Context, op: str, left: Value, right: Value, span: Span) -> Value | None:
    """Compares references, chooses one with `??`, or joins constant strings."""
    if isinstance(left.constant, str) and isinstance(right.constant, str):
        if op in _EQUALITY:
            return literals.constant((left.constant == right.constant) == (op == "=="), cs.BOOL, span)
        return context.compilation.statics.text(left.constant + right.constant, span) if op == "+" else None
    type = right.type if left.type is cs.UNTYPED else left.type
    if op == "??" and references.can_coalesce(left.type):
        return references.coalesced(context, left, right, span)
    if op not in _EQUALITY or not cs.is_nullable(type):
        return None
    is_null_test = cs.UNTYPED in (left.type, right.type)
    if type == cs.STRING and not is_null_test:
        members = context.compilation.resolver.members(type, "Equals", context.site)
        group = MethodGroup("Equals", members, None, (), span)
        same = calls.call_group(context, group, [Argument(left), Argument(right)], span).expr
        return Value(cs.BOOL, same if op == "==" else build.negation(same), span)
    if isinstance(type, cs.ArrayOf) and type.is_span and not is_null_test:
        return None
    for operand in (left, right):
        for inherited in context.compilation.resolver.members(operand.type, f"operator {op}", context.site):
            if cs.is_object(operand.type) and _takes_bases(context, inherited, [left, right]):
                raise references.inherited_operator(op, operand.type, inherited.owner, span)
    return references.same(context, op, left, right, span)


def _takes_bases(context: Context, operator: Member, operands: list[Value]) -> bool:
    """Whether C# could call the operator by converting operands to a base class, an interface or `object`."""

    def may_convert(operand: Value, target: CsType) -> bool:
        if target is cs.OBJECT or (isinstance(target, cs.Named) and target.definition.kind == "interface"):
            return True
        if isinstance(operand.type, cs.Named):
            return target in context.compilation.resolver.lineage(operand.type)
        return conversions.converts(context, operand, target)

    return any(
        all(map(may_convert, operands, [parameter.type for parameter in method.parameters]))
        for method in calls.usable_methods(context, [operator])
    )


def unary(context: Context, node: syntax.Unary) -> Value:
    op, span = node.op, node.span
    if op == "&":
        place = assignments.variable(context, node.operand, is_written=False)
        return Value(PointerTo(place.type), ir.AddressOf(PointerType(place.expr.type), place.expr, span=span), span)
    if op == "-" and (minimum := literals.negated_minimum(node.operand, span)):
        return minimum
    if op in ("ref", "^"):
        message = f"`{op}` is not supported here in device code"
        help = "write `a[^1]` in one piece, or subtract from `Length`" if op == "^" else "use an index instead"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, help)
    operand = expressions.value(context, node.operand)
    if op == "*" and isinstance(operand.type, PointerTo) and operand.type.target is not cs.VOID:
        return Value(operand.type.target, names.dereference(operand.expr), span, access=Access.WRITABLE)
    return generic_operators.unary(context, node, operand) or unary_on_value(context, op, operand, span)


def unary_on_value(context: Context, op: str, operand: Value, span: Span) -> Value:
    if cs.optional_of(operand.type):
        optionals.require_only_lifted(context, f"operator {op}", [operand], span)
        return optionals.lifted(context, operand, lambda held: unary_on_value(context, op, held, span))
    if defined := user_defined(context, op, [operand], span):
        return defined
    if op == "~" and cs.is_enum(operand.type):
        number = conversions.numeric(context, operand, context.compilation.lowering.underlying(operand.type))
        with context.checking(False):
            return conversions.numeric(context, _unary_on_number(context, op, number, span), operand.type)
    return _unary_on_number(context, op, operand, span)


def _unary_on_number(context: Context, op: str, operand: Value, span: Span) -> Value:
    type = promoted(context, _UNARY_TYPES.get(op, ()), Value(operand.type, operand.expr, span))
    if type is None:
        if extended := extensions.operator(context, op, [operand], span):
            return extended
        raise no_operator(op, [operand], span)
    operand = conversions.implicit(context, operand, type)
    assert not isinstance(operand.constant, str)
    if op == "+":
        return operand
    wraps = not (op == "-" and type.scalar.is_integer and (operand.constant is not None or context.is_checked))
    is_meant = wraps and context.is_checked is False
    expression = ir.Unary(type.scalar, UnaryOp(op), operand.expr, wraps, is_meant_to_wrap=is_meant, span=span)
    if operand.constant is None:
        return Value(type, expression, span)
    result = _folded(context, type, expression, fold.exact_unary(UnaryOp(op), operand.constant, type.scalar))
    if op == "-" and isinstance(operand.expr, ir.Literal) and operand.expr.notation is ir.Notation.DECIMAL:
        assert result.constant is not None and not isinstance(result.constant, str)
        return literals.constant(result.constant, type, span)
    return result
