"""Reads hints about a kernel's inputs from its code: which sizes go together, and what launch it expects.

int i = blockIdx.x * 64 + threadIdx.x;      A block has 64 threads along x.
if (i < n) a[i] = 0;                        The counter i, the input n and the length of a share one size.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from translator.analysis.dependence import Via
from translator.analysis.indices import INDEX_REGISTERS, is_shared_array, registers_read
from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.fold import constant_value
from translator.ir.nodes import Op, Register
from translator.ir.query import is_integer
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, ArrayType
from translator.ir.walk import walk
from translator.tools.verify.infer.counts import counts_of
from translator.tools.verify.infer.dependence import Dependence, Kind, Origin
from translator.tools.verify.infer.guards import Counter, Guard, Guards
from translator.tools.verify.infer.lengths import Lengths
from translator.tools.verify.infer.renaming import with_fresh_variables

_SHRINKING = (Op.DIVIDE, Op.REMAINDER, Op.SHIFT_RIGHT, Op.AND)
_POSITION_KINDS = (Kind.THREAD, Kind.BLOCK)
_MOST_BLOCKS = 64


@dataclass(eq=False)
class Size:
    """Counters, integer inputs and extents that run to one limit, as `i`, `n` and `a` in `if (i < n) a[i] = 0`."""

    members: list[Counter | Origin]
    positions: list[frozenset[Origin]] = field(default_factory=list)
    """For each counter that depends on the thread's position, the registers that it depends on."""
    is_limit: bool = False
    """An input among the members limits a counter."""
    constant: int = 0
    """The largest constant that limits a counter."""
    factors: int = 1
    """How many such sizes are multiplied to make one limit, or one array."""


class Indexing(NamedTuple):
    """An index into an array argument."""

    span: Span
    extent: Origin
    value: ir.Expr
    origins: set[Origin]


