"""Finds host code that may change an array, a list or a dict in place, so that it is not a constant.

    TABLE = np.zeros(8)
    row = TABLE[2:]
    row[0] = 1             ->   TABLE may be changed on this line

Host code is not parsed, so the search goes by tokens. It follows the object through other names, attributes,
containers and the program's own functions. A use that it can neither follow nor show to be harmless counts as a change.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from translator.frontend.python.host import effects
from translator.frontend.python.host.calls import is_table
from translator.frontend.python.host.effects import CHANGING_METHODS, CONTENTS, ITERATORS
from translator.frontend.python.host.outline import (
    UPDATES,
    Assignment,
    Definition,
    Import,
    Scope,
    bound_names,
    split_at,
    text_at,
)
from translator.frontend.python.host.rebinding import names_for
from translator.frontend.python.host.usage import Call, changed_end, dotted_start, enclosing_calls, is_target, trailers
from translator.frontend.python.syntax.lexer import CLOSERS, OPENERS, Line, Token
from translator.ir.source import Span

_OPERATORS = UPDATES | {update[:-1] for update in UPDATES} | {"~"}
_TESTS = frozenset({"<", "<=", ">", ">=", "==", "!=", "is", "not"})
_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache"})
_STORING_HOOKS = ("__setitem__", "__setattr__", "__set__", "setter")
_SLICE_MAKERS = ("slice", "s_", "index_exp", "Ellipsis", "newaxis")
_MOST_WRAPPINGS = 8


class _Holder(NamedTuple):
    """A name that may hold the object, or a part of it that `depth` subscripts take down to a number."""

    scope: Scope
    name: str
    depth: int
    is_attribute: bool = False
    """It is an attribute of any object in the module `scope`."""
    is_reshaped: bool = False
    """It may have more axes than `depth` says."""


def changeable_depth(value: Any) -> int:
    """How many subscripts lead from the value to its deepest number. It is 0 if nothing in the value can change."""
    if is_table(value):
        return int(value.ndim) + (2 if value.dtype.names else 0)
    if not isinstance(value, tuple | list | dict):
        return 0
    inner = max(map(changeable_depth, value.values() if isinstance(value, dict) else value), default=0)
    return inner + 1 if inner or not isinstance(value, tuple) else 0


def find_change(owner: Scope, name: str, value: Any, refinements: list[Line], files: Sequence[Scope]) -> Span | None:
    """Finds code in `files` that may change the `value` that `name` holds in `owner`."""
    depth = changeable_depth(value)
    holders = [_Holder(owner, name, depth), *_seen_from_outside(owner, name, depth, files)] if depth else []
    for holder in holders:
        for scope, tokens, index in _mentions(holder):
            if index == 0 and any(line.tokens is tokens for line in refinements):
                continue
            takers = _takers(scope, tokens, index, holder, value, files)
            # A container that holds itself would grow deeper without end.
            if takers is None or any(taker.depth > depth + _MOST_WRAPPINGS for taker in takers):
                return scope.span(tokens[index])
            holders += [taker for taker in dict.fromkeys(takers) if taker not in holders]
    return None


def _takers(
    scope: Scope, tokens: list[Token], index: int, holder: _Holder, value: Any, files: Sequence[Scope]
) -> list[_Holder] | None:
    """The holders that one mention hands the object on to. None if it may change the object."""
    calls, attributes = enclosing_calls(tokens, index), trailers(tokens, index)[0]
    if _changes(tokens, index, calls):
        return None
    left = max(_depth_after(scope, tokens, index, holder.depth, calls), holder.is_reshaped)
    own_depth = changeable_depth(value) if is_table(value) else 1
    may_skip_copy = "copy=" in "".join(token.text for token in tokens).replace("copy=True", "")

    def shares_nothing(name: str, depth: int) -> bool:
        return effects.shares_nothing(name, is_container=depth > own_depth, may_skip_copy=may_skip_copy)

    for name in attributes if left > 0 else ():
        if _is_called(tokens, index, name) and name not in effects.READING_METHODS:
            return None
        if shares_nothing(name, left):
            return []
    if left <= 0 or _is_operand(tokens, index, _TESTS | (_OPERATORS if left <= own_depth else set())):
        return []
    # Each tuple or list that is written around it adds a level.
    depth = left + tokens[index].depth - len(calls) + any(call.name == "dict" for call in calls)
    is_reshaped = holder.is_reshaped or not all(map(effects.keeps_axes, attributes)) or _adds_axis(tokens, index)
    # An array of zeros exists to be filled, so it is not safe even in a library's hands.
    is_opaque = (is_table(value) and not any(value.tobytes())) or _has_callback(scope, tokens)
    for call in calls:
        if effects.is_output(call):
            return None
        if not call.has_star and (given := _parameters_given(files, call, depth)):
            return [taker._replace(is_reshaped=is_reshaped) for taker in given]
        if not effects.only_reads(scope, call, is_opaque=is_opaque or call.has_star):
            return None
        # The rows of an array are views of it.
        if shares_nothing(call.name, depth + (left > 1 and call.name in ("list", "tuple"))):
            return []
        depth += call.name in ITERATORS
        is_reshaped |= not effects.keeps_axes(call.name)
    if _changes_result(tokens, index) or _goes_out_of_sight(scope, tokens, index, files):
        return None
    return [taker._replace(is_reshaped=is_reshaped) for taker in _names_given(scope, tokens, index, depth)]


def _seen_from_outside(owner: Scope, name: str, depth: int, files: Sequence[Scope]) -> Iterator[_Holder]:
    """The object as `module.name` or `Class.name`, and under the names that other files import it by."""
    for file in files if owner.is_class or not owner.parent else ():
        if not names_for(file, owner).isdisjoint(file.mentions):
            yield _Holder(file, name, depth, is_attribute=True)
        if file is not owner and file.star_imports and name not in file.bindings:
            yield _Holder(file, name, depth)
        for scope in file.all_scopes():
            for alias, bindings in scope.bindings.items():
                if any(isinstance(binding, Import) and binding.member == name for binding in bindings):
                    yield _Holder(scope, alias, depth)


def _mentions(holder: _Holder) -> Iterator[tuple[Scope, list[Token], int]]:
    for scope, tokens, index in holder.scope.module.mentions.get(holder.name, ()):
        # Compiled code cannot write to a constant, though it can to a parameter.
        is_read_only = scope.is_compiled and scope is not holder.scope
        is_declared = tokens[0].text in ("import", "from", "global", "nonlocal")
        is_declared |= tokens[0].text == "def" and text_at(tokens, index - 1) != "="
        is_keyword = tokens[index].depth > 0 and text_at(tokens, index + 1) == "="
        if is_read_only or is_declared or is_keyword or holder.is_attribute != (text_at(tokens, index - 1) == "."):
            continue
        # A class's body reads the module's variable until it has assigned its own.
        homes = [_home(scope, holder.name), *([scope.module] if scope.is_class else [])]
        if holder.is_attribute or holder.scope in homes:
            yield scope, tokens, index


def _home(scope: Scope, name: str) -> Scope:
    return scope.owner(name) or scope.module


def _depth_after(scope: Scope, tokens: list[Token], index: int, depth: int, calls: list[Call]) -> int:
    """The depth that is left after a name's subscripts, and a loop over it or a `*`. With none, it is a copy."""
    attributes, end = trailers(tokens, index)
    own = [token for token in tokens[index:end] if token.depth <= tokens[index].depth + 1]
    texts = [token.text for token in own]
    has_slices = any(word in scope.module.mentions for word in _SLICE_MAKERS)
    may_be_slice = has_slices and any(token.kind == "NAME" for token in own[1:])
    if not CONTENTS.issuperset(attributes) or may_be_slice or not {":", "...", "None"}.isdisjoint(texts):
        return depth
    is_iterated = text_at(tokens, dotted_start(tokens, index) - 1) == "in" and text_at(tokens, end) != ","
    is_iterated |= bool(calls) and calls[0].name in ITERATORS and tokens[index].depth == len(calls)
    subscripts = texts.count("[") + (0 if "(" in texts else texts.count(",")) + attributes.count("get")
    return depth - subscripts - is_iterated - _is_starred(tokens, index)


