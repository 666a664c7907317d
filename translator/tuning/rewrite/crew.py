"""The threads of a team's block: *workers*, which share out the rounds of loops, and one *owner* for each point.

16 points, 256 workers    ->    threads 0 to 255 work out terms, and thread 256 + p folds those of point p
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.schedule.schedule import Schedule


@dataclass
class Crew:
    """The block has the points along `axis` from `first`, as far as they lie below `count`."""

    symbolic: Symbolic
    schedule: Schedule
    axis: Variable
    first: Variable
    count: Variable
    repeatable: set[Variable]
    """The variables that are declared afresh wherever a point's code runs."""
    owner: Variable | None = None
    """If the owners are extra threads after the workers, a thread's number among them. A worker's is negative."""
    grid_height: Variable | None = None
    """If the blocks along the grid's y take a loop's strips in turn, the parameter that says how many they are."""

    @property
    def points(self) -> int:
        return self.schedule.tile[0]

    @property
    def workers(self) -> int:
        return self.schedule.threads[0]

    @property
    def lanes(self) -> int:
        """How many workers there are for each point."""
        return self.workers * self.schedule.run // self.points

    @property
    def own_point(self) -> ir.Expr:
        """An owner's point, counted from the block's first."""
        return builders.value(self.owner) if self.owner else builders.THREAD

    @property
    def has_place(self) -> list[ir.Expr]:
        """The tests that a thread would be an owner if the block were full."""
        is_extra = [build.binary(Op.GREATER_EQUAL, self.own_point, build.literal(0))] if self.owner else []
        return [*is_extra, builders.less(self.own_point, self.points)]

    def by_workers(self, statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        is_worker = [builders.less(builders.THREAD, self.workers)] if self.owner and statements else []
        return builders.guarded(is_worker, statements)

    def for_point(
        self, point: ir.Expr, statements: Sequence[ir.Stmt], values: Mapping[Variable, ir.Expr] | None = None
    ) -> ir.Block:
        """Code for the block's `point`th point, with variables of its own, and `values` in place of some others."""
        indices = self.symbolic.declarations_for(statements, self.repeatable)
        code = [ir.Declare(self.axis, builders.plus(self.first, point)), *indices, *statements]
        return copy_of(builders.block(without_dead_code(self.symbolic.subject, code)), dict(values or {}))


@dataclass
class SharedLoop:
    """The code of a loop that the block runs together, in the order in which it must run."""

    declarations: list[ir.Stmt] = field(default_factory=list)
    by_owners: list[ir.Stmt] = field(default_factory=list)
    """For the points that reach the loop."""
    handover: list[ir.Stmt] = field(default_factory=list)
    """Passes the owners' values to the workers. If there is any, a barrier must follow it."""
    loop: list[ir.Stmt] = field(default_factory=list)
