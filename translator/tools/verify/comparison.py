"""Runs a kernel and each of its tuned variants on each case, and compares their results with the reference's."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from translator.interpreter.faults import KernelFault
from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import Diagnostic
from translator.support.errors import LaunchError
from translator.tools.verify.builds import Builds, Tuned
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import Mismatch, compare, differs, leaves
from translator.tools.verify.infer.large import LargeInputs
from translator.tools.verify.infer.search import Search
from translator.tools.verify.report import KernelReport, Status
from translator.tools.verify.runs import Interpreter, Outcome
from translator.tools.verify.subjects import Subject
from translator.tools.verify.tolerance import Judgement, Tolerance

FUSING_RTOL = 1e-4
"""Fusing that changes a result by more than this gets a warning."""

_SHOWN_MISMATCHES = 5


class Failure(Exception):
    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics


class Comparison:
    """Writes its findings in `report`. `references` builds the .NET reference, and is None for the interpreter."""

    def __init__(
        self,
        subject: Subject,
        report: KernelReport,
        builds: Builds,
        references: Builds | None,
        rtol: float | None,
        backend: str,
    ) -> None:
        assert subject.kernel.function
        self._subject, self._kernel, self._report = subject, subject.kernel.function, report
        self._builds, self._references, self._rtol, self._backend = builds, references, rtol, backend
        self._remarks: dict[str, None] = {}
        self._warnings: dict[tuple[str, str], Diagnostic] = {}
        self._large_tolerances: list[tuple[Case, Tolerance]] = []
        """Variants mostly share their large inputs, which the interpreter then need not run again."""

    def run(self, interpreter: Interpreter, outcomes: list[Outcome], searches: Iterable[Search]) -> None:
        """With no `outcomes`, the cases' expected values are all there is to compare with.

        `searches` give larger inputs for the variants. Each is asked for only while some variant has need of it.
        """
        report, tuned = self._report, self._builds.tuned(self._subject)
        report.variants = dict.fromkeys([tuned.symbol, *tuned.variants], 0)
        for number, case in enumerate([outcome.case for outcome in outcomes] or self._subject.cases):
            report.culprit, tolerance = case, None
            if outcomes:
                expected = outcomes[number].results
                if self._references:
                    expected = self._references.run(self._subject, case).results
                self._check_expectation(case, expected, "the reference")
                tolerance = Tolerance(interpreter, outcomes[number], expected, self._rtol)
            else:
                expected = case.expected(self._kernel)
            skipped: dict[str, Any] = {}
            ran = [self._check(case, each, tolerance, skipped) for each in (None, *range(len(tuned.variants)))]
            if self._changes_something(case, expected, skipped):
                report.cases.append(case)
                for symbol in set(ran):
                    report.variants[symbol] += 1
        if report.cases and tuned.variants:
            self._check_large(interpreter, tuned, searches)
        report.builds = ["plain", "tuned"] if any(map(report.variants.get, tuned.variants)) else ["plain"]
        report.remarks += self._remarks
        report.diagnostics += self._warnings.values()
        if report.cases:
            report.status, report.culprit = Status.VERIFIED, None
        else:
            problem = "wrote nothing that can be compared" if self._warnings else "wrote nothing, or changed nothing"
            help = "give inputs that it changes in a case file"
            report.diagnostics.append(VerifyCode.NOTHING_COMPARED.at(report.span, f"{report.name} {problem}", help))

    def _check(self, case: Case, variant: int | None, tolerance: Tolerance | None, skipped: dict[str, Any]) -> str:
        """Checks one launch, and returns the symbol that ran. Adds the elements that it left out to `skipped`."""
        results, symbol = self._builds.run(self._subject, case, variant)
        is_plain = symbol == next(iter(self._report.variants))
        label = f"the plain kernel on {self._backend}" if is_plain else f"the tuned kernel on {self._backend}"
        note = "" if is_plain else f", in {symbol}"
        if tolerance:
            judgement = tolerance.judge(results)
            if judgement.mismatches and self._may_fuse:
                judgement = self._judge_unfused(case, tolerance, results, variant)
            self._fail_on(judgement.mismatches, VerifyCode.MISMATCH, f"{label} differs from the reference", note)
            self._note(judgement)
            skipped |= judgement.skipped
        self._check_expectation(case, results, label, note)
        return symbol

    @property
    def _may_fuse(self) -> bool:
        return self._backend == "gpu" and not self._subject.options.strict_float

    def _check_large(self, interpreter: Interpreter, tuned: Tuned, searches: Iterable[Search]) -> None:
        counts = self._report.variants
        # Inferred inputs are small, so each variant gets larger ones too. The user's own cases are taken as they are.
        wanted = [symbol for symbol in tuned.variants if not (self._subject.cases and counts[symbol])]
        for search in searches if wanted else ():
            large = LargeInputs(search, tuned.paths)
            for number, (symbol, variant) in enumerate(tuned.variants.items()):
                for case in large.cases(variant) if symbol in wanted else ():
                    self._report.culprit = case
                    counts[symbol] += self._check_against_plain(interpreter, case, number, symbol)
            if not (wanted := [symbol for symbol in wanted if not counts[symbol]]):
                return

    def _check_against_plain(self, interpreter: Interpreter, case: Case, variant: int, symbol: str) -> bool:
        """Returns whether the variant ran and was checked. The slow interpreter only settles a difference."""
        with suppress(LaunchError):
            for strict_float in (False, True) if self._may_fuse else (False,):
                plain = self._builds.run(self._subject, case, strict_float=strict_float).results
                results, ran = self._builds.run(self._subject, case, variant, strict_float=strict_float)
                if ran != symbol or not compare(plain, results):
                    return ran == symbol and self._changes_something(case, plain, {})
        tolerance = next((found for each, found in self._large_tolerances if each == case), None)
        if not tolerance:
            try:
                outcome = interpreter.run(case)
            except KernelFault:
                return False  # The blocks that inference sampled did not show that this input is unsafe.
            tolerance = Tolerance(interpreter, outcome, outcome.results, self._rtol)
            self._large_tolerances.append((case, tolerance))
        return self._check(case, variant, tolerance, {}) == symbol

    def _judge_unfused(self, case: Case, tolerance: Tolerance, fused: dict[str, Any], variant: int | None) -> Judgement:
        """No tolerance is both sound and tight for fused multiply-add, so the same code is judged without it."""
        strict = self._builds.run(self._subject, case, variant, strict_float=True).results
        judgement = tolerance.judge(strict)
        self._remarks["compared with --strict-float, since fused multiply-add changes some results"] = None
        for mismatch in compare(strict, fused, FUSING_RTOL):
            if mismatch.array not in (*judgement.unordered, *judgement.skipped) and not judgement.mismatches:
                message = (
                    f"with fused multiply-add {mismatch.element} is {mismatch.actual!s}, and without it "
                    f"{mismatch.expected!s} ({mismatch.count} of {mismatch.size} differ noticeably)"
                )
                help = "translate with --strict-float to keep the source's rounding"
                self._warn(VerifyCode.FUSING, mismatch.array, message, help)
        return judgement

    def _note(self, judgement: Judgement) -> None:
        if judgement.inexact:
            reason = f"rtol {self._rtol}" if self._rtol else "the error of maths functions or of atomic sums"
            self._remarks[f"some values differ, but within {reason}"] = None
        for name in judgement.unordered:
            self._remarks[f"{name} was compared in sorted order, since atomics decide its order"] = None
        for name, flags in judgement.skipped.items():
            message = f"{int(flags.sum())} of {flags.size} values of {name} depend on the order of atomics"
            self._remarks[f"not all of {name} was compared"] = None
            self._warn(VerifyCode.ORDER_DEPENDENT, name, f"{message}, and were not compared")

    def _warn(self, code: VerifyCode, array: str, message: str, help: str = "") -> None:
        self._warnings.setdefault((code, array), code.at(self._report.span, message, help))

    def _check_expectation(self, case: Case, results: dict[str, Any], label: str, note: str = "") -> None:
        if case.expect is not None:
            rtol = (case.rtol or 0) if self._rtol is None else self._rtol
            mismatches = compare(case.expected(self._kernel), results, rtol)
            self._fail_on(mismatches, VerifyCode.UNEXPECTED, f"{label} differs from what {case.path} expects", note)

    def _fail_on(self, mismatches: list[Mismatch], code: VerifyCode, problem: str, note: str) -> None:
        if mismatches:
            self._report.mismatches = mismatches
            shown = mismatches[:_SHOWN_MISMATCHES]
            raise Failure([code.at(self._report.span, f"{problem}: {mismatch}{note}") for mismatch in shown])

    def _changes_something(self, case: Case, expected: dict[str, Any], skipped: dict[str, Any]) -> bool:
        before = leaves(case.arguments(self._kernel))
        return any(
            name not in before
            or before[name].shape != after.shape
            or (differs(before[name], after) & ~skipped.get(name, np.False_)).any()
            for name, after in leaves(expected).items()
        )
