"""Sees a kernel as one body that runs, in any order, for each point of a box of logical threads.

int i = blockIdx.x * blockDim.x + threadIdx.x;
while (i < n) {                                        for each i below n:
    c[i] = a[i] + b[i];                          ->        c[i] = a[i] + b[i];
    i += blockDim.x * gridDim.x;
}
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from translator.analysis.loops import CountedLoop, counted_loop
from translator.analysis.operands import has_effect, uses_in
from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.builtins.row import Effect
from translator.ir.query import conjuncts, is_remark, last_real
from translator.ir.reach import Reach
from translator.ir.symbols import Variable
from translator.ir.walk import rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.dead_code import without_dead_code
from translator.tuning.model.positions import Axis, with_axes
from translator.tuning.model.rows import find_rows
from translator.tuning.model.symbolic import MOST_THREADS, Symbolic
from translator.tuning.normalise.steps import normalised
from translator.tuning.subject import Subject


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

    @property
    def variables(self) -> list[Variable]:
        return [axis.variable for axis in self.axes]

    def symbolic(self, body: Sequence[ir.Stmt] | None = None) -> Symbolic:
        return Symbolic(self.subject, self.body if body is None else body, self.variables)


def find_space(subject: Subject) -> Space:
    body, had_barriers = normalised(subject.kernel)
    if len(subject.written) == 1 and _has_atomics(body):
        # Interlocked's fences have nothing to order where all writes are atomics that commute, as is checked later.
        body = _without_fences(body)
    _check_solitary(subject, body)
    positioned = with_axes(subject, body)
    space = Space(subject, positioned.axes, positioned.body, positioned.conditions, had_barriers)
    if not 1 <= len(space.axes) <= 3:
        raise Inapplicable("its threads do not form a line, a plane or a box")
    peeler = _Peeler(space)
    space.body = without_dead_code(subject, peeler.peel(space.body, may_carry=False))
    if any(uses_in(builders.block(space.body))[thread] for thread in peeler.replaced):
        raise Inapplicable("the rounds of its grid-stride loop depend on which thread runs them")
    space.conditions += peeler.symbolic.conditions
    for axis in space.axes:
        space.conditions += terms.at_most(axis.count, MOST_THREADS)
    _adopt_names(space)
    return space


def _has_atomics(body: Sequence[ir.Stmt]) -> bool:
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


def in_rows(whole: Space) -> Space | None:
    """A line of threads as a plane, if the kernel divides its position into a row and a column."""
    if len(whole.axes) > 1:
        return None
    (line,), symbolic = whole.axes, whole.symbolic()
    if not (rows := find_rows(symbolic, whole.body, line.variable)):
        return None
    width = rows.width.as_term()
    # The last row may be cut short, unless a guard keeps the kernel out of it.
    height = Polynomial.of(terms.quotient(terms.add(line.count, terms.subtract(width, 1)), width))
    down = replace(line, variable=rows.row, launched=[], limits=[height], is_lanes=False)
    across = replace(line, variable=rows.column, launched=[], limits=[rows.width])
    space = replace(whole, axes=[across, down], body=rows.body, conditions=list(whole.conditions))
    peeler = _Peeler(space)
    space.body = without_dead_code(space.subject, peeler.peel(space.body, may_carry=True))
    space.conditions += symbolic.conditions + peeler.symbolic.conditions
    space.conditions += terms.at_most(1, width) + terms.at_most(width, line.count)
    space.conditions += terms.at_most(terms.multiply(down.count, width), line.count)
    _adopt_names(space)
    return space


def _check_solitary(subject: Subject, body: list[ir.Stmt]) -> None:
    """Threads that work together, or whose order shows, must stay as the caller launches them."""
    nodes = list(walk(builders.block(body)))
    if any(isinstance(node, ir.Return) for node in nodes):
        raise Inapplicable("it returns from inside a loop or a nested branch")
    callees = Reach([node.function for node in nodes if isinstance(node, ir.Call)]).functions
    called = [node for function in callees for node in subject.accesses.nodes[function]]
    for node in nodes + called:
        if isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED:
            raise Inapplicable("its threads work together through shared memory")
        if has_effect(node, Effect.BARRIER, Effect.WARP, Effect.FENCE):
            raise Inapplicable("its threads work together through barriers, fences or warp operations")
        if isinstance(node, ir.Print | ir.Trap) or (isinstance(node, ir.Assert) and not node.is_fault):
            raise Inapplicable("it prints, asserts or throws")
    if any(isinstance(node, ir.Position) or has_effect(node, Effect.ATOMIC) for node in called):
        raise Inapplicable("a helper that cannot be written out uses atomics or the thread's position")
    unused = {id(node.expression) for node in nodes if isinstance(node, ir.Evaluate)}
    if any(has_effect(node, Effect.ATOMIC) and id(node) not in unused for node in nodes):
        raise Inapplicable("it uses the result of an atomic")


class _Peeler:
    """Moves the guards and grid-stride loops that hold all of the work into the limits of the axes."""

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
        margin = self.symbolic.margin(condition)
        match margin.unknowns if margin else []:
            case [Variable() as variable] if margin and variable in self._axes:
                if margin.coefficient(variable).constant == -1:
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
        return [ir.Declare(loop.counter, first), *self.peel(loop.loop.body.statements, may_carry=False)]


def _adopt_names(space: Space) -> None:
    """`int i = x;` goes, and the axis takes the author's name."""
    symbolic = space.symbolic()
    aliases: dict[Variable, ir.Expr] = {}
    for variable, definition in symbolic.definitions.items():
        for axis in space.variables:
            if variable.type is axis.type and symbolic.of(definition) == Polynomial.of(axis):
                aliases[variable] = builders.value(axis)
                if axis.is_temporary:
                    axis.name, axis.is_temporary = variable.name, variable.is_temporary

    def resolve(node: ir.Node) -> ir.Node:
        return aliases.get(node.variable, node) if isinstance(node, ir.Name) else node

    body = copy_of(rewrite(builders.block(space.body), resolve), {})
    space.body = without_dead_code(space.subject, body.statements)
