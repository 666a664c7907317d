"""The user's own files that a translation includes."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from translator.pipeline import Translation
from translator.support.reading import read_bytes, read_source

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)


def included_files(translation: Translation) -> list[Path]:
    """Follows each `#include` that spells out its file's name, whether or not `#if` leaves it active."""
    folders = translation.include_folders
    found: list[Path] = []

    def follow(text: str, places: list[Path]) -> None:
        for name in _INCLUDE.findall(text):
            path = next((place / name for place in places if (place / name).is_file()), None)
            if path and path.resolve() not in found:
                found.append(path.resolve())
                follow(_text_of(path).decode(errors="replace"), [path.parent, *folders])

    if folders:
        follow(translation.cuda, folders)
    return found


def unmarked_copies(translation: Translation, scratch: Path) -> list[Path]:
    """If an included file has a byte-order mark, copies all without one, and returns the folders to search first."""

    def copy_of(path: Path) -> Path:
        return scratch.joinpath(path.drive.strip(":\\"), *path.parts[1:])

    files = included_files(translation)
    if not any(map(_is_marked, files)):
        return []
    folders = [copy_of(folder) for folder in translation.include_folders]
    for folder in [*folders, *(copy_of(file).parent for file in files)]:
        folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        copy_of(file).write_bytes(_text_of(file))
    return folders


def _is_marked(path: Path) -> bool:
    return read_bytes(path).startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))


def _text_of(path: Path) -> bytes:
    return read_source(path).text.encode() if _is_marked(path) else read_bytes(path)
