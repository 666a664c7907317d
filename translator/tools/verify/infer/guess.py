"""Turns a guess at a kernel's inputs into a case that can be run.

A `Trial` is a style of input, such as small positive numbers on a grid with a few spare threads. A `Guess` is a trial
with the repairs made so far. A `Layout` combines a guess with the kernel's hints to give the launch and every input.
"""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.device import MAX_BLOCK, MAX_BLOCK_THREADS, Dim3
from translator.ir.nodes import Register
from translator.ir.types import BOOL, ArrayType, EnumType, PointerType, Scalar, StructType, Type, holds_references
from translator.tools.verify.cases import Case
from translator.tools.verify.data import Entry, Maker
from translator.tools.verify.infer.dependence import Kind, Origin, as_input
from translator.tools.verify.infer.hints import Hints, Size

MAX_ELEMENTS = 1 << 22
LARGEST_COVERED_CONSTANT = 1 << 16
_LARGEST_PRODUCT = 1 << 18
_BUSY_THREADS = 1 << 14
_SHARED_BYTES = 32 << 10
"""The dynamic shared memory of a guessed launch: plenty for small inputs, and within every GPU's limit."""


class Trial(NamedTuple):
    """One style of input. `blocks` has the sides of a block for launches of one, two and three axes."""

    blocks: tuple[tuple[int, ...], ...]
    grid: Dim3
    fill: float
    """The share of the threads that have an element. It may exceed 1 only if the kernel may loop over the grid."""
    inner: int
    """The length of a loop that does not depend on the thread's position."""
    small: int
    """The value for an integer that is used in an index or in a loop's condition, but is not a size."""
    integers: tuple[int, int] | None
    floats: tuple[float, float]


TRIALS = (
    Trial(((64,), (8, 8), (4, 4, 4)), (3, 2, 2), 0.88, 7, 2, (1, 20), (0.05, 1)),
    Trial(((96,), (16, 6), (8, 4, 3)), (2, 3, 2), 0.8, 13, 3, (-100, 127), (-4, 4)),
    Trial(((32,), (8, 4), (4, 4, 2)), (4, 4, 2), 1, 16, 1, None, (-1000, 1000)),
    Trial(((128,), (4, 8), (2, 4, 4)), (2, 2, 2), 2.3, 5, 0, (0, 7), (-1, 1)),
)
_REPETITIVE = TRIALS[0]._replace(inner=3, integers=(0, 1))
"""The first extra trial, for lines that run only where values are equal."""


@dataclass(frozen=True)
class Given:
    """What the user has fixed."""

    grid: Dim3 | None = None
    block: Dim3 | None = None
    entries: Mapping[str, Entry] = field(default_factory=dict)

    def holds(self, path: str) -> bool:
        return path.partition(".")[0].partition("[")[0] in self.entries


class Data(NamedTuple):
    """The contents of an array, or one field of each of its structs."""

    path: str
    field: str = ""

    def __str__(self) -> str:
        return f"{self.path}[].{self.field}" if self.field else self.path


def data_in(hints: Hints, values: list[ir.Expr]) -> list[Data]:
    """What some values are computed from. Fields count apart, so that to narrow one leaves the others their range."""
    dependence, found = hints.dependence, []
    for path in sorted(origin.path for origin in dependence.origins(values) if origin.kind is Kind.DATA):
        element = getattr(dependence.inputs[path], "element", None)
        fields = dependence.fields_in(values, element) if isinstance(element, StructType) else []
        found += [Data(path, name) for name in fields or [""]]
    return found


def element_type(hints: Hints, data: Data) -> Type:
    type = hints.dependence.inputs[data.path]
    element = type.element if isinstance(type, ArrayType) else type
    fields = element.fields if isinstance(element, StructType) else ()
    return next((each.type for each in fields if each.name == data.field), element)


def largest_index(hints: Hints, data: Data) -> int:
    """The largest value that every integer in some data can hold, or -1 if it has no integers."""
    return min(_maxima(element_type(hints, data)), default=-1)


def _maxima(type: Type) -> list[int]:
    if isinstance(type, StructType):
        return [maximum for member in type.fields for maximum in _maxima(member.type)]
    return [type.maximum] if isinstance(type, Scalar) and type.is_integer else []


