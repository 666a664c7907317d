"""The compiled forms of the kernels under test, each built when it is first needed."""

from dataclasses import replace
from typing import Any, NamedTuple

from translator import pipeline
from translator.pipeline import Translation
from translator.run.backends.base import BackendFactory
from translator.support.diagnostics import TranslationError
from translator.support.errors import BackendError
from translator.support.options import Options
from translator.tools.verify.cases import Case
from translator.tools.verify.runs import run_case
from translator.tools.verify.subjects import Subject


class Run(NamedTuple):
    results: dict[str, Any]
    is_tuned: bool
    """Whether a tuned variant ran in place of the plain kernel."""


def translate(subjects: list[Subject], options: Options) -> Translation:
    """Translates kernels of one program into one .cu text."""
    program = replace(subjects[0].program, kernels=[subject.kernel for subject in subjects], diagnostics=[])
    return pipeline.build(program, options)


class Builds:
    """Compiles the kernels of one program together. If that fails, it compiles each alone to find the culprit."""

    def __init__(self, subjects: list[Subject], factory: BackendFactory) -> None:
        self._subjects = subjects
        self._factory = factory
        self._translations: dict[tuple[object, bool, bool], Translation | None] = {}

    def run(self, subject: Subject, case: Case, *, optimize: bool = False, strict_float: bool = False) -> Run:
        kernel = subject.kernel.function
        assert kernel
        translation = self.translation(subject, optimize=optimize, strict_float=strict_float)
        backend = self._factory(translation)
        results = run_case(translation, lambda _: backend, kernel, case)
        return Run(results, getattr(backend, "last_run", kernel) is not kernel)

    def translation(self, subject: Subject, *, optimize: bool, strict_float: bool = False) -> Translation:
        options = replace(subject.options, optimize=optimize, strict_float=strict_float or subject.options.strict_float)
        shared, own = ((owner, optimize, options.strict_float) for owner in (subject.program, subject.kernel))
        if shared not in self._translations:
            try:
                together = translate([each for each in self._subjects if each.program is subject.program], options)
                self._factory(together)
                self._translations[shared] = together
            except (TranslationError, BackendError):
                self._translations[shared] = None
        translation = self._translations[shared] or self._translations.get(own) or translate([subject], options)
        self._translations[own] = translation
        return translation
