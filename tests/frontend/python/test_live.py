"""Kernels that are made from the functions of a running program."""

import contextlib
import dataclasses
import enum
import importlib.util
import math
import pickle
import subprocess
import types
from math import sqrt as root

import numpy as np
import pytest

import cs2cu
from cs2cu import cuda
from translator.run.backends.gpu import streams

TICK = 1
TABLE = np.arange(4.0)
settings = types.ModuleType("settings")


def result(function, *arguments, dtype=np.float64, backend="reference"):
    out = np.zeros(1, dtype)
    cs2cu.kernel(function, backend=backend)[1, 1](out, *arguments)
    return out[0]


def imported(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_each_closure_of_a_factory_has_its_own_values(backend):
    def scaler(factor):
        return cuda.jit(device=True)(lambda x: x * factor)

    def make(first, second):
        def combine(out):
            out[0] = first(1) + second(10)

        return combine

    assert result(make(scaler(2), scaler(3)), backend=backend) == 32
    assert result(make(scaler(5), scaler(0.5)), backend=backend) == 10


def test_globals_are_read_at_the_first_launch_with_each_list_of_types(monkeypatch):
    def fill(out):
        out[0] = TICK + settings.offset + TABLE[2]

    kernel, first, second = cs2cu.kernel(fill, backend="reference"), np.zeros(1), np.zeros(1, np.int32)
    monkeypatch.setitem(globals(), "TICK", 10)
    monkeypatch.setattr(settings, "offset", 100, raising=False)
    kernel[1, 1](first)
    monkeypatch.setitem(globals(), "TICK", 20)
    kernel[1, 1](first)
    kernel[1, 1](second)
    assert (first[0], second[0]) == (112, 122)


def test_a_signature_reads_them_at_once_as_numba_does():
    kernels, table, config = [], np.zeros(1), types.SimpleNamespace()
    for step in (1, 2):
        table[0], config.scale = 10 * step, 100 * step

        @cuda.jit(device=True)
        def helper():
            return config.scale

        @cuda.jit("void(float64[:])")
        def fill(out):
            out[0] = step + table[0] + helper()  # noqa: B023

        kernels.append(fill)
    assert [result(kernel) for kernel in kernels] == [111, 222]


def test_libraries_are_known_by_their_objects():
    class Colour(enum.IntEnum):
        RED = 3

    where, single, maths = cuda.grid, np.float32, math

    def fill(out):
        row = cuda.local.array(2, single)
        row[0] = 0.1
        out[where(1)] = root(16) + maths.pi + Colour.RED + row[0]

    assert result(fill) == 4 + math.pi + 3 + float(np.float32(0.1))


def test_a_default_is_the_value_that_python_kept():
    step = 2

    @cuda.jit(device=True)
    def advance(x, by=step):
        return x + by

    step = 50

    def fill(out):
        out[0] = advance(1) + advance(10, by=step)

    assert result(fill) == 63


def test_annotations_mean_nothing():
    def fill(out: "int32[:]", x: int):  # noqa: F821
        out[0] = x

    assert result(fill, 2.5) == 2.5


def test_the_arguments_choose_among_signatures():
    @cuda.jit(["void(float32[:], float32)", cuda.void(cuda.float64[:], cuda.float64)])
    def fill(out, x):
        out[0] = x / 3

    assert "fill_2(double* out" in fill.cuda
    assert result(fill, 1) == 1 / 3
    assert result(fill, 1, dtype=np.float32) == np.float32(1 / 3)


def test_recursion():
    @cuda.jit(device=True)
    def factorial(n):
        return 1 if n < 2 else n * factorial(n - 1)

    def fill(out):
        out[0] = factorial(5)

    assert result(fill) == 120


def test_fastmath_is_honoured():
    def fill(out):
        out[0] = math.exp(out[0])

    exact, fast = (cuda.jit(fill, fastmath=choice).specialize(np.zeros(1, np.float32)) for choice in (False, True))
    assert "__expf(" in fast.cuda
    assert "__expf(" not in exact.cuda


@pytest.mark.nvcc
def test_the_cuda_holds_every_list_of_types_and_compiles(tmp_path):
    @cuda.jit(device=True)
    def twice(x):
        return 2 * x + TICK + TABLE[1]

    def double(a):
        a[cuda.grid(1)] = twice(a[cuda.grid(1)])

    kernel = cs2cu.kernel(double, backend="reference")
    assert kernel.cuda == ""
    for dtype in (np.float32, np.complex64, np.complex128):
        kernel[1, 1](np.ones(1, dtype))
    assert kernel.cuda.count('extern "C" cudaError_t launch_') == 3
    assert kernel._repr_markdown_() == f"```cpp\n{kernel.cuda}```"
    (tmp_path / "all.cu").write_text(kernel.cuda)
    subprocess.run(["nvcc", "-ptx", "-Werror=all-warnings", "all.cu"], cwd=tmp_path, check=True)


def test_a_file_that_was_edited_is_refused_and_not_misread(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("def fill(out):\n    out[0] = 1\n")
    module = imported(path)
    path.write_text("def fill(out):\n    out[0] = 1.0\n")
    with pytest.raises(cs2cu.TranslationError, match="no longer holds the 'fill' that is running"):
        result(module.fill)
    assert result(imported(path).fill) == 1


def test_an_edit_after_the_decorator_changes_nothing(tmp_path):
    path = tmp_path / "running.py"
    path.write_text("from cs2cu import cuda\n@cuda.jit\ndef fill(out):\n    out[0] = 1\n")
    module = imported(path)
    path.write_text("")
    assert result(module.fill) == 1


def test_a_file_in_another_encoding_with_windows_line_ends(tmp_path):
    path = tmp_path / "saved.py"
    path.write_bytes("# coding: cp1252\r\ndef fill(out):\r\n\tgröße = 3  # Größe\r\n\tout[0] = größe".encode("cp1252"))
    assert result(imported(path).fill) == 3


def host_code():
    return 1


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (host_code, "'used' is host code"),
        ({"a": 1}, "'used' is a dict"),
        (np.median, "'numpy.median' is not supported"),
        (cuda.jit(device=True, link=["a.cu"])(host_code), "the option `link` is not supported"),
        (eval("cuda.jit(lambda: 1)"), "Python has not kept the source"),
    ],
)
def test_refusals(value, message):
    used = value

    def fill(out):
        out[0] = used()

    with pytest.raises(cs2cu.TranslationError, match=message):
        result(fill)


