"""Launch plans as C# expressions, in terms of `call`, which is a `KernelCall`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.ir import plan

_SPELLINGS = {
    plan.TermOp.DIVIDE_UP: "KernelCall.DivideUp({}, {})",
    plan.TermOp.MINIMUM: "Math.Min({}, {})",
    plan.TermOp.MAXIMUM: "Math.Max({}, {})",
    plan.TermOp.EQUAL: "({} == {} ? 1L : 0L)",
    plan.TermOp.LESS_EQUAL: "({} <= {} ? 1L : 0L)",
}


class VariantText(NamedTuple):
    symbol: str
    conditions: list[str]
    grid: str
    block: str
    extra_arguments: str


def variant_text(variant: plan.Variant, symbol: str) -> VariantText:
    conditions = [_condition(condition) for condition in variant.conditions] or ["true"]
    return VariantText(symbol, conditions, _terms(variant.grid), _terms(variant.block), _terms(variant.extra_arguments))


def _condition(condition: plan.Condition) -> str:
    match condition:
        case plan.Disjoint(first, second):
            return f"call.Disjoint({first}, {second})"
        case plan.Aligned(parameter, size):
            return f"call.Aligned({parameter}, {size})"
        case plan.Holds(term):
            return f"{_term(term)} != 0"


def _terms(terms: Sequence[plan.Term]) -> str:
    return ", ".join(_term(term) for term in terms)


def _term(term: plan.Term) -> str:
    """Always a `long`."""
    match term:
        case int():
            return f"{term}L"
        case plan.GridSize(axis):
            return f"(long)call.Grid[{axis}]"
        case plan.BlockSize(axis):
            return f"(long)call.Block[{axis}]"
        case plan.Argument(parameter):
            return f"call.Value({parameter})"
        case plan.ArrayExtent(parameter, axis):
            return f"call.Extent({parameter}, {axis})"
        case plan.Multiprocessors():
            return "call.Multiprocessors"
        case plan.Apply(op, left, right):
            return _SPELLINGS.get(op, f"({{}} {op} {{}})").format(_term(left), _term(right))
