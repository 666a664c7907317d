"""The gpu back end's fast path, which must give the driver just what the general path does."""

import struct
from collections import namedtuple
from dataclasses import dataclass
from enum import Enum, IntEnum
from types import SimpleNamespace

import numpy as np
import pytest

import cs2cu
from cs2cu import ArgumentError, cuda
from tests import stand_in_optimiser
from tests.run.stand_in_gpu import DEFAULT, OURS, SIDE, DriverError, Gpu, Interface, Tensor, install_torch
from tests.run.stand_in_gpu import CupyArray as Array
from translator.run.backends.gpu import backend
from translator.run.configuration import configuration_of
from translator.run.kernel import TypedKernel
from translator.run.specialising import ENOUGH_THREADS

SOURCE = """
using Cudafy;
public class K {
    [Cudafy] public struct Window { public byte Tag; public int Radius; public double Gain; public bool On; }
    [Cudafy] public struct Image { public float[] Pixels; public short Depth; public Window Window; }
    [Cudafy] public static void Small(GThread t, float[] o, Window w) { o[t.blockIdx.x] = w.Radius; }
    [Cudafy] public static void Nested(GThread t, Image image) { image.Pixels[0] = image.Window.Radius; }
}"""
Window = namedtuple("Window", "On Gain Radius Tag")
Pair = namedtuple("Pair", "array number")
Mode = IntEnum("Mode", "ADD SUBTRACT")
RECORD = np.dtype([("tag", "u1"), ("x", "f4")])


@dataclass
class Image:
    Pixels: object
    Depth: int
    Window: object


class NumbaArray(Array):
    stream = 0
    strides = property(lambda self: self.steps or (4,))
    device_ctypes_pointer = property(lambda self: SimpleNamespace(value=self.address))

    @property
    def __cuda_array_interface__(self):
        return {**super().__cuda_array_interface__, "stream": self.stream or DEFAULT}


@pytest.fixture
def gpu(monkeypatch):
    """One GPU. `long_ways` counts the launches that no shortcut took."""
    gpu, in_full = Gpu(monkeypatch), TypedKernel.launch_in_full
    gpu.cuda.runtime.getDeviceCount, gpu.long_ways, gpu.torch = lambda: 1, 0, install_torch(monkeypatch)

    def counted(*arguments):
        gpu.long_ways += 1
        in_full(*arguments)

    monkeypatch.setattr(TypedKernel, "launch_in_full", counted)
    monkeypatch.setattr("translator.run.backends.gpu.forms.numba_array_class", lambda: NumbaArray)
    return gpu


def take(a, value):
    a[cuda.grid(1)] = 1


def live(function=take):
    return cs2cu.kernel(function, backend="gpu", optimize=False)


def check_both_ways(gpu, kernel, launches, brackets=(1, 4)):
    """Each list of arguments goes the long way alone. Then all go the quick way, among each other's shortcuts."""
    expected, shortcuts = [], ()
    for arguments in launches:
        gpu.log, kernel._shortcuts = [], ()
        kernel[brackets](*arguments)
        expected.append((gpu.launches[-1], sorted(gpu.log)))
        shortcuts += kernel._shortcuts
    kernel._shortcuts, gpu.long_ways = shortcuts, 0
    for arguments, (launch, log) in zip(launches, expected, strict=True):
        gpu.log = []
        kernel[brackets](*arguments)
        quick = gpu.launches[-1]
        assert (quick.function, quick.shape, quick.stream) == (launch.function, launch.shape, launch.stream)
        assert (quick.data, sorted(gpu.log)) == (launch.data, log)
    assert gpu.long_ways == 0
    return [launch for launch, _ in expected]


def test_each_form_of_a_python_argument_reaches_its_own_kernel(gpu):
    values = [1, -(2**63), 2**63, 0.0, -0.0, np.float32(0.1), np.int8(-3), True, np.True_, None, Mode.SUBTRACT]
    values += [1 + 2j, np.complex64(3j), np.array((7, 0.5), RECORD)[()], (), (1,), (1, 2), (2**63, 2), (1, 2.0)]
    values += [(Array(128), (None, 1j)), (Array(128, (2, 3)), (None, 1j)), (Tensor(128, dtype="i2"), True)]
    values += [Pair(Array(128), 5), (Array(128), 5), Array(128, dtype="c8"), Array(128, dtype=RECORD)]
    launches = check_both_ways(gpu, live(), [(Array(64), value) for value in values])
    assert launches[-8].values == [64, 4, struct.pack("qd", 1, 2)]
    assert launches[-3].values == [64, 4, struct.pack("Qiq", 128, 4, 5)]


