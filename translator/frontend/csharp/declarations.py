"""Checks C#'s rules for declarations, on the types and the methods that a kernel reaches."""

from translator.frontend.csharp import attributes
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Definition, find_attribute
from translator.frontend.csharp.constraints import broken_constraint, declared_type
from translator.frontend.csharp.methods import CONSTRUCTOR, Method
from translator.frontend.csharp.resolver import Resolver, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_CLASHING_MODIFIERS = (
    *(("public", other) for other in ("private", "protected", "internal")),
    *(("const", other) for other in ("static", "readonly", "volatile")),
    *(("private", "internal"), ("readonly", "volatile"), ("static", "override")),
)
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
    _check_bases(resolver, type)
    for name, (first, *_) in definition.members.items():
        require_one_meaning(definition, name)
        if name == definition.name:
            raise _invalid(first.declaration.span, f"the member `{name}` has the name of its type", "rename it")
        if name in _PARTNERS and _PARTNERS[name] not in definition.members:
            raise _invalid(first.declaration.span, f"`{name}` needs a matching `{_PARTNERS[name]}`", "declare both")
    for member, _ in definition.declarations:
        if not isinstance(member, syntax.TypeDeclaration):
            check_modifiers(definition, member)
        if not member.modifiers & {"static", "const"}:
            _check_instance_member(definition, member)


def _check_bases(resolver: Resolver, type: cs.Named) -> None:
    definition = type.definition
    for part, imports in definition.parts:
        for written in part.bases:
            base = declared_type(resolver, written, Site(imports, type))
            if base is None or base.definition.is_library:
                continue
            is_allowed = base.definition.kind == "interface" or base.definition.kind == definition.kind == "class"
            if not is_allowed or base.definition is definition:
                raise _invalid(written.span, f"`{type}` cannot derive from `{base}`", "hold one in a field instead")
            # Another base, a record or the missing part of a partial type may supply a member.
            is_whole = len(part.bases) == 1 and not part.modifiers & {"partial", "record"}
            for member, _ in base.definition.declarations if is_whole and base.definition.kind == "interface" else ():
                has_it = any(name.rpartition(".")[2] == member.name for name in definition.members)
                if _is_demanded(member) and not has_it:
                    message = f"`{type}` does not implement `{base}.{member.name}`"
                    raise _invalid(written.span, message, "declare it as a `public` member")


def _is_demanded(member: syntax.Declaration) -> bool:
    """Whether the member of an interface has no body of its own."""
    if isinstance(member, syntax.PropertyDeclaration):
        return "static" not in member.modifiers and not any(accessor.body for accessor in member.accessors)
    is_inherited = member.name in ("Equals", "GetHashCode", "GetType", "ToString")
    return isinstance(member, syntax.MethodDeclaration) and member.body is None and not is_inherited


def check_modifiers(owner: Definition, member: syntax.Declaration) -> None:
    modifiers = member.modifiers
    for first, second in _CLASHING_MODIFIERS:
        if first in modifiers and second in modifiers:
            raise _invalid(member.span, f"`{member.name}` cannot be both `{first}` and `{second}`", "remove one")
    if owner.kind == "struct" and (wrong := sorted(modifiers & {"virtual", "abstract", "protected"})):
        raise _invalid(member.span, f"a member of a struct cannot be `{wrong[0]}`", "remove it")
    if "abstract" in modifiers and owner.kind == "class" and not owner.has_modifier("abstract"):
        raise _invalid(member.span, f"`{member.name}` is abstract, but its class is not", "give it a body")
    is_operator = member.name.startswith("operator ") and owner.kind != "interface"
    # C# 14's operators that change their operand in place are not static.
    is_in_place = isinstance(member, syntax.MethodDeclaration) and member.result and member.result.span.text == "void"
    if is_operator and not is_in_place and not modifiers >= {"public", "static"}:
        raise _invalid(member.span, f"`{member.name}` must be `public static`", "add the modifiers")


