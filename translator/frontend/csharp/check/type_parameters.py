"""Gives a value whose type is a type parameter the meaning that C# gives it, which depends on the constraints alone.

    bool Same<T>(T a, T b) where T : class => a == b;    compares references, even if the class has an `operator ==`

The checker sees only the type that `T` stands for. So where that could mislead it, it asks how the source spells the
value's type. If even that is not known, the code is refused.
"""

from __future__ import annotations

import re

from translator.frontend.csharp import constraints
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import literals, references
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.spelling import written_type
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.resolver import Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_WITH_EQUALITY = re.compile(
    r"I(?:Number|Binary|Signed|Unsigned|Floating|(?:Equality|Comparison)Operators|\w+Functions)"
)
"""The interfaces of .NET's generic maths that declare `==`."""
_MEMBERS_OF_OBJECT = ("Equals", "GetHashCode", "GetType", "ToString")


def may_be_parameter(context: Context, type: cs.CsType) -> bool:
    return not context.site.source.is_library and type in context.site.variable_types()


def equality(context: Context, node: syntax.Binary, left: Value, right: Value) -> Value | None:
    """Lowers `==` or `!=` on a type parameter. Returns None if the actual type's operator is the right one."""
    sides = [(side, value) for side, value in ((node.left, left), (node.right, right)) if value.type is not cs.UNTYPED]
    is_null_test = any(
        isinstance(side, syntax.KeywordExpression) and side.keyword == "null" for side in (node.left, node.right)
    )
    for side, value in sides:
        if not may_be_parameter(context, value.type) or cs.optional_of(value.type):
            continue
        written = written_type(context, side)
        if written is None and (
            _overloads_equality(context, value.type) or (value.type == cs.STRING and not is_null_test)
        ):
            raise _unknown_spelling(value)
        name = _parameter_name(context.site, written)
        is_open = name is not None and not _constraints_give_equality(context, name, value)
        if is_null_test and not cs.is_nullable(value.type) and (is_open or written is None):
            steps = Steps()
            steps.run(value.expr)
            never = literals.constant(node.op == "!=", cs.BOOL, node.span)
            return steps.then(Value(cs.BOOL, never.expr, node.span))
        if name is None or not is_open:
            continue
        if not is_null_test and "class" not in _all_bounds(context.site, name) and not _bound_types(context.site, name):
            message = f"`{node.op}` cannot be applied to `{name}`, which may be any type"
            raise CSharpCode.NO_OPERATOR.refusal(node.span, message, "call `Equals`, or constrain the type parameter")
        if value.type == cs.STRING and not is_null_test:
            message = f"`{node.op}` on `{name}` compares references, and a string has no identity on the device"
            raise CSharpCode.UNSUPPORTED.refusal(node.span, message, "compare the strings outside generic code")
        if cs.is_nullable(value.type):
            return references.same(context, node.op, left, right, node.span)
    return None


def require_operator(context: Context, node: syntax.Binary, left: Value, right: Value) -> None:
    """Refuses arithmetic and ordering on a type parameter whose constraints declare no operators."""
    for side, value in ((node.left, left), (node.right, right)):
        if node.op == "??" or not may_be_parameter(context, value.type):
            continue
        name = _parameter_name(context.site, written_type(context, side))
        bounds = [getattr(bound, "name", "") for bound in _bound_types(context.site, name)] if name else []
        if name and set(bounds) <= {"IComparable", "IEquatable"}:
            message = f"`{node.op}` cannot be applied to `{name}`, whose constraints declare no such operator"
            raise CSharpCode.NO_OPERATOR.refusal(node.span, message, f"add `where {name} : INumber<{name}>`")


def require_constructor(context: Context, node: syntax.ObjectCreation) -> None:
    name = None if context.site.source.is_library else _parameter_name(context.site, node.type)
    if name and (node.arguments or {"new", "struct", "unmanaged"}.isdisjoint(_all_bounds(context.site, name))):
        message = f"`new {name}` takes no arguments, and needs a constraint that allows it"
        raise CSharpCode.BAD_ARGUMENTS.refusal(node.span, message, f"write `new {name}()`, with `where {name} : new()`")


