"""Words a syntax error in plain terms, such as "expected `;` after `x`", from the tokens that could have come next."""

from translator.frontend.csharp.syntax.lexer import BAD, END, KEYWORDS, NAME, NUMBER, Token
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import TranslationError

_SHOWN_LENGTH = 40
# The first of these that the parser could take is the one that the message asks for.
_WANTED = {
    "if": "a statement",
    NUMBER: "an expression",
    "PARAMETER": "a parameter's type and name",
    "LOCAL": "a declaration",
    "TYPE": "a type",
    **{closer: f"`{closer}`" for closer in (";", ")", "]", ":", "=>", "in", "while")},
    "}": "`,` or `}`",
    NAME: "a name",
    END: "`;`",
    **{opener: f"`{opener}`" for opener in ("(", "{", "[", ".", ",")},
}


def unexpected(token: Token, previous: Token | None, acceptable: set[str]) -> TranslationError:
    """`acceptable` holds the kinds of token that could have come instead."""
    if token.kind == BAD:
        return _bad_character(token)
    if token.kind == "LOCAL" and "if" in acceptable:
        message = "a declaration cannot be the whole body of a statement"
        return SyntaxCode.EXPECTED.refusal(token.span, message, "put braces around it")
    if token.kind == "=>" and previous and previous.kind == ")":
        return SyntaxCode.EXPECTED.refusal(token.span, "a lambda cannot run on a GPU", "use a static method")
    wanted = next((kind for kind in _WANTED if kind in acceptable), None)
    if previous and previous.kind == "KEYWORD_TYPE":
        wanted = NAME
    what = _WANTED[wanted] if wanted else "something else"
    after = f" after `{_shown(previous)}`" if previous else ""
    found = f", found `{_shown(token)}`" if token.kind != END else ""
    if previous and wanted in (";", ")", "]", END) and (not found or token.span.line > previous.span.line):
        end = previous.span._replace(start=previous.span.end)
        return SyntaxCode.EXPECTED.refusal(end, f"expected {what}{after}", f"add {what} here")
    return SyntaxCode.EXPECTED.refusal(token.span, f"expected {what}{after}{found}", _help(token, previous, wanted))


def _help(token: Token, previous: Token | None, wanted: str | None) -> str:
    if token.kind == "else":
        return "this `else` has no `if`: look for a stray `;` or missing braces before it"
    if token.kind in ("case", "catch", "finally"):
        owner = "switch" if token.kind == "case" else "try"
        return f"`{token.kind}` belongs in a `{owner}`: check the braces before it"
    if token.kind == "[" and previous and previous.kind in ("LOCAL", "PARAMETER"):
        return "in C# the brackets follow the type, as in `int[] values`"
    if token.text in KEYWORDS and wanted == NAME:
        return f"`{token.text}` is a keyword: as a name it is written `@{token.text}`"
    if wanted in (";", ")", "]", "}", END):
        return f"add {_WANTED[wanted]}, or an operator, before it"
    return "complete what comes before it, or remove it"


def _bad_character(token: Token) -> TranslationError:
    if token.text == "'":
        return SyntaxCode.BAD_LITERAL.refusal(token.span, "this character literal is not closed", 'a string takes `"`')
    character = next((character for character in token.text if not f"a{character}".isidentifier()), token.text[0])
    shown = f"`{character}` " if character.isprintable() else ""
    help = "a directive needs a line of its own" if character == "#" else "remove it, or retype it in ASCII"
    message = f"the character {shown}(U+{ord(character):04X}) has no meaning here"
    return SyntaxCode.BAD_CHARACTER.refusal(token.span, message, help)


def _shown(token: Token) -> str:
    text = token.span.text.partition("\n")[0]
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}..."