@cuda.jit
def at_the_top_level(out):
    out[0] = 1


def test_a_kernel_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(at_the_top_level)) is at_the_top_level


def test_wrong_uses():
    with pytest.raises(cs2cu.TranslationError, match="not supported"):
        result(lambda out, **options: None, 1)
    with pytest.raises(cs2cu.ArgumentError, match="from a function or a Numba dispatcher"):
        cs2cu.kernel("fill")
    with pytest.raises(cs2cu.ArgumentError, match="is a device function"):
        cuda.jit(device=True)(host_code)[1, 1]()
    with pytest.raises(cs2cu.ArgumentError, match="no option 'fast'"):
        cuda.jit(fast=True)
    with pytest.raises(cs2cu.RunError, match="only in a kernel"):
        cuda.grid(1)


def test_numbas_own_dispatchers_types_and_helpers():
    numba = pytest.importorskip("numba")
    from numba import cuda as theirs
    from numba import extending

    @numba.njit
    def square(x):
        return x * x

    @extending.register_jitable
    def half(x):
        return x / 2

    @theirs.jit
    def fill(out, x):
        out[theirs.grid(1)] = half(square(numba.int8(x)))

    assert result(fill, 259) == 4.5
    assert result(cuda.jit(numba.void(numba.float64[::1], numba.int64))(fill), 259) == 4.5


def test_overloaded_members_and_literals():
    numba = pytest.importorskip("numba")
    from numba.extending import overload_attribute, overload_method

    @overload_attribute(numba.types.Array, "twice_the_size")
    def twice_the_size(array):
        return lambda array: 2 * array.size

    @overload_method(numba.types.Array, "weighed", prefer_literal=True)
    def weighed(array, weight):
        if isinstance(weight, numba.types.IntegerLiteral):
            known = 100 * weight.literal_value
            return lambda array, weight: known
        return lambda array, weight: weight

    def fill(out, x):
        out[0] = out.twice_the_size + out.weighed(3) + out.weighed(weight=4) + out.weighed(x)

    assert result(fill, 50) == 752


