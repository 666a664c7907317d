"""Lowers the functions of `numba.cuda`.

cuda.grid(1)   ->   blockIdx.x * blockDim.x + threadIdx.x
"""

from translator.frontend.python.host.symbols import TYPES, Symbol
from translator.frontend.python.lowering import arrays, conversions
from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.builtins.standard import as_word, bits_of, unsigned_word
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.types import FLOATS, SIGNED, UNSIGNED, type_name, uniform
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins import BUILTINS
from translator.ir.device import DYNAMIC_SHARED_ALIGNMENT, MAX_LOCAL_BYTES, MAX_SHARED_BYTES, WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.nodes import Op, Register
from translator.ir.types import BOOL, FLOAT16, INT32, INT64, UINT32, UINT64, ArrayType, Scalar, unsigned_of
from translator.support.codes.python import PythonCode

from ..values import NOTHING, Array, Plain, Static, Strided, Tuple, Value, cast, is_none, narrow

FUNCTIONS = Table()

_NOT_INDICES = (BOOL, FLOAT16, *FLOATS)
_FULL_WARP = ir.Literal(UINT32, UINT32.maximum, ir.Notation.HEX)
_WARP_SIZE = build.literal(WARP_SIZE)
_MAX_BYTES = {ir.Space.SHARED: MAX_SHARED_BYTES, ir.Space.LOCAL: MAX_LOCAL_BYTES}
_SMALLEST_ALIGNMENT = 8
_HALF_FUNCTIONS = (
    *("hadd", "hsub", "hmul", "hdiv", "hfma", "hneg", "habs", "hmax", "hmin", "heq", "hne", "hge", "hgt", "hle", "hlt"),
    *("hsin", "hcos", "htanh", "htanh_approx", "hlog", "hlog2", "hlog10", "hexp", "hexp2", "hexp10"),
    *("hsqrt", "hrsqrt", "hrcp", "hceil", "hfloor", "hrint", "htrunc"),
)


def _grid(is_size: bool, frame: Frame, ndim: Value) -> Value:
    def position(register: Register, axis: int) -> ir.Expr:
        return cast(ir.Position(INT32, register, axis, span=frame.span), frame.index_type)

    def along(axis: int) -> Value:
        factors = (Register.BLOCK_SIZE, Register.GRID_SIZE) if is_size else (Register.BLOCK_INDEX, Register.BLOCK_SIZE)
        threads = frame.binary(Op.MULTIPLY, *[position(register, axis) for register in factors], wraps=False)
        if is_size:
            return Plain(threads)
        return Plain(frame.binary(Op.ADD, threads, position(Register.THREAD_INDEX, axis), wraps=False))

    count = arrays.known_integer(frame, ndim, "the number of axes")
    if count not in (1, 2, 3):
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "a grid has 1, 2 or 3 axes")
    return along(0) if count == 1 else Tuple(tuple(along(axis) for axis in range(count)))


def _allocate(space: ir.Space, frame: Frame, shape: Value, dtype: Value, alignment: Value = NOTHING) -> Value:
    element, aligned = arrays.element_type(frame, dtype), _alignment(frame, alignment)
    extents, size = [], layout_of(element).size
    axes = shape.items if isinstance(shape, Tuple) else (shape,)
    for extent in axes:
        length = arrays.known_integer(frame, extent, "an array's shape")
        if length == 0 and space is ir.Space.SHARED and len(axes) == 1:
            if (aligned or 0) > DYNAMIC_SHARED_ALIGNMENT:
                raise frame.unsupported(f"dynamic shared memory is aligned to {DYNAMIC_SHARED_ALIGNMENT} bytes only")
            return Array(ir.DynamicShared(ArrayType(element), span=frame.span))
        if length <= 0:
            raise frame.refusal(PythonCode.WRONG_ARGUMENTS, "an array's extents must be positive")
        size *= length
        spelled = narrow(conversions.number_as(frame, extent, INT64))
        extents.append(build.literal(length) if constant_value(spelled) is None else spelled)
    if not extents or size > _MAX_BYTES[space]:
        message = f"a {space.name.lower()} array has at least one axis, and at most {_MAX_BYTES[space] >> 10} KB"
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, message)
    type = ArrayType(element, len(extents))
    return Array(ir.Allocate(type, space, tuple(extents), alignment=aligned, span=frame.span))


