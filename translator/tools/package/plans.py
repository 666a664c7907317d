"""Prints launch plans as C# expressions. They read the launch from `call`, a `KernelCall`."""

from collections.abc import Sequence
from typing import NamedTuple

from translator.ir import plan
from translator.ir.layout import field_layout, layout_of
from translator.ir.plan_text import COMMON_SPELLINGS, Spellings, spell
from translator.ir.symbols import Function
from translator.ir.types import ArrayType, Scalar

# Every term has the type `long`.
SPELLINGS: Spellings = {
    **COMMON_SPELLINGS,
    int: "{}L".format,
    plan.GridSize: "(long)call.Grid[{}]".format,
    plan.BlockSize: "(long)call.Block[{}]".format,
    plan.Argument: "call.Value({})".format,
    plan.ArrayExtent: "call.Extent({}, {})".format,
    plan.Multiprocessors: "call.Multiprocessors".format,
    plan.TermOp.DIVIDE: "({} / {})".format,
    plan.TermOp.DIVIDE_UP: "KernelCall.DivideUp({}, {})".format,
    plan.TermOp.MINIMUM: "Math.Min({}, {})".format,
    plan.TermOp.MAXIMUM: "Math.Max({}, {})".format,
    plan.TermOp.EQUAL: "({} == {} ? 1L : 0L)".format,
    plan.TermOp.LESS_EQUAL: "({} <= {} ? 1L : 0L)".format,
    plan.Disjoint: "call.Disjoint({}, {})".format,
    plan.Aligned: "call.Aligned({}, {})".format,
    plan.Holds: "{} != 0".format,
}


class VariantText(NamedTuple):
    symbol: str
    conditions: list[str]
    grid: str
    block: str
    extra_arguments: str


def variant_text(variant: plan.Variant, symbol: str) -> VariantText:
    conditions = [spell(condition, SPELLINGS) for condition in variant.conditions] or ["true"]
    return VariantText(symbol, conditions, _terms(variant.grid), _terms(variant.block), _terms(variant.extra_arguments))


def field_text(field: plan.FieldOf, kernel: Function) -> str:
    """The field as a `StructField`."""
    parts = [f"Parameter: {field.parameter}", f"Offset: {field.offset(kernel)}"]
    parts.append(f"Size: {field_layout(field.path[-1]).size}")
    if isinstance(field.type, ArrayType):
        parts.append(f"ElementSize: {layout_of(field.type.element).size}")
    elif isinstance(field.type, Scalar) and field.type.is_signed:
        parts.append("IsSigned: true")
    return f"new StructField({', '.join(parts)})"


def _terms(terms: Sequence[plan.Term]) -> str:
    return ", ".join(spell(term, SPELLINGS) for term in terms)
