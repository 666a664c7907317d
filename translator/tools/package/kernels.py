"""Translates a program's kernels into one .cu file and its PTX for each class, setting aside those that fail."""

from dataclasses import replace
from typing import NamedTuple

from translator import pipeline
from translator.frontend.program import KernelOutcome, Program
from translator.pipeline import Translation
from translator.run.backends import nvrtc
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import TranslationError
from translator.support.errors import BackendError
from translator.support.options import Options


class Unit(NamedTuple):
    stem: str
    translation: Translation
    ptx: str


def build_units(program: Program, options: Options) -> list[Unit]:
    """Builds each class's kernels. One that fails is marked as refused: it gets diagnostics, and no function."""
    if not any(kernel.function for kernel in program.kernels):
        return []
    if reason := nvrtc.why_no_nvrtc():
        raise BackendError(reason)
    parts = pipeline.split_by_class(replace(program, diagnostics=[]))
    stems = pipeline.file_stems(list(parts))
    units = [_build_what_compiles(stem, part, options) for stem, part in zip(stems, parts.values(), strict=True)]
    return [unit for unit in units if unit]


def _build_what_compiles(stem: str, part: Program, options: Options) -> Unit | None:
    def build(kernels: list[KernelOutcome]) -> Unit | None:
        translated = [kernel for kernel in kernels if kernel.function]
        return _build(stem, replace(part, kernels=translated), options) if translated else None

    try:
        return build(part.kernels)
    except TranslationError:
        for kernel in part.kernels:
            try:
                build([kernel])
            except TranslationError as error:
                kernel.function, kernel.diagnostics = None, error.diagnostics
    return build(part.kernels)


def _build(stem: str, part: Program, options: Options) -> Unit:
    def refusal(message: str) -> TranslationError:
        return MigrateCode.NO_PTX.refusal(part.kernels[0].span, message)

    translation = pipeline.build(part, options)
    if translation.emitted.needs_relocatable_code:
        raise refusal("a launch from device code needs CUDA's device runtime library, which the driver does not have")
    try:
        return Unit(stem, translation, nvrtc.compile_ptx(translation))
    except BackendError as error:
        raise refusal(str(error)) from error
