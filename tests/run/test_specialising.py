import numpy as np
import pytest

from tests import stand_in_optimiser
from translator.run.backends.base import Chooser, NotReadyError
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule
from translator.run.specialising import ENOUGH_THREADS, MOST_BUILDS, adapting
from translator.support.errors import BackendError

SOURCE = """
using Cudafy;
class Kernels
{
    [Cudafy] struct Window { public byte Tag; public int Radius; }
    [Cudafy] static int[] Weights = new int[1];
    [Cudafy] static int[] Late;

    [Cudafy]
    static void Sum(GThread t, int[] a, int[] sums, int radius)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x, sum = 0;
        for (int k = -radius; k <= radius; k++)
            if (i + k >= 0 && i + k < a.Length)
                sum += a[i + k];
        sums[i] = sum * Weights[0] + Late[0];
    }

    [Cudafy]
    static void InStruct(GThread t, int[] o, Window window) { o[t.blockIdx.x] = window.Radius; }
}
"""
BIG = ENOUGH_THREADS // 256


class Counted(CpuBackend):
    """Its chooser only says whose it is."""

    builds = 0
    capturing = False

    def __init__(self, translation):
        super().__init__(translation)
        self.reads = frozenset({Counted.builds})
        Counted.builds += 1

    def is_capturing(self):
        return Counted.capturing

    def chooser(self, kernel):
        return Chooser(lambda *_: self, self.reads)


@pytest.fixture
def module(translate_source, monkeypatch):
    stand_in_optimiser.install(monkeypatch)
    monkeypatch.setattr("translator.run.kernel.forms_of", lambda *_: None)
    module = LoadedModule(translate_source(SOURCE, optimize=True), adapting(Counted))
    module.set_constant("Weights", np.int32([2]))
    module.set_constant("Late", np.int32([5]))
    monkeypatch.setattr(Counted, "builds", 0)
    return module


def run(module, radius, blocks=BIG, weight=2, late=5, arrays=np):
    """Checks the result, and gives the name of what ran."""
    a = np.arange(blocks * 256, dtype=np.int32) % 7
    sums = arrays.zeros(a.size, np.int32)
    module.Sum[blocks, 256](arrays.asarray(a), sums, radius)
    assert sums.tolist() == (np.convolve(a, np.ones(2 * radius + 1, int), "same") * weight + late).tolist()
    return module._backend.last_run.name


def test_a_big_launch_is_specialised_once(module):
    assert [run(module, 3), run(module, 3), run(module, 3, blocks=2)] == ["Sum_fixed"] * 3
    assert Counted.builds == 1


def test_small_launches_and_large_sizes_cause_no_build(module):
    assert [run(module, 3, blocks=BIG - 1), run(module, 513), run(module, 0)] == ["Sum_early"] * 3
    assert Counted.builds == 0


def test_sizes_that_keep_changing_cause_only_a_few_builds(module):
    ran = [run(module, radius) for radius in [*range(1, MOST_BUILDS + 3), 1]]
    assert ran == ["Sum_fixed"] * MOST_BUILDS + ["Sum_early"] * 2 + ["Sum_fixed"]
    assert Counted.builds == MOST_BUILDS


def test_constants_that_are_set_later_reach_every_build(module):
    run(module, 3)
    module.set_constant("Weights", np.int32([7]))
    module.set_constant("Late", np.int32([1, 2]))
    assert [run(module, radius, weight=7, late=1) for radius in (3, 2, 0)] == ["Sum_fixed", "Sum_fixed", "Sum_early"]


def test_a_size_in_a_struct(module):
    o = np.zeros(BIG, np.int32)
    module.InStruct[BIG, 256](o, {"Tag": 9, "Radius": 4})
    assert (module._backend.last_run.name, set(o)) == ("InStruct_fixed", {4})


def test_the_shortcut_goes_to_the_build_for_its_sizes(module):
    backend, kernel = module._backend, module.Sum.function
    backend._general.reads = frozenset({2})
    assert backend.chooser(kernel).reads == {2, 4}
    run(module, 3)
    choose, reads = backend.chooser(kernel)

    def is_general(radius, blocks):
        return choose(0, (blocks, 1, 1), (256, 1, 1), 0, [None] * 4 + [radius]) is backend._general

    assert [is_general(3, BIG), is_general(3, 1), is_general(2, 1), is_general(600, BIG)] == [False, False, True, True]
    assert reads == {0, 2, 4}
    with pytest.raises(NotReadyError):
        is_general(2, BIG)


def test_nothing_is_built_during_a_capture(module, monkeypatch):
    run(module, 3)
    monkeypatch.setattr(Counted, "capturing", True)
    assert [run(module, 3), run(module, 2), Counted.builds] == ["Sum_fixed", "Sum_early", 1]


def test_a_failed_build_is_reported_once_and_the_launch_still_runs(module, monkeypatch):
    def refuse(*_):
        raise BackendError("the disk is full")

    monkeypatch.setattr(Counted, "__init__", refuse)
    with pytest.warns(RuntimeWarning, match="the disk is full") as warnings:
        assert [run(module, 3), run(module, 3)] == ["Sum_early"] * 2
    assert len(warnings) == 1


@pytest.mark.gpu
def test_load_specialises_on_the_gpu_and_a_graph_can_hold_the_launch(load_source, monkeypatch):
    import cupy

    stand_in_optimiser.install(monkeypatch)
    module = load_source(SOURCE, "gpu")
    module.set_constant("Weights", np.int32([2]))
    module.set_constant("Late", np.int32([5]))
    assert [run(module, radius, arrays=cupy) for radius in (0, 3, 3)] == ["Sum_early", "Sum_fixed", "Sum_fixed"]

    a = cupy.ones(BIG * 256, np.int32)
    known, new = cupy.zeros_like(a), cupy.zeros_like(a)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        ran = []
        for sums, radius in ((known, 3), (new, 2)):
            module.Sum[BIG, 256](a, sums, radius)
            ran.append(module._backend.last_run.name)
        graph = stream.end_capture()
        module.set_constant("Weights", np.int32([10]))
        graph.launch(stream)
        stream.synchronize()
    assert (ran, int(known[100]), int(new[100])) == (["Sum_fixed", "Sum_early"], 75, 55)


def test_the_real_optimiser_specialises_a_window(translate_source, compiled_backend):
    source = """
    using Cudafy;
    class Kernels
    {
        [Cudafy]
        static void Box(GThread t, int[,] image, int[,] sums, int radius)
        {
            int x = t.get_global_id(0), y = t.get_global_id(1), sum = 0;
            if (y >= sums.GetLength(0) || x >= sums.GetLength(1))
                return;
            for (int dy = 0; dy <= 2 * radius; dy++)
                for (int dx = 0; dx <= 2 * radius; dx++)
                    sum += image[y + dy, x + dx];
            sums[y, x] = sum;
        }
    }
    """
    module = LoadedModule(translate_source(source, optimize=True), adapting(backend_factory(compiled_backend)))
    image = np.random.default_rng(0).integers(0, 99, (1028, 1028), np.int32)
    sums = np.zeros((1024, 1024), np.int32)
    module.Box[(64, 64), (16, 16)](image, sums, 2)
    assert np.array_equal(sums, np.lib.stride_tricks.sliding_window_view(image, (5, 5)).sum(axis=(2, 3)))
    assert module._backend.last_run.name.startswith("Box_")
    assert "radius is 2" in " ".join(module._backend.last_run.comment.split())
