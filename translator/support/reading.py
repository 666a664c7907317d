"""Reads source files, detecting their encoding and normalising their line endings."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from translator.ir.source import Source, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import TranslationError

MAX_FILE_BYTES = 32 << 20

# Only the encodings that Windows editors write. Given all, the detector takes a short German comment for hp_roman8.
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp932", "gbk", "cp949", "cp950"]


class SavedSource(Source):
    """`code_page` is the one that the file seems to be in, or None for Unicode, which needs no guess."""

    def __init__(self, path: str, text: str, code_page: str | None) -> None:
        super().__init__(path, text)
        self.code_page = code_page


_recordings: list[list[Path]] = []


@contextmanager
def recording_reads() -> Iterator[list[Path]]:
    """Collects the user's files that are read meanwhile, and the folders that are searched, on any thread."""
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def record_read(path: Path) -> None:
    for recording in _recordings:
        recording.append(path)


def read_bytes(path: Path) -> bytes:
    record_read(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _refusal(InputCode.UNREADABLE, f"cannot read this file: {error.strerror}", path) from None
    if len(data) > MAX_FILE_BYTES:
        raise _refusal(InputCode.TOO_LARGE, f"this file is over the limit of {MAX_FILE_BYTES >> 20} MB", path)
    return data


def read_source(path: Path) -> SavedSource:
    """The text of a file, with bare line feeds and no byte-order mark. Raises TranslationError."""
    data = read_bytes(path).removeprefix(BOM_UTF8)  # A file saved again in a code page may keep its old mark.
    # No threshold: the library takes dense punctuation, as in generated code, for a sign of the wrong encoding.
    matches = from_bytes(data, threshold=inf, cp_isolation=_UNICODE + _CODE_PAGES, preemptive_behaviour=False)
    match = min(matches, key=_unlikeliness, default=None)
    if match is None:
        raise _refusal(InputCode.NOT_TEXT, "this file is not text in a known encoding", path, "save it as UTF-8")
    text = str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return SavedSource(str(path), text, match.encoding if match.encoding in _CODE_PAGES else None)


def _unlikeliness(match: CharsetMatch) -> tuple[bool, bool, float, bool]:
    """Ranks an encoding, best first.

    The library's own ranking relies on natural language, which is scarce in code: it reads UTF-8 Portuguese as Korean.
    """
    is_utf_8 = "utf_8" in match.could_be_from_charset and "\0" not in str(match)
    return not is_utf_8, "class" not in str(match), match.chaos, "cp1252" not in match.could_be_from_charset


def _refusal(code: InputCode, message: str, path: Path, help: str = "") -> TranslationError:
    return code.refusal(whole_file(path), message, help)