def test_an_int_that_only_a_uint64_holds_chooses_its_own_signature(gpu):
    kernel = live(cuda.jit(["void(float32[::1], float64)", "void(float32[::1], uint64)"])(take))
    for number in (1, 2**63 + 1, 1):
        kernel[1, 4](Array(), number)
    assert [repr(each.values[2]) for each in gpu.launches] == ["1.0", str(2**63 + 1), "1.0"]


def test_each_spelling_of_a_struct(gpu):
    module = cs2cu.load_source(SOURCE, backend="gpu", optimize=False)
    fields = {"Gain": 0.5, "Tag": 9, "Radius": -3, "On": True}
    record = np.zeros((), module.dtype("Window"))
    record[()] = 9, -3, 0.5, True
    windows = [(9, -3, 0.5, True), fields, Window(**fields), SimpleNamespace(**fields), record[()]]
    launches = check_both_ways(gpu, module.Small, [(Array(), each) for each in windows])
    assert {each.values[2] for each in launches} == {struct.pack("Bid?7x", 9, -3, 0.5, True)}
    images = [(Image(pixels, 2, each),) for each in windows for pixels in (Array(64), None)]
    first = check_both_ways(gpu, module.Nested, images)[0]
    assert first.values == [struct.pack("Qih2x", 64, 4, 2) + launches[0].values[2]]


def test_a_wrong_struct_is_refused_after_a_right_one(gpu):
    small = cs2cu.load_source(SOURCE, backend="gpu", optimize=False).Small[1, 4]
    fields = {"Tag": 9, "Radius": 3, "Gain": 0.5, "On": True}
    for right in (fields, tuple(fields.values()), attributes := SimpleNamespace(**fields)):
        small(Array(), right)
    del attributes.On
    wrong = [(9, 3, 0.5), (9, 3, 0.5, True, 0), (256, 3, 0.5, True), (9, 3.0, 0.5, True), (9, 3, 0.5, 2), attributes]
    for window in [*wrong, {**fields, "Extra": 1}, {"Tog": 9, "Radius": 3, "Gain": 0.5, "On": True}, None]:
        with pytest.raises(ArgumentError):
            small(Array(), window)
    assert len(gpu.launches) == 3


