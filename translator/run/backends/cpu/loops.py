"""Decides whether a kernel can run as plain loops over its threads, and how. `hosts/cpu/loops.h` has the loops.

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)                                           runs like      for (int i = first; i < n; i++)
        c[i] = a[i] + b[i];                                                 c[i] = a[i] + b[i];

Two things would keep a compiler from making good vector code of such a kernel:

- Blocks cut the rows short. If the kernel sees x only as that sum, a row of blocks is *joined* into one long block.
- An `if` needs masked loads and stores. A *guard* is an `if` at the start that decides whether a thread does anything
  at all. The loops first *probe* the guards, and then run the threads that pass with the guards' values known.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from translator.analysis.dependence import nodes_of
from translator.analysis.operands import has_effect
from translator.cuda.emit import Emitted
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.depth import with_deep_stack
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer, is_remark
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, Scalar, Type
from translator.ir.walk import walk

_ARITHMETIC = (ir.Literal, ir.ConstantName, ir.Position, ir.Name, ir.Unary, ir.Binary, ir.Convert, ir.Select)
_THREAD_X, _BLOCK_X, _BLOCK_WIDTH = (
    ir.Position(INT32, register, 0) for register in (Register.THREAD_INDEX, Register.BLOCK_INDEX, Register.BLOCK_SIZE)
)
_IF = re.compile(r"^ +if \(", re.MULTILINE)


class Loop(NamedTuple):
    guards: tuple[bool, ...]
    """For each guard, the value of its condition with which a thread goes on."""
    joins_blocks: bool
    has_no_holes: bool
    """The threads of a row that pass the guards are known to be consecutive, so only its ends need probing."""
    narrows_integers: bool


@with_deep_stack
def loop_for(kernel: Function, emitted: Emitted) -> Loop | None:
    """None if the kernel's threads may wait for each other, or their order matters to more than a data race."""
    functions = Reach([kernel]).functions
    if any(not function.body for function in functions) or is_recursive(functions):
        return None
    nodes = [node for function in functions for node in nodes_of(function)]
    # A thread that ignores an atomic's result cannot be using it to wait.
    ignored = {id(node.expression) for node in nodes if isinstance(node, ir.Evaluate)}
    for node in nodes:
        if isinstance(node, ir.Print | ir.InlineCode | ir.ChildLaunch | ir.DynamicShared):
            return None
        if has_effect(node, Effect.BARRIER, Effect.WARP, Effect.FENCE):
            return None
        if has_effect(node, Effect.ATOMIC) and id(node) not in ignored:
            return None
        if isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED:
            return None
    uses_of_x = sum(map(_is_x, nodes))
    printed = emitted.printed_kernels[kernel].body
    assert printed
    guards = list(_guards(printed.statements))
    # No variable is assigned before the last guard, so each still has its first value there.
    values = {node.variable: node.value for node in walk(printed) if isinstance(node, ir.Declare) and node.value}
    return Loop(
        tuple(passing_value for _, passing_value in guards),
        joins_blocks=uses_of_x == 2 * sum(map(_is_global_x, nodes)),
        has_no_holes=all(_is_range_of_x(condition, passing_value, values) for condition, passing_value in guards),
        narrows_integers=any(map(_narrows, nodes)),
    )


def with_marked_guards(cuda: str, symbol: str, guards: Sequence[bool]) -> str:
    """The .cu with `Guard`, of loops.h, put before the conditions of a kernel's first `if`s."""
    head = re.search(rf'^extern "C" __global__ void (\S+ )?{re.escape(symbol)}\(', cuda, re.MULTILINE)
    assert head
    end = head.end()
    for number, passing_value in enumerate(guards, 1):
        found = _IF.search(cuda, end)
        assert found
        end = found.end()
        cuda = f"{cuda[:end]}cs2cu::Guard{{{passing_value:d}, {number == len(guards):d}}} = {cuda[end:]}"
    return cuda


