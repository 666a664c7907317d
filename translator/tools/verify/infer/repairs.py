"""Proposes better guesses, for a fault that may come from the guessed inputs.

table[codes[i]] overruns `table`      ->    try again with smaller values in `codes`
a[i] overruns under i <= a.Length     ->    no repair, since the kernel is wrong
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from translator.support.codes.faults import FaultCode
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.diagnosis import TAME, Diagnosis
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.rounds import with_input

from .guess import (
    LARGEST_COVERED_CONSTANT,
    MAX_ELEMENTS,
    Data,
    Guess,
    Layout,
    candidate_blocks,
    largest_index,
)

T = TypeVar("T")


class Repair(NamedTuple):
    guess: Guess
    assumption: str = ""
    """What the repair assumes about the inputs, for a warning to the user."""


def _each_then_all(paths: list[T]) -> list[list[T]]:
    singly = [[path] for path in paths]
    return [*singly, paths] if len(paths) > 1 else singly


def with_distinct(hints: Hints, guess: Guess, layout: Layout, tables: list[Data]) -> Guess | None:
    """Gives the tables indices of which none comes twice, in one table or in two. None if their types cannot."""
    low = 0
    for table in tables:
        high = low + math.prod(layout.shape(table.path)) - 1
        if high > min(largest_index(hints, table), LARGEST_COVERED_CONSTANT):
            return None
        guess, low = guess.with_data({"low": low, "high": high, "kind": "distinct"}, [table]), high + 1
    return guess


class Repairs:
    """The changes that might remove one fault. Iterating gives them in the order in which to try them."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        self._diagnosis, self._fault = diagnosis, diagnosis.fault
        self._hints, self._given = diagnosis.hints, diagnosis.given
        self._guess, self._layout = diagnosis.guess, diagnosis.layout

    def growth(self) -> Guess | None:
        """A guess with a longer array, unless the kernel checks the length itself or the index is unbounded data."""
        overrun, layout = self._fault.overrun, self._layout
        if (
            not self._diagnosis.extent
            or not overrun
            or overrun.furthest < 0
            or self._diagnosis.is_own_length
            or self._diagnosis.passes_guard
        ):
            return None
        if self._diagnosis.extent in self._hints.read_extents and any(
            origin.kind is Kind.DATA for origin in self._diagnosis.free
        ):
            return None  # A longer array would lengthen the loops over it too, so the data must suit the array.
        for bounds in map(self._diagnosis.bounds, self._diagnosis.data):
            if "kind" not in bounds and not 0 <= bounds.get("low", -1) <= bounds.get("high", math.inf) <= TAME:
                return None
        shape, length = layout.shape(self._diagnosis.extent.path), max(overrun.furthest + 1, 2 * overrun.extent)
        others = math.prod(shape) // max(1, shape[overrun.axis])
        length = min(length, MAX_ELEMENTS // max(1, others))
        if length <= overrun.furthest:
            return None
        return replace(self._guess, extents={**self._guess.extents, self._diagnosis.extent: length})

    def __iter__(self) -> Iterator[Repair]:
        code = self._fault.code
        if (
            code in (FaultCode.BARRIER, FaultCode.UNSUPPORTED)
            or self._diagnosis.passes_guard
            or self._diagnosis.misses_the_last_value
        ):
            return
        if code == FaultCode.RACE:
            yield from self._race_repairs()
            return
        if not self._diagnosis.should_end_on_any_data:
            yield from self._data_repairs()
        yield from self._length_repairs()
        yield from self._centre_repairs()
        # A block that is too large overruns a shared array from the start. If only later ones do, it is a bug.
        overrun = self._fault.overrun
        is_fixed_array = overrun and not self._diagnosis.extent and not (overrun.is_shared and overrun.block)
        if is_fixed_array or code in (FaultCode.STEP_LIMIT, FaultCode.OVERFLOW):
            yield from self._size_repairs()
        yield from self._tree_repairs()
        if code == FaultCode.UNWRITTEN or (overrun and overrun.is_shared and overrun.block == 0):
            yield from self._block_repairs()
        yield from self._scalar_repairs((1, 0, 2, 8, self._layout.block[0]))
        if code == FaultCode.THROWS:
            yield from self._size_repairs()

    def _race_repairs(self) -> Iterator[Repair]:
        layout = self._layout
        if self._diagnosis.walks_a_piece and self._diagnosis.offsets:
            bounds = {"low": 0, "high": TAME, "kind": "sorted"}
            yield Repair(
                self._diagnosis.with_data(bounds, self._diagnosis.offsets),
                f"{self._diagnosis.offsets[0]} in ascending order",
            )
        for table in () if self._diagnosis.updates_one_element else self._diagnosis.data:
            if distinct := with_distinct(self._hints, self._guess, layout, [table]):
                yield Repair(distinct, f"no value twice in {table}")
        if not any(origin.kind is Kind.DATA for origin in self._diagnosis.free):
            # Not 0, which would hide a race such as that of a[i] = a[i + offset].
            # Nor a divisor of 1, which would hide that of total[i / width] += a[i].
            values = (2,) if self._hints.divisors.intersection(self._diagnosis.free) else (1, 2)
            yield from self._scalar_repairs((*values, math.prod(layout.block) * math.prod(layout.grid)))
        if self._hints.strides:
            yield from self._block_repairs()

    def _data_repairs(self) -> Iterator[Repair]:
        overrun = self._fault.overrun
        ladder = [(0, max(0, min(overrun.extent - 1, TAME)))] if overrun else []
        for low, high in (*ladder, (1, 9), (0, 1), (1, 1), (0, 0)):
            for chosen in _each_then_all(self._diagnosis.data):
                if all(self._lies_within(data, low, high) for data in chosen):
                    continue  # Only luck could remove the fault.
                guess = self._diagnosis.with_data({"low": low, "high": high}, chosen)
                yield Repair(guess, f"{' and '.join(map(str, chosen))} from {low} to {high}")

    def _lies_within(self, data: Data, low: int, high: int) -> bool:
        bounds = self._diagnosis.bounds(data)
        return bool(low <= bounds.get("low", -math.inf) and bounds.get("high", math.inf) <= high)

    def _length_repairs(self) -> Iterator[Repair]:
        guess, extent = self._guess, self._diagnosis.extent
        for size, step in self._diagnosis.groups():
            assert extent
            sizes = {**guess.sizes, size: -(-self._layout.size(size) // step) * step}
            yield Repair(replace(guess, sizes=sizes), f"a multiple of {step} elements in {extent.path}")

    def _centre_repairs(self) -> Iterator[Repair]:
        """A window that reaches half its length to each side needs an odd length."""
        for origin in sorted(self._diagnosis.origins & self._hints.halved, key=str):
            is_own = (
                origin.kind is Kind.EXTENT and self._diagnosis.extent and origin.path == self._diagnosis.extent.path
            )
            if is_own and (length := self._layout.input(origin)) % 2 == 0:
                yield Repair(
                    with_input(self._hints, self._guess, origin, length - 1), f"an odd length of {origin.path}"
                )

    def _scalar_repairs(self, values: tuple[int, ...]) -> Iterator[Repair]:
        guess = self._guess
        paths = [origin.path for origin in self._diagnosis.free if origin.kind is Kind.SCALAR]
        if any(origin in self._hints.pitches for origin in self._diagnosis.free):
            values = tuple(sorted(values, key=lambda value: value <= 1))  # A width of 1 is the last resort.
        for value in values:
            for chosen in _each_then_all(paths):
                if all(value <= getattr(self._hints.dependence.inputs[path], "maximum", 0) for path in chosen):
                    scalars = {**guess.scalars, **dict.fromkeys(chosen, value)}
                    before = " and ".join(
                        f"{path} = {self._layout.input(Origin(Kind.SCALAR, path))}" for path in chosen
                    )
                    yield Repair(replace(guess, scalars=scalars), f"other values than {before}, such as {value}")

    def _size_repairs(self) -> Iterator[Repair]:
        guess, overrun, hints = self._guess, self._fault.overrun, self._hints
        inputs = sorted((origin for origin in self._diagnosis.origins if origin in hints.sizes), key=str)
        if self._fault.code == FaultCode.STEP_LIMIT:
            inputs = [member for member, size in hints.sizes.items() if isinstance(member, Origin) and size.is_limit]
        names = " and ".join(
            dict.fromkeys(o.path if o.kind is Kind.SCALAR else f"the length of {o.path}" for o in inputs)
        )
        for cap in (overrun.extent, 3) if overrun else (16, 3):
            smaller = {hints.sizes[origin]: cap for origin in inputs if self._layout.size(hints.sizes[origin]) > cap}
            if smaller:
                yield Repair(replace(guess, sizes={**guess.sizes, **smaller}), f"{names} at most {cap}")
        # A table may well have one entry for each thread or block. A shared array that a block overruns is a bug.
        kinds = {origin.kind for origin in self._diagnosis.origins}
        if overrun and overrun.extent and not overrun.is_shared and kinds & {Kind.THREAD, Kind.BLOCK}:
            grid, block = self._layout.grid, self._layout.block
            if Kind.THREAD in kinds:
                block = self._given.block or (min(overrun.extent, block[0]), *block[1:])
            if Kind.BLOCK in kinds:
                count = overrun.extent // (block[0] if Kind.THREAD in kinds else 1)
                grid = self._given.grid or (max(1, min(count, grid[0])), *grid[1:])
            yield Repair(replace(guess, grid=grid, block=block), f"a grid of {grid} and blocks of {block}")

    def _tree_repairs(self) -> Iterator[Repair]:
        """A loop that halves or doubles its way through a shared array may need a size that is a power of two."""
        hints, guess, overrun = self._hints, self._guess, self._fault.overrun
        if not overrun or not overrun.is_shared or overrun.furthest >= 0:
            return
        tests = hints.dependence.enclosing_conditions(self._fault.diagnostics[0].span)
        for origin in sorted(hints.dependence.origins(tests), key=str):
            if origin.kind is Kind.SCALAR and (size := hints.sizes.get(origin)) and not size.positions:
                yield Repair(replace(guess, sizes={**guess.sizes, size: 16}), f"{origin.path} a power of two")

    def _block_repairs(self) -> Iterator[Repair]:
        hints = self._hints
        # Where the block fills the shared array, fewer threads would only hide that some of them write nothing.
        is_unfilled = self._fault.code == FaultCode.UNWRITTEN and hints.tiles
        fewest = math.prod(self._layout.block) if is_unfilled else 0
        for block in () if self._given.block else candidate_blocks(hints, self._guess.trial):
            if math.prod(block) < fewest:
                continue
            # The user hears of the new block only if the kernel's code suggested the one that faulted.
            remark = f"blocks of {block}" if hints.tiles or hints.strides else ""
            yield Repair(replace(self._guess, block=block), remark)
