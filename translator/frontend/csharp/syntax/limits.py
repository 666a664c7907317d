"""Limits on the size and nesting of C# source, so that extreme input gets a message and not a stack overflow."""

from dataclasses import fields

from translator.frontend.csharp.syntax.nodes import Node
from translator.ir.depth import MAX_TREE_DEPTH
from translator.ir.source import Span
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import TranslationError

MAX_NESTING = 256  # Applies to the brackets in a body, and to declarations.
MAX_TYPE_NESTING = 32  # Applies to type arguments, tuple types and interpolated strings.
MAX_TOKENS = 2_000_000  # Applies to each body or initialiser.
MAX_NUMBER_LENGTH = 2_000


def too_nested(what: str, limit: int, span: Span) -> TranslationError:
    message = f"{what} are nested more than {limit} deep"
    return SyntaxCode.LIMIT.refusal(span, message, "move the inner part out and name it")


def too_deep(span: Span) -> TranslationError:
    message = f"this chain of operators or statements is over the limit of {MAX_TREE_DEPTH:,} levels"
    return SyntaxCode.LIMIT.refusal(span, message, "split it into several statements, or use a table and a loop")


def check_depth(root: object) -> None:
    """Refuses a tree, or a list of trees, that later stages could not walk."""
    names: dict[type, list[str]] = {}
    pending = [(root, 1)]
    while pending:
        item, depth = pending.pop()
        if isinstance(item, Node):
            if depth > MAX_TREE_DEPTH:
                raise too_deep(item.span)
            kind = type(item)
            if kind not in names:
                names[kind] = [field.name for field in fields(item) if field.name != "span"]
            pending += [(getattr(item, name), depth + 1) for name in names[kind]]
        elif isinstance(item, list | tuple):
            pending += [(child, depth) for child in item]
