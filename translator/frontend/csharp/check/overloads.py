"""Chooses the overload that a call means, by C#'s rules.

Max(someInt, someFloat)    chooses    Max(float, float) over Max(double, double)
"""

from dataclasses import dataclass
from functools import cache

from translator.frontend.csharp import attributes, constraints
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import find_attribute
from translator.frontend.csharp.check import conversions, generics, inference, lambdas
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Anonymous, Argument, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.types import ArrayOf, CsType, Named
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_OVERLOADS_SHOWN = 4


@dataclass(eq=False, slots=True)
class Match:
    """A method that accepts a call. For each argument it holds the parameter's position and the type to convert to."""

    method: Method
    positions: list[int]
    types: list[CsType]
    is_expanded: bool
    """The last arguments are the elements of a `params` array."""


@dataclass(frozen=True, slots=True)
class Mismatch:
    reason: str
    span: Span | None = None


def choose(
    context: Context, methods: list[Method], arguments: list[Argument], span: Span, types: tuple[CsType, ...] = ()
) -> Match | None:
    """Returns the best overload, or None if no method takes these arguments. An ambiguous call is refused."""
    tried = [attempt(context, method, arguments, types) for method in methods]
    matches = [match for match in tried if isinstance(match, Match)]
    if len(matches) > 1:
        resolver = context.compilation.resolver
        hidden = {base for match in matches for base in resolver.lineage(match.method.owner)[1:]}
        matches = _of_highest_priority(context, [match for match in matches if match.method.owner not in hidden])
    if not matches:
        return None
    for match in matches:
        if all(other is match or _is_better(context, match, other, arguments) for other in matches):
            generics.require_same_for_all_types(context, match, matches, span)
            return match
    best = [match for match in matches if not any(_is_better(context, other, match, arguments) for other in matches)]
    message = "the call could mean " + " or ".join(f"`{match.method}`" for match in best)
    help = "cast the arguments to the types of one of them"
    if any(cs.DECIMAL in match.types for match in best):
        help = "an integer converts to `decimal` as well as to a floating-point type; cast it to the type that you mean"
    elif all(match.types == best[0].types for match in best):
        help = "they take the same types; rename or remove one"
    raise CSharpCode.AMBIGUOUS.refusal(span, message, help)


def _of_highest_priority(context: Context, matches: list[Match]) -> list[Match]:
    """Applies `[OverloadResolutionPriority]`, which ranks only the methods of one type against each other."""
    priorities = {match: _priority(context, match.method) for match in matches}
    return [
        match
        for match, priority in priorities.items()
        if all(priority >= priorities[other] for other in matches if other.method.owner == match.method.owner)
    ]


def _priority(context: Context, method: Method) -> int:
    given = attributes.arguments_of(find_attribute(method.declaration, "OverloadResolutionPriority"))
    return context.compilation.statics.integer(given[0], method.site) if given else 0


def no_match(
    context: Context, methods: list[Method], arguments: list[Argument], span: Span, types: tuple[CsType, ...] = ()
) -> TranslationError:
    name = methods[0].shown_name
    methods = _nearest_first(methods, arguments)
    help = _types_by_reference(methods, arguments) or _declarations(methods)
    whys = [attempt(context, method, arguments, types) for method in methods]
    if isinstance(why := whys[0], Mismatch) and all(other == why for other in whys):
        return CSharpCode.BAD_ARGUMENTS.refusal(why.span or span, f"`{name}` {why.reason}", help)
    given = ", ".join(f"{item.passing} {item.value.type}".strip() for item in arguments)
    return CSharpCode.BAD_ARGUMENTS.refusal(span, f"no overload of `{name}` takes ({given})", help)


def _declarations(methods: list[Method]) -> str:
    shown = "; ".join(f"`{method}`" for method in methods[:_OVERLOADS_SHOWN])
    return f"it is declared as {shown}" + ("; and more" if len(methods) > _OVERLOADS_SHOWN else "")


