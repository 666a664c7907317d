"""The user's program: its files and settings, from a .csproj or from a bare folder."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.csharp.msbuild.evaluation import Project, read_project
from translator.frontend.csharp.project import CUDAFY_ASSEMBLY, InputFile, Inputs, find_inputs, units_of
from translator.ir.source import whole_file
from translator.support.codes.inputs import InputCode
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.tools.migrate.sources import UserFile


@dataclass(frozen=True)
class UserProgram:
    """A project and those that it refers to become one assembly, built with the symbols of all."""

    name: str
    folder: Path
    paths: list[Path]
    """What to translate."""
    files: list[UserFile]
    symbols: list[str]
    usings: list[str]
    """The `global using` directives that its projects imply."""
    projects: list[tuple[Path, Project]]
    cuda_files: list[Path]
    referenced: list[Path] = field(default_factory=list)
    """In a solution, where each project stays an assembly of its own: all the projects that this one reaches."""

    def setting(self, name: str) -> str:
        return self.projects[0][1].properties.get(name.lower(), "") if self.projects else ""

    @property
    def output_type(self) -> str:
        return (self.setting("OutputType") or "Library") if self.projects else "Exe"

    @property
    def startup_class(self) -> str:
        """The class whose Main runs. It must be named when a referenced project has a Main too."""
        own = [scope for file in self.files if not file.is_reference for scope in file.entry_classes]
        is_plain = len(own) == 1 and self.output_type.lower() != "library"
        return self.setting("StartupObject") or (own[0] if is_plain else "")


def read_solution(path: Path, defines: Sequence[str]) -> tuple[list[UserProgram], list[Diagnostic]]:
    """Each project comes after those that it refers to. Also says which were left out. Raises TranslationError."""
    inputs = _find_inputs(path)
    programs = []
    for file, project in inputs.projects:
        reached = _find_inputs(file).projects[1:] if project.files else []
        symbols = sorted({*defines, *project.symbols})
        files = _read_files([InputFile(source) for source in dict.fromkeys(project.files)], symbols)
        referenced = [other.resolve() for other, each in reached if each.files]
        folder, name = Path(os.path.abspath(file)).parent, safe_name(project.name)
        own = [(file, project)]
        programs.append(
            UserProgram(name, folder, [file], files, symbols, project.usings, own, project.cuda_files, referenced)
        )
    skipped = [item for item in inputs.diagnostics if item.code == InputCode.SKIPPED_FILE]
    return sorted((each for each in programs if each.files), key=lambda each: len(each.referenced)), skipped


def read_user_program(path: Path, defines: Sequence[str]) -> UserProgram:
    """Raises TranslationError."""
    path = _project_in(path) if path.is_dir() else path
    if path.is_file() and path.suffix.lower() != ".csproj" and not is_csharp(path):
        raise _refusal("this is not a C# project", path, "name a .csproj, a solution, or a folder of C# files")
    inputs = _find_inputs(path)
    paths = [project for project, _ in inputs.projects] or [path]
    symbols = sorted({*defines, *(symbol for file in inputs.files for symbol in file.symbols)})
    files = _read_files(inputs.files, symbols)
    # A referenced project's AssemblyInfo.cs would repeat the attributes of the main one's.
    files = [file for file in files if file.types or not (file.is_reference and "assembly" in file.code)]
    absolute = Path(os.path.abspath(path))
    name = inputs.projects[0][1].name if inputs.projects else absolute.name if path.is_dir() else path.stem
    usings = [line for source in inputs.usings for line in source.text.splitlines()]
    folder = absolute if path.is_dir() else absolute.parent
    return UserProgram(
        safe_name(name), folder, paths, files, symbols, list(dict.fromkeys(usings)), inputs.projects, inputs.cuda_files
    )


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).lstrip(".") or "Program"


def _find_inputs(path: Path) -> Inputs:
    inputs = find_inputs([path])
    if errors := [diagnostic for diagnostic in inputs.diagnostics if diagnostic.is_error]:
        raise TranslationError(*errors)
    return inputs


def _read_files(listed: list[InputFile], symbols: list[str]) -> list[UserFile]:
    # The front end warns of a file that a project lists and the disk lacks.
    present = [file for file in listed if file.path.is_file()]
    units = {unit.source.path: unit for unit in units_of(Inputs(present), symbols)[0]}
    return [UserFile(file.path, units.get(str(file.path)), file.is_reference) for file in present]


def _project_in(folder: Path) -> Path:
    """The folder's own project, or else the one program below it, or else the folder itself."""
    found = [path for path in files_under(folder) if path.suffix.lower() == ".csproj"]
    found = [path for path in found if not CUDAFY_ASSEMBLY.fullmatch(path.stem) and not _is_generated(path)]
    choices = [path for path in found if path.parent == folder] or found
    if len(choices) > 1:
        kinds = {path: read_project(path).properties.get("outputtype", "").lower() for path in choices}
        choices = [path for path in choices if kinds[path] in ("exe", "winexe")] or choices
    if len(choices) > 1:
        raise _refusal("this folder holds several projects", folder, f"name one: {', '.join(map(str, choices))}")
    return choices[0] if choices else folder


def _is_generated(project: Path) -> bool:
    return b"Written by cs2cu migrate" in project.read_bytes()


def _refusal(message: str, path: Path, help: str) -> TranslationError:
    return MigrateCode.NOT_ONE_PROJECT.refusal(whole_file(path), message, help)
