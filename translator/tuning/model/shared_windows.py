"""Finds the loops in which each thread slides a window over a tile in the kernel's own shared memory.

    for (k = 0; k < 48; k++)                         neighbouring threads read 47 of the same elements,
        sum += weights[k] * tile[thread + k];        and a tile of 303 suggests a block of 256

A thread that stands for several neighbours reads those elements once.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from translator.analysis.operands import has_effect
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.builtins.row import Effect
from translator.ir.fold import constant_value
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.tuning.model.references import Reference, References
from translator.tuning.model.symbolic import Symbolic

_THREADS = [ir.Position(INT32, ir.Register.THREAD_INDEX, number) for number in range(2)]


class SharedWindow(NamedTuple):
    block: tuple[int, ...]
    """The likely shape of the caller's block."""
    counters: tuple[Variable, ...]
    """For each side of the block, the loop that slides along it."""
    rounds: tuple[int, ...]
    array: Variable
    pitch: int
    """The length of the tile's rows."""
    tiles: list[Variable]
    """The shared arrays that any thread of such a block can read in any round, whatever guards the read."""


def find_shared_window(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> SharedWindow | None:
    """The largest. The readings that it relies on are added to the conditions of `symbolic`."""
    called = symbolic.subject.called_by(symbolic.nodes)
    if any(has_effect(node, Effect.WARP) for node in symbolic.nodes + called):
        return None  # Its threads must stay in their lanes.
    extents = {
        name: [int(constant_value(extent) or 0) for extent in store.extents]
        for name, store in symbolic.definitions.items()
        if isinstance(store, ir.Allocate) and store.space is ir.Space.SHARED
    }
    references = References(symbolic, body, extents)
    reads = [use for use in references.all if use.reads]
    windows = [window for use in reads if (window := _window_of(symbolic, use, extents[use.array]))]
    if not windows or references.escaping:
        return None
    window = max(windows, key=lambda each: math.prod(each.rounds))
    risky = {use.array for use in reads if not _stays_inside(symbolic, use, extents[use.array], window.block)}
    return window._replace(tiles=[name for name in extents if name not in risky])


def _window_of(symbolic: Symbolic, use: Reference, extents: list[int]) -> SharedWindow | None:
    if not use.indices or len(use.indices) > len(_THREADS):
        return None
    indices, pitch = list(use.indices), use.indices[0].coefficient(_THREADS[1]).constant or 0
    if len(indices) == 1 and pitch > 1:
        indices, extents = _in_rows(indices[0], pitch), [extents[0] // pitch, pitch]
    sides: list[tuple[int, Variable, int]] = []
    for thread, index, extent in zip(_THREADS, reversed(indices), reversed(extents), strict=False):
        counters = [counter for counter in symbolic.loops if index.coefficient(counter).constant in (1, -1)]
        reach = ends_of(symbolic, index.without([thread]), ())
        if index.coefficient(thread).constant != 1 or len(counters) != 1 or not reach or reach[1] >= extent:
            return None
        threads = 1 << (extent - reach[1]).bit_length() - 1
        sides.append((threads, counters[0], reach[1] - reach[0] + 1))
    block, counters_by_side, rounds = zip(*sides, strict=True)
    return SharedWindow(block, counters_by_side, rounds, use.array, extents[-1], [])


def _in_rows(index: Polynomial, pitch: int) -> list[Polynomial]:
    """A guess at the row and the column in a flat tile."""
    moving = index - index.offset
    down = moving.where(lambda monomial: moving.parts[monomial] % pitch == 0)
    rows = Polynomial({monomial: factor // pitch for monomial, factor in down.parts.items()})
    return [rows + index.offset // pitch, moving - down + index.offset % pitch]


def _stays_inside(symbolic: Symbolic, use: Reference, extents: list[int], block: Sequence[int]) -> bool:
    reaches = [ends_of(symbolic, index, block) for index in use.indices or ()]
    pairs = zip(reaches, extents, strict=False)
    return bool(reaches) and all(ends and ends[0] >= 0 and ends[1] < extent for ends, extent in pairs)


def ends_of(symbolic: Symbolic, index: Polynomial, block: Sequence[int]) -> tuple[int, int] | None:
    """The least and the greatest value in a block of this shape, if only threads and loops of fixed ends move it."""
    spans: dict[object, tuple[int, int]] = {
        thread: (0, size - 1) for thread, size in zip(_THREADS, block, strict=False)
    }
    spans |= {plan.BlockSize(number): (size, size) for number, size in enumerate(block)}
    for counter, loop in symbolic.loops.items():
        rounds, start = symbolic.common_rounds(loop) if counter in index.atoms else None, symbolic.peek(loop.start)
        if rounds and rounds.constant and rounds.offset > 0 and start is not None and start.constant is not None:
            spans[counter] = (start.offset, start.offset + rounds.offset - 1)
    low = high = index.offset
    for atom in index.atoms:
        if atom not in spans or (step := index.coefficient(atom).constant) is None:
            return None
        low += min(step * end for end in spans[atom])
        high += max(step * end for end in spans[atom])
    return low, high
