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


def held(space: Space, schedule: Schedule, target: Target) -> Rewritten:
    symbolic, grid = space.symbolic(), Grid(space, schedule)
    axis, (count, *_) = grid.axes[0].variable, grid.counts
    rows = find_own_rows(space, symbolic, axis)
    most, first, points = (builders.temporary(name) for name in ("mostPoints", f"{axis.name}0", "points"))
    grid.extras[most] = points_held(rows, schedule)
    tiles = [_Tile(symbolic, row, schedule, {axis: first}, points) for row in rows]
    grid.extras |= {name: term for tile in tiles for name, term in tile.extras.items()}
    places = {id(use.node): tile.in_own_row(place) for tile in tiles for use, place in tile.row.places.items()}

    def visit(node: ir.Node) -> ir.Node:
        return map_children(places.get(id(node), node), visit)

    work = [
        ir.Declare(axis, builders.plus(first, builders.THREAD)),
        *map_children(builders.block(space.body), visit).statements,
    ]
    loads = [tile.load() for tile in tiles if tile.row.is_read]
    stores = [tile.store() for tile in tiles if tile.row.is_written]
    body = [
        *(tile.declaration for tile in tiles),
        ir.Declare(first, builders.times(grid.block_along(0), most)),
        *(ir.Declare(other.variable, grid.first_point(number)) for number, other in enumerate(grid.axes) if number),
        ir.Declare(points, builders.smaller(most, builders.arithmetic(Op.SUBTRACT, count, first))),
        *([*loads, builders.barrier()] if loads else []),
        *builders.guarded([builders.less(builders.THREAD, points)], work),
        *([builders.barrier(), *stores] if stores else []),
    ]
    conditions = [
        *grid.conditions,
        *symbolic.conditions,
        *(each for tile in tiles for each in tile.conditions + tile.alignment(axis)),
    ]
    sizes = (terms.divide_up(grid.axes[0].count, terms.maximum(grid.extras[most], 1)), *grid.sizes[1:])
    change = f"a block moves its threads' rows of {listed([row.array.name for row in rows])} through shared memory"
    return Rewritten(body, conditions, [change], [], sizes, (schedule.threads[0], 1, 1), grid.extras)


