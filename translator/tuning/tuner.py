"""Tunes one kernel: models it, proposes schedules, carries each out, and reports what was and was not done."""

from __future__ import annotations

import math
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field, replace

from translator.analysis.accesses import Accesses
from translator.analysis.restrict import Inapplicable, Separation, separate_arrays
from translator.ir import plan
from translator.ir.symbols import Function
from translator.passes.copying import copy_of
from translator.passes.narrowing import assume_small
from translator.tuning import builders
from translator.tuning.model.independence import proved_independent
from translator.tuning.model.space import Space, find_space, in_rows
from translator.tuning.normalise.steps import inlined
from translator.tuning.rewrite.apply import apply
from translator.tuning.rewrite.results import Rewritten, listed
from translator.tuning.rewrite.same_launch import restricted, unrolled
from translator.tuning.schedule.candidates import candidates
from translator.tuning.schedule.target import Target
from translator.tuning.subject import Subject

_COMMENT_WIDTH = 110


@dataclass
class Report:
    kernel: Function
    variants: list[plan.Variant] = field(default_factory=list)
    """Best first."""
    applied: list[list[str]] = field(default_factory=list)
    """For each variant, what was done."""
    skipped: list[str] = field(default_factory=list)
    """What was not done, and why."""
    swaps_axes: bool = False
    """Some variant lays a warp along another axis than the caller's launch does."""
    splits_loops: bool = False
    """Some variant runs the rounds of a loop side by side."""
    subject: Subject | None = None
    """The kernel with its helpers written out, unless it is too long or tangled to be rewritten."""


def tune_kernel(kernel: Function, target: Target) -> Report:
    report = Report(kernel)
    if not kernel.body:
        return report
    accesses = Accesses([kernel])
    try:
        arrays = separate_arrays(kernel, accesses)
    except Inapplicable as reason:
        report.skipped.append(f"not tuned, because {reason}")
        return report
    subject = Subject(kernel, accesses, frozenset(kernel.parameters[number] for number in arrays.written))
    assumed: list[plan.Condition] = []
    try:
        # Helpers first, so that the indices they work out are narrowed too.
        small, conditions = assume_small(replace(kernel, body=inlined(subject)))
        report.subject, assumed = replace(subject, kernel=small), list(conditions)
        space = find_space(report.subject)
        space.conditions[:0] = assumed
        if plane := in_rows(space):
            with suppress(Inapplicable):
                _schedule(report, plane, arrays, target, is_in_rows=True)
            report.skipped = report.skipped if report.variants else []
        # The line still serves launches whose rows are short or ragged. If the plane is tuned, its reasons suffice.
        reasons_kept = len(report.skipped) if report.variants else None
        _schedule(report, space, arrays, target, is_in_rows=False)
        report.skipped = report.skipped[:reasons_kept]
    except Inapplicable as reason:
        if not report.variants:
            report.skipped.append(f"threads are not merged or rearranged, because {reason}")

    last_resort = restricted(subject, arrays)
    # Where a loop's rounds run side by side, the launches that get here are too small to gain by unrolling.
    if report.subject and not report.splits_loops:
        # Helpers are written out only if the loop is in one.
        own = replace(subject, kernel=replace(kernel, body=builders.block(last_resort.body)))
        if found := unrolled(last_resort, own, ()) or unrolled(last_resort, report.subject, assumed):
            _add(report, found, arrays)
    if last_resort.changes:
        _add(report, last_resort, arrays)
    return report


def _schedule(report: Report, space: Space, arrays: Separation, target: Target, is_in_rows: bool) -> None:
    space = proved_independent(space)
    schedules, reasons = candidates(space, target)
    report.skipped += reasons
    for schedule in schedules:
        result = apply(space, schedule, target)
        if isinstance(result, str):
            report.skipped.append(result)
            continue
        result.restricted = tuple(sorted(arrays.read_only + arrays.written))
        if is_in_rows:
            result.suffix += "_rows"
            result.changes.insert(0, "rows and columns are counted without dividing")
        _add(report, result, arrays).max_block_threads = math.prod(schedule.block)
        report.splits_loops = any(axis.was_loop for axis in space.axes)
        report.swaps_axes |= not space.axes[schedule.order[0]].is_lanes


def _add(report: Report, result: Rewritten, arrays: Separation) -> Function:
    kernel = report.kernel
    parameters = {old: replace(old) for old in (*kernel.parameters, *result.extras)}
    summary = textwrap.wrap(f"{kernel.name}, tuned: {'; '.join(result.changes)}.", _COMMENT_WIDTH)
    function = replace(
        kernel,
        name=f"{kernel.name}_{result.suffix}",
        parameters=list(parameters.values()),
        body=copy_of(builders.block(result.body), {old: builders.value(new) for old, new in parameters.items()}),
        comment="\n".join([*summary, f"Used when {listed(result.occasions)}."]),
    )
    conditions = tuple(dict.fromkeys([*result.conditions, *arrays.conditions]))
    extras = tuple(result.extras.values())
    report.variants.append(plan.Variant(function, conditions, result.grid, result.block, extras, result.restricted))
    report.applied.append(result.changes)
    return function
