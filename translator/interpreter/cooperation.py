"""Runs barriers and warp operations, and reports threads that should take part in one but do not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.interpreter.state import Frame, first
from translator.interpreter.values import Lanes, Leaf, any_of
from translator.ir.device import WARP_SIZE
from translator.ir.source import Span
from translator.support.codes.faults import FaultCode

_LANE_BITS = np.uint32(1) << np.arange(WARP_SIZE, dtype=np.uint32)


def run_barrier(frame: Frame, lanes: Lanes, name: str, span: Span, arguments: list[Leaf]) -> Leaf:
    batch = frame.batch
    blocks = lanes.of(batch.block)
    arrived = np.bincount(blocks, minlength=len(batch.blocks))
    if not lanes.is_all:
        if name == "grid_barrier":
            _check_first_threads(frame, lanes, span)
        _check_absentees(frame, lanes, span, arrived)
    batch.ordering.pass_barrier(arrived > 0)
    if name == "grid_barrier":
        batch.memory.forget_accesses()
    if not arguments:
        return None
    votes = np.bincount(blocks[lanes.spread(arguments[0])], minlength=len(batch.blocks))
    results = {"barrier_count": votes.astype(np.int32), "barrier_and": votes == arrived, "barrier_or": votes > 0}
    return results[name][blocks]


def _check_first_threads(frame: Frame, lanes: Lanes, span: Span) -> None:
    """A block's first thread reports it to the grid, so a GPU waits for ever if that one has ended."""
    is_missing = frame.batch.thread == 0
    is_missing[lanes.index] = False
    if any_of(is_missing):
        message = "the whole grid waits at this barrier, but it is missed"
        help = "every thread of the grid must pass it equally often; guard the work, and not the barrier"
        raise frame.fault(FaultCode.BARRIER, span, first(is_missing), message, help)


def _check_absentees(frame: Frame, lanes: Lanes, span: Span, arrived: NDArray[Any]) -> None:
    batch = frame.batch
    is_awaited = arrived[batch.block] > 0
    is_awaited[lanes.index] = False
    if any_of(is_elsewhere := is_awaited & batch.is_running):
        lane = first(is_elsewhere)
        count = arrived[batch.block[lane]]
        message = f"only {count} of the block's {batch.block_size} threads reach this barrier; it is missed"
        help = "move the barrier out of the branch or loop, so that every thread of the block passes it equally often"
        raise frame.fault(FaultCode.BARRIER, span, lane, message, help)
    for where, gone in batch.returns:
        if any_of(is_missed := is_awaited[gone.index]):
            message = f"threads end here, before the barrier at line {frame.own(span).line}"
            help = "current GPUs let the rest of the block go on, but CUDA does not promise it"
            frame.warn(FaultCode.EARLY_RETURN, where, gone.index[first(is_missed)], message, help)
            return


class _Warps:
    """The running lanes, laid out with one row for each warp of the batch."""

    def __init__(self, frame: Frame, lanes: Lanes) -> None:
        self._batch = frame.batch
        self.warp = lanes.of(frame.batch.warp)
        self.lane = lanes.of(frame.batch.thread) % WARP_SIZE

    def table(self, leaf: Leaf) -> NDArray[Any]:
        rows = np.zeros((len(self._batch.blocks) * self._batch.warps_per_block, WARP_SIZE), leaf.dtype)
        rows[self.warp, self.lane] = leaf
        return rows

    def bits(self, flags: Leaf) -> Leaf:
        """Returns for each lane a ballot: a mask of the lanes in its warp whose flag is set."""
        return _pack(self.table(flags))[self.warp]


def _pack(rows: NDArray[Any]) -> NDArray[np.uint32]:
    return np.packbits(rows, axis=1, bitorder="little").view("<u4")[:, 0]


def run_warp_operation(frame: Frame, lanes: Lanes, name: str, span: Span, arguments: list[Leaf]) -> Leaf:
    warps = _Warps(frame, lanes)
    if name == "lane_id":
        return warps.lane.astype(np.int32)
    if name == "warp_barrier":
        # Lanes may meet at different calls of this one operation, so none is reported as missing.
        return frame.batch.ordering.pass_warp_barrier(lanes)
    active = warps.bits(np.True_)
    if name == "active_mask":
        return active
    mask, value, *rest = arguments
    _check_mask(frame, lanes, span, warps, mask, active)
    members = mask & active
    match name:
        case "ballot":
            return warps.bits(value) & members
        case "vote_any":
            return warps.bits(value) & members != 0
        case "vote_all":
            return warps.bits(value) & members == members
        case "match_any":
            return _pack(warps.table(value)[warps.warp] == lanes.spread(value)[:, None]) & members
        case "shuffle" | "shuffle_up" | "shuffle_down" | "shuffle_xor":
            source = _source_lanes(frame, lanes, name, span, warps.lane, *rest)
            if any_of(is_idle := members & _LANE_BITS[source] == 0):
                at = first(is_idle)
                message = f"the shuffle reads lane {source[at]}, which takes no part, so its result is undefined"
                frame.warn(FaultCode.IDLE_LANE, span, lanes.index[at], message)
            return warps.table(value)[warps.warp, np.where(is_idle, warps.lane, source)]
    raise frame.fault(FaultCode.UNSUPPORTED, span, lanes.index[0], f"the reference interpreter cannot run {name}")


def _check_mask(frame: Frame, lanes: Lanes, span: Span, warps: _Warps, mask: Leaf, active: Leaf) -> None:
    batch = frame.batch
    running = active if lanes.is_all else _Warps(frame, batch.everyone).bits(batch.is_running)[lanes.index]
    missing = mask & running & ~active
    if any_of(missing):
        at = first(missing != 0)
        lane = (int(missing[at]) & -int(missing[at])).bit_length() - 1
        message = f"the mask names lane {lane}, which does not reach this warp operation"
        help = "move the operation out of the branch or loop, or leave the lane out of the mask"
        raise frame.fault(FaultCode.BARRIER, span, lanes.index[at], message, help)
    if any_of(is_outside := mask & _LANE_BITS[warps.lane] == 0):
        message = "a lane runs a warp operation whose mask leaves it out"
        raise frame.fault(FaultCode.BARRIER, span, lanes.index[first(is_outside)], message)


def _source_lanes(frame: Frame, lanes: Lanes, name: str, span: Span, lane: Leaf, operand: Leaf, width: Leaf) -> Leaf:
    """Returns the lane that each lane reads from. Like PTX's `shfl.sync`, it uses the operand's low five bits."""
    if any_of(is_bad := (width < 1) | (width > WARP_SIZE) | (width & width - 1 != 0)):
        message = f"a shuffle's width must be a power of two up to 32, not {lanes.spread(width)[first(is_bad)]}"
        raise frame.fault(FaultCode.THROWS, span, lanes.index[first(is_bad)], message)
    operand = operand.astype(np.int64) % WARP_SIZE
    start = lane - lane % width
    if name == "shuffle":
        return start + operand % width
    if name == "shuffle_up":
        return np.where(lane - operand >= start, lane - operand, lane)
    source = lane + operand if name == "shuffle_down" else lane ^ operand
    return np.where(source < start + width, source, lane)
