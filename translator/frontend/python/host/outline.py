"""Builds a file's *outline*: its scopes, and the statements that bind each name in them.

It works from tokens alone, so host code may use any Python syntax.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from keyword import iskeyword

from translator.frontend.python.syntax.lexer import CLOSERS, OPENERS, Line, Token, read_lines
from translator.frontend.python.syntax.nodes import Function
from translator.ir.source import Source, Span

UPDATES = frozenset({"+=", "-=", "*=", "/=", "//=", "%=", "@=", "&=", "|=", "^=", "<<=", ">>=", "**="})


@dataclass(eq=False, slots=True)
class Binding:
    """Something that gives a name a value. This base class stands for those that we cannot follow."""

    span: Span
    scope: Scope
    """The scope of the statement. After `global`, the name itself lives in another scope."""


@dataclass(eq=False, slots=True)
class Import(Binding):
    module: str
    """With a dot in front for each level of a relative import."""
    member: str | None = None

    @property
    def dotted(self) -> str:
        """The full name of what is imported."""
        return self.module + ("" if self.module.endswith(".") or not self.member else ".") + (self.member or "")


@dataclass(eq=False, slots=True)
class Assignment(Binding):
    line: Line


@dataclass(eq=False, slots=True)
class Definition(Binding):
    """A `def` or a `class`."""

    line: Line
    decorators: list[Line]
    inner: Scope


@dataclass(eq=False, slots=True)
class InlineDefinition(Definition):
    """A `def` or a `lambda` that was parsed with the function around it, whose names it shares."""

    tree: Function

    @classmethod
    def of(cls, tree: Function, around: Scope) -> InlineDefinition:
        return cls(tree.span, around, Line([], 0), [], around, tree)


@dataclass(eq=False)
class Scope:
    name: str
    """Qualified, and empty for a module."""
    source: Source
    parent: Scope | None = None
    is_class: bool = False
    is_compiled: bool = False
    """Whether this is a function whose decorator looks like a `jit`."""
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    star_imports: list[Import] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    children: list[Scope] = field(default_factory=list)
    homes: dict[str, Scope] = field(default_factory=dict)
    """Where the names that it declares `global` or `nonlocal` live."""

    def __repr__(self) -> str:
        return self.name or self.source.path

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    @property
    def definition(self) -> Definition | None:
        """The `def` or the `class` that this is the body of."""
        around = [each for own in self.parent.bindings.values() for each in own] if self.parent else []
        return next((each for each in around if isinstance(each, Definition) and each.inner is self), None)

    def visible(self) -> list[Scope]:
        """The scopes in which code here looks for a name, the nearest first."""
        return [self, *[scope for scope in (self.parent.visible() if self.parent else ()) if not scope.is_class]]

    def owner(self, name: str) -> Scope | None:
        for scope in self.visible():
            if name in scope.homes:
                return scope.homes[name].owner(name)
            if name in scope.bindings:
                return scope
        return None

    def all_scopes(self) -> list[Scope]:
        return [self, *[scope for child in self.children for scope in child.all_scopes()]]

    @cached_property
    def mentions(self) -> dict[str, list[tuple[Scope, list[Token], int]]]:
        """Each token that spells a name, here and in the scopes inside, with its line and its place in it."""
        found: dict[str, list[tuple[Scope, list[Token], int]]] = {}
        for scope in self.all_scopes():
            for line in scope.lines:
                for index, token in enumerate(line.tokens):
                    if token.kind == "NAME":
                        found.setdefault(token.text, []).append((scope, line.tokens, index))
        return found

    def span(self, token: Token) -> Span:
        return Span(self.source, token.start, token.end)


def outline(source: Source) -> Scope:
    module = Scope("", source)
    _read_block(module, read_lines(source))
    # Outer scopes come first, so the owner of a nonlocal name is settled when an inner scope asks for it.
    for scope in module.all_scopes():
        for name, home in scope.homes.items():
            if bindings := scope.bindings.pop(name, None):
                (home.owner(name) or module).bindings.setdefault(name, []).extend(bindings)
    return module


def text_at(tokens: list[Token], index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""


def split_at(tokens: list[Token], separator: str, depth: int = 0) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator and token.depth == depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def targets_end(tokens: list[Token]) -> int:
    """Returns the index of a statement's last `=` or its `+=`, or 0 if it assigns nothing."""
    end = 0
    for index, token in enumerate(tokens):
        if not token.depth and token.text == "lambda":
            break
        if not token.depth and (token.text == "=" or token.text in UPDATES):
            end = index
    return end


