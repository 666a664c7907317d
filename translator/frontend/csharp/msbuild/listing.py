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
        """By library, from the lines `project=LIBRARY|PATH|REFERENCED PATH|...`, `hidden=` and `friends=`."""
        projects = {library: _real(paths) for library, paths in self._lists("project").items()}
        names = {paths[0]: library for library, paths in projects.items()}
        direct = {library: {names[path] for path in paths[1:] if path in names} for library, paths in projects.items()}
        libraries = list(dict.fromkeys(file.library for file in self.sources))
        hidden, friends = self._lists("hidden"), self._lists("friends")
        found = {}
        for library in libraries:
            reached = [library]
            for known in reached:
                others = direct[known] if known and known in direct else set(libraries) - {""}
                reached += sorted(others.difference(reached))
            assembly = found[library] = Assembly(library or "".join(self.values("assembly")), reached[1:])
            assembly.hidden = {names[path] for path in _real(hidden.get(library, [])) if path in names}
            assembly.friends = {name.partition(",")[0].strip() for name in friends.get(library, [])}
            if library in self.values("has-friends"):
                assembly.friends.add(ANYONE)
        return found

    def _lists(self, key: str) -> dict[str, list[str]]:
        lines = [value.split("|") for value in self.values(key)]
        return {library: list(filter(None, entries)) for library, *entries in lines}


def _real(paths: list[str]) -> list[str]:
    return [os.path.normcase(os.path.realpath(path)) for path in paths]
