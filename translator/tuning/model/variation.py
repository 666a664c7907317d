"""Works out how one thread can run a body for several points at once, statement by statement.

    float sum = 0;                  sum differs along x and y
    for (k = 0; k < n; k++)         the loop is the same for all points, so it runs once
    {
        float left = a[y, k];       left differs along y alone, so a row of points shares it
        sum += left * b[k, x];
    }

A *step* is a statement that is repeated whole for each point along the axes on which it depends. Loops and branches
that all points take alike are not steps: they are *open*, and hold steps. A branch that points take differently
but that holds a barrier, or a loop over tiles, is a *guard*: all enter it, and its steps are predicated, unless they
are harmless.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from translator.analysis.dependence import Facts
from translator.analysis.loops import Loop, counted_loop, jumps_out
from translator.analysis.operands import has_effect
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.fold import constant_value
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer, is_remark
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, INT32
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import (
    changed_by,
    check_no_aliases,
    deciding_parts,
    has_barrier,
    is_barrier,
    is_local_array,
    used_names,
)
from translator.tuning.model.endings import surely_ends
from translator.tuning.model.speculation import is_speculated
from translator.tuning.model.variables import Variables
from translator.tuning.subject import Subject

Axes: TypeAlias = frozenset[Variable]

THREADS = Variable("threads", INT32)
"""Stands among the axes for whatever else may differ between the threads of a block."""


@dataclass(eq=False)
class Step:
    statement: ir.Stmt
    around: tuple[Open, ...]
    """The open constructs that hold it, outermost first."""
    is_head: bool = False
    may_not_end: bool = False
    """It is the head of a loop that is not sure to end, whatever its inputs are."""
    is_guarded: bool = False
    """It must not run for a point that fails a guard around it."""
    is_harmless: bool = True
    """It may run for a point beyond the edge of the space."""


@dataclass(eq=False)
class Open:
    """A block, a loop, a branch or a guard. Its `head` is what a loop or a branch evaluates to decide."""

    statement: ir.Stmt
    head: Step
    arms: list[list[Step | Open]] = field(default_factory=list)
    guard: Variable | None = None
    """For a guard, the variable that its head sets to the condition."""


class Variation:
    """The `verbatim` statements, known by identity, are run by all threads as they stand. They fill the `tiles`."""

    def __init__(
        self,
        variables: Variables,
        body: Sequence[ir.Stmt],
        verbatim: Collection[int] = (),
        tiles: Collection[Variable] = (),
    ) -> None:
        check_no_aliases(body)
        self._variables, self._verbatim, self._tiles = variables, verbatim, tiles
        self._closed: set[int] = set()
        self._guards: dict[int, ir.Declare] = {}
        # Start with everything open, and close what turns out to differ between points.
        while True:
            self._steps: list[Step] = []
            self._opens: list[Open] = []
            self.parts = self._collect(body, ())
            self._facts = Facts(frozenset[Variable]())
            self._facts.solve(self._steps, self._spread)
            changed: list[Open] = []
            for construct in self._opens:
                # What holds inside a construct that has just changed must first be worked out again.
                if not set(construct.head.around).intersection(changed) and self._closes(construct):
                    changed.append(construct)
            if not changed:
                break

    def axes_of(self, subject: Step | Variable | ir.Node) -> Axes:
        if isinstance(subject, Variable) and subject in self._variables.axes:
            return frozenset({subject})
        if isinstance(subject, Step | Variable):
            return self._facts[subject]
        found = frozenset[Variable]().union(*map(self.axes_of, used_names(subject)))
        for node in walk(subject):
            if isinstance(node, ir.Position) and node.register is Register.THREAD_INDEX:
                found |= {THREADS}
        return found

    def is_safe(self, element: ir.Element) -> bool:
        """Whether it may be read for any point, even one outside the space."""
        return is_speculated(element) or (isinstance(element.array, ir.Name) and element.array.variable in self._tiles)

    def _collect(self, statements: Sequence[ir.Stmt], around: tuple[Open, ...]) -> list[Step | Open]:
        parts: list[Step | Open] = []
        for statement in statements:
            head, arms = self._opened(statement)
            step = Step(head, around, is_head=bool(arms))
            step.may_not_end = (
                step.is_head and isinstance(statement, Loop) and not surely_ends(self._variables, statement)
            )
            if id(statement) not in self._verbatim and not is_remark(statement) and not is_barrier(statement):
                self._steps.append(step)
            if not arms:
                parts.append(step)
                continue
            guard = self._guards.get(id(statement))
            construct = Open(statement, step, guard=guard.variable if guard else None)
            self._opens.append(construct)
            construct.arms = [self._collect(arm.statements, (*around, construct)) for arm in arms]
            parts.append(construct)
        return parts

    def _opened(self, statement: ir.Stmt) -> tuple[ir.Stmt, list[ir.Block]]:
        """The head and the arms of a construct that is open, or else the statement and no arms."""
        is_worth = has_barrier(statement) or any(isinstance(node, Loop) for node in walk(statement))
        if id(statement) in self._closed or id(statement) in self._verbatim or not is_worth:
            return statement, []
        match statement:
            case ir.Block():
                return ir.Block(()), [statement]
            case ir.If(condition, then, otherwise):
                return self._guards.get(id(statement), ir.Evaluate(condition)), [then, *filter(None, [otherwise])]
            case ir.For() | ir.While() | ir.DoWhile():
                return replace(statement, body=ir.Block(())), [statement.body]
        if has_barrier(statement) and not is_barrier(statement):
            raise Inapplicable("a barrier stands inside an expression or a switch")
        return statement, []

    def _spread(self, step: Step) -> None:
        statement = step.statement
        changed = changed_by(statement) - set(self._variables.parameters)
        declared = statement.setup if isinstance(statement, ir.For) else [statement]
        changed |= {part.variable for part in declared if isinstance(part, ir.Declare)}
        axes = self.axes_of(statement).union(*map(self.axes_of, changed))
        self._classify(step)
        for construct in step.around:
            if step.is_guarded or not construct.guard:
                axes |= self._facts[construct.head]
        if self._variables.subject.written.intersection(used_names(statement)):
            axes |= self._variables.axes | {THREADS}
        if any(_differs_between_threads(node) for node in walk(statement)):
            axes |= {THREADS}
        for key in (step, *changed):
            self._facts.add(key, axes)

    def _classify(self, step: Step) -> None:
        statement, subject = step.statement, self._variables.subject
        nodes = list(walk(statement))
        accesses = [node for node in nodes if isinstance(node, ir.Element) and not self.is_safe(node)]
        deciding = [part for node in nodes for part in deciding_parts(node)]
        # A thread's or a block's own array may be touched for a stray point where a real one touches it too.
        is_alike = not any(
            self.axes_of(part) - {THREADS} for part in deciding + [i for use in accesses for i in use.indices]
        )
        has_loops = (
            any(isinstance(node, Loop) and not _has_constant_length(node) for node in nodes) and not step.is_head
        )
        step.is_harmless = (
            all(is_local_array(self._variables, use.array) for use in accesses)
            and (is_alike or not (accesses or has_loops))
            and all(cannot_fault(node, subject) for node in nodes)
        )
        if guards := [construct for construct in step.around if construct.guard]:
            own = {node.variable for node in walk(guards[-1].statement) if isinstance(node, ir.Declare)}
            step.is_guarded = not step.is_harmless or not changed_by(statement) <= own or has_loops or bool(accesses)
            step.is_guarded |= step.may_not_end  # The guard could be all that keeps it from running for ever.

    def _closes(self, construct: Open) -> bool:
        """Closes a construct, or makes a guard of it, if it cannot stay as it is. Returns whether it did."""
        statement, head = construct.statement, construct.head
        axes, is_waited_in = self._facts[head], has_barrier(statement)
        differs = bool(axes if is_waited_in else axes - {THREADS}) or head.is_guarded
        if construct.guard or isinstance(statement, ir.Block):
            return False
        if not differs and not (isinstance(statement, Loop) and jumps_out(statement.body)):
            return False
        # Closed, a test for the data's edge would run its loops for one point after another, sharing no tile's reads.
        shares_tiles = isinstance(statement, ir.If) and not set(self._tiles).isdisjoint(used_names(statement))
        if not is_waited_in and not shares_tiles:
            self._closed.add(id(statement))
        elif isinstance(statement, ir.If):
            self._guards[id(statement)] = ir.Declare(builders.temporary("isInside", BOOL), statement.condition)
        else:
            raise Inapplicable(
                "a loop with a barrier in it may run for longer in some blocks or threads than in others"
            )
        return True


def _has_constant_length(node: ir.Node) -> bool:
    loop = counted_loop(node)
    parts = [constant_value(part) for part in (loop.start, loop.bound, loop.step)] if loop else [None]
    return None not in parts and (parts[-1] or 0) > 0


def _differs_between_threads(node: ir.Node) -> bool:
    is_shared = isinstance(node, ir.Allocate) and node.space is ir.Space.SHARED
    return is_shared or has_effect(node, Effect.ATOMIC, Effect.WARP)


def cannot_fault(node: ir.Node, subject: Subject) -> bool:
    """Whether this one node, which is no access to an array, ends and touches no memory, whatever its operands are."""
    match node:
        case ir.Binary(type, Op.DIVIDE | Op.REMAINDER, _, right) | ir.Update(type, _, Op.DIVIDE | Op.REMAINDER, right):
            return not is_integer(type) or (constant_value(right) or 0) > 0
        case ir.Intrinsic(type, builtin):
            divides = builtin.name in ("floor_div", "floor_mod") and is_integer(type)
            # Code that runs early takes the `abs` that wraps.
            return builtin.effect is Effect.PURE and (not builtin.fault or builtin.name == "abs") and not divides
        case ir.Call(_, function):
            callees = Reach([function]).functions
            nodes = [part for callee in callees for part in subject.accesses.nodes[callee]]
            is_finite = all(callee.body for callee in callees) and _is_acyclic(function, subject)
            risky = [part for part in nodes if isinstance(part, Loop | ir.Element | ir.Goto) or _may_overflow(part)]
            return (
                is_finite
                and not risky
                and all(cannot_fault(part, subject) for part in nodes if not isinstance(part, ir.Call))
            )
    return not isinstance(node, ir.Deref | ir.Assert | ir.Print | ir.Trap)


def _is_acyclic(function: Function, subject: Subject, callers: tuple[Function, ...] = ()) -> bool:
    calls = {node.function for node in subject.accesses.nodes[function] if isinstance(node, ir.Call)}
    return function not in callers and all(_is_acyclic(callee, subject, (*callers, function)) for callee in calls)


def _may_overflow(node: ir.Node) -> bool:
    if isinstance(node, ir.Intrinsic):
        return bool(node.builtin.fault)
    return isinstance(node, ir.Binary | ir.Unary | ir.Update) and is_integer(node.type) and not node.wraps
