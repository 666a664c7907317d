"""Applies C#'s implicit conversions and casts, so that every change of type is explicit in the IR.

double d = count;    becomes    double d = (double)count;
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import calls, inline_arrays, optionals, tuples
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import NOTHING, Argument, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.types import ArrayOf, CsType, Flavour, PointerTo, Primitive, TupleOf
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.source import NOWHERE
from translator.ir.types import INT32, UINT64, Scalar
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

Conversion: TypeAlias = Callable[[], Value]
"""A conversion that is known to exist. Its IR is built only when it is called, so overloads can be tried freely."""

Finder: TypeAlias = Callable[[Context, Value, CsType], Conversion | None]

# No GPU has these types, but an overload that takes one can win a call or make it ambiguous.
# Each has the types that convert to it, and those that it converts to.
_HOST_NUMBERS: dict[CsType, tuple[tuple[CsType, ...], tuple[CsType, ...]]] = {
    cs.DECIMAL: (tuple(filter(cs.is_integral, cs.PRIMITIVES)), ()),
    cs.NINT: ((cs.SBYTE, cs.BYTE, cs.CHAR, cs.SHORT, cs.USHORT, cs.INT), (cs.LONG, cs.FLOAT, cs.DOUBLE, cs.DECIMAL)),
    cs.NUINT: ((cs.BYTE, cs.CHAR, cs.USHORT, cs.UINT), (cs.ULONG, cs.FLOAT, cs.DOUBLE, cs.DECIMAL)),
}


def widens(source: Primitive, target: Primitive) -> bool:
    """Whether C# has an implicit numeric conversion."""
    if cs.BOOL in (source, target) or target is cs.CHAR:
        return False
    narrow, wide = source.scalar, target.scalar
    if narrow.is_float or wide.is_float:
        return wide.is_float and (not narrow.is_float or narrow.bits <= wide.bits)
    return wide.minimum <= narrow.minimum and narrow.maximum <= wide.maximum


def of_type(type: CsType) -> Value:
    """Returns a dummy value of the type, for asking whether the type converts to another."""
    return Value(type, NOTHING, NOWHERE)


def converts(context: Context, value: Value, target: CsType) -> bool:
    return find_implicit(context, value, target) is not None


def implicit(context: Context, value: Value, target: CsType) -> Value:
    conversion = find_implicit(context, value, target)
    if conversion is None:
        raise mismatch(context, value, target)
    return conversion()


def explicit(context: Context, value: Value, target: CsType) -> Value:
    conversion = _find_explicit(context, value, target)
    if conversion is None:
        raise mismatch(context, value, target)
    return conversion()


def find_implicit(context: Context, value: Value, target: CsType) -> Conversion | None:
    return (
        _standard(context, value, target)
        or _user_defined(context, value, target, is_cast=False)
        or _retyped(value, target)
    )


def _find_explicit(context: Context, value: Value, target: CsType) -> Conversion | None:
    return (
        _standard(context, value, target)
        or _standard_cast(context, value, target)
        or _user_defined(context, value, target, is_cast=True)
        or _retyped(value, target)
    )


def _retyped(value: Value, target: CsType) -> Conversion | None:
    retyping = value.retyping
    return (lambda: retyping.convert(target)) if retyping and retyping.accepts(target) else None


def _standard(context: Context, value: Value, target: CsType) -> Conversion | None:
    source = value.type
    if source == target and source is not cs.UNTYPED:
        return lambda: Value(target, value.expr, value.span, value.constant, parts=value.parts, target=value.target)
    if cs.optional_of(target):
        return optionals.conversion(context, value, target, _standard)
    if isinstance(target, ArrayOf) and cs.is_inline_array(source):
        return inline_arrays.conversion(context, value, target)
    if isinstance(source, Primitive):
        if (isinstance(target, Primitive) and widens(source, target)) or _constant_fits(value, target):
            return lambda: numeric(context, value, target)
        if isinstance(target, cs.Placeholder) and target in _HOST_NUMBERS and source in _HOST_NUMBERS[target][0]:
            return lambda: _refuse(mismatch(context, value, target))
    elif isinstance(source, cs.Placeholder) and source in _HOST_NUMBERS and target in _HOST_NUMBERS[source][1]:
        return lambda: _refuse(mismatch(context, value, source))
    elif isinstance(target, TupleOf):
        return _each_element(context, value, target, find_implicit)
    elif isinstance(source, ArrayOf) and isinstance(target, ArrayOf):
        is_writable = source.flavour is Flavour.ARRAY and target.flavour is Flavour.SPAN
        has_same_elements = source.element == target.element and source.rank == 1
        if has_same_elements and (is_writable or target.flavour is Flavour.READ_ONLY_SPAN):
            return lambda: Value(target, value.expr, value.span)
    elif isinstance(source, PointerTo) and target == PointerTo(cs.VOID):
        return lambda: _pointer(context, value, target)
    return None