def _alignment(frame: Frame, alignment: Value) -> int | None:
    aligned = None if is_none(alignment) else arrays.known_integer(frame, alignment, "the alignment")
    if aligned is not None and (aligned < _SMALLEST_ALIGNMENT or aligned.bit_count() != 1):
        message = f"the alignment must be a power of 2, from {_SMALLEST_ALIGNMENT}"
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, message)
    return aligned


@FUNCTIONS.define("cuda.const.array_like")
def _constant_array(frame: Frame, ndarray: Value) -> Value:
    if not isinstance(ndarray, Array):
        raise conversions.mismatch(frame, "array_like()", [ndarray])
    return ndarray


@FUNCTIONS.define(".copy")
def _copy(frame: Frame, array: Value) -> Value:
    """There is no heap, so the copy is a local array, whose size must be known."""
    if not (isinstance(array, Array) and isinstance(array.whole, ir.GlobalName) and array.whole.symbol.shape):
        raise frame.unsupported("only a constant array can be copied", "fill a cuda.local.array in a loop")
    shape = Tuple(tuple([Plain(build.literal(length)) for length in array.whole.symbol.shape[len(array.row) :]]))
    copy = frame.reusable(_allocate(ir.Space.LOCAL, frame, shape, Static(array.type.element)), "copy")
    frame.compiler.call_library(frame, "arrays", "copy", [copy, array])
    return copy


def _act(name: str, frame: Frame) -> Value:
    frame.evaluate(frame.intrinsic(name))
    return NOTHING


@FUNCTIONS.define("cuda.cg.this_grid")
def _this_grid(frame: Frame) -> Value:
    """There is only one grid, so its class stands for it."""
    return Static(Symbol("cuda.cg.GridGroup"))


@FUNCTIONS.define("cuda.syncwarp")
def _syncwarp(frame: Frame, mask: Value | None = None) -> Value:
    frame.evaluate(frame.intrinsic("warp_barrier", _mask(frame, mask) if mask else _FULL_WARP))
    return NOTHING


@FUNCTIONS.define("cuda.nanosleep")
def _nanosleep(frame: Frame, ns: Value) -> Value:
    frame.evaluate(frame.intrinsic("sleep", conversions.number_as(frame, ns, UINT32)))
    return NOTHING


def _counting_barrier(name: str, frame: Frame, predicate: Value) -> Value:
    low_bits = predicate if predicate.type is BOOL else conversions.convert(frame, predicate, INT32)
    return Plain(cast(frame.intrinsic(name, conversions.truth(frame, low_bits)), INT32))


def _atomic(name: str, frame: Frame, ary: Value, idx: Value, val: Value) -> Value:
    return _atomically(frame, name, ary, idx, val)


@FUNCTIONS.define("cuda.atomic.cas")
def _compare_and_swap_at(frame: Frame, ary: Value, idx: Value, old: Value, val: Value) -> Value:
    return _atomically(frame, "cas", ary, idx, old, val)


@FUNCTIONS.define("cuda.atomic.compare_and_swap")
def _compare_and_swap(frame: Frame, ary: Value, old: Value, val: Value) -> Value:
    return _atomically(frame, "cas", ary, Plain(build.literal(0)), old, val)


def _atomically(frame: Frame, name: str, array: Value, index: Value, *values: Value) -> Value:
    if not isinstance(array, Array | Strided):
        raise frame.wrong_type("an atomic takes an array, an index and a value", "write add(a, i, x)")
    # Unlike a subscript, an atomic converts any number to an index.
    indices = index.items if isinstance(index, Tuple) else (index,)
    index = Tuple(tuple(conversions.convert(frame, at, INT64) if at.type in _NOT_INDICES else at for at in indices))
    place, type = arrays.subscript(frame, array, index), array.type.element
    if not isinstance(place, Plain):
        raise frame.wrong_type(f"an atomic on {type_name(array.type)} needs an index for each axis")
    operands = [conversions.number_as(frame, value, type) for value in values]
    if name.startswith("nan") and type not in FLOATS:
        name = name.removeprefix("nan")
    if name == "sub" and type in (INT64, UINT64, *FLOATS):
        name, operands = "add", [ir.Unary(type, ir.UnaryOp.NEGATE, operands[0], span=frame.span)]
    is_only_in_csharp = (name == "cas" and type in FLOATS) or (name == "exch" and type is FLOATS[1])
    if is_only_in_csharp or (f"atomic_{name}", (type,) * (1 + len(operands))) not in BUILTINS:
        message = f"there is no atomic {name} on {type_name(type)}"
        raise frame.wrong_type(message, "use an array of a 32- or 64-bit type that has it")
    return Plain(frame.intrinsic(f"atomic_{name}", place.expr, *operands))


