"""Reads types speculatively, because the only way to tell whether `a<b>` or `(a)` is a type is to try it as one.

Each reader takes tokens and an index. It returns what it read with the index after it, or None if there is no type.
"""

from typing import NamedTuple

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.lexer import BRACES, END, NAME, TYPE_KEYWORDS, Token, words
from translator.frontend.csharp.syntax.limits import MAX_TYPE_NESTING, too_nested

# From the C# specification, "Grammar ambiguities". `{` is for `new List<int> {`.
_AFTER_TYPE_ARGUMENTS = words("( ) ] } : ; , . ? == != | ^ && || & [ { =>") | {BRACES, END}
_AFTER_CONSTRAINTS = words("{ => ;") | {BRACES, END}
_KEYWORD_CONSTRAINTS = words("class struct unmanaged notnull new default")
ANGLE_DEPTHS = {"<": 1, ">": -1}


class ReadType(NamedTuple):
    type: nodes.TypeSyntax
    end: int
    """The index of the next token."""


class ReadArguments(NamedTuple):
    types: list[nodes.TypeSyntax]
    end: int


def read_type(tokens: list[Token], index: int, depth: int = 0, *, suffixes: str = "?*[") -> ReadType | None:
    """The longest type that starts at `index`, if one does."""
    start = tokens[index].span
    read = _read_core(tokens, index, depth) if depth <= MAX_TYPE_NESTING else None
    if read is None:
        return None
    type, index = read
    while (kind := tokens[index].kind) in suffixes and depth <= MAX_TYPE_NESTING:
        depth += 1
        if kind == "[":
            ranks, end = read_ranks(tokens, index)
            if not ranks:
                break
            for rank in reversed(ranks):
                type = nodes.ArrayType(start.to(tokens[end - 1].span), type, rank)
            index = end
        else:
            type = (nodes.PointerType if kind == "*" else nodes.NullableType)(start.to(tokens[index].span), type)
            index += 1
    return ReadType(type, index)


def read_ranks(tokens: list[Token], index: int) -> tuple[list[int], int]:
    """Reads array brackets. For `[][,]` it returns the ranks [1, 2] and the index after the last bracket."""
    ranks: list[int] = []
    while tokens[index].kind == "[":
        end = index + 1
        while tokens[end].kind == ",":
            end += 1
        if tokens[end].kind != "]":
            break
        if len(ranks) == MAX_TYPE_NESTING:
            raise too_nested("array types", MAX_TYPE_NESTING, tokens[index].span)
        ranks.append(end - index)
        index = end + 1
    return ranks, index


def read_name(tokens: list[Token], index: int, depth: int = 0) -> tuple[nodes.NamedType, int]:
    """A dotted name with its type arguments. The token at `index` is a name."""
    start, name = tokens[index].span, None
    for _ in range(MAX_TYPE_NESTING):
        word = tokens[index].value
        arguments, index = _read_arguments(tokens, index + 1, depth) or ([], index + 1)
        last = name = nodes.NamedType(start.to(tokens[index - 1].span), name, word, arguments)
        end = index
        if tokens[index].kind != "." or tokens[index + 1].kind != NAME:
            break
        index += 1
    return last, end


def read_arguments_in_expression(tokens: list[Token], index: int) -> ReadArguments | None:
    """The type arguments at `index`, unless its `<` is a comparison."""
    read = _read_arguments(tokens, index, 0)
    return read if read and tokens[read.end].kind in _AFTER_TYPE_ARGUMENTS else None


def read_constraints(tokens: list[Token], index: int) -> tuple[list[nodes.Constraint], int]:
    """Reads the `where` clauses at `index`, if there are any, up to the body that follows them."""
    constraints, parameter = [], ""
    while (parameter or tokens[index].text == "where") and tokens[index].kind not in _AFTER_CONSTRAINTS:
        token = tokens[index]
        if token.text == "where" and tokens[index + 2].kind == ":":
            parameter, index = tokens[index + 1].value, index + 3
        elif not parameter:
            break
        elif token.text == "allows":  # `allows ref struct` demands nothing.
            index += 3
        elif token.text in _KEYWORD_CONSTRAINTS:
            constraints.append(nodes.Constraint(token.span, parameter, token.text))
            index += 1
        elif read := read_type(tokens, index, suffixes="["):
            constraints.append(nodes.Constraint(read.type.span, parameter, read.type))
            index = read.end
        else:
            index += 1
    return constraints, index


def _read_core(tokens: list[Token], index: int, depth: int) -> tuple[nodes.TypeSyntax, int] | None:
    token = tokens[index]
    if token.kind == NAME:
        return read_name(tokens, index, depth)
    if token.kind in TYPE_KEYWORDS:
        return nodes.KeywordType(token.span, token.kind), index + 1
    if token.kind == "(":
        return _read_tuple(tokens, index, depth)
    if token.kind == "delegate" and tokens[index + 1].kind == "*":
        return _read_function_pointer(tokens, index)
    return None


def _read_arguments(tokens: list[Token], index: int, depth: int) -> ReadArguments | None:
    if tokens[index].kind != "<":
        return None
    if depth >= MAX_TYPE_NESTING and tokens[index - 2].kind == "<":  # `a < b, c < d, ...` may yet be comparisons.
        raise too_nested("type arguments", MAX_TYPE_NESTING, tokens[index].span)
    types = []
    while read := read_type(tokens, index + 1, depth + 1):
        types.append(read.type)
        index = read.end
        if tokens[index].kind != ",":
            return ReadArguments(types, index + 1) if tokens[index].kind == ">" else None
    return None


def _read_tuple(tokens: list[Token], index: int, depth: int) -> ReadType | None:
    tuple_type = nodes.TupleType(tokens[index].span, [], [])
    while read := read_type(tokens, index + 1, depth + 1):
        is_named = tokens[read.end].kind == NAME
        tuple_type.elements.append(read.type)
        tuple_type.names.append(tokens[read.end].value if is_named else None)
        index = read.end + 1 if is_named else read.end
        if tokens[index].kind != ",":
            tuple_type.span = tuple_type.span.to(tokens[index].span)
            is_tuple = tokens[index].kind == ")" and len(tuple_type.elements) > 1
            return ReadType(tuple_type, index + 1) if is_tuple else None
    return None


def _read_function_pointer(tokens: list[Token], index: int) -> ReadType | None:
    """Reads `delegate*<...>`. No kernel can use a function pointer, so it becomes a name that nothing declares."""
    depth = 0
    for end in range(index, len(tokens)):
        kind = tokens[end].kind
        depth += ANGLE_DEPTHS.get(kind, 0)
        if kind == ">" and not depth:
            return ReadType(nodes.NamedType(tokens[index].span.to(tokens[end].span), None, "delegate*", []), end + 1)
        if kind in (";", END):
            break
    return None
