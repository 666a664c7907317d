"""Carries out a held schedule: a block moves its points' rows through shared memory, where the source's code runs.

                                      all threads: copy the block's rows of a into aRows; wait for the block
    for (x = 0; x < w; x++)     ->    for (x = 0; x < w; x++)
        b[y, x] = f(a[y, x]);             bRows[thread * bPitch + x] = f(aRows[thread * aPitch + x]);
                                      wait for the block; all threads: copy bRows into b

The rows follow one another, so the copies are coalesced, whatever the code does in between.
"""

from __future__ import annotations

from translator.analysis.polynomial import Polynomial
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType
from translator.ir.walk import map_children
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.model.own_rows import OwnRow, find_own_rows
from translator.tuning.model.space import Space
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.writing import code_of
from translator.tuning.rewrite.grid import Grid, for_cells
from translator.tuning.rewrite.packs import copy_pack
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.schedule.held import WORD, in_a_word, pitch_of, points_held
from translator.tuning.schedule.schedule import Schedule
from translator.tuning.schedule.target import Target
from translator.tuning.wording import listed

_BYTES_IN_FLIGHT = 64
"""For each thread."""
_FRACTION_BITS = 24
"""They leave room in an int for the number of a point, which is below 128."""
_ONE = 1 << _FRACTION_BITS


