"""Finds host code that changes an array, a list or an attribute in place, so that it is not a constant.

    TABLE = np.zeros(8)
    row = TABLE[2:]
    row[0] = 1             ->   TABLE may be changed on this line

Host code is not parsed, so the search goes by tokens. It follows the object through aliases and calls.
"""

from keyword import iskeyword
from typing import NamedTuple

from translator.frontend.python.syntax.lexer import CLOSERS, OPENERS, Line, Token
from translator.ir.source import Span

from .outline import UPDATES, Assignment, Binding, Scope, bound_names, split_at, targets_end, text_at

_CHANGING_METHODS = frozenset(
    {"fill", "sort", "put", "resize", "partition", "itemset", "setfield", "byteswap", "copy_to_device"}
    | {"append", "extend", "insert", "pop", "remove", "clear", "reverse"}
)
_CHANGE_FIRST_ARGUMENT = frozenset(
    {"shuffle", "copyto", "put", "putmask", "place", "put_along_axis", "fill_diagonal", "at", "readinto", "setattr"}
    | {"copy_to_host"}
)
_VIEWS = frozenset({"reshape", "ravel", "view", "T", "transpose", "flat", "squeeze", "real", "imag"})
_ITERATORS = frozenset({"enumerate", "zip", "reversed", "nditer"})
_SHARING_CALLS = _VIEWS | _ITERATORS | {"asarray", "ascontiguousarray"}
_READERS = frozenset({"[", "len", "print", "array", "tuple", "list", "to_device", "zeros_like", "empty_like"})


class _Call(NamedTuple):
    name: str
    position: int


def refining_lines(bindings: list[Binding]) -> list[Line]:
    """Returns lines such as `weights /= weights.sum()`, if they directly follow the name's only other assignment.

    No other code runs between them, so a kernel can see only the last value.
    """
    first = bindings[0]
    if len(bindings) == 1 or not isinstance(first, Assignment) or len(split_at(first.line.tokens, "=")) != 2:
        return []
    lines = first.scope.lines
    start = next(at for at, line in enumerate(lines) if line is first.line) + 1
    following = lines[start : start + len(bindings) - 1]

    def refines(line: Line, binding: Binding) -> bool:
        name, *rest = line.tokens
        reads_it = rest[0].text in UPDATES or any(token.text == name.text for token in rest)
        is_sole_target = name.start == binding.span.start and targets_end(line.tokens) == 1
        return line.indent == first.line.indent and binding.scope is first.scope and is_sole_target and reads_it

    fits = len(following) == len(bindings) - 1 and all(len(line.tokens) > 2 for line in following)
    return following if fits and all(map(refines, following, bindings[1:])) else []


def find_change(owner: Scope, name: str, rank: int, refinements: list[Line], *, is_blank: bool) -> Span | None:
    """Finds code that changes the object that `name` holds in `owner`, directly or through an alias.

    `is_blank` says that the array is all zeros. Such an array exists to be filled, so passing it to a function that
    we cannot read counts as a change.
    """
    holders = [(owner, name, rank)]
    for owner, name, rank in holders:
        for scope, tokens, index in owner.module.mentions.get(name, ()):
            # Compiled code cannot write to a constant, though it can to a parameter.
            is_read_only = scope.is_compiled and scope is not owner
            if text_at(tokens, index - 1) == "." or scope.owner(name) is not owner or is_read_only:
                continue
            if index == 0 and any(line.tokens is tokens for line in refinements):
                continue
            calls = _enclosing_calls(tokens, index)
            if _changes(tokens, index, calls):
                return scope.span(tokens[index])
            left = _rank_after(tokens, index, rank, calls)
            is_parameter = tokens[0].text == "def" and text_at(tokens, index - 1) != "="
            if left <= 0 or is_parameter or not _is_handed_on(tokens, index):
                continue
            aliases = []
            if call := next((call for call in calls if call.name not in _SHARING_CALLS), None):
                aliases = _parameters_given(owner.module, tokens, index, call)
                if is_blank and not aliases and call.name not in _READERS:
                    return scope.span(tokens[index])
            elif index > _targets_end(tokens):
                aliases = _names_given(scope, tokens)
            elif tokens[0].text != "for" and text_at(tokens, index + 1) == "=":
                # In `a = b = value`, each target is another name for the others.
                chain = [part[0].text for part in split_at(tokens, "=")[:-1] if len(part) == 1]
                aliases = [(scope.owner(other) or scope, other) for other in chain]
            holders += [new for alias in aliases if (new := (*alias, left)) not in holders]
    return None