class _Tile:
    """The rows of one array that a block holds. `firsts` has the block's first point, and `points` is their number."""

    def __init__(
        self, symbolic: Symbolic, row: OwnRow, schedule: Schedule, firsts: dict[Variable, Variable], points: Variable
    ) -> None:
        self.row, self._symbolic, self._threads = row, symbolic, schedule.threads[0]
        name, kernel = row.array.name, symbolic.subject.kernel
        self._element, self._run = next(iter(row.places)).node.type, in_a_word(row)
        self.declaration = builders.array(f"{name}Rows", self._element, ir.Space.SHARED, [schedule.strip], 16)
        self.pitch = builders.temporary(f"{name}Pitch")
        self._point, self._inverse = builders.temporary("point"), builders.temporary(f"{name}Inverse")
        one, length = 1 << _FRACTION_BITS, row.length.as_term()
        self.extras = {self.pitch: pitch_of(row), self._inverse: terms.divide_up(one, length)}
        # The inverse is then exact for every element held, and four rows fit.
        self.conditions = terms.at_most(length, one // schedule.strip) + terms.at_most(
            pitch_of(row), schedule.strip // WORD
        )
        self._length = code_of(row.length, kernel)
        self._start, self._total = builders.temporary(f"{name}Start"), builders.temporary(f"{name}Held")
        start = builders.substituted(
            code_of(row.start, kernel), {old: builders.value(new) for old, new in firsts.items()}
        )
        left = builders.arithmetic(Op.SUBTRACT, build.length(builders.value(row.array)), self._start)
        # The source may stop short in its last row, at the end of the array.
        total = builders.smaller(builders.times(points, self._length), left)
        self._ends = [ir.Declare(self._start, start), ir.Declare(self._total, total)]

    def in_own_row(self, place: ir.Expr) -> ir.Expr:
        return builders.element(self.declaration, builders.plus(builders.times(builders.THREAD, self.pitch), place))

    def alignment(self, axis: Variable) -> list[plan.Condition]:
        """That each block's first element starts a word. A block has a multiple of four points."""
        if self._run == 1:
            return []
        rest = self.row.start.without([axis])
        steps: list[Polynomial] = [rest.without(rest.unknowns), *map(rest.coefficient, rest.unknowns)]
        multiples = [each for step in steps for each in terms.multiple_of(step.as_term(), self._run)]
        return [plan.Aligned(self._symbolic.parameters[self.row.array], WORD), *multiples]

    def load(self) -> ir.Stmt:
        """All of a thread's loads are issued before it waits for the first."""
        cells = max(_BYTES_IN_FLIGHT // (self._run * self.row.element_bytes), 1)
        done, cell, at = (builders.temporary(name) for name in ("done", "cell", "at"))
        alignment = WORD if self._run > 1 else None
        fetched = builders.array(
            f"{self.row.array.name}Next", self._element, ir.Space.LOCAL, [cells * self._run], alignment
        )
        own, step = builders.element(fetched, builders.times(cell, self._run)), self._threads * self._run

        place = builders.plus(done, builders.times(cell, step))
        # A load beyond the end repeats the last one, since the compiler issues only a few guarded loads together.
        last = builders.smaller(place, builders.plus(self._whole, -self._run))
        fetch = for_cells(cell, cells, [ir.Declare(at, last), self._copy(own, self._in_memory(at))])
        keep = builders.guarded([builders.less(at, self._whole)], self._at(at, self._copy(self._in_tile(at), own)))
        batch = [fetched, copy_of(fetch, {}), copy_of(for_cells(cell, cells, [ir.Declare(at, place), *keep]), {})]
        words = builders.loop(done, builders.times(builders.THREAD, self._run), self._whole, cells * step, batch)
        return self._with_ends([words, *self._last_elements(is_load=True)])

    def store(self) -> ir.Stmt:
        at = builders.temporary("at")
        copy = self._copy(self._in_memory(at), self._in_tile(at))
        words = builders.loop(
            at,
            builders.times(builders.THREAD, self._run),
            self._whole,
            self._threads * self._run,
            self._at(at, copy),
            4,
        )
        return self._with_ends([words, *self._last_elements(is_load=False)])

    def _with_ends(self, statements: list[ir.Stmt]) -> ir.Stmt:
        return copy_of(builders.block([*self._ends, *statements]), {})

    @property
    def _whole(self) -> ir.Expr:
        """How many of the elements lie in whole words."""
        return builders.times(builders.quotient(self._total, self._run), self._run)

    def _last_elements(self, is_load: bool) -> list[ir.Stmt]:
        if self._run == 1:
            return []
        at = builders.temporary("at")
        places = [self._in_tile(at), self._in_memory(at)]
        copy = build.assign(places[not is_load], places[is_load])
        is_left = [builders.less(at, self._total)]
        return [
            ir.Declare(at, builders.plus(self._whole, builders.THREAD)),
            *builders.guarded(is_left, self._at(at, copy)),
        ]

    def _copy(self, target: ir.Expr, source: ir.Expr) -> ir.Stmt:
        return copy_pack(target, source, self._run) if self._run > 1 else build.assign(target, source)

    def _in_memory(self, at: Variable) -> ir.Expr:
        whole = builders.value(self.row.array)
        if whole.type != ArrayType(self._element):
            whole = ir.View(ArrayType(self._element), whole, build.literal(0), (build.length(whole),))
        return build.element(whole, builders.plus(self._start, at))

    def _in_tile(self, at: Variable) -> ir.Expr:
        padding = builders.arithmetic(Op.SUBTRACT, self.pitch, self._length)
        return builders.element(self.declaration, builders.plus(at, builders.times(self._point, padding)))

    def _at(self, at: Variable, copy: ir.Stmt) -> list[ir.Stmt]:
        """Finds the element's point first. A product by the length's inverse is far cheaper than a division."""
        point = builders.arithmetic(Op.SHIFT_RIGHT, builders.times(at, self._inverse), _FRACTION_BITS)
        return [ir.Declare(self._point, point), copy]
