"""Reads the outline of a file: its namespaces, types and members, with bodies and initialisers skipped.

The outline is read by hand because it must recover from errors, which an LALR parser cannot. A member that cannot be
read is dropped, and reading resumes at the next. A "mark" is the offset of a `[Cudafy]` attribute. Every mark must end
up on a declaration or in an error, so that no kernel is lost silently.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

from translator.frontend.csharp.syntax import members, nodes
from translator.frontend.csharp.syntax.comments import comments_between, declaration_comment, has_blank_line, trails
from translator.frontend.csharp.syntax.cursor import Cursor
from translator.frontend.csharp.syntax.lexer import BRACES, END, NAME
from translator.frontend.csharp.syntax.limits import MAX_NESTING, too_nested
from translator.frontend.csharp.syntax.preprocessor import Code, preprocess
from translator.frontend.csharp.syntax.type_reader import read_type
from translator.ir.depth import with_deep_stack
from translator.ir.source import Source, Span
from translator.support.codes.csharp_syntax import SyntaxCode
from translator.support.diagnostics import TranslationError

D = TypeVar("D", bound=nodes.Declaration)

_MARK_NAMES = ("Cudafy", "CudafyAttribute")


@with_deep_stack
def parse_outline(source: Source, symbols: frozenset[str]) -> nodes.CompilationUnit:
    """Raises TranslationError if the file's braces, comments or directives leave it with no outline at all."""
    return _Outline(preprocess(source, symbols)).read()


