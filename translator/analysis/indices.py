"""Recognises the usual forms of an index.

    blockIdx.x * blockDim.x + threadIdx.x      a position in the grid
    blockIdx.x * 16 + threadIdx.x              a block stride of 16 along x

An index is often spread over several variables, so callers say how to look through those with a `Resolve`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias, TypeGuard

from translator.ir import nodes as ir
from translator.ir.nodes import Op, Register
from translator.ir.query import without_conversions
from translator.ir.symbols import Variable

Resolve: TypeAlias = Callable[[ir.Expr], ir.Expr]
"""Gives the expression that another one stands for, such as the value of a variable."""

INDEX_REGISTERS = (Register.THREAD_INDEX, Register.BLOCK_INDEX)
"""The registers that differ between the threads of a launch."""


def registers_read(nodes: Iterable[ir.Node]) -> set[tuple[Register, int]]:
    """Each register that the nodes read, with its axis."""
    return {(node.register, node.axis) for node in nodes if isinstance(node, ir.Position)}


def axis_of(node: ir.Expr, register: Register) -> int | None:
    """The axis along which the node reads this register, if that is what it does."""
    return node.axis if isinstance(node, ir.Position) and node.register is register else None


def index_operands(node: ir.Node) -> list[ir.Expr]:
    """The operands of a node that choose a position in memory."""
    match node:
        case ir.Element():
            return list(node.indices)
        case ir.View():
            return [node.offset, *node.extents]
        case ir.PointerOffset():
            return [node.count]
    return []


def is_shared_array(node: ir.Node) -> TypeGuard[ir.Allocate]:
    return isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED


def resolved(node: ir.Expr, values: Mapping[Variable, ir.Expr]) -> ir.Expr:
    """The expression beneath any conversions and any of the variables in `values`."""
    while isinstance(node := without_conversions(node), ir.Name) and node.variable in values:
        node = values[node.variable]
    return node


def operand_orders(node: ir.Node, op: Op, resolve: Resolve) -> list[tuple[ir.Expr, ir.Expr]]:
    """The resolved operands in both orders, if the node applies `op`."""
    if not isinstance(node, ir.Binary) or node.op is not op:
        return []
    left, right = resolve(node.left), resolve(node.right)
    return [(left, right), (right, left)]


def block_strides(node: ir.Node, resolve: Resolve) -> Iterator[tuple[int, ir.Expr]]:
    """The axis and the stride, for each way to read the node as `blockIdx * stride + threadIdx`."""
    for product, thread in operand_orders(node, Op.ADD, resolve):
        axis = axis_of(thread, Register.THREAD_INDEX)
        for block, stride in operand_orders(product, Op.MULTIPLY, lambda factor: factor):
            if axis is not None and axis_of(resolve(block), Register.BLOCK_INDEX) == axis:
                yield axis, stride


def is_grid_position(node: ir.Expr) -> bool:
    """Whether it is `blockIdx * blockDim`, `gridDim * blockDim` or the like, with or without a register added."""
    if not isinstance(node, ir.Binary):
        return False
    left, right = without_conversions(node.left), without_conversions(node.right)
    if node.op is Op.ADD:
        thread, start = (left, right) if isinstance(left, ir.Position) else (right, left)
        is_product = isinstance(start, ir.Binary) and start.op is Op.MULTIPLY
        return isinstance(thread, ir.Position) and is_product and is_grid_position(start)
    if node.op is Op.MULTIPLY and isinstance(left, ir.Position) and isinstance(right, ir.Position):
        return left.axis == right.axis and [left.register, right.register].count(Register.BLOCK_SIZE) == 1
    return False
