"""The `reference` back end, which runs kernels on the interpreter in `interpreter/` and reports their faults."""

import math
import sys
import warnings
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from translator.analysis.dependence import nodes_of
from translator.analysis.index_arithmetic import IndexArithmetic
from translator.interpreter.expressions import Compiler
from translator.interpreter.faults import KernelFault
from translator.interpreter.flow import Routine
from translator.interpreter.lowering import lower
from translator.interpreter.memory import Memory, Shape, shape_of
from translator.interpreter.ordering import Ordering
from translator.interpreter.state import Batch, Launch, Settings, Trace
from translator.interpreter.values import Value, is_compound, slots_of, zero_of
from translator.ir import depth, layout, query
from translator.ir import nodes as ir
from translator.ir.device import Dim3
from translator.ir.launch_needs import launch_needs
from translator.ir.reach import Reach
from translator.ir.source import Span
from translator.ir.symbols import Function, Global
from translator.ir.types import ArrayType, PointerType, Type
from translator.ir.walk import walk
from translator.pipeline import Translation
from translator.run.arguments.dtypes import dtype_of
from translator.run.backends.base import Backend
from translator.support.codes.faults import FaultCode
from translator.support.diagnostics import Diagnostic
from translator.support.memory import Arguments, Reference, Region, address_of

_BATCH_THREADS = 16384
_BATCH_BYTES = 128 << 20
_SHADOW_BYTES_PER_BYTE = 14
_MAX_CHILD_LAUNCHES = 20_000


