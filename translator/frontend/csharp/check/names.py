"""Works out what a simple name or a member access `a.b` means: a value, a property, methods, a type or a namespace."""

from dataclasses import replace
from difflib import get_close_matches

from translator.frontend.csharp import attributes
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    advice,
    arrays,
    calls,
    expressions,
    extensions,
    inline_arrays,
    overloads,
    steps,
    tuples,
    type_parameters,
)
from translator.frontend.csharp.check.context import Context, Undeclared
from translator.frontend.csharp.check.values import NOTHING, Access, Argument, Bound, MethodGroup, Property, Value
from translator.frontend.csharp.lowering import is_automatic
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.refusals import AlreadyReported
from translator.frontend.csharp.resolver import (
    Member,
    Namespace,
    UnknownType,
    extern_alias_help,
    member_holder,
    own_members,
)
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.types import CsType
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import Field, PointerType, StructType
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError


def identifier(context: Context, node: syntax.Identifier) -> Bound:
    name, span, site = node.name, node.span, context.site
    local = context.scope.find(name)
    if isinstance(local, Value) and (local.span.start <= span.start or site.source.is_library):
        if local.constant is None:
            is_reference = isinstance(local.expr, ir.Name) and local.expr.variable.by_reference
            context.require_capturable(name, span, is_reference=is_reference or cs.is_stack_only(local.type))
        expression = local.expr
        if isinstance(expression, ir.Name):
            expression = ir.Name(expression.type, expression.variable, span=span)
        return Value(local.type, expression, span, local.constant, local.access, target=local.target)
    if isinstance(local, Method):
        raise CSharpCode.WRONG_KIND.refusal(span, f"`{name}` is a method, not a value", "call it")
    if local:
        if local.span.start > span.start or (isinstance(local, Undeclared) and not context.refused):
            raise CSharpCode.UNKNOWN_NAME.refusal(span, f"`{name}` is used before it is declared", "declare it first")
        raise AlreadyReported
    resolver = context.compilation.resolver
    types = resolver.types(node.type_arguments, site)
    for owner in (None, *site.owners()):
        if owner and (members := resolver.members(owner, name, site)):
            if _is_field_keyword(context, span):
                context.diagnostics.append(advice.field_is_a_keyword(span))
            this = context.this if owner is site.owner else None
            return _member(context, members, this and replace(this, span=span), types, span, is_simple_name=True)
        if found := resolver.type_in(owner, name, types, site):
            return found
    outer = resolver.global_name(name, types, site, span)
    if (not outer or cs.is_late_arrival(outer)) and (members := resolver.statically_imported(name, site)):
        return _member(context, members, None, types, span)
    if outer:
        return outer
    if _is_field_keyword(context, span):
        message = "the keyword `field` is not supported in device code"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "declare a field for the property, and use that")
    raise _unknown_name(context, name, span)


def _is_field_keyword(context: Context, name: Span) -> bool:
    """Whether C# 14 takes this name for the storage of a property. It does not in an indexer, or after `@`."""
    holder = context.instance.method.declaration if context.instance else None
    return isinstance(holder, syntax.PropertyDeclaration) and not holder.parameters and name.text == "field"


def callee(context: Context, node: syntax.Expression) -> Bound:
    if isinstance(node, syntax.MemberAccess):
        return member_access(context, node, is_called=True)
    return expressions.bind(context, node)


def member_access(context: Context, node: syntax.MemberAccess, *, is_called: bool = False) -> Bound:
    resolver, site, name, span = context.compilation.resolver, context.site, node.name, node.span
    types = resolver.types(node.type_arguments, site)
    try:
        target = _namesake_type(context, node) or expressions.bind(context, node.target)
    except UnknownType as unknown:
        if unknown.diagnostics[0].span != node.target.span:
            raise
        raise resolver.unknown_type(span.text, span) from None
    if isinstance(target, Namespace | CsType):
        if isinstance(target, cs.Named):
            attributes.require_available(target.definition.declaration, node.target.span)
        if isinstance(target, CsType) and (members := resolver.members(target, name, site)):
            return _member(context, members, None, types, span)
        if found := resolver.inside(target, name, types, site, span):
            return found
        if isinstance(target, Namespace):
            raise resolver.unknown_type(span.text, span)
        if extended := extensions.static_member(context, target, name, types, span):
            return extended
        raise unknown_member(context, target, name, node.name_span)
    value = expressions.require_type(expressions.as_value(context, target, node.target.span))
    type_parameters.require_same_member(context, node, value)
    if is_called:
        members = [item for item in _instance_members(context, value.type, name) if _is_method(item)]
        return MethodGroup(name, members, value, types, node.name_span)
    return member_of(context, value, name, span, node.name_span)


def member_of(context: Context, value: Value, name: str, span: Span, name_span: Span) -> Bound:
    if built_in := tuples.member(context, value, name, span) or arrays.member(value, name, span):
        return built_in
    members = _instance_members(context, value.type, name)
    if not members:
        if extended := extensions.instance_property(context, value, name, span):
            return extended
        raise unknown_member(context, value.type, name, name_span)
    if members[0].is_static:
        raise wrong_receiver(members[0], name_span)
    return _member(context, members, value, (), span)