def _mask(frame: Frame, mask: Value) -> ir.Expr:
    return conversions.number_as(frame, mask, UINT32)


def _shuffle(suffix: str, frame: Frame, mask: Value, value: Value, lane: Value) -> Value:
    if not isinstance(value, Plain) or not isinstance(value.type, Scalar) or value.type.bits < 32:
        raise frame.wrong_type(f"a shuffle moves 32 or 64 bits, not {type_name(value.type)}", "cast it")
    operand = conversions.number_as(frame, lane, UINT32 if suffix in ("_up", "_down") else INT32)
    return Plain(frame.intrinsic(f"shuffle{suffix}", _mask(frame, mask), value.expr, operand, _WARP_SIZE))


def _vote(name: str, frame: Frame, mask: Value, predicate: Value) -> Value:
    vote = frame.intrinsic(name, _mask(frame, mask), conversions.truth(frame, predicate))
    return Plain(vote if vote.type is BOOL else cast(vote, INT32))


@FUNCTIONS.define("cuda.eq_sync")
def _vote_equal(frame: Frame, mask: Value, predicate: Value) -> Value:
    lanes, holds = frame.once(_mask(frame, mask), "mask"), frame.once(conversions.truth(frame, predicate), "holds")
    all_hold, any_holds = [frame.intrinsic(name, lanes, holds) for name in ("vote_all", "vote_any")]
    return Plain(frame.binary(Op.EQUAL, frame.temporary(all_hold, "all_hold"), any_holds))


@FUNCTIONS.define("cuda.match_any_sync")
def _match_any(frame: Frame, mask: Value, value: Value) -> Plain:
    type = conversions.resolve(frame, "a match", uniform((INT32, INT64, *FLOATS), 1), [value])[0]
    bits = bits_of(frame, conversions.number_as(frame, value, type))
    return Plain(cast(frame.intrinsic("match_any", _mask(frame, mask), bits), INT32))


@FUNCTIONS.define("cuda.match_all_sync")
def _match_all(frame: Frame, mask: Value, value: Value) -> Value:
    mask = frame.reusable(mask, "mask")
    peers = frame.temporary(_match_any(frame, mask, value).expr, "peers")
    present = cast(frame.intrinsic("ballot", _mask(frame, mask), build.literal(True, BOOL)), INT32)
    are_same = frame.temporary(frame.binary(Op.EQUAL, peers, present), "are_same")
    return Tuple((Plain(frame.select(are_same, peers, build.literal(0))), Plain(are_same)))


@FUNCTIONS.define("cuda.activemask")
def _active_mask(frame: Frame) -> Value:
    # In a variable, since a mask that is passed straight to a shuffle may be taken to mean the whole warp.
    return Plain(frame.temporary(frame.intrinsic("active_mask"), "active"))


@FUNCTIONS.define("cuda.lanemask_lt")
def _lanes_below(frame: Frame) -> Value:
    one = build.literal(1, UINT32)
    return Plain(frame.binary(Op.SUBTRACT, frame.binary(Op.SHIFT_LEFT, one, frame.intrinsic("lane_id")), one))


def _integer_operand(frame: Frame, name: str, x: Value) -> tuple[ir.Expr, Scalar]:
    type = conversions.resolve(frame, f"{name}()", uniform(SIGNED + UNSIGNED, 1), [x])[0]
    assert isinstance(type, Scalar)
    return conversions.number_as(frame, x, type), type


@FUNCTIONS.define("cuda.popc", ".bit_count")
def _count_ones(frame: Frame, x: Value) -> Value:
    bits, type = _integer_operand(frame, "popc", x)
    return Plain(cast(frame.intrinsic("count_ones", unsigned_word(bits)), type))


