"""Prints lowered expressions as C++. The operators and conversions are in the base class, in `arithmetic.py`."""

from collections.abc import Callable
from typing import Any

from translator.analysis.constness import sources
from translator.analysis.operands import outermost
from translator.cuda.arithmetic import ArithmeticPrinter, assignment, call
from translator.cuda.context import Context
from translator.cuda.lines import listed, on_one_line
from translator.cuda.lower.places import is_member_function
from translator.cuda.printed import CHAR16, Level, Printed, holds_all, infix, prefix
from translator.cuda.scopes import Mentions, Scopes
from translator.cuda.signatures import join_lengths
from translator.cuda.text import string_literal
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function, Variable
from translator.ir.types import (
    BOOL,
    FLOAT16,
    INT32,
    INT64,
    UINT32,
    UINT64,
    VOID,
    EnumType,
    PointerType,
    Scalar,
    StructType,
    Type,
)
from translator.support.codes.cuda import CudaCode

_MOST_PRINTED_VALUES = 32
_BIT_COUNTERS = {
    **dict.fromkeys(("__clz", "__ffs"), INT32),
    **dict.fromkeys(("__clzll", "__ffsll"), INT64),
    "__popc": UINT32,
    "__popcll": UINT64,
}
"""These functions' parameter types. We pass either sign, but nvcc warns if a constant changes sign with no cast."""


