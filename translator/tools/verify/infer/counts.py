"""Finds the first and the last value of each loop that counts up by one.

for (int k = -r; k < r + 1; k++) ...      k runs from -r to r.
"""

from typing import NamedTuple

from translator.analysis.dependence import Via
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import conjuncts
from translator.ir.symbols import Variable
from translator.tools.verify.infer.dependence import Dependence
from translator.tools.verify.infer.lengths import Lengths


class Count(NamedTuple):
    loop: ir.While | ir.For
    first: Polynomial
    last: Polynomial
    is_inclusive: bool
    """The loop's test is spelt with `<=` or `>=`."""

    @property
    def values(self) -> range | None:
        first, last = self.first.constant, self.last.constant
        return None if first is None or last is None else range(first, last + 1)


def counts_of(dependence: Dependence, lengths: Lengths) -> dict[Variable, Count]:
    found: dict[Variable, Count] = {}
    for loop in dependence.nodes:
        if not isinstance(loop, ir.While | ir.For) or not loop.condition:
            continue
        for test in conjuncts(loop.condition):
            if not isinstance(test, ir.Binary) or (room := lengths.room(test)) is None:
                continue
            for counter in room.unknowns:
                if not isinstance(counter, Variable) or room.coefficient(counter).constant != -1:
                    continue
                if first := _first_value(dependence, counter):
                    is_inclusive = test.op in (Op.LESS_EQUAL, Op.GREATER_EQUAL)
                    count = Count(loop, lengths.polynomial(first), room.without([counter]), is_inclusive)
                    found.setdefault(counter, count)
    return found


def _first_value(dependence: Dependence, counter: Variable) -> ir.Expr | None:
    """None unless the variable is set once, and otherwise changed only by one step that adds 1."""
    match dependence.definitions.of(counter, Via.COPY), dependence.definitions.of(counter, Via.WHOLE & ~Via.COPY):
        case [first], [ir.Update(op=Op.ADD, value=step)] if constant_value(step) == 1:
            return first
    return None
