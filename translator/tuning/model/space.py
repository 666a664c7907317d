"""Sees a kernel as one body that runs, in any order, for each point of a box: its iteration space.

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < n) {                                        for each i below n:
        c[i] = a[i] + b[i];                          ->        c[i] = a[i] + b[i];
        i += blockDim.x * gridDim.x;
    }

At first a point is one of the caller's threads, or one round of such a grid-stride loop. `views.py` finds other spaces
for the same kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

from translator.analysis.loops import CountedLoop, counted_loop
from translator.analysis.operands import has_effect, uses_in
from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.builtins.row import Effect
from translator.ir.query import conjuncts, is_remark, last_real
from translator.ir.symbols import Variable
from translator.ir.walk import rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.breaks import without_edge_breaks
from translator.tuning.model.index_counters import with_index_counters
from translator.tuning.model.loop_forms import with_checked_steps, with_common_rounds, without_wrapped_indices
from translator.tuning.model.positions import Axis, with_axes
from translator.tuning.model.symbolic import MOST_POINTS, Symbolic
from translator.tuning.normalise.steps import without_barriers
from translator.tuning.normalise.totals import Totals, with_totals_in_rounds
from translator.tuning.subject import Subject
from translator.tuning.wording import listed


@dataclass
class Space:
    """Under `conditions`. A block or grid size in `body` is the caller's."""

    subject: Subject
    axes: list[Axis]
    body: list[ir.Stmt]
    conditions: list[plan.Condition]
    had_barriers: bool
    owned: frozenset[Variable] = frozenset()
    """The written arrays whose elements are each touched by one point only."""

    long_rows: frozenset[Variable] = frozenset()
    """The matrices that the body reads as one long first row, with indices that run on past its end."""
    useful_share: float = 1
    """Of the rounds that the body's loops run, about how many the source's run too."""
    name: str = ""
    """Tells the variants of one view of a kernel from those of another."""
    changes: list[str] = field(default_factory=list)
    """How this view differs from the source, as clauses for the comment above a variant."""

    @property
    def variables(self) -> list[Variable]:
        return [axis.variable for axis in self.axes]

    @property
    def thread_axes(self) -> list[Variable]:
        """The axes along which the caller's threads differ, as opposed to the rounds of one thread's loop."""
        return [axis.variable for axis in self.axes if axis.launched or not axis.was_loop]

    def needs_several_threads(self, along: Collection[Variable]) -> list[plan.Condition]:
        """The condition that more than one of the caller's threads has work, along one of these axes."""
        axes = [axis for axis in self.axes if axis.variable in along]
        counts = [
            terms.minimum(axis.launched[0].as_term(), axis.count) if axis.was_loop else axis.count for axis in axes
        ]
        return terms.at_most(2, reduce(terms.maximum, counts))

    def symbolic(self, body: Sequence[ir.Stmt] | None = None) -> Symbolic:
        limits = {axis.variable: axis.limits for axis in self.axes}
        return Symbolic(self.subject, self.body if body is None else body, limits)

    def copy(self) -> Space:
        axes = [replace(axis, limits=list(axis.limits)) for axis in self.axes]
        return replace(self, axes=axes, body=list(self.body), conditions=list(self.conditions))

    def rewrite(self, step: Callable[[Symbolic, Sequence[ir.Stmt]], list[ir.Stmt]]) -> None:
        """Changes the body, and takes on the conditions that the step relied on."""
        symbolic = self.symbolic()
        body = builders.block(step(symbolic, self.body))
        self.body = without_dead_code(self.subject, copy_of(body, {}).statements)
        self.conditions += symbolic.conditions


def find_space(subject: Subject) -> Space:
    body, had_barriers = without_barriers(subject.kernel)
    if len(subject.written) == 1 and has_atomics(body):
        # Interlocked's fences have nothing to order where all writes are atomics that commute, as is checked later.
        body = _without_fences(body)
    _check_solitary(subject, body)
    if totals := with_totals_in_rounds(subject, body):
        with suppress(Inapplicable):
            space = _space_of(subject, totals.body, had_barriers)
            if _suits(totals, space):
                return space
    return _space_of(subject, body, had_barriers)


