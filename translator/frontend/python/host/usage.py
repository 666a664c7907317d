"""Reads from tokens how a name is used where it stands: what follows it, and which calls it is passed to."""

from keyword import iskeyword
from typing import NamedTuple

from translator.frontend.python.host.outline import split_at, targets_end, text_at
from translator.frontend.python.syntax.lexer import CLOSERS, Token


class Call(NamedTuple):
    """A call that a token is an argument of. A subscript is a call of `[`."""

    name: str
    root: str
    """The first of its dotted names: `np` in `np.linalg.norm(x)`."""
    position: int
    keyword: str
    is_method: bool
    has_star: bool
    """An argument is unpacked with `*` or `**`, so `position` and `keyword` may be wrong."""


def trailers(tokens: list[Token], index: int) -> tuple[list[str], int]:
    """Reads the `.a[i].b()` that follows a name. Returns the attribute names, and the index of the next token."""
    attributes, end = [], index + 1
    while text_at(tokens, end) in (".", "[", "("):
        if tokens[end].text == ".":
            attributes.append(text_at(tokens, end + 1))
            end += 2
        else:
            end = after_brackets(tokens, end)
    return attributes, end


def after_brackets(tokens: list[Token], opening: int) -> int:
    return next(at for at in range(opening + 1, len(tokens)) if tokens[at].depth <= tokens[opening].depth) + 1


def dotted_start(tokens: list[Token], index: int) -> int:
    """Where `a.b.c` starts, given the index of `c`."""
    while text_at(tokens, index - 1) == "." and index >= 2 and tokens[index - 2].kind == "NAME":
        index -= 2
    return index


def enclosing_calls(tokens: list[Token], index: int) -> list[Call]:
    """The calls that a token stands in, the innermost first."""
    calls, depth, position, keyword = [], tokens[index].depth, 0, ""
    for at in reversed(range(index)):
        if tokens[at].depth < depth:
            depth, end = tokens[at].depth, at - 1
            if tokens[at].text == "(" and text_at(tokens, end) == "]":
                # A launch: the name stands before `[grid, block]`.
                end = max(before for before in range(end) if tokens[before].depth <= depth) - 1
            if end >= 0 and _ends_value(tokens[end]):
                name = tokens[end].text if tokens[at].text == "(" else "["
                root = tokens[dotted_start(tokens, end)].text
                calls.append(
                    Call(name, root, position, keyword, text_at(tokens, end - 1) == ".", _has_star(tokens, at))
                )
            position, keyword = 0, ""
        elif tokens[at].depth == depth and tokens[at].text == ",":
            position += 1
        elif tokens[at].depth == depth and tokens[at].text == "=" and not position:
            keyword = text_at(tokens, at - 1)
    return calls


def _has_star(tokens: list[Token], opening: int) -> bool:
    arguments = split_at(tokens[opening + 1 : after_brackets(tokens, opening)], ",", tokens[opening].depth + 1)
    return any(text_at(argument, 0) in ("*", "**") for argument in arguments)


def _ends_value(token: Token) -> bool:
    return token.text in CLOSERS or (token.kind == "NAME" and not iskeyword(token.text))


def changed_end(tokens: list[Token]) -> int:
    """Where the targets of an assignment, a `for` or a `del` end, or 0 if the statement has none."""
    if tokens[0].text in ("for", "del"):
        return len(split_at(tokens, "in")[0])
    return targets_end(tokens)


def is_target(tokens: list[Token], index: int) -> bool:
    """Whether the token starts, or is an attribute in, something that the statement assigns or deletes."""
    return index < changed_end(tokens) and not enclosing_calls(tokens, index)
