"""The result of a front end: each kernel of the input, either as IR or with the reasons why it was refused."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from translator.ir.source import Span
from translator.ir.symbols import Function, Global
from translator.support.diagnostics import Diagnostic


class HostSignature(NamedTuple):
    """How C# host code calls a kernel. `parameters` has the full type and the name of each."""

    namespace: str
    parameters: tuple[tuple[str, str], ...]
    is_public: bool
    suffix: str = ""
    """Of a generic kernel: its type arguments, as its name ends in them, such as `_float`."""


@dataclass(eq=False, slots=True)
class KernelOutcome:
    """`name` is the author's bare name and `scope` its qualified class. `function` is None if it is refused."""

    name: str
    scope: str
    span: Span
    function: Function | None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The diagnostics about the kernel and everything that it calls."""
    file_comment: str = ""
    """The comment at the head of its file."""
    needs_polish: bool = False
    """Whether to run `passes/polish.py`, which narrows the 64-bit integers and tidies the variables of Python code."""
    host_signature: HostSignature | None = None
    parameter_names: tuple[str, ...] = ()
    """Of a Python kernel, which may have no `function` until a launch gives the types."""


@dataclass(eq=False, slots=True)
class Program:
    """Kernels are in source order, and their names may repeat."""

    kernels: list[KernelOutcome]
    globals: list[Global] = field(default_factory=list)
    """All constant memory that the host may set."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The diagnostics that belong to no one kernel, such as a file that cannot be read."""
    near_misses: list[Diagnostic] = field(default_factory=list)
    """Why things that may be meant as kernels are not. They are reported only if the input has no kernel at all."""
    cuda_folders: list[Path] = field(default_factory=list)
    """The folders of the CUDA files that the projects list."""
    paths_read: set[str] = field(default_factory=set)
    """The C# files that the kernels depend on, whether they translate or not."""
    names_sought: set[str] = field(default_factory=set)
    """The names of the C# types, extension methods and tables that the kernels were checked against, found or not."""
