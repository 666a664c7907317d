"""A function as basic blocks, and the scheduler that takes lanes through them.

Blocks are numbered in source order, and the lanes that wait at the lowest number run next. So lanes that
part at a branch, a loop or a goto meet again as early as they can, and reach a barrier together.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from translator.interpreter.faults import KernelFault
from translator.interpreter.places import CellPlace, Place
from translator.interpreter.state import STEP_LIMIT_VARIABLE, Batch, Closure, Frame
from translator.interpreter.values import Cell, Lanes, Leaf, Value
from translator.ir.source import NOWHERE, Span
from translator.support.codes.faults import FaultCode

_MAX_CALL_DEPTH = 2000
_WATCHED_ROUNDS = 256
"""One round in this many is checked for whether it changed anything."""


@dataclass(eq=False, slots=True)
class BasicBlock:
    """Straight-line code. Lanes that fail `test` go to `otherwise`, and the rest go to `next` or else return."""

    number: int = -1
    steps: list[Closure] = field(default_factory=list)
    test: Closure | None = None
    next: BasicBlock | None = None
    otherwise: BasicBlock | None = None
    cost: int = 1
    statements: list[Span] = field(default_factory=list)
    loop: Span = NOWHERE
    """The loop or label that starts here."""
    loop_end: int = -1
    """The number of the last block that jumps back here."""
    is_lock: bool = False
    """Whether the loop does nothing but wait for another thread to change memory."""
    is_endless: bool = False
    """Whether nothing in the loop can change its condition."""
    keeps_to_itself: bool = False
    """Whether the loop changes nothing but the variables of its own thread and call."""
    is_exit: bool = False
    """Whether the function does nothing more from here on."""
    last_call: Span | None = None
    """The call that this block ends with, if the function does nothing after it."""
    branch: Span = NOWHERE
    """The statement that sends lanes from this block to the next."""


@dataclass(eq=False)
class Routine:
    blocks: list[BasicBlock]
    zeros: list[Leaf]
    parameters: list[Place]
    result: CellPlace | None
    arms: list[Span]
    """The arms of the function's `?:` expressions."""

    def run(self, batch: Batch, lanes: Lanes, arguments: list[Value], caller: Frame | None, call: Span) -> Value:
        frame = Frame(batch, [Cell(zero) for zero in self.zeros], caller, call)
        if frame.depth > _MAX_CALL_DEPTH:
            message = f"calls nest more than {_MAX_CALL_DEPTH} deep, so the recursion may never end"
            raise frame.fault(FaultCode.STEP_LIMIT, call, lanes.index[0], message)
        if batch.steps > batch.settings.step_limit:
            raise _limit_fault(frame, lanes)
        for place, value in zip(self.parameters, arguments, strict=True):
            place.write(frame, lanes, place.locate(frame, lanes), value)
        self._schedule(frame, lanes)
        return self.result.read(frame, lanes) if self.result else None

    def _schedule(self, frame: Frame, entered: Lanes) -> None:
        batch, blocks, reached = frame.batch, self.blocks, frame.batch.trace.reached
        waiting: dict[int, list[Lanes]] = {0: [entered]}
        # Lanes that spin on a lock are set aside until an atomic changes memory, so that its holder can run.
        spinning: list[tuple[int, Lanes]] = []
        changes = 0
        while waiting or spinning:
            if spinning and (not waiting or batch.atomic_changes != changes):
                for number, lanes in spinning:
                    waiting.setdefault(number, []).append(lanes)
                spinning = []
            frame.block = block = blocks[min(waiting)]
            parts = waiting.pop(block.number)
            lanes = parts[0] if len(parts) == 1 else _joined(parts, entered)
            reached.add(block)
            batch.charge(block.cost, lanes.size)
            for step in block.steps:
                step(frame, lanes)
            for target, group in _successors(frame, block, lanes):
                if target.is_exit and frame.is_last and not block.is_exit:
                    # However it is spelt, these threads have ended, so no barrier waits for them.
                    batch.is_running[group.index] = False
                    batch.returns.append(
                        (frame.own(target.statements[0] if target.statements else block.branch), group)
                    )
                if target.loop_end >= 0:
                    _count_round(frame, target, is_entry=target.number > block.number)
                if target.number > block.number:
                    waiting.setdefault(target.number, []).append(group)
                elif target.is_endless:
                    raise _stuck_fault(frame, target, group.index[0], "nothing in it changes its condition")
                elif target.keeps_to_itself and (stuck := _stuck_lane(frame, target, group)) is not None:
                    raise _stuck_fault(frame, target, stuck, "it comes to a round that changes nothing")
                elif batch.steps > batch.settings.step_limit:
                    raise _limit_fault(frame, group)
                elif target.is_lock:
                    spinning.append((target.number, group))
                    changes = batch.atomic_changes
                else:
                    waiting.setdefault(target.number, []).append(group)


