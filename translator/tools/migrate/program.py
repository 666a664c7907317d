"""The user's projects, each with its files and settings. A bare folder stands for one project."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.csharp.msbuild.evaluation import Project, read_project
from translator.frontend.csharp.msbuild.graph import CUDAFY_ASSEMBLY, ProjectGraph, key_of
from translator.frontend.csharp.msbuild.solution import is_solution
from translator.frontend.csharp.project import InputFile, Inputs, find_inputs, units_of
from translator.ir.source import whole_file
from translator.support.codes.inputs import InputCode
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.tools.migrate.sources import UserFile

DEFAULT = ""
"""The configuration that a project chooses when none is named."""

_INDIRECT = "Cs2cuIndirect"
"""The alias of a referenced project whose types the code cannot name, though its kernels may reach them."""

_NOT_IN_AN_ASSEMBLY_NAME = re.compile(r'[\\/:*?"<>|,;=\x00-\x1f]')


class Configuration(NamedTuple):
    """What a project compiles in one configuration."""

    project: Project | None
    graph: ProjectGraph
    inputs: Inputs
    """With the files of the projects that it refers to."""
    paths: list[Path]
    symbols: list[str]
    checks_overflow: bool
    usings: list[str]
    references: dict[str, list[str]]
    """The keys of the projects with code that it refers to, directly or not, each with the reference's aliases."""

    def setting(self, name: str) -> str:
        return unquote(self.project.properties.get(name.lower(), "")) if self.project else ""


@dataclass(frozen=True)
class UserProgram:
    """One project, which stays one assembly. `project` is None for a folder or a file."""

    path: Path
    project: Project | None
    configurations: dict[str, Configuration]
    files: list[UserFile]

    @property
    def key(self) -> str:
        return key_of(self.path)

    @property
    def default(self) -> Configuration:
        return self.configurations[DEFAULT]

    @property
    def folder(self) -> Path:
        absolute = Path(os.path.abspath(self.path))
        return absolute if self.path.is_dir() else absolute.parent

    @property
    def assembly_name(self) -> str:
        if self.project:
            return (
                safe_name(self.project.name)
                if _NOT_IN_AN_ASSEMBLY_NAME.search(self.project.name)
                else self.project.name
            )
        return safe_name(self.folder.name if self.path.is_dir() else self.path.stem)

    @property
    def name(self) -> str:
        """For its new folder and project file."""
        return safe_name(self.assembly_name)

    @property
    def referenced(self) -> list[str]:
        """The keys of the projects that any configuration refers to."""
        return list(dict.fromkeys(key for each in self.configurations.values() for key in each.references))

    def setting(self, name: str) -> str:
        return self.default.setting(name)

    @property
    def output_type(self) -> str:
        return (self.setting("OutputType") or "Library") if self.project else "Exe"

    @property
    def is_library(self) -> bool:
        return self.output_type.lower() == "library"

    @property
    def predates_csharp_14(self) -> bool:
        """In C# 14, `field` in a property silently stops meaning a member of that name."""
        if self.project is None:
            return any(member.name == "field" for file in self.files for _, _, member in file.members())
        version = self.setting("LangVersion").lower()
        is_asked_for = version.startswith(("14", "preview")) or (
            version.startswith("latest") and self.project.is_sdk_style
        )
        return not is_asked_for and "NET10_0_OR_GREATER" not in self.project.symbols

    @property
    def pairs_resources_with_classes(self) -> bool:
        """Whether `Name.resx` is named after the class in `Name.cs` without a `DependentUpon`, as since .NET Core 3."""
        if stated := self.setting("EmbeddedResourceUseDependentUponConvention"):
            return stated.lower() == "true"
        return not {"NETCOREAPP3_0_OR_GREATER", "NETSTANDARD2_1"}.isdisjoint(self.default.symbols)

    def startup_class(self, configuration: str) -> str:
        return "" if self.is_library else self.configurations[configuration].setting("StartupObject")


