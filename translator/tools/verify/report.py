"""The result of verifying one kernel, as data and as the text that the command prints."""

from dataclasses import dataclass, field
from enum import StrEnum

from translator.ir.source import Span
from translator.support.diagnostics import Diagnostic
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import Mismatch


class Status(StrEnum):
    VERIFIED = "verified"
    FAILED = "failed"
    """The kernel has a bug, or its compiled form gives other results."""
    NOT_VERIFIED = "not verified"
    """The kernel was shown to be neither right nor wrong."""
    REFUSED = "refused"
    """It does not translate."""


@dataclass
class KernelReport:
    name: str
    span: Span
    status: Status = Status.NOT_VERIFIED
    diagnostics: list[Diagnostic] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    """The cases that were run to the end and compared."""
    builds: list[str] = field(default_factory=list)
    """`plain`, and `tuned` if a tuned variant ran."""
    variants: dict[str, int] = field(default_factory=dict)
    """The number of launches that were checked, by symbol: first the plain kernel, and then each tuned variant."""
    remarks: list[str] = field(default_factory=list)
    """Each way in which the comparison was less than exact."""
    mismatches: list[Mismatch] = field(default_factory=list)
    unreached: dict[str, list[int]] = field(default_factory=dict)
    """By file, the lines that no input reached."""
    culprit: Case | None = None
    """The case on which it failed, or else a guess from which to start a case file."""

    def __str__(self) -> str:
        lines = [f"{self.status:<12}  {self.name}{self._summary()}"]
        if self.culprit and self.status is not Status.VERIFIED:
            lines.append(f"  inputs: {describe(self.culprit)}")
        lines += [f"  {remark}" for remark in self.remarks]
        if self.status is Status.VERIFIED and self._not_run:
            lines.append(f"  not run, since no input was found that meets the conditions: {', '.join(self._not_run)}")
        lines += [f"  not reached: {path}:{_ranges(numbers)}" for path, numbers in self.unreached.items()]
        return "\n".join(lines)

    @property
    def _not_run(self) -> list[str]:
        return [symbol for symbol, count in self.variants.items() if not count]

    def _summary(self) -> str:
        if self.status is not Status.VERIFIED:
            messages = [diagnostic.message for diagnostic in self.diagnostics if diagnostic.is_error]
            return ": " + messages[0].removeprefix(f"{self.name}: ") if messages else ""
        source = f" from {self.cases[0].path}" if self.cases[0].path else ""
        runs = f"{len(self.cases)} {'inputs' if len(self.cases) > 1 else 'input'}{source}"
        builds, tuned = " and ".join(self.builds), len(self.variants) - 1
        if self._not_run:
            builds = f"plain and {tuned - len(self._not_run)} of {tuned} tuned"
        return f": {runs}, {builds}{'' if self.remarks else ', exact'}"


def describe(case: Case) -> str:
    """The launch and its sizes, in a line."""
    parts = [f"grid {_sides(case.grid)}", f"block {_sides(case.block)}"]
    parts += [f"{case.shared_bytes} shared bytes"] if case.shared_bytes else []
    for entry in (*case.args, *case.constants):
        if "shape" in entry:
            parts.append(f"{entry['name']}{entry['shape'] if isinstance(entry['shape'], list) else [entry['shape']]}")
        elif not isinstance(value := entry.get("value", entry.get("file", [])), list | dict):
            parts.append(f"{entry['name']}={value}")
    return ", ".join(parts) + (f" ({case.path})" if case.path else "")


def _sides(sizes: tuple[int, ...]) -> str:
    return "x".join(str(size) for size in sizes[: 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1])


def _ranges(numbers: list[int]) -> str:
    present = set(numbers)
    starts = [number for number in numbers if number - 1 not in present]
    ends = [number for number in numbers if number + 1 not in present]
    return ",".join(str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True))