def _count_round(frame: Frame, head: BasicBlock, *, is_entry: bool) -> None:
    if is_entry:
        frame.loop_entries[head] = frame.batch.steps
    frame.rounds[head] = count = 0 if is_entry else frame.rounds.get(head, 0) + 1
    most = frame.batch.trace.rounds
    most[head.loop] = max(count, most.get(head.loop, 0))


def _stuck_lane(frame: Frame, head: BasicBlock, lanes: Lanes) -> int | None:
    """A lane whose variables are the same after this round as before it, so that every later round will be alike."""
    count = frame.rounds.get(head, 0)
    if count < _WATCHED_ROUNDS or count % _WATCHED_ROUNDS > 1:
        return None
    values = [lanes.spread(cell.read(lanes, frame.size)) for cell in frame.cells]
    bits = [value.view(f"u{value.itemsize}").copy() for value in values]
    if count % _WATCHED_ROUNDS == 0:
        frame.watched[head] = lanes, bits
        return None
    earlier, before = frame.watched[head]
    common, then, now = np.intersect1d(earlier.index, lanes.index, return_indices=True)
    is_same = np.ones(len(common), bool)
    for old, new in zip(before, bits, strict=True):
        is_same &= old[then] == new[now]
    return int(common[is_same][0]) if is_same.any() else None


def _stuck_fault(frame: Frame, head: BasicBlock, lane: int, reason: str) -> KernelFault:
    fault = frame.fault(FaultCode.STEP_LIMIT, head.loop, lane, f"this loop would pass any step limit: {reason}")
    fault.is_stuck = True
    return fault


def _successors(frame: Frame, block: BasicBlock, lanes: Lanes) -> list[tuple[BasicBlock, Lanes]]:
    if block.next is None:
        return []
    if block.test is None:
        return [(block.next, lanes)]
    assert block.otherwise
    flags = block.test(frame, lanes)
    count = lanes.count(flags)
    if count in (0, lanes.size):
        return [(block.next if count else block.otherwise, lanes)]
    return [(block.next, lanes.subset(flags)), (block.otherwise, lanes.subset(~flags))]


def _joined(parts: list[Lanes], entered: Lanes) -> Lanes:
    if sum(part.size for part in parts) == entered.size:
        return entered
    return Lanes(np.sort(np.concatenate([part.index for part in parts]), kind="stable"))


def _limit_fault(frame: Frame, lanes: Lanes) -> KernelFault:
    """Blames the innermost loop that has been running for most of the time, or else the call."""
    batch = frame.batch
    help = f"if it does end, raise the limit with --step-limit or {STEP_LIMIT_VARIABLE}"
    owner: Frame | None = frame
    while owner:
        number = owner.block.number if owner.block else -1
        for head, entry in sorted(owner.loop_entries.items(), key=lambda item: -item[0].number):
            if head.number <= number <= head.loop_end and 2 * entry <= batch.steps:
                message = f"this loop passes the limit of {batch.settings.step_limit:,} steps, and may never end"
                if head.is_lock:
                    help = "the interpreter can hand a lock over only if one function both takes and releases it"
                return owner.fault(FaultCode.STEP_LIMIT, head.loop, lanes.index[0], message, help)
        owner = owner.caller
    message = f"the kernel passes the limit of {batch.settings.step_limit:,} steps here"
    span = frame.block.statements[0] if frame.block and frame.block.statements else frame.call
    return frame.fault(FaultCode.STEP_LIMIT, span, lanes.index[0], message, help)
