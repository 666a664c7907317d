"""Lowers calls of Python's own built-in functions, casts, methods and the `operator` module to IR.

int(x)    ->    a cast to an integer type, or x itself if it is an integer already
"""

from functools import reduce

from translator.frontend.python.host.symbols import Symbol, as_type
from translator.frontend.python.lowering import arithmetic, arrays
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.closures import is_closure
from translator.frontend.python.lowering.conversions import (
    adapt,
    arguments_for,
    convert,
    integer,
    make_complex,
    mismatch,
    number_as,
    parts_of,
    resolve,
    truth,
    unify,
    widened,
)
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import constant
from translator.frontend.python.syntax.operators import BINARY, COMPARISONS, UNARY
from translator.frontend.python.types import (
    BFLOAT16,
    COMPLEX64,
    COMPLEX128,
    FLOATS,
    NUMBERS,
    PARTS,
    SMALL_FLOATS,
    type_name,
    uniform,
)
from translator.ir import build, query
from translator.ir import nodes as ir
from translator.ir.types import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT32,
    INT64,
    UINT16,
    UINT64,
    VOID,
    ArrayType,
    PointerType,
    Scalar,
    Type,
    unsigned_of,
)

from ..values import NOTHING, Array, Fleeting, Plain, Static, Strided, Tuple, Value, cast, is_none, narrow

FUNCTIONS = Table()
_REGISTERS = {f"cuda.{register}": register for register in ir.Register}
_RANGES = [overload for type in (INT32, INT64, UINT64) for arity in (1, 2, 3) for overload in uniform([type], arity)]


def _cast(type: Type, frame: Frame, x: Value) -> Value:
    return Plain(number_as(frame, x, type))


@FUNCTIONS.define("builtins.bool")
def _bool(frame: Frame, x: Value) -> Value:
    return Plain(truth(frame, x))


@FUNCTIONS.define("builtins.int")
def _int(frame: Frame, x: Value) -> Value:
    return _cast(x.type if query.is_integer(x.type) else frame.index_type, frame, x)


@FUNCTIONS.define("builtins.float")
def _float(frame: Frame, x: Value) -> Value:
    if isinstance(x, Static) and str(x.value).lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return constant(frame, float(str(x.value)))
    return _cast(x.type if x.type in (FLOAT16, *FLOATS) else arithmetic.at_precision(frame, FLOAT64, [x]), frame, x)


def _complex_type(*parts: Value) -> Type:
    """The complex type that holds the widest part. A part that is no float counts as a double."""
    floats = [part.type if isinstance(part.type, Scalar) and part.type.is_float else FLOAT64 for part in parts]
    return COMPLEX128 if FLOAT64 in floats else COMPLEX64


@FUNCTIONS.define("builtins.complex")
def _complex(frame: Frame, real: Value, imag: Value | None = None) -> Value:
    if imag is None:
        return _cast(_complex_type(real), frame, real)
    real, imag = adapt(frame, (real, imag))
    return Plain(make_complex(frame, _complex_type(real, imag), real, imag))


@FUNCTIONS.define("builtins.tuple")
def _tuple(frame: Frame, x: Value) -> Value:
    if not isinstance(x, Tuple):
        raise mismatch(frame, "tuple()", [x])
    return Tuple(x.items, x.name)


@FUNCTIONS.define("builtins.type")
def _type(frame: Frame, x: Value) -> Value:
    if x.type not in (*NUMBERS, *SMALL_FLOATS):
        raise mismatch(frame, "type()", [x])
    frame.discard(x)
    return Static(x.type)


@FUNCTIONS.define("builtins.isinstance")
def _isinstance(frame: Frame, x: Value, classes: Value) -> Value:
    """As in Numba, `int` is only an int64, and `float` only a float64."""
    matches = []
    for each in classes.items if isinstance(classes, Tuple) else [classes]:
        named = each.value if isinstance(each, Static) else None
        if named == Symbol("builtins.tuple"):
            if isinstance(x, Tuple) and x.fields == ("x", "y", "z", "w")[: len(x.items) or 1]:
                raise frame.unsupported("isinstance() cannot tell a vector from a named tuple with the same fields")
            matches.append(isinstance(x, Tuple) and not is_closure(x))
        elif as_type(named) in (*NUMBERS, *SMALL_FLOATS):
            matches.append(x.type == as_type(named))
        else:
            raise frame.unsupported("isinstance() tests only for a type of number, or for `tuple`")
    if frame.precision == 32:
        raise frame.unsupported("isinstance() would see other types with a precision of 32")
    frame.discard(x)
    return arithmetic.known_truth(any(matches))


