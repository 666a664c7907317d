"""Lowers blocks, declarations, branches and jumps to IR statements.

    Split(out int x);    becomes    int x; Split(out x);

A statement that is refused is reported and skipped, so that one run also finds the errors in the others.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from translator.frontend.csharp import statics
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import resolve_attribute_aliases
from translator.frontend.csharp.check import (
    assignments,
    conversions,
    expressions,
    lambdas,
    loops,
    pinning,
    spelling,
    switches,
)
from translator.frontend.csharp.check.context import Context, Undeclared
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Access, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import BOOL, PointerType
from translator.ir.walk import walk
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

_MAY_LEAVE = re.compile(r"\b(?:return|break|continue|goto|throw|try|lock|using|yield)\b")
_ALTERNATIVES = {
    "try": "a GPU has no exceptions; test for the bad case with `if`",
    "lock": "threads share data through atomics such as `atomicAdd`, and through `SyncThreads`",
    "using": "there is nothing to dispose on the device; remove it",
    "yield": "store the results in an array",
}


def block(context: Context, node: syntax.Block) -> ir.Block:
    with context.nested_scope():
        announce(context, node.statements)
        return ir.Block(tuple(statement_list(context, node.statements)), span=node.span)


def announce(context: Context, statements: Iterable[syntax.Statement]) -> None:
    """Enters a block's locals, local functions and labels in its scope first, as C# scopes each to the whole block."""
    for node in statements:
        try:
            if isinstance(node, syntax.LocalDeclaration):
                for declarator in node.declarators:
                    if not any(declarator.name in scope.names for scope in context.scope.within_function()):
                        context.scope.names[declarator.name] = Undeclared(declarator.span)
            elif isinstance(node, syntax.LocalFunction):
                context.add_local(node.name, _local_function(context, node), node.span)
            elif isinstance(node, syntax.Label):
                if any(node.name in scope.labels for scope in context.scope.within_function()):
                    message = f"the label `{node.name}` is declared twice"
                    raise CSharpCode.DUPLICATE.refusal(node.span, message, "rename one")
                context.scope.labels[node.name] = ir.Target(node.name)
        except TranslationError as error:
            context.report(error, node.span)


def _local_function(context: Context, node: syntax.LocalFunction) -> Method:
    modifiers = node.modifiers | {"unsafe"} if context.allows_pointers else node.modifiers
    declaration = syntax.Declaration(node.span, node.name, modifiers, node.attributes, "", constraints=node.constraints)
    resolve_attribute_aliases([declaration], context.site.imports)
    parts = (node.parameters, node.result, node.body, node.type_parameters)
    return Method(context.compilation.resolver, node.name, context.site, declaration, *parts, enclosing=context.scope)


def statement_list(context: Context, statements: list[syntax.Statement]) -> list[ir.Stmt]:
    checked: list[ir.Stmt] = []
    for node in statements:
        outer, context.declared = context.declared, []
        try:
            lowered = _statement(context, node)
        except TranslationError as error:
            context.report(error, node.span)
            may_leave = isinstance(node, syntax.Return) or _MAY_LEAVE.search(node.span.text)
            lowered = [ir.Trap("refused")] if may_leave else []
        checked += with_declarations(context.declared, lowered) if context.declared else lowered
        context.declared = outer
    return checked


def with_declarations(declared: list[ir.Stmt], statements: list[ir.Stmt]) -> list[ir.Stmt]:
    """Joins `int x;` with a following `x = value;`, as a deconstruction leaves them."""
    pending = {item.variable: item for item in declared if isinstance(item, ir.Declare)}
    joined: list[ir.Stmt] = []
    for statement in statements:
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Name(_, variable), value)) if variable in pending:
                earlier = [node for part in (*joined, value) for node in walk(part)]
                if not any(isinstance(node, ir.Name) and node.variable is variable for node in earlier):
                    statement = ir.Declare(variable, value, span=pending.pop(variable).span)
        joined.append(statement)
    return [*pending.values(), *joined]


def effect(context: Context, node: syntax.Expression) -> list[ir.Stmt]:
    if isinstance(node, syntax.ThrowExpression):
        return [ir.Trap(expressions.exception_text(node), span=node.span)]
    steps = Steps()
    steps.run(expressions.bind_effect(context, node))
    match steps.statements:
        case [ir.Evaluate(ir.Binary(_, ir.Op.AND_THEN, condition, ir.Sequence(_, guarded, ir.Literal())))]:
            return [ir.If(condition, ir.Block(guarded), span=node.span)]
    return steps.statements


