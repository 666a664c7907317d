"""Finds files as Windows would, so that a project written there can be read on any system."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_BUILD_OUTPUT = ("bin", "obj")


def files_under(folder: Path, on_error: Callable[[OSError], None] | None = None) -> list[Path]:
    """Lists a folder's files, except build output and hidden ones, in the same order on every system."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=on_error):
        folders[:] = [name for name in folders if name.lower() not in _BUILD_OUTPUT and not name.startswith(".")]
        found += [Path(parent, name) for name in files if not name.startswith(".")]
    return sorted(found, key=lambda path: ([part.casefold() for part in path.parts], path.parts))


def is_csharp(path: Path) -> bool:
    return path.suffix.lower() == ".cs"


def locate(folder: Path, written: str) -> Path:
    """The path that a project means by `written`, which may have backslashes and the wrong case."""
    path = Path(os.path.normpath(folder / written.replace("\\", "/")))
    if os.path.exists(path):
        return path
    located = Path()
    for part in path.parts:
        if not os.path.exists(located / part):
            with suppress(OSError, ValueError):
                part = min([name for name in os.listdir(located) if name.casefold() == part.casefold()], default=part)
        located /= part
    return located
