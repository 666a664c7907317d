"""Loads Lark's LALR parser for a grammar in grammar/."""

import sys
from typing import Any

from lark import Lark

from translator.support import cache
from translator.support.packaged import packaged_text


def grammar_text(name: str) -> str:
    return packaged_text("translator.grammar", f"{name}.lark")


def load_parser(name: str, **options: Any) -> Lark:
    """The parser of grammar/NAME.lark, with Lark's `options`.

    Building the tables takes longer than a whole translation, so they are cached. Lark replaces a stale file.
    """
    tables = cache.cache_directory("parsers") / f"{name}.{sys.implementation.cache_tag}.tables"
    if not cache.is_intact(tables):
        cache.discard(tables)
    parser = Lark(grammar_text(name), parser="lalr", cache=str(tables), **options)
    if not cache.is_intact(tables):
        cache.seal(tables)
    return parser