def test_a_small_size_in_a_struct_reaches_its_own_build(gpu, monkeypatch):
    stand_in_optimiser.install(monkeypatch)
    kernel = cs2cu.load_source(SOURCE, backend="gpu", kernels=["Small"]).Small
    windows = [(Array(), (0, radius, 0.5, True)) for radius in (3, 4, 200)]
    launches = check_both_ways(gpu, kernel, windows, (ENOUGH_THREADS // 256, 256))
    assert [each.function.name for each in launches][:2] == ["Small_fixed"] * 2
    assert len({each.function for each in launches}) == 3


def test_the_plan_is_remembered_by_all_that_it_reads(gpu, monkeypatch):
    def add(a, b):
        i = cuda.grid(1)
        if i < b.size:
            b[i] = a[i] + 1

    plans, planner = [], backend.planner
    monkeypatch.setattr(backend, "planner", lambda *made: lambda *given: plans.append(given) or planner(*made)(*given))
    size, kernel = 1 << 22, cs2cu.kernel(add, backend="gpu")
    places = [(1 << 30, size), ((1 << 30) + 4, size), (80, size), (1 << 30, size // 2)]
    arrays = [(Array(64, (size,)), Array(address, (length,))) for address, length in places]
    launches = check_both_ways(gpu, kernel, arrays, (size // 256, 256))
    assert len({(each.function, *each.shape) for each in launches}) > 2
    plans.clear()
    kernel[size // 256, 256](*arrays[0])
    assert plans == []


def test_every_launch_reads_its_arguments(gpu):
    kernel, a = live(), Array(64)
    kernel[1, 4](a, 1)
    kernel[1, 4](Array(128), value=2)
    a.address, a.shape = 256, (9,)
    kernel.forall(4, 4)(a, 3)
    assert ([each.values for each in gpu.launches], gpu.long_ways) == ([[64, 4, 1], [128, 4, 2], [256, 9, 3]], 1)


def test_a_grid_that_can_change_is_not_remembered(gpu):
    class Count:
        """It is hashed by identity, as a tensor is."""

        def __index__(self):
            return self.value

    kernel, count = live(), Count()
    for count.value in (2, 3):
        kernel[(count, 1), 4](Array(), 1)
    kernel[(np.array(5), 1), 4](Array(), 1)
    assert [each.shape[0] for each in gpu.launches] == [2, 3, 5]


@pytest.mark.parametrize("kind", [Array, Tensor, NumbaArray, lambda *given: cuda.DeviceNDArray(Array(*given))])
def test_what_is_wrong_or_unusual_goes_the_long_way(gpu, monkeypatch, kind):
    kernel, declined = live(), []
    kernel[1, 4](a := kind(64), 1)
    monkeypatch.setattr(kernel, "launch", lambda *given: declined.append(given))
    arrays = [kind(66), kind(0), *[kind(64, shape) for shape in [(2, 2), (), (0,), (2**31,)]], kind(64, (4,), "i4")]
    arrays += [kind(64, (4,), "f4", (8,)), np.zeros(4, "f4"), None, cuda.DeviceNDArray(np.zeros(4, "f4"))]
    numbers = [2**63, -(2**63) - 1, 1.0, True, np.int32(1), "1"]
    wrong = [(a,), (a, 1, 1), *[(each, 1) for each in arrays], *[(a, each) for each in numbers]]
    for arguments in [*wrong, (a, 1)]:
        kernel[1, 4](*arguments)
    assert (len(declined), len(gpu.launches)) == (len(wrong), 2)


def test_a_tensor_is_checked_at_every_launch(gpu):
    def sparse():
        raise RuntimeError("it has no storage")

    launch, tensor = live()[1, 4], Tensor()
    for _ in range(2):
        launch(tensor, 1)
    assert (tensor.version, gpu.long_ways) == (2, 1)
    for change in [{"requires_grad": True}, {"is_neg": lambda: True}, {"is_conj": lambda: True}, {"address": 0}]:
        vars(changed := Tensor()).update(change)
        with pytest.raises(ArgumentError):
            launch(changed, 1)
    tensor.data_ptr, gpu.long_ways = sparse, 0
    launch(tensor, 1)
    assert gpu.long_ways == 1


def test_a_write_to_a_tensor_in_a_tuple_bumps_its_version(gpu):
    def copy(sources, targets):
        targets[0][0] = sources[0][0]

    launch, source, target = live(copy)[1, 1], Tensor(64), Tensor(128)
    for _ in range(3):
        launch((source,), (target,))
    assert (source.version, target.version, gpu.long_ways) == (0, 3, 1)


def test_a_host_array_is_waited_for_even_if_it_has_an_interface(gpu):
    class Managed(np.ndarray):
        __cuda_array_interface__ = Interface(stream=DEFAULT).__cuda_array_interface__

    launch = live()[1, 4]
    for array in (Interface(), np.zeros(4, "f4").view(Managed), np.zeros(4, "f4").view(Managed)):
        gpu.log = []
        launch(array, 1)
        assert gpu.log[-1] == ("the host waits" if isinstance(array, Managed) else "launch")


def test_names_stay_out_of_the_generated_code(gpu):
    names = ("stream", "arguments", "x0", "device")
    check_both_ways(gpu, live(), [(Array(), namedtuple("shortcut", names)(1, 2.0, Array(), None))])


@pytest.mark.parametrize("given", [0, OURS, SIDE])
@pytest.mark.parametrize("current", [0, OURS])
def test_streams_are_ordered_as_on_the_long_way(gpu, current, given):
    gpu.stream.ptr, stream = current, cuda.external_stream(given) if given else 0
    numbas = NumbaArray()
    gpu.torch._C._cuda_getCurrentRawStream.return_value = numbas.stream = SIDE
    arrays = [(Array(), 1), (cuda.DeviceNDArray(Array()), 1), (Tensor(), 1), (Array(), Tensor()), (Array(), numbas)]
    check_both_ways(gpu, live(), [*arrays, (Array(), Interface(stream=33))], (1, 4, stream))


@pytest.mark.parametrize("is_blocking", [False, True])
def test_our_arrays_are_not_reused_while_another_librarys_stream_works_on_them(gpu, is_blocking):
    launch = live()[1, 4, cuda.queues.Stream(SIDE, is_blocking=True) if is_blocking else cuda.external_stream(SIDE)]
    for _ in range(2):
        launch(cuda.DeviceNDArray(Array()), 1)
    ordered = [f"{SIDE} waits for {DEFAULT}", "launch", f"{DEFAULT} waits for {SIDE}"]
    assert gpu.log == (["launch"] if is_blocking else ordered) * 2


def test_a_graph_holds_no_wait_and_no_temporary_copy(gpu):
    launch = live()[1, 4, cuda.external_stream(SIDE)]
    launch(Array(), 1)
    gpu.log, gpu.is_capturing = [], True
    launch(Array(), 1)
    with pytest.raises(ArgumentError, match="'a' would have to be copied, which a graph cannot hold"):
        launch(Array(strides=(8,)), 1)
    split = cs2cu.load_source(
        SOURCE.replace("Window w) { o[t.blockIdx.x] = w.", "Window[] w) { o[0] = w[0]."),
        backend="gpu",
        soa=["Window"],
        kernels=["Small"],
        optimize=False,
    )
    with pytest.raises(ArgumentError, match="'w' would have to be copied"):
        split.Small[1, 1](Array(), Array(dtype=split.dtype("Window")))
    assert gpu.log == ["launch"]


def test_launches_that_overlap_keep_their_own_arguments(gpu):
    kernel = live()

    def interrupt():
        gpu.before_reading = lambda: None
        kernel[1, 4](Array(128), 2)

    kernel[1, 4](Array(32), 0)
    gpu.before_reading = interrupt
    kernel[1, 4](Array(64), 1)
    assert [each.values for each in gpu.launches] == [[32, 4, 0], [128, 4, 2], [64, 4, 1]]


def test_a_launch_that_the_driver_refuses_goes_the_long_way(gpu):
    def refuse():
        raise DriverError("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES")

    launch = live()[1, 4]
    launch(Array(), 1)
    gpu.before_reading = refuse
    with pytest.raises(cs2cu.LaunchError, match="too many registers"):
        launch(Array(), 1)


def test_a_kernel_that_reads_strides_is_given_a_view_in_place(gpu):
    def look(a):
        a[0, 0] = a.strides[0]

    launch, view = live(look)[1, 1], Tensor(1024, (2, 3), strides=(-40, 8))
    for array in (Tensor(64, (2, 3)), view, view):
        launch(array)
    base_and_offset, shape_and_steps = (1024 - 40, 15, 10), (2, 3, -10, 2)
    assert gpu.launches[2].values == [struct.pack("Qiqiiqq", *base_and_offset, *shape_and_steps)]
    assert view.version == 2


@pytest.mark.parametrize("wrap", [lambda dtype: Array(dtype=dtype), lambda dtype: np.zeros(1, dtype)[0]])
def test_fields_that_are_renamed_in_place_reach_another_kernel(gpu, wrap):
    kernel, dtype = live(), np.dtype([("p", "f4"), ("q", "f4"), ("inner", [("r", "f4"), ("s", "f4")])])
    value = wrap(dtype)
    for dtype.names in [("p", "q", "inner"), ("q", "p", "inner")] * 2:
        kernel[1, 4](Array(), value)
    first, second, *later = [each.function for each in gpu.launches]
    assert first is not second and (later, gpu.long_ways) == ([first, second], 2)
    dtype["inner"].names = "s", "r"
    assert not any(shortcut(configuration_of((1, 4), None), (Array(), value)) for shortcut in kernel._shortcuts)


def test_an_enum_may_define_its_own_value(gpu):
    class Bit(Enum):
        THIRD = 3
        value = property(lambda self: 1 << self._value_)

    launch = live()[1, 4]
    for _ in range(2):
        launch(Array(), Bit.THIRD)
    assert [each.values[2] for each in gpu.launches] == [8, 8]


def test_an_arrays_own_dtype_counts_before_its_interfaces(gpu):
    kernel, declined = live(), []
    plain, other = Interface(typestr="<i8"), Interface(typestr="<i8")
    plain.dtype, other.dtype = np.dtype("i8"), np.dtype("m8[s]")
    check_both_ways(gpu, kernel, [(Array(), plain), (Array(), Interface(typestr="<i8"))])
    kernel.launch = lambda *given: declined.append(given)
    kernel[1, 4](Array(), other)
    assert len(declined) == 1


def test_pinned_memory_of_another_library_is_waited_for(gpu):
    class Buffer(Interface):
        def __init__(self, device_type):
            super().__init__(stream=DEFAULT)
            self.__dlpack_device__ = lambda: (device_type, 0)

        def __dlpack__(self, **options):
            return np.zeros(4, "f4").__dlpack__(**options)

    launch, on_device, pinned = live()[1, 4], Buffer(2), Buffer(3)
    for array in (on_device, on_device, pinned, pinned):
        gpu.log = []
        launch(array, 1)
        assert gpu.log[-1] == ("the host waits" if array is pinned else "launch")
    assert gpu.long_ways == 3


@pytest.mark.parametrize("name, value", [("shape", (2, 2)), ("dtype", np.dtype("i4")), ("ndim", 2)])
def test_our_array_cannot_disagree_with_its_storage(name, value):
    array = cuda.DeviceNDArray(storage := Array())
    with pytest.raises(AttributeError):
        setattr(array, name, value)
    setattr(storage, name, value)
    assert getattr(array, name) == value