def require_one_meaning(definition: Definition, name: str) -> None:
    """Only methods and indexers may share a name."""
    namesakes = [placed.declaration for placed in definition.members.get(name, ())]
    if len(namesakes) > 1 and name[-1] != "]" and not all(isinstance(m, syntax.MethodDeclaration) for m in namesakes):
        message = f"`{definition.name}` declares `{name}` twice"
        raise CSharpCode.DUPLICATE.refusal(namesakes[1].span, message, "rename one of them")


def _check_instance_member(owner: Definition, member: syntax.Declaration) -> None:
    if isinstance(member, syntax.FieldDeclaration):
        attributes.require_supported(member)
        if "fixed" in member.modifiers and owner.kind != "struct":
            raise _invalid(member.span, "only a struct can hold a `fixed` buffer", "use an array")
        is_writable = "readonly" not in member.modifiers
    elif isinstance(member, syntax.PropertyDeclaration):
        _check_accessors(member)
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


def _check_accessors(property: syntax.PropertyDeclaration) -> None:
    kinds = ["get" if accessor.keyword == "get" else "set" for accessor in property.accessors]
    if len(set(kinds)) < len(kinds):
        raise CSharpCode.DUPLICATE.refusal(property.span, f"`{property.name}` has an accessor twice", "remove one")
    is_automatic = not any(accessor.body for accessor in property.accessors)
    if is_automatic and "get" not in kinds and not property.modifiers & {"abstract", "extern"}:
        raise _invalid(property.span, f"the automatic property `{property.name}` has no `get`", "add `get;`")


def is_unsafe(member: syntax.Declaration, owner: cs.Named | None) -> bool:
    if owner is None:
        return "unsafe" in member.modifiers
    return owner.definition.has_modifier("unsafe") or is_unsafe(member, owner.outer)


def check_field_type(owner: cs.Named, field: syntax.Declaration, type: cs.CsType) -> None:
    definition = owner.definition
    if definition.is_library:
        return
    is_buffer = "fixed" in field.modifiers
    if is_buffer and not isinstance(type, cs.Primitive):
        raise _invalid(field.span, f"a `fixed` buffer cannot hold `{type}`", "give each of its fields a buffer")
    if (is_buffer or cs.holds_pointer(type)) and not is_unsafe(field, owner):
        message = f"`{field.name}` can be declared only in `unsafe` code"
        raise CSharpCode.NEEDS_UNSAFE.refusal(field.span, message, f"mark it or `{definition.name}` `unsafe`")
    if cs.is_stack_only(type) and not definition.has_modifier("ref"):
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
    check_modifiers(method.owner.definition, declaration)
    if "extern" in declaration.modifiers and method.written_body:
        raise _invalid(method.span, f"`{method.shown_name}` is `extern`, and yet has a body", "remove `extern`")
    if method.generic and len(set(names := method.generic.type_parameters)) < len(names):
        raise CSharpCode.DUPLICATE.refusal(method.span, "two type parameters have one name", "rename one of them")
    for checked in method.parameters:
        if checked.is_params and not (isinstance(checked.type, cs.ArrayOf) and checked.type.rank == 1):
            raise _invalid(checked.span, f"`params` cannot be `{checked.type}` here", "use an array of one dimension")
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


def require_not_withdrawn(method: Method, caller: Method | None, call: Span) -> None:
    """Refuses a call of a method marked `[Obsolete("why", true)]`, which only obsolete code may make."""
    arguments = attributes.arguments_of(find_attribute(method.declaration, "Obsolete"))
    if len(arguments) < 2 or arguments[1].span.text != "true" or caller is None or caller.enclosing:
        return
    around = [caller.declaration, *[owner.definition.declaration for owner in caller.site.owners()]]
    if not any(find_attribute(declaration, "Obsolete") for declaration in around):
        message = f"`{method.shown_name}` is obsolete, and may not be called"
        raise CSharpCode.INACCESSIBLE.refusal(call, message, f"its author says {arguments[0].span.text}")