def _instance_members(context: Context, type: CsType, name: str) -> list[Member]:
    """Finds a value's members. Generic code calls through interfaces, so an explicit `IShape.Area` wins."""
    if isinstance(type, cs.Named) and type in context.site.variable_types():
        explicit = [other for other in type.definition.members if other.endswith(f".{name}")]
        if explicit:
            return [member for other in explicit for member in own_members(type, other)]
    return context.compilation.resolver.members(type, name, context.site)


def _is_method(member: Member) -> bool:
    return isinstance(member.declaration, syntax.MethodDeclaration)


def _namesake_type(context: Context, node: syntax.MemberAccess) -> CsType | None:
    """Handles a variable named after its type: given a field `Light Light`, `Light.Red` means the type's member."""
    target, resolver, site = node.target, context.compilation.resolver, context.site
    if not isinstance(target, syntax.Identifier) or target.type_arguments:
        return None
    local = context.scope.find(target.name)
    if local:
        is_namesake = isinstance(local, Value) and isinstance(local.type, cs.Named) and str(local.type) == target.name
    else:
        fields = [item.declaration for owner in site.owners() for item in resolver.members(owner, target.name, site)]
        is_namesake = bool(fields) and getattr(getattr(fields[0], "type", None), "name", None) == target.name
    type = resolver.simple_name(target.name, (), site, target.span) if is_namesake else None
    if isinstance(type, CsType) and all(member.is_static for member in resolver.members(type, node.name, site)):
        return type
    return None


def _member(
    context: Context,
    members: list[Member],
    receiver: Value | None,
    types: tuple[CsType, ...],
    span: Span,
    *,
    is_simple_name: bool = False,
) -> Bound:
    member = members[0]
    declaration = member.declaration
    if _is_method(member):
        return MethodGroup(declaration.name, members, receiver, types, span, is_simple_name)
    attributes.require_available(declaration, span)
    is_computed = isinstance(declaration, syntax.PropertyDeclaration) and not is_automatic(declaration)
    if member.is_static:
        return Property(member, None, [], span) if is_computed else context.compilation.statics.value(member, span)
    if receiver is None:
        raise wrong_receiver(member, span)
    if isinstance(declaration, syntax.PropertyDeclaration):
        return Property(member, receiver, [], span)
    return stored_member(context, member, receiver, span)


def stored_member(context: Context, member: Member, receiver: Value, span: Span) -> Value:
    """A field, or the storage of an automatic property."""
    lowering, declaration = context.compilation.lowering, member.declaration
    type = lowering.member_type(member)
    if cs.is_thread(type):
        return Value(type, NOTHING, span, access=Access.WRITABLE)
    assert isinstance(receiver.type, cs.Named)
    field = lowering.field(receiver.type, member, span)
    is_object = cs.is_object(receiver.type)
    struct = dereference(receiver.expr) if is_object else receiver.expr
    access = Access.WRITABLE if is_object else receiver.access
    if field.inline_length is not None and cs.is_inline_array(receiver.type):
        before = steps.Steps()
        first = build.element(inline_arrays.as_span(context, before, receiver).expr, build.literal(0), span=span)
        is_fixed = "readonly" in declaration.modifiers and access is Access.WRITABLE
        return before.then(Value(type, first, span, access=Access.READ_ONLY if is_fixed else access))
    if field.inline_length is not None:
        if not ir.is_place(struct):
            message = f"`{field.name}` lies in a temporary"
            raise CSharpCode.NOT_ASSIGNABLE.refusal(span, message, "store the struct in a local")
        buffer = ir.Member(field.type, struct, field, span=span)
        if "fixed" in declaration.modifiers:
            pointer = cs.PointerTo(type)
            return Value(pointer, ir.DataPointer(context.lower(pointer, span), buffer, span=span), span)
        return Value(type, buffer, span)
    if "readonly" in declaration.modifiers and access is not Access.VALUE and not is_constructing(context, receiver):
        access = Access.READ_ONLY
    return Value(type, select_field(struct, field, span), span, access=access)


def is_constructing(context: Context, receiver: Value) -> bool:
    """Whether `receiver` is the `this` of a constructor."""
    is_constructor = context.instance is not None and context.instance.method.is_constructor
    return is_constructor and context.this is not None and receiver.expr is context.this.expr


def select_field(struct: ir.Expr, field: Field, span: Span) -> ir.Expr:
    assert isinstance(struct.type, StructType)
    if isinstance(struct, ir.MakeStruct) and steps.is_inert(struct):
        return replace(struct.values[struct.type.fields.index(field)], span=span)
    return ir.Member(field.type, struct, field, span=span)


def dereference(pointer: ir.Expr) -> ir.Expr:
    assert isinstance(pointer.type, PointerType)
    if isinstance(pointer, ir.AddressOf):
        return pointer.place
    return ir.Deref(pointer.type.target, pointer, span=pointer.span)


