"""Matches MSBuild's wildcards against files. As on Windows, case and the kind of slash do not matter."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from translator.frontend.csharp.folders import all_files, locate

_WILDCARD = re.compile(r"(\*\*/|\*\.\*$|\*+|\?)")
_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}


def split_list(text: str) -> list[str]:
    return [name.strip().replace("\\", "/") for name in text.split(";") if name.strip()]


def matching(folder: Path, pattern: str, excludes: list[str]) -> list[Path]:
    """The files that an `Include` names, less those of its `Exclude`. A plain name counts even if no file has it."""
    fixed, *rest = _WILDCARD.split(pattern, maxsplit=1)
    if not rest:
        return without([locate(folder, unquote(fixed))], folder, excludes)
    whole_folders = _matcher(folder, [exclude for exclude in excludes if exclude.endswith("/**")])
    root = locate(folder, unquote(fixed[: fixed.rfind("/") + 1]))
    files = all_files(root, lambda below: bool(whole_folders.fullmatch(f"{_absolute(below)}/")), follow_links=True)
    matcher = _matcher(folder, [pattern])
    return without([file for file in files if matcher.fullmatch(_absolute(file))], folder, excludes)


def without(files: list[Path], folder: Path, patterns: list[str]) -> list[Path]:
    matcher = _matcher(folder, patterns)
    return [file for file in files if not matcher.fullmatch(_absolute(file))]


def escaped(text: str) -> str:
    """Text in which MSBuild finds no wildcard, property or list."""
    return re.sub(r"[%$@;?*']", lambda match: f"%{ord(match[0]):02X}", text)


def _matcher(folder: Path, patterns: list[str]) -> re.Pattern[str]:
    alternatives = []
    for pattern in patterns:
        pieces = _WILDCARD.split(_absolute(Path(escaped(_absolute(folder)), pattern)))
        pieces[::2] = [re.escape(unquote(piece)) for piece in pieces[::2]]
        pieces[1::2] = [_MEANINGS.get(wildcard, "[^/]*") for wildcard in pieces[1::2]]
        alternatives.append("".join(pieces))
    return re.compile("|".join(alternatives), re.IGNORECASE)


def _absolute(path: Path) -> str:
    return os.path.abspath(path).replace("\\", "/")
