"""Prints the statements of a lowered function as indented lines of C++."""

from pathlib import PurePath

from translator.cuda.context import Context
from translator.cuda.expressions import ExpressionPrinter
from translator.cuda.lines import AFTER_EQUALS, INDENT, listed, on_one_line, space, wrapped
from translator.cuda.namer import candidates
from translator.cuda.printed import Level
from translator.cuda.reserved import identifier, reserved_everywhere
from translator.cuda.signatures import Parameter
from translator.cuda.text import comment_lines, pasted_code, string_literal
from translator.ir import nodes as ir
from translator.ir import query
from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Constant, Function, Variable
from translator.ir.types import BOOL, INT32, EnumType, PointerType, Scalar, StructType

_MAYBE_UNUSED = "[[maybe_unused]] "

_SIMPLE = (ir.Evaluate, ir.Return, ir.Break, ir.Continue, ir.Goto)


def line_directive(span: Span) -> list[str]:
    """The `#line` for a span, if it has one. A library file appears by name only, since its path varies."""
    if span.source is NOWHERE.source:
        return []
    path = PurePath(span.source.path)
    return [f"#line {span.line} {string_literal(path.name if span.source.is_library else path.as_posix())}"]


def nested_braces(items: list[str], shape: list[int]) -> list[str]:
    """The flat elements of an array, grouped into the items of its first axis."""
    for extent in reversed(shape[1:]):
        items = [f"{{{listed(items[start : start + extent])}}}" for start in range(0, len(items), extent)]
    return items


