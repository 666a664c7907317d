"""Finds host code that may give a name a new value without an assignment to that name.

globals().update(settings)
setattr(Limits, key, value)
sizes.TILE = 32               in a file that imports `sizes`
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from translator.frontend.python.host.outline import Definition, Import, Scope, split_at, text_at
from translator.frontend.python.host.usage import after_brackets, enclosing_calls, is_target, trailers
from translator.frontend.python.syntax.lexer import Token
from translator.ir.source import Span

_READING_CALLS = frozenset({"getattr", "hasattr", "dir", "getmembers", "dict", "list", "sorted", "len", "print"})
_READING_CALLS |= {"eval", "timeit", "repeat", "Timer", "format_map", "testmod"}
_HARMLESS_DECORATORS = frozenset({"dataclass", "unique", "verify", "final", "total_ordering"})
_FINDS_A_MODULE = ("modules", "import_module", "__import__", "getmodule")
_OWN_MODULE = ("__name__", "'__main__'", '"__main__"', "currentframe")


def find_rebinding(owner: Scope, name: str, files: Sequence[Scope]) -> Span | None:
    """`files` are the modules whose code may run, and `name` lives in `owner`."""
    places = [] if owner.parent else list(_through_own_globals(owner, name))
    if owner.is_class and owner.parent:
        places += _unknown_decorators(owner.parent, owner)
    if owner.is_class or not owner.parent:
        places += [place for file in files for place in _from_outside(file, owner, name)]
    return places[0] if places else None


def _unknown_decorators(around: Scope, owner: Scope) -> Iterator[Span]:
    for binding in around.bindings.get(owner.name.rpartition(".")[2], ()):
        for line in binding.decorators if isinstance(binding, Definition) else ():
            if _HARMLESS_DECORATORS.isdisjoint(token.text for token in line.tokens):
                yield line.span(around.source)


def find_attribute_store(module: Scope, name: str) -> Span | None:
    """A place that assigns `something.name`."""
    return next((place for receiver, place in _attribute_stores(module, name) if receiver != "self"), None)


def _attribute_stores(module: Scope, name: str) -> Iterator[tuple[str, Span]]:
    for scope, tokens, index in module.mentions.get(name, ()):
        if text_at(tokens, index - 1) == "." and is_target(tokens, index):
            yield text_at(tokens, index - 2), scope.span(tokens[index])


def _through_own_globals(module: Scope, name: str) -> Iterator[Span]:
    for word in ("globals", "vars", "locals", "exec", "f_globals", "__globals__", "__main__", *_FINDS_A_MODULE):
        for scope, tokens, index in module.mentions.get(word, ()):
            if tokens[0].text not in ("import", "from", "def") and _may_set(scope, tokens, index, name):
                yield scope.span(tokens[index])
    for binding in [each for scope in module.all_scopes() for own in scope.bindings.values() for each in own]:
        if isinstance(binding, Import) and binding.module == "__main__" and binding.span.text != "__main__":
            yield binding.span


def _may_set(scope: Scope, tokens: list[Token], index: int, name: str) -> bool:
    """Whether a word that reaches the module's own names is used in a way that may set this one."""
    word, is_attribute = tokens[index].text, text_at(tokens, index - 1) == "."
    if word in ("f_globals", "__globals__", "__main__"):
        return _is_changed(tokens, index, index + 1, name)
    if text_at(tokens, index + 1) not in ("(", "["):
        return False
    end = after_brackets(tokens, index + 1)
    inside = tokens[index + 2 : end - 1]
    if word in _FINDS_A_MODULE:
        return any(token.text in _OWN_MODULE for token in inside) and _is_changed(tokens, index, end, name)
    if is_attribute or scope.owner(word):
        return False
    if word == "exec":
        # With a namespace of its own, it is that namespace which changes.
        code, *namespaces = split_at(inside, ",", tokens[index].depth + 1)
        return not namespaces and (not _is_literal(code) or name in code[0].text or "import" in code[0].text)
    return not inside and (word == "globals" or not scope.parent) and _is_changed(tokens, index, end, name)


def _is_changed(tokens: list[Token], index: int, end: int, name: str) -> bool:
    """Whether the module or the dictionary of names at `tokens[index:end]` may have `name` set, now or later."""
    following = text_at(tokens, end)
    if following == "[":
        key = tokens[end + 1 : after_brackets(tokens, end) - 1]
        return _may_spell(key, name) and (is_target(tokens, index) or _is_literal(key))
    if following == ".":
        member = text_at(tokens, end + 1)
        if member == "__dict__":
            return _is_changed(tokens, index, end + 2, name)
        return member in (name, "update", "setdefault", "pop", "__setitem__", "__setattr__", "__ior__")
    calls = enclosing_calls(tokens, index)
    if calls and calls[0].name == "setattr":
        return _may_spell(split_at(tokens[end + 1 :], ",", tokens[index].depth)[0], name)
    return text_at(tokens, index - 1) not in ("in", "**", "%") and not (calls and calls[0].name in _READING_CALLS)


def _is_literal(tokens: list[Token]) -> bool:
    return len(tokens) == 1 and tokens[0].kind == "STRING" and tokens[0].text[0] in "'\""


def _may_spell(key: list[Token], name: str) -> bool:
    return not _is_literal(key) or key[0].text.strip("'\"") == name


def names_for(file: Scope, owner: Scope) -> set[str]:
    """The names by which a file may know a module or a class."""
    path = Path(owner.source.path).absolute()
    own = owner.name.rpartition(".")[2] or (path.parent.name if path.stem == "__init__" else path.stem)
    names = {own} if owner.is_class or file is not owner else set()
    for scope in file.all_scopes():
        for alias, bindings in scope.bindings.items():
            imports = [binding for binding in bindings if isinstance(binding, Import)]
            if any((each.member or each.module.rpartition(".")[2]) == own for each in imports):
                names.add(alias)
    return names


def _from_outside(file: Scope, owner: Scope, name: str) -> Iterator[Span]:
    names = names_for(file, owner)
    uses = [use for each in sorted(names) for use in file.mentions.get(each, ())]
    uses = [use for use in uses if use[1][0].text not in ("import", "from", "class", "def")]
    if owner.is_class and file is owner.module:
        uses += [use for use in file.mentions.get("cls", ()) if use[0].parent is owner and use[1][0].text != "def"]
    is_handed_on = False
    for scope, tokens, index in uses:
        calls, following = enclosing_calls(tokens, index), text_at(tokens, index + 1)
        is_opened = following == "," and bool(calls) and calls[0].name == "setattr"
        if (
            (is_opened or text_at(tokens, index + 2) == "__dict__") and _is_changed(tokens, index, index + 1, name)
        ) or (following == "." and trailers(tokens, index)[0][0] == name and is_target(tokens, index)):
            yield scope.span(tokens[index])
        is_handed_on |= following not in (".", "(") and not is_opened
    if is_handed_on:
        # It may now go by any name.
        yield from [place for receiver, place in _attribute_stores(file, name) if receiver != "self"]
        for word in ("setattr", "vars", "__dict__"):
            for scope, tokens, index in file.mentions.get(word, ()):
                receiver = text_at(tokens, index - 2 if word == "__dict__" else index + 2)
                if receiver != "self" and receiver not in (names if word == "setattr" else ()):
                    yield scope.span(tokens[index])
