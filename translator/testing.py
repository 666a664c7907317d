"""`cs2cu verify` and `cs2cu golden` as assertions, for pytest or any other test runner."""

from os import PathLike
from pathlib import Path
from typing import Any

from translator.support.diagnostics import TranslationError
from translator.support.options import Options
from translator.tools.golden import compare_paths
from translator.tools.verify.report import KernelReport, Status
from translator.tools.verify.verifier import Request, Verifier

__all__ = ["assert_golden", "assert_verified", "verify"]


def verify(
    *paths: str | PathLike[str],
    case: str | PathLike[str] | None = None,
    backend: str = "auto",
    reference: str = "builtin",
    seed: int = 0,
    rtol: float | None = None,
    **options: Any,
) -> list[KernelReport]:
    """One report for each kernel, with its `name`, `status`, `diagnostics`, `mismatches` and `unreached` lines.

    `options` are those of `translator.translate`. Raises TranslationError for an error that belongs to no kernel.
    """
    verifier = Verifier(
        Request(
            paths=paths,
            options=Options(**options),
            case_file=None if case is None else Path(case),
            backend=backend,
            reference=reference,
            seed=seed,
            rtol=rtol,
        )
    )
    if any(diagnostic.is_error for diagnostic in verifier.diagnostics):
        raise TranslationError(*verifier.diagnostics)
    return sorted(verifier.reports(), key=lambda report: (report.span.source.path, report.span.start))


def assert_verified(*paths: str | PathLike[str], **choices: Any) -> list[KernelReport]:
    """As `verify`, but raises AssertionError unless there are kernels and every one is verified."""
    __tracebackhide__ = True
    reports = verify(*paths, **choices)
    problems = [
        str(part)
        for report in reports
        if report.status is not Status.VERIFIED
        for part in (report, *report.diagnostics)
    ]
    if problems or not reports:
        raise AssertionError("\n".join(problems) or "no kernel was verified")
    return reports


def assert_golden(*paths: str | PathLike[str], update: bool = False, **options: Any) -> None:
    """Raises AssertionError, with a diff, unless each source translates to the NAME.cu beside it."""
    __tracebackhide__ = True
    if not paths:
        raise AssertionError("no source was given")
    problems = []
    for result in compare_paths([Path(path) for path in paths], Options(**options), update=update):
        if isinstance(result, TranslationError):
            problems.append(str(result))
        elif result.refusal:
            problems.append(result.refusal)
        elif not result.passed:
            problems.append(f"{result.golden} is {result.status}; update=True rewrites it\n{result.diff}")
    if problems:
        raise AssertionError("\n".join(problems))