def _refuse(error: TranslationError) -> Value:
    raise error


def _constant_fits(value: Value, target: CsType) -> bool:
    number = value.constant
    if cs.is_enum(target):
        return number == 0 and value.type not in (cs.BOOL, cs.CHAR)
    if not isinstance(number, int) or not cs.is_integral(target) or target is cs.CHAR:
        return False
    may_narrow = value.type is cs.INT or (value.type is cs.LONG and target is cs.ULONG)
    return may_narrow and target.scalar.minimum <= number <= target.scalar.maximum


def _standard_cast(context: Context, value: Value, target: CsType) -> Conversion | None:
    source = value.type
    if cs.optional_of(target):
        return optionals.conversion(context, value, target, _standard_cast)
    if inner := cs.optional_of(source):
        is_plain = _standard(context, of_type(inner), target) or _standard_cast(context, of_type(inner), target)
        return is_plain and (lambda: explicit(context, optionals.demanded(value), target))
    if all(cs.is_numeric(type) or cs.is_enum(type) for type in (source, target)):
        return lambda: numeric(context, value, target)
    if isinstance(target, TupleOf):
        return _each_element(context, value, target, _find_explicit)
    is_address = [isinstance(type, PointerTo) for type in (source, target)]
    if all(is_address) or (any(is_address) and (cs.is_integral(source) or cs.is_integral(target))):
        return lambda: _pointer(context, value, target)
    return None


def numeric(context: Context, value: Value, target: CsType) -> Value:
    """Converts between numbers and enums."""
    source, span = value.expr.type, value.span
    scalar = context.compilation.lowering.scalar(target, span)
    assert isinstance(source, Scalar) and not isinstance(value.constant, str)
    # .NET saturates a float to an int, and then keeps the low bits.
    path = [INT32, scalar] if source.is_float and scalar.is_integer and scalar.bits < 32 else [scalar]
    number, expression = value.constant, value.expr
    fits = number is None or (math.isfinite(number) and scalar.minimum <= int(number) <= scalar.maximum)
    if scalar.is_integer and context.constants_must_fit and not fits:
        message = f"the constant {number} does not fit in `{target}`"
        raise CSharpCode.BAD_CONSTANT.refusal(span, message, "write `unchecked(...)` around the cast to let it wrap")
    for step in path:
        number = None if number is None else fold.convert(number, step)
        expression = build.convert(expression, step)
        must_fit = context.is_checked and step.is_integer
        if must_fit and isinstance(expression, ir.Convert) and expression is not value.expr:
            expression = replace(expression, wraps=False)
    if number is not None and source.is_float and scalar.is_integer:
        # C#'s compiler, unlike its runtime, makes 0 of a float that does not fit.
        number = number if fits or context.site.source.is_library else 0
        expression = build.literal(number, scalar, span)
    return Value(target, expression, span, number)


def _pointer(context: Context, value: Value, target: CsType) -> Value:
    expression = value.expr
    for type in (value.type, target):
        if isinstance(type, PointerTo):
            context.compilation.lowering.require_known_layout(type.target, value.span)
    if cs.is_integral(value.type) or cs.is_integral(target):
        expression = build.convert(expression, UINT64)
    return Value(target, build.convert(expression, context.lower(target, value.span)), value.span)


def _each_element(context: Context, value: Value, target: TupleOf, find: Finder) -> Conversion | None:
    parts = value.parts or ([of_type(item) for item in value.type.elements] if isinstance(value.type, TupleOf) else [])
    if len(parts) != len(target.elements):
        return None
    if not all(find(context, part, type) for part, type in zip(parts, target.elements, strict=True)):
        return None
    return lambda: tuples.converted(context, value, target, implicit if find is find_implicit else explicit)