def held(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    symbolic, grid = space.symbolic(), Grid(space, schedule)
    axis, rows = grid.axes[0].variable, find_own_rows(space, symbolic, grid.axes[0].variable)
    most, first, count = (builders.temporary(name) for name in ("mostRows", f"{axis.name}0", "rowsHeld"))
    tiles = [_Tile(symbolic, row, schedule, axis) for row in rows]
    places = {id(use.node): tile.in_own_row(place) for tile in tiles for use, place in tile.row.places.items()}

    def visit(node: ir.Node) -> ir.Node:
        return map_children(places.get(id(node), node), visit)

    work = map_children(builders.block(space.body), visit).statements
    body: list[ir.Stmt] = [
        *(tile.declaration for tile in tiles),
        ir.Declare(first, builders.times(grid.block_along(0), most)),
        *(ir.Declare(other.variable, grid.first_point(number)) for number, other in enumerate(grid.axes) if number),
        ir.Declare(count, builders.smaller(most, builders.arithmetic(Op.SUBTRACT, grid.counts[0], first))),
        *(declaration for tile in tiles for declaration in tile.ends(first, count)),
    ]
    if loads := [tile.load() for tile in tiles if tile.row.is_read]:
        body += [ir.Comment("All threads load the block's rows."), *loads, builders.barrier()]
    own = ir.Declare(axis, builders.plus(first, builders.THREAD))
    body += builders.guarded([builders.less(builders.THREAD, count)], [own, *work])
    if stores := [tile.store() for tile in tiles if tile.row.is_written]:
        body += [builders.barrier(), ir.Comment("All threads store the block's rows."), *stores]

    extras = grid.extras | {most: points_held(rows, schedule)}
    extras |= {name: term for tile in tiles for name, term in tile.extras.items()}
    conditions = [*grid.conditions, *symbolic.conditions, *(each for tile in tiles for each in tile.conditions())]
    sizes = (terms.divide_up(grid.axes[0].count, terms.maximum(extras[most], 1)), *grid.sizes[1:])
    change = f"a block moves its threads' rows of {listed([row.array.name for row in rows])} through shared memory"
    return Rewritten(body, conditions, [change], [], sizes, (schedule.threads[0], 1, 1), extras)


class _Tile:
    """The rows of one array that a block holds. Threads move them a word at a time, or an element if that is wider."""

    def __init__(self, symbolic: Symbolic, row: OwnRow, schedule: Schedule, axis: Variable) -> None:
        self.row, self._symbolic, self._schedule, self._axis = row, symbolic, schedule, axis
        self._element, self._run = next(iter(row.places)).node.type, in_a_word(row)
        self._step = schedule.threads[0] * self._run
        self._length = code_of(row.length, symbolic.subject.kernel)
        self.declaration = builders.array(f"{row.array.name}Rows", self._element, ir.Space.SHARED, [schedule.strip], 16)
        names = ("Pitch", "Inverse", "Start", "Held", "InWords")
        self._pitch, self._inverse, self._start, self._held, in_words = (
            builders.temporary(row.array.name + name) for name in names
        )
        self._in_words = in_words if self._run > 1 else self._held
        self.extras = {self._pitch: pitch_of(row), self._inverse: terms.divide_up(_ONE, row.length.as_term())}

    def conditions(self) -> list[plan.Condition]:
        room = self._schedule.strip
        is_inverse_exact = terms.at_most(self.row.length.as_term(), _ONE // room)
        needs = terms.at_most(pitch_of(self.row), room // WORD) + is_inverse_exact
        if self._run == 1:
            return needs
        # Each block's first element must start a word. Along the axis it does, since a block has rows in fours.
        rest = self.row.start.without([self._axis])
        for step in (rest.without(rest.unknowns), *map(rest.coefficient, rest.unknowns)):
            needs += terms.multiple_of(step.as_term(), self._run)
        return [*needs, plan.Aligned(self._symbolic.parameters[self.row.array], WORD)]

    def ends(self, first: Variable, count: Variable) -> list[ir.Stmt]:
        """For a block that has `count` points from `first`. The source may stop short, at the end of the array."""
        start = code_of(self.row.start.substitute(self._axis, Polynomial.of(first)), self._symbolic.subject.kernel)
        left = builders.arithmetic(Op.SUBTRACT, build.length(builders.value(self.row.array)), self._start)
        total = builders.smaller(builders.times(count, self._length), left)
        words = ir.Declare(self._in_words, builders.times(builders.quotient(self._held, self._run), self._run))
        return [ir.Declare(self._start, start), ir.Declare(self._held, total), *([words] if self._run > 1 else [])]

    def in_own_row(self, place: ir.Expr) -> ir.Expr:
        return builders.element(self.declaration, builders.plus(builders.times(builders.THREAD, self._pitch), place))

    def load(self) -> ir.Stmt:
        """All of a thread's loads are issued before it waits for the first."""
        cells = max(_BYTES_IN_FLIGHT // (self._run * self.row.element_bytes), 1)
        done, cell, at = (builders.temporary(name) for name in ("done", "cell", "at"))
        name, alignment = f"{self.row.array.name}Next", WORD if self._run > 1 else None
        fetched = builders.array(name, self._element, ir.Space.LOCAL, [cells * self._run], alignment)
        own, place = builders.element(fetched, builders.times(cell, self._run)), builders.times(cell, self._step)
        place = builders.plus(done, place)
        # A load beyond the end repeats the last one, since the compiler issues only a few guarded loads together.
        last = builders.smaller(place, builders.plus(self._in_words, -self._run))
        fetch = [ir.Declare(at, last), _copy(own, self._in_memory(at), self._run)]
        finding, in_tile = self._in_tile(at)
        keep = builders.guarded([builders.less(at, self._in_words)], [*finding, _copy(in_tile, own, self._run)])
        batch = [copy_of(for_cells(cell, cells, part), {}) for part in (fetch, [ir.Declare(at, place), *keep])]
        first = builders.times(builders.THREAD, self._run)
        words = builders.loop(done, first, self._in_words, cells * self._step, [fetched, *batch])
        return builders.block([words, *self._last_elements(is_load=True)])

    def store(self) -> ir.Stmt:
        at, first = builders.temporary("at"), builders.times(builders.THREAD, self._run)
        finding, in_tile = self._in_tile(at)
        copy = [*finding, _copy(self._in_memory(at), in_tile, self._run)]
        words = builders.loop(at, first, self._in_words, self._step, copy, unroll=4)
        return builders.block([words, *self._last_elements(is_load=False)])

    def _last_elements(self, is_load: bool) -> list[ir.Stmt]:
        """Those that fill no word."""
        if self._run == 1:
            return []
        at = builders.temporary("at")
        finding, in_tile = self._in_tile(at)
        copy = build.assign(in_tile, self._in_memory(at)) if is_load else build.assign(self._in_memory(at), in_tile)
        is_left = builders.less(builders.THREAD, builders.arithmetic(Op.SUBTRACT, self._held, self._in_words))
        return builders.guarded(
            [is_left], [ir.Declare(at, builders.plus(self._in_words, builders.THREAD)), *finding, copy]
        )

    def _in_memory(self, at: Variable) -> ir.Expr:
        whole = builders.value(self.row.array)
        if whole.type != ArrayType(self._element):
            whole = ir.View(ArrayType(self._element), whole, build.literal(0), (build.length(whole),))
        return build.element(whole, builders.plus(self._start, at))

    def _in_tile(self, at: Variable) -> tuple[list[ir.Stmt], ir.Expr]:
        """The code that finds the element's row, and the element."""
        row = builders.temporary("heldRow")
        finding = ir.Declare(
            row, builders.arithmetic(Op.SHIFT_RIGHT, builders.times(at, self._inverse), _FRACTION_BITS)
        )
        note = ir.Comment("A quick division by the length of a row.", trailing=True)
        padding = builders.times(row, builders.arithmetic(Op.SUBTRACT, self._pitch, self._length))
        return [finding, note], builders.element(self.declaration, builders.plus(at, padding))


def _copy(target: ir.Expr, source: ir.Expr, length: int) -> ir.Stmt:
    return copy_pack(target, source, length) if length > 1 else build.assign(target, source)
