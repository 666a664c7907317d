"""Checks C#'s rules for declarations, on the types and the methods that a kernel reaches."""

from collections.abc import Iterator

from translator.frontend.csharp import attributes
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Definition, find_attribute
from translator.frontend.csharp.methods import CONSTRUCTOR, Method
from translator.frontend.csharp.resolver import Resolver, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_PAIRS = {"==": "!=", "<": ">", "<=": ">=", "true": "false"}
_PARTNERS = {f"operator {one}": f"operator {other}" for pair in _PAIRS.items() for one, other in (pair, pair[::-1])}


def _invalid(span: Span, message: str, help: str) -> TranslationError:
    return CSharpCode.BAD_DECLARATION.refusal(span, message, help)


def check_type(resolver: Resolver, type: cs.Named, use: Span) -> None:
    definition = type.definition
    if definition.is_library:
        return
    for part, imports in definition.parts:
        arguments = dict(zip(part.type_parameters, type.arguments, strict=False))
        if broken := broken_constraint(resolver, part.constraints, arguments, Site(imports, type)):
            raise CSharpCode.BAD_ARGUMENTS.refusal(use, f"`{definition.name}` {broken}", "give it another type")
    for base in resolver.lineage(type)[1:2]:
        if base.definition.has_modifier("sealed") or base.definition.has_modifier("static"):
            message = f"`{type}` cannot derive from the sealed or static class `{base}`"
            raise _invalid(definition.declaration.span, message, "hold one in a field instead")
    for name, (first, *_) in definition.members.items():
        require_one_meaning(definition, name)
        if name in _PARTNERS and _PARTNERS[name] not in definition.members:
            raise _invalid(first.declaration.span, f"`{name}` needs a matching `{_PARTNERS[name]}`", "declare both")
    for member, _ in definition.declarations:
        if not member.modifiers & {"static", "const"}:
            _check_instance_member(definition, member)


def require_one_meaning(definition: Definition, name: str) -> None:
    """Only methods and indexers may share a name."""
    namesakes = [placed.declaration for placed in definition.members.get(name, ())]
    if len(namesakes) > 1 and name[-1] != "]" and not all(isinstance(m, syntax.MethodDeclaration) for m in namesakes):
        message = f"`{definition.name}` declares `{name}` twice"
        raise CSharpCode.DUPLICATE.refusal(namesakes[1].span, message, "rename one of them")


def _check_instance_member(owner: Definition, member: syntax.Declaration) -> None:
    if isinstance(member, syntax.FieldDeclaration):
        attributes.require_supported(member)
        is_writable = "readonly" not in member.modifiers
    elif isinstance(member, syntax.PropertyDeclaration):
        is_writable = any(item.keyword == "set" and item.body is None for item in member.accessors)
    else:
        return
    if is_writable and owner.has_modifier("readonly") and "extern" not in member.modifiers:
        message = f"`{member.name}` can be assigned, but `{owner.name}` is a `readonly struct`"
        raise _invalid(member.span, message, "make a field `readonly`, and give a property `init` in place of `set`")
    has_constructor = any("static" not in item.declaration.modifiers for item in owner.members.get(CONSTRUCTOR, ()))
    has_constructor |= any(part.parameters for part, _ in owner.parts)
    if member.value and owner.kind == "struct" and not has_constructor:
        message = f"`{member.name}` has an initialiser, so the struct `{owner.name}` needs a constructor"
        raise _invalid(member.span, message, f"add `public {owner.name}() {{ }}`")


def check_field_type(owner: cs.Named, field: syntax.Declaration, type: cs.CsType) -> None:
    definition = owner.definition
    if cs.is_stack_only(type) and not definition.is_library and not definition.has_modifier("ref"):
        message = f"only a `ref struct` can hold a `{type}`"
        raise _invalid(field.span, message, "hold an array, or make the type a `ref struct`")


def check_signature(method: Method) -> None:
    declaration, parameters = method.declaration, method.written_parameters
    if method.is_library:
        return
    attributes.require_supported(declaration)
    if "async" in declaration.modifiers:
        message = f"`{method.shown_name}` is `async`, which device code does not support"
        raise CSharpCode.UNSUPPORTED.refusal(method.span, message, "remove `async`; a GPU has no tasks to wait for")
    if method.has_receiver and method.owner.definition.has_modifier("static"):
        message = f"`{method.shown_name}` is not static, but its class is"
        raise _invalid(method.span, message, "add `static`")
    if method.is_extension and not (method.owner.definition.has_modifier("static") and method.owner.outer is None):
        message = f"the extension method `{method.shown_name}` is not in a static class at the top level"
        raise _invalid(method.span, message, "move it to one")
    optional = None
    for parameter in parameters:
        name, is_params = parameter.name, "params" in parameter.modifiers
        # The value of a setter follows the indexer's own parameters.
        if parameter is parameters[-1] and method.name == "set_Item":
            break
        if is_params and parameter is not parameters[-1] and method.name != "set_Item":
            raise _invalid(parameter.span, f"the `params` parameter `{name}` is not the last", "move it to the end")
        has_default = parameter.default is not None and not find_attribute(parameter, "Optional")
        if has_default and (is_params or parameter.modifiers - {"scoped"} in ({"ref"}, {"out"})):
            raise _invalid(parameter.span, f"`{name}` cannot have a default value", "remove it")
        if optional and parameter.default is None and not is_params:
            message = f"the required parameter `{name}` follows the optional `{optional}`"
            raise _invalid(parameter.span, message, "put the optional parameters last")
        optional = name if has_default else optional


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
    if isinstance(bound, str):
        return is_reference if bound == "class" else not (is_reference and bound in ("struct", "unmanaged"))
    wanted = declared_type(resolver, bound, site)
    if wanted is None or wanted.definition.is_library:
        return True
    return isinstance(type, cs.Named) and any(
        base is None or base is wanted.definition for base in _ancestors(resolver, type, set())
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
