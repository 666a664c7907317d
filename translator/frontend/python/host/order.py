"""Tells which of the statements that bind a name is sure to be the last one to run."""

from translator.frontend.python.host.outline import (
    UPDATES,
    Assignment,
    Binding,
    Definition,
    Import,
    Scope,
    split_at,
    targets_end,
)
from translator.frontend.python.syntax.lexer import Line
from translator.ir.source import Span


def _line_number(scope: Scope, place: Span) -> int:
    return next(at for at, line in enumerate(scope.lines) if line.tokens[-1].end >= place.end)


def always_runs(scope: Scope, place: Span) -> bool:
    """Whether the statement is outside every `if`, `try` and loop of its scope."""
    return scope.lines[_line_number(scope, place)].indent == scope.lines[0].indent


def always_follows(scope: Scope, earlier: Span, later: Span) -> bool:
    """Whether the later statement runs whenever the earlier one has."""
    lines = scope.lines[_line_number(scope, earlier) : _line_number(scope, later) + 1]
    return all(line.indent >= lines[-1].indent for line in lines)


def has_run_by(scope: Scope, statement: Span, use: Span) -> bool:
    """Whether a statement of the scope is sure to have run when code at `use` does."""
    first, *later = scope.lines[_line_number(scope, statement) :]
    block_end = next((line.tokens[0].start for line in later if line.indent < first.indent), None)
    return statement.start < use.start and (block_end is None or use.start < block_end)


def is_compiled_at_launch(function: Scope) -> bool:
    """Whether it is device code with no signature, so that Numba reads its names only when a kernel is launched."""
    if not (function.is_compiled and function.definition):
        return False
    options = [split_at(line.tokens, "(")[1:] for line in function.definition.decorators]
    return all(not given or given[0][0].text == ")" or given[0][1].text == "=" for given in options)


def without_replaced_imports(owner: Scope, name: str, bindings: list[Binding]) -> list[Binding]:
    """Drops the imports that a `def` replaces before anything has used them."""
    at = next((at for at, binding in enumerate(bindings) if not isinstance(binding, Import)), 0)
    definition = bindings[at]
    if not at or not isinstance(definition, Definition) or any(each.scope is not owner for each in bindings):
        return bindings
    is_used = any(
        tokens[index].start < definition.span.start
        and tokens[0].text not in ("import", "from")
        and tokens[index - 1].text != "."
        for _, tokens, index in owner.module.mentions[name]
    )
    return bindings[at:] if always_follows(owner, bindings[0].span, definition.span) and not is_used else bindings


def refining_lines(bindings: list[Binding]) -> list[Line]:
    """Returns the lines that make the name's last value out of its first, if a kernel can see only the last.

    That is so of `weights /= weights.sum()` directly after the assignment, since no other code runs between the two.
    It is also so of `f = cuda.jit(f)`, since a kernel cannot call `f` until then.
    """
    first, *later = bindings
    if isinstance(first, Definition):
        return (
            [later[0].line] if len(later) == 1 and isinstance(later[0], Assignment) and _wraps(first, later[0]) else []
        )
    if not later or not isinstance(first, Assignment) or len(split_at(first.line.tokens, "=")) != 2:
        return []
    start = _line_number(first.scope, first.span) + 1
    following = first.scope.lines[start : start + len(later)]

    def refines(line: Line, binding: Binding) -> bool:
        name, *rest = line.tokens
        reads_it = rest[0].text in UPDATES or any(token.text == name.text for token in rest)
        is_sole_target = name.start == binding.span.start and targets_end(line.tokens) == 1
        return line.indent == first.line.indent and binding.scope is first.scope and is_sole_target and reads_it

    fits = len(following) == len(later) and all(len(line.tokens) > 2 for line in following)
    return following if fits and all(map(refines, following, later)) else []


def _wraps(definition: Definition, assignment: Assignment) -> bool:
    tokens, scope = assignment.line.tokens, definition.scope
    is_sole_target = assignment.scope is scope and targets_end(tokens) == 1
    reads_it = any(token.text == definition.span.text for token in tokens[2:])
    is_plain = not definition.decorators and not definition.inner.is_class
    return is_plain and is_sole_target and reads_it and always_follows(scope, definition.span, assignment.span)
