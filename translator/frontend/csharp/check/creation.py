"""Lowers `new` of a struct or a class, object initialisers and `with`.

p with { X = 1 }    becomes    value = p; value.X = 1; and then `value`
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from translator.frontend.csharp import primary_constructors
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import find_attribute
from translator.frontend.csharp.check import (
    arrays,
    assignments,
    calls,
    conversions,
    expressions,
    names,
    tuples,
    type_parameters,
)
from translator.frontend.csharp.check.context import Context, Local, Scope
from translator.frontend.csharp.check.steps import Steps, is_inert
from translator.frontend.csharp.check.values import NOTHING, Argument, Property, Value, untyped
from translator.frontend.csharp.methods import CONSTRUCTOR
from translator.frontend.csharp.resolver import Member, Site, member_holder, own_members
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_arguments, parse_expression
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import Field, StructType
from translator.support.codes.csharp import CSharpCode


def object_creation(context: Context, node: syntax.ObjectCreation) -> Value:
    def create(type: cs.CsType) -> Value:
        if cs.is_delegate(type) and len(node.arguments) == 1:
            return expressions.typed(context, node.arguments[0].value, type)
        context.compilation.lowering.stored(type, node.span)
        type_parameters.require_constructor(context, node)
        if isinstance(type, cs.Named) and type.definition.has_modifier("abstract"):
            message = f"`{type}` is abstract, so it cannot be made"
            raise CSharpCode.WRONG_KIND.refusal(node.span, message, "make an object of a class that derives from it")
        made = construct(context, type, calls.arguments_of(context, node.arguments), node.span)
        _require_required_members(context, type, made, node)
        return initialized(context, made, node.initializer, is_copy=False) if node.initializer else made

    def create_for(target: cs.CsType) -> Value:
        return conversions.implicit(context, create(cs.optional_of(target) or target), target)

    return create(context.resolve(node.type)) if node.type else untyped(node.span, lambda _: True, create_for)


def _require_required_members(context: Context, type: cs.CsType, made: Value, node: syntax.ObjectCreation) -> None:
    if not isinstance(type, cs.Named):
        return
    contents = made.expr.values[0] if isinstance(made.expr, ir.Allocate) else made.expr
    while isinstance(contents, ir.Sequence):
        contents = contents.value.values[0] if isinstance(contents.value, ir.Allocate) else contents.value
    if isinstance(contents, ir.Call):
        constructor = context.compilation.instances[contents.function].method
        if find_attribute(constructor.declaration, "SetsRequiredMembers"):
            return
    items = node.initializer.items if node.initializer else []
    given = {getattr(item.target, "name", None) for item in items if isinstance(item, syntax.Assignment)}
    for owner in context.compilation.resolver.lineage(type):
        for member, _ in owner.definition.declarations:
            if "required" in member.modifiers and member.name not in given:
                message = f"the required member `{member.name}` of `{type}` is not set"
                raise CSharpCode.BAD_INITIALIZER.refusal(node.span, message, f"add `{{ {member.name} = ... }}`")


def construct(context: Context, type: cs.CsType, arguments: list[Argument], span: Span) -> Value:
    is_positional = not any(item.name for item in arguments)
    if isinstance(type, cs.TupleOf) and len(arguments) == len(type.elements) and is_positional:
        pairs = zip(arguments, type.elements, strict=True)
        parts = [conversions.implicit(context, item.value, to) for item, to in pairs]
        return replace(tuples.make(context, type, parts, span), parts=None)
    if isinstance(type, cs.ArrayOf) and type.is_span and arguments:
        return arrays.new_span(context, type, [argument.value for argument in arguments], span)
    holder = member_holder(type)
    members = [member for member in own_members(holder, CONSTRUCTOR) if not member.is_static] if holder else []
    methods = calls.usable_methods(context, members)
    # A struct's `new S()` calls only a constructor that has no parameters at all.
    is_default = not methods if cs.is_object(type) else all(method.written_parameters for method in methods)
    if methods and (arguments or not is_default):
        visible = [member for member in members if context.compilation.resolver.is_accessible(member, context.site)]
        if not visible:
            message = f"the constructor of `{type}` is not accessible here"
            raise CSharpCode.INACCESSIBLE.refusal(span, message, "make it `public`")
        return calls.call_best(context, calls.usable_methods(context, visible), None, arguments, span)
    if arguments:
        message = f"`{type}` has no constructor that takes arguments in device code"
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, message, "set its fields with an initialiser")
    if not cs.is_object(type):
        return expressions.default_value(context, type, span)
    return Value(type, calls.new_object(initial_state(context, type, span)), span)


def initial_state(
    context: Context, type: cs.Named, span: Span, *, is_own: bool = False, to_base: syntax.Deferred | None = None
) -> ir.Expr:
    """Returns the struct that a constructor starts from: zeros, except for the fields that have initialisers.

    `is_own` says that the context is that constructor's. Only a primary one shows its parameters to the initialisers.
    If a base class has a constructor, that gives the inherited fields. `to_base` are its arguments.
    """
    lowering, bases = context.compilation.lowering, context.compilation.resolver.lineage(type)[1:]
    struct, members = lowering.struct(type, span), lowering.stored_members(type)
    if not any(not member.is_static for base in bases for member in own_members(base, CONSTRUCTOR)):
        values = _initial_values(context, type, members, is_own=is_own)
        fields = {lowering.field(type, member, span): value.expr for member, value in values}
        return _struct_with(struct, fields, span) if fields else ir.Zero(struct, span=span)
    # C# runs a class's own initialisers before the constructor of its base.
    steps, own = Steps(), [member for member in members if member.owner == type]
    fields = {
        lowering.field(type, member, span): steps.hold(value, member.declaration.name).expr
        for member, value in _initial_values(context, type, own, is_own=is_own)
    }
    inner = (
        context if is_own else Context(context.compilation, Site(type.definition.parts[0][1], type), context.instance)
    )
    arguments = calls.arguments_of(inner, parse_arguments(to_base)) if to_base else []
    made = steps.opened(construct(inner, bases[0], arguments, to_base.span if to_base else span))
    assert isinstance(made.expr, ir.Allocate)
    inherited = steps.variable(replace(made, expr=made.expr.values[0]), "inherited").expr
    for member in lowering.stored_members(bases[0]):
        field = lowering.field(bases[0], member, span)
        if field.inline_length is not None:
            message = f"the device cannot make a `{type}`, whose base class has a constructor and a `MarshalAs` array"
            raise CSharpCode.UNSUPPORTED.refusal(span, message, "make it on the host, and pass it to the kernel")
        fields[lowering.field(type, member, span)] = ir.Member(field.type, inherited, field, span=span)
    return steps.then(Value(type, _struct_with(struct, fields, span), span)).expr


def _initial_values(
    context: Context, type: cs.Named, members: list[Member], *, is_own: bool
) -> Iterator[tuple[Member, Value]]:
    method = context.instance.method if context.instance else None
    is_primary = is_own and method is not None and method.is_primary_constructor
    kept = primary_constructors.kept_parameters(type.definition) if is_primary else []
    for member in members:
        sees_parameters = is_primary and member.owner == type
        if sees_parameters and member.declaration.name in kept:
            parameter = context.scope.names[member.declaration.name]
            assert isinstance(parameter, Value)
            yield member, parameter
        elif written := getattr(member.declaration, "value", None):
            inner = Context(context.compilation, Site(member.imports, member.owner), context.instance)
            if sees_parameters:
                inner.scope, inner.declared = _parameters_anywhere(context), context.declared
            lowering = context.compilation.lowering
            value = expressions.typed(inner, parse_expression(written), lowering.member_type(member))
            if lowering.field(type, member, value.span).inline_length is None:
                yield member, value
            elif not isinstance(value.expr, ir.Allocate) or value.expr.values:
                message = f"`{member.declaration.name}` is stored inside `{type}`, so it can only start as zeros"
                help = "start it as `new T[n]`, and set its elements in the constructor"
                raise CSharpCode.UNSUPPORTED.refusal(value.span, message, help)


def _parameters_anywhere(context: Context) -> Scope:
    """The parameters of a primary constructor, which are in scope even in a part of the type that comes earlier."""
    parameters = {name: local for name, local in context.scope.names.items() if isinstance(local, Value)}
    names: dict[str, Local] = {
        name: replace(local, span=local.span._replace(start=0)) for name, local in parameters.items()
    }
    return Scope(is_function=True, names=names, written_types=dict(context.scope.written_types))


def _struct_with(struct: StructType, values: dict[Field, ir.Expr], span: Span) -> ir.Expr:
    fields = tuple(values.get(field) or build.zero(field.type) for field in struct.fields)
    return ir.MakeStruct(struct, fields, span=span)


def initialized(context: Context, start: Value, initializer: syntax.Initializer, *, is_copy: bool) -> Value:
    if is_copy and cs.is_object(start.type):
        raise CSharpCode.NO_OPERATOR.refusal(initializer.span, "`with` needs a struct", "make a new object")
    steps = Steps()
    made = steps.variable(start, "value")
    _set_members(context, steps, made, initializer)
    result = replace(made.read(), span=start.span.to(initializer.span))
    if isinstance(start.expr, ir.Zero) and (direct := as_one_value(steps.statements[1:], made.expr)):
        return replace(result, expr=direct)
    return steps.then(result)


def _set_members(context: Context, steps: Steps, made: Value, initializer: syntax.Initializer) -> None:
    seen = set()
    for item in initializer.items:
        if not isinstance(item, syntax.Assignment) or item.op or not isinstance(item.target, syntax.Identifier):
            raise CSharpCode.BAD_INITIALIZER.refusal(item.span, "expected `Member = value`", "name the field to set")
        name, span = item.target.name, item.target.span
        if name in seen:
            raise CSharpCode.DUPLICATE.refusal(span, f"`{name}` is set twice", "remove one of them")
        seen.add(name)
        member = names.member_of(context, made, name, span, span)
        target = member if isinstance(member, Property) else expressions.as_value(context, member, span)
        if isinstance(item.value, syntax.Initializer) and item.value.span.text.startswith("{"):
            _set_members(context, steps, expressions.as_value(context, target, span), item.value)
            continue
        target = assignments.writable(context, target, is_initializing=True)
        value = expressions.typed(context, item.value, assignments.type_of(context, target))
        if (store := assignments.store(context, target, value, item.span)) is not NOTHING:
            steps.statements.append(ir.Evaluate(store, span=item.span))


def as_one_value(stores: Iterable[ir.Stmt], made: ir.Expr) -> ir.Expr | None:
    """Merges stores into a zeroed struct's fields into one MakeStruct, unless that would reorder side effects."""
    struct, values = made.type, {}
    assert isinstance(struct, StructType)
    for store in stores:
        match store:
            case ir.Evaluate(ir.Assign(_, ir.Member(_, owner, field), value)) if owner is made and field not in values:
                values[field] = value
            case _:
                return None
    is_in_order = list(values) == [field for field in struct.fields if field in values]
    return _struct_with(struct, values, made.span) if is_in_order or all(map(is_inert, values.values())) else None
