"""Proposes a launch with one thread for each element, from how a kernel uses its position.

a[blockIdx.x * 64 + threadIdx.x], for 1,000 elements    ->    16 blocks of 64 threads
"""

import math
from functools import partial
from typing import NamedTuple

from translator.analysis import indices
from translator.analysis.dependence import Definitions, nodes_of
from translator.ir import nodes as ir
from translator.ir.device import MAX_BLOCK_THREADS
from translator.ir.fold import constant_value
from translator.ir.nodes import Register
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.support.errors import ArgumentError
from translator.tools.explain.launch import AXES, arranged, counted

_USUAL_BLOCKS = {0: (), 1: (256,), 2: (32, 8), 3: (32, 4, 2)}


class Proposal(NamedTuple):
    grid: tuple[int, ...]
    block: tuple[int, ...]
    reasons: list[str]


class _Usage:
    """What a kernel and its callees say about the launch that they expect."""

    def __init__(self, kernel: Function) -> None:
        bodies = {function: nodes_of(function) for function in Reach([kernel]).functions}
        nodes = [node for body in bodies.values() for node in body]
        self.positions = indices.registers_read(nodes)
        self.shares_memory = any(map(indices.is_shared_array, nodes))
        self.strides: dict[int, int] = {}
        """By axis, the constant in `blockIdx * constant + threadIdx`."""
        self.tile_sizes: dict[int, int] = {}
        """By axis, the least extent of a shared array that threadIdx indexes."""
        self._resolve = partial(indices.resolved, values=Definitions(bodies).initial_values)
        for node in nodes:
            for axis, stride in indices.block_strides(node, self._resolve):
                if size := constant_value(stride):
                    self.strides[axis] = int(size)
            if isinstance(node, ir.Element):
                self._note_tile(node)

    def reads(self, register: Register, axis: int) -> bool:
        return (register, axis) in self.positions

    def _note_tile(self, element: ir.Element) -> None:
        if indices.is_shared_array(array := self._resolve(element.array)):
            for index, extent in zip(element.indices, array.extents, strict=True):
                axis, size = indices.axis_of(self._resolve(index), Register.THREAD_INDEX), constant_value(extent)
                if axis is not None and size:
                    self.tile_sizes[axis] = min(int(size), self.tile_sizes.get(axis, MAX_BLOCK_THREADS))


def propose(kernel: Function, size: tuple[int, ...]) -> Proposal:
    """`size` is the number of elements along x, y and z. A kernel that uses one axis takes their product."""
    usage = _Usage(kernel)
    axes = sorted({axis for register, axis in usage.positions if register in indices.INDEX_REGISTERS})
    if not axes:
        return Proposal((1,), (1,), [f"{kernel.name} never reads its position, so more threads would repeat its work."])
    if len(axes) > 1 and len(size) != len(axes):
        names = ",".join(AXES[axis].upper() for axis in axes)
        raise ArgumentError(f"{kernel.name} uses {len(axes)} axes, so give its size as {names}")

    grid, block = [1, 1, 1], [1, 1, 1]
    usual = iter(_USUAL_BLOCKS[sum(usage.reads(Register.THREAD_INDEX, axis) for axis in axes)])
    reasons = [f"Taking one thread for each of {arranged(size, 'element')}:"]
    for axis, count in zip(axes, size if len(axes) > 1 else [math.prod(size)], strict=True):
        block[axis], why = 1, "the kernel reads blockIdx but not threadIdx"
        if usage.reads(Register.THREAD_INDEX, axis):
            block[axis], why = _block_size(usage, axis, count, next(usual))
        grid[axis] = -(-count // block[axis]) if usage.reads(Register.BLOCK_INDEX, axis) else 1
        reasons.append(f"  {AXES[axis]}: {counted(grid[axis], 'block')} of {counted(block[axis], 'thread')}; {why}.")
    if spare := max(math.prod(grid) * math.prod(block) - math.prod(size), 0):
        reasons.append(f"  That is {counted(spare, 'thread')} more than elements, so the kernel must check its index.")
    if usage.shares_memory and not (usage.strides or usage.tile_sizes):
        reasons.append("  The kernel uses shared memory: check that its size suits this block.")
    if any(usage.reads(Register.GRID_SIZE, axis) for axis in axes):
        reasons.append("  The kernel reads gridDim: if it loops over the data, a smaller grid will do as well.")
    return Proposal(tuple(grid), tuple(block), reasons)


def _block_size(usage: _Usage, axis: int, count: int, usual: int) -> tuple[int, str]:
    if axis in usage.strides:
        return usage.strides[axis], f"the kernel multiplies blockIdx by {usage.strides[axis]}"
    if axis in usage.tile_sizes:
        # Rounding down drops the padding or the halo of a tile.
        size = usage.tile_sizes[axis]
        return 1 << size.bit_length() - 1, f"threadIdx indexes a shared array of {size:,}"
    if not usage.reads(Register.BLOCK_INDEX, axis):
        size = min(count, usual) if usage.reads(Register.BLOCK_SIZE, axis) else count
        return size, "the kernel reads threadIdx but not blockIdx"
    return usual, "a block of 256 threads in all suits most kernels"
