"""Expands the files, folders and projects that a user names into C# files, and reads the outline of each."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from translator.frontend.csharp.assemblies import Assembly, keep_apart
from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.csharp.msbuild import listing, solution
from translator.frontend.csharp.msbuild.evaluation import Project
from translator.frontend.csharp.msbuild.graph import ProjectGraph, key_of
from translator.frontend.csharp.syntax.nodes import CompilationUnit
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.frontend.csharp.syntax.preprocessor import MARK
from translator.ir.source import Source, Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.reading import SavedSource, read_bytes, read_source


class InputFile(NamedTuple):
    path: Path
    symbols: frozenset[str] = frozenset()
    """The conditional compilation symbols that the file's project defines."""
    is_named: bool = False
    """The user named this file itself, and not its folder or project."""
    is_reference: bool = False
    """It belongs to a project that a named one refers to."""
    project: str | None = None
    """The project that compiles it, as a key of `Inputs.assemblies`."""


@dataclass(eq=False, slots=True)
class Inputs:
    """The input files, in the order named. `usings` holds the `global using` directives of the projects.

    A file is listed once for each project that compiles it, since it may mean something else in each.
    `assemblies` has an entry for the real path of each project, or for the name of each one in a build's listing.
    """

    files: list[InputFile] = field(default_factory=list)
    projects: list[tuple[Path, Project]] = field(default_factory=list)
    cuda_files: list[Path] = field(default_factory=list)
    usings: dict[str, Source] = field(default_factory=dict)
    assemblies: dict[str, Assembly] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def libraries(self) -> dict[str, str]:
        """The name of the assembly of each file that only a referenced project compiles, by the file's path."""
        own = {file.path for file in self.files if not file.is_reference}
        others = [file for file in self.files if file.path not in own]
        return {str(file.path): self.assemblies[file.project].name for file in others if file.project}


def find_inputs(paths: Sequence[Path], graph: ProjectGraph | None = None) -> Inputs:
    """Each path is a C# file, a folder, a .csproj, a solution, or the listing that a build writes.

    `graph` reads the projects. Without it, they are read in their default configuration.
    """
    inputs, graph = Inputs(), graph or ProjectGraph(paths)
    for path in paths:
        try:
            if os.path.isdir(path):
                _add_folder(inputs, path)
            elif path.suffix.lower() == ".csproj":
                _add_project(inputs, path, graph)
            elif solution.is_solution(path):
                _add_solution(inputs, path, graph)
            elif path.suffix == listing.SUFFIX:
                _add_listing(inputs, listing.Listing(path))
            else:
                inputs.files.append(InputFile(path, is_named=True))
        except TranslationError as error:
            inputs.diagnostics += error.diagnostics
    inputs.files = _without_repeats(inputs.files)
    inputs.projects = list({key_of(path): (path, project) for path, project in inputs.projects}.values())
    inputs.diagnostics = _each_once(inputs.diagnostics)
    return inputs


def units_of(
    inputs: Inputs, defines: Sequence[str], texts: dict[Path, Source] | None = None
) -> tuple[list[CompilationUnit], list[Diagnostic]]:
    """Reads the outline of each file. A file that cannot be read gives a diagnostic and does not stop the others."""
    defined = frozenset(re.findall(r"[^;,\s]+", " ".join(defines)))
    units, diagnostics = [], list(inputs.diagnostics)
    unused_texts = dict(texts or {})
    for file in inputs.files:
        try:
            given = unused_texts.pop(file.path.resolve(), None) if unused_texts else None
            source = given if isinstance(given, SavedSource) else read_source(file.path)
            unit = parse_outline(source, file.symbols | defined)
        except TranslationError as error:
            diagnostics += error.diagnostics if _is_needed(file) else [_skipped(cause) for cause in error.diagnostics]
        else:
            unit.is_reference, unit.project = file.is_reference, file.project
            units.append(unit)
            diagnostics += unit.errors + _guessed_characters(source)
    for project, directives in inputs.usings.items():
        units.append(parse_outline(directives, frozenset()))
        units[-1].project = project
    keep_apart(units, inputs.assemblies)
    return units, _each_once(diagnostics)


