"""Runs the stages of the compiler in order, from source files to CUDA.

`read` runs the front ends, polishes the IR, chooses and names the kernels, and prepares and checks them.
`build` splits arrays of structs, tunes the kernels and prints the .cu file. `translate` does both.
`retune` repeats the last two steps, for a caller that has learned more about the sizes or the GPU.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import ParamSpec, TypeAlias, TypeVar

from translator.cuda.emit import Emitted, emit
from translator.frontend import inputs
from translator.frontend.kernel_names import qualified_name, renaming_note, unique_names
from translator.frontend.program import KernelOutcome, Program
from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.source import Source, whole_file
from translator.ir.symbols import Function, Module
from translator.passes import observer, soa
from translator.passes.fast_math import use_fast_math
from translator.passes.polish import polish
from translator.passes.prepare import prepare
from translator.planning.plans import plan_launches
from translator.planning.winners import Winner, find_winners
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order
from translator.support.errors import ArgumentError, InternalError, RunError
from translator.support.names import ends_with_name
from translator.support.options import Options as Options
from translator.tuning import Preferences
from translator.tuning.tuner import Report

P = ParamSpec("P")
R = TypeVar("R")
Paths: TypeAlias = Sequence[str | PathLike[str]]


@dataclass(eq=False, frozen=True)
class Translation:
    """One .cu file. `cuda`, `kernels` and `diagnostics` are public; the rest is for the back ends."""

    diagnostics: list[Diagnostic]
    """Warnings and notes."""
    module: Module = field(repr=False)
    emitted: Emitted = field(repr=False)
    options: Options = field(repr=False)
    sources: dict[Function, Function] = field(default_factory=dict, repr=False)
    """For each kernel whose parameters `soa` has split, the kernel as its source has it."""
    reports: list[Report] = field(default_factory=list, repr=False)
    """What the optimiser did to each kernel."""
    cuda_folders: list[Path] = field(default_factory=list, repr=False, kw_only=True)
    """The folders of the CUDA files that the projects list."""
    preferences: Mapping[str, Preferences] = field(default_factory=dict, repr=False)
    """What the optimiser was asked for, by kernel name."""
    winners: Mapping[Function, Sequence[Winner]] = field(default_factory=dict, repr=False)
    """What `cs2cu tune` has kept for each kernel."""

    @property
    def cuda(self) -> str:
        return self.emitted.text

    @property
    def kernels(self) -> list[str]:
        """The kernels' names, in source order."""
        return [kernel.name for kernel in self.module.kernels]

    @property
    def include_folders(self) -> list[Path]:
        """Where hand-written CUDA may be: under -I, beside the sources and their projects, or where those list it."""
        if all(name.startswith("<") for name in self.emitted.includes):
            return []
        reach = with_deep_stack(Reach.of)(self.module)
        spans = [item.span for item in reach.functions if item.is_kernel or item.external]
        spans += [struct.span for struct in reach.structs if struct.external]
        folders = dict.fromkeys(Path(span.source.path).resolve().parent for span in spans if not span.source.is_library)
        projects = [next((p for p in (f, *f.parents) if any(p.glob("*.csproj"))), f) for f in folders]
        given = [Path(folder).resolve() for folder in self.options.include_folders]
        return list(dict.fromkeys([*given, *folders, *projects, *(folder.resolve() for folder in self.cuda_folders)]))

    @property
    def included_paths(self) -> list[Path]:
        names = [name.strip('"') for name in self.emitted.includes if not name.startswith("<")]
        return [folder / name for folder in self.include_folders for name in names]


def _stage(function: Callable[P, R]) -> Callable[P, R]:
    """Gives a stage a deep stack to recurse on, and turns an unexpected exception into an InternalError."""
    deep = with_deep_stack(function)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return deep(*args, **kwargs)
        except (TranslationError, RunError, InternalError, OSError, MemoryError):
            raise
        except Exception as crash:
            raise InternalError.from_crash(crash) from crash

    return call


def translate(paths: Paths, options: Options) -> Translation:
    return build(read(paths, options), options)


def read(paths: Paths, options: Options, sources: dict[Path, Source] | None = None) -> Program:
    """Returns the chosen kernels, prepared and uniquely named. Refusals are recorded as diagnostics, and not raised.

    `sources` stand in for files, by resolved path. Python files are added, for a caller that reads them again.
    """
    if not paths or not all(isinstance(path, str | PathLike) for path in paths):
        raise ArgumentError("give one or more files, folders or projects, each as an argument of its own")
    files = [Path(path) for path in paths]
    return read_with(lambda: inputs.read_inputs(files, options, sources), str(files[0]), options)


@_stage
def read_with(front_end: Callable[[], Program], path: str, options: Options) -> Program:
    """As `read`, with any front end. `path` names the input in diagnostics that are about all of it."""
    program = front_end()
    if not program.kernels:
        if not any(diagnostic.is_error for diagnostic in program.diagnostics):
            program.diagnostics += program.near_misses or [_no_kernels(path)]
        return program

    polish([kernel.function for kernel in program.kernels if kernel.function and kernel.needs_polish])
    names = _choose_kernels(program, options)
    _prepare_kernels(program, names)
    functions = [kernel.function for kernel in program.kernels if kernel.function]
    if options.fast_math:
        use_fast_math(functions)
        observer.after_pass("use_fast_math", Module(functions))
    if options.soa and len(functions) == len(program.kernels):
        program.diagnostics += soa.unknown_structs(functions, options.soa, path)
    return program


