"""What a launch takes, what it gives back and what it refuses, on every back end."""

import array
import enum
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import translator
from translator import ArgumentError, LaunchError
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

SOURCE = Path(__file__).with_name("arguments.cs")


@cache
def translation(optimize):
    return translator.translate(SOURCE, optimize=optimize)


def load(backend):
    return LoadedModule(translation(backend != "reference"), backend_factory(backend))


@pytest.fixture(scope="module")
def module(backend):
    return load(backend)


def ints(*values):
    return np.array(values, np.int32)


def refused(message):
    return pytest.raises(ArgumentError, match=re.escape(message))


@dataclass
class Series:
    Values: object
    Total: int = 0


@dataclass(frozen=True)
class FrozenPoint:
    Tag: int
    X: float
    Y: int


class ReorderedPoint(NamedTuple):
    Y: int
    X: float
    Tag: int


class Colour(enum.Enum):
    Green = 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(2), ints(0, 0)), "Copy: 'source' must be an array of int32, not of float64"),
        ((np.zeros(2, ">i4"), ints(0, 0)), "'source' must be an array of int32, not of >i4"),
        ((ints(0), np.zeros((1, 1), np.int32)), "'target' must be a 1-D array, not 2-D with shape (1, 1)"),
        (([1, 2], ints(0, 0)), "'source' must be a 1-D NumPy or CuPy array of int32, not a value of type list"),
        ((3, ints(0)), "'source' must be a 1-D NumPy or CuPy array of int32, not the int 3"),
        ((None, ints(0)), "'source' must be a 1-D NumPy or CuPy array of int32, not None"),
        ((np.broadcast_to(ints(0), 2**31), ints(0)), "'source' has shape (2147483648,), but an array holds at most"),
        ((ints(0), np.broadcast_to(ints(0), 1)), "'target' is read-only, but the kernel writes to it"),
        ((ints(0),), "Copy(source, target) takes 2 arguments, not 1; 'target' is missing"),
        ((ints(0), ints(0), 1), "Copy(source, target) takes 2 arguments, not 3"),
    ],
)
def test_wrong_arrays(module, arguments, message):
    with refused(message):
        module.Copy[1, 1](*arguments)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((-1, 1), "grid.x is -1, but must be from 0 to 2147483647"),
        (((1, 70000), 1), "grid.y is 70000, but must be from 0 to 65535"),
        ((1, 2048), "block.x is 2048, but must be from 1 to 1024"),
        ((1, (64, 32)), "block (64, 32) has 2048 threads"),
        ((1.5, 1), "grid must be an int or a tuple of one to three ints, not 1.5"),
        ((1, (1, 1, 1, 1)), "block must be an int or a tuple"),
        (4, "a launch takes a grid and a block"),
        ((1, 1, 0, 0, 0), "a launch takes a grid and a block"),
    ],
)
def test_wrong_shapes(module, shape, message):
    with refused(message):
        module.Copy[shape]


def test_finding_kernels(module):
    assert "Copy" in module
    assert module["Copy"] is module.Copy
    assert not hasattr(module, "Paste")
    with pytest.raises(KeyError, match="there is no kernel 'Paste'; the module has Copy, Chain"):
        module["Paste"]


def test_shape_may_be_a_list_or_numpy_integers(module):
    target = ints(0, 0)
    module.Copy[[np.int64(2)], np.int32(1)](ints(1, 2), target)
    assert target.tolist() == [1, 2]


def test_views_are_updated_in_place(module):
    data = np.arange(8, dtype=np.int32)
    module.Copy[1, 4](data[::-2], data[::2])
    assert data.tolist() == [7, 1, 5, 3, 3, 5, 1, 7]
    grid = np.zeros((3, 2), np.int32)
    module.Number[1, 1](grid.T)
    assert grid.T.tolist() == [[0, 1, 2], [10, 11, 12]]


def test_read_only_misaligned_and_foreign_buffers(module):
    class Tensor:
        def __init__(self, values):
            self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__

    misaligned = np.zeros(9, np.uint8)[1:].view(np.int32)
    standard, behind_dlpack = array.array("i", [0, 0]), ints(0, 0)
    module.Copy[1, 2](np.frombuffer(ints(4, 5).tobytes(), np.int32), misaligned)
    module.Copy[1, 2](misaligned, standard)
    module.Copy[1, 2](standard, Tensor(behind_dlpack))
    assert behind_dlpack.tolist() == [4, 5]