@FUNCTIONS.define("cuda.clz")
def _leading_zeros(frame: Frame, x: Value) -> Value:
    bits, type = _integer_operand(frame, "clz", x)
    count = frame.intrinsic("leading_zeros", unsigned_word(bits))
    if type.bits < 32:
        count = frame.binary(Op.SUBTRACT, count, build.literal(32 - type.bits), wraps=False)
    return Plain(cast(count, type))


@FUNCTIONS.define("cuda.ffs")
def _first_set(frame: Frame, x: Value) -> Value:
    bits = bits_of(frame, as_word(_integer_operand(frame, "ffs", x)[0]))
    return Plain(cast(frame.intrinsic("find_first_set", bits), unsigned_of(INT32)))


@FUNCTIONS.define("cuda.brev")
def _reverse_bits(frame: Frame, x: Value) -> Value:
    overload = conversions.resolve(frame, "brev()", uniform((UINT32, UINT64), 1), [x])
    return Plain(frame.intrinsic("reverse_bits", *conversions.arguments_for(frame, overload, [x])))


@FUNCTIONS.define("cuda.fma")
def _fused_multiply_add(frame: Frame, a: Value, b: Value, c: Value) -> Value:
    values = conversions.adapt(frame, (a, b, c))
    overload = conversions.resolve(frame, "fma()", uniform(FLOATS, 3), values)
    return Plain(frame.intrinsic("fma", *conversions.arguments_for(frame, overload, values)))


@FUNCTIONS.define("cuda.selp")
def _select(frame: Frame, test: Value, a: Value, b: Value) -> Value:
    type = conversions.unify(frame, (a, b), "the result")
    arms = [frame.saved(arm, lambda part: frame.purities.of(part) is Purity.ACTS) for arm in (a, b)]
    return Plain(
        frame.select(conversions.truth(frame, test), *[conversions.number_as(frame, arm, type) for arm in arms])
    )


def _random(name: str, frame: Frame, states: Value, index: Value) -> Value:
    # Numba's generators are ordinary device functions, which take anything that gives a state when it is indexed.
    held = {item.type for item in states.items} if isinstance(states, Tuple) else set()
    if isinstance(states, Array | Strided) and states.type.rank == 1:
        held = {states.type.element}
    if held != {TYPES["cuda.random.xoroshiro128p_type"]}:
        raise frame.wrong_type("the states must be an array of xoroshiro128p_type with one axis, or a tuple of them")
    return frame.compiler.call_library(frame, "random", name, [states, conversions.convert(frame, index, INT64)])


def _of_halves(name: str, frame: Frame, *values: Value) -> Value:
    return frame.compiler.call_library(frame, "fp16", name, values)


def _define_families() -> None:
    for name in _HALF_FUNCTIONS:
        FUNCTIONS.add(f"cuda.fp16.{name}", _of_halves, name)
    FUNCTIONS.add("cuda.grid", _grid, False)
    FUNCTIONS.add("cuda.gridsize", _grid, True)
    for space in ir.Space:
        FUNCTIONS.add(f"cuda.{space.name.lower()}.array", _allocate, space)
    FUNCTIONS.add("cuda.syncthreads", _act, "barrier")
    FUNCTIONS.add("cuda.cg.GridGroup.sync", _act, "grid_barrier")
    for suffix in ("_count", "_and", "_or"):
        FUNCTIONS.add(f"cuda.syncthreads{suffix}", _counting_barrier, f"barrier{suffix}")
    for suffix in ("", "_block", "_system"):
        FUNCTIONS.add(f"cuda.threadfence{suffix}", _act, f"fence{suffix}")
    for name in ("add", "sub", "min", "max", "nanmin", "nanmax", "and_", "or_", "xor", "exch", "inc", "dec"):
        FUNCTIONS.add(f"cuda.atomic.{name}", _atomic, name.rstrip("_"))
    for suffix in ("", "_up", "_down", "_xor"):
        FUNCTIONS.add(f"cuda.shfl{suffix}_sync", _shuffle, suffix)
    for name, row in (("all", "vote_all"), ("any", "vote_any"), ("ballot", "ballot")):
        FUNCTIONS.add(f"cuda.{name}_sync", _vote, row)
    for name in ("next", "uniform_float32", "uniform_float64", "normal_float32", "normal_float64"):
        FUNCTIONS.add(f"cuda.random.xoroshiro128p_{name}", _random, f"xoroshiro128p_{name}")


_define_families()
