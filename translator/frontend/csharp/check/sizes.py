"""Works out the sizes of local and shared arrays, which must be known at translation time.

    int n = 4; var a = new int[n * 2];    gives `a` the size 8

Once the whole method has been read, `changed_sizes` checks that nothing changes a local such as `n`.
"""

from collections.abc import Iterator

from translator.frontend.csharp.check import closures
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.ir import build, fold, walk
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Function
from translator.ir.types import INT32
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic

_HELP = "a GPU sets memory aside before the launch; use a `const` upper bound, or pass an array in"


def extent(context: Context, size: Value, space: ir.Space) -> ir.Expr:
    """The size as a constant int32."""
    known = _with_initial_values(context, size.expr, size.span)
    number = fold.constant_value(known)
    if number is None:
        raise CSharpCode.NOT_CONSTANT.refusal(size.span, f"the size {quoted(size.span)} is not a constant", _HELP)
    smallest = 1 if space is ir.Space.SHARED else 0
    if not smallest <= number <= INT32.maximum:
        message = f"an array cannot have the size {number}"
        raise CSharpCode.BAD_CONSTANT.refusal(size.span, message, "use a positive size")
    return build.convert(known, INT32) if known is size.expr else build.literal(number, INT32, size.span)


def _with_initial_values(context: Context, size: ir.Expr, span: Span) -> ir.Expr:
    def known(node: ir.Node) -> ir.Node:
        match node:
            case ir.Name(_, variable) if variable in context.compilation.initial_values:
                context.sizing_variables.setdefault(variable, span)
                return _with_initial_values(context, context.compilation.initial_values[variable], span)
            case ir.Extent(_, ir.GlobalName(_, symbol), axis) if symbol.shape:
                return build.literal(symbol.shape[axis])
            case ir.Extent(_, ir.Allocate() as array, axis):
                return array.extents[axis]
        return node

    return walk.rewrite(size, known)


def changed_sizes(contexts: dict[Function, Context]) -> Iterator[Diagnostic]:
    used = {variable: span for context in contexts.values() for variable, span in context.sizing_variables.items()}
    changed = {variable for function in contexts for variable in closures.changed_variables(function)} if used else ()
    for variable, span in used.items():
        if variable in changed:
            message = f"the size {quoted(span)} is not a constant, because `{variable.name}` changes"
            yield CSharpCode.NOT_CONSTANT.at(span, message, _HELP)
