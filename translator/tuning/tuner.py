"""Makes one kernel's variants, best first, and says what was and was not done."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from translator.analysis.accesses import Accesses
from translator.analysis.restrict import Inapplicable, may_restrict_written, separate_arrays
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.layout import layout_of
from translator.ir.symbols import Function, Variable
from translator.passes.copying import copy_of
from translator.passes.narrowing import assume_small
from translator.tuning import builders
from translator.tuning.atomics import Combining
from translator.tuning.independence import check_independence
from translator.tuning.interior import Interior
from translator.tuning.mapping import Mapping
from translator.tuning.normalising import inlined
from translator.tuning.space import Space, find_space, in_rows
from translator.tuning.stride_loops import UNROLL, with_unrolled_strides
from translator.tuning.symbolic import Subject
from translator.tuning.tilings import Shape, Tiling

_COMMENT_WIDTH = 110
_UNROLLED = f"its strided loops are counted ahead and unrolled {UNROLL} times"
_IN_ROWS = "rows and columns are counted without dividing"


class Tuner:
    def __init__(self, kernel: Function) -> None:
        self.variants: list[plan.Variant] = []
        self.applied: list[list[str]] = []
        """For each variant, what was done."""
        self.skipped: list[str] = []
        self.is_coalescing = False
        """Some variant lays the lanes along another axis than the caller's launch does."""
        self.subject: Subject | None = None
        """The kernel with its helpers written out, unless it is too long or tangled to be rewritten."""
        self._kernel = kernel
        self._splits_loops = False
        self._small_conditions: Sequence[plan.Condition] = ()
        if not kernel.body:
            return
        accesses = Accesses([kernel])
        try:
            self._arrays = separate_arrays(kernel, accesses)
        except Inapplicable as reason:
            self.skipped.append(f"not tuned, because {reason}")
            return
        subject = Subject(kernel, accesses, frozenset(kernel.parameters[number] for number in self._arrays.written))
        try:
            # Helpers first, so that the indices they work out are narrowed too.
            small, conditions = assume_small(replace(kernel, body=inlined(subject)))
            self.subject, self._small_conditions = replace(subject, kernel=small), conditions
            space = find_space(self.subject)
            space.conditions[:0] = conditions
            if plane := in_rows(space):
                with suppress(Inapplicable):
                    self._map_threads(plane, "_rows", [_IN_ROWS])
                self.skipped = self.skipped if self.variants else []
            # The line still serves launches whose rows are short or ragged, but its shortfalls are no news.
            news = len(self.skipped) if self.variants else None
            self._map_threads(space, "", [])
            self.skipped = self.skipped[:news]
        except Inapplicable as reason:
            if not self.variants:
                self.skipped.append(f"threads are not merged or rearranged, because {reason}")
        self._keep_launch(subject)

    def _map_threads(self, space: Space, suffix: str, done: list[str]) -> None:
        owned = check_independence(space)
        combining = Combining(space)
        self.skipped += [
            f"atomics on '{name}' are not combined, because a thread's floating-point additions keep their order"
            for name in combining.left_alone
        ]
        space = combining.space
        shape = Shape(space, Interior(space).body)
        general = _general_changes(space, shape, combining)
        if general and (unrolled := with_unrolled_strides(space.subject, builders.block(space.body), space.variables)):
            space = replace(space, body=list(unrolled[0].statements))
            general.append(_UNROLLED)
        for tiling in shape.tilings():
            mapping = Mapping(space, shape.axes, owned, tiling, combining)
            changes = _tile_changes(mapping)
            if tiling.is_packed and not _packs_well(mapping):
                self.skipped.append("no wide accesses, because too few are to neighbours and certain to happen")
            elif general or mapping.tile or tiling.is_packed:
                self._add_mapping(mapping, replace(tiling, name=tiling.name + suffix), done + general + changes)
                self._splits_loops = any(axis.was_loop for axis in space.axes)
                self.is_coalescing |= not shape.axes[0].is_lanes
        if shape.is_irregular:
            self.skipped.append("threads are not merged, because each has loops of its own length or local arrays")

    def _add_mapping(self, mapping: Mapping, tiling: Tiling, changes: list[str]) -> None:
        is_packed = any(window.pack for window in mapping.jam.windows)
        occasion = "the arrays do not overlap" + ", their rows are aligned" * is_packed + " and there is enough work"
        function = self._function(tiling.name, mapping.body, list(mapping.extras), changes, occasion)
        function.max_block_threads = tiling.block[0] * tiling.block[1]
        restricted = tuple(sorted(self._arrays.read_only + self._arrays.written))
        conditions, extras = self._conditions(mapping.conditions), tuple(mapping.extras.values())
        self.variants.append(plan.Variant(function, conditions, mapping.grid, mapping.block, extras, restricted))

    def _keep_launch(self, subject: Subject) -> None:
        """The last resorts before the plain kernel: the same threads in the same places."""
        arrays, is_safe = self._arrays, may_restrict_written(subject.kernel, subject.accesses)
        restricted = tuple(sorted(arrays.read_only + arrays.written * is_safe))
        kernel, small_conditions = assume_small(subject.kernel)
        assert kernel.body
        changes = ["its arrays are __restrict__"] * bool(arrays.conditions and restricted)
        changes += ["its indices have 32 bits"] * bool(small_conditions)
        occasions = ["the arrays do not overlap"] * bool(arrays.conditions)
        occasions += ["the sizes fit 32 bits"] * bool(small_conditions)

        def add(suffix: str, body: ir.Block, own: list[plan.Condition], done: list[str], when: list[str]) -> None:
            function = self._function(suffix, body.statements, [], done, _listed(when))
            conditions = self._conditions([*small_conditions, *own])
            self.variants.append(plan.Variant(function, conditions, restricted=restricted))

        # Where a loop's rounds could run side by side, the launches that get here are small.
        if self.subject and not self._splits_loops:
            # Helpers are written out only if the loop is in one.
            for source, assumed in ((replace(subject, kernel=kernel), ()), (self.subject, self._small_conditions)):
                if source.kernel.body and (unrolled := with_unrolled_strides(source, source.kernel.body)):
                    body, own = unrolled
                    add("unrolled", body, [*assumed, *own], [*changes, _UNROLLED], [*occasions, "the loops are long"])
                    break
        if changes:
            add("restrict", kernel.body, [], changes, occasions)

    def _conditions(self, own: Sequence[plan.Condition]) -> tuple[plan.Condition, ...]:
        return tuple(dict.fromkeys([*own, *self._arrays.conditions]))

    def _function(
        self, suffix: str, body: Sequence[ir.Stmt], extras: list[Variable], changes: list[str], occasion: str
    ) -> Function:
        self.applied.append(changes)
        kernel = self._kernel
        parameters = {old: replace(old) for old in (*kernel.parameters, *extras)}
        text = f"{kernel.name}, tuned: {'; '.join(changes)}."
        return replace(
            kernel,
            name=f"{kernel.name}_{suffix}",
            parameters=list(parameters.values()),
            body=copy_of(builders.block(body), {old: builders.value(new) for old, new in parameters.items()}),
            comment="\n".join([*textwrap.wrap(text, _COMMENT_WIDTH), f"Used when {occasion}."]),
        )


