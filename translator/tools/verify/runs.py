"""Runs one case on one back end, and finds which lines the interpreter's runs reached."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, NamedTuple

from translator.interpreter.state import Settings, Trace
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.walk import walk
from translator.pipeline import Translation
from translator.run.backends.base import BackendFactory
from translator.run.backends.reference import ReferenceBackend
from translator.run.module import LoadedModule
from translator.tools.verify.cases import Case

_STANDARD_OUTPUT = 1


def run_case(translation: Translation, factory: BackendFactory, kernel: Function, case: Case) -> dict[str, Any]:
    """Launches the case, and returns the arguments as it leaves them. What the kernel prints is dropped."""
    module = LoadedModule(translation, factory)
    arguments, constants = case.inputs(kernel, translation.module.globals)
    for name, value in constants.items():
        module.set_constant(name, value)
    with redirect_stdout(io.StringIO()), _driver_silenced() if module.backend == "gpu" else nullcontext():
        module[kernel.name][case.configuration](*arguments.values())
    return arguments


@contextmanager
def _driver_silenced() -> Iterator[None]:
    """The CUDA driver prints straight to the process's standard output, where it would spoil a JSON report."""
    if sys.__stdout__:
        sys.__stdout__.flush()
    saved = os.dup(_STANDARD_OUTPUT)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), _STANDARD_OUTPUT)
        yield
    finally:
        os.dup2(saved, _STANDARD_OUTPUT)
        os.close(saved)


class Outcome(NamedTuple):
    case: Case
    results: dict[str, Any]
    trace: Trace


class Interpreter:
    """One kernel on the reference interpreter."""

    def __init__(self, translation: Translation, kernel: Function, settings: Settings | None = None) -> None:
        self.translation = translation
        self.kernel = kernel
        self.settings = settings or Settings()
        self.on_progress: Callable[[float], None] = lambda share: None
        self.steps = 0
        """The total steps of all runs so far."""
        split = [each for each, source in translation.sources.items() if source is kernel]
        self._launched = split[0] if split else kernel
        """The function that runs, which differs from `kernel` if `soa` has split its parameters."""
        self._backend = ReferenceBackend(translation, is_quiet=True)

    def run(self, case: Case, settings: Settings | None = None) -> Outcome:
        """Raises KernelFault."""
        backend = self._backend
        backend.forget_constants()
        backend.settings, backend.on_progress = settings or self.settings, self.on_progress
        try:
            return Outcome(case, run_case(self.translation, lambda _: backend, self.kernel, case), backend.trace)
        finally:
            self.steps += backend.trace.steps

    def has_run(self, trace: Trace, loop: ir.While | ir.DoWhile | ir.For) -> bool:
        """Whether some thread entered a loop's body. An empty one counts as entered."""
        inside = {node.span for node in walk(loop.body) if isinstance(node, ir.Stmt)}
        blocks = [block for span, block in self._backend.statements(self._launched) if span in inside]
        return not blocks or any(block in trace.reached for block in blocks)

    def unreached_lines(self, traces: list[Trace]) -> dict[str, list[int]]:
        """By file, the lines on which some statement never ran."""
        reached = {block for trace in traces for block in trace.reached}
        lines: dict[str, set[int]] = {}
        for span, block in self._backend.statements(self._launched):
            if block not in reached:
                lines.setdefault(span.source.path, set()).add(span.line)
        return {path: sorted(numbers) for path, numbers in lines.items()}
