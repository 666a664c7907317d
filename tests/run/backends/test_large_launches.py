"""On cpu, a large launch runs as loops, in place and on several cores, with the results and faults of a small one."""

import multiprocessing
import os
import signal
import sys
import threading
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import translator
from translator import BackendError, LaunchError
from translator.run.backends.cpu import scheduler
from translator.run.backends.cpu.backend import LARGE_THREADS
from translator.run.backends.cpu.cores import CORES_VARIABLE
from translator.run.backends.cpu.faultless import is_faultless
from translator.run.backends.cpu.loops import loop_for
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

SOURCE = Path(__file__).parent / "threads" / "large.cs"
BLOCKS = LARGE_THREADS // 256
COUNT = LARGE_THREADS - 100
ROW = np.arange(COUNT, dtype=np.int32)
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither fork nor Ctrl-C in a kernel")

load = cache(lambda: translator.load(SOURCE, backend="cpu"))
translate = cache(lambda: translator.translate(SOURCE))


@pytest.fixture
def module(monkeypatch):
    monkeypatch.setenv(CORES_VARIABLE, "5")
    return load()


@pytest.fixture
def results(monkeypatch):
    """What the scheduler reported for each run."""
    found, run = [], scheduler.run
    monkeypatch.setattr(scheduler, "run", lambda *arguments: found.append(run(*arguments)) or found[-1])
    return found


def zeros(*shape):
    return np.zeros(shape, np.int32)


def kernel_named(name):
    return next(kernel for kernel in translate().module.kernels if kernel.name == name)


@pytest.mark.parametrize(
    ("name", "guards", "joins_blocks"),
    [
        ("Add", (True,), True),
        ("Interior", (False, True, True), True),
        ("Holes", (False,), True),
        ("Lanes", (), False),
        ("Strided", (), True),
    ],
)
def test_guards_and_joined_blocks_are_found(name, guards, joins_blocks):
    assert loop_for(kernel_named(name), translate().emitted)[:2] == (guards, joins_blocks)


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("if (i > 0 && n > i && t.threadIdx.y != 3)", True),
        ("if (i < 2 || i >= n) return;", True),
        ("if (i < 2 || i >= n)", False),
        ("if (i > 2 && i < n) return;", False),
        ("if (i != n)", False),
        ("if ((byte)i < n)", False),
        ("if (i < n - i % 9)", False),
        ("if (t.threadIdx.x < n)", False),
        ("int odd = i & 1; if (odd < n)", False),
    ],
)
def test_only_a_range_of_x_has_no_holes(translate_source, guard, expected):
    translation = translate_source(f"""class K {{ [Cudafy.Cudafy] static void F(Cudafy.GThread t, int[] o, int n) {{
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        {guard} o[i] = 1;
    }} }}""")
    assert loop_for(translation.module.kernels[0], translation.emitted).has_no_holes is expected


@pytest.mark.parametrize("name", ["Tickets", "Reverse"])
def test_threads_that_may_wait_are_no_loop(name):
    assert loop_for(kernel_named(name), translate().emitted) is None


@pytest.mark.parametrize(
    ("name", "sizes", "expected"),
    [
        ("Add", ((1000,), (1000,)), True),
        ("Add", ((999,), (1000,)), False),
        ("Add", ((1024,), (5000,)), True),
        ("Interior", ((30, 40),), True),
        ("Holes", ((1000,), 1000), True),
        ("Holes", ((1000,), 1001), False),
        ("Strided", ((5000,),), True),
        ("Strided", ((2**31 - 1,),), False),
        ("Divide", ((1024,), (1024,)), False),
        ("Gather", ((1024,), (1024,)), False),
        ("Scaled", ((1000,), 3), True),
        ("Scaled", ((1000,), 2**30), False),
    ],
)
def test_only_a_launch_that_cannot_fault_goes_without_copies(name, sizes, expected):
    assert is_faultless(kernel_named(name), (4, 50, 1), (256, 1, 1), sizes) is expected


def test_an_element_wise_kernel_sees_constants_and_stops_at_its_guard(module, results):
    padded = zeros(COUNT + 200)
    module.set_constant("Offset", np.int32([7]))
    module.Add[BLOCKS, 256](ROW, padded[:COUNT])
    assert np.array_equal(padded, [*(ROW + 7), *[0] * 200])
    assert [result.is_parallel for result in results] == [True]


def test_arrays_may_overlap(module):
    values = ROW.copy()
    module.set_constant("Offset", np.int32([0]))
    module.Add[BLOCKS, 256](values, values)
    assert np.array_equal(values, 2 * ROW)