def _rank_after(tokens: list[Token], index: int, rank: int, calls: list[_Call]) -> int:
    """Counts the axes left after the subscripts that follow a name, and a loop over it. With none, it is a copy."""
    trailers = tokens[index : _trailers(tokens, index)[1]]
    own = [token.text for token in trailers if token.depth <= tokens[index].depth + 1]
    if "." in own or ":" in own or "..." in own:
        return rank
    is_iterated = text_at(tokens, index - 1) == "in" or any(call.name in _ITERATORS for call in calls)
    return rank - own.count("[") - own.count(",") - (1 if is_iterated else 0)


def find_attribute_store(module: Scope, name: str) -> Span | None:
    """A place that assigns `something.name`."""
    for scope, tokens, index in module.mentions.get(name, ()):
        is_attribute = text_at(tokens, index - 1) == "." and text_at(tokens, index - 2) != "self"
        if is_attribute and index < targets_end(tokens) and not tokens[index].depth:
            return scope.span(tokens[index])
    return None


def _trailers(tokens: list[Token], index: int) -> tuple[list[str], int]:
    """Reads the `.a[i].b()` that follows a name. Returns the attribute names, and the index of the next token."""
    attributes, end = [], index + 1
    while text_at(tokens, end) in (".", "[", "("):
        is_attribute = tokens[end].text == "."
        end += 2
        if is_attribute:
            attributes.append(text_at(tokens, end - 1))
        else:
            while tokens[end - 1].depth > tokens[index].depth:
                end += 1
    return attributes, end


def _changes(tokens: list[Token], index: int, calls: list[_Call]) -> bool:
    attributes, end = _trailers(tokens, index)
    is_target = index < _targets_end(tokens) and not calls
    before = text_at(tokens, index - 2), text_at(tokens, index - 1)
    return (
        (is_target and (end > index + 1 or text_at(tokens, end) in UPDATES))
        or not _CHANGING_METHODS.isdisjoint(attributes)
        or before in (("out", "="), ("ary", "="))
        or (before[1] == "(" and before[0] in _CHANGE_FIRST_ARGUMENT)
    )


def _enclosing_calls(tokens: list[Token], index: int) -> list[_Call]:
    """The calls that a token stands in, the innermost first. A subscript is a call of `[`."""
    calls, depth, position = [], tokens[index].depth, 0
    for at in reversed(range(index)):
        if tokens[at].depth < depth:
            depth, end = tokens[at].depth, at - 1
            if tokens[at].text == "(" and text_at(tokens, end) == "]":
                # A launch: the name stands before `[grid, block]`.
                end = max(before for before in range(end) if tokens[before].depth <= depth) - 1
            if end >= 0 and (
                tokens[end].text in CLOSERS or (tokens[end].kind == "NAME" and not iskeyword(tokens[end].text))
            ):
                calls.append(_Call(tokens[end].text if tokens[at].text == "(" else "[", position))
            position = 0
        if tokens[at].text == "," and tokens[at].depth == depth:
            position += 1
    return calls


def _is_handed_on(tokens: list[Token], index: int) -> bool:
    """Whether the object or a view of it is passed or assigned here, rather than used as an operand."""
    attributes, end = _trailers(tokens, index)
    return (
        _VIEWS.issuperset(attributes)
        and text_at(tokens, index - 1) in ("", "=", ",", ":", "in", "else", *OPENERS)
        and text_at(tokens, end) in ("", "=", ",", ":", "if", *CLOSERS)
    )


def _names_given(scope: Scope, tokens: list[Token]) -> list[tuple[Scope, str]]:
    """What an assignment or a `for` binds."""
    targets = split_at(tokens[: _targets_end(tokens)], ":")[0]
    return [(scope.owner(token.text) or scope, token.text) for token in bound_names(targets)]


def _targets_end(tokens: list[Token]) -> int:
    """As `targets_end`, for `for` and `del` too."""
    if tokens[0].text in ("for", "del"):
        return len(split_at(tokens, "in")[0])
    return targets_end(tokens)


def _parameters_given(module: Scope, tokens: list[Token], index: int, call: _Call) -> list[tuple[Scope, str]]:
    """The parameter that an argument goes to, in each function and method of this name in the file."""
    keyword = text_at(tokens, index - 2) if text_at(tokens, index - 1) == "=" else None
    given = []
    for function in module.all_scopes():
        if function.name.rpartition(".")[2] == call.name:
            parameters = [name for name in function.parameters if name not in ("self", "cls")]
            given += [(function, name) for name in ([keyword] if keyword else parameters[call.position :][:1])]
    return given