def _user_defined(context: Context, value: Value, target: CsType, *, is_cast: bool) -> Conversion | None:
    names = ("operator implicit", "operator explicit") if is_cast else ("operator implicit",)
    sides = dict.fromkeys(map(optionals.plain, (value.type, target)))
    owners = [type for type in sides if isinstance(type, cs.Named)]
    if not owners or value.type is cs.UNTYPED:
        return None
    if inner := cs.optional_of(value.type):
        for name in names:
            optionals.require_only_lifted(context, name, [value, of_type(target)], value.span)
        if not _user_defined(context, of_type(inner), optionals.plain(target), is_cast=is_cast):
            return None
        return _lifted_user_defined(context, value, target, is_cast=is_cast)

    def inside(narrow: CsType, wide: CsType) -> bool:
        return _standard(context, of_type(narrow), wide) is not None

    def takes(method: Method) -> bool:
        return _standard(context, value, method.parameters[0].type) is not None

    methods = [
        method
        for owner in owners
        for name in names
        for method in calls.usable_methods(context, context.compilation.resolver.members(owner, name, context.site))
        if len(method.parameters) == 1
        and (takes(method) or (is_cast and inside(method.parameters[0].type, value.type)))
        and (inside(method.result, target) or (is_cast and inside(target, method.result)))
    ]

    def narrowest(types: list[CsType]) -> CsType | None:
        return next((type for type in types if all(inside(type, other) for other in types)), None)

    def widest(types: list[CsType]) -> CsType | None:
        return next((type for type in types if all(inside(other, type) for other in types)), None)

    sources, results = [method.parameters[0].type for method in methods], [method.result for method in methods]
    wider = [method.parameters[0].type for method in methods if takes(method)]
    narrower = [result for result in results if inside(result, target)]
    source = value.type if value.type in sources else narrowest(wider) if wider else widest(sources)
    result = widest(narrower) if narrower else narrowest(results)
    chosen = [method for method in methods if (method.parameters[0].type, method.result) == (source, result)]
    if len(chosen) != 1:
        return None

    def convert() -> Value:
        operand = explicit(context, value, chosen[0].parameters[0].type)
        return explicit(context, calls.call(context, chosen[0], None, [Argument(operand)], value.span), target)

    return convert


def _lifted_user_defined(context: Context, value: Value, target: CsType, *, is_cast: bool) -> Conversion | None:
    """Converts an optional by a conversion that is declared for the plain types."""
    if inner := cs.optional_of(target):
        return lambda: optionals.lifted(context, value, lambda held: explicit(context, held, inner))
    if cs.is_nullable(target):
        return lambda: _refuse(mismatch(context, value, target))
    return (lambda: explicit(context, optionals.demanded(value), target)) if is_cast else None


def best_common_type(context: Context, values: list[Value]) -> CsType | None:
    """Returns the one type among the values' types to which all the others convert, if there is one."""
    types = list(dict.fromkeys(value.type for value in values if value.type is not cs.UNTYPED))
    fitting = [type for type in types if all(converts(context, of_type(other), type) for other in types)]
    return fitting[0] if len(fitting) == 1 else None


def describe(value: Value) -> str:
    if value.retyping and value.type is cs.UNTYPED and value.retyping.description:
        return value.retyping.description
    return quoted(value.span) if value.type is cs.UNTYPED else f"`{value.type}`"


def mismatch(context: Context, value: Value, target: CsType) -> TranslationError:
    if isinstance(target, cs.Placeholder) and target.help:
        message = f"the type `{target}` cannot be used in device code"
        return CSharpCode.UNSUPPORTED_TYPE.refusal(value.span, message, target.help)
    if value.type is cs.VOID:
        message = f"{quoted(value.span)} is `void`, and has no value"
        return CSharpCode.NO_CONVERSION.refusal(value.span, message, "call it by itself")
    if value.type is cs.INT and value.constant is not None and cs.is_integral(target) and target is not cs.CHAR:
        message = f"the `int` constant {value.constant} does not fit in `{target}`"
        return CSharpCode.NO_CONVERSION.refusal(value.span, message, f"write `unchecked(({target})...)` to let it wrap")
    if target is cs.BOOL and cs.is_numeric(value.type):
        help = "compare it, as in `(...) != 0`"
    elif value.type is cs.BOOL and cs.is_numeric(target):
        help = "write `condition ? 1 : 0`"
    elif value.type is cs.DOUBLE and target is cs.FLOAT:
        help = "cast it with `(float)`; or stay in single precision, with literals like `0.5f` and `MathF` or `GMath`"
    elif cs.optional_of(value.type) and not cs.optional_of(target):
        help = "it may be null; give a fallback with `??`, or take its `Value`"
    elif _find_explicit(context, value, target):
        help = f"cast it with `({target})` if losing part of the value is intended"
    elif cs.is_object(value.type) and cs.is_object(target):
        help = "on the device an object keeps its own class, and cannot stand for a base class"
    else:
        help = f"give a value of type `{target}` here"
    return CSharpCode.NO_CONVERSION.refusal(value.span, f"cannot convert {describe(value)} to `{target}`", help)