def accessor(context: Context, target: Property, *keywords: str) -> Method | None:
    if target.accessors:
        return next((target.accessors[keyword] for keyword in keywords if keyword in target.accessors), None)
    declaration = target.member.declaration
    assert isinstance(declaration, syntax.PropertyDeclaration)
    for found in declaration.accessors:
        restricted = target.member._replace(declaration=replace(declaration, modifiers=found.modifiers))
        is_visible = not found.modifiers - {"readonly"} or context.compilation.resolver.is_accessible(
            restricted, context.site
        )
        if found.keyword in keywords and is_visible:
            return context.compilation.method(target.member, found)
    return None


def read_property(context: Context, target: Property) -> Value:
    getter = accessor(context, target, "get")
    if getter is None:
        message = f"`{target.member.declaration.name}` cannot be read"
        raise CSharpCode.INACCESSIBLE.refusal(target.span, message, "give it an accessible `get`")
    if target.receiver and is_automatic(target.member.declaration):
        return stored_member(context, target.member, target.receiver, target.span).read()
    return calls.call(context, getter, target.receiver, target.indices, target.span)


def indexer(context: Context, receiver: Value, indices: list[Argument], span: Span) -> Property | None:
    members = context.compilation.resolver.members(receiver.type, "this[]", context.site)
    candidates = {}
    for member in members:
        assert isinstance(member.declaration, syntax.PropertyDeclaration)
        signature = syntax.Accessor(span, "get", frozenset(), None)
        candidates[Method.of_accessor(context.compilation.resolver, member, signature)] = member
    if not candidates:
        return None
    match = overloads.choose(context, list(candidates), indices, span)
    if match is None:
        raise overloads.no_match(context, list(candidates), indices, span)
    return Property(candidates[match.method], receiver, indices, span)


def wrong_receiver(member: Member, span: Span) -> TranslationError:
    name, owner = member.declaration.name, member.owner
    if member.is_static:
        return CSharpCode.WRONG_KIND.refusal(span, f"`{name}` is static", f"write `{owner}.{name}`")
    help = "make it `static`, or pass it as an argument"
    message = f"`{name}` belongs to an instance of `{owner}`, and there is none here"
    return CSharpCode.WRONG_KIND.refusal(span, message, help)


def _suggestion(name: str, known: list[str]) -> str:
    close = [other for other in known if other.lower() == name.lower()] or get_close_matches(name, known, 1, 0.7)
    return f"did you mean `{close[0]}`?" if close else ""


def _member_names(context: Context, type: CsType) -> list[str]:
    holder = member_holder(type)
    lineage = context.compilation.resolver.lineage(holder) if holder else []
    return [name for owner in lineage for name in owner.definition.members if own_members(owner, name)]


def unknown_member(context: Context, type: CsType, name: str, span: Span) -> TranslationError:
    resolver = context.compilation.resolver
    if resolver.all_members(type, name) and not resolver.members(type, name, context.site):
        return CSharpCode.INACCESSIBLE.refusal(span, f"`{type}.{name}` is not accessible here", "make it `public`")
    if isinstance(type, cs.Named):
        type.definition.require_whole()
    known = _member_names(context, type) + (list(arrays.MEMBERS) if isinstance(type, cs.ArrayOf) else [])
    if name in known:
        help = "write a method with parentheses and its arguments, and a field or a property without"
        return CSharpCode.WRONG_KIND.refusal(span, f"`{name}` of `{type}` cannot be used this way", help)
    if isinstance(type, cs.ArrayOf) and name in ("Clone", "ToArray", "ToList"):
        help = "a GPU has no heap; make an array of a constant size, and use `Array.Copy`"
        return CSharpCode.UNSUPPORTED.refusal(span, f"`{name}` is not supported in device code", help)
    is_users = isinstance(type, cs.Named) and not type.definition.is_library
    help = advice.for_thread_member(name) if cs.is_thread(type) else ""
    help = (
        help
        or _suggestion(name, known)
        or ("check its spelling" if is_users else "the manual lists the device library")
    )
    where = "" if is_users else " in device code"
    return CSharpCode.UNKNOWN_NAME.refusal(span, f"`{type}` has no member `{name}`{where}", help)


def _unknown_name(context: Context, name: str, span: Span) -> TranslationError:
    if any(name in skipped.text and skipped.end <= span.start for skipped in context.refused):
        return AlreadyReported()
    for owner in context.site.owners():
        owner.definition.require_whole()
        if context.compilation.resolver.all_members(owner, name):
            return unknown_member(context, owner, name, span)
    known = [local for scope in context.scope.within_function() for local in scope.names]
    known += [member for owner in context.site.owners() for member in _member_names(context, owner)]
    help = (
        extern_alias_help(name, span)
        or context.compilation.resolver.missing_using(name)
        or advice.for_cuda_name(context, name)
        or _suggestion(name, known)
        or "declare it, or add the file that does; of .NET, kernels can use only the device library"
    )
    return CSharpCode.UNKNOWN_NAME.refusal(span, f"the name `{name}` does not exist in device code", help)