def _types_by_reference(methods: list[Method], arguments: list[Argument]) -> str | None:
    """Lists the types that the overloads take where a `ref` argument has none of them, since no cast can mend that."""
    if len(methods) < 2 or any(each.type_parameters or len(each.parameters) != len(arguments) for each in methods):
        return None
    rows = [method.parameters for method in methods]
    for argument, parameters in zip(arguments, zip(*rows, strict=True), strict=True):
        taken = list(dict.fromkeys(parameter.type for parameter in parameters))
        is_by_reference = argument.passing == "ref" and all(each.passing == "ref" for each in parameters)
        if is_by_reference and argument.value.type not in taken:
            listed = ", ".join(f"`{each}`" for each in taken)
            return f"a `ref` argument is never converted, so keep the value in one of these types: {listed}"
    return None


def _nearest_first(methods: list[Method], arguments: list[Argument]) -> list[Method]:
    """Orders overloads by how many of the arguments' types they spell, and leaves out those that a GPU lacks."""

    def shared_types(method: Method) -> int:
        pairs = zip(method.written_parameters, arguments, strict=False)
        return sum(parameter.type.span.text == str(argument.value.type) for parameter, argument in pairs)

    usable = [method for method in methods if attributes.library_mark(method.declaration, "Rival") is None]
    return sorted(usable or methods, key=shared_types, reverse=True)


def attempt(context: Context, method: Method, arguments: list[Argument], types: tuple[CsType, ...]) -> Match | Mismatch:
    plain = _attempt(context, method, arguments, types, is_expanded=False)
    has_params = any("params" in last.modifiers for last in method.written_parameters[-1:])
    if isinstance(plain, Mismatch) and has_params:
        return _attempt(context, method, arguments, types, is_expanded=True)
    return plain


def _attempt(
    context: Context, method: Method, arguments: list[Argument], types: tuple[CsType, ...], *, is_expanded: bool
) -> Match | Mismatch:
    positions = _positions(method, arguments, is_expanded)
    if isinstance(positions, Mismatch):
        return positions
    if types and len(types) != len(method.type_parameters):
        return Mismatch(f"takes {len(method.type_parameters)} type arguments, not {len(types)}")
    if method.type_parameters:
        patterns = _target_types(with_unknowns(method), positions, is_expanded)
        inferred = types or inference.infer(context, _unknowns(method), patterns, arguments)
        if inferred is None:
            return Mismatch("needs its type arguments written out: they do not follow from these arguments")
        bound = dict(zip(method.type_parameters, inferred, strict=True))
        method = method.instantiate(inferred)
        if broken := constraints.broken_constraint(method.resolver, method.declaration.constraints, bound, method.site):
            return Mismatch(broken)
    targets = _target_types(method, positions, is_expanded)
    for argument, position, target in zip(arguments, positions, targets, strict=True):
        parameter, value = method.parameters[position], argument.value
        if argument.passing != parameter.passing and (parameter.passing != "in" or argument.passing == "out"):
            needs = f"with `{parameter.passing}`" if parameter.passing else f"without `{argument.passing}`"
            return Mismatch(f"takes `{parameter.name}` {needs}", value.span)
        is_exact = argument.passing and value.type is not cs.UNTYPED
        if not (value.type == target if is_exact else conversions.converts(context, value, target)):
            return Mismatch(f"takes `{target}` for `{parameter.name}`, not {conversions.describe(value)}", value.span)
    return Match(method, positions, targets, is_expanded)


