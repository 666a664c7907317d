"""Verifies kernels: first on the reference, which finds their own bugs, and then compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from translator import pipeline
from translator.interpreter.faults import KernelFault
from translator.interpreter.state import Settings
from translator.ir.symbols import Function
from translator.planning.winners import find_winners
from translator.run.backends.base import BackendFactory
from translator.run.loading import backend_factory, choose_backend
from translator.support.codes.faults import FaultCode
from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import TranslationError, in_source_order
from translator.support.errors import ArgumentError, BackendError, LaunchError, NoCompilerError
from translator.support.options import Options
from translator.tools.verify.builds import Builds, translate
from translator.tools.verify.comparison import Comparison, Failure
from translator.tools.verify.data import BadEntry
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import Search
from translator.tools.verify.report import KernelReport, Status
from translator.tools.verify.runs import Interpreter, Outcome
from translator.tools.verify.slips.finder import find_slips
from translator.tools.verify.subjects import Subject, find_subjects, written_name


@dataclass(kw_only=True)
class Request:
    paths: pipeline.Paths
    options: Options
    backend: str = "auto"
    reference: str = "builtin"
    case_file: Path | None = None
    given: Callable[[Function], Given] | None = None
    """Inputs from flags, which replace any case file beside the source."""
    seed: int = 0
    rtol: float | None = None
    settings: Settings = field(default_factory=Settings)
    on_progress: Callable[[str, float], None] = lambda task, share: None


class Verifier:
    """`backend` is never "auto". `diagnostics` are those that belong to no kernel."""

    def __init__(self, request: Request) -> None:
        if request.backend not in ("auto", "gpu", "cpu"):
            raise ArgumentError(f"the back end to verify is auto, gpu or cpu, not {request.backend!r}")
        self._request = request
        self._reference = _reference_factory(request)
        options = replace(request.options, optimize=False)
        self._subjects, self.diagnostics = find_subjects(
            request.paths, options, request.case_file, uses_files=not request.given
        )
        kernels = [each.kernel.function for each in self._subjects if each.kernel.function]
        self.diagnostics = [*self.diagnostics, *find_winners(kernels, options.fast_math)[1]]
        self.backend = choose_backend(request.backend)

    def reports(self) -> Iterator[KernelReport]:
        """Yields a report for each kernel. Those that the interpreter settles come first; the rest share one build."""
        waiting = []
        for number, subject in enumerate(self._subjects):
            kernel = subject.kernel
            report = KernelReport(kernel.name, kernel.span)
            with self._reporting(report):
                if found := self._interpret(subject, report, number):
                    waiting.append((subject, report, *found))
                    continue
            yield self._finished(subject, report)
        subjects = [subject for subject, *_ in waiting]
        builds = Builds(subjects, backend_factory(self.backend)) if waiting else None
        references = Builds(subjects, self._reference) if self._reference else None
        for number, (subject, report, interpreter, outcomes, search) in enumerate(waiting):
            assert builds
            self._request.on_progress(f"{report.name} on {self.backend}", (1 + number / len(waiting)) / 2)
            interpreter.on_progress = lambda share: None
            with self._reporting(report):
                comparison = Comparison(subject, report, builds, references, self._request.rtol, self.backend)
                comparison.run(interpreter, outcomes, self._searches(interpreter, search))
                if search and search.has_a_choice and len(report.cases) == 1:
                    message = f"{report.name} was compared on only one input, which is weak proof"
                    report.diagnostics.append(VerifyCode.ONE_INPUT.at(report.span, message, "give more in a case file"))
            yield self._finished(subject, report)

    def _searches(self, interpreter: Interpreter, first: Search | None) -> Iterator[Search]:
        """The search that gave the inputs, and then a free one, for variants that the user's own inputs rule out."""
        if first:
            yield first
        if not first or first.given != Given():
            free = Search(interpreter, Given(), self._request.seed)
            inference = free.run()
            if free.safe and (not inference.fault or inference.is_avoidable):
                yield free

    def _finished(self, subject: Subject, report: KernelReport) -> KernelReport:
        """A kernel's unique name depends on the files read with it, so a starter case uses the author's."""
        name = written_name(subject.kernel)
        if report.culprit and report.name != subject.kernel.span.text:
            is_overloaded = sum(written_name(kernel) == name for kernel in subject.program.kernels) > 1
            report.culprit = report.culprit if is_overloaded else replace(report.culprit, kernel=name)
        return report

    def _interpret(
        self, subject: Subject, report: KernelReport, number: int
    ) -> tuple[Interpreter, list[Outcome], Search | None] | None:
        """Runs the kernel on the interpreter. Returns the runs to compare with, or None if the report is complete."""
        request, kernel = self._request, subject.kernel.function
        try:
            translation = translate([subject], subject.options)
        except TranslationError as error:
            report.status, report.diagnostics = Status.REFUSED, in_source_order(error.diagnostics)
            return None
        assert kernel
        report.diagnostics += translation.diagnostics
        interpreter = Interpreter(translation, kernel, request.settings)
        task, count = f"{report.name} on the reference", 2 * len(self._subjects)
        interpreter.on_progress = lambda share: request.on_progress(task, (number + share) / count)
        given = request.given(kernel) if request.given else Given()
        search = None if subject.cases else Search(interpreter, given, request.seed)
        outcomes = self._infer(search, report) if search else _run_cases(interpreter, subject, report)
        warnings = {key: item for outcome in reversed(outcomes or ()) for key, item in outcome.trace.warnings.items()}
        report.diagnostics += in_source_order(warnings.values())
        if outcomes:
            report.unreached = interpreter.unreached_lines([outcome.trace for outcome in outcomes])
        return None if outcomes is None else (interpreter, outcomes, search)

    def _infer(self, search: Search, report: KernelReport) -> list[Outcome] | None:
        inference = search.run()
        shown = inference.fault.diagnostics[0].span if inference.fault else None
        report.diagnostics += in_source_order(item for span, item in inference.warnings.items() if span != shown)
        if not inference.fault and not inference.gap:
            return None if _reports_slips(search, report) else inference.outcomes
        diagnostics = list(inference.fault.diagnostics) if inference.fault else []
        if inference.may_break_a_rule:
            diagnostics[0] = replace(diagnostics[0], help=f"if your data can do this too: {diagnostics[0].help}")
        report.diagnostics += diagnostics
        report.culprit = inference.faulty_case
        if inference.is_ragged:
            report.remarks.append("a run on data that fills the launch exactly had no fault")
        if inference.is_certain:
            report.status = Status.FAILED
        elif not inference.fault or inference.fault.code != FaultCode.UNSUPPORTED:
            reason = inference.gap or inference.doubt or "no input was found on which it runs without this fault"
            help = "unless that is a bug in the kernel, give inputs that suit it, with flags or in a case file"
            if inference.may_break_a_rule:
                help = 'give data that keeps your rule in a case file, such as "random": {"kind": "sorted"}'
            report.diagnostics.append(VerifyCode.NO_SAFE_INPUT.at(report.span, f"{report.name}: {reason}", help))
        return None

    @contextmanager
    def _reporting(self, report: KernelReport) -> Iterator[None]:
        """Records an error in this kernel's report, so that the other kernels are still verified."""
        try:
            yield
        except (Failure, KernelFault) as error:
            report.diagnostics += error.diagnostics
            is_shown = getattr(error, "code", None) != FaultCode.UNSUPPORTED
            report.status = Status.FAILED if is_shown else Status.NOT_VERIFIED
        except TranslationError as error:
            report.diagnostics += [item for item in error.diagnostics if item not in report.diagnostics]
        except BadEntry as error:
            report.diagnostics.append(VerifyCode.BAD_CASE.at(report.span, str(error)))
        except NoCompilerError as error:
            message = "the interpreter found no fault, but the CUDA could not be run and compared with it"
            report.diagnostics.append(VerifyCode.RUN_FAILED.at(report.span, message, str(error)))
            report.culprit = None
        except (ArgumentError, BackendError, LaunchError) as error:
            report.diagnostics.append(VerifyCode.RUN_FAILED.at(report.span, str(error)))
            report.status = Status.FAILED if isinstance(error, LaunchError) else Status.NOT_VERIFIED


