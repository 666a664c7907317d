"""The compiled forms of the kernels under test, each built when it is first needed."""

from dataclasses import replace
from typing import Any, NamedTuple

from translator import pipeline
from translator.ir.plan import Variant, fields_of
from translator.ir.symbols import Function
from translator.pipeline import Translation
from translator.run.backends.base import BackendFactory
from translator.support.diagnostics import TranslationError
from translator.support.errors import BackendError
from translator.support.options import Options
from translator.tools.verify.cases import Case
from translator.tools.verify.conditions import forcing
from translator.tools.verify.runs import run_case
from translator.tools.verify.subjects import Subject


class Run(NamedTuple):
    results: dict[str, Any]
    symbol: str
    """The kernel or variant that ran."""


class Tuned(NamedTuple):
    paths: list[str]
    """What the conditions refer to by number: each parameter, and then each field that is passed apart."""
    symbol: str
    variants: dict[str, Variant]
    """By symbol, in the order of the launch plan."""


def _entry(translation: Translation, subject: Subject) -> Function:
    """The subject's kernel as it is compiled, which `soa` may have given other parameters."""
    return next(kernel for kernel in translation.module.kernels if kernel.name == subject.kernel.name)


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

    def run(self, subject: Subject, case: Case, variant: int | None = None, *, strict_float: bool = False) -> Run:
        """Runs the variant of this number if the case meets its necessary conditions, or else the plain kernel."""
        assert subject.kernel.function
        translation = self.translation(subject, optimize=variant is not None, strict_float=strict_float)
        kernel = _entry(translation, subject)
        if variant is not None:
            translation = forcing(translation, kernel, translation.module.variants[kernel][variant])
        backend = self._factory(translation)
        results = run_case(translation, lambda _: backend, subject.kernel.function, case)
        return Run(results, translation.emitted.symbols[backend.last_run or kernel])

    def tuned(self, subject: Subject) -> Tuned:
        translation = self.translation(subject, optimize=True)
        kernel = _entry(translation, subject)
        symbols = [translation.emitted.symbols[each] for each in translation.module.candidates(kernel)]
        variants = translation.module.variants.get(kernel, ())
        paths = [parameter.name for parameter in kernel.parameters]
        paths += [".".join([paths[each.parameter], *(part.name for part in each.path)]) for each in fields_of(variants)]
        return Tuned(paths, symbols[0], dict(zip(symbols[1:], variants, strict=True)))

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
