"""The fast path for launches whose arguments have the forms of an earlier launch's (`forms.py`).

It skips the marshaller. Any other argument, valid or not, makes it decline, and the general path takes over.
Each Python call would add a few percent to a launch, so the whole path is compiled into one function.
Every launch reads and checks its arguments afresh. Only the plan's answer is remembered, by all that the plan reads.
"""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

from translator.ir.abi import passed_types
from translator.ir.symbols import Function
from translator.run.backends.base import Backend, Chooser, NotReadyError
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.device import import_cupy
from translator.run.backends.gpu.forms import Form
from translator.run.backends.gpu.reading import Reading
from translator.run.backends.parameters import ParameterBuffer
from translator.run.configuration import Configuration

Shortcut: TypeAlias = Callable[[Configuration, tuple[Any, ...]], bool]
"""Launches directly on the user's arguments, or launches nothing and returns False."""

_REMEMBERED_PLANS = 1024
_FOR_THE_GENERAL_PATH = (
    ValueError,  # There are too few or too many arguments, items or axes.
    struct.error,  # A number is out of range, as for the next.
    OverflowError,
    TypeError,  # An array of Numba's names a stream that is no number.
    NotReadyError,
    # A tensor is sparse, or CUDA refused the launch and queued nothing. A new thread may only lack a context.
    RuntimeError,
)

# A buffer is out of `spare` while a thread is using it.
_SHORTCUT = """
@remembered
def ready(configuration, device, {flat_read}):
    return choose(device, configuration.grid, configuration.block, configuration.shared_bytes, ({only_read}))

def shortcut(configuration, arguments):
    try:
        [{arguments}] = arguments{and_captured}
        device, given = {device}, configuration.stream
        cupys_stream = current_stream(device).ptr
        stream = given.handle if given else cupys_stream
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
        others = () if stream == {equal_owners} else wait_for_others(stream, {owners})
        queue(stream, buffer.address, 0)
    except for_the_general_path:
        return False
    spare.append(buffer)
    backend.last_run = function
    for other in others:
        order(stream or default_stream, other)
    {afterwards}
    return True
"""


def make_shortcut(
    kernel: Function,
    is_written: Sequence[bool],
    captured: tuple[object, ...],
    backend: Backend,
    chooser: Chooser,
    forms: Sequence[Form],
) -> Shortcut:
    """`captured` is passed for the last parameters. `is_written` and `forms` are by parameter."""
    cuda = import_cupy().cuda
    has_one_gpu = cuda.runtime.getDeviceCount() == 1
    reading = Reading(has_one_gpu)
    arguments, positions_read = reading.new_names(len(forms)), sorted(chooser.reads)
    values: list[str] = []
    for argument in zip(arguments, passed_types(kernel), forms, is_written, strict=True):
        values += reading.read(*argument)
    text = _SHORTCUT.format(
        arguments=", ".join(arguments),
        and_captured=" + captured" if captured else "",
        device=0 if has_one_gpu else "current_device()",
        checks="\n        ".join(reading.checks),
        read=", ".join(values[position] for position in positions_read),
        flat_read=", ".join(f"v{position}" for position in positions_read),
        only_read="".join(f"v{at}, " if at in chooser.reads else "None, " for at in range(len(values))),
        values="".join(f"{value}, " for value in values),
        equal_owners=" == ".join(reading.owners) or "stream",
        owners=", ".join(reading.owners),
        afterwards="\n    ".join(reading.afterwards),
    )
    scope: dict[str, Any] = reading.scope | {
        "remembered": lru_cache(_REMEMBERED_PLANS),
        "choose": chooser.choose,
        "captured": captured,
        "backend": backend,
        "current_device": cuda.runtime.getDevice,
        "current_stream": cuda.get_current_stream,
        "ParameterBuffer": ParameterBuffer,
        "wait_for_others": partial(_wait_for_others, cuda.runtime.streamIsCapturing),
        "order": streams.order,
        "default_stream": streams.DEFAULT_STREAM,
        "for_the_general_path": _FOR_THE_GENERAL_PATH,
    }
    exec(text, scope)
    shortcut: Shortcut = scope["shortcut"]
    return shortcut


def _wait_for_others(is_capturing: Callable[[int], bool], stream: int, *owners: int) -> set[int]:
    """As `streams.wait_for`, for a stream that need not be current. Gives the streams that it now waits for."""
    others = {owner or streams.DEFAULT_STREAM for owner in owners} - {stream or streams.DEFAULT_STREAM}
    if others and stream and is_capturing(stream):
        return set()
    for other in others:
        streams.order(other, stream or streams.DEFAULT_STREAM)
    return others
