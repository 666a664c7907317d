"""A schedule: every choice that goes into one tuned variant, as a value that can be compared and named.

staged tile 4x8 threads 16x16 strip 8    ->    a block has 64 x 128 points, and holds 8 rounds in shared memory
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from translator.ir import plan, terms
from translator.ir.symbols import Variable
from translator.tuning.model.atomics import Atomics
from translator.tuning.model.space import Space

SKEWED_RUN = 4
"""How many neighbours a thread takes in a skewed schedule."""


class Kind(StrEnum):
    POINTWISE = "pointwise"
    """Each thread runs a few points one after another, and moves their elements in wide accesses where it can."""
    COPIED = "copied"
    """Each thread runs one point, on a copy in shared memory of its block's structs."""
    HELD = "held"
    """Each thread runs one point, on a copy in shared memory of its own rows."""
    STAGED = "staged"
    """A block loads what its points share into shared memory, and each thread runs a tile of points in step."""
    TEAM = "team"
    """All of a block's threads work out the terms of a few points' loops, and one thread folds each point's."""
    MERGED = "merged"
    """The points are the caller's blocks, and each block runs several of them in step."""
    WARP = "warp"
    """The points are the caller's blocks, and each warp runs one."""


@dataclass(frozen=True)
class Schedule:
    """`tile` and `threads` follow `order`. Along an axis beyond their ends, a block has one point."""

    kind: Kind
    order: tuple[int, ...]
    """The numbers of the space's axes. A warp's lanes lie along the first."""
    tile: tuple[int, ...]
    """How many points a thread takes. For teams and warps it is how many a block takes."""
    threads: tuple[int, ...]
    """How many threads a block has. Where the points are blocks, it is how many the caller's may have."""
    run: int = 1
    """How many of a thread's points are neighbours along the first axis. The rest lie a block's width apart."""
    goes_down: bool = False
    """A warp's lanes each take their `run` of the caller's threads down a column, and not along a row."""
    is_packed: bool = False
    """Neighbouring elements are moved in wide accesses."""
    is_skewed: bool = False
    """A thread's neighbours start up to three places early, so that their packs are aligned in rows of any length."""
    strip: int = 1
    """How many rounds of a loop are held at a time: in shared memory, or in registers if it is pointwise."""
    around: tuple[Variable, ...] = ()
    """The counters of outer loops that stay as they are, so that the strips are cut from a loop inside them."""
    joins_ranges: bool = False
    """A team treats its points' ranges of rounds, which follow one another, as one range."""
    atomics: Atomics = Atomics()  # noqa: RUF009 - a NamedTuple is immutable.
    unrolls_strides: bool = False

    def tile_along(self, number: int) -> int:
        return self.tile[number] if number < len(self.tile) else 1

    def threads_along(self, number: int) -> int:
        return self.threads[number] if number < len(self.threads) else 1

    @property
    def extents(self) -> list[int]:
        """How many points a block has along each axis."""
        has_own_threads = self.kind in (Kind.POINTWISE, Kind.COPIED, Kind.STAGED)
        return [
            self.tile_along(at) * (self.threads_along(at) if has_own_threads else 1) for at in range(len(self.order))
        ]

    @property
    def tile_text(self) -> str:
        """How the text of every schedule of this kind and tile begins."""
        return f"{self.kind} tile {_sizes(self.tile)} "

    def __str__(self) -> str:
        parts = [f"{self.tile_text}threads {_sizes(self.threads)}"]
        parts += [f"{name} {value}" for name, value in (("run", self.run), ("strip", self.strip)) if value > 1]
        marks = {"packed": self.is_packed, "joined": self.joins_ranges, "inner": self.around}
        marks |= {"skewed": self.is_skewed, "long": self.atomics.may_be_longer, "down": self.goes_down}
        marks |= {"table rows": self.atomics.row_lengths}
        return " ".join(parts + [name for name, is_set in marks.items() if is_set])


def _sizes(sizes: tuple[int, ...]) -> str:
    return "x".join(map(str, sizes))


@dataclass
class Candidate:
    """A schedule for one view of a kernel, with the launches for which it is expected to pay."""

    name: str
    """The suffix of the variant's name."""
    space: Space
    schedule: Schedule
    thresholds: list[plan.Condition]
    occasion: str = "there is enough work"
    """The thresholds in words."""
    sizes: list[str] = field(default_factory=list)
    """The values that it is specialised for, in words."""

    @property
    def label(self) -> str:
        """Tells it from the kernel's other candidates."""
        axes = " ".join(self.space.axes[at].variable.name for at in self.schedule.order)
        return ", ".join([f"{self.schedule} over {axes}", *filter(None, [self.space.name]), *self.sizes])

    @property
    def blocks(self) -> plan.Term:
        axes = [self.space.axes[at] for at in self.schedule.order]
        return capped_product(
            [terms.divide_up(axis.count, size) for axis, size in zip(axes, self.schedule.extents, strict=True)]
        )


def capped_product(factors: Sequence[plan.Term]) -> plan.Term:
    """A product of counts that stops growing before it could overflow. It is only for thresholds."""
    total: plan.Term = 1
    for number, factor in enumerate(factors):
        total = terms.multiply(terms.minimum(total, 1 << 31) if number > 1 else total, factor)
    return total


def points_of(space: Space) -> plan.Term:
    return capped_product([axis.count for axis in space.axes])


def for_each_multiprocessor(count: int) -> plan.Term:
    return terms.multiply(plan.Multiprocessors(), count)
