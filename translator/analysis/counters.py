"""Bounds a counter by the number of rounds that its loops can make.

int count = 0;
for (int k = 0; k < n; k++)        The loop makes fewer than 2³¹ rounds,
    if (a[k] > 0) count++;         so `count++` cannot overflow.
"""

from collections import defaultdict
from math import prod
from typing import NamedTuple

from translator.analysis.dependence import nodes_of
from translator.analysis.intervals import MIRRORED, Interval
from translator.analysis.loops import Loop, Stepping, jumps_out, stepping
from translator.analysis.operands import aliased_variables, assigned_variables, is_plain_arithmetic
from translator.analysis.ranges import Ranges
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import conjuncts, is_integer, without_widening
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar
from translator.ir.walk import children, walk

_MOST_ROUNDS = 1 << 56
"""A thread would need more than a year for this many rounds of any loop."""

_RISING = (Op.LESS, Op.LESS_EQUAL)
_FALLING = (Op.GREATER, Op.GREATER_EQUAL)
_ROWS = {"shift_right": Op.SHIFT_RIGHT, "floor_div": Op.DIVIDE}


class _Store(NamedTuple):
    node: ir.Declare | ir.Assign | ir.Update
    loops: tuple[Loop, ...]


class _Test(NamedTuple):
    """`counter op bound` must hold for a loop to go on, and `change` is the loop's only store to the counter."""

    counter: ir.Expr
    op: Op
    bound: ir.Expr
    change: ir.Assign | ir.Update


