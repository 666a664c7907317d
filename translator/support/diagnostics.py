"""Errors, warnings and notes as data, and the one place that renders them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from os.path import abspath

from translator.ir.source import Span

_SHOWN_COLUMNS = 160
_TAB = "    "


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


_SEVERITIES = {"E": Severity.ERROR, "W": Severity.WARNING, "N": Severity.NOTE}


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """The first letter of `code` gives the severity: E, W or N."""

    code: str
    message: str
    span: Span
    help: str = ""

    @property
    def severity(self) -> Severity:
        return _SEVERITIES[self.code[0]]

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def file(self) -> str:
        return self.span.source.path

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"]
        if self.span.source.text:
            lines += self._excerpt()
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(lines)

    def for_msbuild(self, severity: Severity | None = None) -> str:
        """One line, in the form that MSBuild and IDEs read."""
        text = " ".join((f"{self.message}; {self.help}" if self.help else self.message).splitlines())
        return f"{abspath(self.file)}({self.line},{self.column}): {severity or self.severity} {self.code}: {text}"

    def _excerpt(self) -> list[str]:
        text = self.span.source.line_text(self.line)
        start = self.column - 1
        first = max(0, start - _SHOWN_COLUMNS // 2) if len(text) > _SHOWN_COLUMNS else 0
        shown = text[first : first + _SHOWN_COLUMNS]
        before = _printable(shown[: start - first])
        marked = _printable(shown[start - first :][: self.span.end - self.span.start])
        gutter = f"  {self.line} "
        carets = "^" * max(1, len(marked))
        return [f"{gutter}| {_printable(shown)}".rstrip(), f"{' ' * len(gutter)}| {' ' * len(before)}{carets}"]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text.replace("\t", _TAB))


def in_source_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sorted by file and position, without repeats."""
    return sorted(dict.fromkeys(diagnostics), key=lambda diagnostic: (diagnostic.file, diagnostic.span.start))


class TranslationError(Exception):
    """The input is refused, for the reasons in `diagnostics`."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(str(diagnostic) for diagnostic in self.diagnostics)

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of the translator's own frames."""
        return f"TranslationError: {self}".splitlines()


class Code(StrEnum):
    """The base of the enums in `codes/`. Every diagnostic is made from its code."""

    def at(self, span: Span, message: str, help: str = "") -> Diagnostic:
        return Diagnostic(self, message, span, help)

    def refusal(self, span: Span, message: str, help: str = "") -> TranslationError:
        """The error to raise for this one diagnostic."""
        return TranslationError(self.at(span, message, help))
