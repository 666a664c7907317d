"""Lowers a call: finds the method, and passes the receiver and the arguments in the order of the parameters.

Scale(y: 2, x: 1)    becomes    Scale(1, 2, 0), given `Scale(int x, int y, int z = 0)`
"""

from dataclasses import replace
from itertools import product

from translator.frontend.csharp import attributes, catalog, declarations, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.context import Context, Scope
from translator.frontend.csharp.check.overloads import Match
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import NOTHING, Access, Argument, MethodGroup, Value, untyped
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Member, Namespace, built_in_or, own_members
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import PointerType
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

from . import (
    arrays,
    assignments,
    conversions,
    expressions,
    inlining,
    lambdas,
    names,
    overloads,
    references,
    specials,
    spelling,
)


def invocation(context: Context, node: syntax.Invocation) -> Value:
    target, span = node.target, node.span
    spelling.note_arguments(context, node)
    if isinstance(target, syntax.Identifier):
        if local := local_function(context, target):
            types = context.compilation.resolver.types(target.type_arguments, context.site)
            return call_best(context, [local], None, arguments_of(context, node.arguments), span, types)
        if target.name == "nameof" and len(node.arguments) == 1:
            return context.compilation.statics.text(getattr(node.arguments[0].value, "name", ""), span)
    if _is_reference_equals(context, target) and len(node.arguments) == 2:
        return references.same_objects(context, "==", [argument.value for argument in node.arguments], span)
    group = names.callee(context, target)
    if isinstance(group, Value) and cs.is_delegate(group.type):
        group = MethodGroup("Invoke", own_members(group.type, "Invoke"), group, (), target.span)
    if not isinstance(group, MethodGroup):
        message = f"{refusals.quoted(target.span)} is not a method"
        raise CSharpCode.WRONG_KIND.refusal(target.span, message, "remove the parentheses")
    if special := specials.invocation(context, group, node):
        return special
    return call_group(context, group, arguments_of(context, node.arguments), span)


def local_function(context: Context, node: syntax.Expression) -> Method | None:
    if not isinstance(node, syntax.Identifier) or not isinstance(local := context.scope.find(node.name), Method):
        return None
    if "static" not in local.declaration.modifiers:
        context.require_capturable(node.name, node.span)
    return local


def _is_reference_equals(context: Context, target: syntax.Expression) -> bool:
    match target:
        case syntax.MemberAccess(_, owner, "ReferenceEquals"):
            return owner.span.text in ("object", "Object", "System.Object")
        case syntax.Identifier(_, "ReferenceEquals" as name):
            return not any(context.compilation.resolver.all_members(owner, name) for owner in context.site.owners())
    return False


def arguments_of(context: Context, written: list[syntax.Argument]) -> list[Argument]:
    return [Argument(_argument_value(context, item), item.name, item.modifier) for item in written]


def _argument_value(context: Context, argument: syntax.Argument) -> Value:
    node = argument.value
    if not argument.modifier:
        return expressions.loose(context, node, takes_methods=True)
    if argument.modifier == "out" and (declared := assignments.declaration_in(context, node)):
        name, type = declared
        if type:
            return context.declare_in_expression(name, type, node.span)
        return untyped(node.span, lambda _: True, lambda type: context.declare_in_expression(name, type, node.span))
    return assignments.variable(context, node, is_written=argument.modifier != "in")


def usable_methods(context: Context, members: list[Member]) -> list[Method]:
    """Returns the members' methods, except overloads whose signatures use a type that device code does not have."""
    methods, errors = [], []
    for member in members:
        if isinstance(member.declaration, syntax.MethodDeclaration):
            try:
                method = context.compilation.method(member)
                signature = overloads.with_unknowns(method) if method.type_parameters else method
                _ = signature.parameters, signature.result
                methods.append(method)
            except TranslationError as error:
                if catalog.find_attribute(member.declaration, "OverloadResolutionPriority"):
                    raise  # It may outrank an overload that fits exactly.
                errors.append(error)
    methods = _without_announcements(methods)
    if errors and not methods and not members[0].declaration.name.startswith("operator "):
        raise errors[0]
    return methods


def _without_announcements(methods: list[Method]) -> list[Method]:
    """Drops the bodiless half of each partial method. Calls use its attributes and defaults, so those move."""
    halves = [method for method in methods if "partial" in method.declaration.modifiers]
    for announced, written in product(halves, halves):
        if written.written_body and not announced.written_body and _signature(announced) == _signature(written):
            methods = [method for method in methods if method is not announced]
            written.take_over(announced)
    return methods


def _signature(method: Method) -> list[tuple[cs.CsType, str]]:
    parameters = (overloads.with_unknowns(method) if method.type_parameters else method).parameters
    return [(parameter.type, parameter.passing) for parameter in parameters]


