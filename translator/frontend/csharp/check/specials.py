"""Lowers the library members that C# cannot define: thread positions, shared memory, inserted CUDA and child launches.

thread.AllocateShared<float>("tile", 256)    becomes an Allocate node of 256 floats in shared memory
"""

import re
from dataclasses import replace

from translator.frontend.csharp import attributes, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import (
    arrays,
    calls,
    conversions,
    equality,
    expressions,
    generic_maths,
    operators,
    optionals,
    printing,
    reinterpreting,
)
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import NOTHING, MethodGroup, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import INT32, VOID, StructType
from translator.support.codes.csharp import CSharpCode

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")


def call(context: Context, method: Method, receiver: Value | None, values: list[Value], span: Span) -> Value:
    """A member marked [Special], whose arguments have been checked against its signature."""
    name = method.declaration.name
    if name == "AllocateShared":
        assert isinstance(method.result, cs.ArrayOf)
        return arrays.allocation(context, method.result, values[1:], [], ir.Space.SHARED, span)
    if receiver and name == "Value":
        return optionals.demanded(replace(receiver, span=span))
    if name.startswith("Create"):
        return generic_maths.created(context, name, replace(values[0], span=span), method.result)
    if name in reinterpreting.MEMBERS:
        return reinterpreting.MEMBERS[name](context, method, values, span)
    if name == "Unless":
        return Value(cs.VOID, ir.Assert(VOID, values[0].expr, str(values[1].constant), True, span=span), span)
    components = tuple(ir.Position(INT32, ir.Register(name), axis, span=span) for axis in range(3))
    return Value(method.result, ir.MakeStruct(context.lower(method.result, span), components, span=span), span)


def invocation(context: Context, group: MethodGroup, node: syntax.Invocation) -> Value | None:
    """Lowers a call that bypasses overload resolution, such as `Console.WriteLine`. Returns None for any other call."""
    receiver = group.receiver
    if receiver and group.name == "Equals" and context.site.source.is_library:
        equality.require_equatable(receiver.type, node.span)
    if receiver and not group.is_simple_name and not group.members:
        if isinstance(receiver.type, cs.ArrayOf):
            return arrays.method(context, receiver, group.name, node)
        if cs.is_enum(receiver.type) and group.name == "HasFlag" and len(node.arguments) == 1:
            flag = expressions.typed(context, node.arguments[0].value, receiver.type)
            return _has_flag(context, receiver, flag, node.span)
        if equality.is_built_in(receiver.type, group.name) and len(node.arguments) == 1:
            return equality.call(context, receiver, group.name, node.arguments[0].value, node.span)
        if cs.is_thread(receiver.type) and group.name == "Launch":
            return _child_launch(context, node)
    if not group.members or attributes.library_mark(group.members[0].declaration, "Variadic") is None:
        return None
    written = [argument.value for argument in node.arguments]
    if group.name == "InsertCode":
        return Value(cs.VOID, _inserted_code(context, written, node.span), node.span)
    return Value(cs.VOID, printing.call(context, group.name, written, node.span), node.span)


def _has_flag(context: Context, flags: Value, flag: Value, span: Span) -> Value:
    steps = Steps()
    flags = steps.hold(flags, "flags", undisturbed=all_inert([flag]))
    flag = steps.hold(flag, "flag", undisturbed=True)
    return steps.then(operators.binary(context, "==", operators.binary(context, "&", flags, flag, span), flag, span))


def constant_text(context: Context, written: syntax.Expression) -> str:
    text = expressions.loose(context, written).constant
    if not isinstance(text, str):
        message = f"{refusals.quoted(written.span)} is not a constant string"
        raise CSharpCode.NOT_CONSTANT.refusal(written.span, message, "write a literal")
    return text


def _inserted_code(context: Context, written: list[syntax.Expression], span: Span) -> ir.Expr:
    if not written:
        message = "`InsertCode` needs the code to insert"
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, message, "give it a string literal")
    code = constant_text(context, written[0])
    values = [expressions.value(context, item) for item in written[1:]]
    if not values:
        return ir.InlineCode(VOID, (code,), (), span=span)
    texts, operands, end = [""], [], 0
    for match in _PLACEHOLDER.finditer(code):
        texts[-1] += code[end : match.start()]
        end = match.end()
        if match[1] is None:
            texts[-1] += match[0][0]
            continue
        if int(match[1]) >= len(values) or values[int(match[1])].expr is NOTHING:
            message = f"there is no value for `{match[0]}`"
            raise CSharpCode.BAD_FORMAT.refusal(written[0].span, message, "add the argument")
        value = values[int(match[1])]
        if isinstance(value.constant, str):
            texts[-1] += value.constant
        else:
            operands.append(value.expr)
            texts.append("")
    texts[-1] += code[end:]
    return ir.InlineCode(VOID, tuple(texts), tuple(operands), span=span)


def _child_launch(context: Context, node: syntax.Invocation) -> Value:
    span, resolver, steps = node.span, context.compilation.resolver, Steps()
    if len(node.arguments) < 3:
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, "`Launch` takes a grid, a block and a kernel's name", "add them")
    grid, block = [_launch_size(context, steps, argument.value) for argument in node.arguments[:2]]
    name = constant_text(context, node.arguments[2].value)
    members = [item for owner in context.site.owners() for item in resolver.members(owner, name, context.site)]
    methods = calls.usable_methods(context, members)
    kernels = [method for method in methods if method.result is cs.VOID and not method.has_receiver]
    if len(kernels) != 1 or kernels[0].type_parameters or any(item.passing for item in kernels[0].parameters):
        message = f"this class does not have exactly one kernel `{name}`"
        help = "name a static void method of this class"
        raise CSharpCode.UNKNOWN_NAME.refusal(node.arguments[2].span, message, help)
    parameters = [parameter for parameter in kernels[0].parameters if not cs.is_thread(parameter.type)]
    given = [expressions.value(context, argument.value) for argument in node.arguments[3:]]
    if len(given) != len(parameters):
        message = f"`{name}` takes {len(parameters)} arguments, not {len(given)}"
        help = f"it is declared as `{kernels[0]}`; leave out the GThread"
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, message, help)
    # The arguments are `object`s in C#, and CUDAfy left it to C++ to convert them.
    pairs = zip(given, parameters, strict=True)
    arguments = [conversions.explicit(context, value, item.type).expr for value, item in pairs]
    instance = context.compilation.instance(kernels[0], None, span, is_kernel=True)
    if context.instance:
        context.instance.callees.setdefault(instance, span)
    launch = ir.ChildLaunch(INT32, instance.function, grid, block, tuple(arguments), span=span)
    return steps.then(Value(cs.INT, launch, span))


def _launch_size(context: Context, steps: Steps, written: syntax.Expression) -> tuple[ir.Expr, ...]:
    size = steps.hold(expressions.value(context, written), "size")
    if isinstance(size.expr.type, StructType) and size.expr.type.source_name == "Cudafy.dim3":
        return tuple(ir.Member(INT32, size.expr, field, span=written.span) for field in size.expr.type.fields)
    return conversions.implicit(context, size, cs.INT).expr, build.literal(1), build.literal(1)
