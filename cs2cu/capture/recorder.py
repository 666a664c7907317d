"""Records each kernel's first launch with each list of types, checks it if asked, and writes the files."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from cs2cu.capture.cases import NoEntryError, entries_for, sharing_pairs
from cs2cu.capture.snapshot import snapshot
from cs2cu.cuda import reduction
from translator.interpreter.faults import KernelFault
from translator.ir.device import Dim3
from translator.run.backends.reference import ReferenceBackend
from translator.run.kernel import TypedKernel
from translator.run.listing import Built, cuda_of
from translator.run.live import LiveKernel
from translator.run.module import LoadedModule
from translator.support.authorship import CAPTURED, npy_bytes, refuse_to_replace_foreign
from translator.support.codes.faults import FaultCode
from translator.support.writing import write_files
from translator.tools.verify.cases import Case, cases_text


@dataclass(eq=False)
class _Record:
    """What is kept of one kernel, until it is recompiled."""

    built: list[Built] = field(default_factory=list)
    cases: list[tuple[Case, dict[str, NDArray[Any]]]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Recorder:
    def __init__(self, folder: Path, *, verify: bool) -> None:
        self.findings: list[str] = []
        self.has_failed = False
        self._folder, self._verify = folder, verify
        self._records: dict[LiveKernel, list[_Record]] = {}
        self._seen: set[TypedKernel] = set()
        self._recording = threading.Lock()

    def before_launch(
        self, kernel: LiveKernel, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int
    ) -> None:
        if kernel.py_func.__module__ == reduction.__name__:  # The program did not write it.
            return
        typed = kernel.specialized(arguments)
        with self._recording:
            if typed in self._seen:
                return
            copies = snapshot(arguments + typed.captured)
            named = dict(zip(kernel.parameter_names, copies, strict=False))
            records = self._records.setdefault(kernel, [])
            if not records or all(each.function is not records[-1].built[0].function for each in kernel.built):
                records.append(_Record())
            record = records[-1]
            record.built += typed.built
            try:
                if typed.names_device_arrays:
                    raise NoEntryError("a case file cannot give the device arrays that it names")
                entries, arrays = entries_for(named, needs_types=not kernel.jitted.signatures)
                case = Case(typed.name, grid, block, entries, about=CAPTURED, shared_bytes=shared_bytes)
                record.cases.append((case, arrays))
                record.remarks += [
                    f"'{first}' and '{second}' shared memory, but the case gives each its own"
                    for first, second in sharing_pairs(named)
                ]
            except NoEntryError as error:
                record.remarks.append(str(error))
            if self._verify:
                record.remarks.append(self._check(typed, (grid, block, 0, shared_bytes), copies))
            self._seen.add(typed)

    def write(self, shown: Path) -> list[str]:
        """Returns a line about each kernel, with the folder spelled as `shown`."""
        files: dict[str, bytes] = {}
        stems, lines = dict[str, str](), []
        for kernel, record in [(kernel, each) for kernel, records in self._records.items() for each in records]:
            cuda = cuda_of(record.built)
            # A factory makes the same kernel again and again.
            if cuda not in stems:
                stem = stems[cuda] = _unused(
                    record.built[0].function.name, {each.casefold() for each in stems.values()}
                )
                files |= {f"{stem}.cu": cuda.encode(), **_case_files(stem, record)}
                kept = f"{shown / stem}.cu" + (f" and {stem}.json" if record.cases else "")
                lines.append("; ".join([f"{kernel.name}: {kept}", *dict.fromkeys(record.remarks)]))
        contents = {self._folder / name: data for name, data in files.items()}
        refuse_to_replace_foreign(contents, "move it, or choose another folder with -o")
        write_files(contents)
        return lines

    def _check(self, kernel: TypedKernel, configuration: tuple[Any, ...], arguments: tuple[Any, ...]) -> str:
        backend = ReferenceBackend(kernel.translation, is_quiet=True)
        try:
            LoadedModule(kernel.translation, lambda _: backend)[kernel.name][configuration](*arguments)
        except KernelFault as fault:
            self.findings.append(str(fault))
            if fault.code == FaultCode.UNSUPPORTED:
                return "not checked"
            self.has_failed = True
            return "faulty"
        self.findings += map(str, backend.trace.warnings.values())
        return "no fault found"


def _unused(name: str, taken: set[str]) -> str:
    stem, count = name, 1
    while stem.casefold() in taken:
        count += 1
        stem = f"{name}_{count}"
    return stem


def _case_files(stem: str, record: _Record) -> dict[str, bytes]:
    files, cases = {}, []
    for number, (case, arrays) in enumerate(record.cases, 1):
        entries = []
        # A position, since parameters such as `a` and `A` would be one name to some file systems.
        for position, entry in enumerate(case.args, 1):
            if entry["name"] in arrays:
                entry = {**entry, "file": f"{stem}.{number}.{position}.npy"}
                files[entry["file"]] = npy_bytes(arrays[entry["name"]])
            entries.append(entry)
        cases.append(replace(case, args=entries))
    return {f"{stem}.json": cases_text(cases).encode(), **files} if cases else {}
