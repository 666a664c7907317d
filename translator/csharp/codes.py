"""What the C# checker reports."""

from __future__ import annotations

from enum import StrEnum

from translator.diagnostics import Diagnostic, TranslationError
from translator.ir.source import Span


class Code(StrEnum):
    UNKNOWN_NAME = "E0201"
    """A name, type or member is declared neither in the input nor in the device library."""
    AMBIGUOUS = "E0202"
    """A name or a call could mean more than one thing."""
    DUPLICATE = "E0203"
    """A variable, label, case or field is declared twice."""
    WRONG_KIND = "E0204"
    """A type, a namespace, a method or a value is used as one of the others."""
    INACCESSIBLE = "E0205"
    """A private or protected member is used from outside."""
    CIRCULAR = "E0206"
    """A constant, a struct or a generic is defined in terms of itself."""
    NO_CONVERSION = "E0210"
    """A value does not convert to the type that is needed."""
    NO_OPERATOR = "E0211"
    """An operator does not apply to these operands."""
    BAD_ARGUMENTS = "E0212"
    """No overload takes these arguments."""
    BAD_INDEX = "E0213"
    """An index has the wrong type, or there are too many or too few."""
    NOT_ASSIGNABLE = "E0214"
    """Something that is not a writable variable is assigned or passed by reference."""
    NOT_CONSTANT = "E0215"
    """A value must be known at translation time."""
    BAD_CONSTANT = "E0216"
    """A literal or a constant expression overflows or divides by zero."""
    NO_TYPE = "E0217"
    """The type of an expression cannot be worked out."""
    BAD_INITIALIZER = "E0218"
    """An initialiser does not fit the array, tuple or object."""
    UNASSIGNED = "E0220"
    """A variable is read, or an `out` parameter left, before it is assigned."""
    BAD_RETURN = "E0221"
    """A `return` is missing, or does not match the method's result."""
    BAD_JUMP = "E0222"
    """A `break`, `continue` or `goto` has nowhere to go, or a `case` falls through."""
    NOT_A_STATEMENT = "E0223"
    """An expression that does nothing stands as a statement."""
    UNSUPPORTED = "E0301"
    """Valid C# that cannot keep its meaning on a GPU."""
    UNSUPPORTED_TYPE = "E0302"
    """A type that cannot exist on a GPU."""
    HOST_STATE = "E0303"
    """Device code reads a static field whose value only the host knows, or writes one."""
    BAD_KERNEL = "E0304"
    """A method marked `[Cudafy]` cannot be a kernel."""
    BAD_FORMAT = "E0305"
    """A format string cannot be printed from the device."""
    UNSET_CONSTANT_MEMORY = "W0301"
    """Constant memory starts as zeros, although host code gives the field a value."""
    FORMATTER_IGNORED = "W0302"
    """CUDAfy replaced calls of a method with the text from its `_formatter`; its C# body is translated instead."""


class AlreadyReported(TranslationError):
    """The statement uses something whose declaration was refused, so there is nothing new to say."""


def refusal(code: Code, message: str, span: Span, help: str = "") -> TranslationError:
    return TranslationError(Diagnostic(code, message, span, help))


def at_call(found: Diagnostic, call: Span) -> Diagnostic:
    """Moves a fault inside the library, which the author cannot see, out to the author's call."""
    if not found.span.source.is_library or call.source.is_library:
        return found
    help = "the library needs this of the types that it is given here"
    return Diagnostic(found.code, f"in {quoted(call)}: {found.message}", call, help)


def quoted(span: Span) -> str:
    """The author's text, short enough for a message."""
    text = " ".join(span.source.text[span.start : min(span.end, span.start + 200)].split())
    return f"`{text}`" if len(text) <= 40 else f"`{text[:37]}...`"