def _suits(totals: Totals, space: Space) -> bool:
    """Whether it is right, and likely to pay, to publish these totals in each round."""
    if any(axis.was_loop for axis in space.axes):
        return True  # A launch uses a space only if it has a point, so here some thread has a round.
    # A loop that starts alike for all points may share its loads, which atomics in it would hinder.
    symbolic = space.symbolic()
    starts_alike = any(symbolic.term(loop.start) is not None for loop in symbolic.loops.values())
    return not totals.needs_a_round and not starts_alike


def _space_of(subject: Subject, body: list[ir.Stmt], had_barriers: bool) -> Space:
    positioned = with_axes(subject, body)
    space = Space(subject, positioned.axes, positioned.body, positioned.conditions, had_barriers)
    space.rewrite(with_checked_steps)
    peel(space, may_carry=False)
    if loops := [axis.variable.name for axis in space.axes if axis.was_loop]:
        space.changes.append(f"the rounds of the grid-stride loop over {listed(loops)} run side by side")
    for axis in space.axes:
        space.conditions += terms.at_most(axis.count, MOST_POINTS)
    for step in (without_edge_breaks, with_checked_steps, with_common_rounds, without_wrapped_indices):
        space.rewrite(step)
    space.rewrite(with_index_counters)
    return space


def peel(space: Space, may_carry: bool) -> None:
    """Moves the guards and grid-stride loops that hold all of the work into the limits of the axes."""
    peeler = _Peeler(space)
    space.body = without_dead_code(space.subject, peeler.peel(space.body, may_carry))
    if any(uses_in(builders.block(space.body))[thread] for thread in peeler.replaced):
        raise Inapplicable("the rounds of its grid-stride loop depend on which thread runs them")
    space.conditions += peeler.symbolic.conditions
    _adopt_names(space)


def has_atomics(body: Sequence[ir.Stmt]) -> bool:
    return any(has_effect(node, Effect.ATOMIC) for node in walk(builders.block(body)))


def _is_fence(statement: ir.Stmt) -> bool:
    match statement:
        case ir.Evaluate(ir.Intrinsic(_, builtin)):
            return builtin.name == "fence"
    return False


def _without_fences(body: list[ir.Stmt]) -> list[ir.Stmt]:
    def change(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Block):
            return builders.block([part for part in node.statements if not _is_fence(part)])
        return node

    return list(rewrite(builders.block(body), change).statements)


def _check_solitary(subject: Subject, body: list[ir.Stmt]) -> None:
    """Threads that work together, or whose order shows, must stay as the caller launches them."""
    nodes = list(walk(builders.block(body)))
    if any(isinstance(node, ir.Return) for node in nodes):
        raise Inapplicable("it returns from inside a loop or a nested branch")
    called = subject.called_by(nodes)
    for node in nodes + called:
        if isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED:
            raise Inapplicable("its threads work together through shared memory")
        if has_effect(node, Effect.BARRIER, Effect.WARP, Effect.FENCE):
            raise Inapplicable("its threads work together through barriers, fences or warp operations")
        if isinstance(node, ir.Print | ir.Trap) or (isinstance(node, ir.Assert) and not node.is_fault):
            raise Inapplicable("it prints, asserts or throws, or calls something that may, such as an array's `max`")
    if any(isinstance(node, ir.Position) or has_effect(node, Effect.ATOMIC) for node in called):
        raise Inapplicable("a helper that cannot be written out uses atomics or the thread's position")
    unused = {id(node.expression) for node in nodes if isinstance(node, ir.Evaluate)}
    if any(has_effect(node, Effect.ATOMIC) and id(node) not in unused for node in nodes):
        raise Inapplicable("it uses the result of an atomic")