@FUNCTIONS.define(".item")
def _item(frame: Frame, number: Value) -> Value:
    return number


@FUNCTIONS.define("builtins.len")
def _len(frame: Frame, x: Value) -> Value:
    if isinstance(x, Tuple):
        frame.discard(x)
        return constant(frame, len(x.items))
    if not isinstance(x, Array | Strided) or not x.extents:
        raise mismatch(frame, "len()", [x])
    return Plain(cast(frame.reusable(x, "view").extents[0], frame.index_type))


@FUNCTIONS.define("builtins.abs")
def _abs(frame: Frame, x: Value) -> Value:
    if x.type is BOOL:
        return _cast(INT8, frame, x)
    if x.type is BFLOAT16:
        return convert(frame, _abs(frame, convert(frame, x, FLOAT32)), BFLOAT16)
    if x.type in PARTS and isinstance(x, Plain):
        return Plain(frame.intrinsic("hypot", *[part.expr for part in parts_of(frame, x)]))
    if not isinstance(x, Plain) or not isinstance(type := x.type, Scalar):
        raise mismatch(frame, "abs()", [x])
    if type is FLOAT16:
        return convert(frame, _abs(frame, widened(x)), type)
    if type.is_signed:
        return Plain(cast(frame.intrinsic("wrapping_abs", as_word(x.expr)), type))
    return Plain(frame.intrinsic("fabs", x.expr) if type.is_float else x.expr)


def as_word(integer: ir.Expr) -> ir.Expr:
    """Widens an integer to at least 32 bits, as the IR's operations require."""
    assert isinstance(integer.type, Scalar)
    return integer if integer.type.bits >= 32 else cast(integer, INT32)


@FUNCTIONS.define("builtins.sum")
def _sum(frame: Frame, iterable: Value, start: Value | None = None) -> Value:
    start = start or constant(frame, 0)
    if isinstance(iterable, Tuple):
        return reduce(lambda total, item: arithmetic.binary(frame, "+", total, item), iterable.items, start)
    if not isinstance(iterable, Array | Strided) or iterable.type.rank != 1:
        raise frame.wrong_type("sum() takes a tuple, or an array of one axis", "write a loop")
    if frame.precision == 32 and iterable.type.element is FLOAT32 and query.is_integer(start.type):
        start = convert(frame, start, FLOAT32)
    return frame.compiler.call_library(frame, "arrays", "add_up", [iterable, start])


def _extreme(name: str, frame: Frame, first: Value, *others: Value) -> Value:
    if isinstance(first, Array | Strided) and first.type.rank == 1 and not others:
        return frame.compiler.call_library(frame, "arrays", "smallest" if name == "min" else "largest", [first])
    values = adapt(frame, first.items if isinstance(first, Tuple) and not others else (first, *others))
    if not values or not all(isinstance(value.type, Scalar) for value in values):
        raise mismatch(frame, f"{name}()", (first, *others))
    skips_nan = len(others) == 1 and all(value.type in FLOATS for value in values)

    def choose(best: Value, other: Value) -> Value:
        type = unify(frame, (best, other), "the result")
        assert isinstance(type, Scalar)
        type = FLOAT32 if type is FLOAT16 else type
        old, new = number_as(frame, best, type), number_as(frame, other, type)
        if type.is_integer:
            return Plain(cast(frame.intrinsic(name, as_word(old), as_word(new)), type))
        if skips_nan:
            return Plain(frame.intrinsic(f"f{name}", old, new))
        old, new = frame.once(old), frame.once(new)
        return Plain(frame.select(frame.binary(ir.Op.LESS if name == "min" else ir.Op.GREATER, new, old), new, old))

    return _cast(unify(frame, values, "the result"), frame, reduce(choose, values))


