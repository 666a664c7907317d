"""Reads the list of files and settings that the package's targets write for a build, as MSBuild itself gives them."""

import os
from pathlib import Path
from typing import NamedTuple

from translator.frontend.csharp.assemblies import ANYONE, Assembly
from translator.support.reading import read_source

SUFFIX = ".cs2cu"


class ListedFile(NamedTuple):
    path: Path
    symbols: frozenset[str]
    library: str
    """The name of the referenced assembly that it belongs to, or "" for the project's own."""


class Listing:
    """Each line is `KEY=VALUE`, and a key may repeat."""

    def __init__(self, path: Path) -> None:
        self._lines = [line.partition("=") for line in read_source(path).text.split("\n")]

    def values(self, key: str) -> list[str]:
        return [value for name, _, value in self._lines if name == key and value]

    def is_on(self, key: str) -> bool:
        return any(value.strip().lower() == "true" for value in self.values(key))

    @property
    def sources(self) -> list[ListedFile]:
        """From the lines `source=LIBRARY|SYMBOLS|PATH`."""
        parts = [value.split("|", 2) for value in self.values("source")]
        return [ListedFile(Path(path), frozenset(symbols.split()), library) for library, symbols, path in parts]

    @property
    def assemblies(self) -> dict[str, Assembly]:
        """By library, from the lines `project=LIBRARY|PATH|REFERENCED PATH|...`, `hidden=`, `private=` and `friends=`.

        The project itself reaches every library, and sees each that no line `indirect=LIBRARY` names.
        """
        projects = {library: _real(paths) for library, paths in self._lists("project").items()}
        names = {paths[0]: library for library, paths in projects.items()}

        lists = {key: self._lists(key) for key in ("project", "hidden", "private")}

        def named(key: str, library: str) -> set[str]:
            return {names[path] for path in _real(lists[key].get(library, [])) if path in names} - {library}

        libraries = list(dict.fromkeys(file.library for file in self.sources))
        every = set(libraries) - {""}
        direct = {
            each: named("project", each) if each and each in projects else every for each in {*libraries, *projects}
        }
        passed_on = {library: others - named("private", library) for library, others in direct.items()}
        friends = self._lists("friends")
        found = {}
        for library in libraries:
            reached = [other for other in _walk(direct[library], direct) if other != library]
            assembly = found[library] = Assembly(library or "".join(self.values("assembly")), reached)
            seen = set(_walk(direct[library], passed_on)) if library else every - set(self.values("indirect"))
            assembly.hidden = set(reached) - seen | named("hidden", library)
            assembly.friends = {name.partition(",")[0].strip() for name in friends.get(library, [])}
            if library in self.values("has-friends"):
                assembly.friends.add(ANYONE)
        return found

    def _lists(self, key: str) -> dict[str, list[str]]:
        lines = [value.split("|") for value in self.values(key)]
        return {library: list(filter(None, entries)) for library, *entries in lines}


def _real(paths: list[str]) -> list[str]:
    return [os.path.normcase(os.path.realpath(path)) for path in paths]


def _walk(first: set[str], references: dict[str, set[str]]) -> list[str]:
    found = sorted(first)
    for library in found:
        found += sorted(references[library].difference(found))
    return found