def _positions(method: Method, arguments: list[Argument], is_expanded: bool) -> list[int] | Mismatch:
    parameters = method.written_parameters
    names, last = [parameter.name for parameter in parameters], len(parameters) - 1
    positions: list[int] = []
    for number, argument in enumerate(arguments):
        if argument.name is None:
            position = min(number, last) if is_expanded else number
            if position > last:
                return Mismatch(f"is given too many arguments: it takes {len(parameters)}, not {len(arguments)}")
            if any(earlier != min(index, last) for index, earlier in enumerate(positions)):
                return Mismatch("is given an unnamed argument after a named one out of its place", argument.value.span)
        elif argument.name in names:
            position = names.index(argument.name)
        else:
            return Mismatch(f"has no parameter `{argument.name}`", argument.value.span)
        if position in positions and not (is_expanded and position == last):
            return Mismatch(f"is given `{names[position]}` twice", argument.value.span)
        positions.append(position)
    for position, parameter in enumerate(parameters):
        if position not in positions and parameter.default is None and not (is_expanded and position == last):
            return Mismatch(f"needs an argument for `{parameter.name}`")
    return positions


def _target_types(method: Method, positions: list[int], is_expanded: bool) -> list[CsType]:
    parameters = [method.parameters[position] for position in positions]
    return [
        item.type.element if is_expanded and item.is_params and isinstance(item.type, ArrayOf) else item.type
        for item in parameters
    ]


@cache
def _unknown(number: int) -> cs.Placeholder:
    return cs.Placeholder(f"T{number}")


def _unknowns(generic: Method) -> tuple[CsType, ...]:
    return tuple(map(_unknown, range(len(generic.type_parameters))))


def with_unknowns(generic: Method) -> Method:
    return generic.instantiate(_unknowns(generic))


def _is_better(context: Context, first: Match, second: Match, arguments: list[Argument]) -> bool:
    wins = losses = False
    for argument, own, other in zip(arguments, first.types, second.types, strict=True):
        wins |= _is_better_target(context, argument.value, own, other)
        losses |= _is_better_target(context, argument.value, other, own)
    if wins or losses:
        return not losses
    return first.types == second.types and _tie_breakers(first, arguments) < _tie_breakers(second, arguments)


def _tie_breakers(match: Match, arguments: list[Argument]) -> tuple[int, ...]:
    method = match.method
    # A type is more specific the less of it is left to type parameters: `int[]`, then `T[]`, then `T`.
    variable_parts, parts = generics.count_type_parts(method)
    return (
        method.is_instantiation,
        match.is_expanded,
        -len(method.parameters) if match.is_expanded else len(method.parameters) > len(arguments),
        variable_parts,
        -parts if variable_parts else 0,
        sum(parameter.passing == "in" for parameter in method.parameters),
    )


def _is_better_target(context: Context, value: Value, own: CsType, other: CsType) -> bool:
    if own == other or value.type == other:
        return False
    if value.type == own:
        return True
    if value.function and cs.is_delegate(own) and cs.is_delegate(other):
        return _is_better_delegate(context, value.function, own, other)
    if isinstance(own, ArrayOf) and isinstance(other, ArrayOf) and own.is_span and other.is_span:
        return own.flavour is cs.Flavour.READ_ONLY_SPAN
    if conversions.converts(context, conversions.of_type(other), own):
        return False
    if conversions.converts(context, conversions.of_type(own), other):
        return True
    own, other = cs.optional_of(own) or own, cs.optional_of(other) or other
    is_signed = cs.is_integral(own) and own.scalar.is_signed
    return is_signed and cs.is_integral(other) and not other.scalar.is_signed and other is not cs.CHAR


def _is_better_delegate(context: Context, function: Anonymous, own: Named, other: Named) -> bool:
    """Of two delegates with the same parameters, a lambda prefers the one whose result suits its own better."""
    first, second = lambdas.signature_of(context, own), lambdas.signature_of(context, other)
    if lambdas.shape_of(first) != lambdas.shape_of(second) or first.result is cs.VOID:
        return False
    returned = conversions.of_type(function.result_for(first.parameters) or cs.UNTYPED)
    return second.result is cs.VOID or _is_better_target(context, returned, first.result, second.result)
