"""Prints the prototypes and definitions of functions."""

from typing import NamedTuple

from translator.cuda.context import Context
from translator.cuda.lines import INDENT, WIDTH, on_one_line, wrapped
from translator.cuda.lower.places import owner_of
from translator.cuda.signatures import Signature
from translator.cuda.statements import StatementPrinter, line_directive
from translator.cuda.text import comment_lines
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Inlining, Variable
from translator.ir.types import PointerType

_INLINING = {Inlining.AUTO: [], Inlining.ALWAYS: ["__forceinline__"], Inlining.NEVER: ["__noinline__"]}


class Definition(NamedTuple):
    signature: Signature
    text: str


class FunctionPrinter(StatementPrinter):
    """An instance prints one prototype or one definition, because it names the locals as it goes."""

    def __init__(self, context: Context, function: Function, restricted: set[Variable] | None = None) -> None:
        super().__init__(context, function)
        self._function = function
        self._restricted = restricted or set()
        self._owner = owner_of(function)

    def prototype(self) -> str:
        """A method's prototype is spelt as it must be inside its struct."""
        return f"{self._signature(is_definition=False).text};"

    def one_line_definition(self) -> str | None:
        """A method's definition for the inside of its struct, or None if it does not fit on one line."""
        text = self.prototype().removesuffix(";")
        self._print_body()
        if len(self.lines) != 3 or "//" in self.lines[1] or self.mentions.inline_words:
            return None
        text = f"{INDENT}{on_one_line(text)} {{ {self.lines[1].strip()} }}"
        return text if len(text) <= WIDTH and self.lines[0] == "{" and self.lines[2] == "}" else None

    def definition(self) -> Definition:
        function, signature = self._function, self._signature(is_definition=True)
        self.lines += comment_lines(function.comment)
        if self.context.line_directives:
            self.lines += [*line_directive(function.span), on_one_line(signature.text)]
        else:
            self.lines += wrapped(signature.text)
        self._print_body()
        self.names.hidden = ()
        return Definition(signature, "\n".join(self.lines))

    def _print_body(self) -> None:
        assert self._function.body
        # nvcc warns of a parameter that is only ever set, even one marked maybe_unused or cast to void.
        uses = [
            ir.Evaluate(ir.AddressOf(PointerType(parameter.type), build.name(parameter)))
            for parameter in self._function.parameters
            if self.mentions.is_mentioned(parameter) and not self.mentions.is_read(parameter)
        ]
        self.braced_block((*uses, *self._function.body.statements))

    def _signature(self, *, is_definition: bool) -> Signature:
        function, names = self._function, self.names
        members = names.members[self._owner] if self._owner else ()
        # In a definition outside the struct, the result type comes before the struct's scope begins.
        names.hidden = () if is_definition else members
        result, name = names.type(function.result), names.own(function)
        names.hidden = members
        if self._owner and is_definition:
            name = f"{names.own(self._owner)}::{name}"
        explicit = function.parameters[1:] if self.this else function.parameters
        parameters = tuple(self.declare(each, is_restricted=each in self._restricted) for each in explicit)
        if function.is_kernel:
            return Signature('extern "C" __global__', result, name, parameters, function.max_block_threads)
        specifiers = ["__device__", *_INLINING[function.inlining]]
        # `static` and `inline` let several generated files be linked into one program.
        if not self._owner:
            specifiers.insert(0, "static")
        elif is_definition and function.inlining is not Inlining.ALWAYS:
            specifiers.append("inline")
        is_const = self.this is not None and self.context.is_const(self.this)
        return Signature(" ".join(specifiers), result, name, parameters, is_const_method=is_const)
