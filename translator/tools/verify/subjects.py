"""Pairs each kernel with its cases."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from translator import pipeline
from translator.frontend.program import KernelOutcome, Program
from translator.ir.types import ArrayType, Type
from translator.run.loading import is_untyped
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.names import ends_with_name
from translator.support.options import Options
from translator.tools.verify.cases import Case, read_cases


class Subject(NamedTuple):
    """A kernel to verify or time, with its cases. If there are none, its inputs are inferred."""

    kernel: KernelOutcome
    program: Program
    options: Options
    cases: list[Case]


def written_name(kernel: KernelOutcome) -> str:
    """Returns the qualified name that the author wrote. Unlike the unique name, it does not depend on other files."""
    return f"{kernel.scope}.{kernel.span.text.lstrip('@')}".lstrip(".")


def find_subjects(
    paths: pipeline.Paths, options: Options, case_file: Path | None, *, uses_files: bool
) -> tuple[list[Subject], list[Diagnostic]]:
    """Returns the subjects, and the diagnostics that belong to no kernel. `uses_files` looks beside each source."""
    program = pipeline.read(paths, options)
    cases: dict[KernelOutcome, list[Case]] = {kernel: [] for kernel in program.kernels}
    if case_file:
        given = read_cases(case_file)
        _assign(given, program.kernels, cases, options)
        cases = {kernel: found for kernel, found in cases.items() if found}
        if program.kernels and not cases:
            raise given[0].error(f"no case is for {' or '.join(kernel.name for kernel in program.kernels)}")
    elif uses_files:
        for source in dict.fromkeys(kernel.span.source.path for kernel in program.kernels):
            if (beside := Path(source).with_suffix(".json")).is_file():
                kernels = [kernel for kernel in program.kernels if kernel.span.source.path == source]
                _assign(_cases_beside(beside), kernels, cases, options)
    subjects: list[Subject] = []
    for kernel, found in cases.items():
        if is_untyped(kernel) and found:
            subjects += _typed(kernel, options, found)
        else:
            subjects.append(Subject(kernel, program, options, found))
    return subjects, program.diagnostics


def _cases_beside(path: Path) -> list[Case]:
    try:
        return read_cases(path)
    except TranslationError as error:
        help = "a .json file with the name of a source is taken for its case file; rename it if it is not one"
        raise TranslationError(*(replace(item, help=help) for item in error.diagnostics)) from None


def _assign(
    cases: list[Case], kernels: list[KernelOutcome], assigned: dict[KernelOutcome, list[Case]], options: Options
) -> None:
    for case in cases:
        named = [kernel for kernel in kernels if kernel.name == case.kernel]
        named = named or [kernel for kernel in kernels if ends_with_name(written_name(kernel), case.kernel)]
        if len(named) > 1:
            raise case.error(f"this could be {' or '.join(written_name(kernel) for kernel in named)}; say which")
        if named:
            assigned[named[0]].append(case)
        elif kernels and not options.kernels and not options.classes:
            raise case.error(f"there is no such kernel; choose from {', '.join(kernel.name for kernel in kernels)}")


def _typed(kernel: KernelOutcome, options: Options, cases: list[Case]) -> Iterator[Subject]:
    """Translates a Python kernel with no signature once for each list of types in its cases."""
    groups: dict[tuple[Type, ...], list[Case]] = {}
    for case in cases:
        groups.setdefault(_types(case), []).append(case)
    for types, group in groups.items():
        typed = replace(options, kernels=(kernel.span.text,), classes=(), signatures={kernel.span.text: types})
        program = pipeline.read([kernel.span.source.path], typed)
        yield Subject(program.kernels[0], program, typed, group)


def _types(case: Case) -> tuple[Type, ...]:
    from translator.frontend.python.arguments import type_of_dtype

    try:
        elements = [(type_of_dtype(dtype), rank) for dtype, rank in case.argument_types()]
    except TypeError as error:
        raise case.error(str(error)) from None
    return tuple(ArrayType(element, rank) if rank else element for element, rank in elements)