def _reports_slips(search: Search, report: KernelReport) -> bool:
    slips = find_slips(search) if search.safe else []
    for span, reason, is_often_meant in slips:
        help = "correct the index or its guard; or, if it is meant, give a case file with the results that you expect"
        code = VerifyCode.UNUSUAL_INDEX if is_often_meant else VerifyCode.SLIP
        report.diagnostics.append(code.at(span, f"an index may be wrong: {reason}", help))
    if all(slip.is_often_meant for slip in slips):
        return False
    report.culprit = search.safe[0].outcome.case
    return True


def _run_cases(interpreter: Interpreter, subject: Subject, report: KernelReport) -> list[Outcome]:
    """Runs each case. Returns no runs if the interpreter cannot run the kernel but every case has `expect`."""
    outcomes = []
    for case in subject.cases:
        report.culprit = case
        try:
            outcomes.append(interpreter.run(case))
        except KernelFault as fault:
            if fault.code != FaultCode.UNSUPPORTED or any(each.expect is None for each in subject.cases):
                raise
            report.remarks.append(f"compared only with the expected values: {fault.diagnostics[0].message}")
            return []
    return outcomes


def _reference_factory(request: Request) -> BackendFactory | None:
    if request.reference == "builtin":
        return None
    if request.reference != "dotnet":
        raise ArgumentError(f"the reference is builtin or dotnet, not {request.reference!r}")
    from translator.run.backends.dotnet.backend import DotnetBackend
    from translator.run.backends.dotnet.sdk import why_no_dotnet

    if reason := why_no_dotnet():
        raise BackendError(reason)
    return lambda translation: DotnetBackend(translation, request.paths)
