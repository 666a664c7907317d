"""One new project: its translated kernels, what it carries over, and what is known about its host code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from translator import pipeline
from translator.ir.depth import with_deep_stack
from translator.ir.source import Span
from translator.run.backends.dotnet.support import support_sources
from translator.support import templating
from translator.support.codes.migrate import MigrateCode
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, in_source_order
from translator.support.options import Options
from translator.tools.migrate.compiler import Verdict, compile_program
from translator.tools.migrate.coverage import Coverage
from translator.tools.migrate.program import UserProgram
from translator.tools.migrate.references import not_carried_over, read_references
from translator.tools.migrate.sources import UserFile
from translator.tools.migrate.stored import kernel_sources
from translator.tools.package.catalog import Catalog
from translator.tools.package.kernels import build_units

_MISSING_EVERYWHERE = (MigrateCode.UNCOVERED_CALL, MigrateCode.OUTSIDE_REFERENCE)
_MISSING_HERE = (*_MISSING_EVERYWHERE, MigrateCode.WINDOWS_ONLY)


class Conversion:
    """`folder` is where it will be written. `referenced` are all the other new projects that it reaches."""

    def __init__(
        self, program: UserProgram, folder: Path, options: Options, referenced: Sequence[Conversion] = ()
    ) -> None:
        self.program, self.folder, self.referenced = program, folder, referenced
        self.kernels = pipeline.read(program.paths, options)
        self.units = build_units(self.kernels, options)
        self.catalog = with_deep_stack(Catalog)(self.kernels, self.units)
        self.references = read_references(program.projects)
        self._others = [file for other in referenced for file in other.program.files]
        self.kernel_sources = kernel_sources(self.kernels, self.catalog, [*program.files, *self._others])
        libraries = {file.source.path: other.program.name for other in referenced for file in other.program.files}
        for file in program.files:
            libraries.pop(file.source.path, None)
        self.stored_kernels = self.catalog.csharp(libraries)
        self.verdict = Verdict()

    def check_host_code(self, scratch: Path, *, drop_unused_packages: bool) -> None:
        """The compiler sees no package. If the code compiles even so, a lone program does without them."""
        packages, self.references.packages = self.references.packages, {}
        if drop_unused_packages or not packages:
            self._survey()
            self.verdict = self._compile(scratch)
        if self.verdict.assembly:
            self.references.diagnostics += [not_carried_over(each.name, each.span) for each in packages.values()]
        elif packages:
            self.references.packages = packages
            self._survey()
            self.verdict = self._compile(scratch) if not drop_unused_packages else self.verdict
        if self.verdict.errors and (doubt := self._why_errors_may_be_false()):
            self.verdict = Verdict(doubt=doubt)

    @property
    def needs_windows(self) -> bool:
        is_own_need = self.coverage.needs_windows or self.references.uses_wpf
        return is_own_need or any(other.needs_windows for other in self.referenced)

    @property
    def findings(self) -> list[Diagnostic]:
        """All that the report says about host code. Where the compiler is content, our guesses are dropped."""
        guesses = [
            item
            for file, items in self.coverage.findings.items()
            for item in items
            if not (self.verdict.assembly and item.code in _MISSING_HERE) or file in self.left_out_off_windows
        ]
        general = [item for item in self.kernels.diagnostics if item.code != ProgramCode.NO_KERNELS]
        notes = [self._left_out_note(file) for file in self.left_out_off_windows]
        return in_source_order([*general, *self.references.diagnostics, *guesses, *notes, *self.verdict.errors])

    @property
    def imports(self) -> str:
        friends = [json.dumps(name) for name in self.references.friends]
        missing = self.coverage.missing_namespaces
        return templating.render("migrate/Imports.cs.j2", usings=self.program.usings, friends=friends, missing=missing)

    @property
    def _with_referenced(self) -> list[Conversion]:
        return [*self.referenced, self]

    def _survey(self) -> None:
        packages = {name: each for other in self._with_referenced for name, each in other.references.packages.items()}
        references = replace(self.references, packages=packages)
        self.coverage = Coverage(self.program, references, list(support_sources("host").values()), self._others)
        self.left_out = self.coverage.dispensable(*_MISSING_EVERYWHERE)
        self.left_out_off_windows = self.coverage.dispensable(*_MISSING_HERE)

    def _compile(self, scratch: Path) -> Verdict:
        assemblies = [other.verdict.assembly for other in self.referenced]
        if None in assemblies:
            return Verdict(doubt="a project that it refers to could not be compiled")
        files = [file for file in self.program.files if file not in self.left_out_off_windows]
        generated = {"Imports.cs": self.imports, "Kernels.cs": self.stored_kernels}
        libraries = [*self.references.libraries, *filter(None, assemblies)]
        return compile_program(self.program, files, generated, libraries, Path(mkdtemp(dir=scratch)))

    def _why_errors_may_be_false(self) -> str:
        kept = [items for file, items in self.coverage.findings.items() if file not in self.left_out_off_windows]
        if self.references.uses_wpf or any(item.code == MigrateCode.WINDOWS_ONLY for items in kept for item in items):
            return "it needs Windows' libraries"
        if any(other.references.packages for other in self._with_referenced):
            return "it needs NuGet packages"
        return "Extra.props may add what it needs" if (self.folder / "Extra.props").exists() else ""

    def _left_out_note(self, file: UserFile) -> Diagnostic:
        where = "" if file in self.left_out else " except on Windows"
        message = f"nothing else uses this file, so it is left out{where}"
        return MigrateCode.LEFT_OUT.at(Span(file.source, 0, 0), message)
