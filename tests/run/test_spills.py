import pytest

from tests import stand_in_optimiser
from translator.run.backends import nvrtc
from translator.run.spills import without_spills

SOURCE = """
using Cudafy;
class Kernels
{
    [Cudafy] static void Light(GThread t, int[] a) { a[t.threadIdx.x] += 1; }

    [Cudafy]
    static void Heavy(GThread t, int[] a)
    {
        var table = new int[100];
        for (int k = 0; k < a.Length; k++)
            table[a[k]] += k;
        a[0] = table[a[1]];
    }
}
"""


@pytest.mark.parametrize(
    ("local_bytes", "kept"),
    [
        ({}, ["Light_early", "Light_late"]),
        ({"Light_early": 8}, ["Light_early", "Light_late"]),
        ({"Light": 32, "Light_early": 32, "Light_late": 200}, ["Light_early", "Light_spare"]),
        ({"Light": 400, "Light_early": 1600}, ["Light_early", "Light_late"]),
        ({"Light_early": 99, "Light_spare": 99}, ["Light_late"]),
        ({"Light_early": 99, "Light_late": 99, "Light_spare": 99}, []),
    ],
)
def test_other_candidates_replace_those_that_spill(translate_source, monkeypatch, local_bytes, kept):
    stand_in_optimiser.install(monkeypatch)
    translation = translate_source(SOURCE, optimize=True)
    module = without_spills(translation, lambda _: lambda function: local_bytes.get(function.name, 0)).module
    light, heavy = ([function.name for function in module.candidates(kernel)[1:]] for kernel in module.kernels)
    assert (light, heavy) == (kept, ["Heavy_early", "Heavy_late"])


def test_the_plan_loses_what_still_spills_after_the_last_rebuild(translate_source, monkeypatch):
    stand_in_optimiser.install(monkeypatch)
    monkeypatch.setattr("translator.run.spills._MOST_REBUILDS", 0)
    translation = translate_source(SOURCE, optimize=True, kernels="Light")
    module = without_spills(translation, lambda _: lambda function: 99 * (function.name == "Light_early")).module
    assert [function.name for function in module.entry_points] == ["Light", "Light_late"]


@pytest.mark.nvrtc
def test_the_assembler_reports_local_memory(translate_source):
    translation = translate_source(SOURCE)
    assert list(map(nvrtc.local_bytes(translation), translation.module.kernels)) == [0, 400]


@pytest.mark.nvrtc
def test_a_cubin_lacks_the_variant_that_spills(cs2cu, source_file, monkeypatch):
    stand_in_optimiser.install(monkeypatch)
    monkeypatch.setattr(nvrtc, "local_bytes", lambda *_: lambda function: 99 * (function.name == "Light_early"))
    path = source_file(SOURCE)
    cubin, text = (cs2cu("translate", path, "-O", "--emit", kind).stdout_bytes for kind in ("cubin", "cu"))
    assert (b"Light_early" in cubin, b"Light_late" in cubin, b"Light_early" in text) == (False, True, True)


@pytest.mark.gpu
def test_the_driver_reports_local_memory(translate_source):
    from translator.run.backends.gpu.backend import GpuBackend

    translation = translate_source(SOURCE)
    light, heavy = map(GpuBackend(translation).local_bytes, translation.module.kernels)
    assert light == 0 and heavy >= 400
