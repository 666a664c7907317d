"""Sorts a body's atomics by how their updates can be combined before they reach global memory.

atomicAdd(&total[0], x);       one element for all threads: combine in registers
atomicAdd(&bins[key], 1);      an element that threads may share: combine in a table of the block's own
atomicAdd(&out[i], x);         an element for each thread: nothing to combine
"""

from __future__ import annotations

from dataclasses import dataclass, field

from translator.ir import nodes as ir
from translator.ir.query import is_integer
from translator.ir.symbols import Variable
from translator.ir.types import Scalar
from translator.tuning.model.independence import are_distinct, operation_of
from translator.tuning.model.references import Reference, References
from translator.tuning.model.symbolic import Symbolic


@dataclass
class Atomics:
    """Each inner list holds all the atomics on one array."""

    on_elements: list[list[Reference]] = field(default_factory=list)
    on_tables: list[list[Reference]] = field(default_factory=list)
    in_order: list[Variable] = field(default_factory=list)
    """The arrays to which one thread adds several floats."""

    @property
    def combinable(self) -> set[Variable]:
        return {uses[0].array for uses in self.on_elements + self.on_tables}


def sort_atomics(symbolic: Symbolic, body: list[ir.Stmt]) -> Atomics:
    atomics, references = Atomics(), References(symbolic, body)
    for array in symbolic.subject.kernel.parameters:
        uses = [use for use in references.to(array) if use.atomic and isinstance(use.node.type, Scalar)]
        may_collide = not all(use.mentions(axis) for use in uses for axis in symbolic.axes)
        if uses and _would_reorder_floats(uses):
            atomics.in_order.append(array)
        elif uses and all(_is_one_element(use, uses) for use in uses):
            atomics.on_elements.append(uses)
        elif len({operation_of(use) for use in uses}) == 1 and may_collide:
            atomics.on_tables.append(uses)
    return atomics


def _is_one_element(use: Reference, uses: list[Reference]) -> bool:
    if not use.indices or any(index.unknowns for index in use.indices):
        return False
    return all(other.indices == use.indices or are_distinct(use, other) for other in uses) or _is_integer(use)


def _is_integer(use: Reference) -> bool:
    return is_integer(use.node.type)


def _would_reorder_floats(uses: list[Reference]) -> bool:
    sums = [use for use in uses if operation_of(use) == "add" and not _is_integer(use)]
    return any(use.loops or any(other is not use and not are_distinct(use, other) for other in sums) for use in sums)
