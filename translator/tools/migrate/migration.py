"""Writes the migrated folder: the new projects, our CUDAfy library, the stored kernels and a report."""

import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote
from xml.sax.saxutils import escape

from translator import pipeline
from translator.frontend.csharp.msbuild import globs
from translator.frontend.csharp.msbuild.solution import is_solution
from translator.run.backends.dotnet.support import support_sources
from translator.support import templating, writing
from translator.support.authorship import is_foreign, refuse_to_replace_foreign
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order
from translator.support.errors import RunError
from translator.support.options import Options
from translator.tools.migrate.compiler import CONFIGURATION_LIBRARY
from translator.tools.migrate.conversion import Conversion
from translator.tools.migrate.program import UserProgram, read_solution, read_user_program, safe_name
from translator.tools.package.nupkg import target_files

REPORT = "report.md"

_REPORT_OPENING = re.compile(rb"# Migration of .*\s+`dotnet \w+` in this folder builds")


class Migration:
    """Works out every project before `write` saves any. Raises TranslationError if no kernel translates.

    A solution's projects stay apart, each in a folder of its own. A lone project takes in those that it refers to.
    """

    def __init__(
        self, path: Path, folder: Path, options: Options, *, overwrite: bool = False, is_strict: bool = False
    ) -> None:
        self.folder, self.is_strict, self.is_solution = folder, is_strict, is_solution(path)
        self._options = replace(options, optimize=True)
        self.skipped: list[Diagnostic] = []
        """Why a solution's other projects are left out."""
        if self.is_solution:
            programs, self.skipped = read_solution(path, options.defines)
            self.name, self._source_folder = safe_name(path.stem), path.parent
        else:
            programs = [read_user_program(path, options.defines)]
            self.name, self._source_folder = programs[0].name, programs[0].folder
            self._options.defines = programs[0].symbols
        self._check_folder(programs, overwrite)
        self.projects = self._convert(programs)
        if not any(project.units for project in self.projects):
            found = (item for project in self.projects for item in pipeline.all_diagnostics(project.kernels))
            raise TranslationError(*self.skipped, *found)
        with TemporaryDirectory(prefix="cs2cu-") as scratch:
            for project in self.projects:
                project.check_host_code(Path(scratch), drop_unused_packages=len(self.projects) == 1)
        # Among the user's sources, only a hidden folder keeps our C# files from being taken for theirs.
        is_among_sources = any(_lies_in(folder, program.folder) for program in programs)
        self._library = ".cudafy" if is_among_sources else "Cudafy"

    @property
    def kernel_diagnostics(self) -> list[Diagnostic]:
        return in_source_order(item for project in self.projects for item in project.catalog.diagnostics)

    @property
    def findings(self) -> list[Diagnostic]:
        """All that the report says about host code."""
        return [*self.skipped, *(item for project in self.projects for item in project.findings)]

    @property
    def is_runnable(self) -> bool:
        return not self.is_solution and self.projects[0].program.output_type.lower() != "library"

    def write(self) -> None:
        library = self.folder / self._library
        files = {library / name: text for name, text in (support_sources("host") | target_files()).items()}
        templates = {
            self.folder / "Directory.Build.props": "Directory.Build.props",
            library / "Cs2cu.Cudafy.csproj": "Library.csproj",
            self.folder / REPORT: REPORT,
        }
        if self.is_solution:
            templates[self.folder / f"{self.name}.slnx"] = "Solution.slnx"
        files |= {path: self._render(template, path.parent) for path, template in templates.items()}
        for project in self.projects:
            files |= self._files_of(project)
        contents = {path: text.encode() for path, text in files.items()}
        unmarked = self._earlier_unmarked_files(library)
        advice = "move it, and keep any build settings in Extra.props, or name another folder"
        refuse_to_replace_foreign({path: data for path, data in contents.items() if path not in unmarked}, advice)
        writing.write_files(contents)

    def _convert(self, programs: list[UserProgram]) -> list[Conversion]:
        done: dict[Path, Conversion] = {}
        uses = Counter[str]()
        for program in programs:
            uses[program.name.casefold()] += 1
            count = uses[program.name.casefold()]
            own_folder = self.folder / (program.name if count == 1 else f"{program.name}-{count}")
            if missing := [path for path in program.referenced if path not in done]:
                raise RunError(f"{program.paths[0]} refers to {missing[0]}, which has no files or refers back to it")
            referenced = [done[path] for path in program.referenced]
            folder = own_folder if self.is_solution else self.folder
            done[program.paths[0].resolve()] = Conversion(program, folder, self._options, referenced)
        return list(done.values())

    def _files_of(self, project: Conversion) -> dict[Path, str]:
        own = project.folder / self._library
        files = {own / "Kernels.cs": project.stored_kernels, own / "Imports.cs": project.imports}
        for unit in project.units:
            files[project.folder / f"kernels/{unit.stem}.cu"] = unit.translation.cuda
            files[project.folder / f"kernels/{unit.stem}.ptx"] = unit.ptx
        for path, template in (
            (self._file_of(project), "Program.csproj"),
            (own / "Kernels.targets", "Kernels.targets"),
        ):
            files[path] = self._render(template, project.folder, project=project, program=project.program)
        return files

    def _file_of(self, project: Conversion) -> Path:
        return project.folder / f"{project.folder.name if self.is_solution else self.name}.csproj"

    def _earlier_unmarked_files(self, library: Path) -> set[Path]:
        """The files of an earlier migration that do not say who wrote them: the report, and what its library lists."""
        report, project = self.folder / REPORT, library / "Cs2cu.Cudafy.csproj"
        found = {report} if report.is_file() and _REPORT_OPENING.search(report.read_bytes()) else set()
        if project.is_file() and not is_foreign(project, b""):
            text = project.read_text(encoding="utf-8", errors="replace")
            found |= {library / name for name in re.findall(r'<Compile Include="([^"]+\.cs)"', text)}
            found |= {self.folder / unquote(name) for name in re.findall(r'"\.\./([^"]+\.ptx)"', text)}
        return found

    def _render(self, template: str, home: Path, **values: object) -> str:
        """Paths are written relative to `home`."""
        return templating.render(
            f"migrate/{template}.j2",
            migration=self,
            options=self._options,
            library=self._library,
            library_folder=self.folder / self._library,
            configuration_library=CONFIGURATION_LIBRARY,
            support=list(support_sources("host")) if template == "Library.csproj" else [],
            file_of=self._file_of,
            msbuild=_for_msbuild,
            markdown=_for_markdown,
            linked=lambda path: _for_msbuild(_relative(Path(path), home)),
            relative=lambda path: _relative(Path(path), home),
            shown=lambda path: _relative(Path(path), self._source_folder),
            **values,
        )

    def _check_folder(self, programs: list[UserProgram], overwrite: bool) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise RunError(f"{self.folder} is a file; name a folder for the new project")
        inputs = [path for program in programs for path in (*program.paths, *(file.path for file in program.files))]
        if own := next((path for path in inputs if _lies_in(path, self.folder)), None):
            raise RunError(f"{self.folder} holds the program's own {own.name or 'files'}; name another folder")
        if not overwrite and self.folder.exists() and any(self.folder.iterdir()):
            raise RunError(f"{self.folder} is not empty; add --force to replace what migrate writes there")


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
