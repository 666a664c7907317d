"""Builds the migrated project: its .csproj, our CUDAfy library, the compiled kernels and a report."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.sax.saxutils import escape

from translator import pipeline
from translator.frontend.csharp.msbuild import globs
from translator.ir.depth import with_deep_stack
from translator.ir.source import Span
from translator.run.backends.dotnet import support
from translator.support import templating, writing
from translator.support.authorship import is_foreign, refuse_to_replace_foreign
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order
from translator.support.errors import RunError
from translator.support.options import Options
from translator.tools.migrate import program, references
from translator.tools.migrate.coverage import Coverage
from translator.tools.migrate.sources import UserFile
from translator.tools.migrate.stored import kernel_sources
from translator.tools.package.catalog import Catalog
from translator.tools.package.kernels import build_units
from translator.tools.package.nupkg import target_files

REPORT = "report.md"

_REPORT_OPENING = re.compile(rb"# Migration of .*\s+`dotnet \w+` in this folder builds")
_MISSING_EVERYWHERE = (MigrateCode.UNCOVERED_CALL, MigrateCode.OUTSIDE_REFERENCE)


class Migration:
    """Works out the whole project before `write` saves any of it. Raises TranslationError if no kernel translates."""

    def __init__(self, path: Path, folder: Path, options: Options, *, overwrite: bool = False) -> None:
        self.folder = folder
        self.program = program.read_user_program(path, options.defines)
        self._check_folder(overwrite)
        options = replace(options, optimize=True, defines=self.program.symbols)
        kernels = pipeline.read(self.program.paths, options)
        self.units = build_units(kernels, options)
        self._options, self.is_strict = options, False
        if not self.units:
            raise TranslationError(*pipeline.all_diagnostics(kernels))
        self.catalog = with_deep_stack(Catalog)(kernels, self.units)
        self.references = references.read_references([project for project, _ in self.program.projects])
        self._support = support.support_sources("host")
        self.coverage = Coverage(self.program, self.references, list(self._support.values()))
        self.left_out = self.coverage.dispensable(*_MISSING_EVERYWHERE)
        self.left_out_off_windows = self.coverage.dispensable(*_MISSING_EVERYWHERE, MigrateCode.WINDOWS_ONLY)

        found = [item for items in self.coverage.findings.values() for item in items]
        notes = [self._left_out_note(file) for file in self.left_out_off_windows]
        self.findings = in_source_order([*kernels.diagnostics, *self.references.diagnostics, *found, *notes])
        """All that the report says about host code."""
        self.kernel_diagnostics = self.catalog.diagnostics

    def write(self) -> None:
        # Among the user's sources, only a hidden folder keeps our C# files from being taken for theirs.
        library = ".cudafy" if _lies_in(self.folder, self.program.folder) else "Cudafy"
        files = {f"{library}/{name}": text for name, text in (self._support | target_files()).items()}
        files[f"{library}/Kernels.cs"] = self.catalog.csharp({})
        for unit in self.units:
            files |= {f"kernels/{unit.stem}.cu": unit.translation.cuda, f"kernels/{unit.stem}.ptx": unit.ptx}
        for name, template in {
            f"{self.program.name}.csproj": "Program.csproj",
            "Directory.Build.props": "Directory.Build.props",
            f"{library}/Cs2cu.Cudafy.csproj": "Library.csproj",
            f"{library}/Kernels.targets": "Kernels.targets",
            f"{library}/Imports.cs": "Imports.cs",
            REPORT: REPORT,
        }.items():
            files[name] = self._render(template, library, self.folder)
        contents = {self.folder / name: text.encode() for name, text in files.items()}
        unmarked = self._earlier_unmarked_files(self.folder / library)
        advice = "move it, and keep any build settings in Extra.props, or name another folder"
        refuse_to_replace_foreign({path: data for path, data in contents.items() if path not in unmarked}, advice)
        writing.write_files(contents)

    def _earlier_unmarked_files(self, library: Path) -> set[Path]:
        """The files of an earlier migration that do not say who wrote them: the report, and what its library lists."""
        report, project = self.folder / REPORT, library / "Cs2cu.Cudafy.csproj"
        found = {report} if report.is_file() and _REPORT_OPENING.search(report.read_bytes()) else set()
        if project.is_file() and not is_foreign(project, b""):
            text = project.read_text(encoding="utf-8", errors="replace")
            found |= {library / name for name in re.findall(r'<Compile Include="([^"]+\.cs)"', text)}
            found |= {self.folder / unquote(name) for name in re.findall(r'"\.\./(kernels/[^"]+\.ptx)"', text)}
        return found

    def _render(self, template: str, library: str, home: Path) -> str:
        return templating.render(
            f"migrate/{template}.j2",
            migration=self,
            program=self.program,
            catalog=self.catalog,
            library=library,
            support=list(self._support),
            shared="",
            options=self._options,
            include_folders=list(map(Path, self._options.include_folders)),
            kernel_sources=kernel_sources(self.catalog, self.program.files),
            msbuild=_for_msbuild,
            markdown=_for_markdown,
            linked=lambda path: _for_msbuild(_relative(path, home)),
            shown=lambda path: _relative(Path(path), self.program.folder),
        )

    def _check_folder(self, overwrite: bool) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise RunError(f"{self.folder} is a file; name a folder for the new project")
        inputs = [*self.program.paths, *(file.path for file in self.program.files)]
        if own := next((path for path in inputs if _lies_in(path, self.folder)), None):
            raise RunError(f"{self.folder} holds the program's own {own.name or 'files'}; name another folder")
        if not overwrite and self.folder.exists() and any(self.folder.iterdir()):
            raise RunError(f"{self.folder} is not empty; add --force to replace what migrate writes there")

    def _left_out_note(self, file: UserFile) -> Diagnostic:
        where = "" if file in self.left_out else " except on Windows"
        message = f"nothing else uses this file, so it is left out{where}"
        return MigrateCode.LEFT_OUT.at(Span(file.source, 0, 0), message)


def _lies_in(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _relative(path: Path, folder: Path) -> str:
    """Returns the path relative to the folder, or absolute if Windows has them on different drives."""
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _for_msbuild(text: str) -> str:
    return escape(globs.escaped(text), {'"': "&quot;"})


def _for_markdown(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