class _Peeler:
    def __init__(self, space: Space) -> None:
        self.symbolic = space.symbolic()
        self.replaced: list[Variable] = []
        """The thread positions whose axes now count a loop's rounds."""
        self._axes = {axis.variable: axis for axis in space.axes}

    def peel(self, statements: Sequence[ir.Stmt], may_carry: bool) -> list[ir.Stmt]:
        """`may_carry` is whether something declared so far could pass from one round of a loop to the next."""
        at = last_real(statements)
        before = list(statements[: max(at, 0)])
        for statement in before:
            if isinstance(statement, ir.Declare) and self.symbolic.subject.is_pure(statement):
                definition = self.symbolic.definitions.get(statement.variable)
                may_carry |= not definition or not self.symbolic.is_fixed(definition)
            elif not is_remark(statement) and not isinstance(statement, ir.DeclareConstant):
                return list(statements)
        last = statements[at] if at >= 0 else None
        if isinstance(last, ir.If) and not last.otherwise and self.symbolic.subject.is_pure(last.condition):
            remaining = [part for part in conjuncts(last.condition) if not self._limit(part)]
            may_carry |= not all(self.symbolic.is_fixed(part) for part in remaining)
            return before + builders.guarded(remaining, self.peel(last.then.statements, may_carry))
        if last and not may_carry and (loop := counted_loop(last)) and (rounds := self._dissolve(loop)):
            return before + rounds
        return list(statements)

    def _limit(self, condition: ir.Expr) -> bool:
        margin = self.symbolic.margin(condition, self.symbolic.peek)
        match margin.unknowns if margin else []:
            case [Variable() as variable] if margin and variable in self._axes:
                if margin.coefficient(variable).constant == -1:
                    self.symbolic.margin(condition)
                    self._axes[variable].limits.append(margin.without([variable]) + 1)
                    return True
        return False

    def _dissolve(self, loop: CountedLoop) -> list[ir.Stmt] | None:
        start, span, step = self.symbolic.of(loop.start), self.symbolic.span(loop), self.symbolic.of(loop.step)
        if not start or not span or len(start.unknowns) != 1 or span.unknowns != start.unknowns:
            return None
        thread = start.unknowns[0]
        axis = self._axes.get(thread) if isinstance(thread, Variable) else None
        if not axis or axis.was_loop or step not in axis.launched or start.coefficient(thread).constant != 1:
            return None
        limit = span + Polynomial.of(thread)
        if limit.unknowns or any(other != limit for other in axis.limits[1:]):
            return None
        del self._axes[axis.variable]
        self.replaced.append(axis.variable)
        axis.variable, axis.limits, axis.was_loop = replace(axis.variable), [limit], True
        first = self.symbolic.closed(loop.start, {self.replaced[-1]: builders.value(axis.variable)})
        # Guards further in name the counter, which now runs along the axis.
        offset = start - Polynomial.of(thread)
        self.symbolic.assume(loop.counter, Polynomial.of(axis.variable) + offset)
        self._axes[axis.variable] = axis
        self.symbolic.limits[axis.variable] = axis.limits
        return [ir.Declare(loop.counter, first), *self.peel(loop.loop.body.statements, may_carry=False)]


def _adopt_names(space: Space) -> None:
    """`int i = x;` goes, and the axis takes the author's name."""
    symbolic = space.symbolic()
    aliases: dict[Variable, ir.Expr] = {}
    for variable, definition in symbolic.definitions.items():
        for axis in space.variables:
            if variable.type is axis.type and symbolic.modulo(definition) == Polynomial.of(axis):
                aliases[variable] = builders.value(axis)
                if axis.is_temporary:
                    axis.name, axis.is_temporary = variable.name, variable.is_temporary

    def resolve(node: ir.Node) -> ir.Node:
        return aliases.get(node.variable, node) if isinstance(node, ir.Name) else node

    body = copy_of(rewrite(builders.block(space.body), resolve), {})
    space.body = without_dead_code(space.subject, body.statements)
