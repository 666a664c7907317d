"""Finds host code that changes a table, a list or an attribute in place, which would make our copy stale."""

from __future__ import annotations

from translator.ir.source import Span
from translator.python.host.outline import UPDATES, Definition, Scope, targets_end, text_at
from translator.python.syntax.lexer import OPENERS, Token

_CHANGING_METHODS = frozenset(
    {"fill", "sort", "put", "resize", "partition", "itemset", "setfield", "byteswap", "copy_to_device"}
    | {"append", "extend", "insert", "pop", "remove", "clear", "reverse"}
)
_CHANGE_FIRST_ARGUMENT = frozenset(
    {"shuffle", "copyto", "put", "putmask", "place", "put_along_axis", "fill_diagonal", "at", "readinto", "setattr"}
)
_VIEWS = frozenset({"reshape", "ravel", "view", "T", "transpose", "flat", "squeeze", "real", "imag"})


def find_change(owner: Scope, name: str, rank: int) -> Span | None:
    """A place that changes the object that `name` holds in `owner`, directly or under another name."""
    holders = [(owner, name, rank)]
    for owner, name, rank in holders:
        for scope, tokens, index in owner.module.mentions.get(name, ()):
            # Compiled code cannot write to a constant, though it can to a parameter.
            is_read_only = scope.is_compiled and scope is not owner
            if text_at(tokens, index - 1) == "." or scope.owner(name) is not owner or is_read_only:
                continue
            if _changes(tokens, index):
                return scope.span(tokens[index])
            if (left := _rank_after(tokens, index, rank)) > 0:
                holders += [new for alias in _aliases(scope, tokens, index) if (new := (*alias, left)) not in holders]
    return None


def _rank_after(tokens: list[Token], index: int, rank: int) -> int:
    """How many axes are left by the subscripts that follow a name, and by a loop over it. With none it is a copy."""
    own = [
        token.text for token in tokens[index : _trailers(tokens, index)[1]] if token.depth <= tokens[index].depth + 1
    ]
    if "." in own or ":" in own or "..." in own:
        return rank
    return rank - own.count("[") - own.count(",") - (text_at(tokens, index - 1) == "in")


def find_attribute_store(module: Scope, name: str) -> Span | None:
    """A place that assigns `something.name`."""
    for scope, tokens, index in module.mentions.get(name, ()):
        is_attribute = text_at(tokens, index - 1) == "." and text_at(tokens, index - 2) != "self"
        if is_attribute and index < targets_end(tokens) and not tokens[index].depth:
            return scope.span(tokens[index])
    return None


def _trailers(tokens: list[Token], index: int) -> tuple[list[str], int]:
    """The attributes that follow a name, among subscripts and calls, and where all these end."""
    attributes, end = [], index + 1
    while text_at(tokens, end) in (".", "[", "("):
        if tokens[end].text == ".":
            attributes.append(text_at(tokens, end + 1))
            end += 2
        else:
            end += 2
            while tokens[end - 1].depth > tokens[index].depth:
                end += 1
    return attributes, end


def _changes(tokens: list[Token], index: int) -> bool:
    attributes, end = _trailers(tokens, index)
    is_target = index < targets_end(tokens) and not tokens[index].depth
    before = text_at(tokens, index - 2), text_at(tokens, index - 1)
    return (
        (is_target and (end > index + 1 or text_at(tokens, end) in UPDATES))
        or not _CHANGING_METHODS.isdisjoint(attributes)
        or before == ("out", "=")
        or (before[1] == "(" and before[0] in _CHANGE_FIRST_ARGUMENT)
    )


def _aliases(scope: Scope, tokens: list[Token], index: int) -> list[tuple[Scope, str]]:
    """The name, or the parameter of a function of this file, that is given the same memory here."""
    attributes, end = _trailers(tokens, index)
    if not _VIEWS.issuperset(attributes):
        return []
    is_assigned = index == 2 and tokens[1].text == "=" and end == len(tokens)
    if is_assigned or (index == 3 and tokens[0].text == "for" and text_at(tokens, end) == ":"):
        name = tokens[index - 2].text
        return [(scope.owner(name) or scope, name)]
    if not tokens[index].depth or text_at(tokens, end) not in (",", ")"):
        return []
    opening, position = index, 0
    while tokens[opening].depth >= tokens[index].depth:
        position += tokens[opening].text == "," and tokens[opening].depth == tokens[index].depth
        opening -= 1
    callee = text_at(tokens, opening - 1)
    owner = scope.owner(callee)
    if not owner or tokens[index - 1].text not in ("=", ",", *OPENERS):
        return []
    keyword = text_at(tokens, index - 2) if tokens[index - 1].text == "=" else None
    return [
        (binding.inner, parameter)
        for binding in owner.bindings[callee]
        if isinstance(binding, Definition)
        for parameter in ([keyword] if keyword else binding.inner.parameters[position : position + 1])
    ]
