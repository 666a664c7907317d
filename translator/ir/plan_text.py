"""Prints the terms and conditions of a launch plan in a host language, given that language's table of spellings.

    Apply(MINIMUM, GridSize(0), 8)    ->    min(grid[0], (8))                      in Python
                                            Math.Min((long)call.Grid[0], 8L)       in C#

A new kind of term or condition needs a row in both tables: `run/backends/plans.py` and `tools/package/plans.py`.
C++ has its own printer, `cuda/launchers.py`, which tracks types in order to leave out needless casts.
"""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from typing import TypeAlias

from translator.ir.plan import Apply, Condition, Holds, Term, TermOp

Spellings: TypeAlias = Mapping[type | TermOp, Callable[..., str]]
"""A function for each class of term or condition, and for each operator.

It takes the fields of its class, or the operator's two operands. Those that are terms arrive as text.
"""

_INFIX = (TermOp.ADD, TermOp.SUBTRACT, TermOp.MULTIPLY, TermOp.REMAINDER)
COMMON_SPELLINGS: Spellings = {op: f"({{}} {op} {{}})".format for op in _INFIX}


def spell(item: Term | Condition, spellings: Spellings, names: Mapping[Term, str] | None = None) -> str:
    """`names` are the variables that already hold some terms."""
    match item:
        case int():
            return spellings[int](item)
        case Apply(op, left, right):
            if names and item in names:
                return names[item]
            return spellings[op](spell(left, spellings, names), spell(right, spellings, names))
        case Holds(term):
            return spellings[Holds](spell(term, spellings, names))
    return spellings[type(item)](*astuple(item))
