"""One new project: its translated kernels, what it carries over, and what is known about its host code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from translator.frontend.csharp.assemblies import ANYONE, friends_in
from translator.ir.source import Span
from translator.run.backends.dotnet.support import support_sources
from translator.support import templating
from translator.support.codes.migrate import MigrateCode
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, in_source_order
from translator.support.options import Options
from translator.tools.migrate.carried import COPIED, LinkedFile
from translator.tools.migrate.compiler import Verdict, compile_program
from translator.tools.migrate.conditions import Selection, grouped
from translator.tools.migrate.coverage import Coverage
from translator.tools.migrate.extra import EXTRA
from translator.tools.migrate.program import DEFAULT, UserProgram
from translator.tools.migrate.references import not_carried_over, read_references
from translator.tools.migrate.sources import UserFile
from translator.tools.migrate.stored import WatchedFiles, translate_each_configuration

NEEDS_WINDOWS = "it needs Windows' libraries"

_MISSING_EVERYWHERE = (MigrateCode.UNCOVERED_CALL, MigrateCode.OUTSIDE_REFERENCE)
_MISSING_HERE = (*_MISSING_EVERYWHERE, MigrateCode.WINDOWS_ONLY)


class Conversion:
    """`folder` is where it will be written. `referenced` are the new projects that it reaches in any configuration."""

    def __init__(self, program: UserProgram, folder: Path, options: Options, referenced: Sequence[Conversion]) -> None:
        self.program, self.folder, self.referenced = program, folder, referenced
        self.translations = translate_each_configuration(program, options)
        self.translation = self.translations[DEFAULT]
        self.watched = WatchedFiles(self.translations.values())
        self.references_in = read_references(program)
        self.references = self.references_in[DEFAULT]
        self.verdict = Verdict()
        self._aliases: dict[str, str] = {}

    @property
    def stored_files(self) -> dict[str, str]:
        """A file name for each different text that the translations have."""
        texts = dict.fromkeys(each.code for each in self.translations.values())
        return {text: f"Kernels-{number}.cs" if number > 1 else "Kernels.cs" for number, text in enumerate(texts, 1)}

    @property
    def kernel_diagnostics(self) -> list[Diagnostic]:
        """Those of every configuration."""
        found = [item for each in self.translations.values() for item in each.catalog.diagnostics]
        return in_source_order({str(item): item for item in found}.values())

    @property
    def copies_files(self) -> bool:
        """Whether its output folder gets data files, its own or a library's."""
        every = [each for other in self._with_referenced for each in other.references_in.values()]
        return any(file.kind == COPIED for each in every for file in each.files)

    @property
    def uses_wpf(self) -> bool:
        return any(each.uses_wpf for each in self.references_in.values())

    @property
    def libraries(self) -> dict[Selection, list[Path]]:
        return grouped({name: list(each.libraries.values()) for name, each in self.references_in.items()})

    @property
    def linked_files(self) -> dict[Selection, list[LinkedFile]]:
        return grouped({name: each.files for name, each in self.references_in.items()})

    @property
    def packages(self) -> dict[Selection, list[tuple[str, str]]]:
        """Their names and versions."""
        every = {name: each.packages.values() for name, each in self.references_in.items()}
        return grouped({name: [(each.name, each.version) for each in listed] for name, listed in every.items()})

    @property
    def named_files(self) -> dict[Selection, list[tuple[str, Path]]]:
        return grouped({name: list(each.named_files.items()) for name, each in self.references_in.items()})

    @property
    def startup_classes(self) -> dict[Selection, list[str]]:
        return grouped({name: [self.program.startup_class(name)] for name in self.program.configurations})

    @property
    def unknown_sections(self) -> dict[Selection, list[tuple[str, ...]]]:
        return grouped({name: [tuple(each.unknown_sections)] for name, each in self.references_in.items()})

    @property
    def needs_windows(self) -> bool:
        is_own_need = self.coverage.needs_windows or self.uses_wpf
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
        told = {str(item) for other in self.referenced for item in other.translation.kernels.diagnostics}
        general = [item for item in self.translation.kernels.diagnostics if str(item) not in told]
        general = [item for item in general if item.code != ProgramCode.NO_KERNELS]
        notes = [self._left_out_note(file) for file in self.left_out_off_windows]
        carrying = [item for each in self.references_in.values() for item in each.diagnostics]
        return in_source_order([*general, *carrying, *guesses, *notes, *self.verdict.errors])

    @property
    def imports_files(self) -> dict[str, str]:
        """The name of each configuration's file of `global using` directives. Those that agree share one."""
        every = [each.usings for each in self.program.configurations.values()]
        numbers = {name: every.index(each.usings) + 1 for name, each in self.program.configurations.items()}
        return {name: f"Imports-{number}.cs" if number > 1 else "Imports.cs" for name, number in numbers.items()}

    def projects_in(self, configuration: str) -> list[tuple[Conversion, list[str]]]:
        """The projects that it refers to in this configuration, each with the reference's aliases."""
        aliases = self.program.configurations[configuration].references
        return [(other, aliases[other.program.key]) for other in self.referenced if other.program.key in aliases]

    def imports(self, configuration: str) -> str:
        project = self.program.project
        # The new projects are not signed, so a friend that is named with its key must be named again without.
        signed = [file.source.text for file in self.program.files if "PublicKey" in file.source.text]
        friends = {*(project.friends if project else ()), *(name for text in signed for name in friends_in(text))}
        return templating.render(
            "migrate/Imports.cs.j2",
            usings=self.program.configurations[configuration].usings,
            aliases=self._aliases,
            friends=[json.dumps(name) for name in sorted(friends - {ANYONE})],
            missing=self.coverage.missing_namespaces,
            needs_code_pages=self.coverage.needs_code_pages,
        )

    def survey(self, users: Sequence[Conversion]) -> None:
        """Finds the gaps, and the files that can be left out. The projects that use this one are surveyed first."""
        packages = {name: each for other in self._with_referenced for name, each in other.references.packages.items()}
        references = replace(self.references, packages=packages)
        others = [file for other in self.referenced for file in other.program.files]
        self.coverage = Coverage(self.program, references, list(support_sources("host").values()), others)
        anywhere = [file for user in users for file in user.program.files if file not in user.left_out]
        here = [file for user in users for file in user.program.files if file not in user.left_out_off_windows]
        self.left_out: list[UserFile] = self.coverage.dispensable(_MISSING_EVERYWHERE, anywhere)
        self.left_out_off_windows: list[UserFile] = self.coverage.dispensable(_MISSING_HERE, here)

    def compile(self, scratch: Path) -> None:
        """The projects that this one refers to are compiled first."""
        self.verdict = self._ask_compiler(scratch)
        if aliases := self._meanings_of_ambiguous_names():
            self._aliases |= aliases
            self.verdict = self._ask_compiler(scratch)
        if self.verdict.errors and (doubt := self._why_errors_may_be_false()):
            self.verdict = Verdict(doubt=doubt)

    @property
    def _with_referenced(self) -> list[Conversion]:
        return [*self.referenced, self]

    def _ask_compiler(self, scratch: Path) -> Verdict:
        libraries, aliased = list(self.references.libraries.values()), list[tuple[str, Path]]()
        for other, aliases in self.projects_in(DEFAULT):
            if other.verdict.assembly is None:
                outcome = "does not" if other.verdict.errors else "may not"
                return Verdict(doubt=f"it refers to {other.program.name}, which {outcome} compile")
            aliased += [(alias, other.verdict.assembly) for alias in aliases or ["global"]]
        files = [file for file in self.program.files if file not in self.left_out_off_windows]
        generated = {"Imports.cs": self.imports(DEFAULT), "Kernels.cs": self.translation.code}
        return compile_program(self.program, files, generated, libraries, aliased, Path(mkdtemp(dir=scratch)))

    def _meanings_of_ambiguous_names(self) -> dict[str, str]:
        """.NET has gained types such as `Range`. A program that compiled before they came means its own."""
        files = [file for other in self._with_referenced for file in other.program.files]
        declared = {name for file in files for name, _ in file.types}
        meanings: dict[str, set[str]] = {}
        for name, *types in self.verdict.ambiguities:
            meanings.setdefault(name, set()).update(declared.intersection(types))
        return {name: types.pop() for name, types in meanings.items() if len(types) == 1}

    def _why_errors_may_be_false(self) -> str:
        kept = [items for file, items in self.coverage.findings.items() if file not in self.left_out_off_windows]
        if self.references.uses_wpf or any(item.code == MigrateCode.WINDOWS_ONLY for items in kept for item in items):
            return NEEDS_WINDOWS
        if any(other.references.packages for other in self._with_referenced):
            return "it needs NuGet packages"
        has_extra = any((folder / EXTRA).exists() for folder in (self.folder, self.folder.parent))
        return "Extra.props may add what it needs" if has_extra else ""

    def _left_out_note(self, file: UserFile) -> Diagnostic:
        where = "" if file in self.left_out else " except on Windows"
        message = f"nothing else uses this file, so it is left out{where}"
        return MigrateCode.LEFT_OUT.at(Span(file.source, 0, 0), message)


def check_host_code(projects: Sequence[Conversion], *, may_drop_packages: bool) -> None:
    """The compiler sees no package. If all the code compiles even so, a lone program does without them.

    It sees only the default configuration, so packages that depend on the configuration are never dropped.
    """
    listed = {project: project.references.packages for project in projects}
    is_uniform = not any(selection.names for project in projects for selection in project.packages)
    if may_drop_packages and is_uniform and any(listed.values()):
        for project in projects:
            project.references.packages = {}
        _check(projects)
        if all(project.verdict.assembly for project in projects):
            for project, packages in listed.items():
                project.references.diagnostics += [not_carried_over(each.name, each.span) for each in packages.values()]
                for references in project.references_in.values():
                    references.packages = {}
            return
        for project, packages in listed.items():
            project.references.packages = packages
    _check(projects)


def _check(projects: Sequence[Conversion]) -> None:
    for project in reversed(projects):
        project.survey([user for user in projects if project in user.referenced])
    with TemporaryDirectory(prefix="cs2cu-") as scratch:
        for project in projects:
            project.compile(Path(scratch))
