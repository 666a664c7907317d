"""Generates the C# that a build adds to an assembly: its kernels' code, launch plans and typed launch methods."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from translator.frontend.program import HostSignature, KernelOutcome, Program
from translator.ir.plan import fields_of
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.run.backends.dotnet.signature import signature_of
from translator.run.backends.includes import included_files
from translator.support import templating
from translator.support.codes.csharp import CSharpCode
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, in_source_order
from translator.tools.package.kernels import Unit
from translator.tools.package.plans import VariantText, field_text, variant_text

_HANDLED_BY_THE_HOST = (ProgramCode.KERNEL_RENAMED, CSharpCode.UNSET_CONSTANT_MEMORY)
"""The host uses the author's names, and uploads constant memory."""

_METHODS_OF_OBJECT = frozenset({("Equals", 1), ("GetHashCode", 0), ("GetType", 0), ("ToString", 0)})
"""Each with its number of parameters. Where one of them fits a call, C# looks for no extension method."""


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
    code: CompiledKernel | None = None

    @property
    def refusal(self) -> str:
        error = next(diagnostic for diagnostic in self.outcome.diagnostics if diagnostic.is_error)
        return f"{error.message} ({Path(error.file).name}, line {error.line})"

    @property
    def diagnostics(self) -> list[Diagnostic]:
        signature = self.outcome.host_signature
        if not signature or (self.name, len(signature.parameters)) not in _METHODS_OF_OBJECT:
            return self.outcome.diagnostics
        message = f"`.{self.name}(...)` on a launch calls `object.{self.name}`, and never launches this kernel"
        hidden = ProgramCode.LAUNCH_HIDDEN.at(self.outcome.span, message, "give the kernel another name")
        return [*self.outcome.diagnostics, hidden]


class LaunchMethod(NamedTuple):
    name: str
    number: int
    """Of its kernel."""
    signature: HostSignature


class Catalog:
    """Lists the kernels, and numbers the constants that they use."""

    def __init__(self, program: Program, units: list[Unit]) -> None:
        self.units = units
        self.constants = {symbol: number for number, symbol in enumerate(program.globals)}
        self.entries: list[Entry] = []
        self.included = list(dict.fromkeys(path for unit in units for path in included_files(unit.translation)))
        """The hand-written CUDA that the kernels use."""
        homes = {kernel: unit for unit in units for kernel in unit.translation.module.kernels}
        seen = Counter[tuple[str, str]]()
        for outcome in program.kernels:
            name = outcome.span.text.removeprefix("@")
            entry = Entry(outcome, name, seen[outcome.scope, name])
            seen[outcome.scope, name] += 1
            if kernel := outcome.function:
                entry.code = self._code(kernel, Reach([kernel]).globals, homes[kernel])
            self.entries.append(entry)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        found = [item for entry in self.entries for item in entry.diagnostics]
        found += [item for unit in self.units for item in unit.translation.diagnostics]
        return in_source_order(item for item in found if item.code not in _HANDLED_BY_THE_HOST)

    def csharp(self, libraries: Mapping[str, str]) -> str:
        """`libraries` names the assembly of each source file that belongs to a referenced project."""
        return templating.render(
            "package/Kernels.cs.j2",
            catalog=self,
            libraries=libraries,
            launch_classes=self._launch_classes(),
            signature_of=signature_of,
            literal=json.dumps,  # In ASCII, a JSON string is a C# string too.
        )

    def _launch_classes(self) -> dict[tuple[str, str], list[LaunchMethod]]:
        """The methods, by their namespace and class. Overloads that would get the same parameters get none."""
        found: dict[tuple[str, str, str, tuple[str, ...]], list[LaunchMethod]] = {}
        for number, entry in enumerate(self.entries):
            if signature := entry.outcome.host_signature:
                owner = entry.outcome.scope.removeprefix(signature.namespace).lstrip(".").replace(".", "_")
                types = tuple(type for type, _ in signature.parameters)
                for name in dict.fromkeys([entry.name, entry.name + signature.suffix]):
                    method = LaunchMethod(name, number, signature)
                    found.setdefault((signature.namespace, f"{owner}_Launches", name, types), []).append(method)
        classes: dict[tuple[str, str], list[LaunchMethod]] = {}
        for (namespace, owner, _, _), methods in found.items():
            if len(methods) == 1:
                classes.setdefault((namespace, owner), []).extend(methods)
        return classes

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
