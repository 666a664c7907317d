"""Decides whether a race at an index that comes from data is the kernel's own, or may be due to the guessed data.

x[order[i]] += 1                            Right if `order` is a permutation.
s[lane] = a[i];  x = s[from[lane]];         Needs a barrier, whatever is in `from`.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from translator.interpreter.faults import KernelFault
from translator.support.codes.faults import FaultCode
from translator.tools.verify.infer.guess import Data, Guess
from translator.tools.verify.infer.repairs import Diagnosis, with_distinct

if TYPE_CHECKING:
    from translator.tools.verify.infer.search import Search


def occurs_on_any_data(search: Search, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> bool:
    """Whether the same two accesses to shared memory also race when the data picks its first cells, or its last."""
    if not diagnosis.may_lack_a_barrier:
        return False
    last = min([math.prod(search.layout(guess).block), *search.hints.shared_sizes]) - 1
    for value in (0, 1, last):
        found = search.fault_of(diagnosis.with_data({"low": value, "high": value}))
        if not found or _spans(found.fault) != _spans(fault):
            return False
    return True


def excuse(search: Search, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> str:
    """The rule for the tables of indices that would remove the race, if there is one."""
    tables: list[Data] = []
    while fault.code == FaultCode.RACE and (more := [each for each in diagnosis.tables if each not in tables]):
        tables.append(more[0])
        if not (distinct := with_distinct(search.hints, guess, search.layout(guess), tables)):
            break
        if not (found := search.fault_of(distinct)):
            return f"no value twice in {' and '.join(map(str, tables))}"
        _, fault, diagnosis = found
    return ""


def _spans(fault: KernelFault) -> list[object]:
    return [each.span for each in fault.diagnostics]
