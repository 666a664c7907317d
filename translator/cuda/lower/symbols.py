"""Gives each variable, field, global and function its lowered form, in which an array is a pointer and lengths.

    void Blur(float[,] image)      ->      void Blur(float* image, int imageLen0, int imageLen1)

`ir/abi.py` defines the split. A local or a helper's parameter keeps only the lengths that `uses.py` finds are read.
The lowered form of a parameter, a field or a function is made once, so that all its users refer to the same object.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.cuda.lower.uses import Uses
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.abi import all_axes, bound_length_names, length_name, without_lengths
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import INT32, ArrayType, Field, PointerType, StructType, Type


class ArrayParts(NamedTuple):
    """An array as expressions with no side effects. `lengths` is by axis, and may lack those not needed."""

    pointer: ir.Expr
    lengths: dict[int, ir.Expr]

    def only(self, axes: list[int]) -> ArrayParts:
        return ArrayParts(self.pointer, {axis: self.lengths[axis] for axis in axes})

    @property
    def values(self) -> list[ir.Expr]:
        return [self.pointer, *self.lengths.values()]

    def with_values(self, values: list[ir.Expr]) -> ArrayParts:
        return ArrayParts(values[0], dict(zip(self.lengths, values[1:], strict=True)))


def pointer_to_elements(type: Type) -> PointerType:
    pointer = without_lengths(type)
    assert isinstance(pointer, PointerType)
    return pointer


class Symbols:
    def __init__(self, uses: Uses) -> None:
        self.functions: dict[Function, Function] = {}
        """The lowered function for each original one."""
        self.originals: dict[Function, Function] = {}
        self.origins: dict[Variable, Variable] = {}
        """For a pointer or a length, the array variable that it is part of."""
        self.lengths: set[Variable | Field | Global] = set()
        self._uses = uses
        self._parameters: dict[Variable, list[Variable]] = {}
        self._fields: dict[Field, list[Field]] = {}
        self._bound_lengths: dict[Global, list[Global]] = {}

    def function(self, original: Function) -> Function:
        """The lowered function. It has no body until `module.py` gives it one."""
        if original not in self.functions:
            if original.external:
                parameters = [_external_parameter(parameter) for parameter in original.parameters]
            else:
                parameters = [part for parameter in original.parameters for part in self.parameter(parameter)]
            self.functions[original] = replace(original, parameters=parameters, body=None)
            self.originals[self.functions[original]] = original
        return self.functions[original]

    def parameter(self, original: Variable) -> list[Variable]:
        if original not in self._parameters:
            self._parameters[original] = self.variables(original)
        return self._parameters[original]

    def variables(self, original: Variable) -> list[Variable]:
        """New variables that hold an array's parts, or the same variable if it is no array."""
        if not isinstance(original.type, ArrayType):
            return [original]
        lengths = [
            replace(original, name=length_name(original.name, axis), type=INT32, is_temporary=True)
            for axis in self._uses.axes(original)
        ]
        self.lengths.update(lengths)
        parts = [replace(original, type=pointer_to_elements(original.type)), *lengths]
        self.origins.update(dict.fromkeys(parts, original))
        return parts

    def fields(self, original: Field) -> list[Field]:
        if not isinstance(original.type, ArrayType) or original.inline_length is not None:
            return [original]
        if original not in self._fields:
            lengths = [Field(length_name(original.name, axis), INT32) for axis in all_axes(original.type)]
            self.lengths.update(lengths)
            self._fields[original] = [replace(original, type=pointer_to_elements(original.type)), *lengths]
        return self._fields[original]

    def fields_of(self, struct: StructType) -> list[Field]:
        return [part for member in struct.fields for part in self.fields(member)]

    def unboxed(self, box: ir.Expr) -> ArrayParts:
        """The parts of a *box*: an array held as one `ArrayND` struct, like a result or a jagged array's row."""
        data = Field("data", pointer_to_elements(box.type))
        lengths = [Field(f"length{axis}", INT32) for axis in all_axes(box.type)]
        self.lengths.update(lengths)
        return members(box, [data, *lengths])

    def bound_lengths(self, symbol: Global) -> list[Global]:
        """The lengths that the host sets beside an array that it binds at run time."""
        if symbol not in self._bound_lengths:
            names = bound_length_names(symbol, symbol.name)
            lengths = [Global(name, INT32, (), host_writable=True) for name in names]
            self.lengths.update(lengths)
            self._bound_lengths[symbol] = lengths
        return self._bound_lengths[symbol]

    def global_parts(self, symbol: Global) -> ArrayParts:
        lengths: list[ir.Expr] = [ir.GlobalName(INT32, length) for length in self.bound_lengths(symbol)]
        lengths += [build.literal(extent) for extent in symbol.shape or ()]
        return ArrayParts(ir.GlobalName(pointer_to_elements(symbol.type), symbol), dict(enumerate(lengths)))

    def keeps_shape(self, symbol: Global) -> bool:
        """Whether a global is a multidimensional C array, as in `table[2][3]`, and not a flat one."""
        return bool(symbol.shape and all(symbol.shape)) and self._uses.is_only_indexed(symbol)


def members(struct: ir.Expr, fields: list[Field]) -> ArrayParts:
    pointer, *lengths = [ir.Member(part.type, struct, part, span=struct.span) for part in fields]
    return ArrayParts(pointer, dict(enumerate(lengths)))


def _external_parameter(original: Variable) -> Variable:
    type = without_lengths(original.type)
    return Variable(original.name, PointerType(type) if original.by_reference else type)
