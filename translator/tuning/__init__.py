"""The optimiser: gives kernels tuned variants, and the launch plans that choose among them.

`normalise/` brings a kernel to one spelling, and `model/` describes that as an iteration space. `schedule/` proposes
ways to lay the space on a GPU, and `rewrite/` writes the code for each. `tuner.py` runs the four in that order.
"""

from __future__ import annotations

from collections.abc import Sequence

from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Module
from translator.support.diagnostics import Diagnostic
from translator.tuning.advice import advise
from translator.tuning.schedule.target import Target
from translator.tuning.tuner import Report, tune_kernel


def tune(module: Module) -> list[Report]:
    """Fills `module.variants`, and returns a report for each kernel."""
    names = {kernel.name for kernel in module.kernels}
    reports = [tune_kernel(kernel, Target()) for kernel in module.kernels]
    for report in reports:
        for variant in report.variants:
            while variant.function.name in names:
                variant.function.name += "2"
            names.add(variant.function.name)
        if report.variants:
            module.variants[report.kernel] = report.variants
    return reports


@with_deep_stack
def explain(reports: Sequence[Report]) -> list[Diagnostic]:
    """What was done to each kernel, what was not and why, and what in its source looks slow."""
    return [diagnostic for report in reports for diagnostic in advise(report)]