@_stage
def build(program: Program, options: Options) -> Translation:
    """Tunes and prints a program that `read` gave. Raises TranslationError if it holds an error."""
    diagnostics = all_diagnostics(program)
    raise_errors(diagnostics)
    comments = dict.fromkeys(kernel.file_comment for kernel in program.kernels if kernel.file_comment)
    functions = [kernel.function for kernel in program.kernels if kernel.function]
    sources = {}
    if options.soa:
        split = soa.split_structs(functions, options.soa)
        functions, sources = list(split), {new: old for new, old in split.items() if new is not old}
        observer.after_pass("split_structs", Module(functions))
    module = Module(functions, list(program.globals), comment="\n\n".join(comments))
    reports: list[Report] = []
    winners: dict[Function, list[Winner]] = {}
    if options.optimize:
        winners, ignored = find_winners(functions, options.fast_math)
        reports, stale = plan_launches(module, {}, winners)
        diagnostics += ignored + stale
    emitted = _emit(module, options)
    diagnostics = in_source_order([*diagnostics, *emitted.diagnostics])
    raise_errors(diagnostics)
    return Translation(
        diagnostics, module, emitted, options, sources, reports, winners=winners, cuda_folders=program.cuda_folders
    )


@_stage
def retune(
    translation: Translation, preferences: Mapping[str, Preferences], kernels: Sequence[Function] = ()
) -> Translation:
    """Tunes and prints the same kernels again, or only the given ones."""
    module = replace(translation.module, kernels=list(kernels or translation.module.kernels), variants={})
    reports, _ = plan_launches(module, preferences, translation.winners)
    emitted = _emit(module, translation.options)
    return replace(translation, module=module, emitted=emitted, reports=reports, preferences=preferences)


def _emit(module: Module, options: Options) -> Emitted:
    return emit(module, line_directives=options.line_directives, strict_float=options.strict_float)


def _choose_kernels(program: Program, options: Options) -> dict[KernelOutcome, str]:
    """Keeps the kernels that the options ask for. Returns a unique name for each."""
    if options.classes:
        _choose(program, options.classes, "class", lambda kernel: kernel.scope, lambda kernel: [kernel.scope])
    names = unique_names(program.kernels)
    if options.kernels:
        _choose(program, options.kernels, "kernel", names.__getitem__, lambda k: [names[k], qualified_name(k)])
    return names


def _prepare_kernels(program: Program, names: dict[KernelOutcome, str]) -> None:
    """Prepares and renames the kernels. A kernel that has an error loses its function."""
    polished = {kernel.function for kernel in program.kernels if kernel.function and kernel.needs_polish}
    findings = prepare([kernel.function for kernel in program.kernels if kernel.function], polished)
    for kernel in program.kernels:
        if names[kernel] != kernel.name:
            kernel.diagnostics.append(renaming_note(kernel, names[kernel]))
            kernel.name = names[kernel]
        if kernel.function:
            kernel.function.name = kernel.name
            kernel.diagnostics += findings.get(kernel.function, [])
        if any(diagnostic.is_error for diagnostic in kernel.diagnostics):
            kernel.function = None


def _no_kernels(path: str) -> Diagnostic:
    help = "a kernel is a static void method marked [Cudafy], or a Python function marked @cuda.jit"
    return ProgramCode.NO_KERNELS.at(whole_file(path), "no kernels found", help)


def _choose(
    program: Program,
    wanted: Sequence[str],
    kind: str,
    shown: Callable[[KernelOutcome], str],
    spellings: Callable[[KernelOutcome], list[str]],
) -> None:
    """Keeps the kernels that answer to one of the wanted names."""
    chosen: set[KernelOutcome] = set()
    for name in wanted:
        found = [kernel for kernel in program.kernels if any(ends_with_name(s, name) for s in spellings(kernel))]
        if not found:
            help = f"choose from {', '.join(dict.fromkeys(shown(kernel) for kernel in program.kernels))}"
            path = program.kernels[0].span.source.path
            problem = ProgramCode.UNKNOWN_CHOICE.at(whole_file(path), f"there is no {kind} '{name}'", help)
            raise TranslationError(*program.diagnostics, problem)
        chosen.update(found)
    program.kernels = [kernel for kernel in program.kernels if kernel in chosen]


def all_diagnostics(program: Program) -> list[Diagnostic]:
    return in_source_order([*program.diagnostics, *(item for kernel in program.kernels for item in kernel.diagnostics)])


def raise_errors(diagnostics: list[Diagnostic]) -> None:
    if any(diagnostic.is_error for diagnostic in diagnostics):
        raise TranslationError(*diagnostics)


def split_by_class(program: Program) -> dict[str, Program]:
    """One program for each class, or Python file, by its qualified name."""
    parts: dict[str, Program] = {}
    for kernel in program.kernels:
        name = kernel.scope or Path(kernel.span.source.path).stem
        if name not in parts:
            own_globals = [symbol for symbol in program.globals if symbol.scope == kernel.scope]
            parts[name] = replace(program, kernels=[], globals=own_globals)
        parts[name].kernels.append(kernel)
    return parts


def file_stems(classes: list[str]) -> list[str]:
    """A file name for each class: its short name, or its qualified name if short names clash, ignoring case."""
    short = [name.rpartition(".")[2] for name in classes]
    uses = Counter(name.casefold() for name in short)
    stems, seen = [], Counter[str]()
    for qualified, name in zip(classes, short, strict=True):
        stem = re.sub(r"[^\w.-]+", "_", name if uses[name.casefold()] == 1 else qualified)
        seen[stem.casefold()] += 1
        stems.append(stem if seen[stem.casefold()] == 1 else f"{stem}-{seen[stem.casefold()]}")
    return stems