def is_recursive(functions: list[Function]) -> bool:
    """`functions` are in the order of `Reach`, where a callee comes first unless it is part of a cycle."""
    earlier: set[Function] = set()
    for function in functions:
        if any(isinstance(node, ir.Call) and node.function not in earlier for node in nodes_of(function)):
            return True
        earlier.add(function)
    return False


def _guards(statements: Sequence[ir.Stmt]) -> Iterator[tuple[ir.Expr, bool]]:
    """Yields each guard's condition and passing value. `statements` are those that end the kernel."""
    real = [statement for statement in statements if not is_remark(statement)]
    for statement in real:
        match statement:
            case ir.DeclareConstant():
                pass
            case ir.Declare(_, value) if value is None or _is_arithmetic(value):
                pass
            case ir.If(condition, then, None) if _is_arithmetic(condition) and _only_returns(then):
                yield condition, False
            case ir.If(condition, then, None) if _is_arithmetic(condition) and statement is real[-1]:
                yield condition, True
                yield from _guards(then.statements)
            case _:
                return


def _is_arithmetic(expression: ir.Expr) -> bool:
    """Whether it can be evaluated early, and twice."""
    return all(
        isinstance(node, _ARITHMETIC)
        or has_effect(node, Effect.PURE)
        or (isinstance(node, ir.Member) and node.field.inline_length is None)
        for node in walk(expression)
    )


def _only_returns(block: ir.Block) -> bool:
    return [statement for statement in block.statements if not is_remark(statement)] == [ir.Return()]


def _is_range_of_x(condition: ir.Expr, outcome: bool, values: dict[Variable, ir.Expr]) -> bool:
    """Whether the threads of a row for which the condition has this outcome must be consecutive."""

    @cache
    def is_fixed(expression: ir.Expr) -> bool:
        return all(
            is_fixed(values[node.variable])
            if isinstance(node, ir.Name) and node.variable in values
            else not _is_x(node)
            for node in walk(expression)
        )

    def is_global_x(expression: ir.Expr) -> bool:
        inner = _unconverted(expression)
        if isinstance(inner, ir.Name) and inner.variable in values:
            return is_global_x(values[inner.variable])
        return _is_global_x(inner)

    match condition:
        case ir.Binary(_, op, left, right) if op is (Op.AND_THEN if outcome else Op.OR_ELSE):
            return _is_range_of_x(left, outcome, values) and _is_range_of_x(right, outcome, values)
        case ir.Binary(_, Op.LESS | Op.LESS_EQUAL | Op.GREATER | Op.GREATER_EQUAL, left, right):
            return all(is_fixed(side) or is_global_x(side) for side in (left, right))
    return is_fixed(condition)


def _is_x(node: ir.Node) -> bool:
    return (
        isinstance(node, ir.Position)
        and node.axis == 0
        and node.register in (Register.THREAD_INDEX, Register.BLOCK_INDEX)
    )


def _is_global_x(node: ir.Node) -> bool:
    """Whether it is `blockIdx.x * blockDim.x + threadIdx.x`, in any order."""
    return any(
        thread == _THREAD_X and (_BLOCK_X, _BLOCK_WIDTH) in _operand_orders(product, Op.MULTIPLY)
        for thread, product in _operand_orders(node, Op.ADD)
    )


def _operand_orders(node: ir.Node, op: Op) -> list[tuple[ir.Expr, ir.Expr]]:
    if not isinstance(node, ir.Binary) or node.op is not op or not is_integer(node.type):
        return []
    left, right = _unconverted(node.left), _unconverted(node.right)
    return [(left, right), (right, left)]


def _unconverted(expression: ir.Expr) -> ir.Expr:
    """The operand beneath conversions that keep every value that x can have."""
    while isinstance(expression, ir.Convert) and _integer_bits(expression.type) >= INT32.bits:
        expression = expression.operand
    return expression


def _narrows(node: ir.Node) -> bool:
    match node:
        case ir.Convert(type, ir.Expr(wide)) | ir.Update(type, operation_type=wide):
            return 0 < _integer_bits(type) < _integer_bits(wide)
    return False


def _integer_bits(type: Type) -> int:
    return type.bits if isinstance(type, Scalar) and type.is_integer else 0
