"""Checks a kernel's tuned results against its plain ones, and times both. The tuned kernel is what `load` would run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from translator.run.specialising import adapting
from translator.tools.bench.inputs import growing_cases
from translator.tools.bench.rig import Rig
from translator.tools.bench.workload import NO_INPUT, VARIES, Workload, why_not_timed
from translator.tools.verify.builds import translate
from translator.tools.verify.cases import Case
from translator.tools.verify.subjects import Subject


@dataclass
class Timing:
    """The result of timing one case. If `problem` is set, nothing was timed."""

    kernel: str
    case: Case | None = None
    problem: str = ""
    remark: str = ""
    variant: str = ""
    plain_seconds: float = 0
    tuned_seconds: float = 0
    traffic: int = 0
    """The bytes of the arrays that the kernel reads, plus those of the arrays that it writes."""
    footprint: int = 0
    """The bytes of all the arrays that the kernel uses, each counted once."""
    is_enough: bool = False


class Bench:
    def __init__(self, subject: Subject, rig: Rig) -> None:
        self._subject, self._rig = subject, rig
        self._plain = translate([subject], replace(subject.options, optimize=False, soa=()))
        self._tuned = translate([subject], replace(subject.options, optimize=True))
        self.diagnostics = [each for each in self._tuned.diagnostics if each not in self._plain.diagnostics]
        self._plain_backend = rig.factory(self._plain)
        # With `soa`, the tuned kernel is checked against a plain one that takes the same split arguments.
        self._baseline, self._baseline_backend = self._plain, self._plain_backend
        if self._tuned.sources:
            self._baseline = translate([subject], replace(subject.options, optimize=False))
            self._baseline_backend = rig.factory(self._baseline)

    def timings(self) -> Iterator[Timing]:
        """Yields a timing for each given case, or else one timing for inferred inputs."""
        kernel = self._plain.module.kernels[0]
        if problem := why_not_timed(self._plain):
            yield Timing(kernel.name, problem=problem)
        elif self._subject.cases:
            yield from map(self._measure, self._subject.cases)
        else:
            timing = Timing(kernel.name, problem=NO_INPUT)
            for case in growing_cases(self._plain, kernel):
                timing = self._measure(case)
                if timing.problem or timing.is_enough:
                    break
            yield timing

    def _measure(self, case: Case) -> Timing:
        work = Workload(self._rig, self._tuned, case)
        timing = Timing(self._plain.kernels[0], case, traffic=work.traffic, footprint=work.footprint)
        # A new back end for each case, since one specialises to only a few sets of sizes.
        backend = adapting(self._rig.factory)(self._tuned)
        plain, tuned = work.launcher(self._baseline, self._baseline_backend), work.launcher(self._tuned, backend)
        expected = work.results(plain)
        if mismatches := work.mismatches(expected, work.results(tuned)):
            if not work.mismatches(expected, work.results(plain)):
                return replace(timing, problem=f"the tuned result differs: {mismatches[0]}")
            timing.remark = VARIES
        timing.tuned_seconds = work.seconds(tuned)
        timing.variant = backend.last_run.name if backend.last_run else ""
        whole = Workload(self._rig, self._plain, case) if self._tuned.sources else work
        timing.plain_seconds = whole.seconds(whole.launcher(self._plain, self._plain_backend))
        timing.is_enough = work.is_enough(timing.plain_seconds)
        return timing
