"""Turns a function's structured statements into the basic blocks that `flow.py` runs.

while (i < n)          1: if (i < n) goto 2; else goto 4
    i++;          ->   2: i++; goto 3
                       3: goto 1
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from translator.interpreter.effects import stop
from translator.interpreter.expressions import Compiler
from translator.interpreter.flow import BasicBlock, Routine
from translator.interpreter.state import Closure
from translator.interpreter.values import slots_of
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.fold import constant_value
from translator.ir.reach import Reach
from translator.ir.source import NOWHERE
from translator.ir.symbols import Function, Variable
from translator.ir.types import VOID
from translator.ir.walk import walk
from translator.support.codes.faults import FaultCode

_UNCOUNTED = (ir.Block, ir.Comment, ir.BlankLine, ir.DeclareConstant, ir.Label, ir.Break)
_STEADY = (ir.Name, ir.Literal, ir.ConstantName, ir.Position, ir.Extent, ir.Unary, ir.Binary, ir.Convert)
_LARGEST_LOCK_LOOP = 40
_WAITING = (Effect.BARRIER, Effect.WARP)


def lower(function: Function, compiler: Compiler) -> Routine:
    assert function.body
    lowering = _Lowering(function, compiler)
    parameters = [compiler.binding(parameter) for parameter in function.parameters]
    lowering.statement(function.body)
    lowering.leave()
    for block in lowering.blocks:
        for target in (block.next, block.otherwise):
            if target and target.number <= block.number:
                target.loop_end = block.number
    for block in reversed(lowering.blocks):
        goes_on = bool(block.test or (block.next and not block.next.is_exit))
        block.is_exit = not block.steps and not goes_on
        if goes_on:
            block.last_call = None
    return Routine(lowering.blocks, compiler.zeros, parameters, lowering.result, compiler.arms)


class _Lowering:
    def __init__(self, function: Function, compiler: Compiler) -> None:
        self._compiler = compiler
        self.result = None if function.result is VOID else compiler.new_cells(function.result)
        self.blocks = [BasicBlock(0)]
        self._charged = 0
        self._labels: defaultdict[ir.Target, BasicBlock] = defaultdict(BasicBlock)
        self._breaks: list[BasicBlock] = []
        self._continues: list[BasicBlock] = []

    def _add(self, code: Closure | None) -> None:
        block = self.blocks[-1]
        if code:
            block.steps.append(code)
            block.last_call = None
        block.cost += self._compiler.cost - self._charged
        self._charged = self._compiler.cost

    def _jump(self, target: BasicBlock | None, following: BasicBlock | None = None) -> None:
        """Ends the current block with a jump, and goes on in `following`."""
        self._add(None)
        self.blocks[-1].next, self.blocks[-1].branch = target, self._compiler.around
        following = following or BasicBlock()
        following.number = len(self.blocks)
        self.blocks.append(following)

    def _enter(self, block: BasicBlock) -> None:
        self._jump(block, block)

    def _branch(self, test: Closure, if_true: BasicBlock, if_false: BasicBlock, following: BasicBlock) -> None:
        self.blocks[-1].test, self.blocks[-1].otherwise = test, if_false
        self._jump(if_true, following)

    def _statements(self, nodes: Iterable[ir.Stmt]) -> None:
        for node in nodes:
            self.statement(node)

    def statement(self, node: ir.Stmt) -> None:
        compiler = self._compiler
        if node.span is not NOWHERE and not isinstance(node, _UNCOUNTED):
            compiler.around = node.span
            self.blocks[-1].statements.append(node.span)
        match node:
            case ir.Block():
                self._statements(node.statements)
            case ir.If():
                self._if(node)
            case ir.While() | ir.DoWhile():
                self._loop(node, node.condition, (), node.body)
            case ir.For():
                self._statements(node.setup)
                self._loop(node, node.condition, node.steps, node.body)
            case ir.Switch():
                self._switch(node)
            case ir.Break():
                self._jump(self._breaks[-1])
            case ir.Continue():
                self._jump(self._continues[-1])
            case ir.Goto():
                self._jump(self._labels[node.target])
            case ir.Label():
                self._labels[node.target].loop = compiler.span(node)
                self._enter(self._labels[node.target])
            case ir.Return():
                self._return(node)
            case ir.Trap():
                self._add(stop(FaultCode.THROWS, f"the kernel throws: {node.message}", compiler.span(node)))
            case _:
                unlocks = compiler.possible_unlocks
                self._add(compiler.simple_statement(node))
                if isinstance(node, ir.Evaluate) and isinstance(node.expression, ir.Call):
                    self.blocks[-1].last_call = compiler.span(node.expression)
                if compiler.possible_unlocks != unlocks:
                    # A new block lets the scheduler wake the lanes that wait for the lock.
                    self._enter(BasicBlock())

    def _if(self, node: ir.If) -> None:
        then, otherwise, end = BasicBlock(), BasicBlock(), BasicBlock()
        arms = [(then, node.then), (otherwise, node.otherwise or ir.Block(()))]
        # Lanes that may end without waiting go first, so that a barrier in the other arm does not wait for them.
        if node.otherwise and _waits(node.then) and not _waits(node.otherwise):
            arms.reverse()
        self._branch(self._compiler.expression(node.condition), then, otherwise if node.otherwise else end, arms[0][0])
        self.statement(arms[0][1])
        if node.otherwise:
            self._jump(end, arms[1][0])
            self.statement(arms[1][1])
        self._enter(end)

    def _loop(self, node: ir.Stmt, condition: ir.Expr | None, steps: tuple[ir.Expr, ...], body: ir.Block) -> None:
        compiler, span = self._compiler, self._compiler.span(node)
        head, latch, end = BasicBlock(loop=span, is_lock=_is_lock(node)), BasicBlock(), BasicBlock()
        head.is_endless = _is_endless(node, condition, compiler.addressed)
        head.keeps_to_itself = _keeps_to_itself(node, compiler.addressed)
        self._enter(head)
        if condition and not isinstance(node, ir.DoWhile):
            inside = BasicBlock()
            self._branch(compiler.expression(condition), inside, end, inside)
        self._breaks.append(end)
        self._continues.append(latch)
        self.statement(body)
        del self._breaks[-1], self._continues[-1]
        compiler.around = span
        self._enter(latch)
        for step in steps:
            self._add(compiler.effect(step))
        if isinstance(node, ir.DoWhile):
            self._branch(compiler.expression(node.condition), head, end, end)
        else:
            self._jump(head, end)

    def _switch(self, node: ir.Switch) -> None:
        held, value = self._compiler.new_cells(node.value.type), self._compiler.expression(node.value)
        self._add(lambda frame, lanes: held.write(frame, lanes, None, value(frame, lanes)))
        starts, end = [BasicBlock() for _ in node.cases], BasicBlock()
        dtype = slots_of(node.value.type)[0].dtype

        def equals(label: ir.Expr) -> Closure:
            constant = np.asarray(constant_value(label), dtype)[()]
            return lambda frame, lanes: held.read(frame, lanes) == constant

        default = end
        for case, start in zip(node.cases, starts, strict=True):
            default = start if case.is_default else default
            for label in case.labels:
                following = BasicBlock()
                self._branch(equals(label), start, following, following)
        self._jump(default)
        self._breaks.append(end)
        for case, start in zip(node.cases, starts, strict=True):
            self._enter(start)
            self._statements(case.statements)
        self._breaks.pop()
        self._enter(end)

    def _return(self, node: ir.Return) -> None:
        if node.value:
            result, value = self.result, self._compiler.expression(node.value)
            self._add((lambda frame, lanes: result.write(frame, lanes, None, value(frame, lanes))) if result else value)
        self.leave()

    def leave(self) -> None:
        # The jump to an empty block is where the scheduler sees a thread end.
        self._enter(BasicBlock())
        self._jump(None)


def _waits(block: ir.Block) -> bool:
    """Whether the block, or a function that it calls, has a barrier or a warp operation."""
    nodes = list(walk(block))
    called = Reach([node.function for node in nodes if isinstance(node, ir.Call)]).functions
    nodes += [node for function in called if function.body for node in walk(function.body)]
    return any(isinstance(node, ir.Intrinsic) and node.builtin.effect in _WAITING for node in nodes)


def _keeps_to_itself(loop: ir.Stmt, addressed: set[Variable]) -> bool:
    """Whether a loop only reads memory, and stores only in plain variables."""
    for node in walk(loop):
        if isinstance(node, ir.Assign | ir.Update | ir.Declare):
            variable = node.variable if isinstance(node, ir.Declare) else getattr(node.target, "variable", None)
            if not variable or variable.by_reference or variable in addressed:
                return False
        elif isinstance(node, ir.Call | ir.ChildLaunch | ir.Goto) or (
            isinstance(node, ir.Intrinsic) and node.builtin.effect is not Effect.PURE
        ):
            return False
    return True


def _is_endless(loop: ir.Stmt, condition: ir.Expr | None, addressed: set[Variable]) -> bool:
    """Whether a loop has no other exit, and never assigns the plain variables that its condition is made of."""
    parts = list(walk(condition)) if condition else []
    tested = {part.variable for part in parts if isinstance(part, ir.Name)}
    if not all(isinstance(part, _STEADY) for part in parts) or any(v.by_reference or v in addressed for v in tested):
        return False
    for node in walk(loop):
        if isinstance(node, ir.Break | ir.Return | ir.Goto | ir.Trap):
            return False
        target = node.target if isinstance(node, ir.Assign | ir.Update) else None
        if isinstance(target, ir.Name) and target.variable in tested:
            return False
    return True


def _is_lock(loop: ir.Stmt) -> bool:
    """Whether a loop does nothing but repeat an atomic, so that only another thread can end it."""
    has_atomic = False
    for count, node in enumerate(walk(loop)):
        if count > _LARGEST_LOCK_LOOP or isinstance(node, ir.Update | ir.Call):
            return False
        if isinstance(node, ir.Assign) and not (isinstance(node.target, ir.Name) and _is_atomic(node.value)):
            return False
        has_atomic |= _is_atomic(node)
    return has_atomic


def _is_atomic(node: ir.Node) -> bool:
    return isinstance(node, ir.Intrinsic) and node.builtin.effect is Effect.ATOMIC
