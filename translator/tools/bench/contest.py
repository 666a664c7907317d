"""Checks and times every candidate of one kernel, and picks the winner that `cs2cu tune` keeps."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from translator import pipeline
from translator.ir.plan import Variant
from translator.pipeline import Translation
from translator.planning import winners
from translator.planning.sizes import Sizes, is_specialised, small_ones
from translator.run.arguments.marshal import Marshaller
from translator.run.specialising import SmallSizes
from translator.run.spills import load_without_spills, spills
from translator.support.errors import LaunchError
from translator.tools.bench.inputs import growing_cases
from translator.tools.bench.rig import Rig
from translator.tools.bench.workload import NO_INPUT, VARIES, Workload, why_not_timed
from translator.tools.verify.builds import translate
from translator.tools.verify.subjects import Subject
from translator.tuning import Preferences

PLAIN = ""
_NOISE = 1.02
"""Times within this ratio count as equal, and then the simpler choice wins."""


class NotTimed(Exception):
    """The message says why."""


@dataclass
class Heat:
    """The results on one case. Times are in seconds, by label."""

    seconds: dict[str, float] = field(default_factory=dict)
    specialised_seconds: dict[str, float] = field(default_factory=dict)
    usual: str = PLAIN
    """What the optimiser's own plan runs."""
    spilling: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Each candidate that failed or gave a wrong result, and how."""
    remark: str = ""

    @property
    def label(self) -> str:
        return _fastest(self.seconds, PLAIN, self.usual)

    @property
    def specialised_label(self) -> str:
        return _fastest({PLAIN: self.seconds[self.label], **self.specialised_seconds}, PLAIN)

    @property
    def best_seconds(self) -> float:
        return self.specialised_seconds.get(self.specialised_label, self.seconds[self.label])


def _fastest(seconds: dict[str, float], *favoured: str) -> str:
    good_enough = min(seconds.values()) * _NOISE
    ties = [label for label in favoured if label in seconds and seconds[label] <= good_enough]
    return ties[0] if ties else min(seconds, key=seconds.__getitem__)


class Contest:
    def __init__(self, subject: Subject, rig: Rig) -> None:
        self._subject, self._rig = subject, rig
        self._plain = translate([subject], replace(subject.options, optimize=False))
        self.kernel = self._plain.module.kernels[0]
        self.identity = winners.identity_of(self.kernel, subject.options.fast_math)

    def run(self) -> Iterator[tuple[Heat, winners.Winner]]:
        """Yields a result for each given case, or one for inferred inputs. Raises NotTimed."""
        everything = self._tuned(Preferences(tries_everything=True))
        if not everything.reports[0].variants and not everything.reports[0].small_sizes:
            raise NotTimed("it has no variants to choose from; translate --explain says why")
        if problem := why_not_timed(self._plain):
            raise NotTimed(problem)
        for work in self._workloads():
            heat = Heat(usual=self._usual_choice(work))
            heat.seconds[PLAIN] = work.seconds(work.launcher(self._plain, self._rig.factory(self._plain)))
            heat.seconds |= self._race(work, everything, (), heat)
            small = SmallSizes(everything.reports[0])
            values = self._values(work, small)
            if sizes := small_ones(small.terms, values):
                specialised = self._tuned(Preferences(sizes, tries_everything=True))
                heat.specialised_seconds = self._race(work, specialised, sizes, heat)
            yield heat, self._winner(work, heat, small.named(values))

    def _tuned(self, preferences: Preferences) -> Translation:
        return pipeline.retune(self._plain, {self.kernel.name: preferences})

    def _workloads(self) -> Iterator[Workload]:
        if self._subject.cases:
            yield from (Workload(self._rig, self._plain, case) for case in self._subject.cases)
            return
        whole, work = translate([self._subject], replace(self._subject.options, optimize=False, soa=())), None
        backend = self._rig.factory(self._plain)
        for case in growing_cases(whole, whole.module.kernels[0]):
            work = Workload(self._rig, self._plain, case)
            if work.is_enough(work.seconds(work.launcher(self._plain, backend))):
                break
        if not work:
            raise NotTimed(NO_INPUT)
        yield work

    def _usual_choice(self, work: Workload) -> str:
        translation, backend = load_without_spills(self._tuned(Preferences()), self._rig.factory)
        work.results(work.launcher(translation, backend))
        [report] = translation.reports
        labels = {variant.function: label for variant, label in zip(report.variants, report.labels, strict=True)}
        return labels.get(backend.last_run or self.kernel, PLAIN)

    def _values(self, work: Workload, small: SmallSizes) -> tuple[int, ...]:
        marshaller = Marshaller(self._rig.factory(self._plain))
        for parameter, value in zip(self.kernel.parameters, work.arguments, strict=True):
            marshaller.add(parameter.type, value, parameter.name, is_written=False)
        return small.values(marshaller.arguments())

    def _race(self, work: Workload, translation: Translation, sizes: Sizes, heat: Heat) -> dict[str, float]:
        """Times each candidate that applies to the launch and is right. With `sizes`, only specialised ones run."""
        [report], seconds = translation.reports, {}
        plain = work.launcher(self._plain, self._rig.factory(self._plain))
        expected = work.results(plain)
        if work.mismatches(expected, work.results(plain)):
            heat.remark = VARIES
        for variant, label in zip(report.variants, report.labels, strict=True):
            if sizes and not is_specialised(variant, sizes):
                continue
            alone = self._with_only(translation, variant)
            backend = self._rig.factory(alone)
            if spills(self.kernel, variant.function, backend.local_bytes):
                heat.spilling.append(label)
                continue
            launch = work.launcher(alone, backend)
            try:
                actual = work.results(launch)
            except LaunchError as error:
                heat.faults.append(f"{label}: {error}")
                continue
            if backend.last_run is not variant.function:
                continue
            if not heat.remark and (mismatches := work.mismatches(expected, actual)):
                heat.faults.append(f"{label}: {mismatches[0]}")
            else:
                seconds[label] = work.seconds(launch)
        return seconds

    def _with_only(self, translation: Translation, variant: Variant) -> Translation:
        """The text stays the same, so it is compiled only once."""
        return replace(translation, module=replace(translation.module, variants={self.kernel: [variant]}))

    def _winner(self, work: Workload, heat: Heat, sizes: dict[str, int]) -> winners.Winner:
        largest = sorted(work.elements.items(), key=lambda item: item[1])[-1:]
        return winners.Winner(
            *self.identity,
            fingerprint=winners.fingerprint_of(self.kernel),
            device=self._rig.name,
            threads=[blocks * size for blocks, size in zip(work.case.grid, work.case.block, strict=True)],
            elements=dict(largest),
            label=heat.label,
            sizes=sizes,
            specialised_label=heat.specialised_label,
        )
