"""Finds the rows and columns that a kernel works out from one position.

for each i below w * h:                      for each y below h, and x below w:
    b[i / w, i % w] = a[i];          ->          b[y, x] = a[y * w + x];
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.analysis.polynomial import Polynomial
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import map_children
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.symbolic import Symbolic

_NARROWEST = 32
"""Division by a smaller constant picks channels or bits, not rows."""

_IS_QUOTIENT: dict[object, bool] = {Op.DIVIDE: True, "floor_div": True, Op.REMAINDER: False, "floor_mod": False}


class Rows(NamedTuple):
    """`body` means what it did where `width` is positive, and the position is `row * width + column`."""

    row: Variable
    column: Variable
    width: Polynomial
    body: list[ir.Stmt]


def find_rows(symbolic: Symbolic, body: Sequence[ir.Stmt], position: Variable) -> Rows | None:
    divisions: dict[int, bool] = {}
    widths: dict[Polynomial, ir.Expr] = {}
    for node in symbolic.nodes:
        match node:
            case ir.Binary(_, kind, left, right) | ir.Intrinsic(_, Builtin(name=kind), (left, right)):
                if kind in _IS_QUOTIENT and symbolic.of(left) == Polynomial.of(position):
                    if (width := symbolic.of(right)) is None or width.unknowns:
                        return None
                    divisions[id(node)], widths[width] = _IS_QUOTIENT[kind], right
    if len(widths) != 1 or len(set(divisions.values())) < 2:
        return None
    ((width, divisor),) = widths.items()
    if width.constant is not None and width.offset < _NARROWEST:
        return None
    row, column = builders.temporary("row"), builders.temporary("column")
    # The width is no more than the number of positions, so it fits.
    length = symbolic.closed(divisor, {})
    length = length if length.type is INT32 else ir.Convert(INT32, length, wraps=False)
    place = builders.plus(builders.times(row, length), column)

    def visit(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Expr) and id(node) in divisions:
            return build.convert(builders.value(row if divisions[id(node)] else column), node.type)
        return place if isinstance(node, ir.Name) and node.variable is position else map_children(node, visit)

    return Rows(row, column, width, list(copy_of(map_children(builders.block(body), visit), {}).statements))
