"""What a front end hands over: each kernel of the input, translated or with the reasons why not."""

from __future__ import annotations

from dataclasses import dataclass, field

from translator.ir.source import Span
from translator.ir.symbols import Function, Global
from translator.support.diagnostics import Diagnostic


@dataclass(eq=False, slots=True)
class KernelOutcome:
    """`name` is the author's bare name and `scope` its qualified class. `function` is None if it is refused."""

    name: str
    scope: str
    span: Span
    function: Function | None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """About the kernel and all that it reaches."""
    file_comment: str = ""
    """The comment at the head of its file."""
    needs_polish: bool = False
    """Asks the pipeline for `passes/polish.py`: the integers are all wide, and each assignment declares a variable."""


@dataclass(eq=False, slots=True)
class Program:
    """Kernels are in source order, and their names may repeat."""

    kernels: list[KernelOutcome]
    globals: list[Global] = field(default_factory=list)
    """All constant memory that the host may set."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """Those that belong to no one kernel, such as a file that cannot be read."""