class _Outline:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._unread_marks = set(code.marks)
        self._errors = list(code.errors) if code.marks else []
        self._claimed = 0
        """The comments before this offset already belong to the file or to a declaration."""

    def read(self) -> nodes.CompilationUnit:
        code = self._code
        cursor = Cursor(code, frozenset(code.marks), 0, len(code.text))
        root = nodes.Namespace(Span(code.source, 0, 0), [], [], [])
        comment = self._file_comment(cursor)
        self._read_namespace(cursor, root, 0)
        message = "this `[Cudafy]` does not stand on a type or a member of one"
        help = "make it a member of a class, and check the braces before it"
        for mark in sorted(self._unread_marks):
            self._errors.append(SyntaxCode.LOST_MARK.at(Span(code.source, mark, mark + 1), message, help))
        return nodes.CompilationUnit(code.source, root, comment, code.symbols, self._errors)

    def _file_comment(self, cursor: Cursor) -> str:
        start = cursor.token.span.start
        comments = comments_between(self._code, 0, start)
        if cursor.token.text not in ("using", "global", "namespace", "extern", ""):
            while comments and not has_blank_line(self._code.source.text, comments[-1].end, start):
                start = comments.pop().start
        self._claimed = start
        return declaration_comment([], start, comments)

    def _read_namespace(self, cursor: Cursor, namespace: nodes.Namespace, depth: int) -> None:
        while cursor.token.kind != END:
            first = cursor.index
            try:
                if cursor.token.kind == "namespace":
                    namespace.members.append(self._read_inner_namespace(cursor, depth + 1))
                elif cursor.token.kind == "using" or (cursor.token.text == "global" and cursor.peek().kind == "using"):
                    namespace.usings.append(_read_using(cursor))
                else:
                    namespace.members += self._declare(cursor, lambda prefix: self._read_top(cursor, prefix, depth))
            except TranslationError as error:
                self._skip(cursor, first, error)

    def _read_inner_namespace(self, cursor: Cursor, depth: int) -> nodes.Namespace:
        cursor.take()
        parts = [cursor.expect(NAME)]
        while cursor.accept("."):
            parts.append(cursor.expect(NAME))
        namespace = nodes.Namespace(parts[0].span.to(parts[-1].span), [part.value for part in parts], [], [])
        depth += len(parts) - 1
        _check_nesting(depth, namespace.span)
        self._read_namespace(cursor if cursor.accept(";") else cursor.inside(cursor.expect(BRACES)), namespace, depth)
        return namespace

    def _read_top(self, cursor: Cursor, prefix: members.Prefix, depth: int) -> list[nodes.TypeDeclaration]:
        """Reads a type in a namespace. Anything else here is a top-level statement or an assembly attribute."""
        if kind := members.type_kind(cursor, prefix):
            return [self._read_type(cursor, prefix, kind, depth + 1)]
        if cursor.token.kind not in ("namespace", "using"):
            cursor.recover(cursor.index)
        return []

    def _read_type(self, cursor: Cursor, prefix: members.Prefix, kind: str, depth: int) -> nodes.TypeDeclaration:
        returning = members.read_prefix(cursor).modifiers if kind == "delegate" else frozenset()
        result = cursor.type() if kind == "delegate" else None
        name = cursor.expect(NAME)
        _check_nesting(depth, name.span)
        type_parameters = members.read_type_parameters(cursor)
        nameless = read_type(cursor.tokens, cursor.index + 1) if kind == "extension" else None
        parameters = cursor.brackets("(") if cursor.token.kind == "(" else None
        bases = [nameless.type] if nameless and nameless.end == cursor.index - 1 else []
        base_arguments = None
        while cursor.accept("," if bases else ":"):
            bases.append(cursor.type())
            if cursor.token.kind == "(":
                base_arguments = cursor.brackets("(")
        type = nodes.TypeDeclaration(*prefix.named(name.span, name.value), kind, type_parameters, parameters, bases, [])
        type.constraints, type.base_arguments = members.take_constraints(cursor), base_arguments
        if result and parameters:
            invoke = members.Prefix(returning | {"public"}, []).named(name.span, "Invoke")
            type.parameters, type.members = None, [nodes.MethodDeclaration(*invoke, result, [], parameters, None, None)]
        if not cursor.accept(";"):
            self._read_members(cursor.inside(cursor.expect(BRACES)), type, depth)
            cursor.accept(";")
        return type

    def _read_members(self, cursor: Cursor, type: nodes.TypeDeclaration, depth: int) -> None:
        def read(prefix: members.Prefix) -> list[nodes.Declaration]:
            if type.kind == "enum":
                return members.read_enum_member(cursor, prefix)
            if kind := members.type_kind(cursor, prefix):
                return [self._read_type(cursor, prefix, kind, depth + 1)]
            if members.at_extension_block(cursor, type.name):
                type.extensions.append(self._read_type(cursor, prefix, "extension", depth + 1))
                return []
            return members.read_member(cursor, prefix, type.name)

        while cursor.token.kind != END:
            first = cursor.index
            try:
                if not cursor.accept(";"):
                    type.members += self._declare(cursor, read)
            except TranslationError as error:
                type.skipped += error.diagnostics
                self._skip(cursor, first, error)
        if any(attribute.name in _MARK_NAMES for attribute in type.attributes):
            self._errors += type.skipped

    def _declare(self, cursor: Cursor, read: Callable[[members.Prefix], list[D]]) -> list[D]:
        """Reads one declaration, and gives it its comments."""
        code, first, start = self._code, cursor.index, cursor.token.span.start
        leading = comments_between(code, max(cursor.passed, self._claimed), start)
        prefix = members.read_prefix(cursor)
        marks = self._marks_between(start, cursor.token.span.start)
        declarations = read(prefix)
        if not declarations:
            return []
        self._unread_marks.difference_update(marks)
        own = []
        for token in cursor.tokens[first : cursor.index]:
            if token.kind == BRACES:
                own += comments_between(code, start, token.span.start)
                start = token.span.end
        own += comments_between(code, start, cursor.passed)
        for comment in comments_between(code, cursor.passed, cursor.token.span.start)[:1]:
            if trails(comment, cursor.passed):
                own.append(comment)
                self._claimed = comment.end
        if leading or own:
            declarations[0].comment = declaration_comment(leading, cursor.tokens[first].span.start, own)
        return declarations

    def _skip(self, cursor: Cursor, first: int, error: TranslationError) -> None:
        """Drops a declaration that cannot be read. Its error is reported only if it holds a `[Cudafy]` mark."""
        cursor.recover(first)
        marks = self._unread_marks.intersection(self._marks_between(cursor.tokens[first].span.start, cursor.passed))
        if marks:
            self._errors += error.diagnostics
            self._unread_marks -= marks

    def _marks_between(self, start: int, end: int) -> list[int]:
        marks = self._code.marks
        return marks[bisect_left(marks, start) : bisect_left(marks, end)]


def _read_using(cursor: Cursor) -> nodes.Using:
    is_global = cursor.accept("global")
    cursor.expect("using")
    is_static = cursor.accept("static")
    cursor.accept("unsafe")
    alias = None
    if cursor.peek().kind == "=":
        alias = cursor.expect(NAME).value
        cursor.take()
    target = cursor.type()
    cursor.expect(";")
    return nodes.Using(target.span, target, alias, is_static, is_global)


def _check_nesting(depth: int, span: Span) -> None:
    if depth > MAX_NESTING:
        raise too_nested("declarations", MAX_NESTING, span)
