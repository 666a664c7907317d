"""Collects what the migrated C# host needs to know about each kernel: its symbol, launch plan and source files."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from translator.frontend.program import KernelOutcome, Program
from translator.ir.plan import fields_of
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.run.backends.dotnet.signature import signature_of
from translator.support.reading import read_bytes
from translator.tools.migrate.kernels import Unit
from translator.tools.migrate.plans import VariantText, field_text, variant_text
from translator.tools.migrate.sources import UserFile


class CompiledKernel(NamedTuple):
    """How to load and call a kernel. `constants` has the number and symbol of each constant that it reads."""

    stem: str
    symbol: str
    layouts: list[str]
    takes_lengths: bool
    constants: list[tuple[int, str]]
    fields: list[str]
    variants: list[VariantText]


@dataclass(slots=True)
class Entry:
    """`name` is the kernel's name as the author wrote it. `outcome.name` may have been changed to make it unique."""

    outcome: KernelOutcome
    name: str
    overload: int
    sources: list[int] = field(default_factory=list)
    code: CompiledKernel | None = None

    @property
    def refusal(self) -> str:
        error = next(diagnostic for diagnostic in self.outcome.diagnostics if diagnostic.is_error)
        return f"{error.message} ({Path(error.file).name}, line {error.line})"


class Catalog:
    """Lists the kernels, and numbers the source files and constants that they use."""

    def __init__(self, program: Program, units: list[Unit], files: list[UserFile]) -> None:
        self.sources: dict[UserFile, int] = {}
        self.constants = {symbol: number for number, symbol in enumerate(program.globals)}
        self.entries: list[Entry] = []
        self._files = {file.source.path: file for file in files}
        homes = {kernel: unit for unit in units for kernel in unit.translation.module.kernels}
        seen = Counter[tuple[str, str]]()
        for outcome in program.kernels:
            name = outcome.span.text.removeprefix("@")
            entry = Entry(outcome, name, seen[outcome.scope, name])
            seen[outcome.scope, name] += 1
            paths = [outcome.span.source.path]
            if kernel := outcome.function:
                reach = Reach([kernel])
                entry.code = self._code(kernel, reach.globals, homes[kernel])
                parts = (reach.functions, reach.structs, reach.enums, reach.constants, reach.globals)
                paths += [item.span.source.path for part in parts for item in part]
            entry.sources = self._source_numbers(paths)
            self.entries.append(entry)

    def _code(self, kernel: Function, globals: list[Global], unit: Unit) -> CompiledKernel:
        symbols, variants = unit.translation.emitted.symbols, unit.translation.module.variants.get(kernel, [])
        settable = [symbol for symbol in globals if symbol.host_writable]
        return CompiledKernel(
            unit.stem,
            symbols[kernel],
            [signature_of(parameter.type) for parameter in kernel.parameters],
            kernel.external is None,
            [(self.constants.setdefault(symbol, len(self.constants)), symbols[symbol]) for symbol in settable],
            [field_text(each, kernel) for each in fields_of(variants)],
            [variant_text(variant, symbols[variant.function]) for variant in variants],
        )

    def _source_numbers(self, paths: list[str]) -> list[int]:
        """Numbers these files, and any whose constants they may use, since a folded constant has lost its origin."""
        files = [self._files[path] for path in dict.fromkeys(paths) if path in self._files]
        for user in files:
            files += [file for file in self._files.values() if file not in files and file.lends_values_to(user)]
        return [self.sources.setdefault(file, len(self.sources)) for file in files]


def hashes_of(file: UserFile) -> list[str]:
    """Hashes the file as MSBuild's GetFileHash does: as it is, and with each kind of line ending."""
    data = read_bytes(file.path)
    bare = data.replace(b"\r\n", b"\n")
    forms = dict.fromkeys([data, bare, bare.replace(b"\n", b"\r\n")])
    return [hashlib.sha256(form).hexdigest().upper() for form in forms]
