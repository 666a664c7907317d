"""Reads the list of files and settings that the package's targets write for a build, as MSBuild itself gives them."""

import os
from pathlib import Path
from typing import NamedTuple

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
    def references(self) -> dict[str, set[str]]:
        """The libraries that each one refers to, from the lines `project=LIBRARY|PATH|REFERENCED PATH|...`."""
        lines = [value.split("|") for value in self.values("project")]
        projects = [
            (library, [os.path.normcase(os.path.realpath(path)) for path in paths]) for library, *paths in lines
        ]
        names = {paths[0]: library for library, paths in projects}
        found = {library: {names[path] for path in paths[1:] if path in names} for library, paths in projects}
        libraries = {file.library for file in self.sources}
        return {library: found.get(library, libraries - {""}) for library in libraries} | {"": libraries}
