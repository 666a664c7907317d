"""Loads paths on a back end. A Python kernel with no signature is translated when its arguments are known."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from translator import pipeline
from translator.diagnostics import TranslationError
from translator.errors import ArgumentError
from translator.ir.types import Type
from translator.options import Options
from translator.program import KernelOutcome
from translator.python.codes import Code
from translator.run.backend import BackendFactory, backend_factory
from translator.run.kernel import Kernel, TypedKernel
from translator.run.module import LoadedModule
from translator.run.shape import Dim3


def load_paths(paths: pipeline.Paths, backend: str, options: Options) -> LoadedModule:
    factory = backend_factory(backend)
    if backend == "reference":
        options = replace(options, optimize=False)
    program = pipeline.read(paths, options)
    untyped = {k.name: UntypedKernel(k.name, paths, options, factory) for k in program.kernels if is_untyped(k)}
    program.kernels = [kernel for kernel in program.kernels if kernel.name not in untyped]
    return LoadedModule(pipeline.build(program, options), factory, untyped)


def is_untyped(kernel: KernelOutcome) -> bool:
    errors = {diagnostic.code for diagnostic in kernel.diagnostics if diagnostic.is_error}
    if errors:
        return errors == {Code.NEEDS_SIGNATURE}
    return any(diagnostic.code == Code.SEVERAL_SIGNATURES for diagnostic in kernel.diagnostics)


class UntypedKernel(Kernel):
    """Has one translation for each list of argument types that it meets."""

    def __init__(self, name: str, paths: pipeline.Paths, options: Options, factory: BackendFactory) -> None:
        from translator.python.arguments import argument_types

        super().__init__(name)
        self._types_of = argument_types
        self._paths = [Path(path).absolute() for path in paths]
        self._options = options
        self._factory = factory
        self._specialized: dict[tuple[Type, ...], TypedKernel] = {}

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...]) -> None:
        self.specialized(arguments).launch(grid, block, arguments)

    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        try:
            types = self._types_of(arguments)
        except TypeError as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        kernel = self._specialized.get(types)
        if kernel is None:
            module = LoadedModule(self._translate(types), self._factory)
            kernel = self._specialized[types] = module[self.name].specialized(arguments)
        return kernel

    def _translate(self, types: tuple[Type, ...]) -> pipeline.Translation:
        options = replace(self._options, kernels=(self.name,), signatures={self.name: types})
        try:
            return pipeline.translate(self._paths, options)
        except TranslationError as error:
            # This signature was made from the arguments, so the fault lies with them.
            if misfit := next((each for each in error.diagnostics if each.code == Code.BAD_SIGNATURE), None):
                raise ArgumentError(misfit.message) from None
            raise