def test_nested_guards(module):
    image = zeros(401, 333)
    module.Interior[(23, 59), (15, 7)](image)
    assert np.array_equal(image, np.pad(np.add.outer(1000 * np.arange(1, 400), np.arange(1, 332)), 1))


def test_a_guard_with_holes(module):
    values = zeros(COUNT)
    module.Holes[BLOCKS, 256](values, COUNT)
    assert np.array_equal(values, np.where(ROW % 7 == 3, 0, 3 - ROW % 2))


def test_blocks_that_cannot_be_joined(module):
    values = zeros(COUNT)
    module.Lanes[BLOCKS, 256](values)
    assert np.array_equal(values, np.where(ROW % 256 == 5, 0, ROW % 256 + ROW // 256 * 1000))


def test_every_thread_runs_once(module):
    values = zeros(33, 65, 77)
    module.Positions[(11, 13, 11), (7, 5, 3)](values)
    assert np.array_equal(values.ravel(), np.arange(values.size))


def test_a_grid_stride_loop(module):
    values = zeros(3 * COUNT)
    module.Strided[BLOCKS, 256](values)
    assert np.array_equal(values, np.arange(values.size))


def test_atomics_are_right_across_cores(module, results):
    ticket, total, taken = zeros(1), np.zeros(1, np.float32), zeros(LARGE_THREADS)
    module.Tickets[BLOCKS, 256](ticket, total, taken)
    assert (ticket[0], total[0], set(taken)) == (LARGE_THREADS, LARGE_THREADS, {1, 3})
    assert results[-1].is_parallel


def test_each_core_has_its_own_shared_memory(module):
    values = np.arange(LARGE_THREADS, dtype=np.int32).reshape(BLOCKS, 256)
    expected = values[:, ::-1].copy()
    expected[::3] = np.hstack([values[::3, 69::-1], values[::3, 70:]])
    module.Reverse[BLOCKS, 256](values.ravel(), 70)
    assert np.array_equal(values, expected)


def test_a_fault_names_the_first_thread_and_changes_nothing(module):
    divisors, quotients = np.ones(COUNT, np.int32), zeros(COUNT)
    divisors[256 * 300 + 9 :: 1000] = 0
    with pytest.raises(LaunchError, match=r"division by zero.* thread \(9, 0, 0\) of block \(300, 0, 0\)"):
        module.Divide[BLOCKS, 256](divisors, quotients)
    with pytest.raises(LaunchError, match=r"out of range for 'a', in thread \(0, 0, 0\) of block \(4, 0, 0\)"):
        module.Add[BLOCKS, 256](zeros(1024), quotients)
    assert not quotients.any()


@pytest.mark.parametrize("blocks", [1, BLOCKS])
def test_a_local_array_that_overflows_the_stack_is_named_and_changes_nothing(load_source, blocks):
    module = load_source("""class K {
        [Cudafy.CudafyInline(Cudafy.eCudafyInlineMode.No)]
        static int Hoard(int k) { var own = new int[5000000]; own[k & 255] = 4; return own[k >> 8 & 255]; }
        [Cudafy.Cudafy] static void F(int[] o) { o[0] = 1; o[1] = Hoard(o[2]); }
    }""")
    values = zeros(3)
    with pytest.raises(LaunchError, match=r"stack overflow: .* own arrays take over 4 MB, in thread \(0, 0, 0\)"):
        module.F[blocks, 256](values)
    assert not values.any()


def test_checks_run_on_one_core(module, results):
    LoadedModule(translate(), backend_factory("cpu")).Tickets[BLOCKS, 256](
        zeros(1), np.float32([0]), zeros(LARGE_THREADS)
    )
    assert [result.is_parallel for result in results] == [False]


def test_a_bad_count_of_cores_is_named(module, monkeypatch):
    monkeypatch.setenv(CORES_VARIABLE, "many")
    with pytest.raises(BackendError, match=f"{CORES_VARIABLE} must be a whole number of 1 or more, not 'many'"):
        module.Strided[1, 1](zeros(1))


@on_posix
def test_ctrl_c_stops_every_core(module):
    module.Endless[BLOCKS, 256](np.int32([1, 0, 0]))
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            module.Endless[BLOCKS, 256](zeros(3))
    finally:
        signal.signal(signal.SIGINT, former)
    test_a_grid_stride_loop(module)


@on_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_launch(module):
    test_a_grid_stride_loop(module)
    child = multiprocessing.get_context("fork").Process(target=test_a_grid_stride_loop, args=(module,))
    child.start()
    child.join()
    assert child.exitcode == 0
