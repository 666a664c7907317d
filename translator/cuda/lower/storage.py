"""Separates a C array's declaration from its initialisation, so that the declaration can move up.

int a[2] = {x, y};      ->      int a[2];  ...  a[0] = x; a[1] = y;
"""

from dataclasses import replace
from math import prod

from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import INT32, PointerType


def split_storage(variable: Variable, allocation: ir.Allocate) -> tuple[ir.Declare, list[ir.Stmt]]:
    """A lowered C array's declaration with no values, and the statements that set it."""
    assert isinstance(variable.type, PointerType)
    type, shape = variable.type.target, query.allocated_shape(allocation)
    declaration = ir.Declare(variable, replace(allocation, values=()), span=allocation.span)

    def store(indices: list[ir.Expr], value: ir.Expr) -> ir.Stmt:
        return build.assign(ir.Element(type, build.name(variable), tuple(indices)), value, allocation.span)

    if not allocation.values or len(allocation.values) == prod(shape):
        return declaration, [store(_indices(flat, shape), value) for flat, value in enumerate(allocation.values)]
    counters = [Variable("ijk"[axis % 3], INT32, is_temporary=True) for axis in range(len(shape))]
    loop = store([build.name(counter) for counter in counters], allocation.values[0])
    for counter, extent in zip(reversed(counters), reversed(allocation.extents), strict=True):
        index = build.name(counter)
        setup = ir.Declare(counter, build.literal(0))
        loop = ir.For((setup,), build.binary(ir.Op.LESS, index, extent), (build.increment(index),), ir.Block((loop,)))
    return declaration, [loop]


def _indices(flat: int, shape: list[int]) -> list[ir.Expr]:
    return [build.literal(flat // prod(shape[axis + 1 :]) % shape[axis]) for axis in range(len(shape))]
