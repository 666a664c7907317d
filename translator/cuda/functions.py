"""Prints the prototypes and definitions of functions."""

from __future__ import annotations

from translator.cuda.context import Context
from translator.cuda.lines import INDENT, WIDTH, listed, on_one_line, wrapped
from translator.cuda.statements import StatementPrinter, line_directive
from translator.cuda.text import comment_lines
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Inlining, Variable
from translator.ir.types import PointerType, StructType

_INLINING = {Inlining.AUTO: "", Inlining.ALWAYS: "__forceinline__ ", Inlining.NEVER: "__noinline__ "}


class FunctionPrinter(StatementPrinter):
    """Prints one thing, since it names the locals as it goes."""

    def __init__(self, context: Context, function: Function, restricted: set[Variable] | None = None) -> None:
        super().__init__(context, function)
        self._function = function
        self._restricted = restricted or set()
        self._owner = self.this.type if self.this and isinstance(self.this.type, StructType) else None

    def prototype(self) -> str:
        """That of a method is for the body of its struct."""
        function = self._function
        self.names.hidden = self.names.members[self._owner] if self._owner else ()
        return f"{self._head(is_definition=False)}{self.names.own(function)}{self._parameters()};"

    def one_line_definition(self) -> str | None:
        """Of a method, for the body of its struct, if it is short enough."""
        text = self.prototype().removesuffix(";")
        self._print_body()
        if len(self.lines) != 3 or "//" in self.lines[1] or self.mentions.inline_words:
            return None
        text = f"{INDENT}{on_one_line(text)} {{ {self.lines[1].strip()} }}"
        return text if len(text) <= WIDTH and self.lines[0] == "{" and self.lines[2] == "}" else None

    def definition(self) -> str:
        function = self._function
        self.names.hidden = ()
        head = self._head(is_definition=True)
        if self._owner:
            head += f"{self.names.own(self._owner)}::"
            self.names.hidden = self.names.members[self._owner]
        signature = f"{head}{self.names.own(function)}{self._parameters()}"
        self.lines += comment_lines(function.comment)
        if self.context.line_directives:
            self.lines += [*line_directive(function.span), on_one_line(signature)]
        else:
            self.lines += wrapped(signature)
        self._print_body()
        self.names.hidden = ()
        return "\n".join(self.lines)

    def _print_body(self) -> None:
        assert self._function.body
        # nvcc warns of a parameter that is only ever set, even one marked maybe_unused or cast to void.
        uses = [
            ir.Evaluate(ir.AddressOf(PointerType(parameter.type), build.name(parameter)))
            for parameter in self._function.parameters
            if self.mentions.is_mentioned(parameter) and not self.mentions.is_read(parameter)
        ]
        self.braced_block((*uses, *self._function.body.statements))

    def _head(self, *, is_definition: bool) -> str:
        function = self._function
        if function.is_kernel:
            bounds = f"__launch_bounds__({function.max_block_threads}) " if function.max_block_threads else ""
            return f'extern "C" __global__ void {bounds}'
        # Several of our files may be linked into one program.
        inlining = _INLINING[function.inlining]
        if self._owner and is_definition and function.inlining is not Inlining.ALWAYS:
            inlining += "inline "
        return f"{'' if self._owner else 'static '}__device__ {inlining}{self.names.type(function.result)} "

    def _parameters(self) -> str:
        texts: list[str] = []
        for parameter in self._function.parameters[bool(self.this) :]:
            text = self.declarator(parameter, "__restrict__ " if parameter in self._restricted else "")
            if parameter in self.context.module.symbols.lengths:
                texts[-1] += f", {text}"
            else:
                texts.append(text)
        return f"({listed(texts)}){' const' if self.this and self.context.is_const(self.this) else ''}"
