"""Finds files as Windows would, so that a project written there can be read on any system."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from translator.support.reading import record_read

_BUILD_OUTPUT = ("bin", "obj")
_DEVICE_CODE = {".cs": b"Cudafy", ".py": b"numba"}

OnError = Callable[[OSError], None] | None


def files_under(folder: Path, on_error: OnError = None) -> list[Path]:
    """Lists a folder's files, except build output and hidden ones."""

    def is_skipped(below: Path) -> bool:
        return below.name.startswith(".") or _is_build_output(below, folder)

    return [path for path in all_files(folder, is_skipped, on_error) if not path.name.startswith(".")]


def all_files(
    folder: Path, is_skipped: Callable[[Path], bool], on_error: OnError = None, *, follow_links: bool = False
) -> list[Path]:
    """Lists the files outside the skipped folders, in the same order on every system."""
    found: list[Path] = []
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=follow_links):
        record_read(Path(parent))
        is_new = os.path.realpath(parent) not in seen
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if is_new and not is_skipped(Path(parent, name)))
        found += [Path(parent, name) for name in files if is_new]
    return sorted(found, key=lambda path: ([part.casefold() for part in path.parts], path.parts))


def _is_build_output(folder: Path, top: Path) -> bool:
    """A `bin` or `obj` further down, and beside no project, may be the user's own, as `Histogram/Bin` is."""
    if folder.name.lower() not in _BUILD_OUTPUT:
        return False
    if folder.parent == top or any(path.suffix.lower().endswith("proj") for path in folder.parent.iterdir()):
        return True
    return not any(map(_may_hold_device_code, folder.rglob("*")))


def _may_hold_device_code(path: Path) -> bool:
    sign = _DEVICE_CODE.get(path.suffix.lower())
    try:
        return sign is not None and sign in path.read_bytes().replace(b"\0", b"")  # So UTF-16 reads as ASCII.
    except OSError:
        return False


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
