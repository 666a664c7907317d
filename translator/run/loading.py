"""Translates source files and loads the result on a back end.

A Python kernel with no signature is *untyped*: it is translated at its first launch, from the arguments' types.
"""

import logging
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from textwrap import dedent

from translator import pipeline
from translator.frontend.program import KernelOutcome, Program
from translator.ir.source import Source
from translator.ir.types import Type
from translator.run.backends.base import BackendFactory
from translator.run.kernel import Kernel
from translator.run.module import LoadedModule
from translator.run.specialising import adapting
from translator.run.untyped import UntypedKernel
from translator.support.codes.python import PythonCode
from translator.support.errors import ArgumentError, NoCompilerError
from translator.support.options import Options
from translator.support.reading import SavedSource

BACKEND_VARIABLE = "CS2CU_BACKEND"
"""Chooses the back end of `cs2cu.cuda`, whose functions have only Numba's parameters."""

_SUFFIXES = {"csharp": ".cs", "python": ".py"}
_TEXT_NAME = "<source>"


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


def loader(backend: str, options: Options) -> tuple[BackendFactory, Options]:
    """What users' kernels are built with. The reference interpreter runs no tuned variant."""
    backend = runnable_backend(backend)
    factory = backend_factory(backend, for_speed=True)
    if options.optimize and choose_backend(backend) == "gpu":
        factory = adapting(factory)
    return factory, replace(options, optimize=False) if backend == "reference" else options


def load_text(text: str, language: str, backend: str, options: Options) -> LoadedModule:
    if language not in _SUFFIXES:
        raise ArgumentError(f"the language is csharp or python, not {language!r}")
    if not isinstance(text, str):
        raise ArgumentError(f"the source must be a str, not {type(text).__name__}; `load` reads a file")
    path = Path(_TEXT_NAME + _SUFFIXES[language])
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = SavedSource(_TEXT_NAME, dedent(text) if language == "python" else text, None)
    return load_paths([path], backend, options, {path.resolve(): source})


def load_paths(
    paths: pipeline.Paths, backend: str, options: Options, texts: dict[Path, Source] | None = None
) -> LoadedModule:
    """`texts` stand in for files, by resolved path."""
    factory, options = loader(backend, options)
    sources = dict(texts or {})
    program = pipeline.read(paths, options, sources)
    absolute_paths = [Path(path).absolute() for path in paths]

    def specialize(name: str, types: tuple[Type, ...]) -> Kernel:
        own = replace(options, kernels=(name,), signatures={name: types})
        typed = pipeline.read(absolute_paths, own, sources)
        refuse_bad_arguments(typed)
        return LoadedModule(pipeline.build(typed, own), factory)[name]

    untyped = {
        each.name: UntypedKernel(
            each.name, each.parameter_names, lambda: module.backend, partial(specialize, each.name)
        )
        for each in program.kernels
        if is_untyped(each)
    }
    program.kernels = [kernel for kernel in program.kernels if kernel.name not in untyped]
    module: LoadedModule = LoadedModule(pipeline.build(program, options), factory, untyped)
    return module


def refuse_bad_arguments(program: Program) -> None:
    """For a program whose signature was made from a launch's arguments, so that a fault in it lies with them."""
    for diagnostic in pipeline.all_diagnostics(program):
        if diagnostic.code == PythonCode.BAD_SIGNATURE:
            raise ArgumentError(diagnostic.message)


def is_untyped(kernel: KernelOutcome) -> bool:
    errors = {diagnostic.code for diagnostic in kernel.diagnostics if diagnostic.is_error}
    if errors:
        return errors == {PythonCode.NEEDS_SIGNATURE}
    return any(diagnostic.code == PythonCode.SEVERAL_SIGNATURES for diagnostic in kernel.diagnostics)
