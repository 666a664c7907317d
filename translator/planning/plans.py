"""Runs the optimiser on each kernel, with its struct fields apart, and puts the timed winners at the head of its plan.

A winner says little about launches much smaller than the one that was timed. So it gets thresholds that keep it to
launches near or above that size, and the optimiser's own plan follows it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from translator.ir import plan
from translator.ir.plan import Apply, Holds, Term, TermOp, Variant
from translator.ir.symbols import Function, Module
from translator.ir.types import ArrayType
from translator.passes.observer import after_pass
from translator.passes.struct_fields import with_fields_apart
from translator.planning.sizes import Sizes, is_specialised, size_name, small_ones
from translator.planning.winners import Winner, stale
from translator.support.diagnostics import Diagnostic
from translator.tuning import Preferences, tune
from translator.tuning.tuner import Report

_NEAR = 4
"""A launch is near a timed one if it is at most this many times smaller."""


class _Entry(NamedTuple):
    """One step of a plan, as a Report's three lists describe it."""

    variant: Variant
    label: str
    changes: list[str]


def plan_launches(
    module: Module, preferences: Mapping[str, Preferences], winners: Mapping[Function, Sequence[Winner]]
) -> tuple[list[Report], list[Diagnostic]]:
    """Fills `module.variants`. Returns a report for each kernel, and warnings about winners that no longer exist."""
    apart = [with_fields_apart(kernel) for kernel in module.kernels]
    copies = Module([each.function for each in apart], module.globals)
    reports = tune(copies, preferences)
    names = {function.name for function in copies.entry_points}
    warnings: list[Diagnostic] = []
    for kernel, (_, fields), report in zip(module.kernels, apart, reports, strict=True):
        wanted = preferences.get(kernel.name, Preferences())
        if winners.get(kernel) and not wanted.tries_everything:
            warnings += _Ranking(report, wanted, names).put_first(winners[kernel])
        report.kernel = kernel
        report.variants = [replace(variant, fields=fields) for variant in report.variants]
        if report.variants:
            module.variants[kernel] = report.variants
    after_pass("tune", module)
    return reports, warnings


class _Ranking:
    """Rearranges one report. `names` are those of all the module's kernels and variants."""

    def __init__(self, report: Report, wanted: Preferences, names: set[str]) -> None:
        self._report, self._wanted, self._names = report, wanted, names
        self._kernel = report.kernel
        self._usual = _entries(report)
        self._known: dict[tuple[Sizes, str], _Entry] = {
            ((), entry.label): entry for entry in self._usual if not is_specialised(entry.variant, wanted.sizes)
        }
        self._missing: list[str] = []

    def put_first(self, winners: Sequence[Winner]) -> list[Diagnostic]:
        # Nothing was timed at the sizes that a running program asks for, so those variants stay ahead.
        ranked = [entry for entry in self._usual if self._is_shaped_for_sizes(entry)]
        usual = [entry for entry in self._usual if not self._is_shaped_for_sizes(entry)]
        plain_won: list[Holds] = []
        for winner in sorted(winners, key=lambda each: (sum(each.elements.values()), each.threads), reverse=True):
            floors = self._floors(winner)
            near = [Holds(Apply(TermOp.LESS_EQUAL, floor, term), is_threshold=True) for term, floor in floors]
            for sizes, label in ((self._sizes(winner), winner.specialised_label), ((), winner.label)):
                if label and (entry := self._candidate(label, sizes)):
                    ranked.append(_with_thresholds(_timed(entry), [*plain_won, *near]))
            if not winner.label:
                below: list[Term] = [Apply(TermOp.LESS_EQUAL, term, floor - 1) for term, floor in floors]
                plain_won.append(Holds(reduce(partial(Apply, TermOp.MAXIMUM), below or [0]), is_threshold=True))
                self._report.skipped.append("the plain kernel was the fastest when cs2cu tune timed it")
        ranked += [_with_thresholds(entry, plain_won) for entry in usual]
        ranked = [entry for entry in ranked if Holds(0, is_threshold=True) not in entry.variant.conditions]
        report = self._report
        report.variants = [entry.variant for entry in ranked]
        report.labels = [entry.label for entry in ranked]
        report.applied = [entry.changes for entry in ranked]
        name = self._kernel.name
        return [stale(self._kernel, f"{name} no longer has the variant {label!r}") for label in self._missing]

    def _is_shaped_for_sizes(self, entry: _Entry) -> bool:
        """The plain kernel with constant sizes is only a last resort."""
        return is_specialised(entry.variant, self._wanted.sizes) and not entry.label.startswith("restrict")

    def _candidate(self, label: str, sizes: Sizes) -> _Entry | None:
        if label in self._wanted.rejected:
            return None
        if (sizes, label) not in self._known:
            [report] = tune(Module([self._kernel]), {self._kernel.name: Preferences(sizes, winner=label)})
            if report.labels[:1] != [label]:
                self._missing.append(label)
                return None
            self._known[sizes, label] = entry = _entries(report)[0]
            while entry.variant.function.name in self._names:
                entry.variant.function.name += "_timed"
            self._names.add(entry.variant.function.name)
        return self._known[sizes, label]

    def _sizes(self, winner: Winner) -> Sizes:
        values = [winner.sizes.get(size_name(self._kernel, size), 0) for size in self._report.small_sizes]
        return small_ones(self._report.small_sizes, values)

    def _floors(self, winner: Winner) -> list[tuple[Term, int]]:
        """The least value that each measure of a launch has when it is near the timed one."""
        axes = [axis for axis, threads in enumerate(winner.threads) if threads > 1]
        slack = _NEAR if len(axes) == 1 else _NEAR // 2
        floors: list[tuple[Term, int]] = [
            (Apply(TermOp.MULTIPLY, plan.BlockSize(axis), plan.GridSize(axis)), winner.threads[axis] // slack)
            for axis in axes
        ]
        for number, parameter in enumerate(self._kernel.parameters):
            if isinstance(parameter.type, ArrayType) and parameter.name in winner.elements:
                extents: list[Term] = [plan.ArrayExtent(number, axis) for axis in range(parameter.type.rank)]
                floors.append(
                    (reduce(partial(Apply, TermOp.MULTIPLY), extents), winner.elements[parameter.name] // _NEAR)
                )
        return [(term, floor) for term, floor in floors if floor > 1]


def _entries(report: Report) -> list[_Entry]:
    return [_Entry(*parts) for parts in zip(report.variants, report.labels, report.applied, strict=True)]


def _timed(entry: _Entry) -> _Entry:
    """The entry without the optimiser's own thresholds, which the timing has overruled."""
    needed = tuple(each for each in entry.variant.conditions if not (isinstance(each, Holds) and each.is_threshold))
    return _Entry(replace(entry.variant, conditions=needed), entry.label, [*entry.changes, "cs2cu tune chose it"])


def _with_thresholds(entry: _Entry, thresholds: Sequence[Holds]) -> _Entry:
    return entry._replace(variant=replace(entry.variant, conditions=(*entry.variant.conditions, *thresholds)))
