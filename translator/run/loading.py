"""Translates source files and loads the result on a back end.

A Python kernel with no signature is *untyped*: it is translated at its first launch, from the arguments' types.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from translator import pipeline
from translator.frontend.program import KernelOutcome
from translator.ir.device import Dim3
from translator.ir.source import Source
from translator.ir.types import Type
from translator.run.backends.base import BackendFactory
from translator.run.kernel import Kernel, TypedKernel
from translator.run.module import LoadedModule
from translator.run.specialising import adapting
from translator.support.codes.python import PythonCode
from translator.support.errors import ArgumentError, NoCompilerError
from translator.support.options import Options


def choose_backend(name: str) -> str:
    """The name itself, or for `auto`, the back end that compiles the .cu on this machine."""
    if name != "auto":
        return name
    from translator.run.backends.gpu.device import why_no_gpu_backend

    return "cpu" if why_no_gpu_backend() else "gpu"


def runnable_backend(name: str) -> str:
    """Like `choose_backend`, but with no GPU and no compiler, `auto` is the interpreter, and a note says so."""
    chosen = choose_backend(name)
    if name == "auto" and chosen == "cpu":
        from translator.run.backends.cpu.compiler import find_compiler

        try:
            find_compiler()
        except NoCompilerError as error:
            _note_once(f"note: running on the reference interpreter, which is slow, because {error}")
            return "reference"
    return chosen


@cache
def _note_once(text: str) -> None:
    logging.getLogger("cs2cu").warning(text)


def backend_factory(name: str, *, for_speed: bool = False) -> BackendFactory:
    """Imports only the back end that is asked for. `for_speed` suits users' launches, and not repeatable checks."""
    match choose_backend(name):
        case "gpu":
            from translator.run.backends.gpu.backend import GpuBackend

            return GpuBackend
        case "cpu":
            from translator.run.backends.cpu.backend import CpuBackend

            return partial(CpuBackend, for_speed=for_speed)
        case "reference":
            from translator.run.backends.reference import ReferenceBackend

            return ReferenceBackend
    raise ArgumentError(f"there is no back end {name!r}; choose auto, gpu, cpu or reference")


def load_paths(paths: pipeline.Paths, backend: str, options: Options) -> LoadedModule:
    backend = runnable_backend(backend)
    factory = backend_factory(backend, for_speed=True)
    if options.optimize and choose_backend(backend) == "gpu":
        factory = adapting(factory)
    if backend == "reference":
        options = replace(options, optimize=False)
    sources: dict[Path, Source] = {}
    program = pipeline.read(paths, options, sources)
    absolute_paths = [Path(path).absolute() for path in paths]

    def specialize(name: str, types: tuple[Type, ...]) -> Kernel:
        own = replace(options, kernels=(name,), signatures={name: types})
        typed = pipeline.read(absolute_paths, own, sources)
        for diagnostic in pipeline.all_diagnostics(typed):
            # This signature was made from the arguments, so the fault lies with them.
            if diagnostic.code == PythonCode.BAD_SIGNATURE:
                raise ArgumentError(diagnostic.message)
        return LoadedModule(pipeline.build(typed, own), factory)[name]

    untyped = {kernel.name: UntypedKernel(kernel.name, specialize) for kernel in program.kernels if is_untyped(kernel)}
    program.kernels = [kernel for kernel in program.kernels if kernel.name not in untyped]
    return LoadedModule(pipeline.build(program, options), factory, untyped)


def is_untyped(kernel: KernelOutcome) -> bool:
    errors = {diagnostic.code for diagnostic in kernel.diagnostics if diagnostic.is_error}
    if errors:
        return errors == {PythonCode.NEEDS_SIGNATURE}
    return any(diagnostic.code == PythonCode.SEVERAL_SIGNATURES for diagnostic in kernel.diagnostics)


class UntypedKernel(Kernel):
    """A kernel that is translated once for each list of argument types that it is launched with."""

    def __init__(self, name: str, specialize: Callable[[str, tuple[Type, ...]], Kernel]) -> None:
        from translator.frontend.python.arguments import type_of

        super().__init__(name)
        self._type_of = type_of
        self._specialize = specialize
        self._by_types: dict[tuple[Type, ...], TypedKernel] = {}
        self._by_layout: dict[object, TypedKernel] = {}

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...]) -> None:
        self.specialized(arguments).launch(grid, block, arguments)

    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        try:
            # A dtype and a rank decide an array's type, and are much quicker to look up.
            layout = tuple(
                [(each.dtype, each.ndim) if hasattr(each, "ndim") else self._type_of(each) for each in arguments]
            )
            if kernel := self._by_layout.get(layout):
                return kernel
            types = tuple([self._type_of(argument) for argument in arguments])
        except (TypeError, AttributeError) as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        if types not in self._by_types:
            self._by_types[types] = self._specialize(self.name, types).specialized(arguments)
        return self._by_layout.setdefault(layout, self._by_types[types])
