"""What libraries' functions and methods do to an array, a list or a dict. Whatever is not listed does the worst.

An unlisted method changes its owner, a function of an unlisted library changes its arguments, and the result of an
unlisted function may be a view of them.
"""

from translator.frontend.python.host.outline import Import, Scope
from translator.frontend.python.host.usage import Call

CHANGING_METHODS = frozenset(
    {"fill", "sort", "put", "resize", "partition", "itemset", "setfield", "byteswap", "copy_to_device", "ctypes"}
    | {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "update", "setdefault", "popitem"}
    | {"__setitem__", "__iadd__", "__isub__", "__imul__", "__itruediv__"}
)
"""These count even on the result of a call, where other methods are taken to be that result's own."""
CONTENTS = frozenset({"get", "values", "items"})
ITERATORS = frozenset({"enumerate", "zip", "reversed"})
VIEWS = ITERATORS | {"reshape", "ravel", "view", "transpose", "squeeze", "swapaxes", "diagonal", "conj", "conjugate"}
VIEWS |= {"memoryview"}

_NUMBERS = frozenset({"shape", "size", "ndim", "dtype", "nbytes", "itemsize", "strides", "len", "print", "isinstance"})
_NUMBERS |= {"all", "any", "float", "int", "range", "repr", "str", "type", "format", "join", "keys", "index", "count"}
_NUMBERS |= {"item", "tolist", "tobytes", "tofile", "argmin", "argmax", "mean", "std", "var", "norm", "allclose"}
_NUMBERS |= {"array_equal", "plot", "imshow", "info", "debug"}
_NEW_ARRAYS = frozenset({"array", "astype", "flatten", "deepcopy", "to_device", "array_like", "tensor", "where", "pad"})
_NEW_ARRAYS |= {"zeros_like", "ones_like", "empty_like", "full_like", "device_array_like", "argsort", "nonzero", "tile"}
_NEW_ARRAYS |= {"dot", "outer", "prod", "cumsum", "cumprod", "round", "clip", "take", "repeat", "roll", "searchsorted"}
_NEW_ARRAYS |= {"concatenate", "stack", "vstack", "hstack", "interp", "polyval", "isclose", "trace"}
_NEW_ARRAYS |= {f"{name}{axes}" for name in ("convolve", "correlate") for axes in ("", "1d", "2d")}
_NEW_ARRAYS |= {f"{name}{axes}" for name in ("fft", "ifft", "rfft", "irfft") for axes in ("", "2", "n")}
_NEW_ARRAYS |= {"fftconvolve", "inv", "pinv", "det", "solve", "cholesky", "cross", "kron", "tensordot", "unique"}
_SHALLOW = frozenset({"[", "list", "tuple", "dict", "set", "sorted", "copy", "min", "max", "sum"})
"""Their results hold a container's items, or an array's rows, but not the container."""
READING_METHODS = CONTENTS | VIEWS | _NUMBERS | _NEW_ARRAYS | _SHALLOW

_CHANGE_FIRST_ARGUMENT = frozenset(
    {"shuffle", "copyto", "put", "putmask", "place", "put_along_axis", "fill_diagonal", "at", "readinto", "setattr"}
    | {"copy_to_host", "setitem", "nan_to_num", "mapped"}
)
_OUTPUTS = frozenset({"out", "output", "ary", "dst"})
_OUTPUT_POSITIONS = {"dot": 2, "outer": 2, "round": 2, "around": 2, "concatenate": 2, "stack": 2, "choose": 2}
_OUTPUT_POSITIONS |= {"clip": 3, "take": 3, "cumsum": 3, "cumprod": 3, "sum": 3, "prod": 3, "mean": 3}
_READERS = ITERATORS | {"[", "len", "print", "array", "tuple", "list", "to_device", "zeros_like", "empty_like"}
_READERS |= {"asarray", "ascontiguousarray", "ravel", "reshape", "transpose"}
"""These do not even fill an array of zeros."""
_USUAL_READERS = frozenset({"abs", "all", "any", "dict", "float", "int", "isinstance", "max", "min", "range", "repr"})
_USUAL_READERS |= {"set", "sorted", "str", "sum", "type", "format", "join", "dot", "plot", "imshow", "info", "debug"}
_READING_LIBRARIES = frozenset({"numpy", "scipy", "cupy", "numba", "cs2cu", "math", "torch", "matplotlib", "json"})
_READING_LIBRARIES |= {"pytest", "pprint", "logging", "copy"}


def is_output(call: Call) -> bool:
    if call.keyword:
        return call.keyword in _OUTPUTS
    if call.position == 0:
        return call.name in _CHANGE_FIRST_ARGUMENT
    inputs = _ufunc_inputs(call.name) if call.name not in ("abs", "divmod") or call.is_method else None
    inputs = inputs or _OUTPUT_POSITIONS.get(call.name)
    return inputs is not None and call.position >= inputs


def only_reads(scope: Scope, call: Call, *, is_opaque: bool) -> bool:
    """`is_opaque` says that the call may do more to the argument than its name tells."""
    if call.name in _READERS or is_opaque:
        return call.name in _READERS
    bindings = (scope.owner(call.root) or scope.module).bindings.get(call.root, ())
    libraries = {each.module.partition(".")[0] for each in bindings if isinstance(each, Import)} or {call.root}
    if libraries <= _READING_LIBRARIES:
        return True
    # An array's method takes its output one place earlier than NumPy's function does.
    fills_it = call.is_method and is_output(call._replace(position=call.position + 1))
    return not fills_it and (call.name in _USUAL_READERS | VIEWS or call.name.startswith("assert"))


def shares_nothing(name: str, *, is_container: bool, may_skip_copy: bool) -> bool:
    """Whether the result of this function, method or attribute is sure to have no memory of the object's."""
    if name in _SHALLOW:
        return not is_container
    if name in _NEW_ARRAYS:
        return not may_skip_copy
    return name in _NUMBERS or name.startswith("assert") or (name not in VIEWS and bool(_ufunc_inputs(name)))


def keeps_axes(name: str) -> bool:
    """Whether the result is sure to have no more axes than the object."""
    return name in _SHALLOW | CONTENTS | ITERATORS | {"T", "real", "imag", "flat", "ravel", "transpose", "asarray"}


def _ufunc_inputs(name: str) -> int | None:
    import numpy

    function = vars(numpy).get(name)
    return function.nin if isinstance(function, numpy.ufunc) else None