def call_group(context: Context, group: MethodGroup, arguments: list[Argument], span: Span) -> Value:
    receiver, types = group.receiver, group.type_arguments
    takes_both_kinds = receiver is not None and group.is_simple_name
    fitting = [item for item in group.members if takes_both_kinds or item.is_static == (receiver is None)]
    methods = usable_methods(context, fitting)
    if match := overloads.choose(context, methods, arguments, span, types):
        return apply(context, match, receiver if match.method.has_receiver else None, arguments, span)
    rejected: list[Method] = []
    if receiver and not group.is_simple_name:
        for members in context.compilation.resolver.extension_candidates(group.name, context.site):
            extensions = [item for item in usable_methods(context, members) if extends(context, item, receiver)]
            is_by_reference = any(extends_by_reference(item) for item in extensions)
            extended = [Argument(receiver, None, "ref" if is_by_reference else ""), *arguments]
            if match := overloads.choose(context, extensions, extended, span, types):
                if is_by_reference:
                    assignments.require_writable(receiver)
                return apply(context, match, None, extended, span)
            rejected += extensions
    if methods:
        raise overloads.no_match(context, methods, arguments, span, types)
    if group.members:
        raise names.wrong_receiver(group.members[0], group.span)
    assert receiver
    if rejected:
        raise overloads.no_match(context, list(dict.fromkeys(rejected)), [Argument(receiver), *arguments], span, types)
    spaces = [Namespace(space) for space in catalog.library_type_names()]
    for member in context.compilation.resolver.static_members([*spaces], group.name, context.site):
        if any(extends(context, method, receiver) for method in usable_methods(context, [member])):
            message = f"`{receiver.type}` has no method `{group.name}` here"
            help = f"add `using {member.owner.definition.namespace};`"
            raise CSharpCode.UNKNOWN_NAME.refusal(group.span, message, help)
    raise names.unknown_member(context, receiver.type, group.name, group.span)


def extends_by_reference(method: Method) -> bool:
    return method.written_parameters[0].modifiers & {"ref", "readonly"} == {"ref"}


def extends(context: Context, method: Method, receiver: Value) -> bool:
    """Whether the method is an extension method for this receiver. C# applies no numeric conversion to a receiver."""
    if not method.is_extension:
        return False
    if method.type_parameters:
        # Only the type's name is compared here. Type inference rejects any other mismatch.
        written = getattr(method.written_parameters[0].type, "name", None)
        is_type_parameter = written in method.type_parameters or cs.optional_of(receiver.type) is not None
        return is_type_parameter or not isinstance(receiver.type, cs.Named) or written == receiver.type.definition.name
    extended = method.parameters[0].type
    are_arrays = isinstance(extended, cs.ArrayOf) and not cs.is_inline_array(receiver.type)
    return extended == receiver.type or (are_arrays and conversions.converts(context, receiver, extended))


def call_best(
    context: Context,
    methods: list[Method],
    receiver: Value | None,
    arguments: list[Argument],
    span: Span,
    types: tuple[cs.CsType, ...] = (),
) -> Value:
    match = overloads.choose(context, methods, arguments, span, types)
    if match is None:
        raise overloads.no_match(context, methods, arguments, span, types)
    return apply(context, match, receiver, arguments, span)


def call(context: Context, method: Method, receiver: Value | None, arguments: list[Argument], span: Span) -> Value:
    return call_best(context, [method], receiver, arguments, span)


def apply(context: Context, match: Match, receiver: Value | None, arguments: list[Argument], span: Span) -> Value:
    method, steps = match.method, Steps()
    attributes.require_available(method.declaration, span)
    declarations.require_not_withdrawn(method, context.instance.method if context.instance else None, span)
    if is_compiled_away(context, method):
        return Value(cs.VOID, NOTHING, span)
    given = [
        item.value
        if item.passing and item.value.type is not cs.UNTYPED
        else conversions.implicit(context, item.value, type)
        for item, type in zip(arguments, match.types, strict=True)
    ]
    for value, position in zip(given, match.positions, strict=True):
        lambdas.christen(value, method.parameters[position].name)
    for index, (argument, position) in enumerate(zip(arguments, match.positions, strict=True)):
        if method.parameters[position].passing and argument.value.type == given[index].type:
            given[index] = argument.value
    # Named arguments are evaluated in the order written, and the `x` of `x.CompareTo(x++)` is read after them.
    is_read_late = receiver is not None and isinstance(receiver.type, cs.Primitive)
    if (is_read_late or match.positions != sorted(match.positions)) and not all_inert(given):
        receiver = receiver and hold_receiver(steps, receiver)
        for index, position in enumerate(match.positions):
            parameter = method.parameters[position]
            given[index] = (steps.locate if parameter.passing else steps.hold)(given[index], parameter.name)
    values = []
    for position, parameter in enumerate(method.parameters):
        own = [value for value, at in zip(given, match.positions, strict=True) if at == position]
        if match.is_expanded and parameter.is_params:
            values.append(arrays.from_values(context, parameter.type, own, span))
        elif own:
            values.append(_unshared(own[0]) if parameter.passing and own[0].access is Access.VALUE else own[0])
        else:
            written = method.written_parameters[position]
            assert written.default
            attributes.require_plain_default(written, span)
            values.append(_default_argument(context, method, written.default, parameter.type))
    return steps.then(_dispatch(context, method, receiver, values, span))


