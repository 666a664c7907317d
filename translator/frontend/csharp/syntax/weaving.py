"""Inserts a body's comments and blank lines among its statements, so that they reach the generated CUDA.

    x = a /* why */ + b;    becomes    Comment("why"), then the statement x = a + b;

A comment between a header and its body, or before an `else`, becomes the first statement of that body.
"""

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.nodes import Block, Statement
from translator.frontend.csharp.syntax.preprocessor import Code
from translator.ir.source import Span

from .comments import comments_between, has_blank_line, paragraph_text, paragraphs, trails

_Bodied = nodes.While | nodes.For | nodes.ForEach | nodes.Fixed | nodes.KeywordBlock | nodes.LocalFunction


def weave_comments(body: Block, code: Code) -> None:
    comments = comments_between(code, body.span.start, body.span.end)
    may_hold_lambda = "=>" in body.span.text or "delegate" in body.span.text
    inner = [node.body for node in nodes.walk(body) if isinstance(node, nodes.Lambda)] if may_hold_lambda else []
    # Each lambda takes its own comments first, from the innermost outwards.
    for block in reversed([body, *inner]):
        if isinstance(block, Block):
            start, end = block.span.start, block.span.end
            _Weaver([comment for comment in comments if start <= comment.start < end]).block(block)
            comments = [comment for comment in comments if not start <= comment.start < end]


class _Lines:
    """A statement list that is being built. `end` is the source offset at which its last entry ends."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.end = -1

    def add(self, statement: Statement, start: int) -> None:
        source = statement.span.source
        if self.statements and has_blank_line(source.text, self.end, start):
            self.statements.append(nodes.BlankLine(Span(source, start, start)))
        self.statements.append(statement)
        self.end = max(self.end, statement.span.end)

    def add_comments(self, comments: list[Span], start: int | None = None) -> None:
        for paragraph in paragraphs(comments):
            span = paragraph[0].to(paragraph[-1])
            if text := paragraph_text(paragraph):
                self.add(nodes.Comment(span, text, False), span.start if start is None else start)


class _Weaver:
    def __init__(self, comments: list[Span]) -> None:
        self._pending = comments[::-1]

    def block(self, block: Block) -> None:
        block.statements = self._statements(block.statements, block.span.end, is_braced=_is_braced(block))

    def _before(self, offset: int) -> list[Span]:
        taken = []
        while self._pending and self._pending[-1].start < offset:
            taken.append(self._pending.pop())
        return taken

    def _statements(self, statements: list[Statement], end: int, *, is_braced: bool = True) -> list[Statement]:
        lines = _Lines()
        for statement in statements:
            start = statement.span.start
            lines.add_comments(self._before(start))
            lines.add_comments(self._before(_header_end(statement)), start)
            self._children(statement)
            lines.add(statement, start)
            lines.add_comments(self._before(statement.span.end), start)
            colon = 1 if isinstance(statement, nodes.Label) else 0  # A label's span leaves out its colon.
            self._trail(lines, statement.span.end + colon, end if is_braced else None)
        lines.add_comments(self._before(end))
        return lines.statements

    def _trail(self, lines: _Lines, end: int, limit: int | None) -> None:
        if self._pending and trails(comment := self._pending[-1], end) and (limit is None or comment.start < limit):
            lines.end = self._pending.pop().end
            if text := paragraph_text([comment]):
                lines.statements.append(nodes.Comment(comment, text, True))

    def _children(self, statement: Statement) -> None:
        if isinstance(statement, Block):
            self.block(statement)
        elif isinstance(statement, nodes.If):
            self._branches(statement)
        elif isinstance(statement, nodes.Switch):
            self._sections(statement)
        elif isinstance(statement, _Bodied | nodes.DoWhile) and isinstance(statement.body, Block):
            self.block(statement.body)

    def _branches(self, statement: nodes.If) -> None:
        """Weaves a chain of `else if`. No comment goes between `else` and `if`, which would nest the chain."""
        self.block(statement.then)
        while (otherwise := statement.otherwise) is not None:
            match otherwise.statements:
                case [nodes.If() as statement] if not _is_braced(otherwise):
                    self.block(statement.then)
                case _:
                    return self.block(otherwise)

    def _sections(self, switch: nodes.Switch) -> None:
        for section in switch.sections:
            end = switch.span.end if section is switch.sections[-1] else section.span.end
            section.statements = self._statements(section.statements, end, is_braced=end == switch.span.end)


def _is_braced(block: Block) -> bool:
    return block.span.source.text[block.span.start] == "{"


def _header_end(statement: Statement) -> int:
    """Comments from the statement's start up to this offset move before it."""
    if isinstance(statement, nodes.If):
        return statement.condition.span.end
    if isinstance(statement, nodes.Switch):
        return statement.value.span.end
    if isinstance(statement, Block | nodes.DoWhile) or (
        isinstance(statement, _Bodied) and isinstance(statement.body, Block)
    ):
        return statement.span.start
    return statement.span.end
