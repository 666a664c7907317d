"""Threads that work together give the same results on cpu as on a GPU; on cpu, their faults are exceptions."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import translator
from translator import BackendError, LaunchError
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.backends.cpu.compiler import build_library
from translator.run.module import LoadedModule
from translator.support.cache import CACHE_VARIABLE

SOURCE = Path(__file__).parent / "threads" / "threads.cs"


@cache
def load(backend):
    return translator.load(SOURCE, backend=backend)


@pytest.fixture
def module(compiled_backend):
    return load(compiled_backend)


def zeros(*shape):
    return np.zeros(shape, np.int32)


def test_every_thread_runs_once(module):
    results = zeros(24 * 105)
    module.Positions[(2, 3, 4), (7, 5, 3)](results)
    assert results.tolist() == list(range(results.size))


@pytest.mark.parametrize("survivors", [1, 70, 1024])
def test_a_barrier_ignores_threads_that_returned(module, survivors):
    results = zeros(survivors)
    module.ReverseSurvivors[1, 1024](results, survivors)
    assert results.tolist() == [10000 * (survivors // 2) + i for i in reversed(range(survivors))]


def test_shuffles(module):
    results, lanes = zeros(4, 64), range(64)
    module.Shuffles[1, 64](results)
    assert results.tolist() == [
        [i // 8 * 8 + 3 for i in lanes],
        [i - 3 if i % 16 >= 3 else i for i in lanes],
        [i + 3 if i % 16 < 13 else i for i in lanes],
        [i ^ 9 if i & 8 else i for i in lanes],
    ]


def test_lanes_part_and_meet_again(module):
    results = zeros(3, 8)
    module.Diverge[1, 8](results)
    assert results.tolist() == [[0x55, 0] * 4, [0, 0xEE, 0xCC, 0x88] * 2, [0xFF] * 8]


def test_masks_in_a_hand_written_kernel(module):
    results = zeros(32)
    module.Masks[1, 32](results)
    assert results.tolist() == [8500 + (3 if lane < 16 else lane ^ 1) for lane in range(32)]


def test_a_thread_may_spin_on_a_later_one(module):
    flags = zeros(2)
    module.WaitForLast[1, 64](flags)
    assert flags.tolist() == [7, 1]


def test_recursion_has_room(module):
    trail = zeros(3)
    module.Recurse[1, 1](200, trail)
    assert trail.tolist() == [100, 100, 0]


def test_printing(module, capfd):
    module.Greet[1, 2]()
    assert sorted(capfd.readouterr().out.splitlines()) == ["héllo 0", "héllo 1"]


CHILD_LAUNCH = """
using Cudafy;
using Cudafy.DynamicParallelism;
public class Family {
    [Cudafy] public static void Child(GThread t, int[] o, int first) { o[first + t.threadIdx.x] = first; }
    // Not a launch: Child<<<1, 1>>>(o)
    [Cudafy] public static void Parent(GThread t, int[] o) { t.Launch(1, 3, "Child", o, 3 * t.threadIdx.x); }
}"""


def test_child_launches(load_source, compiled_backend):
    results = zeros(9)
    load_source(CHILD_LAUNCH, compiled_backend).Parent[1, 3](results)
    assert results.tolist() == [0, 0, 0, 3, 3, 3, 6, 6, 6]


RANDOM = """
using Cudafy;
using Cudafy.Rand;
public class Dice {
    [Cudafy] public static void Roll(GThread t, float[] o) {
        var state = new RandStateXORWOW();
        t.curand_init(1, (ulong)t.threadIdx.x, 0, ref state);
        o[t.threadIdx.x] = t.curand_uniform(ref state);
    }
}"""


@pytest.mark.gpu
def test_curand(load_source):
    results = np.zeros(1024, np.float32)
    load_source(RANDOM, "gpu").Roll[1, 1024](results)
    assert abs(results.mean() - 0.5) < 0.05


def test_curand_is_refused_by_name_on_cpu(load_source):
    with pytest.raises(BackendError, match=r"curand_kernel\.h"):
        load_source(RANDOM, "cpu")


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        (
            "Insist",
            [zeros(32)],
            r"Insist\w*: assertion failed: .*not three.*, in thread \(3, 0, 0\) of block \(0, 0, 0",
        ),
        ("Divide", [zeros(1), 0], "division by zero"),
        ("Unguarded", [zeros(1), zeros(4)], "an index out of range for 'outside'"),
        ("Recurse", [10**8, zeros(3)], "stack overflow"),
        ("Deadlock", [], r"deadlock.*thread \(1, 0, 0\)"),
    ],
)
def test_a_fault_is_an_exception_and_changes_nothing(kernel, arguments, message):
    module = load("cpu")
    with pytest.raises(LaunchError, match=message):
        module[kernel][1, 32](*arguments)
    assert not any(argument.any() for argument in arguments if isinstance(argument, np.ndarray))
    test_every_thread_runs_once(module)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C does not stop a kernel on Windows")
def test_ctrl_c_stops_an_endless_kernel():
    module = load("cpu")
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            module.Spin[1, 1](zeros(1))
    finally:
        signal.signal(signal.SIGINT, former)


def test_the_sanitizer_catches_undefined_behaviour():
    module = LoadedModule(translator.translate(SOURCE, kernels="Overflow"), partial(CpuBackend, sanitize=True))
    with pytest.raises(LaunchError, match="no defined result"):
        module.Overflow[1, 1](np.int32([2**31 - 1]))


def test_the_host_compiler_assumes_nothing_about_narrowed_arithmetic(load_source):
    source = """class K { [Cudafy.Cudafy] static void F(double[] d, int[] n, long[] o) {
        int negated = -(char)n[0];
        o[0] = (short)((short)(negated + (ushort)d[0]) >>> (sbyte)d[0]);
    } }"""
    result = np.zeros(1, np.int64)
    load_source(source).F[1, 1](np.array([-np.inf]), np.int32([2]), result)
    assert result[0] == -2


def test_shared_memory_may_be_indexed_by_a_converted_float(load_source):
    source = """class K { [Cudafy.Cudafy] static void F(Cudafy.GThread t, float[] a, int[] o) {
        int[] cells = t.AllocateShared<int>("cells", 8);
        cells[2] = 5;
        Cudafy.Atomics.AtomicFunctions.atomicAdd(t, ref cells[(int)a[0]], 1);
        o[0] = cells[2];
    } }"""
    result = zeros(1)
    load_source(source).F[1, 1](np.float32([2.5]), result)
    assert result[0] == 6


def test_editing_hand_written_cuda_rebuilds(source_file):
    source = source_file("using Cudafy; class A { [CudafyDummy] static void Set(int[] o) { } }")
    for value in (1, 2):
        source.with_name("Set.cu").write_text(f'extern "C" __global__ void Set(int* o) {{ *o = {value}; }}', "utf-8")
        result = zeros(1)
        translator.load(source, backend="cpu").Set[1, 1](result)
        assert result[0] == value


def test_hand_written_cuda_may_lie_beside_the_project(source_file):
    folder = source_file('extern "C" __global__ void Set(int* o) { *o = 4; }', "Set.cu").parent
    (folder / "App.csproj").touch()
    source = folder / "Kernels" / "A.cs"
    source.parent.mkdir()
    source.write_text("using Cudafy; class A { [CudafyDummy] static void Set(int[] o) { } }", "utf-8")
    result = zeros(1)
    translator.load(source, backend="cpu").Set[1, 1](result)
    assert result[0] == 4


def test_builds_may_race(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    with ThreadPoolExecutor(3) as pool:
        paths = set(pool.map(lambda _: build_library("int one() { return 1; }", []), range(3)))
    assert paths == set((tmp_path / "cpu").iterdir())
    assert len(paths) == 1
