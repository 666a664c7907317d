"""Decides whether a race in which data has a say is the kernel's own, or may be due to the guessed data.

x[order[i]] += 1                            Right if `order` is a permutation.
if (keys[i] == wanted) found[0] = i;        Right if no key comes twice.
s[lane] = a[i];  x = s[from[lane]];         Needs a barrier, whatever is in `from`.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from translator.interpreter.faults import KernelFault
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.source import Span
from translator.ir.walk import walk
from translator.support.codes.faults import FaultCode
from translator.tools.verify.infer.control import deciding_conditions, steering_values
from translator.tools.verify.infer.dependence import Kind
from translator.tools.verify.infer.diagnosis import Diagnosis
from translator.tools.verify.infer.guess import Data, Guess, data_in
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.repairs import with_distinct

if TYPE_CHECKING:
    from translator.tools.verify.infer.search import Search

_UNIFORM = (ir.Literal, ir.ConstantName, ir.Name, ir.Extent, ir.Element, ir.Member, ir.Unary, ir.Binary, ir.Convert)
_SIZES = (4, 60, 61, 63, 64)
"""Small, with many factors, prime, one below a power of two, and a power of two that is a square and a cube."""


def occurs_at_any_size(search: Search, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> bool:
    """Whether one size is all that was guessed for a race, as in `a[i] = a[(i + 1) % n]`, and no value of it helps."""
    if fault.code != FaultCode.RACE or guess.block or not (size := diagnosis.only_size):
        return False
    for value in _SIZES:
        found = search.fault_of(replace(guess, sizes={**guess.sizes, size: value}))
        if not found or found.fault.code != FaultCode.RACE or set(_spans(found.fault)) != set(_spans(fault)):
            return False
    return True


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
    conditions = _separating_conditions(search.hints, _spans(fault))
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


def _separating_conditions(hints: Hints, accesses: list[Span]) -> list[list[ir.Expr]]:
    """For each access, the deciding conditions that may keep one thread away while another comes."""
    dependence = hints.dependence
    idle = [
        node.condition
        for node in dependence.nodes
        if isinstance(node, ir.If) and all(_stores_either_way(node, access) for access in accesses)
    ]
    found = [
        [part for each in deciding_conditions(dependence, access) if not _is_among(each, idle) for part in _parts(each)]
        for access in accesses
    ]
    # Two switches may never be on together, so only one that both accesses depend on is left out.
    switches = [each for each in found[0] if _is_among(each, found[-1]) and _is_uniform(hints, each)]
    return [[each for each in conditions if not _is_among(each, switches)] for conditions in found]


def _is_among(node: ir.Expr, nodes: list[ir.Expr]) -> bool:
    return any(node is each for each in nodes)


def _parts(condition: ir.Expr) -> list[ir.Expr]:
    if isinstance(condition, ir.Binary) and condition.op in ir.SHORT_CIRCUITS:
        return [*_parts(condition.left), *_parts(condition.right)]
    return [condition]


def _stores_either_way(branch: ir.If, access: Span) -> bool:
    """Whether an access is a store in one arm of a branch, and the other arm always stores to the same element."""
    arms = [_stores_of(arm) for arm in (branch.then, branch.otherwise)]
    own = [each for arm in arms for each in arm if each.span == access]
    changed = {node.target for node in walk(branch) if isinstance(node, ir.Assign | ir.Update)}
    if not own or any(isinstance(node, ir.Name) and node in changed for node in walk(own[0])):
        return False
    return all(own[0] in arm for arm in arms)


def _stores_of(arm: ir.Block | None) -> list[ir.Element]:
    """The elements that every thread in an arm stores to, before its first branch or loop."""
    found = []
    for statement in arm.statements if arm else ():
        match statement:
            case ir.Evaluate(ir.Assign(target=ir.Element() as target) | ir.Update(target=ir.Element() as target)):
                found.append(target)
            case ir.Evaluate() | ir.Declare() | ir.Comment():
                pass
            case _:
                break
    return found


def _is_uniform(hints: Hints, value: ir.Expr, depth: int = 8) -> bool:
    """Whether it is the same for every thread, as `flags[0] > 0` is."""
    for node in walk(value):
        if isinstance(node, ir.Name) and not hints.dependence.path(node):
            definition = hints.dependence.sole_definition(node)
            if not (depth and definition and _is_uniform(hints, definition, depth - 1)):
                return False
        elif not isinstance(node, _UNIFORM):
            return False
    return True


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


def _spans(fault: KernelFault) -> list[Span]:
    return [each.span for each in fault.diagnostics]
