"""The optimiser: gives kernels tuned variants, and the launch plans that choose among them.

`normalise/` brings a kernel to one spelling, and `model/` describes that as an iteration space. `schedule/` proposes
ways to lay the space on a GPU, and `rewrite/` writes the code for each. `tuner.py` runs the four in that order.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, count

from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Module
from translator.support.diagnostics import Diagnostic
from translator.tuning.advice import advise
from translator.tuning.schedule.target import Target
from translator.tuning.tuner import Preferences, Report, tune_kernel

__all__ = ["Preferences", "Report", "explain", "tune"]


def tune(module: Module, preferences: Mapping[str, Preferences] | None = None) -> list[Report]:
    """Fills `module.variants`, and returns a report for each kernel. `preferences` go by the kernels' names."""
    names = {kernel.name for kernel in module.kernels}
    reports = [
        tune_kernel(kernel, Target(), (preferences or {}).get(kernel.name, Preferences())) for kernel in module.kernels
    ]
    for report in reports:
        for variant in report.variants:
            stem = variant.function.name
            variant.function.name = next(
                name for name in chain([stem], (f"{stem}{n}" for n in count(2))) if name not in names
            )
            names.add(variant.function.name)
        if report.variants:
            module.variants[report.kernel] = report.variants
    return reports


@with_deep_stack
def explain(reports: Sequence[Report]) -> list[Diagnostic]:
    """What was done to each kernel, what was not and why, and what in its source looks slow."""
    return [diagnostic for report in reports for diagnostic in advise(report)]