class Counters:
    """`safe` holds the `id` of each step that cannot overflow, and `bounds` the values of the counters."""

    def __init__(self, function: Function, ranges: Ranges) -> None:
        nodes = nodes_of(function)
        self._ranges = ranges
        self._aliased = aliased_variables(nodes)
        self._has_labels = any(isinstance(node, ir.Label) for node in nodes)
        self._stores: dict[Variable, list[_Store]] = defaultdict(list)
        self._rounds: dict[int, int] = {}
        self.safe: set[int] = set()
        self.bounds: dict[Variable, Interval] = {}
        if function.body:
            self._collect(function.body, ())
        for loop in [node for node in nodes if isinstance(node, Loop) and not self._has_labels]:
            self._rounds[id(loop)] = min([_MOST_ROUNDS, *(self._limit(loop, test) for test in self._tests(loop))])
        for variable, stores in self._stores.items():
            if variable not in function.parameters:
                self._bound(variable, stores)

    def _collect(self, node: ir.Node, loops: tuple[Loop, ...]) -> None:
        match node:
            case ir.Declare(variable) | ir.Assign(_, ir.Name(_, variable)) | ir.Update(_, ir.Name(_, variable)):
                if is_integer(variable.type) and variable not in self._aliased:
                    self._stores[variable].append(_Store(node, loops))
        for child in children(node):
            is_setup = isinstance(node, ir.For) and isinstance(child, ir.Stmt) and child is not node.body
            self._collect(child, (*loops, node) if isinstance(node, Loop) and not is_setup else loops)

    def _bound(self, variable: Variable, stores: list[_Store]) -> None:
        """A value is one that was stored outright, plus the steps that ran since the variable was last declared."""
        steps = [(step, store.loops) for store in stores if (step := stepping(store.node))]
        starts = [
            self._ranges.of(node.value if isinstance(node, ir.Declare) else node)
            for node, _ in stores
            if node.value and not stepping(node)
        ]
        if not steps or not starts:
            return
        low, high = min(start.low for start in starts), max(start.high for start in starts)
        for step, loops in steps:
            repeating = [self._rounds.get(id(loop), 1) for loop in loops[len(stores[0].loops) :]]
            if repeating and (test := loops[-1].condition) and any(part is step.operation for part in walk(test)):
                repeating[-1] += 1  # A condition runs once more than its body.
            times = _MOST_ROUNDS if self._has_labels else min(prod(repeating), _MOST_ROUNDS)
            amount = self._amount(step)
            low, high = low + times * min(amount.low, 0), high + times * max(amount.high, 0)
        assert isinstance(variable.type, Scalar)
        if Interval(low, high).fits(variable.type):
            self.bounds[variable] = Interval(low, high)
            self.safe.update(id(step.operation) for step, _ in steps)

    def _amount(self, step: Stepping) -> Interval:
        amount = self._ranges.of(step.amount)
        return amount if step.sign > 0 else Interval(-amount.high, -amount.low)

    def _tests(self, loop: Loop) -> list[_Test]:
        """The parts of a loop's condition that test a variable which changes exactly once in every round."""
        certain = list(loop.steps) if isinstance(loop, ir.For) else []
        for statement in loop.body.statements:
            if any(isinstance(node, ir.Continue) for node in walk(statement)):
                break
            certain += [statement.expression] if isinstance(statement, ir.Evaluate) else []
        tests = []
        for part in conjuncts(loop.condition) if loop.condition else ():
            if isinstance(part, ir.Binary) and part.op in MIRRORED:
                for side, op, bound in ((part.left, part.op, part.right), (part.right, MIRRORED[part.op], part.left)):
                    if isinstance(name := without_widening(side), ir.Name):
                        stores = self._stores.get(name.variable, [])
                        changes = [node for node, loops in stores if any(each is loop for each in loops)]
                        if len(changes) == 1 and any(changes[0] is each for each in certain):
                            assert not isinstance(changes[0], ir.Declare)
                            tests.append(_Test(name, op, bound, changes[0]))
        return tests

    def _limit(self, loop: Loop, test: _Test) -> int:
        """The most rounds that a test allows."""
        type = test.counter.type
        assert isinstance(type, Scalar)
        values, bound = self._ranges.of(test.counter), self._ranges.of(test.bound)
        untested = isinstance(loop, ir.DoWhile)
        if not (step := stepping(test.change)):
            stops_at_zero = test.op is Op.GREATER and bound.low >= 0
            stops_at_zero |= test.op is Op.NOT_EQUAL and bound == (0, 0)
            stops_at_zero |= test.op is Op.GREATER_EQUAL and bound.low > 0
            is_natural = values.low >= 0 or (stops_at_zero and test.op in _FALLING)
            # Once the counter is 0 it stays so. A loop that nothing else can end stops then, or never.
            is_short = (stops_at_zero or self._has_only(loop, test)) and _loses_a_bit(test.change, is_natural)
            return type.bits + 1 if is_short else _MOST_ROUNDS
        amount = self._amount(step)
        rises, falls = test.op in _RISING and amount.low > 0, test.op in _FALLING and amount.high < 0
        if not rises and not falls:
            return _MOST_ROUNDS
        if step.operation.wraps or not type.is_signed:
            if type.is_signed and self._wraps_only_if_endless(loop, test, amount):
                self.safe.add(id(step.operation))
            elif not self._ranges.exact(step.operation).fits(type):
                return _MOST_ROUNDS
        distance = min(bound.high, type.maximum) - values.low if rises else values.high - max(bound.low, type.minimum)
        # A round at the very end of the type would end in a step that overflows, unless a jump avoids that step.
        is_last = bound.high >= type.maximum if rises else bound.low <= type.minimum
        is_last &= not jumps_out(loop.body, may_continue=True)
        distance += test.op in (Op.LESS_EQUAL, Op.GREATER_EQUAL) and not is_last
        return max(-(-distance // min(abs(amount.low), abs(amount.high))), 0) + untested

    def _wraps_only_if_endless(self, loop: Loop, test: _Test, amount: Interval) -> bool:
        """A counter that moves by a power of two and wraps comes back to the same values, all within its bound."""
        if isinstance(loop, ir.DoWhile) or amount.low != amount.high or abs(amount.low).bit_count() != 1:
            return False
        return self._has_only(loop, test)

    def _has_only(self, loop: Loop, test: _Test) -> bool:
        """Whether nothing but this test can end the loop, and its bound never changes."""
        if not loop.condition or len(conjuncts(loop.condition)) > 1 or jumps_out(loop.body, may_continue=True):
            return False
        changing = assigned_variables(list(walk(loop))) | self._aliased
        return is_plain_arithmetic(test.bound, changing)


def _loses_a_bit(change: ir.Assign | ir.Update, is_natural: bool) -> bool:
    """Whether a store takes at least one bit from its variable: `x /= 10`, `x >>= 1`, `x *= 2` or `x &= x - 1`."""
    match change:
        case ir.Update(_, old, op, operand) | ir.Assign(_, _, ir.Binary(_, op, old, operand)):
            pass
        case ir.Assign(_, _, ir.Intrinsic(_, row, (old, operand))) if row.name in _ROWS and is_natural:
            op = _ROWS[row.name]
        case _:
            return False
    known = constant_value(operand) or 0
    if old != change.target or not is_integer(operand.type):
        return False
    if op is Op.AND and isinstance(operand, ir.Binary) and operand.op is Op.SUBTRACT:
        return operand.left == old and constant_value(operand.right) == 1
    if op in ir.SHIFTS:
        return 0 < known < 32 and (is_natural or op is Op.SHIFT_LEFT)
    return known >= 2 and (op is Op.DIVIDE or (op is Op.MULTIPLY and known % 2 == 0))
