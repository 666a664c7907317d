"""The grammar, against CPython's own parser."""

import ast
import random

from lark import Lark

from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.lexer import read_lines
from translator.frontend.python.syntax.parser import parse_expression
from translator.ir.source import Source
from translator.support.parsers import grammar_text

BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "<", "==", "is not", "not in", "or", "and"]


def test_the_grammar_has_no_conflict(caplog):
    Lark(grammar_text("python"), parser="lalr", lexer="basic", start=["function", "statement", "tests"], debug=True)
    assert "conflict" not in caplog.text


def bracketed(node):
    match node:
        case py.Name():
            return node.name
        case py.Unary():
            return f"({node.operator} {bracketed(node.operand)})"
        case py.Logical(_, py.Logical() as left, operator, right) if left.operator == operator:
            return f"{bracketed(left)[:-1]} {operator} {bracketed(right)})"
        case py.Binary() | py.Logical():
            return f"({bracketed(node.left)} {node.operator} {bracketed(node.right)})"
        case py.Comparison(_, [first, *others], operators):
            links = [f"{operator} {bracketed(other)}" for operator, other in zip(operators, others, strict=True)]
            return f"({bracketed(first)} {' '.join(links)})"
    return f"({bracketed(node.if_true)} if {bracketed(node.condition)} else {bracketed(node.if_false)})"


def test_precedence_is_pythons():
    chance = random.Random(0)
    for _ in range(300):
        text = chance.choice(["", "not "]) + "a"
        for name in "bcdef":
            text += f" {chance.choice([*BINARY, 'if z else'])} {chance.choice(['', '', '-', '~'])}{name}"
        source = Source("", text)
        ours = bracketed(parse_expression(source, read_lines(source)[0].tokens))
        assert ast.dump(ast.parse(ours)) == ast.dump(ast.parse(text)), text