class ExpressionPrinter(ArithmeticPrinter):
    """Prints the expressions of `function`, or those at file scope if that is None."""

    def __init__(self, context: Context, function: Function | None = None) -> None:
        super().__init__(context)
        self.mentions = context.mentions[function] if function else Mentions(Function("", []))
        self.scopes = Scopes(self.mentions, self.names)
        self.this = function.parameters[0] if function and is_member_function(function) else None
        self.writable_storage: set[Variable] = set()
        self._rules: dict[type, Callable[[Any], Printed]] = {
            ir.Literal: context.literals.print,
            ir.Zero: self._zero,
            ir.ConstantName: self._constant_name,
            ir.Position: self._position,
            ir.MakeStruct: self._make_struct,
            ir.Name: self._name,
            ir.GlobalName: self._global_name,
            ir.Element: self._element,
            ir.Member: self._member,
            ir.Deref: self._deref,
            ir.AddressOf: lambda node: self._address(node.place),
            ir.PointerOffset: self._pointer_offset,
            ir.Unary: self.unary,
            ir.Binary: self.binary,
            ir.Convert: self._convert,
            ir.Select: self.select,
            ir.Assign: self._assign,
            ir.Update: self.update,
            ir.Call: self._call,
            ir.Intrinsic: self._intrinsic,
            ir.Print: self._printf,
            ir.Assert: self._assert,
            ir.ChildLaunch: self._child_launch,
        }

    def print(self, node: ir.Expr) -> Printed:
        if self._is_unaligned_struct(node):
            return call(f"cs2cu::load_unaligned<{self.names.type(node.type)}>", [self._unaligned(node)], node.type)
        return self._in_place(node)

    def _in_place(self, node: ir.Expr) -> Printed:
        """Prints a place without reading it, and anything else as it is."""
        return self._rules[type(node)](node)

    def value(self, node: ir.Expr) -> str:
        """Prints a node for a position where C++ converts implicitly: an initialiser, an argument or a result."""
        return self.print(node).at(Level.CONDITIONAL)

    def initialiser(self, node: ir.Expr) -> str:
        """Prints a value whose type C++ already knows, so that a struct needs only its braces."""
        if isinstance(node, ir.MakeStruct):
            return self.braced(node.values)
        return "{}" if isinstance(node, ir.Zero) and not isinstance(node.type, PointerType) else self.print(node).text

    def braced(self, values: tuple[ir.Expr, ...]) -> str:
        return f"{{{listed([self.in_braces(value) for value in values])}}}"

    def in_braces(self, node: ir.Expr) -> str:
        """Prints an item of a braced list, where C++ forbids an implicit conversion that could narrow."""
        if not isinstance(node.type, Scalar):
            return self.initialiser(node)
        printed = self.print(node)
        assert isinstance(printed.type, Scalar)
        is_safe = node.type.is_float == printed.type.is_float and holds_all(node.type, printed.type)
        if not is_safe and not (isinstance(node, ir.Literal) and not isinstance(node.type, EnumType)):
            printed = self.cast(printed, node.type)
        return printed.at(Level.CONDITIONAL)

    def statement(self, node: ir.Expr) -> str:
        """Prints an expression whose value is discarded."""
        if isinstance(node, ir.ChildLaunch):
            return self._launch(node)
        printed = self.print(node)
        is_action = isinstance(node, ir.Assign | ir.Update | ir.Call | ir.Intrinsic) or node.type is VOID
        is_pure = isinstance(node, ir.Intrinsic) and node.builtin.effect is Effect.PURE
        return printed.text if is_action and not is_pure else prefix("(void)", printed, VOID).text

    # Values and places

    def _zero(self, node: ir.Zero) -> Printed:
        if isinstance(node.type, PointerType):
            return Printed("nullptr", Level.POSTFIX, VOID)
        return Printed(f"{self.names.type(node.type)}{{}}", Level.POSTFIX, node.type)

    def _constant_name(self, node: ir.ConstantName) -> Printed:
        name = self.scopes.names.get(node.constant) or self.names.of(node.constant)
        if node.type is FLOAT16:
            # Device code may read the members of a constexpr struct, but cannot refer to the struct itself.
            name = f"{self.names.type(FLOAT16)}{{{name}.bits}}"
        return Printed(name, Level.POSTFIX, node.type, is_natural=node.constant.value >= 0)

    def _position(self, node: ir.Position) -> Printed:
        return Printed(f"{node.register}.{'xyz'[node.axis]}", Level.POSTFIX, UINT32, is_natural=True)

    def _make_struct(self, node: ir.MakeStruct) -> Printed:
        return Printed(self.names.type(node.type) + self.braced(node.values), Level.POSTFIX, node.type)

    def _name(self, node: ir.Name) -> Printed:
        if node.variable is self.this:
            return Printed("*this", Level.PREFIX, node.type)
        return self._place(self.scopes.names[node.variable], node.type, node.variable)

    def _global_name(self, node: ir.GlobalName) -> Printed:
        printed = self._place(self.names.of(node.symbol), node.type, node.symbol)
        if not node.symbol.is_text:
            return printed
        assert isinstance(node.type, PointerType)
        return prefix(f"({self.names.const(node.type.target, self._is_const(node))}*)", printed, node.type)

    def _place(self, text: str, type: Type, item: object = None) -> Printed:
        is_unsigned = isinstance(type, Scalar) and type.is_integer and not type.is_signed
        return Printed(text, Level.POSTFIX, type, is_natural=is_unsigned or item in self.context.module.symbols.lengths)

    def _element(self, node: ir.Element) -> Printed:
        indices = "".join([f"[{self.print(index).text}]" for index in node.indices])
        if isinstance(node.array, ir.GlobalName) and node.array.symbol.is_text:
            return self._place(self.names.of(node.array.symbol) + indices, CHAR16)
        return self._place(self.exact(node.array).at(Level.POSTFIX) + indices, node.type)

    def _member(self, node: ir.Member) -> Printed:
        return self._place(self._access(node.struct, self.names.own(node.field)), node.type, node.field)

    def _access(self, struct: ir.Expr, member: str) -> str:
        if isinstance(struct, ir.Name) and struct.variable is self.this:
            return f"this->{member}" if member in self.scopes.visible else member
        if isinstance(struct, ir.Deref) and isinstance(struct.pointer, ir.AddressOf):
            return self._access(struct.pointer.place, member)
        if isinstance(struct, ir.Deref) and not isinstance(struct.pointer, ir.PointerOffset):
            return f"{self.exact(struct.pointer).at(Level.POSTFIX)}->{member}"
        return f"{self._in_place(struct).at(Level.POSTFIX)}.{member}"

    def _is_unaligned_struct(self, node: ir.Expr) -> bool:
        """A half is a struct in C++. A member of a temporary has no address, and the compiler knows where it lies."""
        if not isinstance(node, ir.Member | ir.Element) or not (
            isinstance(node.type, StructType) or node.type is FLOAT16
        ):
            return False
        is_stored = isinstance(outermost(node), ir.Name | ir.GlobalName | ir.Element | ir.Deref)
        return is_stored and self.context.module.packing.is_misaligned(node)

    def _unaligned(self, place: ir.Expr) -> str:
        self.context.helpers.add("unaligned")
        return self._address(place).text

    # Pointers

    def _deref(self, node: ir.Deref) -> Printed:
        if isinstance(node.pointer, ir.AddressOf):
            return self.print(node.pointer.place)
        if isinstance(node.pointer, ir.PointerOffset):
            base = self.exact(node.pointer.pointer).at(Level.POSTFIX)
            return self._place(f"{base}[{self.faithful(node.pointer.count).at(Level.CONDITIONAL)}]", node.type)
        return prefix("*", self.exact(node.pointer), node.type)

    def _address(self, place: ir.Expr) -> Printed:
        if isinstance(place, ir.Name) and place.variable is self.this:
            return Printed("this", Level.POSTFIX, PointerType(place.type))
        if isinstance(place, ir.Deref):
            return self.exact(place.pointer)
        return prefix("&", self.referent(place), PointerType(place.type))

    def referent(self, place: ir.Expr) -> Printed:
        """Prints a place with exactly its IR type, so that a reference or a pointer can refer to it."""
        if isinstance(place, ir.Element) and isinstance(place.array, ir.GlobalName) and place.array.symbol.is_text:
            return self._place(f"({self.print(place.array).text})[{self.value(place.indices[0])}]", place.type)
        return self._in_place(place)

    def _pointer_offset(self, node: ir.PointerOffset) -> Printed:
        op, count = "+", node.count
        if isinstance(count, ir.Unary) and count.op is ir.UnaryOp.NEGATE and not count.wraps:
            op, count = "-", count.operand
        return infix(self.exact(node.pointer), op, self.faithful(count), node.type)

    def _is_const(self, pointer: ir.Expr) -> bool:
        return any(self.context.is_const(source) and source not in self.writable_storage for source in sources(pointer))

    def _convert(self, node: ir.Convert) -> Printed:
        if isinstance(node.type, Scalar) and isinstance(node.operand.type, Scalar):
            return self.convert(node)
        if node.type == node.operand.type:
            return self.print(node.operand)
        if isinstance(node.type, PointerType):
            type = self.names.const(node.type.target, self._is_const(node.operand)) + "*"
        else:
            type = self.names.type(node.type)
        return prefix(f"({type})", self.exact(node.operand), node.type)

    # Effects

    def _assign(self, node: ir.Assign) -> Printed:
        target = self._in_place(node.target)
        if self._is_unaligned_struct(node.target):
            text = f"cs2cu::unaligned<{self.names.type(node.type)}>{{{self._unaligned(node.target)}}}"
            target = Printed(text, Level.POSTFIX, node.type)
        return assignment(target, "", self.print(node.value), node.type)

    def _arguments(self, function: Function, arguments: tuple[ir.Expr, ...]) -> list[str]:
        is_overloaded = function.is_kernel or self.names.is_overloaded(function)
        pairs = list(zip(function.parameters, arguments, strict=True))
        items: list[tuple[str, bool]] = []
        for parameter, argument in pairs[1:] if is_member_function(function) else pairs:
            if parameter.by_reference:
                text = self.referent(argument).text
            else:
                text = self.exact(argument).at(Level.CONDITIONAL) if is_overloaded else self.value(argument)
            items.append((text, parameter in self.context.module.symbols.lengths))
        return join_lengths(items)

    def _call(self, node: ir.Call) -> Printed:
        function = node.function
        if self.names.is_operator(function):
            assert function.operator
            operands = [self.exact(argument) for argument in node.arguments]
            if len(operands) == 1:
                return prefix(function.operator, operands[0], node.type)
            return infix(operands[0], function.operator, operands[1], node.type)
        if is_member_function(function):
            name = self._access(node.arguments[0], self.names.own(function))
        else:
            name = self.names.of(function)
        return call(name, self._arguments(function, node.arguments), node.type)

    def _intrinsic(self, node: ir.Intrinsic) -> Printed:
        row = node.builtin
        arguments = [
            self._address(argument) if row.effect is Effect.ATOMIC and index == 0 else self.exact(argument)
            for index, argument in enumerate(node.arguments)
        ]
        taken = _BIT_COUNTERS.get(row.cuda)
        if taken and not taken.minimum <= (self.constant(node.arguments[0]) or 0) <= taken.maximum:
            arguments = [prefix(f"({self.names.type(taken)})", arguments[0], taken)]
        operands = [argument.at(Level.CONDITIONAL) for argument in arguments]
        printed = call(self.names.outer(row.cuda), operands, node.type)
        if node.type is BOOL and not row.helper:
            # CUDA's votes, and NVRTC's `isnan` and the like, return an int that may be any nonzero value for true.
            printed.type, printed.is_faithful = INT32, False
        return printed

    def _printf(self, node: ir.Print) -> Printed:
        if len(node.arguments) > _MOST_PRINTED_VALUES:
            message = f"CUDA prints at most {_MOST_PRINTED_VALUES} values at a time, and this has {len(node.arguments)}"
            raise CudaCode.TOO_MUCH_TO_PRINT.refusal(node.span, message, "print them in several calls")
        arguments = [
            f'{self.print(argument).at(Level.OR_ELSE)} ? "True" : "False"'
            if argument.type is BOOL
            else self.exact(argument).at(Level.CONDITIONAL)
            for argument in node.arguments
        ]
        return call("printf", [string_literal(node.format), *arguments] if node.format else ['"%s"', '""'], VOID)

    def _assert(self, node: ir.Assert) -> Printed:
        test = self.print(node.condition)
        if node.message:
            test = infix(test, "&&", Printed(string_literal(node.message), Level.POSTFIX, BOOL), BOOL)
        # A macro takes a comma between braces for the end of its argument.
        return call("assert", [f"({test.text})" if "{" in test.text else test.at(Level.CONDITIONAL)], VOID)

    def _launch(self, node: ir.ChildLaunch) -> str:
        shape = f"{self._dim3(node.grid)}, {self._dim3(node.block)}"
        return f"{self.names.of(node.kernel)}<<<{shape}>>>({listed(self._arguments(node.kernel, node.arguments))})"

    def _dim3(self, sizes: tuple[ir.Expr, ...]) -> str:
        texts = [self.value(size) for size in sizes]
        while len(texts) > 1 and texts[-1] == "1":
            texts.pop()
        return on_one_line(f"dim3({listed(texts)})")

    def _child_launch(self, node: ir.ChildLaunch) -> Printed:
        return Printed(f"({self._launch(node)}, (int)cudaGetLastError())", Level.POSTFIX, INT32)