@dataclass(frozen=True)
class Guess:
    """A trial, with the repairs that have been made to avoid faults."""

    number: int
    block: Dim3 | None = None
    grid: Dim3 | None = None
    sizes: Mapping[Size, int] = field(default_factory=dict)
    extents: Mapping[Origin, int] = field(default_factory=dict)
    scalars: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[Data, Entry] = field(default_factory=dict)

    @property
    def trial(self) -> Trial:
        return _REPETITIVE if self.number == len(TRIALS) else TRIALS[self.number % len(TRIALS)]

    def with_data(self, bounds: Entry, chosen: list[Data]) -> "Guess":
        return replace(self, ranges={**self.ranges, **dict.fromkeys(chosen, bounds)})

    def afresh(self) -> "Guess":
        """Without the repairs that suit only one set of sizes."""
        return replace(self, extents={}, ranges={})


def _floor_power(number: int) -> int:
    return 1 << max(1, number).bit_length() - 1


def _dim3(sides: list[int]) -> Dim3:
    return sides[0], sides[1], sides[2]


def candidate_blocks(hints: Hints, trial: Trial) -> list[Dim3]:
    """The blocks to try, likeliest first. An axis that the kernel ignores stays 1, or its threads would race."""
    axes = [axis for axis in range(3) if (Register.THREAD_INDEX, axis) in hints.registers]
    if not axes and hints.uses_warps:
        axes = [0]
    if not axes:
        return [(1, 1, 1)]
    usual = list(trial.blocks[len(axes) - 1])
    if hints.uses_barriers:
        usual = [_floor_power(side) for side in usual]
    shapes = []
    if hints.tile_steps:
        sides = {**hints.tiles, **hints.strides, **hints.tile_steps}
        shapes.append([sides.get(axis, side) for axis, side in zip(axes, usual, strict=True)])
    if hints.tiles or hints.strides:
        tiles = [hints.tiles.get(axis) or hints.strides.get(axis, side) for axis, side in zip(axes, usual, strict=True)]
        shapes += [
            [min(hints.strides.get(axis, _floor_power(tile)), tile) for axis, tile in zip(axes, tiles, strict=True)]
        ]
        shapes += [tiles, [tile - 2 for tile in tiles], [_floor_power(tile) // 2 for tile in tiles]]
    shapes.append(usual)
    if hints.shared_sizes:
        totals = [*hints.shared_sizes, 256, 128, 64, 32, 16, 512, 1024, 8]
        shapes += [[round(total ** (1 / len(axes)))] * len(axes) for total in totals]
    limit = hints.dependence.kernel.max_block_threads or MAX_BLOCK_THREADS
    blocks = [_dim3([dict(zip(axes, shape, strict=True)).get(axis, 1) for axis in range(3)]) for shape in shapes]
    fitting = [b for b in blocks if 1 < math.prod(b) <= limit and min(b) > 0 and b[2] <= MAX_BLOCK[2]]
    return list(dict.fromkeys(fitting)) or [(1, 1, 1)]


class Layout:
    """The launch and the inputs that follow from a guess."""

    def __init__(self, hints: Hints, given: Given, guess: Guess, seed: int) -> None:
        self._hints, self._given, self.guess, self._trial = hints, given, guess, guess.trial
        self._seed = seed * 100 + guess.number
        self._given_values: dict[Origin, int] = {}
        self._fixed = self._fixed_sizes()
        self.block = given.block or guess.block or candidate_blocks(hints, guess.trial)[0]
        self.grid = given.grid or guess.grid or _dim3([self._blocks_along(axis) for axis in range(3)])

    def _fixed_sizes(self) -> dict[Size, int]:
        """The sizes that the user's own arguments, or those of constant memory, decide."""
        hints = self._hints
        known = {symbol.name: symbol.shape for symbol in hints.dependence.constants if symbol.shape}
        fixed: dict[Size, int] = {}
        for name, entry in self._given.entries.items():
            if type := hints.dependence.inputs.get(name):
                value = Maker(seed=0).from_entry(entry, type, name)
                known[name] = (len(value),) if isinstance(value, list) else np.shape(value)
                origin = Origin(Kind.SCALAR, name)
                if isinstance(type, Scalar) and type.is_integer:
                    self._given_values[origin] = int(value)
                if origin in hints.sizes:
                    fixed[hints.sizes[origin]] = max(0, int(value))
        for name, shape in known.items():
            for axis, extent in enumerate(shape):
                self._given_values[Origin(Kind.EXTENT, name, axis)] = extent
                if size := hints.sizes.get(Origin(Kind.EXTENT, name, axis)):
                    fixed.setdefault(size, extent)
        return fixed

    def _blocks_along(self, axis: int) -> int:
        hints, along = self._hints, Origin(Kind.BLOCK, axis=axis)
        if (Register.BLOCK_INDEX, axis) not in hints.registers:
            return 1
        if axis in hints.block_counts:
            return hints.block_counts[axis]
        count = self._trial.grid[axis]
        if self.block[axis] == 1:
            count *= 4 if sum(register is Register.BLOCK_INDEX for register, _ in hints.registers) > 1 else 8
        for size in dict.fromkeys(hints.sizes.values()):
            target = self._fixed.get(size) or (0 if size.is_limit else size.constant)
            for position in size.positions if target else ():
                if along in position and all(origin.axis == axis for origin in position):
                    each = self.block[axis] if len(position) > 1 else 1
                    if size in self._fixed and not size.is_limit and not size.constant:
                        return max(1, target // each)
                    may_stride = (Register.GRID_SIZE, axis) in hints.registers
                    is_flat = not any(register[1] != axis for register in hints.registers)
                    most = _BUSY_THREADS if may_stride else LARGEST_COVERED_CONSTANT
                    covering = target // each + 1 if self._trial.fill != 1 else -(-target // each)
                    count = max(count, min(covering, max(1, (most if is_flat else 256) // self.block[axis] + 1)))
        return count

    def threads(self, position: frozenset[Origin]) -> int:
        return math.prod((self.block if origin.kind is Kind.THREAD else self.grid)[origin.axis] for origin in position)

    def size(self, size: Size) -> int:
        if size in self._fixed or size in self.guess.sizes:
            return self._fixed.get(size, self.guess.sizes.get(size, 0))
        tested = [
            value for member in size.members if isinstance(member, Origin) for value in self._hints.choices[member]
        ]
        if self.guess.number >= len(TRIALS) and tested and self._is_turn_of(size):
            return min(max(0, tested[self.guess.number % len(tested)]), LARGEST_COVERED_CONSTANT)
        spans = [self.threads(position) for position in size.positions]
        if not size.is_limit:
            if 0 < size.constant <= (LARGEST_COVERED_CONSTANT if spans else MAX_ELEMENTS):
                return size.constant
            return max(spans, default=self._trial.inner)
        if not spans:
            return self._trial.inner
        fill = self._trial.fill
        if fill > 1 and not any(
            register in (Register.GRID_SIZE, Register.BLOCK_SIZE) for register, _ in self._hints.registers
        ):
            fill = 0.6
        # Where one size limits two axes, both need spare threads, or else both need more data than threads.
        widest: dict[frozenset[int], int] = {}
        for position, span in zip(size.positions, spans, strict=True):
            axes = frozenset(origin.axis for origin in position)
            if any(origin.kind is Kind.BLOCK for origin in position):
                widest[axes] = max(span, widest.get(axes, 0))
        threads = min(widest.values()) if widest and fill <= 1 else max(spans)
        count = int((threads * fill) ** (1 / size.factors))
        paths = [member.path for member in size.members if isinstance(member, Origin) and member.kind is Kind.EXTENT]
        count = min(count, int(_LARGEST_PRODUCT ** (1 / max(map(paths.count, paths), default=1))))
        return max(2, count if fill == 1 else count - 1 | 1)

    def is_given(self, size: Size) -> bool:
        return size in self._fixed

    def _is_turn_of(self, size: Size) -> bool:
        """Extra trials give one size at a time a value that the kernel tests it for."""
        tested = [
            each
            for origin, each in self._hints.sizes.items()
            if isinstance(origin, Origin) and self._hints.choices[origin]
        ]
        return tested[self.guess.number % len(tested)] is size

    def natural_extent(self, extent: Origin, *, is_strict: bool = False) -> int | None:
        """The extent that the kernel's guards imply, if they do. `is_strict` leaves out mere products of limits."""
        hints = self._hints
        products = [] if is_strict else hints.products[extent]
        sizes = [[hints.size(counter) for counter in counters] for counters in products]
        counts = [math.prod(map(self.size, each)) for each in sizes if all(s.is_limit or s.constant > 0 for s in each)]
        if extent not in hints.read_extents:
            counts = [length for length in map(self.value, hints.implied[extent]) if length > 0] + counts
        own = hints.sizes.get(extent)
        if own and (own.is_limit or own.constant):
            counts = [self.size(own), *([] if extent in hints.read_extents else counts)]
        return max([count for count in counts if count <= MAX_ELEMENTS], default=None)

    def extent(self, extent: Origin) -> int:
        if extent in self.guess.extents:
            return self.guess.extents[extent]
        if natural := self.natural_extent(extent):
            return natural
        if extent in self._hints.sizes:
            return self.size(self._hints.sizes[extent])
        type = self._hints.dependence.inputs[extent.path]
        is_long = isinstance(type, ArrayType) and type.rank == 1 and not holds_references(type.element)
        return self._trial.inner * (9 if is_long else 1)

    def input(self, origin: Origin) -> int:
        """The value of an integer input, or the length of an array along one axis."""
        if origin in self._given_values:
            return self._given_values[origin]
        if origin.kind is Kind.EXTENT:
            return self.extent(origin)
        type = self._hints.dependence.inputs[origin.path]
        return int(self.scalar(origin.path, type)) if isinstance(type, Scalar) else 0

    def value(self, polynomial: Polynomial) -> int:
        return self._hints.lengths.value(polynomial, self.input)

    @property
    def is_small_enough(self) -> bool:
        arrays = [path for path, type in self._hints.dependence.inputs.items() if isinstance(type, ArrayType)]
        return all(math.prod(self.shape(path)) <= MAX_ELEMENTS for path in arrays)

    def degeneracy(self) -> str:
        """What makes these inputs too simple to prove anything, if the user did not choose it."""
        hints = self._hints
        for origin in sorted({*hints.pitches, *(each for each in hints.sizes if isinstance(each, Origin))}, key=str):
            if origin in hints.steering and hints.is_integer(origin) and not self._given.holds(origin.path):
                is_chosen = origin.path in self.guess.scalars or hints.sizes.get(origin) in self.guess.sizes
                if is_chosen and (value := self.input(origin)) <= 1:
                    return f"{origin.path} = {value}" if origin.kind is Kind.SCALAR else f"{value} in {origin.path}"
        for data, bounds in self.guess.ranges.items():
            if bounds["low"] == bounds["high"]:
                return f"every element of {data} equal to {bounds['low']}"
        is_one_thread = math.prod(self.grid) * math.prod(self.block) == 1
        return "a single thread" if is_one_thread and (self.guess.grid or self.guess.block) else ""

    def shape(self, path: str) -> list[int]:
        type = self._hints.dependence.inputs[path]
        assert isinstance(type, ArrayType)
        fixed = [symbol.shape for symbol in self._hints.dependence.constants if symbol.name == path and symbol.shape]
        return list(fixed[0]) if fixed else [self.extent(Origin(Kind.EXTENT, path, axis)) for axis in range(type.rank)]

    def scalar(self, path: str, type: Scalar) -> Any:
        hints, origin, trial, number = self._hints, Origin(Kind.SCALAR, path), self._trial, self.guess.number
        if path in self.guess.scalars:
            return self.guess.scalars[path]
        generator = np.random.default_rng([self._seed, zlib.crc32(path.encode())])
        choices = list(dict.fromkeys(hints.choices[origin]))
        if isinstance(type, EnumType):
            choices = [member.value for member in type.members]
        elif choices:
            choices.insert(1, max(choices) + 1)
        if type is BOOL:
            return bool((number + generator.integers(2) if number > 1 else number) % 2 == 0)
        if origin in hints.sizes and not type.is_float:
            value = self.size(hints.sizes[origin])
        elif choices:
            value = choices[(number + generator.integers(len(choices)) if number > 3 else number) % len(choices)]
        elif type.is_float:
            return round(generator.uniform(*trial.floats), 3)
        elif origin in hints.steering:
            widest = max(self.grid[axis] * max(self.block[axis], hints.strides.get(axis, 0)) for axis in range(3))
            if origin in hints.radices:
                # Each digit of a thread's number should take several values, and no two should have the same count.
                value = max(2, int(widest ** (1 / (len(hints.radices) + 1)))) + hints.radices.index(origin) % 3
            elif origin in hints.pitches:
                value = max(trial.small, 1) if origin in hints.window_steps else max(widest, 2)
            else:
                value = trial.small
        else:
            low, high = trial.integers or (type.minimum, type.maximum)
            value = max(low, type.minimum) + int(generator.random() * (high - max(low, type.minimum)))
        return value if type.is_float else min(max(value, type.minimum), type.maximum)

    def range(self, path: str, element: Type) -> Entry:
        bounds = self._trial.floats if _is_all_floats(element) else self._trial.integers
        usual = {} if bounds is None or element is BOOL else {"low": bounds[0], "high": bounds[1]}
        fields = {data.field: self._bounds(data) for data in self.guess.ranges if data.path == path}
        return fields.pop("", usual) | ({"fields": fields} if fields else {})

    def _bounds(self, data: Data) -> Entry:
        """An array may have grown since it was given distinct values, and then it needs more of them."""
        bounds = self.guess.ranges[data]
        if bounds.get("kind") != "distinct":
            return bounds
        high = bounds["low"] + math.prod(self.shape(data.path)) - 1
        fits = high <= largest_index(self._hints, data)
        return {**bounds, "high": max(high, bounds["high"])} if fits else {**bounds, "kind": "uniform"}

    def case(self) -> Case:
        dependence = self._hints.dependence
        args = [self._entry(parameter.name, parameter.type) for parameter in dependence.kernel.parameters]
        constants = [self._entry(symbol.name, symbol.type) for symbol in dependence.constants]
        names = [symbol.name for symbol in dependence.constants]
        for entry, symbol in zip(constants, dependence.constants, strict=True):
            entry["name"] = f"{symbol.scope}.{symbol.name}".lstrip(".")
        parameters = [parameter.name for parameter in dependence.kernel.parameters]
        constants += [
            {**e, "name": name} for name, e in self._given.entries.items() if name not in (*names, *parameters)
        ]
        name, shared = dependence.kernel.name, _SHARED_BYTES if self._hints.has_dynamic_shared else 0
        return Case(name, self.grid, self.block, args, constants, seed=self._seed, shared_bytes=shared)

    def _entry(self, name: str, type: Type) -> Entry:
        if name in self._given.entries:
            return {**self._given.entries[name], "name": name}
        type, value = as_input(type), self._json(name, type, ())
        plain = type.element if isinstance(type, ArrayType) else type
        head = {"name": name, **({"dtype": plain.dtype} if isinstance(plain, Scalar) else {})}
        return {**head, **(value if isinstance(type, ArrayType) else {"value": value})}

    def _json(self, path: str, type: Type, within: tuple[Type, ...]) -> Any:
        type = as_input(type)
        if isinstance(type, Scalar):
            return self.scalar(path, type)
        if isinstance(type, ArrayType):
            if type.element in within:
                return None
            if holds_references(type.element):
                return {"shape": self.shape(path), "fill": self._json(f"{path}[]", type.element, within)}
            return {"shape": self.shape(path), "random": self.range(path, type.element) or True}
        struct = type.target if isinstance(type, PointerType) else type
        if not isinstance(struct, StructType) or struct in within:
            return None
        return {
            member.name: self._json(f"{path}.{member.name}", member.type, (*within, struct))
            if member.inline_length is None
            else {"random": self.range(path, member.type) or True}
            for member in struct.fields
        }


def _is_all_floats(type: Type) -> bool:
    if isinstance(type, StructType):
        return all(_is_all_floats(member.type) for member in type.fields)
    return _is_all_floats(type.element) if isinstance(type, ArrayType) else isinstance(type, Scalar) and type.is_float
