"""Runs the passes that make a function read as if it were written in C. The Python front end asks for them.

long long k = 0;               int k = 0;
while (k < 256)          ->    while (k < 256)
    k = k + 1;                     k += 1;
"""

from collections.abc import Sequence

from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Module
from translator.ir.types import Scalar
from translator.ir.walk import map_children, rewrite, walk
from translator.passes import narrowing, observer
from translator.passes.overflow import mark_index_arithmetic, mark_proven
from translator.passes.reuse_variables import reuse_variables

_HOLE = ir.BlankLine()


def polish(kernels: Sequence[Function]) -> None:
    functions = Reach(kernels).functions
    for step in (mark_index_arithmetic, mark_proven, narrowing.narrow, reuse_variables, _use_updates):
        step(functions)
        observer.after_pass(step.__name__, Module(list(kernels)))


def _use_updates(functions: Sequence[Function]) -> None:
    for function in functions:
        function.body = function.body and rewrite(function.body, _as_update)


def _as_update(node: ir.Node) -> ir.Node:
    """`x = x + y` becomes `x += y`."""
    if not isinstance(node, ir.Assign) or not isinstance(node.type, Scalar):
        return node
    operation = node.value.operand if isinstance(node.value, ir.Convert) else node.value
    if not isinstance(operation, ir.Binary) or operation.op in ir.COMPARISONS | ir.SHORT_CIRCUITS:
        return node
    type, old = operation.type, operation.left
    assert isinstance(type, Scalar)
    if isinstance(old, ir.Convert) and type is not node.type:
        old = old.operand
    is_plain = type.is_float == node.type.is_float and not (type.is_float and operation.op is ir.Op.REMAINDER)
    if not is_plain or not _is_same_place(old, node.target):
        return node
    return ir.Update(node.type, node.target, operation.op, operation.right, type, wraps=operation.wraps, span=node.span)


def _is_same_place(first: ir.Expr, second: ir.Expr) -> bool:
    """Compares node by node, since `==` on a deep index would overflow the C stack."""
    for one, other in zip(walk(first), walk(second), strict=False):
        if type(one) is not type(other) or isinstance(one, ir.Call):
            return False
        if isinstance(one, ir.Intrinsic) and one.builtin.effect is not Effect.PURE:
            return False
        if map_children(one, lambda _: _HOLE) != map_children(other, lambda _: _HOLE):
            return False
    return True
