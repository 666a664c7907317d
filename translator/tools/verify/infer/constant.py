"""Finds runs that prove little, because every result is the same whatever the data.

d[i] = p[a] - p[b], where a equals b      Always 0.
d[i] = Max(p[i] - 5000, 0)                Always 0, until the data is large enough.
"""

import numpy as np

from translator.ir import nodes as ir
from translator.ir.types import Scalar, Type
from translator.tools.verify.compare import differs, leaves
from translator.tools.verify.data import innermost
from translator.tools.verify.infer.guess import Data, data_in
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.runs import Outcome


def float_sources(hints: Hints) -> list[Data]:
    """Empty unless all results are floats made from floats. A count or a flag may well be the same throughout."""
    dependence, found = hints.dependence, []
    for node in dependence.nodes:
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Element):
            data = [each for each in data_in(hints, [node.value]) if _is_float(dependence.inputs[each.path])]
            if not data or not _is_float(node.value.type):
                return []
            found += data
    return sorted(set(found))


def _is_float(type: Type) -> bool:
    return isinstance(element := innermost(type), Scalar) and element.is_float


def only_result(hints: Hints, outcomes: list[Outcome]) -> float | None:
    """The value, if all that the runs changed took just one."""
    values: set[float] = set()
    for outcome in outcomes:
        before = leaves(outcome.case.arguments(hints.dependence.kernel))
        for name, after in leaves(outcome.results).items():
            if name in before and before[name].shape == after.shape:
                values.update(np.unique(after[differs(before[name], after)])[:2].tolist())
        if len(values) > 1:
            break
    return values.pop() if len(values) == 1 else None
