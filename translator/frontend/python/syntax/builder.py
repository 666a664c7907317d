"""Makes a node for each rule of grammar/python.lark, as the parser reduces it."""

import warnings
from ast import literal_eval
from contextlib import suppress
from typing import Any, NamedTuple

from lark import Transformer, v_args

from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.operators import BINARY, UNARY, result_bits
from translator.ir.nodes import Notation
from translator.ir.source import Span
from translator.support.codes.python import PythonCode

# CPython leaves larger integers to be worked out at run time.
_MAX_FOLDED_BITS = 128
_NOTATIONS = {"0x": Notation.HEX, "0b": Notation.BINARY}


class Lexeme(NamedTuple):
    """A token as the parser takes it. `type` is the grammar's terminal."""

    type: str
    text: str
    span: Span


def _literal_value(lexeme: Lexeme) -> Any:
    """Reads one number or string token. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return literal_eval(lexeme.text)
    except (SyntaxError, ValueError):
        if lexeme.type == "STRING" and not {"f", "t"}.isdisjoint(lexeme.text[:2].lower().split("'")[0].split('"')[0]):
            help = 'give `print` the parts: print("x is", x)'
            raise PythonCode.UNSUPPORTED.refusal(lexeme.span, "an f-string is not supported", help) from None
        raise PythonCode.SYNTAX.refusal(lexeme.span, f"this is not a valid {lexeme.type.lower()}") from None


def _number(node: py.Expression) -> Any:
    return node.value if isinstance(node, py.Literal) and isinstance(node.value, int | float | complex) else None


def _target(node: py.Expression) -> py.Expression:
    if isinstance(node, py.Tuple):
        for item in node.items:
            _target(item)
    elif not isinstance(node, py.Name | py.Attribute | py.Subscript):
        raise PythonCode.SYNTAX.refusal(node.span, "this cannot be assigned to")
    return node


@v_args(inline=True)
class TreeBuilder(Transformer[Any, Any]):
    def function(self, name: Lexeme, *parts: Any) -> py.Function:
        parameters = [part for part in parts if isinstance(part, py.Parameter)]
        for index, parameter in enumerate(parameters):
            if parameter.name in [earlier.name for earlier in parameters[:index]]:
                raise PythonCode.SYNTAX.refusal(parameter.span, f"there are two parameters named '{parameter.name}'")
        return py.Function(name.span, name.text, parameters, parts[-1])

    def parameter(self, name: Lexeme, annotation: py.Expression | None, default: py.Expression | None) -> py.Parameter:
        return py.Parameter(name.span, name.text, annotation, default)

    def bare_parameter(self, name: Lexeme, default: py.Expression | None) -> py.Parameter:
        return self.parameter(name, None, default)

    def define(self, function: py.Function) -> py.Define:
        return py.Define(function.span, function)

    def anonymous(self, keyword: Lexeme, parameters: Any, _colon: Lexeme, result: py.Expression) -> py.Lambda:
        function = self.function(
            keyword._replace(text="anonymous"), *parameters or (), [py.Return(result.span, result)]
        )
        return py.Lambda(keyword.span.to(result.span), function)

    def variadic(self, name: Lexeme, _annotation: py.Expression | None) -> py.Parameter:
        return py.Parameter(name.span, name.text, None, None, is_variadic=True)

    def keywords(self, name: Lexeme) -> None:
        raise PythonCode.UNSUPPORTED.refusal(name.span, "a `**` parameter is not supported", "name each parameter")

    def block(self, *statements: py.Statement) -> py.Block:
        return list(statements)

    def comment(self, token: Lexeme) -> py.Statement:
        if token.type == "BLANK":
            return py.BlankLine(token.span)
        return py.Comment(token.span, token.text, token.type == "TRAILING")

    def if_statement(
        self, keyword: Lexeme, condition: py.Expression, then: py.Block, otherwise: py.Block | py.If | None = None
    ) -> py.If:
        rest: py.Block = [otherwise] if isinstance(otherwise, py.If) else otherwise or []
        return py.If(keyword.span.to(condition.span), condition, then, rest)

    def while_statement(
        self, keyword: Lexeme, condition: py.Expression, body: py.Block, otherwise: py.Block | None = None
    ) -> py.While:
        return py.While(keyword.span.to(condition.span), condition, body, otherwise or [])

    def for_statement(self, keyword: Lexeme, *parts: Any) -> py.For:
        target, _, iterable, body, *otherwise = parts
        span = keyword.span.to(iterable.span)
        return py.For(span, _target(target), iterable, body, otherwise[0] if otherwise else [])

    def evaluate(self, value: py.Expression) -> py.Evaluate:
        return py.Evaluate(value.span, value)

    def assign(self, *parts: py.Expression) -> py.Assign | py.Define:
        match parts:
            case py.Name(span, name), py.Lambda(_, function):
                return self.define(py.Function(span, name, function.parameters, function.body))
        return py.Assign(parts[0].span.to(parts[-1].span), [_target(part) for part in parts[:-1]], parts[-1])

    def annotated(self, target: py.Expression, _annotation: py.Expression, value: py.Expression | None) -> py.Statement:
        return self.assign(target, value) if value else py.Pass(target.span)

    def update(self, target: py.Expression, operator: Lexeme, value: py.Expression) -> py.Update:
        if isinstance(target, py.Tuple):
            raise PythonCode.SYNTAX.refusal(target.span, f"`{operator.text}` takes a single target")
        return py.Update(target.span.to(value.span), _target(target), operator.text[:-1], value)

    def return_statement(self, keyword: Lexeme, value: py.Expression | None) -> py.Return:
        return py.Return(keyword.span.to((value or keyword).span), value)

    def assert_statement(self, keyword: Lexeme, condition: py.Expression, *message: Any) -> py.Raise:
        return py.Raise(keyword.span.to(condition.span), condition, message[-1] if message else None)

    def raise_statement(self, keyword: Lexeme, error: py.Expression | None) -> py.Raise:
        return py.Raise(keyword.span.to((error or keyword).span), None, error)

    def global_statement(self, keyword: Lexeme, *rest: Lexeme) -> py.Global:
        return py.Global(keyword.span.to(rest[-1].span), [name.text for name in rest[::2]])

    def jump(self, keyword: Lexeme) -> py.Statement:
        return {"break": py.Break, "continue": py.Continue, "pass": py.Pass}[keyword.text](keyword.span)

    def bare_tuple(self, *items: py.Expression) -> py.Tuple:
        return py.Tuple(items[0].span.to(items[-1].span), list(items))

    def conditional(self, if_true: py.Expression, condition: py.Expression, if_false: py.Expression) -> py.Conditional:
        return py.Conditional(if_true.span.to(if_false.span), if_true, condition, if_false)

    def logical(self, left: py.Expression, operator: Lexeme, right: py.Expression) -> py.Logical:
        return py.Logical(left.span.to(right.span), left, operator.text, right)

    def comparison(self, *parts: Any) -> py.Comparison:
        return py.Comparison(parts[0].span.to(parts[-1].span), list(parts[::2]), list(parts[1::2]))

    def comparator(self, *words: Lexeme) -> str:
        return " ".join(word.text for word in words)

    def unary(self, operator: Lexeme, operand: py.Expression) -> py.Expression:
        node = py.Unary(operator.span.to(operand.span), operator.text, operand)
        if (value := _number(operand)) is not None:
            with suppress(TypeError):
                return py.Literal(node.span, UNARY[node.operator](value), folded=node)
        return node

    def binary(self, left: py.Expression, operator: Lexeme, right: py.Expression) -> py.Expression:
        node = py.Binary(left.span.to(right.span), left, operator.text, right)
        first, second = _number(left), _number(right)
        if None not in (first, second) and result_bits(node.operator, first, second) <= _MAX_FOLDED_BITS:
            with suppress(ArithmeticError, KeyError, TypeError, ValueError):
                return py.Literal(node.span, BINARY[node.operator](first, second), folded=node)
        return node

    def attribute(self, owner: py.Expression, _dot: Lexeme, name: Lexeme) -> py.Attribute:
        return py.Attribute(owner.span.to(name.span), owner, name.text)

    def call(self, function: py.Expression, _open: Lexeme, arguments: Any, close: Lexeme) -> py.Call:
        return py.Call(function.span.to(close.span), function, arguments or [])

    def subscript(self, owner: py.Expression, _open: Lexeme, index: py.Expression, close: Lexeme) -> py.Subscript:
        return py.Subscript(owner.span.to(close.span), owner, index)

    def arguments(self, *arguments: py.Argument) -> list[py.Argument]:
        return list(arguments)

    def argument(self, value: py.Expression) -> py.Argument:
        return py.Argument(value.span, value)

    def keyword_argument(self, keyword: Lexeme, value: py.Expression) -> py.Argument:
        return py.Argument(keyword.span.to(value.span), value, keyword.text)

    def starred_argument(self, value: py.Expression) -> py.Argument:
        return py.Argument(value.span, value, is_starred=True)

    def slice(self, *parts: Any) -> py.Slice:
        present = [part for part in parts if part]
        bounds: list[py.Expression | None] = [None, None, None]
        colons = 0
        for part in present:
            if isinstance(part, Lexeme):
                colons += 1
            else:
                bounds[colons] = part
        return py.Slice(present[0].span.to(present[-1].span), *bounds)

    def name(self, token: Lexeme) -> py.Name:
        return py.Name(token.span, token.text)

    def number(self, token: Lexeme) -> py.Literal:
        return py.Literal(token.span, _literal_value(token), _NOTATIONS.get(token.text[:2].lower(), Notation.DECIMAL))

    def string(self, *tokens: Lexeme) -> py.Literal:
        span = tokens[0].span.to(tokens[-1].span)
        parts = [_literal_value(token) for token in tokens]
        if len({type(part) for part in parts}) > 1:
            raise PythonCode.SYNTAX.refusal(span, "bytes cannot be joined to a string")
        return py.Literal(span, parts[0][:0].join(parts))

    def singleton(self, token: Lexeme) -> py.Literal:
        return py.Literal(token.span, {"True": True, "False": False, "None": None, "...": ...}[token.text])

    def group(self, opening: Lexeme, inner: py.Expression | None, close: Lexeme) -> py.Expression:
        node = inner or py.Tuple(opening.span, [])
        node.span = opening.span.to(close.span)
        return node

    def list_display(self, opening: Lexeme, items: list[py.Expression] | None, close: Lexeme) -> py.Tuple:
        return py.Tuple(opening.span.to(close.span), items or [], is_list=True)

    def dict_display(self, opening: Lexeme, entries: Any, close: Lexeme) -> py.Dict:
        return py.Dict(opening.span.to(close.span), entries or [])

    def entry(self, key: py.Expression, value: py.Expression) -> tuple[py.Expression, py.Expression]:
        return key, value

    def comprehension(self, item: py.Expression, *clauses: py.Clause) -> py.Comprehension:
        return py.Comprehension(item.span.to(clauses[-1].iterable.span), item, list(clauses))

    def clause(self, keyword: Lexeme, target: py.Expression, _in: Lexeme, iterable: Any, *test: Any) -> py.Clause:
        return py.Clause(keyword.span, _target(target), iterable, test[-1])

    def items(self, *items: py.Expression) -> list[py.Expression]:
        return list(items)