def require_plain_equality(context: Context, value: Value) -> None:
    """Refuses an element of a compared tuple whose `==` depends on whether its type is a type parameter."""
    if may_be_parameter(context, value.type) and (value.type == cs.STRING or _overloads_equality(context, value.type)):
        message = f"in generic code, tuples that hold a `{value.type}` cannot be compared"
        raise CSharpCode.UNSUPPORTED.refusal(value.span, message, "compare the elements one by one")


def _overloads_equality(context: Context, type: cs.CsType) -> bool:
    return cs.is_object(type) and bool(context.compilation.resolver.all_members(type, "operator =="))


def _constraints_give_equality(context: Context, name: str, value: Value) -> bool:
    resolver = context.compilation.resolver
    for written in _bound_types(context.site, name):
        bound = constraints.declared_type(resolver, written, context.site)
        interfaces = [written, *(bound.definition.declaration.bases if bound else ())]
        if bound and resolver.all_members(bound, "operator =="):
            if bound.definition.kind == "class" and bound != value.type:
                raise references.inherited_operator("==", value.type, bound, value.span)
            return True
        is_on_class = bound is not None and bound.definition.kind == "class"
        if not is_on_class and any(_WITH_EQUALITY.match(getattr(item, "name", "")) for item in interfaces):
            return True
    return False


def require_same_member(context: Context, node: syntax.MemberAccess, value: Value) -> None:
    """Refuses a member of the actual type that C#, which sees only the constraints, would not choose."""
    if not may_be_parameter(context, value.type):
        return
    members = context.compilation.resolver.all_members(value.type, node.name)
    written = written_type(context, node.target)
    name = _parameter_name(context.site, written)
    if not members or (written and name is None):
        return
    is_bare = name is not None and not _bound_types(context.site, name)
    if is_bare and node.name not in _MEMBERS_OF_OBJECT:
        message = f"the type parameter `{name}` has no member `{node.name}`"
        help = f"declare it in an interface, and add `where {name} :` with that interface"
        raise CSharpCode.UNKNOWN_NAME.refusal(node.name_span, message, help)
    owner = members[0].owner.definition
    overrides = any("override" in member.declaration.modifiers for member in members)
    if owner.is_library or overrides:
        return
    if is_bare and not owner.has_modifier("record"):
        message = f"on `{name}`, C# calls the `{node.name}` of `object`, and not the one that `{value.type}` declares"
        raise CSharpCode.UNSUPPORTED.refusal(node.name_span, message, "constrain the type to an interface that has it")
    bounds = _bound_types(context.site, name) if name else []
    is_exact = any(
        constraints.declared_type(context.compilation.resolver, b, context.site) == members[0].owner for b in bounds
    )
    if members[0].owner != members[-1].owner and not is_exact:
        message = f"in generic code, `{node.name}` could be that of `{members[0].owner}` or of `{members[-1].owner}`"
        raise CSharpCode.AMBIGUOUS.refusal(node.name_span, message, "rename one of them")


def _unknown_spelling(value: Value) -> TranslationError:
    message = f"`==` depends on whether {quoted(value.span)} has the type `{value.type}` or a type parameter"
    return CSharpCode.AMBIGUOUS.refusal(value.span, message, "store it in a local whose type is written out")


def _parameter_name(site: Site, written: syntax.TypeSyntax | None) -> str | None:
    while isinstance(written, syntax.NullableType):
        written = written.inner
    return site.parameter_named(written)


def _all_bounds(site: Site, name: str, seen: tuple[str, ...] = ()) -> list[syntax.TypeSyntax | str]:
    bounds = site.bounds_of(name)
    others = [None if isinstance(bound, str) else _parameter_name(site, bound) for bound in bounds]
    seen = (*seen, name)
    return bounds + [
        bound for other in others if other and other not in seen for bound in _all_bounds(site, other, seen)
    ]


def _bound_types(site: Site, name: str) -> list[syntax.TypeSyntax]:
    """The types that constrain a type parameter. Given `T : U`, those of `U` stand in for `U`."""
    types = [bound for bound in _all_bounds(site, name) if not isinstance(bound, str)]
    return [type for type in types if _parameter_name(site, type) is None]