def _default_argument(context: Context, method: Method, written: syntax.Expression, type: cs.CsType) -> Value:
    at_declaration = Context(context.compilation, method.site, scope=Scope(method.enclosing, is_function=True))
    given = expressions.loose(at_declaration, written)
    value = conversions.implicit(at_declaration, given, type)
    is_constant = (given if cs.optional_of(type) else value).constant is not None or isinstance(value.expr, ir.Zero)
    if not is_constant and not method.is_library:
        message = f"the default value {refusals.quoted(written.span)} is not a constant"
        raise CSharpCode.NOT_CONSTANT.refusal(written.span, message, "use a literal, a `const` or `default`")
    return value


def hold_receiver(steps: Steps, receiver: Value, *, undisturbed: bool = False) -> Value:
    """Evaluates a receiver before the arguments. A struct variable is used in place, and a reference is read once."""
    is_in_place = receiver.access is not Access.VALUE and not cs.is_nullable(receiver.type)
    return (steps.locate if is_in_place else steps.hold)(receiver, "target", undisturbed=undisturbed)


def is_compiled_away(context: Context, method: Method) -> bool:
    """Whether C# drops the call and its arguments: for an inactive [Conditional], or a partial method with no body."""
    declaration = method.declaration
    if "partial" in declaration.modifiers and method.written_body is None:
        # One that states its access must have a body somewhere, which a source generator may write.
        return not declaration.modifiers & {"public", "internal", "protected", "private"}
    marks = catalog.find_attributes(declaration, "Conditional")
    if method.is_library or not marks:
        return False
    if method.result is not cs.VOID:
        message = "a `[Conditional]` method cannot return a value"
        raise CSharpCode.BAD_DECLARATION.refusal(method.span, message, "make it `void`")
    names = [name for mark in marks for name in attributes.arguments_of(mark)]
    symbols = [context.compilation.statics.string(name, method.site) for name in names]
    return context.site.imports.unit.symbols.isdisjoint(symbols)


def _unshared(value: Value) -> Value:
    """Makes a copy of the value, so that a callee which takes it by reference cannot change the original."""
    if not ir.is_place(value.expr):
        return value
    return replace(value, expr=ir.Convert(value.expr.type, value.expr, span=value.span))


def _dispatch(context: Context, method: Method, receiver: Value | None, values: list[Value], span: Span) -> Value:
    if receiver and cs.is_delegate(receiver.type):
        method, receiver = lambdas.target_of(receiver), None
    declaration = method.declaration
    if attributes.library_mark(declaration, "Special") is not None:
        return specials.call(context, method, receiver, values, span)
    if inlined := inlining.inline(context, method, receiver, values, span):
        return inlined
    if receiver and cs.is_object(receiver.type) and declaration.modifiers & {"virtual", "override", "abstract"}:
        message = f"`{method.shown_name}` is virtual, and the device does not know an object's class"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "remove `virtual`, or switch on a field")
    method = lambdas.specialised(method, values)
    operands = [value.expr for value in values if not cs.is_thread(value.type) and not value.target]
    if receiver and not cs.is_thread(receiver.type):
        operands.insert(0, _receiver_operand(method, receiver))
    if row := attributes.library_mark(declaration, "Intrinsic"):
        return Value(method.result, build.intrinsic(row[0], *operands, span=span), span)
    this: cs.CsType | None = None
    if receiver:
        this = receiver.type if cs.is_object(receiver.type) else built_in_or(method.owner)
    instance = context.compilation.instance(method, this, span)
    if context.instance:
        context.instance.callees.setdefault(instance, span)
    expression: ir.Expr = ir.Call(instance.function.result, instance.function, tuple(operands), span=span)
    if method.returns_reference:
        access = Access.READ_ONLY if "readonly" in declaration.modifiers else Access.WRITABLE
        return Value(method.result, names.dereference(expression), span, access=access)
    if method.is_constructor and cs.is_object(method.result):
        expression = new_object(expression)
    return Value(method.result, expression, span)


def new_object(contents: ir.Expr) -> ir.Expr:
    return ir.Allocate(PointerType(contents.type), ir.Space.LOCAL, (), (contents,), span=contents.span)


def _receiver_operand(method: Method, receiver: Value) -> ir.Expr:
    if cs.is_object(receiver.type):
        return names.dereference(receiver.expr)
    is_struct = isinstance(receiver.type, cs.Named)
    is_harmless = "readonly" in method.declaration.modifiers or method.owner.definition.has_modifier("readonly")
    needs_copy = is_struct and receiver.access in (Access.VALUE, Access.READ_ONLY) and not is_harmless
    return _unshared(receiver).expr if needs_copy else receiver.expr
