"""The fast path for launches whose arguments are all numbers, NumPy records or contiguous device arrays.

It skips the marshaller. Any other argument, valid or not, makes it decline, and the general path takes over.
Each Python call would add a few percent to a launch, so the whole path is compiled into one function for the kernel.
Every launch reads and checks its arguments afresh. Only the plan's answer is remembered, by all that the plan reads.
"""

import struct
from collections.abc import Callable, Set
from functools import lru_cache
from textwrap import indent
from typing import Any, TypeAlias

import numpy as np

from translator.ir.abi import flat_positions, passed_types
from translator.ir.symbols import Function
from translator.ir.types import BOOL, ArrayType, Scalar, Type, holds_references
from translator.run.arguments import tensors
from translator.run.arguments.arrays import MAX_ELEMENTS, accepted_dtypes, alignment_of
from translator.run.arguments.device_arrays import interface_of, numba_array_class, other_device, stream_of
from translator.run.arguments.dtypes import dtype_of
from translator.run.arguments.resident import Resident
from translator.run.backends.base import Backend, Chooser, NotReadyError
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import bind_context, import_cupy
from translator.run.backends.parameters import ParameterBuffer
from translator.run.configuration import Configuration

Shortcut: TypeAlias = Callable[[Configuration, tuple[Any, ...]], bool]
"""Launches directly on the user's arguments, or launches nothing and returns False."""

Classes: TypeAlias = tuple[type, ...] | None
"""The class of each argument, where a number's class chose the kernel. With None, numbers are converted."""

_REMEMBERED_PLANS = 1024
_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}

# Argument n is `a{n}`, and flat argument n is `v{n}`. A buffer is out of `spare` while a thread is using it.
_SHORTCUT = """
@remembered
def ready(configuration, device, {read}):
    return choose(device, configuration.grid, configuration.block, configuration.shared_bytes, ({only_read}))

def shortcut(configuration, arguments):
    has_cupys = has_foreign = False
    try:
        [{arguments}] = arguments{and_captured}
        device, given = {device}, configuration.stream
        stream = given.handle if given else current_stream(device).ptr
{checks}
        function, extras, spare, queue = ready(configuration, device, {read})
        try:
            buffer = spare.pop()
        except IndexError:
            buffer = ParameterBuffer(function)
        if extras:
            buffer.fill({values}*extras)
        else:
            buffer.fill({values})
        # CuPy's arrays belong to its current stream.
        is_apart = given and has_cupys and (cupys := current_stream(device).ptr) != stream and not is_capturing(stream)
        if is_apart:
            order(cupys, stream)
        queue(stream, buffer.address, 0)
    except for_the_general_path:
        return False
    spare.append(buffer)
    backend.last_run = function
    if is_apart:
        order(stream, cupys)
    if has_foreign:
        for array in [{written}]:
            note_write(array)
    return True
"""
# `flags` builds an object on each call, which `_c_contiguous` does not. Numba's array interface is slow to build,
# so its arrays are read through their attributes.
_ARRAY = """
if (kind := type(a{n})) is ndarray:
    has_cupys = True
elif kind is not numba_array and isinstance(a{n}, Resident):
    kind = type(a{n} := a{n}.storage)
if kind is ndarray:
    {address} = a{n}.data.ptr
    [{extents}] = a{n}.shape
    if a{n}.dtype is not dtype{n} and a{n}.dtype not in dtypes{n} or not a{n}._c_contiguous{is_elsewhere}:
        return False
elif kind is numba_array and not stream and a{n}.stream == 0 and a{n}.dtype is dtype{n}:
    {address} = a{n}.device_ctypes_pointer.value or 0
    [{extents}] = a{n}.shape
    if a{n}.strides != ({strides}):
        return False
elif flat := read_foreign(a{n}, typestrs{n}, stream, has_one_gpu):
    [{address}, {extents}] = flat
    has_foreign = True
else:
    return False
if {address} % {alignment} or not 0 < {size} <= {most}:
    return False
"""
_NUMBER = """
if type(a{n}) is usual{n}:
    {value} = a{n}
elif type(a{n}) in accepted{n}:
    {value} = {convert}(a{n})
else:
    return False
"""
_RECORD = """
if type(a{n}) not in accepted{n} or a{n}.dtype != dtype{n}:
    return False
{value} = a{n}.tobytes()
"""


def make_shortcut(
    kernel: Function,
    is_written: list[bool],
    captured: tuple[object, ...],
    classes: Classes,
    backend: Backend,
    chooser: Chooser,
) -> Shortcut | None:
    """`captured` is passed for the last parameters. `is_written` is by parameter."""
    passed = passed_types(kernel)
    if any(holds_references(each.element if isinstance(each, ArrayType) else each) for each in passed):
        return None
    scope: dict[str, Any] = {**_common_names(), "choose": chooser.choose, "backend": backend, "captured": captured}
    positions, checks = flat_positions(passed), ""
    values = [f"v{position}" for position in range(positions[-1])]
    for n, type in enumerate(passed):
        if isinstance(type, ArrayType):
            checks += _array_check(n, type, values[positions[n] : positions[n + 1]], scope)
        else:
            only = classes[n] if classes and n < len(classes) else None
            checks += _value_check(n, type, values[positions[n]], only, scope)
    # The text holds only integers and the names in this file: nothing from the user's source.
    text = _SHORTCUT.format(
        arguments=", ".join(f"a{n}" for n in range(len(passed))),
        and_captured=" + captured" if captured else "",
        device=0 if scope["has_one_gpu"] else "current_device()",
        checks=indent(checks, " " * 8),
        values="".join(f"{value}, " for value in values),
        read=", ".join(values[position] for position in sorted(chooser.reads)),
        only_read="".join(f"{value if at in chooser.reads else None}, " for at, value in enumerate(values)),
        written=", ".join(f"a{n}" for n, may_change in enumerate(is_written) if may_change),
    )
    exec(text, scope)
    shortcut: Shortcut = scope["shortcut"]
    return shortcut