def test_an_empty_array_is_not_null(module):
    answer = ints(9)
    module.IsNull[1, 1](ints(), answer)
    assert answer[0] == 0


def test_overlap_is_kept(module):
    data = np.zeros(5, np.int32)
    module.Chain[1, 1](data[:-1], data[1:])
    assert data.tolist() == [0, 1, 2, 3, 4]
    module.Chain[1, 1](data[::2], data[::2])
    assert data.tolist() == [1, 1, 3, 3, 5]


def test_overlap_of_two_types_keeps_alignment(compiled_backend):
    data, seen = np.zeros(3), ints(0)
    load(compiled_backend).Mixed[1, 1](data.view(np.uint8)[7:], data[1:], seen)
    assert (data.tolist(), seen[0]) == ([0, 2, 0], 0)


def test_overlap_that_a_copy_would_lose_is_refused(module):
    data = np.arange(4, dtype=np.int32)
    with refused("'source' shares memory with 'target'"):
        module.Chain[1, 1](data[::-1], data)


@pytest.mark.parametrize("colour", [2, "Green", Colour.Green, np.uint8(2)])
def test_scalars(module, colour):
    results = np.zeros(6)
    module.Scalars[1, 1](results, True, np.int64(-128), 2**64 - 1, 0.1, "é", colour)
    assert results.tolist() == [1, -128, 2.0**64, float(np.float32(0.1)), 0xE9, 2]


@pytest.mark.parametrize(
    ("position", "value", "message"),
    [
        (0, 2, "'flag' must be one bool value, not the int 2"),
        (1, 128, "'small' is 128, outside int8's range, -128 to 127"),
        (1, 1.0, "'small' must be one int8 value, not the float 1.0"),
        (1, ints(1), "'small' must be one int8 value, not a 1-D array of int32"),
        (2, -1, "'big' is -1, outside uint64's range"),
        (3, 1e39, "'real' is 1e+39, too large for a float32"),
        (3, "1", "'real' must be one float32 value, not a value of type str"),
        (4, "ab", "'letter' must be one uint16 value"),
        (5, "Blue", "'colour' is 'Blue', but the members of Colour are Red, Green"),
    ],
)
def test_wrong_scalars(module, position, value, message):
    values = [True, 0, 0, 0, "a", 1]
    values[position] = value
    with refused(message):
        module.Scalars[1, 1](np.zeros(6), *values)


def test_text_is_utf16(module):
    letters = np.zeros(3, np.uint16)
    module.Spell[1, 1]("é😀", letters)
    assert letters.tobytes().decode("utf-16-le") == "é😀"


def test_dtypes_follow_dotnet(module):
    assert module.dtype("Point") == np.dtype([("Tag", "u1"), ("X", "f8"), ("Y", "i2")], align=True)
    assert module.dtype("Tight") == np.dtype([("Tag", "u1"), ("Value", "i4")])
    assert module.dtype("Colour") == np.uint8
    with refused("Series refers to other memory"):
        module.dtype("Series")


@pytest.mark.parametrize(
    "point",
    [
        {"Y": 3, "Tag": 1, "X": 2.5},
        (1, 2.5, 3),
        FrozenPoint(1, 2.5, 3),
        ReorderedPoint(3, 2.5, 1),
        np.array((1, 2.5, 3), [("Tag", "u1"), ("X", "f8"), ("Y", "i2")])[()],
    ],
    ids=lambda point: type(point).__name__,
)
def test_structs_by_value_and_in_arrays(module, point):
    points, tights = np.zeros(2, module.dtype("Point")), np.array([(7, 1), (8, 2)], module.dtype("Tight"))
    module.Spread[1, 1](10, point, (0, 100), points, tights)
    assert points.tolist() == [(1, 2.5, 13), (1, 2.5, 14)]
    assert tights.tolist() == [(7, 101), (8, 102)]


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ({"Tag": 1, "X": 2}, "'point' lacks the field 'Y'; Point has the fields Tag, X, Y"),
        ({"Tag": 1, "X": 2, "Y": 3, "Z": 4}, "'point' has the unknown field 'Z'"),
        ((1, 2), "'point' has 2 values"),
        ((256, 0, 0), "'point.Tag' is 256"),
        (5, "'point' must be a Point, as a dict, dataclass, tuple or NumPy record, not the int 5"),
    ],
)
def test_wrong_structs(module, point, message):
    with refused(message):
        module.Spread[1, 1](0, point, (0, 0), [], [])


