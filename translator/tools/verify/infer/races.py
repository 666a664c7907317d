"""Decides whether a race in which data has a say is the kernel's own, or may be due to the guessed data.

x[order[i]] += 1                            Right if `order` is a permutation.
if (keys[i] == wanted) found[0] = i;        Right if no key comes twice.
s[lane] = a[i];  x = s[from[lane]];         Needs a barrier, whatever is in `from`.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from translator.interpreter.faults import KernelFault
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.walk import walk
from translator.support.codes.faults import FaultCode
from translator.tools.verify.infer.control import deciding_conditions, steering_values
from translator.tools.verify.infer.dependence import Kind
from translator.tools.verify.infer.guess import Data, Guess, data_in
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


def excuse(search: Search, guess: Guess, fault: KernelFault, diagnosis: Diagnosis, *, is_certain: bool) -> str:
    """Says what rule of the data may prevent a race. `is_certain` is the verdict that would stand otherwise."""
    if fault.code != FaultCode.RACE or (is_certain and fault.is_shared_race and diagnosis.may_lack_a_barrier):
        return ""
    is_update = diagnosis.updates_one_element
    problem = "this needs an atomic" if is_update else "threads collide here"
    if is_update and (rule := _distinct_tables(search, guess, fault, diagnosis)):
        return f"{problem}, unless {rule}"
    data = [*_selecting_data(search, fault, is_update), *_ranking_data(search, fault, is_update)]
    data = data if is_certain else [*diagnosis.tables, *data]
    return f"{problem}, unless {_some_rule(data)}" if data else ""


def _distinct_tables(search: Search, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> str:
    """The rule for the tables of indices that would remove a lost update, if there is one."""
    tables: list[Data] = []
    while fault.code == FaultCode.RACE and (more := [each for each in diagnosis.tables if each not in tables]):
        tables.append(more[0])
        if not (distinct := with_distinct(search.hints, guess, search.layout(guess), tables)):
            return ""
        if not (found := search.fault_of(distinct)):
            return f"there is no value twice in {_listed(tables)}"
        _, fault, diagnosis = found
    # The lost update is gone, and what remains needs a stricter rule, such as that partners name each other.
    is_other_race = fault.code == FaultCode.RACE and not fault.is_shared_race and not diagnosis.updates_one_element
    return _some_rule(tables) if is_other_race else ""


def _some_rule(data: list[Data]) -> str:
    return f"a rule for {_listed(data)}, such as sorted or unique values, keeps the threads apart"


def _listed(data: list[Data]) -> str:
    return " and ".join(map(str, dict.fromkeys(data)))


def _selecting_data(search: Search, fault: KernelFault, is_update: bool) -> list[Data]:
    """The data that decides which threads come to both accesses, and so may let only one of them come."""
    conditions = [deciding_conditions(search.hints.dependence, each.span) for each in fault.diagnostics]
    if not all(_guessed(search, each) for each in conditions):
        return []
    if is_update:
        # A count or a sum under one threshold is meant for many threads. A key or an interval may pick one.
        parts = dict.fromkeys(node for each in conditions[0] for node in walk(each))
        tests = [node for node in parts if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
        tests = [test for test in tests if _guessed(search, [test])]
        is_indexed = _guessed(search, search.hints.dependence.operands_at(fault.diagnostics[0].span))
        if is_indexed or not (len(tests) > 1 or any(map(_looks_for_a_key, tests))):
            return []
    elif fault.is_shared_race and not fault.is_overwrite:
        return []  # A barrier is missing.
    return _guessed(search, conditions[0])


def _looks_for_a_key(test: ir.Binary) -> bool:
    is_variable = all(constant_value(side) is None for side in (test.left, test.right))
    return is_variable and test.op in (ir.Op.EQUAL, ir.Op.NOT_EQUAL)


def _ranking_data(search: Search, fault: KernelFault, is_update: bool) -> list[Data]:
    """The data that was searched to find the place. An update must add the thread's place to it, as in a merge."""
    hints = search.hints
    indices = [index for each in fault.diagnostics for index in hints.dependence.operands_at(each.span)]
    is_placed = any(origin.kind is Kind.THREAD for origin in hints.dependence.origins(indices))
    if not (is_placed and not _guessed(search, indices) if is_update else fault.is_overwrite):
        return []
    return _guessed(search, [value for index in indices for value in steering_values(hints, index)])


def _guessed(search: Search, values: list[ir.Expr]) -> list[Data]:
    return [data for data in data_in(search.hints, values) if not search.given.holds(data.path)]


def _spans(fault: KernelFault) -> list[object]:
    return [each.span for each in fault.diagnostics]
