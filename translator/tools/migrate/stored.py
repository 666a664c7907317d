"""The files that a stored translation was made from. While they are unchanged, a build needs no cs2cu."""

import hashlib
from pathlib import Path

from translator.frontend.program import Program
from translator.support.reading import read_bytes
from translator.tools.migrate.sources import UserFile
from translator.tools.package.catalog import Catalog


def kernel_sources(program: Program, catalog: Catalog, files: list[UserFile]) -> dict[Path, list[str]]:
    """Their hashes, by path."""
    used = [file.path for file in files if file.source.path in program.paths_read]
    return {path: _hashes_of(path) for path in [*used, *catalog.included]}


def _hashes_of(path: Path) -> list[str]:
    """Hashes the file as MSBuild's GetFileHash does: as it is, and with each kind of line ending."""
    data = read_bytes(path)
    bare = data.replace(b"\r\n", b"\n")
    forms = dict.fromkeys([data, bare, bare.replace(b"\n", b"\r\n")])
    return [hashlib.sha256(form).hexdigest().upper() for form in forms]
