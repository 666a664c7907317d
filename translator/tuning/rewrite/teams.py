"""Carries out a team schedule: a block runs a few points, and all its threads share the rounds of their loops.

    float sum = 0;                           if (isOwner) sum = 0;
    for (j = 0; j < n; j++)           ->     for each strip of rounds:
        sum += f(a[row, j]);                     all threads: term[point][j] = f(a[row, j]); wait for the block
    out[row] = sum;                              if (isOwner) for each j of the strip: sum += term[point][j];
                                             if (isOwner) out[row] = sum;

Each point has an *owner*, a thread that runs its code outside the loops, and folds its terms in their order.
`team_loops.py` writes the loops.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from translator.analysis.operands import uses_in
from translator.analysis.restrict import Inapplicable
from translator.ir import build, terms
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.query import last_real
from translator.ir.symbols import Variable
from translator.ir.types import BOOL
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import check_no_aliases, is_index_declaration, used_names
from translator.tuning.model.folds import Fold, find_folds
from translator.tuning.model.references import References
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.rewrite.crew import Crew
from translator.tuning.rewrite.grid import Grid
from translator.tuning.rewrite.joined_loops import joined_loop
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.team_loops import team_loop
from translator.tuning.schedule.schedule import Schedule, for_each_multiprocessor
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed


def team(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    check_no_aliases(space.body)
    symbolic, grid = space.symbolic(), Grid(space, schedule)
    folds = find_folds(symbolic, space.body, schedule.atomics.arrays, schedule.joins_ranges)
    axis, rows = grid.axes[0].variable, schedule.tile[0]
    crew = Crew(
        symbolic, schedule, axis, builders.temporary(f"{axis.name}0"), grid.counts[0], _repeatable(symbolic, space.body)
    )
    x, y, z = grid.sizes
    if len(space.axes) == 1 and _is_one_parallel_loop(symbolic, space.body, folds):
        # Nothing passes from round to round, so several blocks can share one point's loop.
        crew.grid_height = builders.temporary("helpingBlocks")
        grid.extras[crew.grid_height] = y = terms.minimum(terms.divide_up(for_each_multiprocessor(16), x), 1024)

    is_owner, threads = builders.temporary("isOwner", BOOL), crew.workers
    start = [ir.Declare(crew.first, grid.first_point(0))]
    start += [ir.Declare(other.variable, grid.first_point(number)) for number, other in enumerate(grid.axes) if number]
    if any(fold.serial for fold in folds) and not schedule.joins_ranges:
        # A fold is one long chain of dependent steps, which should not wait for its thread to do anything else.
        crew.owner, threads = builders.temporary("owner"), threads + -(-rows // WARP_SIZE) * WARP_SIZE
        start.append(ir.Declare(crew.owner, builders.plus(builders.THREAD, -crew.workers)))
    is_inside = builders.less(builders.plus(crew.first, crew.own_point), crew.count)
    start.append(ir.Declare(is_owner, builders.all_of([*crew.has_place, is_inside])))
    writer = _Writer(crew, folds, space.body)
    body = [*start, *writer.region(space.body, is_owner, is_whole=True)]

    counters = listed([fold.loop.counter.name for fold in folds])
    changes = [f"a block shares out the rounds over {counters} for {rows} of the values of {axis.name}"]
    if schedule.run > 1:
        changes.append(f"each thread takes {schedule.run} of them{', and loads them at once' * schedule.is_packed}")
    if schedule.is_packed:
        symbolic.conditions += terms.multiple_of(grid.axes[0].count, schedule.run)
    if any(fold.gathering for fold in folds):
        changes.append("results that need no order are gathered in parts")
    if any(fold.serial for fold in folds):
        changes.append("one thread folds each point's terms in their order")
    result = Rewritten(
        body,
        [*symbolic.conditions, *grid.conditions],
        changes,
        grid=(x, y, z),
        block=(threads, 1, 1),
        extras=grid.extras,
    )
    # One thread may read what another has written, which the compiler must not assume away.
    result.shared_arrays = {
        use.array for use in References(symbolic, space.body, space.subject.written).all if use.reads
    }
    return result


def _repeatable(symbolic: Symbolic, statements: Sequence[ir.Stmt]) -> set[Variable]:
    """The index variables outside the loops that any thread can work out for any point."""
    found: set[Variable] = set()
    for statement in statements:
        if isinstance(statement, ir.If):
            for arm in filter(None, (statement.then, statement.otherwise)):
                found |= _repeatable(
                    symbolic, [*(ir.Declare(name, symbolic.definitions[name]) for name in found), *arm.statements]
                )
        elif isinstance(statement, ir.Declare) and is_index_declaration(symbolic, statement):
            inputs = used_names(symbolic.definitions[statement.variable])
            if all(name in found or name in symbolic.axes or name in symbolic.parameters for name in inputs):
                found.add(statement.variable)
    return found


def _is_one_parallel_loop(symbolic: Symbolic, body: Sequence[ir.Stmt], folds: Sequence[Fold]) -> bool:
    at = last_real(body)
    is_alone = len(folds) == 1 and folds[0].loop.loop is body[at] and not (folds[0].serial or folds[0].gathering)
    if not is_alone:
        return False
    # Each helping block runs this for itself, perhaps after another has begun to write.
    before = builders.block([*body[:at], *folds[0].loop.loop.setup])
    return symbolic.subject.written.isdisjoint(used_names(before))


class _Writer:
    def __init__(self, crew: Crew, folds: Sequence[Fold], body: Sequence[ir.Stmt]) -> None:
        self._crew = crew
        self._folds = {id(fold.loop.loop): fold for fold in folds}
        self._uses = uses_in(builders.block(body))
        self._written = crew.symbolic.subject.written
        self._touched_by: str | None = None
        """Whether the "owners" or the "team" have touched a written array since the last barrier."""

    def region(self, statements: Sequence[ir.Stmt], is_active: Variable, is_whole: bool) -> list[ir.Stmt]:
        """`is_active` is true in the owners of the points that run it. They all do if it `is_whole`."""
        result: list[ir.Stmt] = []
        pending: list[ir.Stmt] = []
        for statement in statements:
            if id(statement) in self._folds:
                crew, fold = self._crew, self._folds[id(statement)]
                shared = (
                    joined_loop(crew, fold, is_active)
                    if crew.schedule.joins_ranges
                    else team_loop(crew, fold, is_active, is_whole)
                )
                result += shared.declarations + self._for_owners([*pending, *shared.by_owners], is_active)
                must_wait = self._touches(statement, "team") or shared.handover
                result += [*shared.handover, *([builders.barrier()] if must_wait else []), *shared.loop]
                pending = []
            elif isinstance(statement, ir.If) and any(id(node) in self._folds for node in walk(statement)):
                taken, other = builders.temporary("isTaken", BOOL), builders.temporary("isLeft", BOOL)
                result.append(ir.Declare(taken, build.zero(BOOL)))
                result += self._for_owners(
                    [*pending, build.assign(builders.value(taken), statement.condition)], is_active
                )
                result += self.region(statement.then.statements, taken, is_whole=False)
                if statement.otherwise:
                    result.append(
                        ir.Declare(
                            other, builders.all_of([builders.value(is_active), build.negation(builders.value(taken))])
                        )
                    )
                    result += self.region(statement.otherwise.statements, other, is_whole=False)
                pending = []
            elif not (isinstance(statement, ir.Declare) and statement.variable in self._crew.repeatable):
                pending.append(statement)
        return result + self._for_owners(pending, is_active)

    def _touches(self, code: ir.Node, by: str) -> bool:
        """Notes who touches written arrays. Returns whether they must first wait for others who did."""
        if self._written.isdisjoint(used_names(code)):
            return False
        before, self._touched_by = self._touched_by, by
        return before == "team" or (before is not None and by == "team")

    def _for_owners(self, statements: Sequence[ir.Stmt], is_active: Variable) -> list[ir.Stmt]:
        """Variables that later code needs are declared ahead, for all threads."""
        own_uses = uses_in(builders.block(statements))
        outside: list[ir.Stmt] = []
        inside: list[ir.Stmt] = []
        for statement in statements:
            if isinstance(statement, ir.Declare) and isinstance(statement.value, ir.Allocate):
                if any(constant_value(value) is None for value in statement.value.values):
                    raise Inapplicable(f"each point starts '{statement.variable.name}' with values of its own")
                outside.append(statement)
            elif (
                isinstance(statement, ir.Declare)
                and statement.value
                and isinstance(statement.value, ir.Literal | ir.ConstantName)
            ):
                outside.append(statement)
            elif isinstance(statement, ir.Declare) and self._is_needed_later(statement.variable, own_uses):
                outside.append(ir.Declare(statement.variable, build.zero(statement.variable.type)))
                inside += [build.assign(builders.value(statement.variable), statement.value)] if statement.value else []
            else:
                (outside if isinstance(statement, ir.DeclareConstant) else inside).append(statement)
        if last_real(inside) < 0:
            return outside + inside
        wait = [builders.barrier()] if self._touches(builders.block(inside), "owners") else []
        return [*outside, *wait, ir.If(builders.value(is_active), self._crew.for_point(self._crew.own_point, inside))]

    def _is_needed_later(self, variable: Variable, own_uses: Counter[Variable]) -> bool:
        """The statements that prepare a loop use some variables again, so the counts may even be higher."""
        is_in_loop = any(uses_in(fold.loop.loop)[variable] for fold in self._folds.values())
        return is_in_loop or own_uses[variable] < self._uses[variable]
