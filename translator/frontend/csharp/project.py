"""Expands the files, folders and projects that a user names into C# files, and reads the outline of each."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.csharp.msbuild import listing, solution
from translator.frontend.csharp.msbuild.evaluation import Project, read_project
from translator.frontend.csharp.syntax.nodes import CompilationUnit
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.frontend.csharp.syntax.preprocessor import MARK
from translator.ir.source import Source, Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.reading import SavedSource, read_bytes, read_source

# A solution may hold CUDAfy's own sources. Our library stands in for them.
CUDAFY_ASSEMBLY = re.compile(
    r"cs2cu\.cudafy|cudafy(\.(net|host|math|translator))?|cuda\.net|mono\.cecil|icsharpcode\..*", re.IGNORECASE
)


class InputFile(NamedTuple):
    path: Path
    symbols: frozenset[str] = frozenset()
    """The conditional compilation symbols that the file's project defines."""
    is_named: bool = False
    """The user named this file itself, and not its folder or project."""
    is_reference: bool = False
    """It belongs to a project that a named one refers to."""
    projects: tuple[str, ...] = ()
    """The projects that compile it, as keys of `Inputs.references`."""


@dataclass(eq=False, slots=True)
class Inputs:
    """The input files, each once, in the order named. `usings` holds the `global using` directives of the projects.

    `references` gives, for the real path of each project or the name of each listed one, those that it refers to.
    `with_friends` names those whose project file has an `InternalsVisibleTo`.
    """

    files: list[InputFile] = field(default_factory=list)
    projects: list[tuple[Path, Project]] = field(default_factory=list)
    cuda_files: list[Path] = field(default_factory=list)
    usings: list[Source] = field(default_factory=list)
    references: dict[str, set[str]] = field(default_factory=dict)
    with_friends: set[str] = field(default_factory=set)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def find_inputs(paths: Sequence[Path]) -> Inputs:
    """Each path is a C# file, a folder, a .csproj, a solution, or the listing that a build writes."""
    inputs = Inputs()
    for path in paths:
        try:
            if os.path.isdir(path):
                _add_folder(inputs, path)
            elif path.suffix.lower() == ".csproj":
                _add_project(inputs, path)
            elif solution.is_solution(path):
                _add_solution(inputs, path)
            elif path.suffix == listing.SUFFIX:
                _add_listing(inputs, listing.Listing(path))
            else:
                inputs.files.append(InputFile(path, is_named=True))
        except TranslationError as error:
            inputs.diagnostics += error.diagnostics
    unique: dict[str, InputFile] = {}
    for file in inputs.files:
        key = os.path.normcase(os.path.realpath(file.path))
        first = unique.setdefault(key, file)
        is_named, is_reference = first.is_named or file.is_named, first.is_reference and file.is_reference
        projects = tuple(dict.fromkeys(first.projects + file.projects))
        unique[key] = InputFile(first.path, first.symbols or file.symbols, is_named, is_reference, projects)
    inputs.files = list(unique.values())
    inputs.projects = list({os.path.realpath(path): (path, project) for path, project in inputs.projects}.values())
    inputs.diagnostics = list({str(diagnostic): diagnostic for diagnostic in inputs.diagnostics}.values())
    return inputs


def units_of(
    inputs: Inputs, defines: Sequence[str], texts: dict[Path, Source] | None = None
) -> tuple[list[CompilationUnit], list[Diagnostic]]:
    """Reads the outline of each file. A file that cannot be read gives a diagnostic and does not stop the others."""
    defined = frozenset(re.findall(r"[^;,\s]+", " ".join(defines)))
    units, diagnostics = [], inputs.diagnostics
    for file in inputs.files:
        try:
            given = texts.get(file.path.resolve()) if texts else None
            source = given if isinstance(given, SavedSource) else read_source(file.path)
            unit = parse_outline(source, file.symbols | defined)
        except TranslationError as error:
            diagnostics += error.diagnostics if _is_needed(file) else [_skipped(cause) for cause in error.diagnostics]
        else:
            unit.is_reference, unit.projects = file.is_reference, file.projects
            units.append(unit)
            diagnostics += unit.errors + _guessed_characters(source)
    _keep_projects_apart(units, inputs)
    for directives in inputs.usings:
        units.append(parse_outline(directives, frozenset()))
        units[-1].projects = (os.path.realpath(directives.path),)
    return units, diagnostics


