"""Tunes one kernel: models it, gathers candidate schedules, carries each out, and reports what was and was not done."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from translator.analysis.accesses import Accesses
from translator.analysis.operands import uses_in
from translator.analysis.restrict import Inapplicable, Separation, separate_arrays
from translator.ir import plan, terms
from translator.ir.symbols import Function
from translator.passes.copying import copy_of
from translator.passes.narrowing import assume_small
from translator.tuning import builders
from translator.tuning.conditions import tidied
from translator.tuning.model.blocks import find_block_space
from translator.tuning.model.code import has_barrier
from translator.tuning.model.views import find_views
from translator.tuning.normalise.steps import inlined
from translator.tuning.rewrite.apply import apply
from translator.tuning.rewrite.results import Rewritten
from translator.tuning.rewrite.same_launch import may_gain_by_restrict, restricted, unrolled
from translator.tuning.schedule.candidates import candidates, why_no_candidate
from translator.tuning.schedule.merged import merged_candidates
from translator.tuning.schedule.schedule import Candidate, Kind, capped_product, for_each_multiprocessor
from translator.tuning.schedule.target import Target
from translator.tuning.sizes import Size, described, small_sizes, with_sizes
from translator.tuning.subject import Subject
from translator.tuning.wording import listed

_COMMENT_WIDTH = 110
_KIND_NAMES = {
    Kind.POINTWISE: "no wide accesses",
    Kind.COPIED: "structs do not go through shared memory",
    Kind.HELD: "rows do not go through shared memory",
    Kind.STAGED: "no tiles in shared memory",
    Kind.TEAM: "threads do not share its loops",
    Kind.MERGED: "blocks are not merged",
    Kind.WARP: "blocks do not become warps",
}


@dataclass(frozen=True)
class Preferences:
    """What timing or a compiler has found out about one kernel. Variants are known by their labels."""

    sizes: tuple[tuple[Size, int], ...] = ()
    """Values for which to make specialised variants, in place of the general ones."""
    winner: str | None = None
    """The variant to try first, whatever the size of the launch. "" stands for the plain kernel."""
    rejected: frozenset[str] = frozenset()
    tries_everything: bool = False
    """Make a variant of every candidate, with no thresholds, so that they can be timed."""


@dataclass
class Report:
    kernel: Function
    variants: list[plan.Variant] = field(default_factory=list)
    """In the order in which a launch tries them."""
    labels: list[str] = field(default_factory=list)
    """For each variant, its schedule as text."""
    applied: list[list[str]] = field(default_factory=list)
    """For each variant, what was done."""
    skipped: list[str] = field(default_factory=list)
    """What was not done, and why."""
    small_sizes: list[Size] = field(default_factory=list)
    """The sizes for which specialised variants are likely to be faster."""
    coalesces: bool = False
    """Some variant rearranges the accesses that the plain kernel leaves uncoalesced."""
    subject: Subject | None = None
    """The kernel with its helpers written out, unless it is too long or tangled to be rewritten."""


def tune_kernel(kernel: Function, target: Target, preferences: Preferences) -> Report:
    report, target = Report(kernel), replace(target, spilling=preferences.rejected)
    if not kernel.body:
        return report
    accesses = Accesses([kernel])
    try:
        arrays = separate_arrays(kernel, accesses)
    except Inapplicable as reason:
        report.skipped.append(f"not tuned, because {reason}")
        return report
    subject = Subject(kernel, accesses, frozenset(kernel.parameters[number] for number in arrays.written))
    assumed: Sequence[plan.Condition] = ()
    found: list[Candidate] = []
    try:
        # Helpers first, so that the indices they work out are narrowed too.
        small, assumed = assume_small(replace(kernel, body=inlined(subject)))
        report.subject = replace(subject, kernel=small)
        found = _preferred(report, assumed, target, preferences)
    except Inapplicable as reason:
        report.skipped.append(f"threads are not merged or rearranged, because {reason}")
    for candidate in found:
        _carry_out(report, candidate, arrays, target, is_forced=preferences.tries_everything or not candidate.occasion)

    if found and not report.variants and not report.skipped:
        report.skipped.append("no launch could suit its variants, as when its constant sizes are too small to gain")
    last_resort = restricted(subject, arrays)
    # With more constants, the compiler unrolls whole nests, which outgrow the instruction cache.
    if 0 < len(preferences.sizes) <= 2:
        _add_specialised_plain(report, subject, last_resort, preferences, arrays)
    # Where a loop's rounds run side by side, the launches that get here are too small to gain by unrolling.
    if report.subject and not any(axis.was_loop and axis.launched for each in found for axis in each.space.axes):
        # Helpers are written out only if the loop is in one.
        own = replace(subject, kernel=replace(kernel, body=builders.block(last_resort.body)))
        if result := unrolled(last_resort, own, ()) or unrolled(last_resort, report.subject, assumed):
            _add(report, "unrolled", "unrolled", result, arrays)
    may_win = last_resort.conditions or not report.subject or may_gain_by_restrict(report.subject)
    if last_resort.changes and may_win:
        _add(report, "restrict", "restrict", last_resort, arrays)
    _obey(report, preferences)
    return report


def _add_specialised_plain(
    report: Report, subject: Subject, plain: Rewritten, preferences: Preferences, arrays: Separation
) -> None:
    """With constant sizes, the compiler can unroll its loops and keep what they load in registers."""
    sizes = dict(preferences.sizes)
    fixed, equalities = with_sizes(
        replace(subject, kernel=replace(subject.kernel, body=builders.block(plain.body))), sizes
    )
    assert fixed.kernel.body
    values = described(report.kernel, sizes)
    # A short launch would mostly wait for the longer code to be loaded.
    threads = capped_product([reduce(terms.multiply, plan.CALLERS_BLOCK), *plan.CALLERS_GRID])
    is_large = [] if preferences.tries_everything else terms.threshold(for_each_multiprocessor(1024), threads)
    result = replace(
        plain,
        body=fixed.kernel.body.statements,
        conditions=[*equalities, *plain.conditions, *is_large],
        changes=[*plain.changes, "its small sizes are constants"],
        occasions=[*plain.occasions, *values],
    )
    _add(report, "restrict_fixed", ", ".join(["restrict", *values]), result, arrays)


def _preferred(
    report: Report, assumed: Sequence[plan.Condition], target: Target, preferences: Preferences
) -> list[Candidate]:
    """The usual candidates, after the winner if there is one."""
    usual = _general_or_fixed(report, assumed, target, dict(preferences.sizes), preferences.tries_everything)
    if not preferences.winner or preferences.tries_everything:
        return usual
    everything = _general_or_fixed(replace(report, skipped=[]), assumed, target, dict(preferences.sizes), True)
    winners = [replace(each, thresholds=[], occasion="") for each in everything if each.label == preferences.winner]
    return winners[:1] + [each for each in usual if each.label != preferences.winner]


def _general_or_fixed(
    report: Report, assumed: Sequence[plan.Condition], target: Target, sizes: Mapping[Size, int], tries_everything: bool
) -> list[Candidate]:
    assert report.subject
    if not sizes:
        return _candidates(report, report.subject, assumed, target, tries_everything)
    subject, equalities = with_sizes(report.subject, sizes)
    fixed = _candidates(Report(report.kernel), subject, [*equalities, *assumed], target, tries_everything)
    for candidate in fixed:
        candidate.name += "_fixed"
        candidate.sizes = described(report.kernel, sizes)
    if tries_everything:
        return fixed + _candidates(report, report.subject, assumed, target, tries_everything)
    # The search with the true sizes knows better than the general one, which would only lengthen the build.
    report.small_sizes = small_sizes(find_views(report.subject, assumed))
    return fixed


def _candidates(
    report: Report, subject: Subject, assumed: Sequence[plan.Condition], target: Target, tries_everything: bool
) -> list[Candidate]:
    assert subject.kernel.body
    try:
        views = find_views(subject, assumed)
    except Inapplicable as reason:
        if not has_barrier(subject.kernel.body):
            raise
        report.skipped.append(f"threads are not rearranged, because {reason}")
        try:
            space = find_block_space(subject)
            space.conditions[:0] = assumed
            return merged_candidates(space, target, tries_everything)
        except Inapplicable as other:
            report.skipped.append(f"{_KIND_NAMES[Kind.MERGED]}, because {other}")
            return []
    report.small_sizes = small_sizes(views)
    found = candidates(views, target, tries_everything)
    if not found:
        report.skipped.append(f"threads are not merged or rearranged, because {why_no_candidate(views.plain)}")
    return found


def _carry_out(report: Report, candidate: Candidate, arrays: Separation, target: Target, is_forced: bool) -> None:
    schedule = candidate.schedule
    result = apply(candidate.space, schedule, target)
    if isinstance(result, str):
        report.skipped.append(f"{_KIND_NAMES[schedule.kind]}, because {result}")
        return
    result.conditions += candidate.thresholds
    result.occasions = ["the arrays do not overlap", *candidate.sizes, *result.occasions]
    if is_forced:
        result.conditions = [
            each for each in result.conditions if not (isinstance(each, plan.Holds) and each.is_threshold)
        ]
    else:
        result.occasions.append(candidate.occasion)
    if _add(report, candidate.name, candidate.label, result, arrays):
        report.coalesces |= (
            schedule.kind in (Kind.HELD, Kind.STAGED, Kind.TEAM) or not candidate.space.axes[schedule.order[0]].is_lanes
        )


def _add(report: Report, suffix: str, label: str, result: Rewritten, arrays: Separation) -> bool:
    """Makes a variant of the result, unless its conditions can never hold."""
    kernel = report.kernel
    conditions = tidied([*result.conditions, *arrays.conditions], kernel)
    if conditions is None or label in report.labels:
        return False
    body = builders.block(result.body)
    used = uses_in(body)
    extras = {variable: term for variable, term in result.extras.items() if used[variable]}
    parameters = {old: replace(old) for old in (*kernel.parameters, *extras)}
    summary = f"{kernel.name}, tuned: {'; '.join(result.changes)}."
    use = f"Used when {listed(result.occasions)}."
    function = replace(
        kernel,
        name=f"{kernel.name}_{suffix}",
        parameters=list(parameters.values()),
        body=copy_of(body, {old: builders.value(new) for old, new in parameters.items()}),
        comment="\n".join(line for text in (summary, use) for line in textwrap.wrap(text, _COMMENT_WIDTH)),
    )
    threads = reduce(terms.multiply, result.block)
    function.max_block_threads = (
        threads if isinstance(threads, int) else result.most_threads or kernel.max_block_threads
    )
    restricts = [
        number
        for number in sorted(arrays.read_only + arrays.written)
        if kernel.parameters[number] not in result.shared_arrays
    ]
    report.variants.append(
        plan.Variant(function, conditions, result.grid, result.block, tuple(extras.values()), tuple(restricts))
    )
    report.labels.append(label)
    report.applied.append(result.changes)
    return True


def _obey(report: Report, preferences: Preferences) -> None:
    """Puts the winner first, and drops what is rejected."""
    winner = preferences.winner
    if winner and winner not in report.labels:
        report.skipped.append(f"the schedule that won its timing, '{winner}', is no longer a candidate")
    kept = [at for at, label in enumerate(report.labels) if label not in preferences.rejected and winner != ""]
    kept.sort(key=lambda at: report.labels[at] != winner)
    report.variants = [report.variants[at] for at in kept]
    report.labels = [report.labels[at] for at in kept]
    report.applied = [report.applied[at] for at in kept]