def read_programs(path: Path, defines: Sequence[str]) -> tuple[list[UserProgram], list[Diagnostic]]:
    """Each project comes after those that it refers to. Also says which were left out. Raises TranslationError."""
    path = _project_in(path) if path.is_dir() else path
    if path.is_file() and path.suffix.lower() != ".csproj" and not is_csharp(path) and not is_solution(path):
        raise _refusal("this is not a C# project", path, "name a .csproj, a solution, or a folder of C# files")
    graph = ProjectGraph([path])
    inputs = find_inputs([path], graph)
    if errors := [diagnostic for diagnostic in inputs.diagnostics if diagnostic.is_error]:
        raise TranslationError(*errors)
    names = {name.lower(): name for _, project in inputs.projects for name in project.configurations}
    # A plain `dotnet build` is called Debug, and must build what the old project built by default.
    graphs = {DEFAULT: graph} | {name: ProjectGraph([path], name) for key, name in names.items() if key != "debug"}
    symbols = re.findall(r"[^;,\s]+", " ".join(defines))
    programs, pending = dict[str, UserProgram](), list(inputs.projects)
    for file, project in pending:
        if project.files and key_of(file) not in programs:
            programs[key_of(file)] = program = _read_program(file, graphs, symbols)
            pending += [found for each in program.configurations.values() for found in each.inputs.projects]
    ordered = sorted(programs.values(), key=lambda program: len(_reached(program, programs)))
    skipped = [item for item in inputs.diagnostics if item.code == InputCode.SKIPPED_FILE]
    return ordered or [_read_program(path, graphs, symbols)], skipped


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).lstrip(".") or "Program"


def _reached(program: UserProgram, programs: Mapping[str, UserProgram]) -> list[str]:
    """The keys of all that must be converted first. Each step of the way may be in another configuration."""
    found = program.referenced
    for key in found:
        found += [other for other in programs[key].referenced if other not in found]
    return found


def _references(path: Path, inputs: Inputs, graph: ProjectGraph) -> dict[str, list[str]]:
    keys = [key_of(file) for file, project in inputs.projects[1:] if project.files]
    return {
        key: graph.aliases(path).get(key) or ([_INDIRECT] if key in inputs.assemblies[key_of(path)].hidden else [])
        for key in keys
    }


def _read_program(path: Path, graphs: Mapping[str, ProjectGraph], defines: list[str]) -> UserProgram:
    project = graphs[DEFAULT].read(path) if path.is_file() and path.suffix.lower() == ".csproj" else None
    configurations = {}
    for name, graph in graphs.items():
        inputs, own = find_inputs([path], graph), graph.read(path) if project else None
        # The front end warns of a file that a project lists and the disk lacks.
        paths = [file.path for file in inputs.files if not file.is_reference and file.path.is_file()]
        symbols = sorted({*defines, *(own.symbols if own else ())})
        checks_overflow = own is not None and own.properties.get("checkforoverflowunderflow", "").lower() == "true"
        usings, references = own.usings if own else [], _references(path, inputs, graph)
        configurations[name] = Configuration(own, graph, inputs, paths, symbols, checks_overflow, usings, references)
    default = configurations[DEFAULT]
    outlines, _ = units_of(Inputs([InputFile(file) for file in default.paths]), default.symbols)
    units = {unit.source.path: unit for unit in outlines}
    files = [UserFile(file, units.get(str(file))) for file in default.paths]
    return UserProgram(path, project, configurations, files)


def _project_in(folder: Path) -> Path:
    """The folder's own project, or else the one program below it, or else the folder itself."""
    files = files_under(folder)
    found = [path for path in files if path.suffix.lower() == ".csproj"]
    found = [path for path in found if not CUDAFY_ASSEMBLY.fullmatch(path.stem) and not _is_generated(path)]
    choices = [path for path in found if path.parent == folder] or found
    if len(choices) > 1:
        choices = [path for path in choices if read_project(path).is_program] or choices
    if len(choices) > 1:
        choices = [*filter(is_solution, files), *choices]
        raise _refusal("this folder holds several projects", folder, f"name one: {', '.join(map(str, choices))}")
    return choices[0] if choices else folder


def _is_generated(project: Path) -> bool:
    return b"Written by cs2cu migrate" in project.read_bytes()


def _refusal(message: str, path: Path, help: str) -> TranslationError:
    return MigrateCode.NOT_ONE_PROJECT.refusal(whole_file(path), message, help)