def condition(context: Context, node: syntax.Expression) -> ir.Expr:
    """Checks a condition. An error is recorded and not raised, so that the code under it is still checked."""
    try:
        return expressions.typed(context, node, cs.BOOL).expr
    except TranslationError as error:
        context.report(error, node.span)
        return ir.Zero(BOOL)


def _statement(context: Context, node: syntax.Statement) -> list[ir.Stmt]:
    span = node.span
    match node:
        case syntax.ExpressionStatement():
            return effect(context, node.expression)
        case syntax.LocalDeclaration():
            return declaration(context, node)
        case syntax.Comment():
            return [ir.Comment(node.text, node.trailing, span=span)]
        case syntax.BlankLine():
            return [ir.BlankLine()]
        case syntax.If():
            test, then = condition(context, node.condition), block(context, node.then)
            return [ir.If(test, then, block(context, node.otherwise) if node.otherwise else None, span=span)]
        case syntax.Block():
            return [block(context, node)]
        case syntax.Return():
            return returned(context, node.value, span)
        case syntax.For() | syntax.While() | syntax.DoWhile() | syntax.ForEach():
            return loops.loop(context, node)
        case syntax.Switch():
            return switches.switch(context, node)
        case syntax.Break() | syntax.GotoCase():
            return [switches.leave(context, node)]
        case syntax.Continue():
            if None not in context.jumps:
                message = "`continue` is not inside a loop"
                raise CSharpCode.BAD_JUMP.refusal(span, message, "use `return` to end the thread")
            return [ir.Continue(span=span)]
        case syntax.Label():
            return [ir.Label(context.scope.labels.get(node.name) or ir.Target(node.name), span=span)]
        case syntax.Goto():
            for scope in context.scope.within_function():
                if node.label in scope.labels:
                    return [ir.Goto(scope.labels[node.label], span=span)]
            help = "a label must stand in this block or in one around it"
            raise CSharpCode.BAD_JUMP.refusal(span, f"there is no label `{node.label}` to go to", help)
        case syntax.KeywordBlock(_, "unsafe"):
            with context.unsafe():
                return [block(context, node.body)]
        case syntax.KeywordBlock():
            with context.checking(node.keyword == "checked"):
                return [block(context, node.body)]
        case syntax.Fixed():
            return [pinning.fixed(context, node)]
        case syntax.UnsupportedStatement():
            help = _ALTERNATIVES.get(node.keyword, "remove it")
            raise CSharpCode.UNSUPPORTED.refusal(span, f"`{node.keyword}` is not supported in device code", help)
    assert isinstance(node, syntax.LocalFunction)
    return []


def returned(context: Context, written: syntax.Expression | None, span: Span) -> list[ir.Stmt]:
    assert context.instance
    method = context.instance.method
    if context.returned is not None:
        context.returned.append(expressions.loose(context, written) if written else None)
        return [ir.Return(span=span)]
    if method.is_constructor or method.result is cs.VOID:
        if written:
            message = f"`{method.shown_name}` has no result, so `return` takes no value"
            help = "store the value in an array, or give the method a result type"
            raise CSharpCode.BAD_RETURN.refusal(span, message, help)
        made = context.this.expr if context.this and method.is_constructor else None
        return [ir.Return(made.place if isinstance(made, ir.AddressOf) else made, span=span)]
    if written is None:
        message = f"`return` needs a value: `{method.shown_name}` returns `{method.result}`"
        raise CSharpCode.BAD_RETURN.refusal(span, message, "write the value after it")
    if isinstance(written, syntax.ThrowExpression):
        return effect(context, written)
    if method.returns_reference:
        is_written = "readonly" not in method.declaration.modifiers
        place = _referenced(context, written, method.result, is_written=is_written).expr
        return [ir.Return(ir.AddressOf(PointerType(place.type), place, span=span), span=span)]
    result = expressions.typed(context, written, method.result).expr
    if cs.is_stack_only(method.result) and _is_stack_memory(context, result):
        message = f"{quoted(written.span)} refers to `stackalloc` memory, which ends with the method"
        raise CSharpCode.BAD_RETURN.refusal(written.span, message, "use `new`, or let the caller pass the span in")
    return [ir.Return(result, span=span)]


