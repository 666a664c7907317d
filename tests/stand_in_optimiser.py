"""An optimiser with known candidates, so that tests of what surrounds the real one do not depend on its choices.

Each candidate is a copy of the kernel. `early` and `late` are its usual variants, and `spare` is only a candidate.
A parameter called `radius` is a small size.
"""

from dataclasses import replace

from translator.ir import build, plan
from translator.ir.plan import Apply, Holds, TermOp
from translator.passes.copying import copy_of
from translator.tuning import Preferences
from translator.tuning.tuner import Report

USUAL_FROM = 2
"""The usual variants run on at least this many blocks."""


def install(monkeypatch):
    monkeypatch.setattr("translator.planning.plans.tune", tune)


def tune(module, preferences):
    reports = [_tune_kernel(kernel, preferences.get(kernel.name, Preferences())) for kernel in module.kernels]
    module.variants |= {report.kernel: report.variants for report in reports if report.variants}
    return reports


def _tune_kernel(kernel, wanted):
    labels = [label for label in ("early", "late", "spare") if label not in wanted.rejected]
    labels = labels if wanted.tries_everything or wanted.winner else labels[:2]
    if wanted.sizes and "fixed" not in wanted.rejected:
        labels.insert(0, "fixed")
    labels.sort(key=lambda label: label != wanted.winner)
    report = Report(kernel)
    report.labels, report.applied = labels, [[label] for label in labels]
    report.variants = [_variant(kernel, label, wanted) for label in labels]
    report.small_sizes = [plan.Argument(n) for n, each in enumerate(kernel.parameters) if "radius" in each.name.lower()]
    return report


def _variant(kernel, label, wanted):
    parameters = [replace(each) for each in kernel.parameters]
    values = {old: build.name(new) for old, new in zip(kernel.parameters, parameters, strict=True)}
    conditions = []
    for size, value in wanted.sizes if label == "fixed" else ():
        values[kernel.parameters[size.parameter]] = build.literal(value)
        conditions.append(Holds(Apply(TermOp.EQUAL, size, value)))
    if not wanted.tries_everything and label != wanted.winner:
        conditions.append(Holds(Apply(TermOp.LESS_EQUAL, USUAL_FROM, plan.GridSize(0)), is_threshold=True))
    function = replace(kernel, name=f"{kernel.name}_{label}", parameters=parameters, body=copy_of(kernel.body, values))
    return plan.Variant(function, tuple(conditions))
