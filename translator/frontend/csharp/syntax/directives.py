"""Follows `#if`, `#define` and the other preprocessor directives, to tell which lines of a file are active."""

import re
from dataclasses import dataclass

from translator.frontend.csharp.syntax.limits import MAX_NESTING
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import Diagnostic, TranslationError

_DIRECTIVE = re.compile(r"#\s*([a-z]*)(.*)")
_CONDITION_TOKEN = re.compile(r"\w+|&&|\|\||[=!]=|\S")
_HARMLESS = ("region", "endregion", "pragma", "nullable", "line", "warning")
_OPERATORS = [("||",), ("&&",), ("==", "!=")]


@dataclass(eq=False, slots=True)
class _Conditional:
    span: Span
    is_active: bool
    is_decided: bool
    """No later branch can be taken."""
    has_else: bool = False


class Directives:
    """Follows the directives of one file, in order."""

    def __init__(self, symbols: frozenset[str]) -> None:
        self.symbols = set(symbols)
        self.errors: list[Diagnostic] = []
        """One for each active `#error` or unknown directive."""
        self._open: list[_Conditional] = []

    @property
    def is_active(self) -> bool:
        return not self._open or self._open[-1].is_active

    def follow(self, span: Span) -> None:
        """Applies one directive. `span` runs from its `#` to the end of the line."""
        directive = _DIRECTIVE.match(span.text)
        name, rest = directive.groups() if directive else ("", "")
        argument = rest.partition("//")[0].strip()
        if name == "if":
            is_taken = self.is_active and _Condition(argument, self.symbols, span).holds()
            self._open.append(_Conditional(span, is_taken, is_taken or not self.is_active))
        elif name in ("elif", "else", "endif"):
            self._next_branch(name, argument, span)
        elif name == "define" and self.is_active:
            self.symbols.add(argument)
        elif name == "undef" and self.is_active:
            self.symbols.discard(argument)
        elif name == "error" and self.is_active:
            help = "check the symbols that `-D` and the project define"
            self.errors.append(SyntaxCode.ERROR_DIRECTIVE.at(span, f"#error: {rest.strip()}", help))
        elif name in ("ifdef", "ifndef", "elseif"):
            raise SyntaxCode.BAD_DIRECTIVE.refusal(span, f"C# has no `#{name}`", "use `#if` and `#elif`")
        elif self.is_active and name not in _HARMLESS and not span.text.startswith(("#!", "#:")):
            self.errors.append(SyntaxCode.BAD_DIRECTIVE.at(span, "C# has no such directive"))

    def finish(self) -> None:
        if self._open:
            raise SyntaxCode.UNCLOSED.refusal(self._open[-1].span, "this `#if` is not closed", "add `#endif`")

    def _next_branch(self, name: str, argument: str, span: Span) -> None:
        if not self._open:
            raise SyntaxCode.UNCLOSED.refusal(span, f"this `#{name}` has no `#if`")
        conditional = self._open[-1]
        if name == "endif":
            self._open.pop()
            return
        if conditional.has_else:
            raise SyntaxCode.BAD_DIRECTIVE.refusal(span, f"`#{name}` cannot follow `#else`", "add `#endif` before it")
        conditional.has_else = name == "else"
        if conditional.has_else and argument:
            raise SyntaxCode.BAD_DIRECTIVE.refusal(span, "`#else` takes no condition", "use `#elif`")
        conditional.is_active = not conditional.is_decided and (
            conditional.has_else or _Condition(argument, self.symbols, span).holds()
        )
        conditional.is_decided |= conditional.is_active


class _Condition:
    def __init__(self, text: str, symbols: set[str], span: Span) -> None:
        self._tokens = ["", *reversed(_CONDITION_TOKEN.findall(text))]
        self._symbols = symbols
        self._span = span

    def holds(self) -> bool:
        if self._tokens.count("(") + self._tokens.count("!") > MAX_NESTING:
            raise SyntaxCode.LIMIT.refusal(self._span, f"this condition has more than {MAX_NESTING} of `(` and `!`")
        return self._closed_by("")

    def _closed_by(self, closer: str) -> bool:
        value = self._binary(0)
        if self._tokens.pop() != closer:
            raise self._malformed()
        return value

    def _binary(self, level: int) -> bool:
        if level == len(_OPERATORS):
            return self._operand()
        left = self._binary(level + 1)
        while self._tokens[-1] in _OPERATORS[level]:
            operator, right = self._tokens.pop(), self._binary(level + 1)
            left = {"||": left or right, "&&": left and right, "==": left == right, "!=": left != right}[operator]
        return left

    def _operand(self) -> bool:
        token = self._tokens.pop()
        if token == "!":
            return not self._operand()
        if token == "(":
            return self._closed_by(")")
        if not token.isidentifier():
            raise self._malformed()
        return token == "true" or (token != "false" and token in self._symbols)

    def _malformed(self) -> TranslationError:
        help = "a condition is made of symbols, `true`, `false`, `!`, `&&`, `||`, `==`, `!=` and parentheses"
        return SyntaxCode.BAD_DIRECTIVE.refusal(self._span, "this is not a valid condition", help)
