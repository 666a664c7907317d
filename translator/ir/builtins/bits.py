"""Built-ins on the bits of a number: counts, parts of a product, and the same bits as another type."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from translator.ir.builtins.row import Builtin
from translator.ir.types import FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, Scalar, unsigned_of


def _unsigned(x: Any) -> Any:
    return x.astype(f"u{x.itemsize}")


def _count_ones(np: Any, x: Any) -> Any:
    return np.bitwise_count(_unsigned(x))


def _count_leading_zeros(np: Any, x: Any) -> Any:
    smeared = _unsigned(x)
    for step in (1, 2, 4, 8, 16, 32):
        smeared = smeared | smeared >> step
    return np.bitwise_count(~smeared)


def _reverse_bits(np: Any, x: Any) -> Any:
    for step, mask in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        low = int.from_bytes([mask] * x.itemsize)
        x = (x & low) << step | (x >> step) & low
    return x.byteswap()


def _multiply_24(np: Any, x: Any, y: Any) -> Any:
    return (x << 8 >> 8) * (y << 8 >> 8)


def _multiply_high(np: Any, x: Any, y: Any) -> Any:
    """Long multiplication in halves, none of whose steps overflows."""
    half = x.itemsize * 4
    mask = (1 << half) - 1
    x_low, x_high, y_low, y_high = x & mask, x >> half, y & mask, y >> half
    first = x_high * y_low + ((x_low * y_low) >> half & mask)
    second = x_low * y_high + (first & mask)
    return x_high * y_high + (first >> half) + (second >> half)


def reinterpret(type: Scalar, np: Any, x: Any) -> Any:
    return x.view(type.dtype)


def _rows() -> Iterator[Builtin]:
    for signed, suffix in ((INT32, ""), (INT64, "ll")):
        unsigned = unsigned_of(signed)
        for type in (signed, unsigned):
            yield Builtin("count_ones", (type,), INT32, f"__popc{suffix}", "Counts the one bits.", _count_ones)
            doc = "Counts the zero bits above the highest one."
            yield Builtin("leading_zeros", (type,), INT32, f"__clz{suffix}", doc, _count_leading_zeros)
        yield Builtin("reverse_bits", (unsigned,), unsigned, f"__brev{suffix}", "Reverses the bits.", _reverse_bits)
    for type, cuda in ((INT32, "__mul24"), (UINT32, "__umul24")):
        yield Builtin("multiply_24", (type, type), type, cuda, "Multiplies the low 24 bits of each.", _multiply_24)
    for type, cuda in ((INT32, "__mulhi"), (UINT32, "__umulhi"), (INT64, "__mul64hi"), (UINT64, "__umul64hi")):
        yield Builtin("multiply_high", (type, type), type, cuda, "The upper half of the product.", _multiply_high)
    names = {FLOAT32: "float", FLOAT64: "double", INT32: "int", UINT32: "uint", INT64: "longlong"}
    for real, integer in ((FLOAT32, INT32), (FLOAT32, UINT32), (FLOAT64, INT64)):
        for source, result in ((real, integer), (integer, real)):
            cuda, doc = f"__{names[source]}_as_{names[result]}", "The same bits as another type."
            yield Builtin(f"bits_as_{result.dtype}", (source,), result, cuda, doc, partial(reinterpret, result))


ROWS = tuple(_rows())