def _changes(tokens: list[Token], index: int, calls: list[Call]) -> bool:
    attributes, end = trailers(tokens, index)
    return (
        (is_target(tokens, index) and (end > index + 1 or text_at(tokens, end) in UPDATES))
        or not CHANGING_METHODS.isdisjoint(attributes)
        or (bool(calls) and effects.is_output(calls[0]))
        # NumPy's and SciPy's keywords for using an input as scratch space.
        or (bool(calls) and any(token.text.startswith("overwrite_") for token in tokens))
    )


def _changes_result(tokens: list[Token], index: int) -> bool:
    """Whether the statement changes what the brackets around the name give, as `np.ravel(table)[0] = 1` does."""
    is_stored_into = any(
        tokens[at].text in CLOSERS and text_at(tokens, at + 1) in ("[", ".") for at in range(index, changed_end(tokens))
    )
    is_changed = any(token.text in CHANGING_METHODS for token in tokens[index + 1 :])
    return tokens[index].depth > 0 and (is_stored_into or is_changed)


def _is_starred(tokens: list[Token], index: int) -> bool:
    start = dotted_start(tokens, index)
    return text_at(tokens, start - 1) in ("*", "**") and text_at(tokens, start - 2) in (",", *OPENERS)


def _is_called(tokens: list[Token], index: int, attribute: str) -> bool:
    end = trailers(tokens, index)[1]
    return any(tokens[at].text == attribute and text_at(tokens, at + 1) == "(" for at in range(index + 1, end))


def _adds_axis(tokens: list[Token], index: int) -> bool:
    return any(token.text in ("None", "newaxis") for token in tokens[index : trailers(tokens, index)[1]])


