"""Writes the migrated folder: the new projects, our CUDAfy library, the stored kernels and a report."""

import os
import re
from dataclasses import replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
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
from translator.tools.migrate.conversion import Conversion, check_host_code
from translator.tools.migrate.extra import EXTRA, copy_for_library
from translator.tools.migrate.leftovers import leftovers
from translator.tools.migrate.program import UserProgram, read_programs, safe_name
from translator.tools.package.nupkg import target_files

REPORT = "report.md"

_REPORT_OPENING = re.compile(rb"# Migration of .*\s+`dotnet \w+` in this folder builds")


class Migration:
    """Works out every project before `write` saves any. Raises TranslationError if no kernel translates.

    Projects stay apart. Each has a folder of its own, except that the one that the user named gets the top folder.
    """

    def __init__(
        self, path: Path, folder: Path, options: Options, *, overwrite: bool = False, is_strict: bool = False
    ) -> None:
        self.folder, self.is_strict, self.is_solution = folder, is_strict, is_solution(path)
        self._options = replace(options, optimize=True)
        programs, self.skipped = read_programs(path, options.defines)
        self.name = safe_name(path.stem) if self.is_solution else programs[-1].name
        self._source_folder = path.parent if self.is_solution else programs[-1].folder
        self._check_folder(programs, overwrite)
        self.projects = self._convert(programs)
        if not any(project.translation.units for project in self.projects):
            found = (item for each in self.projects for item in pipeline.all_diagnostics(each.translation.kernels))
            raise TranslationError(*dict.fromkeys([*self.skipped, *found]))
        check_host_code(self.projects, may_drop_packages=not self.is_solution or len(programs) == 1)
        # Among the user's sources, only a hidden folder keeps our C# files from being taken for theirs.
        is_among_sources = any(_lies_in(folder, program.folder) for program in programs)
        self._library = ".cudafy" if is_among_sources else "Cudafy"

    @property
    def kernel_diagnostics(self) -> list[Diagnostic]:
        return in_source_order(item for project in self.projects for item in project.kernel_diagnostics)

    @property
    def findings(self) -> list[Diagnostic]:
        """All that the report says about host code."""
        return [*self.skipped, *(item for project in self.projects for item in self.findings_of(project))]

    def findings_of(self, project: Conversion) -> list[Diagnostic]:
        return [item for item in project.findings if str(item) not in map(str, self.skipped)]

    @property
    def is_runnable(self) -> bool:
        return not self.is_solution and not self.projects[-1].program.is_library

    @property
    def configurations(self) -> list[str]:
        return list(dict.fromkeys(["Debug", "Release", *filter(None, self.projects[0].program.configurations)]))

    @cached_property
    def kernel_files(self) -> dict[tuple[Conversion, str], Path]:
        """Where each unit's .cu and .ptx go, less the suffix. A lone project's folder gets those of its libraries."""
        found: dict[tuple[Conversion, str], Path] = {}
        taken: set[str] = set()
        for project in reversed(self.projects):
            folder = (project.folder if self.is_solution else self.folder) / "kernels"
            for unit in project.translation.units:
                found[project, unit.stem] = _unused(folder / unit.stem, taken)
        return found

    def write(self) -> list[Path]:
        """Returns the files of an earlier migration that are no part of this one. They stay, as they may be edited."""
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
        writing.write_files(contents | self._inherited_settings())
        return leftovers(self.folder, contents, REPORT)

    def _convert(self, programs: list[UserProgram]) -> list[Conversion]:
        done: dict[str, Conversion] = {}
        ours = ("Cudafy",) if self.is_solution else ("Cudafy", "kernels", "bin", "obj")
        taken = {str(self.folder / name).casefold() for name in ours}
        for program in programs:
            if missing := [key for key in program.referenced if key not in done]:
                raise RunError(f"{program.path} refers to {missing[0]}, which refers back to it")
            is_top = not self.is_solution and program is programs[-1]
            folder = self.folder if is_top else _unused(self.folder / program.name, taken)
            referenced = [done[key] for key in program.referenced]
            done[program.key] = Conversion(program, folder, self._options, referenced)
        return list(done.values())

    def _files_of(self, project: Conversion) -> dict[Path, str]:
        own = project.folder / self._library
        files = {own / name: text for text, name in project.stored_files.items()}
        files |= {own / file: project.imports(name) for name, file in project.imports_files.items()}
        for unit in project.translation.units:
            stem = self.kernel_files[project, unit.stem]
            files |= {Path(f"{stem}.cu"): unit.translation.cuda, Path(f"{stem}.ptx"): unit.ptx}
        for path, template in (
            (self._file_of(project), "Program.csproj"),
            (own / "Kernels.targets", "Kernels.targets"),
        ):
            files[path] = self._render(template, project.folder, project=project, program=project.program)
        return files

    def _file_of(self, project: Conversion) -> Path:
        return project.folder / f"{self.name if project.folder == self.folder else project.folder.name}.csproj"

    def _inherited_settings(self) -> dict[Path, bytes]:
        """An Extra.props beside the top project may date from when that project held its libraries' code too."""
        new = [each.folder for each in self.projects if each.folder != self.folder and not each.folder.exists()]
        if self.is_solution or not new or not (self.folder / EXTRA).is_file():
            return {}
        return dict.fromkeys((folder / EXTRA for folder in new), copy_for_library(self.folder / EXTRA))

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
        inputs = [path for program in programs for path in (program.path, *(file.path for file in program.files))]
        if own := next((path for path in inputs if _lies_in(path, self.folder)), None):
            raise RunError(f"{self.folder} holds the program's own {own.name or 'files'}; name another folder")
        if not overwrite and self.folder.exists() and any(self.folder.iterdir()):
            raise RunError(f"{self.folder} is not empty; add --force to replace what migrate writes there")


def _unused(path: Path, taken: set[str]) -> Path:
    """Numbers the path if another has its name in any case, and adds the result to `taken`."""
    choices = chain([path], (Path(f"{path}-{number}") for number in count(2)))
    chosen = next(each for each in choices if str(each).casefold() not in taken)
    taken.add(str(chosen).casefold())
    return chosen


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
