"""The LALR tables that Lark makes of grammar/csharp.lark, as plain data.

Importing Lark and restoring its own cache would take a fifth of a short run, so it is needed only when ours is cold.
"""

from __future__ import annotations

import marshal
import sys
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from translator.support.cache import cache_directory
from translator.support.parsers import grammar_text

GRAMMAR_OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "start": ["block", "value", "parameters", "arguments", "interpolation"],
    "keep_all_tokens": True,
}
_FORMAT = 1


class Tables(NamedTuple):
    actions: list[dict[str, int]]
    """For each state, by kind of token: the state to shift to, or `~n` to reduce by rule n."""
    gotos: list[dict[str, int]]
    rules: list[tuple[str, int, str, list[int]]]
    """Each rule's name, length and builder, and where its absent optional symbols stand. One that only passes its
    symbol on has no builder."""
    starts: dict[str, tuple[int, int]]
    """The first and the last state of each start rule."""


def load_tables() -> Tables:
    """The file begins with a checksum of both the grammar and itself, so one that is stale or damaged is replaced."""
    grammar = grammar_text("csharp")
    file = cache_directory("parsers") / f"csharp.{sys.implementation.cache_tag}.{_FORMAT}.tables"

    def checksum(data: bytes) -> bytes:
        return crc32(data, crc32(grammar.encode())).to_bytes(4)

    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:4] == checksum(stored[4:]):
            return Tables(*marshal.loads(stored[4:]))
    tables = _build(grammar)
    data = marshal.dumps(tuple(tables))
    with suppress(OSError):
        file.write_bytes(checksum(data) + data)
    return tables


def _build(grammar: str) -> Tables:
    from lark import Lark

    lark = Lark(grammar, lexer="basic", **GRAMMAR_OPTIONS)
    table = lark.parse_interactive("", start="block").parser_state.parse_conf.parse_table
    kinds = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    tables = Tables(
        [], [], [], {start: (state, table.end_states[start]) for start, state in table.start_states.items()}
    )
    for rule in lark.rules:
        builder = rule.alias or ("" if rule.options.expand1 else rule.origin.name)
        absent = [position for position, is_absent in enumerate(rule.options.empty_indices) if is_absent]
        tables.rules.append((_plain(rule.origin.name), len(rule.expansion), _plain(builder), absent))
    names = {name for name, *_ in tables.rules}
    for state in range(len(table.states)):
        moves = {name: to if isinstance(to, int) else ~numbers[to] for name, (_, to) in table.states[state].items()}
        tables.actions.append({_plain(kinds.get(name, name)): to for name, to in moves.items() if name not in names})
        tables.gotos.append({_plain(name): to for name, to in moves.items() if name in names})
    return tables


def _plain(name: str) -> str:
    """Lark's names may be its own tokens, which cannot be stored."""
    return sys.intern(str(name))
