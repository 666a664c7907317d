"""Infers the type arguments of a call from its arguments, by C#'s rules.

    Map(floats, x => (int)x)    gives    T = float and R = int, for `Map<T, R>(T[] items, Func<T, R> f)`

Each argument gives bounds for the unknown types. A lambda gives one for its result once its parameters' are fixed.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, lambdas
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Anonymous, Argument
from translator.frontend.csharp.types import ArrayOf, CsType, Named, PointerTo, TupleOf


class _Waiting(NamedTuple):
    """A lambda for a parameter of the type `delegate`, with the unknowns that it takes and those that it returns."""

    function: Anonymous
    delegate: Named
    inputs: set[CsType]
    outputs: set[CsType]


def infer(
    context: Context, unknowns: tuple[CsType, ...], patterns: list[CsType], arguments: list[Argument]
) -> tuple[CsType, ...] | None:
    """`patterns` are the types of the arguments' parameters, spelt with the `unknowns`."""
    bounds, waiting = _Bounds(unknowns), []
    for argument, pattern in zip(arguments, patterns, strict=True):
        function = argument.value.function
        if function is None or not cs.is_delegate(pattern):
            bounds.unify(pattern, argument.value.type, is_exact=bool(argument.passing))
            continue
        signature = lambdas.signature_of(context, pattern)
        taken = [parameter.type for parameter in signature.parameters]
        for inner, written in zip(taken, function.written_types or (), strict=False):
            bounds.unify(inner, written, is_exact=True)
        waiting.append(_Waiting(function, pattern, bounds.within(taken), bounds.within([signature.result])))
    fixed: dict[CsType, CsType] = {}
    while unfixed := set(unknowns).difference(fixed):
        for item in [item for item in waiting if not item.inputs & unfixed]:
            waiting.remove(item)
            delegate = _substituted(item.delegate, fixed)
            assert isinstance(delegate, Named)
            signature = lambdas.signature_of(context, delegate)
            if item.outputs & unfixed and (result := item.function.result_for(signature.parameters)):
                bounds.unify(signature.result, result, is_exact=item.function.states_result)
        bounded = set(filter(bounds.has_any, unfixed))
        independent = bounded.difference(*[item.outputs for item in waiting])
        needed = {unknown for item in waiting if item.outputs & unfixed for unknown in item.inputs & bounded}
        if not independent and not needed:
            return None
        for unknown in independent or needed:
            if (type := bounds.best(context, unknown)) is None:
                return None
            fixed[unknown] = type
    return tuple(fixed[unknown] for unknown in unknowns)


class _Bounds:
    def __init__(self, unknowns: tuple[CsType, ...]) -> None:
        self._exact: dict[CsType, list[CsType]] = {unknown: [] for unknown in unknowns}
        self._lower: dict[CsType, list[CsType]] = {unknown: [] for unknown in unknowns}

    def unify(self, pattern: CsType, actual: CsType, *, is_exact: bool) -> None:
        if pattern in self._exact:
            if actual is not cs.UNTYPED:
                (self._exact if is_exact else self._lower)[pattern].append(actual)
        elif type(pattern) is type(actual):
            for inner, other in zip(_parts(pattern), _parts(actual), strict=False):
                self.unify(inner, other, is_exact=is_exact or not isinstance(pattern, TupleOf))

    def within(self, types: list[CsType]) -> set[CsType]:
        """The unknowns that these types mention."""
        return {type for type in types if type in self._exact}.union(*[self.within(_parts(type)) for type in types])

    def has_any(self, unknown: CsType) -> bool:
        return bool(self._exact[unknown] or self._lower[unknown])

    def best(self, context: Context, unknown: CsType) -> CsType | None:
        # Inference ignores the values of constants, so in `Array.Fill(bytes, 3)` the int 3 does not count as a byte.
        lower = [conversions.of_type(type) for type in self._lower[unknown]]
        type = self._exact[unknown][0] if self._exact[unknown] else conversions.best_common_type(context, lower)
        return type if type and all(conversions.converts(context, bound, type) for bound in lower) else None


def _parts(type: CsType) -> list[CsType]:
    match type:
        case ArrayOf(inner) | PointerTo(inner):
            return [inner]
        case TupleOf(inners) | Named(_, inners):
            return list(inners)
    return []


def _substituted(type: CsType, fixed: dict[CsType, CsType]) -> CsType:
    parts = tuple(_substituted(part, fixed) for part in _parts(type))
    match type:
        case ArrayOf():
            return ArrayOf(parts[0], type.rank, type.flavour)
        case PointerTo():
            return PointerTo(parts[0])
        case TupleOf():
            return TupleOf(parts, type.names)
        case Named():
            return Named(type.definition, parts, type.outer)
    return fixed.get(type, type)