def _general_changes(space: Space, shape: Shape, combining: Combining) -> list[str]:
    changes = []
    if loops := [axis.variable.name for axis in space.axes if axis.was_loop]:
        changes.append(f"the rounds of the grid-stride loop over {_listed(loops)} run side by side")
    if not shape.axes[0].is_lanes:
        changes.append(f"neighbouring lanes take neighbouring values of {shape.axes[0].variable.name}")
    if combining.in_registers:
        changes.append(f"atomics on {_listed(combining.in_registers)} are combined in registers")
    if combining.in_shared_memory:
        changes.append(f"atomics on {_listed(combining.in_shared_memory)} go to a block's own table first")
    return changes


def _tile_changes(mapping: Mapping) -> list[str]:
    changes = []
    if mapping.tile:
        taken = _listed([f"{lanes.size} values of {lanes.variable.name}" for lanes in mapping.tile])
        changes.append(f"each thread takes {taken}" + ", which share their loops" * mapping.jam.has_long_loops)
    widths: dict[int, list[str]] = {}
    for window in mapping.jam.windows:
        width = window.pack * layout_of(window.references[0].node.type).size
        if width or any(use.loops for use in window.references):
            widths.setdefault(width, []).append(window.group.array.name)
    for width, names in widths.items():
        how = f"moved {width} bytes at a time" if width else "kept in registers"
        changes.append(f"elements of {_listed(names)} are {how}")
    return changes


def _packs_well(mapping: Mapping) -> bool:
    """Neighbours in one thread make single accesses uncoalesced, so stores, loops and most else need packs."""
    packed = {id(use) for window in mapping.jam.windows if window.pack for use in window.references}
    moving = [use for use in mapping.jam.references.all for lanes in mapping.tile[:1] if lanes.variable in use.follows]
    single = [use for use in moving if id(use) not in packed and not use.atomic]
    return bool(packed) and 2 * len(single) <= len(moving) and not any(use.writes or use.loops for use in single)


def _listed(words: Sequence[str]) -> str:
    *rest, last = dict.fromkeys(words)
    return f"{', '.join(rest)} and {last}" if rest else last
