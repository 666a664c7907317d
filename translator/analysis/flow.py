"""Builds the control-flow graph of a function: the order in which its statements can run.

while (c) { a; }  b;      ->      `c` is followed by `a` or `b`, and `a` is followed by `c`
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from translator.analysis.loops import Loop
from translator.ir import nodes as ir


@dataclass(eq=False, slots=True)
class Step:
    """A simple statement, a condition or a loop's step. One with no `node` only joins paths."""

    node: ir.Node | None = None
    heads: tuple[Step, ...] = ()
    """The first steps of the loops around it."""
    following: list[Step] = field(default_factory=list)


class _Context(NamedTuple):
    on_break: Step
    on_continue: Step
    heads: tuple[Step, ...]


class Flow:
    def __init__(self, body: ir.Block) -> None:
        self.steps: list[Step] = []
        self.labels: dict[ir.Target, Step] = defaultdict(Step)
        end = Step()
        self.first = self._link(body, end, _Context(end, end, ()))

    def in_order(self) -> list[Step]:
        """The steps that can run. Each comes before those that follow it, except where control goes back."""
        finished: list[Step] = []
        seen, path = {self.first}, [(self.first, iter(self.first.following))]
        while path:
            if step := next((each for each in path[-1][1] if each not in seen), None):
                seen.add(step)
                path.append((step, iter(step.following)))
            else:
                finished.append(path.pop()[0])
        return finished[::-1]

    def _step(self, node: ir.Node | None, context: _Context, *following: Step) -> Step:
        self.steps.append(step := Step(node, context.heads, list(following)))
        return step

    def _link_all(self, statements: tuple[ir.Stmt, ...], after: Step, context: _Context) -> Step:
        for statement in reversed(statements):
            after = self._link(statement, after, context)
        return after

    def _link(self, statement: ir.Stmt, after: Step, context: _Context) -> Step:
        """Returns the statement's first step."""
        match statement:
            case ir.Block():
                return self._link_all(statement.statements, after, context)
            case ir.If():
                otherwise = self._link(statement.otherwise, after, context) if statement.otherwise else after
                return self._step(statement.condition, context, self._link(statement.then, after, context), otherwise)
            case ir.While() | ir.DoWhile() | ir.For():
                return self._link_loop(statement, after, context)
            case ir.Switch():
                inner = context._replace(on_break=after)
                cases = [self._link_all(case.statements, after, inner) for case in statement.cases]
                unmatched = [] if any(case.is_default for case in statement.cases) else [after]
                return self._step(statement.value, context, *cases, *unmatched)
            case ir.Break():
                return context.on_break
            case ir.Continue():
                return context.on_continue
            case ir.Goto():
                return self.labels[statement.target]
            case ir.Label():
                self.labels[statement.target].following.append(after)
                return self.labels[statement.target]
            case ir.Return() | ir.Trap():
                return self._step(statement, context)
        return self._step(statement, context, after)

    def _link_loop(self, loop: Loop, after: Step, outer: _Context) -> Step:
        head = Step()
        context = outer._replace(heads=(*outer.heads, head))
        is_endless = loop.condition is None or (isinstance(loop.condition, ir.Literal) and loop.condition.value)
        test = self._step(loop.condition, context, *([] if is_endless else [after]))
        again = test if isinstance(loop, ir.DoWhile) else head
        for step in reversed(loop.steps if isinstance(loop, ir.For) else ()):
            again = self._step(step, context, again)
        body = self._link(loop.body, again, _Context(after, again, context.heads))
        head.following.append(body if isinstance(loop, ir.DoWhile) else test)
        test.following.append(head if isinstance(loop, ir.DoWhile) else body)
        return self._link_all(loop.setup, head, outer) if isinstance(loop, ir.For) else head


def reaches(start: Step, is_goal: Callable[[Step], bool], is_wall: Callable[[Step], bool]) -> bool:
    """Whether control can get from `start` to a goal. It never goes on past a step for which `is_wall` holds."""
    seen, pending = {start}, [start]
    while pending:
        step = pending.pop()
        if is_goal(step):
            return True
        if not is_wall(step):
            pending += [following for following in step.following if following not in seen]
            seen.update(step.following)
    return False
