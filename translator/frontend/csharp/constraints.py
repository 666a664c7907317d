"""Checks type arguments against `where` clauses, as far as the input declares the types that those name."""

from collections.abc import Iterator

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Definition
from translator.frontend.csharp.resolver import Resolver, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.support.diagnostics import TranslationError


def broken_constraint(
    resolver: Resolver, constraints: list[syntax.Constraint], arguments: dict[str, cs.CsType], site: Site
) -> str:
    """Describes the first `where` clause that the type arguments certainly break, or returns ''."""
    for constraint in constraints:
        type = arguments.get(constraint.parameter)
        if type and not isinstance(type, cs.Placeholder) and not _may_satisfy(resolver, type, constraint.bound, site):
            bound = "new()" if constraint.bound == "new" else constraint.span.text
            return f"needs `{constraint.parameter} : {bound}`, which `{type}` is not"
    return ""


def _may_satisfy(resolver: Resolver, type: cs.CsType, bound: syntax.TypeSyntax | str, site: Site) -> bool:
    is_class = isinstance(type, cs.Named) and type.definition.kind in ("class", "interface", "delegate")
    is_reference = is_class or (isinstance(type, cs.ArrayOf) and not type.is_span)
    if bound == "new":
        return (
            not (isinstance(type, cs.Named) and type.definition.has_modifier("abstract")) and is_class == is_reference
        )
    if cs.optional_of(type):
        return bound in ("notnull", "default")
    if bound == "unmanaged":
        return not is_reference and not _holds_managed(resolver, type, set())
    if isinstance(bound, str):
        return is_reference if bound == "class" else not (is_reference and bound == "struct")
    wanted = declared_type(resolver, bound, site)
    if wanted is None or wanted.definition.is_library:
        return True
    return isinstance(type, cs.Named) and any(
        base is None or base is wanted.definition for base in _ancestors(resolver, type, set())
    )


def _holds_managed(resolver: Resolver, type: cs.CsType, seen: set[Definition]) -> bool:
    if isinstance(type, cs.TupleOf):
        return any(_holds_managed(resolver, element, seen) for element in type.elements)
    if not isinstance(type, cs.Named) or type.definition.kind != "struct" or type.definition in seen:
        return isinstance(type, cs.ArrayOf) or cs.is_object(type)
    seen.add(type.definition)
    return not type.definition.is_library and any(
        _holds_managed(resolver, resolver.type(field.type, Site(imports, type)), seen)
        for field, imports in type.definition.declarations
        if isinstance(field, syntax.FieldDeclaration) and not field.modifiers & {"static", "const"}
    )


def declared_type(resolver: Resolver, written: syntax.TypeSyntax, site: Site) -> cs.Named | None:
    """Resolves a base or a constraint. Most of .NET's interfaces are unknown to us, and give None."""
    try:
        type = resolver.type(written, site)
    except TranslationError:
        return None
    return type if isinstance(type, cs.Named) else None


def _ancestors(resolver: Resolver, type: cs.Named, seen: set[Definition]) -> Iterator[Definition | None]:
    """The type, its base classes and its interfaces, with None for each that is unknown."""
    seen.add(type.definition)
    yield type.definition
    for part, imports in type.definition.parts:
        for written in part.bases:
            base = declared_type(resolver, written, Site(imports, type))
            if base is None:
                yield None
            elif base.definition not in seen:
                yield from _ancestors(resolver, base, seen)
