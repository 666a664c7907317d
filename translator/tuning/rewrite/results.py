"""What rewrites hand back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.symbols import Variable

Launch: TypeAlias = tuple[plan.Term, plan.Term, plan.Term]


@dataclass
class Rewritten:
    """A tuned body, still in terms of the plain kernel's parameters, with the launch that it needs."""

    body: Sequence[ir.Stmt]
    conditions: list[plan.Condition]
    changes: list[str]
    """What was done, as clauses for the comment above the kernel."""
    occasions: list[str] = field(default_factory=list)
    """The conditions that a reader would not guess, as clauses for that comment."""
    grid: Launch = plan.CALLERS_GRID
    block: Launch = plan.CALLERS_BLOCK
    extras: dict[Variable, plan.Term] = field(default_factory=dict)
    """The parameters that it may add, with the values that the launch gives them."""
    most_threads: int | None = None
    """The largest block that it allows, if it runs in the caller's."""
    resident_blocks: int | None = None
    """How many of its blocks fit on a multiprocessor, if that is fewer than their threads alone would allow."""
    shared_arrays: set[Variable] = field(default_factory=set)
    """The written arrays that must not be `__restrict__`."""


@dataclass
class Stage:
    """Code that every thread of a block runs once, before and after all of the block's work."""

    prologue: list[ir.Stmt]
    epilogue: list[ir.Stmt]
    conditions: list[plan.Condition]
    changes: list[str]