def _keep_projects_apart(units: list[CompilationUnit], inputs: Inputs) -> None:
    """Notes on each file which types of the other projects C# would not let it see."""
    reached = {project: _reached(project, inputs.references) for project in inputs.references}
    with_friends = inputs.with_friends | {
        project for unit in units if "InternalsVisibleTo" in unit.source.text for project in unit.projects
    }
    for unit in units:
        unit.hides_internals = bool(unit.projects) and with_friends.isdisjoint(unit.projects)
        if unit.projects:
            own = unit.projects[0]
            # Projects that were named together may use one another through a built assembly, with no reference.
            unit.unseen = frozenset(
                other for other in reached if other not in reached[own] and (unit.is_reference or own in reached[other])
            )


def _reached(project: str, references: dict[str, set[str]]) -> list[str]:
    """The project, and those that it refers to, directly or not."""
    found = [project]
    for known in found:
        found += references.get(known, set()).difference(found)
    return found


def _add_folder(inputs: Inputs, folder: Path) -> None:
    def report(error: OSError) -> None:
        message = f"cannot read this folder: {error.strerror}"
        inputs.diagnostics.append(_skipped(InputCode.UNREADABLE.at(whole_file(error.filename), message)))

    files = [InputFile(path) for path in files_under(folder, report) if is_csharp(path)]
    if not files:
        raise _no_sources("this folder holds no C# file", folder, "bin, obj and hidden folders are not searched")
    inputs.files += files


def _add_solution(inputs: Inputs, path: Path) -> None:
    """A project that is missing or empty does not stop the others."""
    count = len(inputs.files)
    for project in solution.projects_of(path):
        try:
            if not CUDAFY_ASSEMBLY.fullmatch(project.stem):
                _add_project(inputs, project)
        except TranslationError as error:
            is_damaged = error.diagnostics[0].code == InputCode.BAD_PROJECT
            inputs.diagnostics += error.diagnostics if is_damaged else map(_skipped, error.diagnostics)
    if len(inputs.files) == count:
        raise _no_sources("this solution has no project that compiles a C# file", path, "name a .csproj or a folder")


def _add_listing(inputs: Inputs, listed: listing.Listing) -> None:
    inputs.files += [
        InputFile(file.path, file.symbols, is_reference=bool(file.library), projects=(file.library,))
        for file in listed.sources
    ]
    inputs.references |= listed.references
    inputs.with_friends.update(listed.values("has-friends"))
    inputs.cuda_files += map(Path, listed.values("cuda"))


def _add_project(inputs: Inputs, path: Path) -> None:
    project = read_project(path)
    if not project.files:
        inputs.diagnostics += project.warnings
        raise _no_sources("this project compiles no C# file", path, "check its <Compile> items")
    projects, seen = [(path, project)], {os.path.realpath(path)}
    for file, current in projects:
        key = os.path.realpath(file)
        inputs.references[key] = {os.path.realpath(reference) for reference in current.references}
        inputs.files += [
            InputFile(source, current.symbols, is_reference=current is not project, projects=(key,))
            for source in current.files
        ]
        if current.has_friends:
            inputs.with_friends.add(key)
        inputs.projects.append((file, current))
        inputs.cuda_files += current.cuda_files
        inputs.diagnostics += current.warnings
        if current.usings:
            inputs.usings.append(Source(str(file), "\n".join(current.usings)))
        for reference in current.references:
            is_wanted = reference.suffix.lower() == ".csproj" and not CUDAFY_ASSEMBLY.fullmatch(reference.stem)
            if is_wanted and os.path.realpath(reference) not in seen:
                seen.add(os.path.realpath(reference))
                try:
                    referenced = read_project(reference)
                except TranslationError as error:
                    inputs.diagnostics += [_skipped(cause) for cause in error.diagnostics]
                else:
                    projects += [] if CUDAFY_ASSEMBLY.fullmatch(referenced.name) else [(reference, referenced)]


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