def test_an_overload_is_chosen_by_the_types():
    numba = pytest.importorskip("numba")
    from numba.extending import overload

    def weight(x):
        return -1

    overload(weight, target="cpu")(lambda x: lambda x: -2)

    @overload(weight)
    def choose(x):
        if isinstance(x, numba.types.Array):
            return lambda x: 1000 * x.size
        if isinstance(x, numba.types.Integer):
            bits = x.bitwidth
            return lambda x: bits

    def fill(out, x):
        for _ in range(2):
            out[0] += weight(out) + weight(x)

    assert result(fill, np.int16(1)) == 2032
    with pytest.raises(cs2cu.TranslationError, match="no @overload takes these types"):
        result(fill, 1.0)


def test_device_arrays_that_a_kernel_names_are_shared_with_the_host(backend, monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", backend)
    prices, calls = cuda.to_device(np.array([[2.0, 3]])), cuda.to_device(np.array(0))
    both = prices, calls

    @cuda.jit(device=True)
    def price(i):
        calls[()] += 1
        return prices[0, i]

    @cuda.jit
    def total(out):
        out[0] = price(0) + both[0][0, 1] * both[1][()]

    out = cuda.device_array(1)
    total[1, 1](out)
    prices[0, 0] = 10
    total[1, 1](out)
    assert (out[0], calls[()]) == (16, 2)
    with pytest.raises(cs2cu.ArgumentError, match="takes 1 argument"):
        total[1, 1](out, prices)


def test_an_array_in_a_record_may_have_several_axes(backend):
    dtype = np.dtype([("tag", "i1"), ("m", "f4", (2, 3))], align=True)
    table = np.array([(1, np.arange(6).reshape(2, 3))], dtype)

    def update(out, records, one):
        records[0].m = table[0].m
        records[1]["m"][1, 0] = one.m[1][2]
        out[0] = records[0].m[:, 1].sum() * records[0].m.shape[1]

    records = np.zeros(2, dtype)
    assert result(update, records, table[0], backend=backend) == 15
    assert records["m"].tolist() == [[[0, 1, 2], [3, 4, 5]], [[0, 0, 0], [5, 0, 0]]]


def test_writes_to_the_arrays_in_a_record_argument_come_back():
    def update(out, one):
        one.m[1, 0], one.z[1] = 5, 2j

    records = np.zeros(1, [("m", "i2", (2, 2)), ("z", "c8", 2)])
    result(update, records[0])
    assert (records["m"].tolist(), records["z"].tolist()) == ([[[0, 0], [5, 0]]], [[0, 2j]])


@pytest.mark.nvrtc
def test_the_ptx_of_each_signature():
    @cuda.jit(["void(float32[:])", "void(float64[:])"])
    def root(a):
        a[0] = math.sqrt(a[0])

    assert "sqrt.rn.f64" in root.inspect_asm("void(float64[:])")
    assert ["sqrt.rn.f32" in root.inspect_asm()[each] for each in root.signatures] == [True, False]


def test_settings_with_slots_and_an_enum_as_an_argument():
    class Mode(enum.Enum):
        SLOW, FAST = 1, 5

    options = dataclasses.make_dataclass("Options", ["gain"], slots=True)(3)

    def choose(out, mode):
        out[0] = options.gain * mode.value if mode is Mode.FAST else -1

    assert [result(choose, mode) for mode in Mode] == [-1, 15]


def test_a_signature_takes_any_layout_and_a_number_that_loses_no_bit(monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", "reference")

    @cuda.jit("void(float64[::1, :], int32)")
    def store(out, number):
        out[0, 1] = number

    for given, expected in [(0xFFFFFFFF, -1), (3.0, 3), (True, 1)]:
        store.configure(1, 1)(out := np.zeros((2, 2), order="F"), given)
        assert out.tolist() == [[0, expected], [0, 0]]
    for given in (1 << 32, 2.5, math.nan):
        with pytest.raises(cs2cu.ArgumentError, match="'number'"):
            store[1, 1](out, given)


@pytest.mark.parametrize("signature", [None, "void(float64[:], int64)"])
def test_recompile_reads_the_names_again(signature, backend, monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", backend)
    gain = 2

    @cuda.jit(signature)
    def store(out, at):
        out[at] = gain

    out, launch = cuda.device_array(3), store[1, 1]
    launch(out, 0)
    gain = 3
    launch(out, 1)
    store.recompile()
    gain = 4
    launch(out, 2)
    assert out.copy_to_host().tolist() == [2, 2, 3]


def test_an_array_with_no_axes_is_an_index_beside_one_that_is_written():
    def pick(out, chosen, at):
        chosen[()] = TABLE[at]

    result(pick, chosen := np.array(0.0), np.array(2))
    assert chosen == 2


def test_foreign_code_is_refused_by_name():
    foreign = type("ExternFunction", (), {"__module__": "numba.cuda.compiler"})()

    def call(out):
        out[0] = foreign(1)

    with pytest.raises(cs2cu.TranslationError, match="'foreign' is declared as foreign code"):
        result(call)


@pytest.fixture
def on_reference(monkeypatch):
    monkeypatch.setenv("CS2CU_BACKEND", "reference")


def test_a_signature_freezes_the_tables_in_a_tuple(on_reference):
    tables = (1, (np.ones(2),))

    @cuda.jit("void(float64[:])")
    def read(out):
        out[0] = tables[1][0][0]

    tables[1][0][0] = 5
    read[1, 1](out := np.zeros(1))
    assert out[0] == 1


@pytest.mark.parametrize(("type", "value"), [("int32", 3e9), ("uint32", -1.0)])
def test_a_whole_float_must_fit_its_parameter(on_reference, type, value):
    @cuda.jit(f"void(float64[:], {type})")
    def store(out, n):
        out[0] = n

    with pytest.raises(cs2cu.ArgumentError, match="outside"):
        store[1, 1](np.zeros(1), value)


@pytest.mark.parametrize("signature", [None, "void(float64[:])"])
def test_a_failed_recompile_changes_nothing(on_reference, signature):
    value = 3

    @cuda.jit(signature)
    def store(out):
        out[0] = value

    store[1, 1](np.zeros(1))
    before, value = store.overloads, [1]
    with pytest.raises(cs2cu.TranslationError):
        store.recompile()
    store[1, 1](out := np.zeros(1))
    assert (out[0], store.overloads) == (3, before)


def test_overloads_are_translated_once(on_reference, monkeypatch):
    @cuda.jit("void(float64[:])")
    def store(out):
        out[0] = 1

    first = store.overloads
    monkeypatch.setattr(store, "_translate", None)
    assert store.overloads == first


def test_a_private_name_is_mangled():
    class Box:
        __size = 3

        def make(self):
            def read(out):
                out[0] = self.__size

            return read

    Box.__size = 4
    assert result(Box().make()) == 3


def test_the_layout_of_a_copy_is_never_shown(on_reference):
    table = np.arange(6.0).reshape(2, 3).T

    def strides(out):
        out[0] = table.strides[0]

    def address(out, a):
        out[0] = a.ctypes.data

    with pytest.raises(cs2cu.TranslationError, match="'table' is not in C order"):
        result(strides)
    for view in (table, cuda.to_device(np.arange(4.0))[::2]):
        with pytest.raises(cs2cu.TranslationError, match="ctypes"):
            result(address, view)
    assert result(address, TABLE, dtype=np.uint64) == TABLE.ctypes.data


def test_a_stream_is_ordered_against_a_captured_array(on_reference, monkeypatch):
    prices, seen = cuda.to_device(np.ones(1)), []

    @cuda.jit
    def read(out):
        out[0] = prices[0]

    read[1, 1](out := np.zeros(1))
    monkeypatch.setattr(streams, "working_on", lambda _, arrays: seen.extend(arrays) or contextlib.nullcontext())
    monkeypatch.setattr(type(read), "backend", "gpu")
    read[1, 1, types.SimpleNamespace(cuda_stream=7)](out=out)
    assert list(map(id, seen)) == [id(out), id(prices)]
