"""What rewrites hand back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.symbols import Variable


@dataclass
class Stage:
    """Code that every thread of a block runs once, before and after all of the block's work.

    A kernel with stages is launched with no more blocks than can run at once, and each loops over its share of the
    space, so that the stages run seldom.
    """

    prologue: list[ir.Stmt]
    epilogue: list[ir.Stmt]
    changes: list[str]


@dataclass
class Rewritten:
    """A tuned body, still in terms of the plain kernel's parameters, with the launch that it needs."""

    suffix: str
    body: Sequence[ir.Stmt]
    conditions: list[plan.Condition]
    changes: list[str]
    """What was done, as clauses for the comment above the kernel."""
    occasions: list[str]
    """The conditions, as clauses for that comment."""
    restricted: tuple[int, ...] = ()
    grid: tuple[plan.Term, plan.Term, plan.Term] = plan.CALLERS_GRID
    block: tuple[plan.Term, plan.Term, plan.Term] = plan.CALLERS_BLOCK
    extras: dict[Variable, plan.Term] = field(default_factory=dict)
    """The parameters that it adds, with the values that the launch gives them."""


def listed(words: Sequence[str]) -> str:
    *rest, last = dict.fromkeys(words)
    return f"{', '.join(rest)} and {last}" if rest else last