class StatementPrinter(ExpressionPrinter):
    def __init__(self, context: Context, function: Function | None = None) -> None:
        super().__init__(context, function)
        self.lines: list[str] = []
        self._indent = ""
        self._labels: dict[ir.Target, str] = {}
        self._label_names: set[str] = set()
        self._takes_comment = False

    def declare(self, variable: Variable, *, is_restricted: bool = False) -> Parameter:
        """Brings a parameter or a local into scope, and returns its type and the name chosen for it."""
        type, is_const = variable.type, self.context.is_const(variable)
        if variable.by_reference:
            spelt = self.names.const(type, is_const) + "&"
        elif isinstance(type, PointerType):
            spelt = self.names.const(type.target, is_const) + "*"
        else:
            spelt = self.names.type(type)
        if is_restricted:
            spelt += " __restrict__"
        return Parameter(spelt, self.scopes.declare(variable), variable in self.context.module.symbols.lengths)

    def constant_definition(self, constant: Constant, name: str) -> str:
        assert constant.definition
        return f"constexpr {self.names.type(constant.type)} {name} ={AFTER_EQUALS}{self.value(constant.definition)};"

    def braced_block(self, statements: tuple[ir.Stmt, ...]) -> None:
        self._line("{")
        with self.scopes.nested():
            self._indented(statements)
        self._line("}")

    def _line(self, text: str, span: Span = NOWHERE) -> None:
        if self.context.line_directives:
            self.lines += [*line_directive(span), self._indent + on_one_line(text)]
        else:
            self.lines += wrapped(text, self._indent)
        self._takes_comment = True

    def _indented(self, statements: tuple[ir.Stmt, ...]) -> None:
        outer, self._indent = self._indent, self._indent + INDENT
        start = len(self.lines)
        last_code = max((i for i, item in enumerate(statements) if not _is_not_code(item)), default=-1)
        for index, statement in enumerate(statements):
            if isinstance(statement, ir.BlankLine):
                if len(self.lines) > start and self.lines[-1]:
                    self.lines.append("")
                    self._takes_comment = False
            elif isinstance(statement, ir.Label):
                self.lines.append(f"{outer}{self._label(statement.target)}:{';' if index == last_code else ''}")
                self._takes_comment = True
            else:
                self._statement(statement)
        if len(self.lines) > start and not self.lines[-1]:
            self.lines.pop()
        self._indent = outer

    def _statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Evaluate(ir.InlineCode() as code):
                self._inline_code(code)
            case ir.Evaluate():
                self._line(f"{self.statement(node.expression)};", node.span)
            case ir.Declare():
                self._line(f"{self._declaration(node)};", node.span)
            case ir.If():
                self._if(node)
            case ir.For():
                self._for(node)
            case ir.Comment():
                self._comment(node)
            case ir.Return():
                self._line(f"return {self.initialiser(node.value)};" if node.value else "return;", node.span)
            case ir.While():
                self._line(f"while ({self.value(node.condition)})", node.span)
                self._body(node.body, _needs_braces(node.body))
            case ir.DoWhile():
                self._line("do", node.span)
                self.braced_block(node.body.statements)
                self.lines.pop()
                self._line(f"}} while ({self.value(node.condition)});", node.condition.span)
            case ir.Block():
                self.braced_block(node.statements)
            case ir.Switch():
                self._switch(node)
            case ir.Break() | ir.Continue():
                self._line("break;" if isinstance(node, ir.Break) else "continue;", node.span)
            case ir.Goto():
                self._line(f"goto {self._label(node.target)};", node.span)
            case ir.Trap():
                if node.message:
                    self._line(f"assert(false && {string_literal(node.message)});", node.span)
                self._line("__trap();", node.span)
            case ir.DeclareConstant(constant) if constant not in self.context.constants:
                text = self.constant_definition(constant, self.scopes.declare(constant))
                self._line(text if self.mentions.is_read(constant) else _MAYBE_UNUSED + text, node.span)

    def _comment(self, comment: ir.Comment) -> None:
        lines = comment_lines(comment.text) or ["//"]
        if comment.trailing and self._takes_comment:
            self.lines[-1] += f" {lines.pop(0)}"
        self.lines += [self._indent + line for line in lines]
        self._takes_comment = False

    def _inline_code(self, code: ir.InlineCode) -> None:
        operands = [on_one_line(self.exact(operand).at(Level.POSTFIX)) for operand in code.operands]
        text = "".join(piece + operand for piece, operand in zip(code.text, [*operands, ""], strict=True))
        self.lines += line_directive(code.span) if self.context.line_directives else []
        self.lines.append(self._indent + pasted_code(text.replace("\r\n", "\n").strip()))
        self._takes_comment = False

    def _label(self, target: ir.Target) -> str:
        if target not in self._labels:
            wanted, reserved = identifier(target.name), reserved_everywhere()
            options = candidates(wanted, wanted in reserved, first_number=max(2, len(self._labels)))
            self._labels[target] = next(c for c in options if c not in reserved and c not in self._label_names)
            self._label_names.add(self._labels[target])
        return self._labels[target]

    # Declarations

    def _declaration(self, node: ir.Declare) -> str:
        variable, value = node.variable, node.value
        if isinstance(value, ir.Allocate):
            text = self._storage(variable, value)
        elif value is None:
            is_empty = isinstance(variable.type, StructType) and not variable.type.fields
            text = self.declare(variable).text + (" = {}" if is_empty else "")
        else:
            text = f"{self.declare(variable).text} ={AFTER_EQUALS}"
            text += self.referent(value).text if variable.by_reference else self.initialiser(value)
        return text if self.mentions.is_read(variable) else _MAYBE_UNUSED + text

    def _storage(self, variable: Variable, node: ir.Allocate) -> str:
        assert isinstance(variable.type, PointerType)
        is_const = bool(node.values) and self.context.is_const(variable)
        extents = "".join([f"[{self.value(extent)}]" for extent in node.extents])
        text = f"{self.names.const(variable.type.target, is_const)} {self.scopes.declare(variable)}{extents}"
        if not is_const:
            self.writable_storage.add(variable)
        if node.space is ir.Space.SHARED:
            text = f"__shared__ {text}"
        if node.values:
            items = [self.in_braces(value) for value in node.values]
            is_zero = items in (["0"], ["0.0"], ["0.0f"], ["false"], ["{}"], ["cs2cu::half{}"], ["nullptr"])
            text += " = {}" if is_zero else f" = {{{listed(nested_braces(items, query.allocated_shape(node)))}}}"
        return f"alignas({node.alignment}) {text}" if node.alignment else text

    # Control

    def _body(self, block: ir.Block, has_braces: bool) -> None:
        if has_braces:
            self.braced_block(block.statements)
        else:
            self._indented(block.statements)

    def _if(self, node: ir.If) -> None:
        chain = [node]
        while (rest := chain[-1].otherwise) and len(rest.statements) == 1 and isinstance(rest.statements[0], ir.If):
            chain.append(rest.statements[0])
        bodies = [link.then for link in chain] + ([rest] if rest and rest.statements else [])
        has_braces = any(_needs_braces(body) for body in bodies)
        for link in chain:
            self._line(f"{'if' if link is node else 'else if'} ({self.value(link.condition)})", link.span)
            self._body(link.then, has_braces)
        if rest and rest.statements:
            self._line("else")
            self._body(rest, has_braces)

    def _for(self, loop: ir.For) -> None:
        if not self._fits_header(loop.setup):
            inner = ir.For((), loop.condition, loop.steps, loop.body, loop.unroll, span=loop.span)
            self.braced_block((*loop.setup, inner))
            return
        with self.scopes.nested():
            setup = [self._setup(step, is_first=not index) for index, step in enumerate(loop.setup)]
            condition = f"{space(0)}{self.value(loop.condition)}" if loop.condition else ""
            steps = ", ".join([self.statement(step) for step in loop.steps])
            if loop.unroll is not None:
                self._line(f"#pragma unroll {loop.unroll or ''}".rstrip())
            self._line(f"for ({', '.join(setup)};{condition};{steps and space(0)}{steps})", loop.span)
            self._body(loop.body, _needs_braces(loop.body))

    def _fits_header(self, setup: tuple[ir.Stmt, ...]) -> bool:
        if all(isinstance(step, ir.Evaluate) for step in setup):
            return True
        variables = [step.variable for step in setup if isinstance(step, ir.Declare)]
        kinds = {(variable.type, self.mentions.is_read(variable)) for variable in variables}
        are_plain = all(isinstance(variable.type, Scalar) and not variable.by_reference for variable in variables)
        return len(variables) == len(setup) and (len(setup) == 1 or (len(kinds) == 1 and are_plain))

    def _setup(self, step: ir.Stmt, is_first: bool) -> str:
        if isinstance(step, ir.Evaluate):
            return self.statement(step.expression)
        assert isinstance(step, ir.Declare)
        if is_first:
            return self._declaration(step)
        return self.scopes.declare(step.variable) + (f" = {self.value(step.value)}" if step.value else "")

    def _switch(self, node: ir.Switch) -> None:
        value, type = self.faithful(node.value), node.value.type
        assert isinstance(value.type, Scalar) and isinstance(type, Scalar)
        numbers = [self.constant(label) or 0 for case in node.cases for label in case.labels]
        if isinstance(value.type, EnumType):
            will_do = all(self.names.enumerator(value.type, int(number)) for number in numbers)
        else:
            will_do = value.type is not BOOL and all(value.type.minimum <= n <= value.type.maximum for n in numbers)
        if not will_do:
            value = self.cast(value, INT32 if type is BOOL else type.underlying if isinstance(type, EnumType) else type)
        self._line(f"switch ({value.at(Level.CONDITIONAL)})", node.span)
        self._line("{")
        outer, self._indent = self._indent, self._indent + INDENT
        for case in node.cases:
            self._case(case)
        has_default = any(case.is_default for case in node.cases)
        if isinstance(value.type, EnumType) and not has_default and {m.value for m in value.type.members} - {*numbers}:
            self._case(ir.Case((), True, (ir.Break(),)))
        self._indent = outer
        self._line("}")

    def _case(self, case: ir.Case) -> None:
        for label in case.labels:
            self._line(f"case {self.faithful(label).at(Level.CONDITIONAL)}:", label.span)
        if case.is_default:
            self._line("default:")
        if len(case.statements) == 1 and isinstance(block := case.statements[0], ir.Block):
            self.braced_block(block.statements)
        else:
            self._indented(case.statements)


def _is_not_code(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Comment | ir.BlankLine | ir.DeclareConstant)


def _needs_braces(block: ir.Block) -> bool:
    code = [
        statement
        for statement in block.statements
        if not isinstance(statement, ir.BlankLine) and not (isinstance(statement, ir.Comment) and statement.trailing)
    ]
    if len(code) != 1 or not isinstance(code[0], _SIMPLE):
        return True
    return isinstance(code[0], ir.Evaluate) and isinstance(code[0].expression, ir.InlineCode)
