"""A translation as printed pieces, from which the .cu is put together, or one .cu for each class, or a header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from translator.cuda.context import Context
from translator.cuda.launchers import Launcher
from translator.cuda.setters import Setter
from translator.cuda.text import comment_lines
from translator.ir.symbols import Function, Global
from translator.support.templating import render

_WORD = re.compile(r"//.*|(\w+)")


class Piece(NamedTuple):
    """One definition or declaration at file scope. Pieces of the same `subject` go into the same files."""

    subject: object
    text: str
    names: tuple[str, ...] = ()
    """A file that has one of these words in its code needs the piece."""
    needs: tuple[object, ...] = ()
    """The subjects that it needs, other than those which its words name."""


Sections = Mapping[str, Sequence[Piece]]
"""Pieces by their place in a template."""


@dataclass(frozen=True)
class Pieces:
    context: Context
    sections: Sections
    launchers: dict[Function, Launcher]
    setters: dict[Global, Setter]
    host_helpers: set[str]


@dataclass
class File:
    """What goes into one .cu."""

    comment: str
    sections: Sections
    launchers: list[Launcher]
    setters: list[Setter]
    host_helpers: set[str]
    host_helpers_guard: str = ""
    shared_setters: list[Setter] = field(default_factory=list)
    """The setters of the constant memory that other files have too, whichever file defines them."""

    @property
    def text(self) -> str:
        texts = texts_of(self.sections)
        values = vars(self) | {"comment": comment_lines(self.comment)}
        asserts_offsets = any("offsetof" in words_in(text) for text in texts["structs"])
        return render("cuda/file.cu.j2", **values, **texts, asserts_offsets=asserts_offsets).strip("\n") + "\n"


def texts_of(sections: Sections) -> dict[str, list[str]]:
    return {name: list(dict.fromkeys(piece.text for piece in pieces)) for name, pieces in sections.items()}


def words_in(code: str) -> list[str]:
    return [word for word in _WORD.findall(code) if word]


def needed(sections: Sections, roots: Iterable[object], words: Iterable[str] = ()) -> Sections:
    """The pieces of the `roots` and those that `words` name, with all that they need."""
    by_subject: dict[object, list[Piece]] = {}
    by_name: dict[str, list[object]] = {}
    for pieces in sections.values():
        for piece in pieces:
            by_subject.setdefault(piece.subject, []).append(piece)
            for name in piece.names:
                by_name.setdefault(name, []).append(piece.subject)

    def named(words: Iterable[str]) -> list[object]:
        return [subject for word in set(words) for subject in by_name.get(word, ())]

    found, pending = set(), [*roots, *named(words)]
    while pending:
        if (subject := pending.pop()) not in found:
            found.add(subject)
            for piece in by_subject.get(subject, ()):
                pending += [*piece.needs, *named(words_in(piece.text))]
    return {name: [piece for piece in pieces if piece.subject in found] for name, pieces in sections.items()}