def test_an_array_with_another_layout_is_refused(module):
    packed = np.zeros(1, [("Tag", "u1"), ("X", "f8"), ("Y", "i2")])
    with refused("'points' must be an array of module.dtype('Point')"):
        module.Spread[1, 1](0, (0, 0, 0), (0, 0), packed, [])


def test_a_list_of_structs_keeps_each_element_s_kind(module):
    shared, own = {"Tag": 0, "X": 0, "Y": 0}, {"Tag": 0, "X": 0, "Y": 0}
    points = [shared, shared, own, (0, 0, 0), FrozenPoint(0, 0, 0), ReorderedPoint(0, 0, 0)]
    module.Spread[1, 1](0, (1, 2, 0), (0, 0), points, [])
    dicts = [{"Tag": 1, "X": 2, "Y": y} for y in range(3)]
    assert points == [*dicts, (1, 2, 3), FrozenPoint(1, 2, 4), ReorderedPoint(5, 2, 1)]
    assert points[2] is own
    with pytest.raises(LaunchError, match="the kernel changed 'points', which is immutable"):
        module.Spread[1, 1](0, (1, 2, 0), (0, 0), ((0, 0, 0),), [])


def test_fixed_buffers(module):
    records, listed = np.zeros(1, module.dtype("Buffer3")), [{"Items": [0, 0, 0]}]
    module.Rotate[1, 1]({"Items": [1, 2, 3]}, records)
    module.Rotate[1, 1](records[0], listed)
    assert listed == [{"Items": [3, 1, 2]}]
    with refused("'given.Items' must be a sequence of 3 values"):
        module.Rotate[1, 1]({"Items": [1]}, records)


def test_complex_numbers(module):
    values = np.complex64([1 + 2j])
    module.Conjugate[1, 1](1j, values)
    assert values[0] == -2 - 1j


def test_structs_that_hold_arrays(module):
    values = ints(1, 2, 3, 4)
    module.Double[1, 1](Series(values[::2]))
    assert values.tolist() == [2, 2, 6, 4]
    everything = [Series(values), {"Values": ints(), "Total": 5}, Series(None), Series(np.broadcast_to(ints(3), 2))]
    module.Totals[1, 4](everything)
    assert [everything[0].Total, everything[1]["Total"], everything[2].Total, everything[3].Total] == [14, 5, -1, 6]
    assert everything[0].Values is values
    with refused("'all[1].Values' must be an array of int32, not of float64"):
        module.Totals[1, 2]([Series(values), Series(np.zeros(1))])
    with pytest.raises(translator.RunError, match=r"'series\.Values' is read-only"):
        module.Double[1, 1](Series(np.broadcast_to(ints(3), 2)))


def test_jagged_arrays(module):
    rows = [np.zeros(length % 5, np.int32) for length in range(200)]
    module.BumpRows[200, 1](rows)
    assert [row.tolist() for row in rows] == [[length] * (length % 5) for length in range(200)]
    first, second = rows[:2]
    module.SwapRows[1, 1](rows)
    assert rows[0] is second
    assert rows[1] is first
    with refused("'rows' must be a list of int32[], not a 2-D array of int32"):
        module.SwapRows[1, 1](np.zeros((2, 2), np.int32))


def test_objects_keep_their_identity(module):
    third = {"Value": 0, "Next": None}
    first = {"Value": 0, "Next": {"Value": 0, "Next": third}}
    third["Next"] = first
    module.CountAlong[1, 1](first, 6)
    module.CountAlong[1, 1](None, 6)
    assert (first["Value"], first["Next"]["Value"], third["Value"]) == (3, 5, 7)
    module.SkipSecond[1, 1]([first])
    assert first["Next"] is third


def test_a_chain_longer_than_the_recursion_limit(module):
    head = None
    for _ in range(1500):
        head = {"Value": 0, "Next": head}
    module.CountAlong[1, 1](head, 3)
    assert head["Next"]["Next"]["Value"] == 2