def _read_block(scope: Scope, lines: list[Line], *, are_cases: bool = False) -> None:
    decorators: list[Line] = []
    for line in lines:
        scope.lines.append(line)
        tokens = line.tokens[1:] if line.tokens[0].text == "async" else line.tokens
        first = text_at(tokens, 0)
        if first == "@":
            decorators.append(line)
            continue
        if first in ("def", "class") and len(tokens) > 1:
            _read_definition(scope, line, tokens, decorators)
        else:
            _read_statement(scope, line, tokens, is_case=are_cases)
            _read_block(scope, line.block, are_cases=first == "match")
        decorators = []


def _read_definition(scope: Scope, line: Line, tokens: list[Token], decorators: list[Line]) -> None:
    name = tokens[1].text
    inner = Scope(f"{scope.name}.{name}".lstrip("."), scope.source, scope, is_class=tokens[0].text == "class")
    inner.is_compiled = any("jit" in token.text for decorator in decorators for token in decorator.tokens)
    scope.children.append(inner)
    _bind(scope, name, Definition(scope.span(tokens[1]), scope, line, decorators, inner))
    for index, token in enumerate([] if inner.is_class else tokens):
        if token.kind == "NAME" and token.depth == 1 and tokens[index - 1].text in ("(", ",", "*", "**"):
            inner.parameters.append(token.text)
            _bind(inner, token.text, Binding(scope.span(token), inner))
    _read_block(inner, line.block)


def _read_statement(scope: Scope, line: Line, tokens: list[Token], *, is_case: bool) -> None:
    first = text_at(tokens, 0)
    opaque = [tokens[index - 1] for index, token in enumerate(tokens) if token.text == ":=" and index]
    if first in ("import", "from"):
        _read_import(scope, tokens)
    elif first in ("global", "nonlocal"):
        if scope.parent:
            home = scope.module if first == "global" else scope.visible()[1]
            scope.homes |= {token.text: home for token in tokens[1::2]}
    elif first == "for":
        opaque += bound_names(split_at(tokens[1:], "in")[0])
    elif first == "del":
        opaque += bound_names(tokens[1:])
    elif is_case:
        pattern = split_at(tokens[1:], "if")[0]
        opaque += [token for index, token in enumerate(pattern) if _is_bare(pattern, index, (".", "(", "="))]
    elif first in ("with", "except"):
        for index in [index for index, token in enumerate(tokens) if token.text == "as"]:
            opaque += bound_names(split_at(tokens[index + 1 :], ",", tokens[index].depth)[0])
    elif end := targets_end(tokens):
        names = bound_names(split_at(tokens[:end], ":")[0])
        if tokens[end].text in UPDATES:
            opaque += names
        else:
            for token in names:
                _bind(scope, token.text, Assignment(scope.span(token), scope, line))
    for token in opaque:
        _bind(scope, token.text, Binding(scope.span(token), scope))


def _is_bare(tokens: list[Token], index: int, trailers: tuple[str, ...]) -> bool:
    is_name = tokens[index].kind == "NAME" and not iskeyword(tokens[index].text)
    return is_name and text_at(tokens, index - 1) != "." and text_at(tokens, index + 1) not in trailers


def bound_names(targets: list[Token]) -> list[Token]:
    """Returns the names that assigning to these targets binds: `a` and `b` for `a, (b, c[i]), d.e`."""
    names = []
    trailer_depth = None
    for index, token in enumerate(targets):
        follows_value = index > 0 and (targets[index - 1].kind == "NAME" or targets[index - 1].text in CLOSERS)
        if trailer_depth is not None:
            trailer_depth = None if token.depth == trailer_depth else trailer_depth
        elif token.text in OPENERS and follows_value:
            trailer_depth = token.depth
        elif _is_bare(targets, index, (".", "(", "[")):
            names.append(token)
    return names


def _read_import(scope: Scope, tokens: list[Token]) -> None:
    before, *after = split_at([token._replace(depth=0) for token in tokens if token.text not in "()"], "import")
    package = "".join(token.text for token in before[1:])
    for item in split_at(after[0] if after else [], ","):
        path, *alias = split_at(item, "as")
        if not path:
            continue
        dotted = "".join(token.text for token in path)
        named = item[-1] if alias else path[0]
        if dotted == "*":
            scope.star_imports.append(Import(scope.span(named), scope, package))
        elif package:
            _bind(scope, named.text, Import(scope.span(named), scope, package, dotted))
        else:
            _bind(scope, named.text, Import(scope.span(named), scope, dotted if alias else named.text))


def _bind(scope: Scope, name: str, binding: Binding) -> None:
    scope.bindings.setdefault(name, []).append(binding)
