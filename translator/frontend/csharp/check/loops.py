"""Lowers `for`, `while`, `do` and `foreach`. The IR has no `foreach`, so it becomes a counted loop:

foreach (int x in a) ...    becomes    for (int xIndex = 0; xIndex < a.Length; xIndex++) { int x = a[xIndex]; ... }
"""

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions, inline_arrays, spelling, statements, tuples
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Access, Value
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import INT32, ArrayType
from translator.ir.walk import rewrite, walk
from translator.support.codes.csharp import CSharpCode


def loop(context: Context, node: syntax.For | syntax.While | syntax.DoWhile | syntax.ForEach) -> list[ir.Stmt]:
    span = node.span
    with context.nested_scope():
        match node:
            case syntax.While():
                return [ir.While(statements.condition(context, node.condition), _body(context, node.body), span=span)]
            case syntax.DoWhile():
                return [ir.DoWhile(_body(context, node.body), statements.condition(context, node.condition), span=span)]
            case syntax.ForEach():
                return _for_each(context, node)
        statements.announce(context, node.setup)
        setup = statements.statement_list(context, node.setup)
        condition = statements.condition(context, node.condition) if node.condition else None
        body = _body(context, node.body)
        steps = tuple(expressions.bind_effect(context, step) for step in node.steps)
        if all(isinstance(part, ir.Declare | ir.Evaluate) for part in setup):
            return [ir.For(tuple(setup), condition, steps, body, span=span)]
        return [ir.Block((*setup, ir.For((), condition, steps, body, span=span)), span=span)]


def _body(context: Context, node: syntax.Block) -> ir.Block:
    context.jumps.append(None)
    body = statements.block(context, node)
    context.jumps.pop()
    return body


def _for_each(context: Context, node: syntax.ForEach) -> list[ir.Stmt]:
    collection, span = expressions.value(context, node.collection), node.variable.span
    steps = Steps()
    is_in_variable = False
    if cs.is_inline_array(collection.type):
        collection = inline_arrays.as_span(context, steps, collection)
        is_in_variable = isinstance(collection.expr, ir.Member) and isinstance(collection.expr.struct, ir.Name)
    type = collection.type
    if not isinstance(type, cs.ArrayOf) or not isinstance(collection.expr.type, ArrayType):
        message = f"`foreach` cannot go through `{type}` in device code"
        raise CSharpCode.UNSUPPORTED.refusal(collection.span, message, "go through an array, a span or a string")
    # If the body may reassign the array, the loop needs a temporary for it. A stand-in is used until that is known.
    flat_type = ArrayType(collection.expr.type.element)
    stand_in = Variable("items", flat_type, is_temporary=True)
    name = getattr(node.variable, "name", "item")
    index = build.name(Variable(f"{name}Index", INT32, is_temporary=True), span)
    access = Access.WRITABLE if type.flavour is cs.Flavour.SPAN else Access.VALUE
    element = build.element(build.name(stand_in, span), index, span=span)
    head = _bind_element(context, node, Value(type.element, element, span, access=access))
    body = _body(context, node.body)

    undisturbed = is_in_variable or _is_left_alone(context, collection.expr, body)
    array = steps.hold(collection, "items", undisturbed=undisturbed).expr
    length = build.length(array, span)
    if type.rank > 1:
        flattened = ir.View(flat_type, array, build.literal(0), (length,), span=span)
        array = steps.variable(Value(type, flattened, span), "items").expr
        length = build.length(array, span)
    head = [rewrite(part, lambda n: array if isinstance(n, ir.Name) and n.variable is stand_in else n) for part in head]
    start = ir.Declare(index.variable, build.literal(0), span=span)
    condition = build.binary(ir.Op.LESS, index, length, span=span)
    body = ir.Block((*head, *body.statements), span=body.span)
    return [*steps.statements, ir.For((start,), condition, (build.increment(index, span),), body, span=node.span)]


def _bind_element(context: Context, node: syntax.ForEach, element: Value) -> list[ir.Stmt]:
    written = node.variable
    if isinstance(written, syntax.TupleExpression):
        spelling.note(context, written, spelling.written_element(context, node.collection))
        outer, context.declared = context.declared, []
        steps = tuples.deconstruct(context, written, element)
        declared, context.declared = context.declared, outer
        return statements.with_declarations(declared, steps.statements)
    assert isinstance(written, syntax.DeclarationExpression)
    type = context.resolve_unless_var(written.type) or element.type
    if node.modifier and (type != element.type or (node.modifier == "ref" and element.access is not Access.WRITABLE)):
        message = "`foreach (ref ...)` needs a Span of this type"
        raise CSharpCode.NOT_ASSIGNABLE.refusal(written.span, message, "use `for`")
    access = {"": Access.ITERATED, "ref": Access.WRITABLE}.get(node.modifier, Access.READ_ONLY)
    variable = context.declare(written.name, type, written.span, access, by_reference=bool(node.modifier))
    assert variable
    spelling.note(context, written, spelling.written_element(context, node.collection))
    return [ir.Declare(variable, conversions.explicit(context, element, type).expr, span=written.span)]


def _is_left_alone(context: Context, array: ir.Expr, body: ir.Block) -> bool:
    """Whether `array` still names the same array after every run of the body."""
    if not isinstance(array, ir.Name) or array.variable.by_reference:
        return isinstance(array, ir.GlobalName)
    # The lambdas that a method is given cannot see its parameters.
    own = context.instance
    strangers = list(own.method.given.values()) if own and array.variable in own.function.parameters else []
    for node in walk(body):
        if isinstance(node, ir.Assign) and (
            node.target == array
            or (isinstance(node.target, ir.Name) and node.target.variable.by_reference and node.type == array.type)
        ):
            return False
        if isinstance(node, ir.Call):
            takes_array = any(item.by_reference and item.type == array.type for item in node.function.parameters)
            callee = context.compilation.instances[node.function].method
            if takes_array or (callee.may_capture and callee not in strangers):
                return False
    return True