class Hints:
    def __init__(self, kernel: Function) -> None:
        self.dependence = dependence = Dependence(with_fresh_variables(kernel))
        self.guards = Guards(dependence)
        self.lengths = Lengths(dependence, self.guards)
        self.counts = counts_of(dependence, self.lengths)
        self.sizes: dict[Counter | Origin, Size] = {}
        self.products: defaultdict[Origin, list[list[Counter]]] = defaultdict(list)
        """For an extent, the guarded counters of each computed index, as in `a[y * width + x]`."""
        self.implied: defaultdict[Origin, list[Polynomial]] = defaultdict(list)
        """For an extent, the lengths that `lengths.py` finds for its indices."""
        self.read_extents: set[Origin] = set()
        self.steering: set[Origin] = set()
        """The origins of every index and of every loop's condition."""
        self.pitches: set[Origin] = set()
        """Scalars that multiply a counter in an index."""
        self.radices: list[Origin] = []
        """Scalars that divide a counter into digits, as `width` does in `i % width`."""
        self.divisors: set[Origin] = set()
        """Inputs by which something is divided."""
        self.window_steps: set[Origin] = set()
        """Scalars that go into a value that is tested against 0, as `stride` does in `x * stride + k - pad >= 0`."""
        self.shift_counts = {
            origin
            for node in dependence.nodes
            if isinstance(node, ir.Binary | ir.Update) and node.op in ir.SHIFTS
            for origin in dependence.origins([node.right if isinstance(node, ir.Binary) else node.value])
            if origin.kind is Kind.SCALAR
        }
        self.halved: set[Origin] = set()
        """Inputs that are divided by 2, as the length of a mask is to find its centre."""
        self.choices: defaultdict[Origin, list[int]] = defaultdict(list)
        """The constants that a scalar is tested for."""
        self.indexings: list[Indexing] = []
        self.lookups: list[Indexing] = []
        """The indices that depend on the contents of an array. `indexings` has the others."""
        self.crossings: list[tuple[Counter, Origin]] = []
        """Each counter that runs along an extent, but is tested against another axis of that array."""
        self.registers = registers_read(dependence.nodes)
        self.shared_sizes: list[int] = []
        self.tiles: dict[int, int] = {}
        """By axis, the smallest shared extent that the thread's index runs along."""
        self.tile_steps: dict[int, int] = {}
        """By axis, the step with which threads fill a tile, as in `tile[threadIdx.y + j] = ...` with `j += 8`."""
        self.strides: dict[int, int] = {}
        """By axis, the constant in `blockIdx * constant + threadIdx`."""
        self.block_counts: dict[int, int] = {}
        """By axis, the blocks that a constant implies, as N = 160 does beside `blockIdx * 40`."""
        self._block_spans: dict[int, int] = {}
        effects = {node.builtin.effect for node in dependence.nodes if isinstance(node, ir.Intrinsic)}
        self.uses_warps = Effect.WARP in effects
        self.uses_barriers = Effect.BARRIER in effects
        self.has_dynamic_shared = any(isinstance(node, ir.DynamicShared) for node in dependence.nodes)
        self._walks: dict[tuple[Counter, Origin], None] = {}
        """Each counter that indexes an array by itself, with the extent that it runs along."""
        self._stores = {node.target.span for node in dependence.nodes if isinstance(node, ir.Assign)}
        self._note_guards()
        for node in reversed(dependence.nodes):  # Operands first.
            self._note(node)
        self.indexings.reverse()
        self._note_block_counts()
        for counter, extent in self._walks:
            if self._is_wrong_axis(counter, extent):
                self.crossings.append((counter, extent))
            else:
                self._join(counter, extent)
        for size in dict.fromkeys(self.sizes.values()):
            size.positions += [found for member in size.members if (found := self.position(member))]

    def size(self, member: Counter | Origin) -> Size:
        return self.sizes.setdefault(member, Size([member]))

    def is_free(self, origin: Origin) -> bool:
        """Whether this is an input about whose values the kernel's text says nothing."""
        return origin.kind is Kind.DATA or (origin.kind is Kind.SCALAR and origin not in self.sizes)

    def starts_at_zero(self, counter: Counter) -> bool:
        """Whether it is set only to 0, or from the thread's place with nothing added."""

        def is_placed(value: ir.Expr) -> bool:
            return any(each.kind in _POSITION_KINDS for each in self.dependence.origins([value]))

        values = self.dependence.definitions.of(counter, Via.COPY) if isinstance(counter, Variable) else []
        return all(
            constant_value(value) == 0 or (is_placed(value) and self.lengths.polynomial(value).offset <= 0)
            for value in values
        )

    def included_limits(self, counters: list[Counter]) -> list[Origin | int]:
        """The limits that these counters run up to and include, from 0. Empty if a row has room for such a limit."""
        guards = [guard for counter in filter(self.starts_at_zero, counters) for guard in self.guards.of[counter]]
        limits = [guard.limit for guard in guards if guard.limit and guard.is_inclusive and guard.is_exact]
        has_room = any(isinstance(limit, Origin) and self.lengths.has_longer_rows(limit) for limit in limits)
        return [] if has_room else limits

    def round_counts(self, inside: Span) -> set[Origin]:
        """In a kernel with barriers, the scalars that decide how often the loops around a span go round."""
        loops = [
            node.span
            for node in self.dependence.nodes
            if isinstance(node, ir.While | ir.DoWhile | ir.For) and self.uses_barriers
            if self.dependence.encloses(node, inside)
        ]
        tests = [test for loop in loops for test in self.dependence.operands_at(loop)]
        return {origin for origin in self.dependence.origins(tests) if origin.kind is Kind.SCALAR}

    def _join(self, first: Counter | Origin, second: Counter | Origin) -> Size:
        size, other = self.size(first), self.size(second)
        if other is not size:
            size.members += other.members
            size.positions += other.positions
            size.is_limit |= other.is_limit
            size.constant, size.factors = max(size.constant, other.constant), max(size.factors, other.factors)
            self.sizes.update(dict.fromkeys(other.members, size))
        return size

    def _note_guards(self) -> None:
        for counter, guards in list(self.guards.of.items()):
            if Kind.DATA in {origin.kind for origin in self._origins(counter)}:
                continue
            for guard in guards:
                inputs = sorted(
                    (origin for origin in guard.origins if origin.kind in (Kind.SCALAR, Kind.EXTENT)), key=str
                )
                if isinstance(guard.limit, int):
                    # A loop from 1 that includes its limit walks a table whose entry 0 is dealt with apart.
                    count = self.counts.get(counter) if isinstance(counter, Variable) else None
                    length = guard.limit + bool(guard.is_inclusive and count and count.first.constant == 1)
                    self.size(counter).constant = max(self.size(counter).constant, length)
                elif guard.limit:
                    self._join(counter, guard.limit).is_limit = True
                elif position := self._guarded_position(counter, guard):
                    inputs = [origin for origin in inputs if origin not in self.shift_counts]
                    degree = self.lengths.polynomial(guard.bound).magnitude[0]
                    self.steering |= guard.origins & self.shift_counts
                    for origin in filter(self.is_integer, inputs):
                        size = self.size(origin)
                        size.positions.append(position)
                        size.is_limit, size.factors = True, max(size.factors, len(inputs), degree)

    def _guarded_position(self, counter: Counter, guard: Guard) -> frozenset[Origin]:
        """In `first + threadIdx.x < n`, the whole sum is a position, and not each of its parts."""
        parts = [counter] if guard.is_direct else self.guards.counters([guard.value])
        return frozenset[Origin]().union(*map(self.position, parts))

    def _is_wrong_axis(self, counter: Counter, extent: Origin) -> bool:
        """Whether a counter is checked against one axis of an array and used on another. A square would hide that."""
        limits = [guard.limit for guard in self.guards.of[counter] if isinstance(guard.limit, Origin)]
        others = [limit for limit in limits if limit.kind is Kind.EXTENT and limit.path == extent.path]
        is_used_there = any((counter, limit) in self._walks for limit in others)
        return bool(others) and not is_used_there and extent in self.read_extents

    def is_integer(self, origin: Origin) -> bool:
        return origin.kind is Kind.EXTENT or getattr(self.dependence.inputs[origin.path], "is_integer", False)

    def _origins(self, counter: Counter) -> set[Origin]:
        if isinstance(counter, Variable):
            return self.dependence.origins([ir.Name(counter.type, counter)])
        return {Origin(Kind.THREAD if counter[0] is Register.THREAD_INDEX else Kind.BLOCK, axis=counter[1])}

    def shrinks(self, node: ir.Node) -> bool:
        """Whether it divides or wraps a value that varies. The `size / 2` of a window's offset bounds nothing."""
        return isinstance(node, ir.Binary) and node.op in _SHRINKING and self.guards.varies(node)

    def position(self, member: Counter | Origin) -> frozenset[Origin]:
        if isinstance(member, Origin):
            return frozenset()
        values = self.dependence.definitions.of(member) if isinstance(member, Variable) else []
        for part in self.guards.counters(values, until_guarded=True):
            values += self.dependence.definitions.of(part) if isinstance(part, Variable) else []
        if any(self.shrinks(node) for value in values for node in walk(value)):
            return frozenset()
        return frozenset(origin for origin in self._origins(member) if origin.kind in _POSITION_KINDS)

    def _note(self, node: ir.Node) -> None:
        guards = self.guards
        self._note_radix(node)
        match node:
            case ir.Element():
                self._note_element(node, node.array, node.indices)
            case ir.Deref(pointer=ir.PointerOffset() as offset):
                self._note_element(node, offset.pointer, (offset.count,))
            case ir.View():
                self.steering |= self.dependence.origins([node.offset])
            case ir.PointerOffset():
                self.steering |= self.dependence.origins([node.count])
            case ir.Extent() if origin := guards.origin(node):
                self.read_extents.add(origin)
            case ir.While() | ir.DoWhile() | ir.For() if node.condition:
                self.steering |= self.dependence.origins([node.condition])
            case ir.Allocate(space=ir.Space.SHARED):
                self.shared_sizes.append(math.prod(int(constant_value(extent) or 1) for extent in node.extents))
            case ir.Switch() if origin := guards.origin(guards.plain(node.value)):
                self.choices[origin] += [
                    int(constant_value(label) or 0) for case in node.cases for label in case.labels
                ]
            case ir.Intrinsic(arguments=(whole, parts)) if node.builtin.name == "floor_div":
                self._note_division(whole, parts, by=2)
                self.divisors |= self.dependence.origins([parts])
            case ir.Binary(op=Op.DIVIDE | Op.SHIFT_RIGHT):
                self._note_division(node.left, node.right, by=2 if node.op is Op.DIVIDE else 1)
                self.divisors |= self.dependence.origins([node.right] if node.op is Op.DIVIDE else [])
            case ir.Binary():
                for left, right in ((node.left, node.right), (node.right, node.left)):
                    self._note_operands(node.op, guards.plain(left), guards.plain(right))
                if node.op is Op.ADD and is_integer(node.type):
                    self._note_strides(self.lengths.polynomial(node))
                if node.op in (Op.LESS, Op.GREATER_EQUAL) and constant_value(guards.plain(node.right)) == 0:
                    self.window_steps |= self.dependence.origins([node.left])

    def _note_radix(self, node: ir.Node) -> None:
        if isinstance(node, ir.Binary) and node.op is Op.REMAINDER and self.guards.varies(node.left):
            origin = self.guards.origin(self.guards.plain(node.right))
            is_placed = any(each.kind in _POSITION_KINDS for each in self.dependence.origins([node.left]))
            if origin and is_placed and self.is_free(origin) and origin not in self.radices:
                self.radices.append(origin)

    def _note_division(self, whole: ir.Expr, operand: ir.Expr, *, by: int) -> None:
        origin = self.guards.origin(self.guards.plain(whole))
        if origin and constant_value(self.guards.plain(operand)) == by:
            self.halved.add(origin)

    def _note_strides(self, position: Polynomial) -> None:
        """In `blockIdx * 40 + threadIdx * 5`, a block spans 40 elements and has 8 threads."""
        for axis in range(3):
            block, thread = (
                position.coefficient(ir.Position(INT32, each, axis)).constant for each in INDEX_REGISTERS[::-1]
            )
            if block and thread and block > thread > 0 and block % thread == 0:
                self.strides.setdefault(axis, block // thread)
                self._block_spans.setdefault(axis, block)

    def _note_block_counts(self) -> None:
        limits = [guard.limit for guards in self.guards.of.values() for guard in guards]
        tested = self.dependence.origins(value for value, _ in self.guards.tests)
        for axis, span in self._block_spans.items():
            totals = [limit for limit in limits if isinstance(limit, int) and limit > span and limit % span == 0]
            if totals and Origin(Kind.BLOCK, axis=axis) not in tested and min(totals) // span <= _MOST_BLOCKS:
                self.block_counts[axis] = min(totals) // span

    def _note_operands(self, op: Op, left: ir.Expr, right: ir.Expr) -> None:
        if op not in (Op.EQUAL, Op.NOT_EQUAL, Op.MULTIPLY) or not (origin := self.guards.origin(left)):
            return
        if op is Op.MULTIPLY:
            terms = (right.left, right.right) if isinstance(right, ir.Binary) and right.op is Op.ADD else (right,)
            if all(self.guards.counter(self.guards.plain(term)) for term in terms):
                self.pitches.add(origin)
        elif (constant := constant_value(right)) is not None and math.isfinite(constant):
            self.choices[origin].append(int(constant))
        elif isinstance(right, ir.Binary) and right.op in (Op.AND, Op.REMAINDER) and self.is_free(origin):
            self.choices[origin] += [0, 1]  # A parity, such as the colour of a chequerboard.

    def _note_element(self, node: ir.Expr, array: ir.Expr, indices: tuple[ir.Expr, ...]) -> None:
        guards, path = self.guards, self.dependence.path(array)
        allocation = guards.plain(array)
        for axis, index in enumerate(indices):
            origins = self.dependence.origins([index])
            self.steering |= origins
            counter = guards.counter(guards.without_offset(index))
            if is_shared_array(allocation) and allocation.extents:
                if counter and [origin.kind for origin in origins] == [Kind.THREAD]:
                    along, extent = origins.pop().axis, int(constant_value(allocation.extents[axis]) or 1)
                    self.tiles[along] = min(extent, self.tiles.get(along, extent))
                if node.span in self._stores:
                    self._note_tile_step(self.lengths.polynomial(index))
            elif path and isinstance(self.dependence.inputs.get(path), ArrayType):
                self._note_argument_index(node, Origin(Kind.EXTENT, path, axis), index, counter, origins)

    def _note_tile_step(self, index: Polynomial) -> None:
        """Only a store shows the side of the block. Threads may well read each other's cells, as a filter does."""
        threads = [
            each for each in index.atoms if isinstance(each, ir.Position) and each.register is Register.THREAD_INDEX
        ]
        counters = [atom for atom in index.atoms if isinstance(atom, Variable)]
        if len(threads) != 1 or len(counters) != 1 or index != Polynomial.of(threads[0]) + Polynomial.of(counters[0]):
            return
        match self.dependence.definitions.of(counters[0]):
            case [first, ir.Update(op=Op.ADD, value=step)] | [ir.Update(op=Op.ADD, value=step), first]:
                if constant_value(first) == 0 and (side := int(constant_value(step) or 0)) > 1:
                    self.tile_steps.setdefault(threads[0].axis, side)

    def _note_argument_index(
        self, node: ir.Expr, extent: Origin, index: ir.Expr, counter: Counter | None, origins: set[Origin]
    ) -> None:
        kinds = {origin.kind for origin in origins}
        polynomial = self.lengths.polynomial(index)
        length = self.lengths.implied(polynomial)
        # Guards on a row and on a column give the length, even if data goes into them.
        if length and (Kind.DATA not in kinds or (len(polynomial.parts) > 1 and not polynomial.offset)):
            self.implied[extent].append(length)
        if Kind.DATA in kinds:
            self.lookups.append(Indexing(node.span, extent, index, origins))
            return
        guarded = [each for each in self.guards.counters([index], until_guarded=True) if self.guards.of[each]]
        if counter and (guarded == [counter] or not (guarded or kinds - set(_POSITION_KINDS))):
            self._walks[counter, extent] = None
        elif guarded and not length and not any(self.is_free(origin) and origin in self.pitches for origin in origins):
            self.products[extent].append(guarded)
        self.indexings.append(Indexing(node.span, extent, index, origins))
