"""Evaluates the expressions of host code that a kernel depends on: constants, `jit` decorators and signatures."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from translator.frontend.python.host import calls, overloads
from translator.frontend.python.host.calls import NotConstantError
from translator.frontend.python.host.comprehensions import comprehend
from translator.frontend.python.host.files import Modules
from translator.frontend.python.host.names import HostName, Names, refusing
from translator.frontend.python.host.operations import known, operate
from translator.frontend.python.host.outline import Definition, Scope, outline
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.lexer import Token, read_lines
from translator.frontend.python.syntax.operators import COMPARISONS, UNARY
from translator.frontend.python.syntax.parser import parse_expression
from translator.ir.source import Source, Span
from translator.ir.types import Type
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

from .symbols import Jit, Signature, SourceFunction, Symbol, as_type

_HINTS = ("inline", "forceinline", "debug", "fastmath")
"""Options that change no result here, and so need not be known."""


class Host(Names):
    def __init__(self, modules: Modules, exported: frozenset[str]) -> None:
        super().__init__(modules, exported)
        self._loop_variables: dict[str, Any] = {}
        self._called: set[Definition] = set()
        """The functions whose results are being worked out."""
        self._choosers: dict[Definition, list[overloads.Chooser]] = {}

    # Functions

    def function(self, definition: Definition) -> SourceFunction:
        """Reads a function's `jit` options. A decorator above `jit` is ignored, since it cannot change device code."""
        scope, decorators = definition.scope, definition.decorators
        if not any(self.callee(scope, line.tokens[1:]) for line in decorators):
            return SourceFunction(definition)
        innermost = decorators[-1]
        if not self.callee(scope, innermost.tokens[1:]):
            message = "a decorator below `jit` may change what is compiled"
            raise PythonCode.UNSUPPORTED.refusal(innermost.span(scope.source), message, "remove it, or move it above")
        decorator = parse_expression(scope.source, innermost.tokens[1:])
        return SourceFunction(definition, _as_jit(self.evaluate(scope, decorator)))

    def implementation(
        self,
        callee: SourceFunction,
        positional: Sequence[Type],
        keywords: Mapping[str, Type],
        literals: Mapping[int | str, int],
        use: Span,
    ) -> SourceFunction:
        """What a call with these types compiles, which for a host function may be the choice of an `@overload`."""
        if callee.jit:
            return callee
        if callee.definition not in self._choosers:
            self._choosers[callee.definition] = overloads.choosers_of(self, callee.definition)
        choosers = self._choosers[callee.definition]
        chosen = next(filter(None, (chooser.choose(positional, keywords) for chooser in choosers)), None)
        if choosers and not chosen:
            raise PythonCode.WRONG_TYPE.refusal(use, f"'{callee}' cannot be called: no @overload takes these types")
        return chosen or callee

    def overloaded_member(self, owner: Type, name: str) -> tuple[SourceFunction, bool] | None:
        """What a running program has added to a type under this name, and whether that is a method."""
        return None

    def is_enum_member(self, scope: Scope, name: str) -> bool:
        """Whether `scope[name]` is `scope.name`. Only a running program can say so."""
        return False

    def default(self, definition: Definition, parameter: py.Parameter) -> HostName:
        """The default value of a parameter that has one."""
        scope, default = definition.scope, parameter.default
        assert default
        if isinstance(default, py.Name):
            return self.find(scope, default.name, default.span)
        return HostName("", self.evaluate(scope, default), default.span, scope)

    def callee(self, scope: Scope, tokens: list[Token]) -> Jit | None:
        """Returns the `jit` decorator that the tokens name or call, or None if they name anything else."""
        end = next((index for index, token in enumerate(tokens) if token.text == "("), len(tokens))
        try:
            return _as_jit(self.evaluate(scope, parse_expression(scope.source, tokens[:end])))
        except TranslationError:
            return None

    def _call_jit(self, scope: Scope, jit: Jit, call: py.Call) -> Jit | SourceFunction:
        function = None
        for argument in call.arguments:
            option = argument.keyword or "signature"
            if option == "locals":
                raise NotConstantError("the option `locals` is not supported; cast the values where they are assigned")
            if option not in ("signature", "func_or_sig", "device", *_HINTS):
                continue
            try:
                value = self.evaluate(scope, argument.value)
            except TranslationError:
                if option in _HINTS:
                    continue
                raise
            if isinstance(value, SourceFunction):
                function = value
            elif option in ("signature", "func_or_sig") and value is not None:
                given = value if isinstance(value, list) else [value]
                jit = replace(jit, signatures=tuple(self.signature(item, argument.span) for item in given))
            elif option in ("inline", "forceinline"):
                jit = replace(jit, inline=jit.inline or value in (True, "always"))
            elif option == "device":
                jit = replace(jit, is_device=bool(value))
            elif option == "debug":
                jit = replace(jit, is_debug=bool(value))
            elif option == "fastmath":
                jit = replace(jit, is_fast_math=bool(value))
        return replace(function, jit=jit) if function else jit

    def signature(self, given: object, span: Span) -> Signature:
        help = "a signature looks like 'void(float32[:], int32[:, :], int64)'"
        if isinstance(given, str):
            try:
                given = self.type_text(given)
            except TranslationError as error:
                message = f"cannot read the signature '{given}': {error.diagnostics[0].message}"
                raise PythonCode.BAD_SIGNATURE.refusal(span, message, help) from None
        if isinstance(given, Signature):
            return given
        if (parameters := calls.types_in(given if isinstance(given, tuple) else (given,))) is None:
            raise PythonCode.BAD_SIGNATURE.refusal(span, "this is not a signature", help)
        return Signature(parameters)

    def type_text(self, text: str) -> object:
        """Reads a string in which Numba's types need no prefix."""
        source = Source("", text.strip())
        tokens = [token for line in read_lines(source) for token in line.tokens]
        return self.evaluate(_TYPE_SCOPE, parse_expression(source, tokens))

    # Expressions

    def evaluate(self, scope: Scope, node: py.Expression) -> Any:
        outer, self._loop_variables = self._loop_variables, {}
        try:
            with refusing(node.span), warnings.catch_warnings(action="ignore"):
                return self._evaluate(scope, node)
        finally:
            self._loop_variables = outer

    def _evaluate(self, scope: Scope, node: py.Expression) -> Any:
        match node:
            case py.Literal():
                return node.value
            case py.Name() if node.name in self._loop_variables:
                return self._loop_variables[node.name]
            case py.Comprehension():
                return self._comprehension(scope, node)
            case py.Name():
                return self.find(scope, node.name, node.span).value
            case py.Tuple():
                items = [self._evaluate(scope, item) for item in node.items]
                return items if node.is_list else tuple(items)
            case py.Dict():
                return {known(self._evaluate(scope, key)): self._evaluate(scope, item) for key, item in node.entries}
            case py.Attribute():
                return self.attribute(scope, self._evaluate(scope, node.owner), node.name, node.span).value
            case py.Slice():
                return slice(*[part and self._evaluate(scope, part) for part in (node.start, node.stop, node.step)])
            case py.Subscript():
                owner, index = self._evaluate(scope, node.owner), self._evaluate(scope, node.index)
                return calls.array_of(element, index) if (element := as_type(owner)) else owner[index]
            case py.Unary():
                return UNARY[node.operator](known(self._evaluate(scope, node.operand)))
            case py.Binary():
                return operate(node.operator, self._evaluate(scope, node.left), self._evaluate(scope, node.right))
            case py.Logical():
                left = known(self._evaluate(scope, node.left))
                return left if bool(left) == (node.operator == "or") else self._evaluate(scope, node.right)
            case py.Comparison(_, [left_node, right_node], [symbol]) if symbol in COMPARISONS:
                return operate(symbol, self._evaluate(scope, left_node), self._evaluate(scope, right_node))
            case py.Conditional():
                holds = known(self._evaluate(scope, node.condition))
                return self._evaluate(scope, node.if_true if holds else node.if_false)
            case py.Call():
                return self._call(scope, node)
        raise NotConstantError("we do not work out this kind of expression")

    def _comprehension(self, scope: Scope, node: py.Comprehension) -> list[Any]:
        """In a class's body, only the first iterable sees the class's variables."""
        inner = scope.visible()[1] if scope.is_class else scope

        def evaluate(part: py.Expression) -> Any:
            return known(self._evaluate(scope if part is node.clauses[0].iterable else inner, part))

        return comprehend(node, self._loop_variables, evaluate)

    def _call(self, scope: Scope, call: py.Call) -> object:
        function = self._evaluate(scope, call.function)
        if jit := _as_jit(function):
            return self._call_jit(scope, jit, call)
        if function == Symbol("cuda.declare_device"):
            raise NotConstantError("it is declared as foreign code, which we cannot link")
        if isinstance(function, SourceFunction) and not call.arguments and (result := _sole_result(function)):
            return self._result(function.definition, result)
        arguments: list[Any] = []
        keywords = {}
        for argument in call.arguments:
            value = known(self._evaluate(scope, argument.value), may_be_type=True)
            if argument.keyword:
                keywords[argument.keyword] = value
            else:
                arguments += value if argument.is_starred else [value]
        return calls.call(function, arguments, keywords)

    def _result(self, function: Definition, result: py.Expression) -> object:
        if function in self._called:
            raise NotConstantError(f"'{function.span.text}' calls itself")
        self._called.add(function)
        try:
            return self.evaluate(function.inner, result)
        finally:
            self._called.remove(function)


def _sole_result(function: SourceFunction) -> py.Expression | None:
    """What a function returns, if it has no decorator and does nothing else."""
    definition = function.definition
    lines = [line for line in definition.inner.lines if any(token.kind != "STRING" for token in line.tokens)]
    if definition.decorators or len(lines) != 1 or lines[0].tokens[0].text != "return":
        return None
    result = parse_expression(definition.scope.source, lines[0].tokens[1:])
    return None if definition.span.text in [token.text for token in lines[0].tokens] else result


def _as_jit(value: object) -> Jit | None:
    if isinstance(value, Symbol):
        return calls.DECORATORS.get(value.name)
    return value if isinstance(value, Jit) else None


_TYPE_SCOPE = outline(
    Source(
        "",
        "from numba import *\nfrom numba import Array, CPointer, Tuple, UniTuple, types\n"
        "from numba.cuda.random import xoroshiro128p_type, xoroshiro128p_dtype",
    )
)
