"""Runs atomic operations. Lanes that update the same memory cell take turns, in the order that Settings picks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.arithmetic import nudged
from translator.interpreter.memory import Location
from translator.interpreter.ordering import Site
from translator.interpreter.state import Frame
from translator.interpreter.values import Indices, Lanes, Leaf, any_of, pick, slots_of
from translator.ir.builtins.row import Builtin
from translator.ir.source import Span

_TENTATIVE = ("cas", "min", "max")
_SUMS = {"atomic_add": np.add, "atomic_sub": np.subtract}


def run_atomic(
    frame: Frame, lanes: Lanes, row: Builtin, span: Span, location: Location, operands: list[Leaf], is_used: bool
) -> Leaf:
    batch, dtype = frame.batch, slots_of(row.result)[0].dtype
    site = Site(frame.own(span), "updates", row.name.endswith(_TENTATIVE))
    rounds = dtype.kind == "f" and row.name in _SUMS
    batch.trace.used_atomics = True
    batch.trace.is_inexact |= rounds
    noise = batch.settings.noise if rounds else 0

    def step(old: NDArray[Any], *values: Leaf) -> NDArray[Any]:
        assert row.evaluate
        return np.asarray(row.evaluate(np, old, *values), dtype)

    results = np.empty(lanes.size, dtype)
    for segment, positions, offsets in batch.memory.resolve(frame, lanes, span, location):
        group = lanes if positions is None else lanes.subset(positions)
        positions = slice(None) if positions is None else positions
        values = [group.spread(pick(operand, positions)) for operand in operands]
        cells = group.spread(segment.cells(frame, group, offsets, dtype.itemsize))
        for shadow, part in segment.watched(frame, cells, dtype.itemsize):
            shadow.update(frame, group, site, part, needs_old=is_used or row.name != "atomic_exch")
        view = segment.view(dtype)
        before = view[cells]
        order = np.arange(group.size)
        if batch.shuffler:
            order = order[::-1] if batch.settings.order == 1 else batch.shuffler.permutation(order)
        if row.name in _SUMS and not is_used:
            _SUMS[row.name].at(view, cells[order], values[0][order])
        else:
            results[positions] = _take_turns(step, view, cells, values, order)
        if noise:
            _add_rounding(view, cells, before, values[0], noise)
        if any_of(view[cells] != before):
            batch.atomic_changes += 1
    batch.ordering.pass_atomic(lanes)
    return results


def _add_rounding(view: NDArray[Any], cells: Indices, before: NDArray[Any], terms: NDArray[Any], noise: int) -> None:
    """Moves each sum by as much as adding its terms in another order, or in groups, plausibly could."""
    targets, firsts, groups, counts = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
    magnitude = (np.abs(before[firsts]) + np.bincount(groups, np.abs(terms))).astype(view.dtype)
    view[targets] += np.nan_to_num(nudged(magnitude, 1, noise) - magnitude) * np.sqrt(counts).astype(view.dtype)


def _take_turns(
    step: Callable[..., NDArray[Any]], view: NDArray[Any], cells: Indices, values: list[NDArray[Any]], order: Indices
) -> NDArray[Any]:
    """Applies `step` in rounds, each to one more lane of every cell. Returns the old value that each lane saw."""
    order = order[np.argsort(cells[order], kind="stable")]
    turns = np.arange(len(order)) - cells[order].searchsorted(cells[order])
    order = order[np.argsort(turns, kind="stable")]
    cells, values = cells[order], [value[order] for value in values]
    found, start = np.empty(len(order), view.dtype), 0
    for number, end in enumerate(np.cumsum(np.bincount(turns)).tolist()):
        if number.bit_count() == 1:
            # Now and then, see whether the remaining lanes would change nothing, as when a lock is already taken.
            rest = view[cells[start:]]
            stepped = step(rest, *[value[start:] for value in values])
            if rest.tobytes() == np.broadcast_to(stepped, rest.shape).tobytes():
                found[start:] = rest
                break
        found[start:end] = old = view[cells[start:end]]
        view[cells[start:end]] = step(old, *[value[start:end] for value in values])
        start = end
    results = np.empty_like(found)
    results[order] = found
    return results