@FUNCTIONS.define("builtins.round")
def _round(frame: Frame, number: Value, ndigits: Value | None = None) -> Value:
    type = resolve(frame, "round()", uniform(FLOATS, 1), [number])[0]
    if ndigits is None:
        return Plain(cast(frame.intrinsic("rint", number_as(frame, number, type)), frame.index_type))
    arguments = [convert(frame, number, FLOAT64), Plain(integer(frame, ndigits, "the number of digits"))]
    return convert(frame, frame.compiler.call_library(frame, "maths", "round_to", arguments), type)


@FUNCTIONS.define("builtins.divmod")
def _divmod(frame: Frame, x: Value, y: Value) -> Value:
    if frame.precision == 64:
        type = resolve(frame, "divmod()", uniform((INT64, UINT64, *FLOATS), 2), (x, y))[0]
        x, y = convert(frame, x, type), convert(frame, y, type)
    x, y = frame.reusable(x), frame.reusable(y)
    return Tuple((arithmetic.binary(frame, "//", x, y), arithmetic.binary(frame, "%", x, y)))


@FUNCTIONS.define("builtins.range")
def _range(frame: Frame, *bounds: Value) -> Value:
    overload = resolve(frame, "range()", _RANGES, bounds)
    type = overload[0]
    assert isinstance(type, Scalar)
    given = arguments_for(frame, overload, bounds)
    start, stop, step = [*([build.literal(0, type)] if len(given) == 1 else []), *given, build.literal(1, type)][:3]
    return Fleeting("range", (Plain(start), Plain(stop), Plain(step)))


@FUNCTIONS.define("builtins.enumerate")
def _enumerate(frame: Frame, iterable: Value, start: Value | None = None) -> Value:
    return Fleeting("enumerate", (iterable, Plain(integer(frame, start or constant(frame, 0), "the start"))))


@FUNCTIONS.define("numba.literal_unroll", "cuda.literal_unroll")
def _literal_unroll(frame: Frame, container: Value) -> Value:
    if not isinstance(container, Tuple):
        raise mismatch(frame, "literal_unroll()", [container])
    return Fleeting("literal_unroll", (container,))


@FUNCTIONS.define("builtins.zip")
def _zip(frame: Frame, *iterables: Value) -> Value:
    return Fleeting("zip", iterables)


@FUNCTIONS.define("builtins.print")
def _print(frame: Frame, *values: Value) -> Value:
    arguments: list[ir.Expr] = []

    def format_of(value: Value) -> str:
        if isinstance(value, Static) and isinstance(value.value, str):
            return value.value.encode(errors="replace").decode().replace("%", "%%").replace("\0", " ")
        if isinstance(value, Static) and isinstance(value.value, Symbol) and value.value.name in _REGISTERS:
            register = _REGISTERS[value.value.name]
            value = Tuple(tuple([Plain(ir.Position(INT32, register, axis, span=frame.span)) for axis in range(3)]))
        if isinstance(value, Tuple):
            items = ", ".join([format_of(item) for item in value.items])
            return f"({items},)" if len(value.items) == 1 else f"({items})"
        if value.type in SMALL_FLOATS:
            value = convert(frame, value, FLOAT32)
        if not isinstance(value, Plain) or not isinstance(type := value.type, Scalar):
            raise mismatch(frame, "print()", [value])
        arguments.append(as_word(value.expr) if type.is_integer else widened(value).expr)
        if not type.is_integer:
            return "%s" if type is BOOL else "%f"
        letter = "u" if type.bits >= 32 and not type.is_signed else "d"
        return f"%ll{letter}" if type.bits == 64 else f"%{letter}"

    text = " ".join([format_of(value) for value in values]) + "\n"
    frame.evaluate(ir.Print(VOID, text, tuple(arguments), span=frame.span))
    return NOTHING


@FUNCTIONS.define(".conjugate")
def _conjugate(frame: Frame, number: Plain) -> Value:
    if number.type not in PARTS:
        return number
    real, imag = parts_of(frame, number)
    return Plain(make_complex(frame, number.type, real, arithmetic.unary(frame, "-", imag)))