def _each_once(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return list({str(diagnostic): diagnostic for diagnostic in diagnostics}.values())


def _without_repeats(files: list[InputFile]) -> list[InputFile]:
    """A file's kernels are taken once, from the first project that was asked for them."""
    mentions: dict[str, list[InputFile]] = {}
    for file in files:
        mentions.setdefault(os.path.normcase(os.path.realpath(file.path)), []).append(file)
    found = []
    for same in mentions.values():
        copies = {file.project: file for file in [file for file in same if file.project is not None] or same}
        asked = [file.project for file in same if not file.is_reference]
        owner = next((project for project in asked if project in copies), next(iter(copies)))
        is_named = any(file.is_named for file in same)
        found += [
            file._replace(path=same[0].path, is_named=is_named, is_reference=not asked or project != owner)
            for project, file in copies.items()
        ]
    return found


def _add_folder(inputs: Inputs, folder: Path) -> None:
    def report(error: OSError) -> None:
        message = f"cannot read this folder: {error.strerror}"
        inputs.diagnostics.append(_skipped(InputCode.UNREADABLE.at(whole_file(error.filename), message)))

    files = [InputFile(path) for path in files_under(folder, report) if is_csharp(path)]
    if not files:
        raise _no_sources("this folder holds no C# file", folder, "bin, obj and hidden folders are not searched")
    inputs.files += files


def _add_solution(inputs: Inputs, path: Path, graph: ProjectGraph) -> None:
    """A project that is missing or empty does not stop the others."""
    count = len(inputs.files)
    for project in solution.projects_of(path):
        try:
            if not graph.is_cudafy(project):
                _add_project(inputs, project, graph)
        except TranslationError as error:
            is_damaged = error.diagnostics[0].code == InputCode.BAD_PROJECT
            inputs.diagnostics += error.diagnostics if is_damaged else map(_skipped, error.diagnostics)
    if len(inputs.files) == count:
        raise _no_sources("this solution has no project that compiles a C# file", path, "name a .csproj or a folder")


def _add_listing(inputs: Inputs, listed: listing.Listing) -> None:
    inputs.files += [
        InputFile(file.path, file.symbols, is_reference=bool(file.library), project=file.library)
        for file in listed.sources
    ]
    inputs.assemblies |= listed.assemblies
    inputs.cuda_files += map(Path, listed.values("cuda"))


def _add_project(inputs: Inputs, path: Path, graph: ProjectGraph) -> None:
    if not graph.read(path).files:
        inputs.diagnostics += graph.read(path).warnings
        raise _no_sources("this project compiles no C# file", path, "check its <Compile> items")
    for file in (path, *graph.reached(path)):
        try:
            project, key = graph.read(file), key_of(file)
        except TranslationError as error:
            inputs.diagnostics += map(_skipped, error.diagnostics)
            continue
        inputs.files += [
            InputFile(source, project.symbols, is_reference=file != path, project=key) for source in project.files
        ]
        inputs.projects.append((file, project))
        inputs.cuda_files += project.cuda_files
        inputs.diagnostics += project.warnings
        if project.usings:
            inputs.usings[key] = Source(str(file), "\n".join(project.usings))
        reached = list(map(key_of, graph.reached(file)))
        inputs.assemblies[key] = Assembly(project.name, reached, graph.hidden(file), set(project.friends))


def _is_needed(file: InputFile) -> bool:
    """Whether a file that could not be read may hold device code, which makes its failure an error."""
    try:
        data = read_bytes(file.path)
    except TranslationError as error:
        return file.is_named or error.diagnostics[0].code == InputCode.TOO_LARGE
    return re.search(MARK.encode(), data.replace(b"\0", b"")) is not None  # Without its zeros, UTF-16 reads as ASCII.


def _guessed_characters(source: SavedSource) -> list[Diagnostic]:
    """Warns of a non-ASCII character literal in a file whose encoding was guessed, since its value may be wrong."""
    literal = re.search(r"(?<!\w)'[^\x00-\x7f]'", source.text) if source.code_page else None
    if literal is None:
        return []
    message = f"this file is not Unicode, so {literal[0]} was read by a guess at its code page, {source.code_page}"
    return [InputCode.GUESSED_ENCODING.at(Span(source, *literal.span()), message, "save the file as UTF-8")]


def _skipped(cause: Diagnostic) -> Diagnostic:
    return replace(cause, code=InputCode.SKIPPED_FILE, message=f"left out, because {cause.message}")


def _no_sources(message: str, path: Path, help: str) -> TranslationError:
    return InputCode.NO_SOURCES.refusal(whole_file(path), message, help)
