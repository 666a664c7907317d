"""Works on types as the source spells them: puts in type arguments, infers them, and takes tuples apart."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import NOWHERE

Written: TypeAlias = syntax.TypeSyntax | None
"""None if the spelling is not known."""

UNKNOWN = syntax.InferredType(NOWHERE, cs.INT)
"""Stands for an unknown part of a type. It resolves, so that the members of the whole can still be found."""


class Signature(NamedTuple):
    parameters: list[Written]
    result: Written


def known(type: Written) -> Written:
    return None if isinstance(type, syntax.InferredType) else type


def substituted(type: Written, arguments: Mapping[str, syntax.TypeSyntax]) -> Written:
    def each(types: list[syntax.TypeSyntax]) -> list[syntax.TypeSyntax]:
        return [substituted(inner, arguments) or UNKNOWN for inner in types]

    match type:
        case syntax.NamedType(_, None, name, []):
            return known(arguments.get(name, type))
        case syntax.NamedType():
            return replace(type, arguments=each(type.arguments))
        case syntax.ArrayType():
            return replace(type, element=each([type.element])[0])
        case syntax.TupleType():
            return replace(type, elements=each(type.elements))
        case syntax.NullableType():
            return substituted(type.inner, arguments)
    return known(type)


def inferred(name: str, pairs: list[tuple[syntax.TypeSyntax, Written]]) -> syntax.TypeSyntax:
    """What a type parameter stands for, from parameters' and arguments' types. Those that name it must all agree."""
    found = [each for parameter, argument in pairs for each in _candidates(name, parameter, argument)]
    return found[0] if len(set(map(_shape, found))) == 1 else UNKNOWN


def mentions(type: Written, name: str) -> bool:
    return type is not None and (_is_named(type, name) or any(mentions(part, name) for part in _parts(type)))


def unqualified_names(type: syntax.TypeSyntax) -> Iterator[syntax.NamedType]:
    """The parts whose meaning depends on where the type is written."""
    if isinstance(type, syntax.NamedType) and not type.qualifier:
        yield type
    for part in _parts(type):
        yield from unqualified_names(part)


def tuple_element(type: syntax.TupleType, name: str) -> Written:
    positions = [index for index in range(len(type.elements)) if name == f"Item{index + 1}"]
    positions = positions or [index for index, each in enumerate(type.names) if each == name]
    return known(type.elements[positions[0]]) if len(positions) == 1 else None


def _candidates(name: str, parameter: syntax.TypeSyntax, argument: Written) -> Iterator[syntax.TypeSyntax]:
    if _is_named(parameter, name):
        yield argument or UNKNOWN
    elif argument and _outline(parameter) == _outline(argument):
        for inner, given in zip(_parts(parameter), _parts(argument), strict=True):
            yield from _candidates(name, inner, given)
    elif mentions(parameter, name):
        yield UNKNOWN


def _is_named(type: syntax.TypeSyntax, name: str) -> bool:
    return isinstance(type, syntax.NamedType) and (type.qualifier, type.name, type.arguments) == (None, name, [])


def _parts(type: syntax.TypeSyntax) -> list[syntax.TypeSyntax]:
    match type:
        case syntax.NamedType():
            return [*filter(None, [type.qualifier]), *type.arguments]
        case syntax.TupleType():
            return type.elements
        case syntax.ArrayType(_, inner) | syntax.NullableType(_, inner) | syntax.PointerType(_, inner):
            return [inner]
    return []


def _outline(type: syntax.TypeSyntax) -> tuple[object, ...]:
    """All that a type says, less its parts."""
    return type.__class__, len(_parts(type)), *(getattr(type, each, None) for each in ("name", "keyword", "rank"))


def _shape(type: syntax.TypeSyntax) -> tuple[object, ...]:
    return *_outline(type), *map(_shape, _parts(type))
