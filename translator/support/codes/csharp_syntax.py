"""Diagnostic codes for C# syntax."""

from translator.support.diagnostics import Code


class SyntaxCode(Code):
    EXPECTED = "E0101"
    """Something is missing or out of place."""
    BAD_CHARACTER = "E0102"
    """A character has no meaning in C#."""
    BAD_LITERAL = "E0103"
    """A number, character or string is malformed."""
    UNCLOSED = "E0104"
    """A brace, comment, string or `#if` is not closed, or closes nothing."""
    BAD_DIRECTIVE = "E0105"
    """A preprocessor directive is malformed or out of place."""
    ERROR_DIRECTIVE = "E0106"
    """An `#error` directive is active."""
    LIMIT = "E0107"
    """Code is past a limit of length or nesting."""
    LOST_MARK = "E0108"
    """A `[Cudafy]` attribute does not stand on a type or a member of one."""
