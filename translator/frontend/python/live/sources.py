"""Finds the text of a live function, and makes sure that it is the text that Python compiled.

A file may have been edited since it was imported, so the text is compiled again, and the two are compared.
"""

import ast
import dis
import linecache
import os
import re
import sys
import warnings
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any

from translator.frontend.python.host.outline import Definition, outline
from translator.ir.source import Source, whole_file
from translator.support.codes.python import PythonCode

_LAMBDA = "<lambda>"
_REMEMBERED_TEXTS = 4096
# These depend on the code around a function, which a notebook compiles apart from it.
_INCIDENTAL = frozenset({"EXTENDED_ARG", "NOP", "PUSH_NULL"})
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)

_generated: deque[bytes | ast.Module] = deque(maxlen=_REMEMBERED_TEXTS)


@cache
def remember_generated_code() -> None:
    """From now on, keeps the text of the functions that the program makes with `exec`. This cannot be undone."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "compile" or getattr(sys._getframe().f_back, "f_globals", None) is globals():
            return
        code, path = arguments
        has_function = isinstance(code, bytes) and (b"def " in code or b"lambda" in code)
        if isinstance(code, ast.Module) or (has_function and not os.path.isfile(path or "")):
            _generated.append(code)

    sys.addaudithook(on_event)


def remember_source(function: FunctionType) -> None:
    """Reads the function's file now, in case it is edited before the first launch."""
    linecache.getlines(function.__code__.co_filename, function.__globals__)


def definition_of(function: FunctionType) -> Definition:
    """Raises TranslationError."""
    code = function.__code__
    for path, text in _texts(function):
        if definition := _find(code, path, text):
            return definition
    if linecache.getlines(code.co_filename):
        message = f"the file no longer holds the '{code.co_name}' that is running"
        help = "it has been edited, or the function was generated; start the program again"
    else:
        message = f"Python has not kept the source of '{code.co_name}'"
        help = "define it in a file or a notebook; `cs2cu capture` also sees functions that `exec` makes"
    raise PythonCode.NO_SOURCE.refusal(whole_file(code.co_filename), message, help)


def _texts(function: FunctionType) -> Iterator[tuple[str, str]]:
    """The texts that may hold the function, each with a path for messages."""
    path, name = function.__code__.co_filename, function.__code__.co_name
    yield path, "".join(linecache.getlines(path, function.__globals__))
    linecache.checkcache(path)  # The module may have been reloaded.
    yield path, "".join(linecache.getlines(path, function.__globals__))
    for code in reversed(list(_generated)):
        if name.strip("<>") in (text := _text_of(code)):
            yield "<generated>", text
    if get_ipython := function.__globals__.get("get_ipython"):
        yield from _cells_under_magics(get_ipython())


def _cells_under_magics(shell: Any) -> Iterator[tuple[str, str]]:
    """A magic such as `%%time` compiles the rest of its cell by itself, and only the history keeps that text."""
    for number, cell in reversed(list(enumerate(shell.history_manager.input_hist_raw))):
        if magics := re.match(r"\s*(%%.*\n\s*)+", cell):
            try:
                text = shell.transform_cell(cell[magics.end() :])
            except SyntaxError:  # The cell is in another language.
                continue
            yield f"In[{number}]", "\n" * magics[0].count("\n") + text


@lru_cache(_REMEMBERED_TEXTS)
def _text_of(code: bytes | ast.Module) -> str:
    try:
        return code.decode() if isinstance(code, bytes) else ast.unparse(code)
    except (AttributeError, TypeError, ValueError):  # Python refused this code too.
        return ""


def _find(code: CodeType, path: str, text: str) -> Definition | None:
    if code.co_name == _LAMBDA:
        return _find_lambda(code, path, text)
    lines = [each.co_firstlineno for each in _functions(text) if _is_same(code, each)]
    if not lines:
        return None
    return _definitions(path, text).get(code.co_firstlineno if code.co_firstlineno in lines else lines[0])


def _find_lambda(code: CodeType, path: str, text: str) -> Definition | None:
    """Rewrites the lambda as a `def`, on the line that it has in its file."""
    nodes = ast.walk(ast.parse(text)) if _functions(text) else ()
    for node in [node for node in nodes if isinstance(node, ast.Lambda)]:
        enclosed = f"def outer({', '.join(code.co_freevars)}): return {ast.unparse(node)}"
        if any(_is_same(code, each) for each in _functions(enclosed)):
            spelled = f"def anonymous({ast.unparse(node.args)}): return {ast.unparse(node.body)}\n"
            return _definitions(path, "\n" * (node.lineno - 1) + spelled)[node.lineno]
    return None


@lru_cache(256)
def _definitions(path: str, text: str) -> dict[int, Definition]:
    """By the line on which each starts, which is that of its first decorator."""
    source = Source(path, text)
    bindings = [each for scope in outline(source).all_scopes() for own in scope.bindings.values() for each in own]
    definitions = [binding for binding in bindings if isinstance(binding, Definition)]
    return {[*each.decorators, each.line][0].span(source).line: each for each in definitions}


@lru_cache(256)
def _functions(text: str) -> list[CodeType]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = [compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)]
    except (SyntaxError, ValueError):
        return []
    for code in found:
        found += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return found


def _is_same(running: CodeType, written: CodeType) -> bool:
    if running.co_name != written.co_name:
        return False
    if "@pytest_ar" in running.co_names:  # pytest has rewritten its `assert` statements.
        return running.co_firstlineno == written.co_firstlineno
    return _meaning(running) == _meaning(written)


def _meaning(code: CodeType) -> list[object]:
    """The parameters and the instructions, without positions and without what depends on how they were compiled."""
    instructions = [each for each in dis.get_instructions(code) if each.opname not in _INCIDENTAL]
    meaning: list[object] = [code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
    for each in instructions:
        if each.opcode in _JUMPS:
            operand: object = bisect_left(instructions, each.argval, key=lambda other: other.offset)
        else:
            operand = _meaning(each.argval) if isinstance(each.argval, CodeType) else _spelled(each.argval)
        meaning.append((each.opname.replace("LOAD_METHOD", "LOAD_ATTR"), operand))
    return meaning


def _spelled(constant: object) -> object:
    """Tells 1 from 1.0, which compare equal."""
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)
