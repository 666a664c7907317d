import json
from itertools import islice

import pytest

from translator.tools.bench.inputs import growing_cases

SOURCE = """
using Cudafy;
public static class Kernels
{
    [Cudafy]
    public static void Mirror(GThread thread, float[] a, float[] b, int width, int height)
    {
        int x = thread.get_global_id(0), y = thread.get_global_id(1);
        if (x < width && y < height)
            b[y * width + x] = a[y * width + width - 1 - x];
    }

    [Cudafy]
    public static void PerBlock(GThread thread, int[] a)
    {
        a[thread.get_global_id(0)] = thread.threadIdx.x;
    }

    [Cudafy]
    public static void Broken(GThread thread, int[] a)
    {
        a[-1] = 0;
    }
}
"""


@pytest.fixture(scope="module")
def cases(translate_source):
    translation = translate_source(SOURCE)
    return {kernel.name: list(islice(growing_cases(translation, kernel), 6)) for kernel in translation.module.kernels}


def test_sizes_follow_the_launch(cases):
    case = cases["Mirror"][-1]
    a, b, width, height = case.args
    assert case.block == (16, 16, 1)
    assert (width["value"], height["value"]) == (case.grid[0] * 16, case.grid[1] * 16)
    assert a["shape"] == b["shape"] == [width["value"] * height["value"]]
    assert a["shape"][0] > 1 << 22


def test_keeps_a_block_size_that_matters(cases):
    assert cases["PerBlock"][-1].block == (32, 1, 1)


def test_makes_no_input_for_a_kernel_that_faults(cases):
    assert cases["Broken"] == []


def test_says_what_to_install_with_no_gpu(cs2cu, source_file, monkeypatch):
    monkeypatch.setattr("translator.run.backends.gpu.device.why_no_gpu", lambda: "install the driver")
    result = cs2cu("bench", source_file(SOURCE))
    assert (result.exit_code, result.stderr) == (1, "error: install the driver\n")


@pytest.mark.gpu
def test_reports_each_kernel(cs2cu, source_file):
    result = cs2cu("bench", source_file(SOURCE), "--json", "--kernel", "Mirror", "--kernel", "Broken")
    mirror, broken = json.loads(result.stdout)["kernels"]
    assert result.exit_code == 1
    assert mirror["variant"] == "Mirror_packed"
    assert mirror["speed_up"] == pytest.approx(mirror["plain_ms"] / mirror["tuned_ms"])
    assert "--case" in broken["problem"]
