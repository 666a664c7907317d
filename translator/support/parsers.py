"""LALR parsers for the grammars in grammar/."""

from __future__ import annotations

import sys
from pkgutil import get_data
from typing import TYPE_CHECKING, Any

from translator.support.cache import cache_directory

if TYPE_CHECKING:
    from lark import Lark


def grammar_text(name: str) -> str:
    return (get_data("translator.grammar", f"{name}.lark") or b"").decode("utf-8")


def load_parser(name: str, **options: Any) -> Lark:
    """The parser of grammar/NAME.lark, with Lark's `options`.

    Building the tables takes longer than a whole translation, so they are cached. Lark replaces a damaged file.
    """
    from lark import Lark

    tables = cache_directory("parsers") / f"{name}.{sys.implementation.cache_tag}.tables"
    return Lark(grammar_text(name), parser="lalr", cache=str(tables), **options)
