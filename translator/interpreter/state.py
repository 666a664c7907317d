"""The state of a running launch: its settings, the batch of blocks under way, and the calls within that."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.faults import KernelFault, Overrun
from translator.interpreter.values import Cell, Indices, Lanes, Leaf, Value
from translator.ir.device import WARP_SIZE, Dim3
from translator.ir.nodes import Register
from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Function
from translator.support.codes.faults import FaultCode
from translator.support.diagnostics import Diagnostic
from translator.support.errors import ArgumentError

if TYPE_CHECKING:
    from translator.interpreter.flow import BasicBlock
    from translator.interpreter.memory import Memory
    from translator.interpreter.ordering import Ordering

STEP_LIMIT_VARIABLE = "CS2CU_STEP_LIMIT"
_DEFAULT_STEP_LIMIT = 5_000_000
_LANES_PER_STEP = 2048


def default_step_limit() -> int:
    given = os.environ.get(STEP_LIMIT_VARIABLE) or str(_DEFAULT_STEP_LIMIT)
    if not given.isdecimal():
        raise ArgumentError(f"{STEP_LIMIT_VARIABLE} must be a whole number, not {given!r}")
    return int(given)


@dataclass(frozen=True)
class Settings:
    """Non-zero values of `noise` and `order` each select one of the variations that real hardware is free to make."""

    step_limit: int = field(default_factory=default_step_limit)
    """The most steps that one batch may take. A step is about one operation on a few thousand threads."""
    noise: int = 0
    """Moves the last digits of inexact functions and of atomic float sums."""
    order: int = 0
    """Reorders atomic operations."""
    measures: bool = False
    """Fills in `Trace.indices`, `Trace.touched`, `Trace.shared_stores` and `Trace.wraps`."""
    runs_corners_only: bool = False
    """Runs only the first and the last block, unless blocks wait for each other, to see how far a launch reaches."""


class Access(NamedTuple):
    """One index in the source, as used on one array."""

    array: str
    axis: int
    span: Span


class Wrap(NamedTuple):
    """A negative index in Python, which counted from the end."""

    value: int
    length: int
    thread: str


@dataclass
class Trace:
    """What one launch did, with its child launches."""

    reached: set[BasicBlock | Span] = field(default_factory=set)
    """The blocks that ran, and the spans of the arms of `?:` that did."""
    rounds: dict[Span, int] = field(default_factory=dict)
    """For each loop that was entered, the most rounds that a thread finished in one pass through it."""
    warnings: dict[tuple[str, Span], Diagnostic] = field(default_factory=dict)
    printed: list[str] = field(default_factory=list)
    is_inexact: bool = False
    """Whether `Settings.noise` may change the results."""
    used_atomics: bool = False
    steps: int = 0
    indices: dict[Access, range] = field(default_factory=dict)
    """From the lowest to the highest value of each index."""
    touched: dict[Access, NDArray[np.bool_]] = field(default_factory=dict)
    """Flags the values that each index took."""
    shared_stores: dict[Span, bool] = field(default_factory=dict)
    """For each store to shared memory, whether some thread read a value that it left."""
    wraps: dict[Span, Wrap] = field(default_factory=dict)
    """By the span of the index, the first time that it was negative."""


class Launch(NamedTuple):
    kernel: Function
    grid: Dim3
    block: Dim3
    arguments: list[Value]
    shared_bytes: int = 0


def _coordinates(number: Any, sizes: Dim3) -> tuple[Any, Any, Any]:
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def _position_text(number: int, sizes: Dim3) -> str:
    shown = _coordinates(number, sizes)[: 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1]
    return str(shown if len(shown) > 1 else shown[0])


def thread_text(launch: Launch, block: int, thread: int) -> str:
    return f"thread {_position_text(thread, launch.block)} of block {_position_text(block, launch.grid)}"


class Batch:
    """Consecutive whole blocks that run in lock step."""

    def __init__(
        self, launch: Launch, blocks: range, memory: Memory, ordering: Ordering, settings: Settings, trace: Trace
    ) -> None:
        self.launch = launch
        self.blocks = blocks
        self.memory = memory
        self.ordering = ordering
        self.settings = settings
        self.trace = trace
        self.block_size = math.prod(launch.block)
        self.size = len(blocks) * self.block_size
        self.everyone = Lanes(np.arange(self.size), is_all=True)
        self.block: Indices = np.repeat(np.arange(len(blocks)), self.block_size)
        """Each lane's block, counted from the first block of the batch."""
        self.thread: Indices = np.tile(np.arange(self.block_size), len(blocks))
        self.warps_per_block = -(-self.block_size // WARP_SIZE)
        self.warp: Indices = self.block * self.warps_per_block + self.thread // WARP_SIZE
        self.is_running = np.ones(self.size, bool)
        self.returns: list[tuple[Span, Lanes]] = []
        self.children: list[Launch] = []
        self.printed: list[tuple[int, str]] = []
        self.steps = 0
        self.atomic_changes = 0
        self.shuffler = np.random.default_rng([settings.order, blocks.start]) if settings.order else None
        self._positions: dict[tuple[Register, int], Leaf] = {}

    def position(self, register: Register, axis: int) -> Leaf:
        if (register, axis) not in self._positions:
            self._positions[register, axis] = self._position(register, axis)
        return self._positions[register, axis]

    def _position(self, register: Register, axis: int) -> Leaf:
        sizes = self.launch.block if register in (Register.THREAD_INDEX, Register.BLOCK_SIZE) else self.launch.grid
        if register in (Register.BLOCK_SIZE, Register.GRID_SIZE):
            return np.int32(sizes[axis])
        is_thread = register is Register.THREAD_INDEX
        numbers = np.arange(self.block_size) if is_thread else np.arange(self.blocks.start, self.blocks.stop)
        values = _coordinates(numbers, sizes)[axis].astype(np.int32)
        if values.min() == values.max():
            return values[0]
        return values[self.thread if is_thread else self.block]

    def charge(self, cost: int, lanes: int) -> None:
        self.steps += cost * (1 + lanes // _LANES_PER_STEP)

    def who(self, lane: int) -> str:
        return thread_text(self.launch, self.blocks[lane // self.block_size], lane % self.block_size)


class Frame:
    """The variables and position of one function call, made by some of a batch's lanes."""

    __slots__ = (
        "batch",
        "block",
        "call",
        "caller",
        "cells",
        "depth",
        "is_last",
        "loop_entries",
        "rounds",
        "size",
        "watched",
    )

    def __init__(self, batch: Batch, cells: list[Cell], caller: Frame | None, call: Span) -> None:
        self.batch = batch
        self.size = batch.size
        self.cells = cells
        self.caller = caller
        self.call = call
        """The call in the user's own code that led here."""
        self.depth: int = caller.depth + 1 if caller else 0
        self.is_last: bool = not caller or bool(caller.is_last and caller.block and caller.block.last_call == call)
        """Whether a thread ends when this call returns."""
        self.block: BasicBlock | None = None
        self.rounds: dict[BasicBlock, int] = {}
        """The rounds that each loop has finished since it was last entered."""
        self.loop_entries: dict[BasicBlock, int] = {}
        """The batch's steps when each loop was last entered."""
        self.watched: dict[BasicBlock, tuple[Lanes, list[NDArray[Any]]]] = {}
        """The lanes that finished a recent round of a long loop, and the bits of their variables."""

    def own(self, span: Span) -> Span:
        """Returns the span to show to the user: for library code, that of the user's call into it."""
        return self.call if span.source.is_library or span is NOWHERE else span

    def fault(
        self, code: FaultCode, span: Span, lane: int, message: str, help: str = "", overrun: Overrun | None = None
    ) -> KernelFault:
        return KernelFault(self._diagnostic(code, span, lane, message, help), overrun=overrun)

    def warn(self, code: FaultCode, span: Span, lane: int, message: str, help: str = "") -> None:
        key = code, self.own(span)
        if key not in self.batch.trace.warnings:
            self.batch.trace.warnings[key] = self._diagnostic(code, span, lane, message, help)

    def _diagnostic(self, code: FaultCode, span: Span, lane: int, message: str, help: str) -> Diagnostic:
        return code.at(self.own(span), f"{message}, in {self.batch.who(int(lane))}", help)


Closure: TypeAlias = Callable[[Frame, Lanes], Value]
"""An expression or a simple statement, ready to run."""


def first(flags: Leaf) -> int:
    """The position of the first lane that is flagged."""
    return int(flags.argmax()) if flags.ndim else 0
