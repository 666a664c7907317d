"""Guesses a parameter's type from its uses. Only the help of an error shows the guess; no translation rests on it."""

import re

from translator.frontend.python.host.outline import Scope, text_at
from translator.frontend.python.syntax.lexer import Token
from translator.frontend.python.types import RANDOM_STATE
from translator.ir.types import FLOAT32, INT32, ArrayType, Type

_ARRAY_ATTRIBUTES = ("shape", "size", "ndim", "dtype")
_FIELD = re.compile(r"(?:\[ [^\[\]]*\] )*(?:\[ STRING|(?<=\] )\. (?!(?:real|imag|conjugate|shape|size|ndim|dtype) ))")
_COMPARISONS = ("<", "<=", ">", ">=")


def likely_type(function: Scope, name: str) -> Type:
    mentions = function.module.mentions.get(name, ())
    uses = [(tokens, at) for scope, tokens, at in mentions if scope is function and text_at(tokens, at - 1) != "."]
    uses = [(tokens, at) for tokens, at in uses if tokens[0].text != "def"]
    if any(text_at(tokens, at - 2).startswith("xoroshiro128p_") for tokens, at in uses):
        return ArrayType(RANDOM_STATE)
    if rank := max([_axes_used(*use) for use in uses], default=1):
        return ArrayType(FLOAT32, rank)
    is_count = any(text_at(tokens, at - 1) in _COMPARISONS or text_at(tokens, 3) == "range" for tokens, at in uses)
    return INT32 if is_count else FLOAT32


def has_fields(function: Scope, name: str) -> bool:
    """Whether the parameter seems to hold records, as in `p[i]["x"]` or `p[i].x`. No signature's text can spell one."""
    for scope, tokens, at in function.module.mentions.get(name, ()):
        after = "".join(
            token.kind if token.kind == "STRING" else token.text + " " for token in tokens[at + 1 : at + 24]
        )
        if scope is function and _FIELD.match(after):
            return True
    return False


def _axes_used(tokens: list[Token], at: int) -> int:
    depth, axes, end = tokens[at].depth, 0, at + 1
    while text_at(tokens, end) == "[":
        axes, end = axes + 1, end + 1
        while end < len(tokens) and tokens[end].depth > depth:
            if tokens[end].text == "," and tokens[end].depth == depth + 1:
                axes += 1
            end += 1
        if text_at(tokens, end) == "]":
            end += 1
    is_measured = text_at(tokens, at + 1) == "." and text_at(tokens, at + 2) in _ARRAY_ATTRIBUTES
    is_passed_whole = text_at(tokens, at - 2) == "len" or text_at(tokens, at - 4) == "atomic"
    return axes or (1 if is_measured or is_passed_whole else 0)
