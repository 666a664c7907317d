"""Replaces single-precision functions and division with CUDA's quicker approximations, for `--fast-math`.

expf(x) / y      ->      __fdividef(__expf(x), y)
1 / sqrtf(x)     ->      rsqrtf(x)
"""

from collections.abc import Sequence
from dataclasses import replace

from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.builtins import BUILTINS
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.types import FLOAT32
from translator.ir.walk import rewrite


def use_fast_math(kernels: Sequence[Function]) -> None:
    for function in Reach(kernels).functions:
        if function.body:
            function.body = rewrite(function.body, _approximated)


def _approximated(node: ir.Node) -> ir.Node:
    match node:
        case ir.Intrinsic(_, row) if fast := BUILTINS.get((f"fast_{row.name}", row.parameters)):
            return replace(node, builtin=fast)
        case ir.Binary(type, ir.Op.DIVIDE) if type is FLOAT32 and fold.constant_value(node) is None:
            return _quotient(node.left, node.right, node)
        case ir.Update(type, target, ir.Op.DIVIDE, value) if node.operation_type is FLOAT32:
            if isinstance(target, ir.Name) and type is FLOAT32:
                return ir.Assign(type, target, _quotient(target, value, node), span=node.span)
            # Any other target must be located only once.
            return replace(node, op=ir.Op.MULTIPLY, value=_quotient(build.literal(1.0, FLOAT32), value, node))
    return node


def _quotient(dividend: ir.Expr, divisor: ir.Expr, original: ir.Node) -> ir.Expr:
    if isinstance(divisor, ir.Intrinsic) and divisor.builtin.name == "fast_sqrt" and fold.constant_value(dividend) == 1:
        return build.intrinsic("rsqrt", *divisor.arguments, span=original.span)
    return build.intrinsic("fast_divide", dividend, divisor, span=original.span)
