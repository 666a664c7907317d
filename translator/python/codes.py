"""The diagnostics of the Python front end."""

from __future__ import annotations

from enum import StrEnum

from translator.diagnostics import Diagnostic, TranslationError
from translator.ir.source import Span


class Code(StrEnum):
    UNREADABLE = "E0401"
    """A Python file cannot be opened, or is not text that Python would read."""
    SYNTAX = "E0402"
    """Device code is not valid Python, or a bracket or a string in the file is never closed."""
    UNSUPPORTED = "E0403"
    """A statement, an expression or a function is outside the Python dialect."""
    UNDEFINED_NAME = "E0404"
    """A name is not defined, or is read before any assignment to it."""
    NOT_CONSTANT = "E0405"
    """A kernel uses a value from the host code that changes, or that only running the file would give."""
    NEEDS_SIGNATURE = "E0406"
    """Nothing gives the types of a kernel's parameters."""
    BAD_SIGNATURE = "E0407"
    """A signature cannot be read, or does not fit its function."""
    WRONG_TYPE = "E0408"
    """An operation is not defined for these types, or a name has types that cannot be unified."""
    WRONG_ARGUMENTS = "E0409"
    """A call's arguments do not fit the function."""
    TOO_DEEP = "E0410"
    """Code is nested, or an expression is chained, beyond the stated limits."""
    REDEFINED = "W0411"
    """A later kernel of the same name replaces an earlier one."""
    SEVERAL_SIGNATURES = "N0412"
    """A decorator lists several signatures, and the first was taken."""
    IGNORED_OPTION = "N0413"
    """An option of `cuda.jit` changes Numba's results, and has no effect here."""
    UNUSED_SIGNATURE = "W0414"
    """A signature is given for a kernel that the input does not have."""

    def at(self, span: Span, message: str, help: str = "") -> TranslationError:
        return TranslationError(Diagnostic(self, message, span, help))