def test_each_module_has_its_own_constants(backend):
    first, second, results, table = load(backend), load(backend), ints(0, 0, 0), ints(1, 2, 3)
    first.set_constant("Table", table)
    first.set_constant("Arguments.Offset", 10)
    table[:] = 0
    first.ReadTable[1, 3](results)
    assert results.tolist() == [11, 12, 13]
    second.ReadTable[1, 3](results)
    assert results.tolist() == [5, 5, 5]
    with refused("'Table' must have shape (3,), not (2,)"):
        first.set_constant("Table", ints(1, 2))
    with pytest.raises(KeyError, match="there is no constant 'Chair'"):
        first.set_constant("Chair", 1)


def test_a_constant_array_bound_at_run_time(backend):
    module, result = load(backend), np.zeros(1, np.float32)
    with refused("ReadLate reads the constant array 'Late', which has no value yet"):
        module.ReadLate[1, 1](result)
    for rows in (2, 5):
        module.set_constant("Late", np.arange(rows * 3, dtype=np.float32).reshape(rows, 3))
        module.ReadLate[1, 1](result)
        assert result[0] == rows * 3 - 1


def test_subnormal_floats_are_kept(module):
    values = np.float32([2.0**-140])
    module.Halve[1, 1](values)
    assert values[0] == 2.0**-141


def test_launches_from_several_threads(compiled_backend):
    module, targets = load(compiled_backend), np.zeros((16, 64), np.int32)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: module.Copy[2, 32](np.full(64, row, np.int32), targets[row]), range(16)))
    assert (targets == np.arange(16)[:, None]).all()


@pytest.mark.parametrize("name", ["cpu", "reference"])
def test_a_device_array_needs_the_gpu(name):
    class OnDevice:
        __cuda_array_interface__ = property(lambda self: {})

    with refused(f"'source' is on a GPU, but the {name} back end takes NumPy arrays"):
        load(name).Copy[1, 1](OnDevice(), ints(0))


@pytest.mark.gpu
class TestDeviceArrays:
    @pytest.fixture
    def cupy(self):
        import cupy

        return cupy

    def test_every_protocol_is_used_in_place(self, cupy):
        class Interface:
            def __init__(self, values, stream=None):
                self.__cuda_array_interface__ = {**values.__cuda_array_interface__, "stream": stream}

        class Tensor:
            def __init__(self, values):
                self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__

        module, data = load("gpu"), cupy.zeros(5, np.int32)
        for count, wrap in enumerate((cupy.asarray, Interface, lambda values: Interface(values, 2), Tensor), 1):
            module.Chain[1, 1](wrap(data), wrap(data))
            assert data.get().tolist() == [count] * 5
        module.Chain[1, 1](data[:-1], data[1:])
        assert data.get().tolist() == [4, 5, 6, 7, 8]

    def test_the_quick_path_refuses_what_the_general_one_does(self, cupy):
        module, data, results = load("gpu"), cupy.zeros(4, np.int32), cupy.zeros(6)
        for _ in range(2):
            module.Copy[1, 4](data, data)
            module.Scalars[1, 1](results, True, -3, 4, 0.5, 97, 2)
            assert results.get().tolist() == [1, -3, 4, 0.5, 97, 2]
            results[:] = 0
        for wrong, message in ((results, "of int32"), (data.reshape(2, 2), "1-D")):
            with pytest.raises(ArgumentError, match=f"'source' .*{message}"):
                module.Copy[1, 1](wrong, data)
        with refused("'small' is 200"):
            module.Scalars[1, 1](results, True, 200, 4, 0.5, 97, 2)
        with refused("'real' is 1e+39"):
            module.Scalars[1, 1](results, True, 0, 4, 1e39, 97, 2)

    def test_empty_nested_and_constant(self, cupy):
        module, answer, values, result = load("gpu"), ints(9), cupy.asarray(ints(1, 2)), np.zeros(2, np.float32)
        module.IsNull[1, 1](cupy.zeros(0, np.int32), answer)
        module.Double[1, 1](Series(values))
        module.set_constant("Late", cupy.full((2, 2), 7, np.float32))
        module.ReadLate[1, 1](result)
        assert (answer[0], values.get().tolist(), result[0]) == (0, [2, 4], 7)

    def test_the_current_stream_is_used(self, cupy):
        module, data = load("gpu"), cupy.zeros(1, np.int32)
        module.Chain[1, 1](data, data)
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            module.Chain[1, 1](data, data)
            graph = stream.end_capture()
            assert data.get()[0] == 1
            graph.launch()
            assert data.get()[0] == 2