def _common_names() -> dict[str, Any]:
    cupy = import_cupy()
    cuda, has_one_gpu = cupy.cuda, cupy.cuda.runtime.getDeviceCount() == 1
    return {
        "remembered": lru_cache(_REMEMBERED_PLANS),
        "has_one_gpu": has_one_gpu,
        "ndarray": cupy.ndarray,
        "Resident": Resident,
        "numba_array": numba_array_class() if has_one_gpu else None,
        "read_foreign": _read_foreign,
        "ParameterBuffer": ParameterBuffer,
        "current_device": cuda.runtime.getDevice,
        "current_stream": cuda.get_current_stream,
        "is_capturing": lambda stream: stream and cuda.runtime.streamIsCapturing(stream),
        "order": streams.order,
        "note_write": tensors.note_write,
        "for_the_general_path": (
            ValueError,  # There are too few or too many arguments, or axes.
            struct.error,  # A number is out of range, as for the next.
            OverflowError,
            NotReadyError,
            # A refused launch queues nothing. A new thread may only lack a context, which the general path binds.
            cuda.driver.CUDADriverError,
            cuda.runtime.CUDARuntimeError,
        ),
    }


def _array_check(n: int, parameter: ArrayType, values: list[str], scope: dict[str, Any]) -> str:
    """Gives the text that reads and checks argument n, and adds the names that it uses to `scope`."""
    address, *extents = values
    dtypes = accepted_dtypes(parameter.element)
    typestrs = {dtype.str for dtype in dtypes if dtype.names is None}
    scope |= {f"dtypes{n}": dtypes, f"dtype{n}": dtypes[-1], f"typestrs{n}": typestrs}
    return _ARRAY.format(
        n=n,
        address=address,
        extents=", ".join(extents),
        strides=_row_major(extents, dtype_of(parameter.element).itemsize),
        size=" * ".join(extents) or 1,
        alignment=alignment_of(parameter.element),
        most=MAX_ELEMENTS,
        is_elsewhere="" if scope["has_one_gpu"] else f" or a{n}.data.device_id != device",
    )


def _value_check(n: int, parameter: Type, value: str, only: type | None, scope: dict[str, Any]) -> str:
    """As `_array_check`, for a number or a record. If `only` is given, no other class is accepted."""

    def among(classes: Set[type]) -> Set[type]:
        return classes & {only} if only else classes

    if not isinstance(parameter, Scalar):
        scope |= {f"accepted{n}": among({np.void}), f"dtype{n}": dtype_of(parameter)}
        return _RECORD.format(n=n, value=value)
    usual = bool if parameter is BOOL else float if parameter.is_float else int
    accepted = among({bool} if usual is bool else _REALS if usual is float else _INTEGERS)
    scope |= {f"accepted{n}": accepted, f"usual{n}": usual if usual in accepted else None}
    return _NUMBER.format(n=n, value=value, convert=usual.__name__)


def _row_major(extents: list[str], itemsize: int) -> str:
    """The items of a tuple of strides, as text."""
    return "".join(" * ".join([str(itemsize), *extents[axis + 1 :]]) + ", " for axis in range(len(extents)))


def _read_foreign(array: Any, typestrs: Set[str], stream: int, has_one_gpu: bool) -> tuple[int, ...] | None:
    """The address and the extents of another library's array, if it is writable, contiguous and needs no wait."""
    try:
        if (is_tensor := tensors.is_tensor(array)) and tensors.why_unusable(array):
            return None
        # A tensor's interface is slow to build, but a subclass may have its own.
        if is_tensor and type(array).__module__ == "torch" and (typestr := tensors.typestr_of(array.dtype)):
            if not (array.is_cuda and array.is_contiguous()):
                return None
            address, shape, own_stream = array.data_ptr(), array.shape, tensors.current_stream(array)
        else:
            interface = interface_of(array)
            if not interface or interface["data"][1] or interface.get("strides") or interface.get("mask") is not None:
                return None
            address, shape, typestr = interface["data"][0], interface["shape"], interface["typestr"]
            own_stream = stream_of(array, interface)
    except Exception:  # The general path reports it.
        return None
    if typestr not in typestrs or (own_stream or streams.DEFAULT_STREAM) != (stream or streams.DEFAULT_STREAM):
        return None
    return (address, *shape) if has_one_gpu or _is_on_current_device(address) else None


def _is_on_current_device(address: int) -> bool:
    bind_context()
    return bool(address) and other_device(address) is None
