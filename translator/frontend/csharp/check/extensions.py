"""Finds the properties, static members and operators that `extension` blocks give a type.

    x.Square    becomes    get_Square(x)

They are static methods by now (extension_blocks.py). A block's instance methods need nothing from here.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from translator.frontend.csharp import extension_blocks
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import assignments, calls, conversions, overloads
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Argument, MethodGroup, Property, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.resolver import Member
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode


def _candidates(context: Context, names: list[str], *, is_static: bool) -> Iterator[list[Member]]:
    """The methods of these names that stand for members of blocks, in the groups that C# tries one after another."""
    for groups in zip(
        *[context.compilation.resolver.extension_candidates(name, context.site) for name in names], strict=True
    ):
        members = [member for group in groups for member in group if getattr(member.declaration, "extension", None)]
        yield [member for member in members if ("static" in _origin(member)[1].modifiers) == is_static]


def _origin(member: Member) -> tuple[syntax.TypeDeclaration, syntax.Declaration]:
    assert isinstance(member.declaration, syntax.MethodDeclaration) and member.declaration.extension
    return member.declaration.extension


def _best_block(
    context: Context, members: list[Member], receiver: Value, span: Span
) -> tuple[list[Member], Argument, tuple[cs.CsType, ...]] | None:
    """Chooses a block by its receiver. Returns its members, the receiver as an argument, and its type arguments."""
    by_receiver: dict[syntax.Declaration, list[Member]] = {}
    signatures = []
    for block in dict.fromkeys(_origin(member)[0] for member in members):
        own = by_receiver[block] = [member for member in members if _origin(member)[0] is block]
        parameter = replace(extension_blocks.receiver_of(block), modifiers=frozenset({"this"}))
        parts = (block, [parameter], None, None, block.type_parameters)
        signatures.append(Method(context.compilation.resolver, "extension", own[0].site, *parts))
    fitting = [signature for signature in signatures if calls.extends(context, signature, receiver)]
    match = overloads.choose(context, fitting, [Argument(receiver)], span)
    if match is None:
        return None
    own = by_receiver[match.method.declaration]
    is_by_reference = extension_blocks.receiver_of(_origin(own[0])[0]).modifiers & {"ref", "readonly"} == {"ref"}
    types = tuple(type for _, type in match.method.site.type_arguments)
    return own, Argument(receiver, None, "ref" if is_by_reference else ""), types


def _property(
    context: Context, members: list[Member], indices: list[Argument], types: tuple[cs.CsType, ...], span: Span
) -> Property:
    methods = [context.compilation.method(member) for member in members]
    accessors = {method.name[:3]: method.instantiate(types) if types else method for method in methods}
    return Property(members[0]._replace(declaration=_origin(members[0])[1]), None, indices, span, accessors)


def instance_property(context: Context, receiver: Value, name: str, span: Span) -> Property | None:
    for members in _candidates(context, [f"get_{name}", f"set_{name}"], is_static=False):
        if found := _best_block(context, members, receiver, span):
            own, argument, types = found
            if argument.passing:
                assignments.require_writable(receiver)
            return _property(context, own, [argument], types, span)
    return None


def static_member(
    context: Context, type: cs.CsType, name: str, own_types: tuple[cs.CsType, ...], span: Span
) -> Property | MethodGroup | None:
    scopes = []
    for members in _candidates(context, [name, f"get_{name}", f"set_{name}"], is_static=True):
        blocks = [[member] for member in members]
        scopes.append(
            [found for own in blocks if (found := _best_block(context, own, conversions.of_type(type), span))]
        )
    fitting = [found for scope in scopes for found in scope]
    if not fitting:
        return None
    members, types = [own[0] for own, _, _ in fitting], fitting[0][2]
    if len({_origin(member)[0] for member in members}) > 1 and (
        any(t for _, _, t in fitting) or sum(map(bool, scopes)) > 1
    ):
        message = f"`{name}` is declared for `{type}` in several `extension` blocks"
        raise CSharpCode.AMBIGUOUS.refusal(span, message, "call it through the class that declares it")
    if members[0].declaration.name == name:
        return MethodGroup(name, members, None, (*types, *own_types), span)
    return _property(context, members, [], types, span)


def type_of(target: Property) -> cs.CsType:
    assert target.accessors
    return target.accessors["get"].result if "get" in target.accessors else target.accessors["set"].parameters[-1].type


def require_settable(target: Property) -> None:
    """C# reads such a receiver again after the value that it stores, and a copy of it would be read before."""
    for receiver in target.indices if target.accessors else ():
        if not receiver.passing and not cs.is_nullable(receiver.value.type):
            message = f"setting {quoted(target.span)} would give the setter only a copy of its `{receiver.value.type}`"
            raise CSharpCode.UNSUPPORTED.refusal(target.span, message, "declare the block as `extension(ref ...)`")


def operator(context: Context, op: str, operands: list[Value], span: Span) -> Value | None:
    """An operator of a block, which C# looks for only when the operands have no other."""
    in_place = _candidates(context, [f"operator {op}=", f"operator {op}"], is_static=False)
    for members in [*in_place, *_candidates(context, [f"operator checked {op}"], is_static=True)]:
        for member in members:
            message = f"`{member.declaration.name}`, in this form, is not supported in device code"
            raise CSharpCode.UNSUPPORTED.refusal(member.declaration.span, message, "declare only the static operator")
    arguments = [Argument(operand) for operand in operands]
    for members in _candidates(context, [f"operator {op}"], is_static=True):
        typed = [operand for operand in operands if operand.type is not cs.UNTYPED]
        own = [member for member in members if any(_best_block(context, [member], one, span) for one in typed)]
        if match := overloads.choose(context, calls.usable_methods(context, own), arguments, span):
            return calls.apply(context, match, None, arguments, span)
    return None
