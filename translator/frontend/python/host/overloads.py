"""Works out which function an `@overload` puts in place of a host function, for the types of a call.

    @overload(width)
    def choose(v):
        if isinstance(v, types.Float):     ->   width(1.5) calls the lambda
            return lambda v: 8

Only `if`, `def` and `return` are followed, with tests of the arguments' types.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from translator.frontend.python import types
from translator.frontend.python.host.outline import Definition, InlineDefinition
from translator.frontend.python.host.symbols import Jit, SourceFunction, Symbol, as_type
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.operators import COMPARISONS
from translator.frontend.python.syntax.parser import parse_expression, parse_function
from translator.ir.query import is_integer
from translator.ir.source import Span
from translator.ir.types import BOOL, ArrayType, Scalar, Type
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

if TYPE_CHECKING:
    from translator.frontend.python.host.constants import Host

TARGETS = ("cuda", "gpu", "generic")
"""The most specific comes first. An overload for "cpu" does not apply to a kernel."""

_DEVICE = Jit(is_device=True)
_CLASSES: dict[str, Callable[[Type], bool]] = {
    "numba.Boolean": lambda type: type is BOOL,
    "numba.Integer": is_integer,
    "numba.Float": lambda type: type in types.FLOATS,
    "numba.Complex": lambda type: type in types.COMPLEXES,
    "numba.Number": lambda type: type in types.NUMBERS and type is not BOOL,
    "numba.Array": lambda type: isinstance(type, ArrayType | types.StridedType),
    "numba.Record": types.is_record,
    "numba.NoneType": lambda type: type == types.NONE,
    "numba.BaseTuple": lambda type: isinstance(type, types.TupleType),
    "numba.UniTuple": lambda type: isinstance(type, types.TupleType) and not type.fields and len(set(type.items)) == 1,
}
_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    **COMPARISONS,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
    "is": COMPARISONS["=="],
    "is not": COMPARISONS["!="],
}


def choosers_of(host: Host, function: Definition) -> list[Chooser]:
    scopes = [scope for module in host.modules.program() for scope in module.all_scopes()]
    bindings = [binding for scope in scopes for own in scope.bindings.values() for binding in own]
    found = [
        (TARGETS.index(target), Chooser(host, binding, function.span.text))
        for binding in bindings
        if isinstance(binding, Definition)
        for overloaded, target in _overloaded_by(host, binding)
        if overloaded == SourceFunction(function) and target in TARGETS
    ]
    return [chooser for _, chooser in sorted(found, key=lambda pair: pair[0])]


def _overloaded_by(host: Host, chooser: Definition) -> Iterator[tuple[object, Any]]:
    scope = chooser.scope
    for line in chooser.decorators:
        with suppress(TranslationError):
            call = parse_expression(scope.source, line.tokens[1:])
            if isinstance(call, py.Call) and host.evaluate(scope, call.function) == Symbol("numba.overload"):
                targets = [host.evaluate(scope, each.value) for each in call.arguments if each.keyword == "target"]
                for first in call.arguments[:1]:
                    yield host.evaluate(scope, first.value), targets[0] if targets else "generic"


class Chooser:
    """A function that is marked `@overload`. What it returns is given the `name` of the function that it replaces."""

    def __init__(self, host: Host, definition: Definition, name: str) -> None:
        self._host, self._scope, self._name = host, definition.inner, name
        self._tree = parse_function(definition.scope.source, definition.line)
        self._made: dict[py.Function, SourceFunction] = {}
        self._values: dict[str, object] = {}

    def choose(self, positional: Sequence[Type], keywords: Mapping[str, Type]) -> SourceFunction | None:
        parameters = self._tree.parameters
        for parameter in [each for each in parameters if each.is_variadic]:
            message = "in a file, an @overload cannot have a `*` parameter"
            raise PythonCode.UNSUPPORTED.refusal(parameter.span, message, "run the program with `cs2cu capture`")
        given = dict(zip([each.name for each in parameters], positional, strict=False), **keywords)
        if not all(each.name in given or each.default for each in parameters):
            return None
        omitted = [each for each in parameters if each.name not in given]
        self._values = {each.name: self._value(each.default) for each in omitted if each.default}
        self._values |= given
        pending = self._tree.body[::-1]
        while pending:
            match statement := pending.pop():
                case py.If():
                    pending += (statement.then if self._value(statement.condition) else statement.otherwise)[::-1]
                case py.Define():
                    self._values[statement.function.name] = self._function(statement.function)
                case py.Return():
                    return self._result(statement)
                case py.Raise(_, None):
                    return None
                case py.Comment() | py.BlankLine() | py.Pass() | py.Evaluate(_, py.Literal()):
                    pass
                case _:
                    raise _not_followed(statement.span)
        return None

    def _result(self, statement: py.Return) -> SourceFunction | None:
        result = self._value(statement.value) if statement.value else None
        if result is not None and not isinstance(result, SourceFunction):
            raise _not_followed(statement.span)
        return result and replace(result, jit=_DEVICE)

    def _function(self, tree: py.Function) -> SourceFunction:
        if tree not in self._made:
            self._made[tree] = SourceFunction(InlineDefinition.of(replace(tree, name=self._name), self._scope))
        return self._made[tree]

    def _value(self, node: py.Expression) -> Any:
        match node:
            case py.Name(_, name) if name in self._values:
                return self._values[name]
            case py.Lambda():
                return self._function(node.function)
            case py.Tuple():
                return tuple(map(self._value, node.items))
            case py.Unary(_, "not"):
                return not self._value(node.operand)
            case py.Logical(_, left, "and", right):
                return self._value(left) and self._value(right)
            case py.Logical(_, left, "or", right):
                return self._value(left) or self._value(right)
            case py.Conditional():
                return self._value(node.if_true if self._value(node.condition) else node.if_false)
            case py.Comparison(span, [left, right], [symbol]):
                return _compared(span, symbol, self._value(left), self._value(right))
            case py.Call(span, py.Name(_, "isinstance"), [value, classes]):
                return _is_instance(span, self._value(value.value), self._value(classes.value))
            case py.Attribute(span, owner, name) if isinstance(type := self._value(owner), Type):
                return _attribute(span, type, name)
        constant = self._host.evaluate(self._scope, node)
        is_numbas = isinstance(constant, Symbol) and constant.name.startswith(("numba.", "cuda."))
        return (is_numbas and as_type(constant)) or constant


def _compared(span: Span, symbol: str, left: object, right: object) -> object:
    # We lack an unknown symbol's value, and the layout that is part of an array's type in Numba.
    parts = [part for side in (left, right) for part in (side if isinstance(side, tuple) else (side,))]
    if not any(isinstance(part, Symbol) for part in parts) and sum(map(_is_array, parts)) < 2:
        with suppress(TypeError):
            return _TESTS[symbol](left, right)
    raise _not_followed(span)


def _is_array(value: object) -> bool:
    return isinstance(value, ArrayType | types.StridedType)


def _is_instance(span: Span, value: object, classes: object) -> bool:
    names = [repr(each) for each in (classes if isinstance(classes, tuple) else (classes,))]
    if not _CLASSES.keys() >= set(names):
        raise _not_followed(span)
    return isinstance(value, Type) and any(_CLASSES[name](value) for name in names)


def _attribute(span: Span, type: Type, name: str) -> object:
    match type, name:
        case ArrayType(element) | types.StridedType(element), "dtype":
            return element
        case ArrayType(_, rank) | types.StridedType(_, rank), "ndim":
            return rank
        case Scalar(bits=bits), "bitwidth":
            return bits
    raise _not_followed(span)


def _not_followed(span: Span) -> TranslationError:
    message = "in an @overload, only `if`, `def`, `return` and simple tests of types are read from a file"
    return PythonCode.NOT_CONSTANT.refusal(span, message, "run the program with `cs2cu capture`")