@FUNCTIONS.define(".view")
def _view(frame: Frame, number: Plain, dtype: Value) -> Value:
    source, target = number.type, as_type(dtype.value) if isinstance(dtype, Static) else None
    is_numeric = BOOL not in (source, target)
    if not (isinstance(source, Scalar) and isinstance(target, Scalar) and is_numeric and source.bits == target.bits):
        raise frame.wrong_type("a number can be viewed only as a type of its own size")
    if source.is_float == target.is_float:
        return Plain(cast(number.expr, target))
    if source is FLOAT16:
        return Plain(cast(frame.intrinsic("bits_as_uint16", number.expr), target))
    bits = cast(number.expr, UINT16) if target is FLOAT16 else bits_of(frame, number.expr)
    return Plain(cast(bits, target) if source.is_float else frame.intrinsic(f"bits_as_{target.dtype}", bits))


def bits_of(frame: Frame, number: ir.Expr) -> ir.Expr:
    """A number of 32 or 64 bits as the signed integer with the same bits."""
    assert isinstance(number.type, Scalar)
    signed = INT64 if number.type.bits == 64 else INT32
    return frame.intrinsic(f"bits_as_{signed.dtype}", number) if number.type.is_float else cast(number, signed)


def unsigned_word(integer: ir.Expr) -> ir.Expr:
    """Widens an integer to at least 32 bits by zero extension, even if it is signed."""
    assert isinstance(integer.type, Scalar)
    return integer if integer.type.bits >= 32 else as_word(cast(integer, unsigned_of(integer.type)))


@FUNCTIONS.define(".reshape", ".ravel")
def _reshape(frame: Frame, array: Array | Strided, *shape: Value) -> Value:
    return arrays.reshape(frame, array, shape[0].items if len(shape) == 1 and isinstance(shape[0], Tuple) else shape)


def _array_at(is_fortran: bool, frame: Frame, ptr: Value, shape: Value, dtype: Value = NOTHING) -> Value:
    if not (isinstance(ptr, Plain) and isinstance(pointer := ptr.type, PointerType)):
        raise frame.wrong_type(f"an array can be made at a CPointer, not at {type_name(ptr.type)}")
    if not is_none(dtype) and arrays.element_type(frame, dtype) != pointer.target:
        raise frame.wrong_type(f"the dtype must be the pointer's own, {type_name(pointer.target)}")
    axes = shape.items if isinstance(shape, Tuple) else (shape,)
    if not axes:
        raise frame.wrong_type("the shape needs at least one axis")
    extents = tuple([frame.once(narrow(integer(frame, axis, "an extent")), "extent") for axis in axes])
    type = ArrayType(pointer.target, len(extents))
    array = Array(ir.View(type, ptr.expr, build.literal(0), extents[:: -1 if is_fortran else 1], span=frame.span))
    return (is_fortran and arrays.array_attribute(frame, array, "T")) or array


@FUNCTIONS.define(".fill")
def fill(frame: Frame, array: Array | Strided, value: Value) -> Value:
    return frame.compiler.call_library(frame, "arrays", "fill", [array, convert(frame, value, array.type.element)])


def _operator(symbol: str, frame: Frame, left: Value, right: Value) -> Value:
    return (arithmetic.compare if symbol in COMPARISONS else arithmetic.binary)(frame, symbol, left, right)


def _unary_operator(symbol: str, frame: Frame, operand: Value) -> Value:
    return arithmetic.unary(frame, symbol, operand)


def _define_families() -> None:
    for module in ("numba", "cuda"):
        FUNCTIONS.add(f"{module}.carray", _array_at, False)
        FUNCTIONS.add(f"{module}.farray", _array_at, True)
    FUNCTIONS.add(".view_of_array", arrays.reinterpret)
    for type in (*NUMBERS, *SMALL_FLOATS):
        FUNCTIONS.add(f".as_{type_name(type)}", _cast, type)
    for name in ("min", "max"):
        FUNCTIONS.add(f"builtins.{name}", _extreme, name)
    FUNCTIONS.add("builtins.pow", _operator, "**")
    for symbol, function in (BINARY | COMPARISONS).items():
        FUNCTIONS.add(f"operator.{function.__name__}", _operator, symbol)
        if symbol in BINARY:
            FUNCTIONS.add(f"operator.i{function.__name__.rstrip('_')}", _operator, symbol)
    for symbol, unary in UNARY.items():
        FUNCTIONS.add(f"operator.{unary.__name__}", _unary_operator, symbol)


_define_families()
