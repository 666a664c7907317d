"""Prints the definitions of global data: constant memory, lookup tables and strings."""

from itertools import accumulate
from math import prod

from translator.cuda import statements, structs, text
from translator.cuda.context import Context
from translator.cuda.lines import INDENT, WIDTH, listed, on_one_line, wrapped
from translator.ir import abi, layout
from translator.ir import nodes as ir
from translator.ir.symbols import Data, Global
from translator.ir.types import ArrayType, PointerType, Scalar, StructType, Type, stored_type

_TEXT_UNITS_A_LINE = 96
_CONSTANT_MEMORY_BYTES = 64 << 10
_LARGEST_ALIGNMENT = 8


def global_definitions(context: Context, symbols: list[Global]) -> list[str]:
    fitting = _fitting_constant_memory(symbols)
    return [_global_definition(context, symbol, symbol in fitting) for symbol in symbols]


def _fitting_constant_memory(symbols: list[Global]) -> set[Global]:
    """The host-writable globals that fit in constant memory, smallest first. The rest go in device memory."""
    settable = sorted([symbol for symbol in symbols if symbol.host_writable], key=_padded_size)
    ends = accumulate(map(_padded_size, settable))
    return {symbol for symbol, end in zip(settable, ends, strict=True) if end <= _CONSTANT_MEMORY_BYTES}


def _padded_size(symbol: Global) -> int:
    size = layout.layout_of(symbol.type).size
    if isinstance(symbol.type, ArrayType) and symbol.shape:
        size = prod(symbol.shape) * layout.layout_of(symbol.type.element).size
    return size + -size % _LARGEST_ALIGNMENT


def _global_definition(context: Context, symbol: Global, fits: bool) -> str:
    lengths = [
        f"constexpr int {name} = {extent};"
        for axis, extent in enumerate(symbol.shape or ())
        if (name := abi.length_name(context.names.own(symbol), axis)) in context.inline_words
    ]
    return "\n".join(structs.commented(symbol.comment, _definition(context, symbol, fits) + lengths))


def _definition(context: Context, symbol: Global, fits: bool) -> list[str]:
    names, symbols = context.names, context.module.symbols
    name, is_const = names.own(symbol), context.is_const(symbol)
    type = symbol.type.element if isinstance(symbol.type, ArrayType) else symbol.type
    if symbol.shape is None:
        lengths = [f"__constant__ int {names.own(length)};" for length in symbols.bound_lengths(symbol)]
        return [f"__constant__ {names.type(PointerType(type))} {name};", *lengths]
    if symbol.is_text:
        units = [int(unit) for unit in symbol.values or () if not isinstance(unit, tuple)]
        starts = range(0, len(units) or 1, _TEXT_UNITS_A_LINE)
        pieces = [text.utf16_literal(units[start : start + _TEXT_UNITS_A_LINE]) for start in starts]
        head = f"static __device__ {'const ' if is_const else ''}char16_t {name}[] ="
        if len(pieces) == 1:
            return [f"{head} {pieces[0]};"]
        return [head, *[INDENT + piece for piece in pieces[:-1]], f"{INDENT}{pieces[-1]};"]
    shape = list(symbol.shape) if symbols.keeps_shape(symbol) else [prod(symbol.shape) or 1] if symbol.shape else []
    space = "__constant__" if fits else "__device__" if symbol.host_writable else "static __device__"
    head = f"{space} {names.const(type, is_const)} {name}{''.join([f'[{extent}]' for extent in shape])}"
    if not symbol.values:
        return [f"{head} = {{}};" if is_const else f"{head};"]
    items = statements.nested_braces([_value(context, value, type) for value in symbol.values], shape)
    if not shape:
        return wrapped(f"{head} = {items[0]};")
    if len(line := f"{head} = {{{listed(items)}}};") <= WIDTH:
        return [on_one_line(line)]
    return [f"{head} = {{", *_rows(items, one_a_line=len(shape) > 1), "};"]


def _rows(items: list[str], one_a_line: bool) -> list[str]:
    rows: list[str] = []
    for item in items:
        if rows and not one_a_line and len(rows[-1]) + len(item) + 2 <= WIDTH:
            rows[-1] += f" {on_one_line(item)},"
        else:
            rows += wrapped(f"{item},", INDENT)
    return rows


def _value(context: Context, value: Data, type: Type) -> str:
    if isinstance(type, Scalar):
        assert not isinstance(value, tuple)
        return context.literals.print(ir.Literal(type, value)).text
    if not isinstance(value, tuple) or not isinstance(type, StructType):
        return "{}"
    parts = []
    for member, part in zip(type.fields, value, strict=True):
        if member.inline_length is not None and isinstance(part, tuple):
            parts.append(f"{{{listed([_value(context, item, stored_type(member)) for item in part])}}}")
        else:
            parts += [_value(context, part, piece.type) for piece in context.module.symbols.fields(member)]
    return f"{{{listed(parts)}}}"