def _is_operand(tokens: list[Token], index: int, operators: frozenset[str]) -> bool:
    before, after = text_at(tokens, dotted_start(tokens, index) - 1), text_at(tokens, trailers(tokens, index)[1])
    return (before in operators and not _is_starred(tokens, index)) or after in operators


def _has_callback(scope: Scope, tokens: list[Token]) -> bool:
    """Whether the statement names a function that a library could call with the object."""
    for at, token in enumerate(tokens):
        if token.kind == "NAME" and token.depth and text_at(tokens, at + 1) in (",", ")"):
            bindings = _home(scope, token.text).bindings.get(token.text, ())
            lines = [each.line for each in bindings if isinstance(each, Assignment | Definition)]
            if token.text in CHANGING_METHODS or any(
                word.text in ("def", "lambda") for line in lines for word in line.tokens
            ):
                return True
    # `np.ndarray.sort(table)` is the method, and not NumPy's function of that name.
    return any(
        token.text == "lambda" or (token.text, text_at(tokens, at + 1)) == ("ndarray", ".")
        for at, token in enumerate(tokens)
    )


def _goes_out_of_sight(scope: Scope, tokens: list[Token], index: int, files: Sequence[Scope]) -> bool:
    """Whether the statement gives the object to code that no name leads us to."""
    if tokens[0].text == "match" and text_at(tokens, 1) not in ("=", ".", ","):
        return True
    if _gives_result(tokens):
        return not _is_called_by_name(scope)
    targets = split_at(tokens[: changed_end(tokens)], ":")[0] if index > changed_end(tokens) else []
    if not any(token.text in ("[", ".") for token in targets):
        return False
    has_hook = any(hook in file.mentions for file in files for hook in _STORING_HOOKS)
    return has_hook or any(token.text == ")" and text_at(targets, at + 1) == "[" for at, token in enumerate(targets))


def _gives_result(tokens: list[Token]) -> bool:
    return any(token.text in ("return", "yield") for token in tokens)


def _is_called_by_name(function: Scope) -> bool:
    """A special method is called by syntax, and a decorator may hand a function's results anywhere."""
    definition = function.definition
    decorators = [] if function.is_compiled or not definition else definition.decorators
    is_plain = all(not _PLAIN_DECORATORS.isdisjoint(token.text for token in line.tokens) for line in decorators)
    return is_plain and not function.name.endswith("__")


def _names_given(scope: Scope, tokens: list[Token], index: int, depth: int) -> Iterator[_Holder]:
    """The names, attributes and containers that the statement puts the object in."""
    start, end = dotted_start(tokens, index), changed_end(tokens)
    depth += 1 if any(token.text == "," and not token.depth for token in tokens[end:]) else 0
    if _gives_result(tokens):
        # The function's name stands for what it gives, which for a generator is a sequence.
        depth += tokens[0].text != "return"
        function = scope.name.rpartition(".")[2]
        yield _Holder(scope.parent or scope, function, depth)
        yield _Holder(scope.module, function, depth, is_attribute=True)
    targets = split_at(tokens[:end], ":")[0] if index > end or text_at(tokens, index + 1) == "=" else []
    if text_at(tokens, start - 1) == ":=":
        targets = [*targets, tokens[start - 2]]
    elif loops := [at for at in range(start) if tokens[at].text == "for"]:
        targets = [*targets, *split_at(tokens[loops[-1] : start], "in", tokens[loops[-1]].depth)[0]]
    elif tokens[0].text == "with":
        targets = [token for at, token in enumerate(tokens) if text_at(tokens, at - 1) == "as"]
    for token in bound_names(targets):
        yield _Holder(_home(scope, token.text), token.text, depth)
        if scope.is_class:
            yield _Holder(scope.module, token.text, depth, is_attribute=True)
    for at, token in enumerate(targets):
        is_attribute, following = text_at(targets, at - 1) == ".", text_at(targets, at + 1)
        if token.kind == "NAME" and not token.depth and (following == "[" or (is_attribute and following != ".")):
            home = scope.module if is_attribute else _home(scope, token.text)
            yield _Holder(home, token.text, depth + (following == "["), is_attribute)


def _parameters_given(files: Sequence[Scope], call: Call, depth: int) -> list[_Holder]:
    """The parameter that an argument goes to, in each function, method and constructor of this name."""
    given = []
    for function in [scope for file in files for scope in file.all_scopes()]:
        if f".{function.name}".endswith((f".{call.name}", f".{call.name}.__init__")):
            parameters = [name for name in function.parameters if name not in ("self", "cls")]
            names = [call.keyword] if call.keyword else parameters[call.position :][:1]
            header = function.definition and function.definition.line
            # With `*args`, we cannot tell which name holds it.
            if header and {"*", "**"}.isdisjoint(token.text for token in header.tokens):
                given += [_Holder(function, name, depth) for name in names if name in parameters]
    return given
