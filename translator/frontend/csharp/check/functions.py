"""Checks one method, with the local functions and lambdas inside it, and gives each IR function its body.

The statements are lowered first. The checks that need the whole method, such as definite assignment, follow.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from translator.frontend.csharp import declarations, primary_constructors
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import calls, closures, creation, effects, flow, generics, sizes, statements
from translator.frontend.csharp.check.context import Context, Scope
from translator.frontend.csharp.check.values import NOTHING, Access, Value
from translator.frontend.csharp.refusals import at_call
from translator.frontend.csharp.resolver import own_members
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_arguments
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import PointerType, StructType
from translator.ir.walk import children, walk
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation, Instance


def check_function(compilation: Compilation, instance: Instance) -> None:
    method = instance.method
    if own_members(method.owner, f"{method.name}_formatter"):
        message = f"`{method.name}` is translated from its C# body; `{method.name}_formatter` is not run"
        help = "if the body is only a placeholder, write the CUDA with `GThread.InsertCode`"
        instance.diagnostics.append(CSharpCode.FORMATTER_IGNORED.at(method.span, message, help))
    outermost = context_for(compilation, instance)
    contexts = {instance.function: outermost}
    _check_body(outermost)
    # A local function is checked last, when every variable that it can see has been declared. A method that is given
    # one is checked here too, because it has to pass on what that one captures.
    pending = [instance]
    while pending:
        for callee in list(pending.pop().callees):
            if callee.method.may_capture and not callee.is_checked:
                callee.is_checked = True
                contexts[callee.function] = context_for(compilation, callee)
                _check_body(contexts[callee.function])
                pending.append(callee)
    captured = closures.captured_variables(list(contexts)[1:])
    assigned_inside = {variable for function in captured for variable in closures.changed_captures(function, captured)}
    refused = " ".join(span.text for context in contexts.values() for span in context.refused)
    named_in_refused = set(re.findall(r"\w+", refused))

    def is_excused(variable: Variable) -> bool:
        return variable in assigned_inside or variable.name in named_in_refused

    for function, context in contexts.items():
        assert context.instance
        instance.diagnostics += [at_call(found, context.instance.first_use) for found in context.diagnostics]
        instance.diagnostics += flow.check_flow(function, compilation.out_parameters, captured, is_excused)
    instance.diagnostics += sizes.changed_sizes(contexts)
    instance.diagnostics += _kept_parameters_that_change(contexts)
    instance.diagnostics += generics.faults_for_other_types(compilation, instance)
    if captured:
        instance.diagnostics += [found for function in contexts for found in _captured_too_early(function, captured)]
        local_functions = [function for function in captured if compilation.instances[function].method.enclosing]
        closures.pass_captured_variables(instance.function, captured, local_functions)


def context_for(compilation: Compilation, instance: Instance) -> Context:
    method, around = instance.method, instance.method.enclosing
    is_static = around is not None and "static" in method.declaration.modifiers
    scope = Scope(around, is_function=True, is_static=is_static, is_lambda=bool(method.lambda_in))
    context = scope.owner = Context(compilation, method.site, instance, scope)
    if around:
        context.is_checked = around.is_checked
        # A local function cannot capture the `this` of a struct, which is a reference.
        is_cut_off = any(outer.is_static for outer in scope.outward()) or not cs.is_object(method.owner)
        owner = next((outer.owner for outer in around.outward() if outer.owner), None)
        context.this = owner.this if owner and (method.is_library or not is_cut_off) else None
    return context


def _kept_parameters_that_change(contexts: dict[Function, Context]) -> Iterator[Diagnostic]:
    """A primary constructor copies a parameter into its field first, so no initialiser may change it afterwards."""
    for function, context in contexts.items():
        if not context.instance or not context.instance.method.is_primary_constructor:
            continue
        kept = primary_constructors.kept_parameters(context.instance.method.owner.definition)
        for parameter in function.parameters:
            if parameter.name in kept and any(_may_change(context, other, parameter) for other in contexts):
                message = f"an initialiser may change `{parameter.name}`, which the type also keeps for its members"
                yield CSharpCode.UNSUPPORTED.at(parameter.span, message, "declare a field and a constructor")


def _may_change(context: Context, function: Function, variable: Variable) -> bool:
    assert function.body
    if not isinstance(variable.type, StructType):
        return variable in closures.changed_variables(function)
    # Any method of a struct could change it, so those that are called on it are read.
    name = build.name(variable)
    actions = [node for node in walk(function.body) if isinstance(node, ir.Assign | ir.Update | ir.Call)]
    return any(name in walk(node) and effects.has_effects(context.compilation, node) for node in actions)


def _captured_too_early(function: Function, captured: dict[Function, list[Variable]]) -> Iterator[Diagnostic]:
    assert function.body
    declared = {*function.parameters, *captured.get(function, ())}
    pending: list[ir.Node] = [function.body]
    while pending:
        node = pending.pop()
        pending += reversed(children(node))
        if isinstance(node, ir.Declare):
            declared.add(node.variable)
        elif isinstance(node, ir.Call):
            for variable in captured.get(node.function, ()):
                if variable not in declared:
                    message = f"`{node.function.name}` uses `{variable.name}`, which is not declared yet"
                    yield CSharpCode.UNASSIGNED.at(node.span, message, "declare it before this call")


def _check_body(context: Context) -> None:
    assert context.instance
    instance, method = context.instance, context.instance.method
    body = method.body
    if body is None:
        message = f"`{method.shown_name}` has no body to translate"
        raise CSharpCode.UNSUPPORTED.refusal(instance.first_use, message, "write it in C#, or mark it [CudafyDummy]")
    context.allows_pointers = method.is_library or declarations.is_unsafe(method.declaration, method.owner)
    if any(map(cs.holds_pointer, [method.result, *[parameter.type for parameter in method.parameters]])):
        context.require_unsafe("a pointer", method.span)
    declare_parameters(context)
    if instance.receiver:
        context.this = _this(context, instance.receiver, instance.function.parameters[:1])
    opening = _start_construction(context) if method.is_constructor else []
    if isinstance(body, syntax.Expression):
        has_result = method.result is not cs.VOID and not method.is_constructor
        only = syntax.Return(body.span, body) if has_result else syntax.ExpressionStatement(body.span, body)
        body = syntax.Block(body.span, [only])
    block = statements.block(context, body)
    needs_return = method.is_constructor and flow.can_complete(block)
    closing = statements.returned(context, None, method.span) if needs_return else []
    body_statements = _as_one_return(opening, block, is_primary=method.is_primary_constructor)
    body_statements = body_statements or (*opening, *block.statements, *closing)
    instance.function.body = ir.Block(body_statements, span=block.span)


def declare_parameters(context: Context) -> None:
    assert context.instance
    method = context.instance.method
    context.scope.written_types = {
        item.name: item.type.written if isinstance(item.type, syntax.InferredType) else item.type
        for item in method.written_parameters
    }
    has_discards = method.lambda_in and [parameter.name for parameter in method.parameters].count("_") > 1
    for parameter, variable in zip(method.parameters, context.instance.variables, strict=True):
        access = Access.READ_ONLY if parameter.passing == "in" else Access.WRITABLE
        value = Value(parameter.type, build.name(variable) if variable else NOTHING, parameter.span, access=access)
        value.target = method.given.get(parameter.name)
        if not (has_discards and parameter.name == "_"):
            context.add_local(parameter.name, value, parameter.span)


def _as_one_return(opening: list[ir.Stmt], block: ir.Block, *, is_primary: bool) -> tuple[ir.Stmt, ...]:
    """Shortens a constructor that only gives each field a value to `return {x, y};`. Returns () for any other."""
    match opening, block.statements:
        case [*before, ir.Declare(_, ir.Expr() as start)], [] if is_primary:
            return (*before, ir.Return(start, span=block.span))
        case [ir.Declare(self, ir.Zero())], [ir.Evaluate(ir.Assign(_, ir.Member(_, ir.Name() as made))), *_]:
            value = creation.as_one_value(block.statements, made) if made.variable is self else None
            if value and not any(isinstance(node, ir.Name) and node.variable is self for node in walk(value)):
                return (ir.Return(value, span=block.span),)
    return ()


def _this(context: Context, type: cs.CsType, variables: list[Variable]) -> Value:
    assert context.instance
    method = context.instance.method
    if cs.is_thread(type):
        return Value(type, NOTHING, method.span)
    self = build.name(variables[0], method.span)
    if cs.is_object(type):
        return Value(type, ir.AddressOf(PointerType(self.type), self, span=method.span), method.span)
    is_read_only = "readonly" in method.declaration.modifiers or method.owner.definition.has_modifier("readonly")
    access = Access.READ_ONLY if is_read_only and not method.is_constructor else Access.WRITABLE
    return Value(type, self, method.span, access=access)


def _start_construction(context: Context) -> list[ir.Stmt]:
    """A constructor becomes a function that declares the new value, fills it in and returns it."""
    assert context.instance
    method = context.instance.method
    assert isinstance(method.declaration, syntax.MethodDeclaration)
    chained = method.declaration.chained
    if chained and chained.span.text.startswith("this"):
        arguments = calls.arguments_of(context, parse_arguments(chained))
        start = creation.construct(context, method.result, arguments, chained.span).expr
        start = start.values[0] if isinstance(start, ir.Allocate) else start
        if isinstance(start, ir.Call) and start.function is context.instance.function:
            raise CSharpCode.CIRCULAR.refusal(chained.span, "this constructor calls itself", "chain to another one")
    else:
        start = creation.initial_state(context, method.owner, method.span, is_own=True, to_base=chained)
    self = Variable("self", context.instance.function.result, is_temporary=True)
    context.this = _this(context, method.result, [self])
    return [*context.declared, ir.Declare(self, start, span=method.span)]
