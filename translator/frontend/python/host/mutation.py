"""Finds host code that may change an array, a list or a dict in place, so that it is not a constant.

    TABLE = np.zeros(8)
    row = TABLE[2:]
    row[0] = 1             ->   TABLE may be changed on this line

Host code is not parsed, so the search goes by tokens. It follows the object through other names, attributes,
containers and the program's own functions. Handing it to a function that we know nothing of counts as a change.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from translator.frontend.python.host.calls import is_table
from translator.frontend.python.host.outline import UPDATES, Import, Scope, bound_names, split_at, text_at
from translator.frontend.python.host.rebinding import names_for
from translator.frontend.python.host.usage import Call, changed_end, dotted_start, enclosing_calls, is_target, trailers
from translator.frontend.python.syntax.lexer import CLOSERS, OPENERS, Line, Token
from translator.ir.source import Span

_CHANGING_METHODS = frozenset(
    {"fill", "sort", "put", "resize", "partition", "itemset", "setfield", "byteswap", "copy_to_device", "ctypes"}
    | {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "update", "setdefault", "popitem"}
    | {"__setitem__", "__iadd__", "__isub__", "__imul__", "__itruediv__"}
)
_CHANGE_FIRST_ARGUMENT = frozenset(
    {"shuffle", "copyto", "put", "putmask", "place", "put_along_axis", "fill_diagonal", "at", "readinto", "setattr"}
    | {"copy_to_host", "setitem", "nan_to_num", "mapped"}
)
_OUTPUTS = frozenset({"out", "output", "ary", "dst"})
_OUTPUT_POSITIONS = {"dot": 2, "outer": 2, "round": 2, "around": 2, "concatenate": 2, "stack": 2, "choose": 2}
_OUTPUT_POSITIONS |= {"clip": 3, "take": 3, "cumsum": 3, "cumprod": 3, "sum": 3, "prod": 3, "mean": 3}
_VIEWS = frozenset(
    {"reshape", "ravel", "view", "T", "transpose", "flat", "squeeze", "real", "imag", "swapaxes", "data", "mT"}
)
_CONTENTS = frozenset({"get", "values", "items"})
_ITERATORS = frozenset({"enumerate", "zip", "reversed"})
_SHARING_CALLS = _VIEWS | _ITERATORS | {"asarray", "asanyarray", "ascontiguousarray", "asfortranarray", "require"}
_SHARING_CALLS |= {"atleast_1d", "atleast_2d", "expand_dims", "moveaxis", "flip", "flipud", "fliplr", "split"}
_SHARING_CALLS |= {"array_split", "as_strided", "frombuffer", "memoryview", "from_numpy", "as_tensor", "from_dlpack"}
_SHARING_CALLS |= {"diag", "diagonal", "rot90", "rollaxis", "hsplit", "vsplit", "broadcast_to", "atleast_3d"}
_SHARING_CALLS |= {"nditer", "einsum", "ndarray", "asmatrix", "permute_dims", "matrix_transpose", "dsplit", "unstack"}
_SHARING_CALLS |= {"sliding_window_view", "trim_zeros", "broadcast_arrays"}
_SHALLOW_COPIES = frozenset({"list", "tuple", "dict", "sorted", "copy"})
_READERS = frozenset({"[", "len", "print", "array", "tuple", "list", "to_device", "zeros_like", "empty_like"})
"""These do not even fill an array of zeros."""
_USUAL_READERS = frozenset({"abs", "all", "any", "dict", "float", "int", "isinstance", "max", "min", "range", "repr"})
_USUAL_READERS |= {"set", "sorted", "str", "sum", "type", "format", "join", "dot", "plot", "imshow", "info", "debug"}
_READING_LIBRARIES = frozenset({"numpy", "scipy", "cupy", "numba", "cs2cu", "math", "torch", "matplotlib", "json"})
_READING_LIBRARIES |= {"pytest", "pprint", "logging", "copy"}


class _Holder(NamedTuple):
    """A name that may hold the object, or a part of it that `depth` subscripts take down to a number."""

    scope: Scope
    name: str
    depth: int
    is_attribute: bool = False
    """It is an attribute of any object in the module `scope`."""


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
    # An array of zeros exists to be filled, so it is not safe even in a library's hands.
    is_blank = is_table(value) and not any(value.tobytes())
    holders = [_Holder(owner, name, depth), *_seen_from_outside(owner, name, depth, files)] if depth else []
    for holder in holders:
        for scope, tokens, index in _mentions(holder):
            if index == 0 and any(line.tokens is tokens for line in refinements):
                continue
            calls = enclosing_calls(tokens, index)
            if _changes(tokens, index, calls):
                return scope.span(tokens[index])
            is_starred = _is_starred(tokens, index)
            left = _depth_after(tokens, index, holder.depth, calls) - is_starred
            # Each tuple or list that is written around it adds a level.
            wrapped = left + tokens[index].depth - len(calls) + any(call.keyword for call in calls)
            is_container = wrapped > (depth if is_table(value) else 1)
            sharing = _SHARING_CALLS | (_SHALLOW_COPIES if is_container else set())
            sharing |= {"array", "astype"} if "copy=False" in "".join(token.text for token in tokens) else set()
            if left <= 0 or not (is_starred or _is_handed_on(tokens, index, sharing)):
                continue
            if call := next((call for call in calls if call.name not in sharing), None):
                takers = [] if is_starred else _parameters_given(files, call, wrapped)
                if not takers and not _only_reads(scope, call, is_blank=is_blank):
                    return scope.span(tokens[index])
            elif calls and _changes_result(tokens, index):
                return scope.span(tokens[index])
            else:
                takers = list(_names_given(scope, tokens, index, wrapped))
            # A container that holds itself would grow deeper without end.
            holders += [taker for taker in takers if taker not in holders and taker.depth <= depth + 8]
    return None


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
        if holder.is_attribute or _home(scope, holder.name) is holder.scope:
            yield scope, tokens, index


def _home(scope: Scope, name: str) -> Scope:
    return scope.owner(name) or scope.module


def _depth_after(tokens: list[Token], index: int, depth: int, calls: list[Call]) -> int:
    """The depth that is left after the subscripts that follow a name, and a loop over it. With none, it is a copy."""
    attributes, end = trailers(tokens, index)
    own = [token.text for token in tokens[index:end] if token.depth <= tokens[index].depth + 1]
    if not _CONTENTS.issuperset(attributes) or ":" in own or "..." in own:
        return depth
    is_iterated = text_at(tokens, dotted_start(tokens, index) - 1) == "in"
    is_iterated |= any(call.name in _ITERATORS for call in calls)
    return depth - own.count("[") - (0 if "(" in own else own.count(",")) - attributes.count("get") - is_iterated


def _changes(tokens: list[Token], index: int, calls: list[Call]) -> bool:
    attributes, end = trailers(tokens, index)
    return (
        (is_target(tokens, index) and (end > index + 1 or text_at(tokens, end) in UPDATES))
        or not _CHANGING_METHODS.isdisjoint(attributes)
        or (bool(calls) and _is_output(calls[0]))
        # NumPy's and SciPy's keywords for using an input as scratch space.
        or (bool(calls) and any(token.text.startswith("overwrite_") for token in tokens))
    )


def _changes_result(tokens: list[Token], index: int) -> bool:
    """Whether the statement changes what a call around the name gives, as `np.ravel(table)[0] = 1` does."""
    return index < changed_end(tokens) or any(token.text in _CHANGING_METHODS for token in tokens[index + 1 :])


def _is_starred(tokens: list[Token], index: int) -> bool:
    start = dotted_start(tokens, index)
    return text_at(tokens, start - 1) in ("*", "**") and text_at(tokens, start - 2) in (",", *OPENERS)


def _is_output(call: Call) -> bool:
    if call.keyword:
        return call.keyword in _OUTPUTS
    if call.position == 0:
        return call.name in _CHANGE_FIRST_ARGUMENT
    import numpy

    function = vars(numpy).get(call.name) if call.name not in ("abs", "divmod") or call.is_method else None
    inputs = function.nin if isinstance(function, numpy.ufunc) else _OUTPUT_POSITIONS.get(call.name)
    return inputs is not None and call.position >= inputs


def _only_reads(scope: Scope, call: Call, *, is_blank: bool) -> bool:
    if call.name in _READERS or is_blank:
        return call.name in _READERS
    imports = [each for each in _home(scope, call.root).bindings.get(call.root, ()) if isinstance(each, Import)]
    libraries = {each.module.partition(".")[0] for each in imports} or {call.root}
    if libraries <= _READING_LIBRARIES:
        return True
    # An array's method takes its output one place earlier than NumPy's function does.
    is_output = call.is_method and _is_output(call._replace(position=call.position + 1))
    return not is_output and (call.name in _USUAL_READERS or call.name.startswith("assert"))


def _is_handed_on(tokens: list[Token], index: int, sharing: frozenset[str]) -> bool:
    """Whether the object or a view of it is passed or assigned here, rather than used as an operand."""
    attributes, end = trailers(tokens, index)
    before = text_at(tokens, dotted_start(tokens, index) - 1)
    return (
        (sharing | _CONTENTS).issuperset(attributes)
        and before in ("", "=", ":=", ",", ":", ".", "in", "else", "or", "return", "yield", *OPENERS)
        and text_at(tokens, end) in ("", "=", ",", ":", "if", "or", "for", "as", *CLOSERS)
    )


def _names_given(scope: Scope, tokens: list[Token], index: int, depth: int) -> Iterator[_Holder]:
    """The names, attributes and containers that the statement puts the object in."""
    start, end = dotted_start(tokens, index), changed_end(tokens)
    depth += 1 if any(token.text == "," and not token.depth for token in tokens[end:]) else 0
    if tokens[0].text in ("return", "yield"):
        # The function's name stands for what it gives.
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
            header = next((line for line in (function.parent or function).lines if _defines(line, function)), None)
            # With `*args`, we cannot tell which name holds it.
            if header and {"*", "**"}.isdisjoint(token.text for token in header.tokens):
                given += [_Holder(function, name, depth) for name in names if name in parameters]
    return given


def _defines(line: Line, function: Scope) -> bool:
    return bool(line.block) and bool(function.lines) and line.block[0] is function.lines[0]
