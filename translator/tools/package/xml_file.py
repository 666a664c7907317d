"""Edits a user's XML file in place, so that its layout, comments, encoding and line endings stay."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from translator.support.errors import RunError


class XmlFile:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        # Latin-1 gives back every byte of UTF-8 or a code page as it was.
        self._encoding = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "latin-1")
        self._text = data.decode(self._encoding)
        self._newline = "\r\n" if "\r\n" in self._text else "\n"

    @property
    def data(self) -> bytes:
        return self._text.encode(self._encoding)

    def find(self, pattern: str) -> list[re.Match[str]]:
        """Searches outside comments, ignoring case."""
        active = re.sub(r"<!--.*?-->", lambda match: " " * len(match[0]), self._text, flags=re.DOTALL)
        return list(re.finditer(pattern, active, re.IGNORECASE | re.DOTALL))

    def replace(self, span: tuple[int, int], text: str) -> None:
        self._text = self._text[: span[0]] + text.replace("\n", self._newline) + self._text[span[1] :]

    def append(self, parent: str, lines: str) -> None:
        """Adds whole lines at the end of the element called `parent`."""
        for empty in self.find(rf"(<{parent}\b[^<>]*?)\s*/>")[:1]:
            self.replace((empty.end(1), empty.end()), f">\n</{parent}>")
        closing = self.find(rf"</{parent}\s*>")
        if not closing:
            raise RunError(f"{self.path} has no <{parent}> element")
        before = self._text[: closing[-1].start()].rstrip(" \t")
        self.replace((len(before), len(before)), lines if before.endswith("\n") else f"\n{lines}")
