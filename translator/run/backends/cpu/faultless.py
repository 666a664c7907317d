"""Proves that one launch of a kernel cannot fault, from its shape, its integer arguments and its arrays' lengths.

A launch that may fault runs on guarded copies of its arguments. One that cannot needs no copies.
Whatever this file does not understand counts as a possible fault.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import TypeAlias

from translator.analysis.dependence import nodes_of
from translator.analysis.intervals import Interval
from translator.analysis.operands import aliased_variables, assigned_variables, has_effect
from translator.analysis.ranges import Ranges
from translator.analysis.row_ranges import row_range
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.depth import with_deep_stack
from translator.ir.device import MAX_LOCAL_BYTES, Dim3
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.query import allocated_shape, is_integer
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.types import ArrayType, PointerType, Scalar, StructType
from translator.run.backends.cpu.loops import is_recursive
from translator.support.memory import Arguments, Reference

Shape: TypeAlias = tuple[int, ...]
Sizes: TypeAlias = tuple[int | Shape | None, ...]
"""For each parameter, an integer's value or an array's shape."""

_MAY_FAULT = (ir.Deref, ir.View, ir.Trap, ir.InlineCode, ir.ChildLaunch, ir.Goto)


def sizes_of(kernel: Function, arguments: Arguments) -> Sizes:
    return tuple(
        value.extents if isinstance(value, Reference) else int(value.item()) if is_integer(parameter.type) else None
        for parameter, value in zip(kernel.parameters, arguments.values, strict=True)
    )


@with_deep_stack
def is_faultless(kernel: Function, grid: Dim3, block: Dim3, sizes: Sizes) -> bool:
    functions = Reach([kernel]).functions
    if any(not function.body for function in functions) or is_recursive(functions):
        return False
    if sum(_local_bytes(node) for function in functions for node in nodes_of(function)) > MAX_LOCAL_BYTES:
        return False  # The stack may overflow.
    given = dict(zip(kernel.parameters, sizes, strict=True))
    return all(_Proof(function, grid, block, given).holds() for function in functions)


def _local_bytes(node: ir.Node) -> int:
    match node:
        case ir.Allocate(ArrayType(element), space=ir.Space.LOCAL):
            return prod(allocated_shape(node)) * layout_of(element).size
        case ir.Declare(Variable(type=StructType() as struct)):
            return layout_of(struct).size
    return 0


class _Proof:
    """The proof for one function. Nothing is known of a device function's parameters."""

    def __init__(self, function: Function, grid: Dim3, block: Dim3, given: dict[Variable, int | Shape | None]) -> None:
        self._grid, self._block = grid, block
        self._nodes = nodes_of(function)
        changing = assigned_variables(self._nodes) | aliased_variables(self._nodes)
        self._sizes = {variable: size for variable, size in given.items() if variable not in changing}
        for node in self._nodes:
            if isinstance(node, ir.Declare) and isinstance(node.value, ir.Allocate) and node.variable not in changing:
                self._sizes[node.variable] = tuple(allocated_shape(node.value))
        self._ranges = Ranges(function, self._known)

    def holds(self) -> bool:
        return all(map(self._is_safe, self._nodes))

    def _known(self, node: ir.Expr, of: Callable[[ir.Expr], Interval]) -> Interval | None:
        match node:
            case ir.Position(_, register, axis):
                size = (self._block if register in (Register.THREAD_INDEX, Register.BLOCK_SIZE) else self._grid)[axis]
                is_index = register in (Register.THREAD_INDEX, Register.BLOCK_INDEX)
                return Interval(0, size - 1) if is_index else Interval(size, size)
            case ir.Name(_, variable) if isinstance(value := self._sizes.get(variable), int):
                return Interval(value, value)
            case ir.Extent(_, array, axis) if shape := self._shape(array):
                return Interval(shape[axis], shape[axis])
        return row_range(node, of)

    def _shape(self, array: ir.Expr) -> Shape | None:
        match array:
            case ir.Name(_, variable) if isinstance(shape := self._sizes.get(variable), tuple):
                return shape
            case ir.GlobalName(_, symbol):
                return symbol.shape
        return None

    def _is_safe(self, node: ir.Node) -> bool:
        match node:
            case ir.Element(_, array, indices):
                shape, ranges = self._shape(array), map(self._ranges.of, indices)
                return bool(shape) and all(
                    index.low >= 0 and index.high < extent for index, extent in zip(ranges, shape or (), strict=True)
                )
            case ir.Binary(type, op, _, divisor) | ir.Update(_, _, op, divisor, type) if is_integer(type):
                if op in (Op.DIVIDE, Op.REMAINDER):
                    return self._ranges.of(divisor).low > 0
                return node.wraps or op not in ir.OVERFLOWING or self._fits(node, type)
            case ir.Unary(type, wraps=False) | ir.Convert(type, wraps=False) if is_integer(type):
                return self._fits(node, type)
            case ir.Assert():
                return node.is_fault  # Only the interpreter checks those.
            case ir.Expr(PointerType()):
                return False
        return not isinstance(node, _MAY_FAULT) and not has_effect(node, Effect.WARP)

    def _fits(self, node: ir.Expr, type: object) -> bool:
        """The ranges assume that marked arithmetic does not overflow, so that must be proved too."""
        return isinstance(type, Scalar) and self._ranges.exact(node).fits(type)
