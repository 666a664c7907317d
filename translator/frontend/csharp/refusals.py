"""Helpers for wording the checker's errors, and for reporting each error once."""

from dataclasses import replace

from translator.ir.source import Span
from translator.support.diagnostics import Diagnostic, TranslationError


class AlreadyReported(TranslationError):
    """The statement uses something whose declaration was refused, so there is nothing new to say."""


def at_call(found: Diagnostic, call: Span) -> Diagnostic:
    """Moves an error inside the library, whose source the user cannot see, to the user's call."""
    if not found.span.source.is_library or call.source.is_library:
        return found
    help = "the library needs this of the types that it is given here"
    return replace(found, message=f"in {quoted(call)}: {found.message}", span=call, help=help)


def quoted(span: Span) -> str:
    """Returns the source text in backticks, shortened to fit in a message."""
    text = " ".join(span.source.text[span.start : min(span.end, span.start + 200)].split())
    return f"`{text}`" if len(text) <= 40 else f"`{text[:37]}...`"