def _is_stack_memory(context: Context, span_value: ir.Expr) -> bool:
    match span_value:
        case ir.Name(_, variable) if variable in context.compilation.initial_values:
            return _is_stack_memory(context, context.compilation.initial_values[variable])
        case ir.View(_, source) | ir.Sequence(_, _, source):
            return _is_stack_memory(context, source)
        case ir.Select(_, _, first, second):
            return _is_stack_memory(context, first) or _is_stack_memory(context, second)
    return isinstance(span_value, ir.Allocate) and span_value.span.text.startswith("stackalloc")


def _referenced(context: Context, written: syntax.Expression, type: cs.CsType | None, *, is_written: bool) -> Value:
    if not isinstance(written, syntax.Unary) or written.op != "ref":
        message = "a reference is needed here"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(written.span, message, "write `ref` before a variable")
    place = assignments.variable(context, written.operand, is_written=is_written)
    if type and place.type != type:
        message = f"cannot refer to `{place.type}` as `{type}`"
        raise CSharpCode.NO_CONVERSION.refusal(written.span, message, "use its own type")
    return place


def declaration(context: Context, node: syntax.LocalDeclaration) -> list[ir.Stmt]:
    type = context.resolve_unless_var(node.type)
    if type and not cs.is_thread(type) and not cs.is_delegate(type):
        context.compilation.lowering.stored(type, node.type.span)
    if type is None and node.modifier == "const":
        raise CSharpCode.NO_TYPE.refusal(node.span, "a `const` cannot be `var`", "write the type")
    if type is None and len(node.declarators) > 1:
        message = "`var` declares only one variable"
        raise CSharpCode.NO_TYPE.refusal(node.span, message, "write the type, or one `var` for each")
    statements: list[ir.Stmt] = []
    for declarator in node.declarators:
        if declarator.value is None and (node.modifier or type is None):
            message = f"`{declarator.name}` needs a value where it is declared"
            raise CSharpCode.NO_TYPE.refusal(declarator.span, message, "write `= value`")
        if isinstance(declarator.value, syntax.Lambda) and type:
            spelling.note(context, declarator.value, node.type)
        statements += _declarator(context, declarator, type, node.modifier)
        inferred = spelling.written_type(context, declarator.value) if declarator.value and not type else None
        context.scope.written_types[declarator.name] = node.type if type else inferred
        match statements[-1:]:
            case [ir.Declare(variable, ir.Expr() as value)] if not variable.by_reference:
                context.compilation.initial_values[variable] = value
    return statements


def _declarator(context: Context, node: syntax.Declarator, type: cs.CsType | None, modifier: str) -> list[ir.Stmt]:
    name, span, written = node.name, node.span, node.value
    if not modifier and (cs.is_delegate(type) if type else isinstance(written, syntax.Lambda)):
        lambdas.declare(context, node, type)
        return []
    if type and not modifier:
        variable = context.declare(name, type, span)
        try:
            value = expressions.typed(context, written, type).expr if written else None
        except TranslationError as error:
            context.report(error, span)
            value = None
        if variable and value and _mentions(value, written, name):
            return [ir.Declare(variable, span=span), build.assign(build.name(variable, span), value, span)]
        return [ir.Declare(variable, value, span=span)] if variable else []
    assert written
    if type and modifier == "const":
        initial = expressions.typed(context, written, type)
        if not isinstance(initial.constant, str):
            statics.number_of(initial)
        constant = context.compilation.statics.constant(name, initial, span, scope=None)
        context.add_local(name, constant, span)
        if isinstance(constant.expr, ir.ConstantName):
            return [ir.DeclareConstant(constant.expr.constant, span=span)]
        return []
    if modifier:
        initial = _referenced(context, written, type, is_written=modifier == "ref")
    else:
        initial = expressions.value(context, written)
    if initial.target:
        context.add_local(name, replace(initial, span=span), span)
        return []
    if isinstance(written, syntax.ArrayCreation) and written.is_stackalloc and isinstance(initial.type, cs.ArrayOf):
        initial = conversions.implicit(context, initial, cs.PointerTo(initial.type.element))
    access = Access.READ_ONLY if modifier == "ref readonly" else Access.WRITABLE
    variable = context.declare(name, initial.type, span, access, by_reference=bool(modifier))
    return [ir.Declare(variable, initial.expr, span=span)] if variable else []


def _mentions(value: ir.Expr, written: syntax.Expression | None, name: str) -> bool:
    """Whether a variable's initialiser names it, as in `int x = Parse(out x) + 1`."""
    assert written
    return name in written.span.text and any(
        isinstance(n, ir.Name) and n.variable.name == name and not n.variable.is_temporary for n in walk(value)
    )