class KernelWarning(UserWarning):
    """Something doubtful that a kernel did on the reference interpreter."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class ReferenceBackend(Backend):
    """A fault is raised as a KernelFault. `trace` tells what the last launch did.

    With `is_quiet`, a kernel's warnings and printing go only to the trace.
    """

    name = "reference"

    def __init__(self, translation: Translation, *, is_quiet: bool = False) -> None:
        self.settings = Settings()
        self.trace = Trace()
        self.on_progress: Callable[[float], None] = lambda share: None
        self._is_quiet = is_quiet
        self._routines: dict[Function, Routine] = {}
        self._reaches: dict[Function, Reach] = {}
        self._footprints: dict[Function, tuple[int, int]] = {}
        self._needs = cache(launch_needs)
        self._bound: dict[Global, Arguments] = {}
        self._constants: dict[Global, Value] = {}

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        value = arguments.values[0]
        if isinstance(symbol.type, ArrayType):
            self._bound[symbol] = arguments
        else:
            cell = np.array([value.address if isinstance(value, Reference) else value], dtype_of(symbol.type))
            self._bound[symbol] = _in_memory(symbol, cell, arguments)

    def forget_constants(self) -> None:
        self._bound = {symbol: data for symbol, data in self._bound.items() if not symbol.host_writable}

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        self.trace = Trace()
        try:
            self._launch(kernel, grid, block, arguments)
        except KernelFault as fault:
            if fault.code == FaultCode.OVERFLOW and self._is_checked(kernel, fault.diagnostics[0].span):
                error = fault.diagnostics[0]
                message = error.message.replace("index arithmetic", "checked arithmetic")
                raise KernelFault(FaultCode.THROWS.at(error.span, message, "the source throws here")) from None
            raise
        finally:
            if not self._is_quiet:
                sys.stdout.write("".join(self.trace.printed))
        for diagnostic in () if self._is_quiet else self.trace.warnings.values():
            warnings.warn(KernelWarning(diagnostic), stacklevel=2)

    @depth.with_deep_stack
    def statements(self, kernel: Function) -> list[tuple[Span, object]]:
        """The span of each user statement and arm of `?:` that a kernel may run, with its key in `Trace.reached`."""
        routines = [self._routine(function) for function in self._reach(kernel).functions if function.body]
        blocks = [block for routine in routines for block in routine.blocks]
        keys: list[tuple[Span, object]] = [(span, block) for block in blocks for span in block.statements]
        keys += [(span, span) for routine in routines for span in routine.arms]
        return [(span, key) for span, key in keys if not span.source.is_library]

    @depth.with_deep_stack
    def _is_checked(self, kernel: Function, span: Span) -> bool:
        """Arithmetic that may not overflow, and yet can, is either index arithmetic or checked by the source."""
        bodies = {function: nodes_of(function) for function in self._reach(kernel).functions}
        nodes = [node for body in bodies.values() for node in body if node.span == span]
        operations = [node for node in nodes if isinstance(node, ir.Binary | ir.Unary | ir.Update) and not node.wraps]
        return bool(operations) and not any(map(IndexArithmetic(bodies).includes, operations))

    def _reach(self, kernel: Function) -> Reach:
        if kernel not in self._reaches:
            self._reaches[kernel] = Reach([kernel])
        return self._reaches[kernel]

    def _routine(self, function: Function) -> Routine:
        if function not in self._routines:
            self._routines[function] = lower(function, Compiler(function, self._constants, self._routine))
        return self._routines[function]

    @depth.with_deep_stack
    def _launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        shapes: dict[int, Shape] = {}
        regions = list(arguments.regions)
        pairs = zip(kernel.parameters, arguments.values, strict=True)
        values = [_value(parameter.name, parameter.type, value, shapes) for parameter, value in pairs]
        for symbol in self._reach(kernel).globals:
            if symbol not in self._bound and symbol.shape is not None:
                self._bound[symbol] = _in_memory(symbol, _initial(symbol), Arguments([], []))
            bound = self._bound.get(symbol, Arguments([Reference(0, ())], []))
            type = symbol.type if isinstance(symbol.type, ArrayType) else PointerType(symbol.type)
            self._constants[symbol] = _value(symbol.name, type, bound.values[0], shapes)
            regions += bound.regions
        memory, queue = Memory(regions, shapes), deque([Launch(kernel, grid, block, values, arguments.shared_bytes)])
        try:
            with np.errstate(all="ignore"):
                for _ in range(_MAX_CHILD_LAUNCHES):
                    queue += self._run_grid(queue.popleft(), memory)
                    if not queue:
                        return
        finally:
            memory.write_back()
        message = f"the kernel makes more than {_MAX_CHILD_LAUNCHES:,} child launches, and may never end"
        raise KernelFault(FaultCode.STEP_LIMIT.at(kernel.span, message))

    def _run_grid(self, launch: Launch, memory: Memory) -> list[Launch]:
        """Runs one launch, and returns its child launches, which start when the whole grid has ended."""
        if launch.kernel.body is None:
            message = f"{launch.kernel.name} is hand-written CUDA, which the reference interpreter cannot run"
            raise KernelFault(FaultCode.UNSUPPORTED.at(launch.kernel.span, message))
        ordering, routine, children = Ordering(launch), self._routine(launch.kernel), []
        count = math.prod(launch.grid)
        size = self._blocks_per_batch(launch)
        starts = range(0, count, size)
        if self._needs(launch.kernel).is_cooperative:
            size, starts = count, range(1)
        elif self.settings.runs_corners_only:
            size, starts = 1, range(0, count, max(1, count - 1))
        elif self.settings.order % 2:
            size = min(size, -(-count // 2))
            starts = range(0, count, size)[::-1]
        memory.forget_accesses()
        for number, start in enumerate(starts):
            batch = Batch(launch, range(start, min(start + size, count)), memory, ordering, self.settings, self.trace)
            memory.begin_batch()
            ordering.begin(batch)
            try:
                routine.run(batch, batch.everyone, launch.arguments, None, launch.kernel.span)
            finally:
                self.trace.steps += batch.steps
                # Each thread's text stays together, though lanes take their statements in turn.
                self.trace.printed += [text for _, text in sorted(batch.printed, key=lambda item: item[0])]
            children += batch.children
            self.on_progress((number + 1) / len(starts))
        return children

    def _blocks_per_batch(self, launch: Launch) -> int:
        if launch.kernel not in self._footprints:
            self._footprints[launch.kernel] = _footprint(self._reach(launch.kernel))
        local, shared = self._footprints[launch.kernel]
        threads = math.prod(launch.block)
        block_bytes = 1 + local * threads + (shared + launch.shared_bytes) * _SHADOW_BYTES_PER_BYTE
        return max(1, min(_BATCH_THREADS // threads, _BATCH_BYTES // block_bytes))


def _footprint(reach: Reach) -> tuple[int, int]:
    """The bytes of local memory for a thread, and of shared memory for a block."""
    sizes = dict.fromkeys(ir.Space, 0)
    for function in reach.functions:
        for node in walk(function.body) if function.body else ():
            if isinstance(node, ir.Allocate) and isinstance(node.type, ArrayType):
                count = math.prod(query.allocated_shape(node))
                sizes[node.space] += count * layout.layout_of(node.type.element).size
    return sizes[ir.Space.LOCAL], sizes[ir.Space.SHARED]


def _value(name: str, type: Type, given: Any, shapes: dict[int, Shape]) -> Value:
    if not isinstance(given, Reference):
        data = given.tobytes()
        leaves = tuple(np.frombuffer(data, dtype, 1, offset)[0] for offset, dtype in slots_of(type))
        return leaves if is_compound(type) else leaves[0]
    if not given.address:
        return zero_of(type)
    if not isinstance(type, ArrayType):
        return np.int64(given.address)
    shapes.setdefault(given.address, shape_of(name, type.element, given.extents))
    return (np.int64(given.address), *(np.int32(extent) for extent in given.extents))


def _initial(symbol: Global) -> Any:
    assert symbol.shape is not None
    element = symbol.type.element if isinstance(symbol.type, ArrayType) else symbol.type
    # One more, so that an empty table has an address too.
    data = np.zeros(math.prod(symbol.shape) + 1, dtype_of(element))
    data[: len(symbol.values or ())] = list(symbol.values or ())
    return data


def _in_memory(symbol: Global, data: Any, within: Arguments) -> Arguments:
    """A constant whose bytes are `data`, which may refer to the memory of `within`."""
    region = Region(address_of(data), data.nbytes, symbol.name, False)
    return Arguments([Reference(region.address, symbol.shape or ())], [region, *within.regions], owners=(data, within))
