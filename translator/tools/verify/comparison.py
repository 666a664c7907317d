"""Runs one kernel's plain and tuned builds on each case, and compares their results with the reference's."""

from typing import Any

import numpy as np

from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import Diagnostic
from translator.tools.verify.builds import Builds
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import Mismatch, compare, differs, leaves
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

    def run(self, interpreter: Interpreter, outcomes: list[Outcome]) -> None:
        """With no `outcomes`, the cases' expected values are all there is to compare with."""
        report, has_compared = self._report, False
        for number, case in enumerate([outcome.case for outcome in outcomes] or self._subject.cases):
            report.culprit = case
            if outcomes:
                expected = outcomes[number].results
                if self._references:
                    expected = self._references.run(self._subject, case).results
                self._check_expectation(case, expected, "the reference")
                skipped = self._check_builds(case, Tolerance(interpreter, outcomes[number], expected, self._rtol))
            else:
                expected, skipped = case.expected(self._kernel), self._check_builds(case, None)
            if self._changes_something(case, expected, skipped):
                report.cases.append(case)
                has_compared = True
        report.remarks += self._remarks
        report.diagnostics += self._warnings.values()
        if has_compared:
            report.status, report.culprit = Status.VERIFIED, None
        else:
            problem = "wrote nothing that can be compared" if self._warnings else "wrote nothing, or changed nothing"
            help = "give inputs that it changes in a case file"
            report.diagnostics.append(VerifyCode.NOTHING_COMPARED.at(report.span, f"{report.name} {problem}", help))

    def _check_builds(self, case: Case, tolerance: Tolerance | None) -> dict[str, Any]:
        """Checks the plain and the tuned build on one case. Returns the elements that could not be compared."""
        skipped: dict[str, Any] = {}
        for build in ("plain", "tuned"):
            optimize = build == "tuned"
            if optimize and not self._has_variants():
                break
            results, is_tuned = self._builds.run(self._subject, case, optimize=optimize)
            label = f"the {build} kernel on {self._backend}"
            if tolerance:
                judgement = tolerance.judge(results)
                if judgement.mismatches and self._backend == "gpu" and not self._subject.options.strict_float:
                    judgement = self._judge_unfused(case, tolerance, results, optimize=optimize)
                self._fail_on(judgement.mismatches, VerifyCode.MISMATCH, f"{label} differs from the reference")
                self._note(judgement)
                skipped |= judgement.skipped
            self._check_expectation(case, results, label)
            if is_tuned == optimize and build not in self._report.builds:
                self._report.builds.append(build)
        return skipped

    def _has_variants(self) -> bool:
        return bool(self._builds.translation(self._subject, optimize=True).module.variants.get(self._kernel))

    def _judge_unfused(self, case: Case, tolerance: Tolerance, fused: dict[str, Any], *, optimize: bool) -> Judgement:
        """No tolerance is both sound and tight for fused multiply-add, so the same code is judged without it."""
        strict = self._builds.run(self._subject, case, optimize=optimize, strict_float=True).results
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
            reason = f"rtol {self._rtol}" if self._rtol else "the error of maths functions and of atomic sums"
            self._remarks[f"some values differ, but within {reason}"] = None
        for name in judgement.unordered:
            self._remarks[f"{name} was compared in sorted order, since atomics decide its order"] = None
        for name, flags in judgement.skipped.items():
            message = f"{int(flags.sum())} of {flags.size} values of {name} depend on the order of atomics"
            self._remarks[f"not all of {name} was compared"] = None
            self._warn(VerifyCode.ORDER_DEPENDENT, name, f"{message}, and were not compared")

    def _warn(self, code: VerifyCode, array: str, message: str, help: str = "") -> None:
        self._warnings.setdefault((code, array), code.at(self._report.span, message, help))

    def _check_expectation(self, case: Case, results: dict[str, Any], label: str) -> None:
        if case.expect is not None:
            rtol = (case.rtol or 0) if self._rtol is None else self._rtol
            mismatches = compare(case.expected(self._kernel), results, rtol)
            self._fail_on(mismatches, VerifyCode.UNEXPECTED, f"{label} differs from what {case.path} expects")

    def _fail_on(self, mismatches: list[Mismatch], code: VerifyCode, problem: str) -> None:
        if mismatches:
            self._report.mismatches = mismatches
            shown = mismatches[:_SHOWN_MISMATCHES]
            raise Failure([code.at(self._report.span, f"{problem}: {mismatch}") for mismatch in shown])

    def _changes_something(self, case: Case, expected: dict[str, Any], skipped: dict[str, Any]) -> bool:
        before = leaves(case.arguments(self._kernel))
        return any(
            name not in before
            or before[name].shape != after.shape
            or (differs(before[name], after) & ~skipped.get(name, np.False_)).any()
            for name, after in leaves(expected).items()
        )
