"""Projects that are read together, and the references between them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from translator.frontend.csharp.folders import locate
from translator.frontend.csharp.msbuild import globs
from translator.frontend.csharp.msbuild.evaluation import Project, read_project
from translator.frontend.csharp.msbuild.items import Item
from translator.frontend.csharp.msbuild.solution import is_solution, projects_of
from translator.support.diagnostics import TranslationError

# A solution may hold CUDAfy's own sources. Our library stands in for them.
CUDAFY_ASSEMBLY = re.compile(
    r"cs2cu\.cudafy|cudafy(\.(net|host|math|translator))?|cuda\.net|mono\.cecil|icsharpcode\..*", re.IGNORECASE
)


def key_of(project: Path) -> str:
    return os.path.realpath(project)


class ProjectGraph:
    """Reads each project once. `named` are the user's paths, and an empty `configuration` is each project's default."""

    def __init__(self, named: Sequence[Path], configuration: str = "") -> None:
        self._configuration = configuration
        self._named = [path for path in named if path.suffix.lower() == ".csproj"]
        solutions = list(filter(is_solution, named))
        self._solution = solutions[0] if len(solutions) == 1 else None
        self._members: list[Path] = []
        for solution in solutions:
            with suppress(TranslationError):
                self._members += projects_of(solution)
        self._projects: dict[Path, Project] = {}
        self._known_makers: dict[Path, list[Path]] = {}

    def read(self, path: Path) -> Project:
        """Raises TranslationError."""
        if path not in self._projects:
            self._projects[path] = read_project(path, self._configuration, self._solution)
        return self._projects[path]

    def is_cudafy(self, path: Path) -> bool:
        """Whether the project is a part of CUDAfy itself. A user's project may merely be named after it."""
        try:
            project = self.read(path)
        except TranslationError:
            return bool(CUDAFY_ASSEMBLY.fullmatch(path.stem))
        is_user = project.is_program or any(item.assembly_name.lower() == "cudafy.net" for item in project.items)
        return not is_user and any(map(CUDAFY_ASSEMBLY.fullmatch, (path.stem, project.name)))

    def direct(self, path: Path) -> list[Path]:
        """The C# projects that this one refers to, by their files or by what they build. Some may be unreadable."""
        # Two projects may be built against each other's earlier output, but cannot wait for each other.
        makers = [each for each in self._makers(path) if key_of(path) not in map(key_of, _walk(each, self._all))]
        return [*self._listed(path), *makers]

    def reached(self, path: Path) -> list[Path]:
        """The projects that this one refers to, directly or not."""
        return _walk(path, self.direct)

    def hidden(self, path: Path) -> set[str]:
        """The keys of the projects that this one reaches, but whose types it cannot name."""
        seen = set(map(key_of, self.direct(path)))
        if self.read(path).sees_indirect_references:
            seen.update(key_of(each) for other in self.direct(path) for each in _walk(other, self._passed_on))
        seen -= {key for key, names in self.aliases(path).items() if names and "global" not in names}
        return set(map(key_of, self.reached(path))) - seen

    def aliases(self, path: Path) -> dict[str, list[str]]:
        """The names for `extern alias` that this project gives to others, by their keys."""
        return {key: re.findall(r"\w+", text) for key, text in self._details(path, "Aliases").items()}

    def project_named(self, path: Path, item: Item) -> Path | None:
        """The project that a reference means: the one that it names, or the one that builds its library."""
        if item.kind == "projectreference":
            return self._found(locate(path.parent, unquote(item.value)))
        if item.action != "include" or item.kind not in ("reference", "packagereference"):
            return None
        # A solution's project may be newer than the package that was made of it.
        others = self._named if item.kind == "packagereference" else [*self._named, *self._members]
        for other in (*others, *_projects_above_bin(locate(path.parent, unquote(item.detail("HintPath"))))):
            with suppress(TranslationError):
                project = self.read(other)
                names = {project.name.casefold(), project.properties.get("packageid", project.name).casefold()}
                if item.assembly_name.casefold() in names and key_of(other) != key_of(path):
                    return other
        return None

    def _passed_on(self, path: Path) -> list[Path]:
        """The project's direct references, less those that it keeps from its own users."""
        assets = self._details(path, "PrivateAssets")
        private = {key for key, text in assets.items() if re.search(r"\b(all|compile)\b", text, re.IGNORECASE)}
        return [each for each in self.direct(path) if key_of(each) not in private]

    def _details(self, path: Path, name: str) -> dict[str, str]:
        """The last value that its references give to this detail, by the key of the project that each means."""
        found: dict[str, str] = {}
        for item in (item for item in self.read(path).items if name.lower() in item.details):
            if item.kind == "projectreference":
                files = [
                    file for each in globs.split_list(item.value) for file in globs.matching(path.parent, each, [])
                ]
                found |= {key_of(self._found(file)): item.detail(name) for file in files}
            elif other := self.project_named(path, item):
                found[key_of(other)] = item.detail(name)
        return found

    def _all(self, path: Path) -> list[Path]:
        return [*self._listed(path), *self._makers(path)]

    def _listed(self, path: Path) -> list[Path]:
        listed = [self._found(each) for each in self.read(path).references if each.suffix.lower() == ".csproj"]
        return [each for each in listed if not self.is_cudafy(each)]

    def _makers(self, path: Path) -> list[Path]:
        if path not in self._known_makers:
            items = [item for item in self.read(path).items if item.kind != "projectreference"]
            found = [self.project_named(path, item) for item in items]
            self._known_makers[path] = [each for each in found if each and not self.is_cudafy(each)]
        return self._known_makers[path]

    def _found(self, path: Path) -> Path:
        """Visual Studio finds a project that has moved among those of the solution."""
        namesakes = (member for member in self._members if member.name.casefold() == path.name.casefold())
        return path if os.path.isfile(path) else next(namesakes, path)


def _walk(start: Path, references_of: Callable[[Path], list[Path]]) -> list[Path]:
    found, seen = [start], {key_of(start)}
    for current in found:
        with suppress(TranslationError):
            for other in references_of(current):
                if key_of(other) not in seen:
                    seen.add(key_of(other))
                    found.append(other)
    return found[1:]


def _projects_above_bin(library: Path) -> Iterator[Path]:
    if library.suffix.lower() in (".dll", ".exe"):
        for folder in library.parents:
            if folder.name.lower() == "bin":
                yield from sorted(folder.parent.glob("*.csproj"))
