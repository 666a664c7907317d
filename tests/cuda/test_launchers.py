"""The C++ launchers choose what the Python runtime does, and run on a GPU."""

import itertools
import re
import shutil
import subprocess

import pytest

from translator.run.backends.plans import planner

SOURCE = """
using Cudafy;
class Kernels
{
    [Cudafy]
    static void Scale(GThread t, float[] grid, float[] Scale, int n)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < n)
            Scale[i] = 2 * grid[i];
    }
}
"""

RECORDER = r"""
#include <stdio.h>
struct dim3 { unsigned x, y, z; dim3(unsigned x, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {} };
using cudaError_t = int;
using cudaStream_t = int;
constexpr int cudaDevAttrMultiProcessorCount = 0;
int cudaGetLastError() { return 0; }
void cudaGetDevice(int*) {}
void cudaDeviceGetAttribute(int* count, int, int) { *count = 4; }
template <typename... Extra>
void record(const char* name, dim3 g, dim3 b, int, int, const float*, int, float*, int, int, Extra... extra)
{
    printf("%s %u %u %u %u %u %u", name, g.x, g.y, g.z, b.x, b.y, b.z);
    (printf(" %d", extra), ...);
    printf("\n");
}
#define __CUDACC__
"""

PROGRAM = r"""
#include <stdio.h>
int main()
{
    const int n = 1 << 20;
    float* data;
    cudaMallocManaged(&data, (2 * n + 1) * sizeof(float));
    for (int target : {n, n + 1, 0})
    {
        for (int i = 0; i < n; i++)
            data[i] = i;
        int error = launch_Scale(n / 256, 256, 0, data, n, data + target, n, n - 3) | cudaDeviceSynchronize();
        int right = 0;
        for (int i = 0; i < n - 3; i++)
            right += data[target + i] == 2.0f * i;
        printf("%d %d\n", error, n - right);
    }
}
"""


@pytest.fixture(scope="module")
def translation(translate_source):
    return translate_source(SOURCE, optimize=True)


def output_of(text, file, *compiler):
    file.write_text(text, encoding="utf-8")
    program = file.with_suffix(".exe")
    subprocess.run([*compiler, "-std=c++17", file, "-o", program], check=True)
    return subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not on PATH")
def test_the_launcher_follows_the_plan(translation, tmp_path):
    [kernel] = translation.module.kernels
    variants = translation.module.variants[kernel]
    symbols = [translation.emitted.symbols[function] for function in (kernel, *[v.function for v in variants])]
    choose = planner(kernel, variants, multiprocessors=4)
    calls, expected = [], []
    grids = [(1, 1, 1), (4000, 1, 1), (2**31 - 1, 1, 1), (4000, 2, 1)]
    for grid, target, n in itertools.product(grids, [1 << 30, (1 << 30) + 4, 4096 + 8], [-5, 0, 700, 10**6]):
        calls.append(f"launch_Scale(dim3{grid}, 256, 0, (float*)4096, 1000000, (float*){target}, 1000000, {n});")
        chosen, *numbers = choose(grid, (256, 1, 1), [4096, 10**6, target, 10**6, n])
        expected.append(" ".join([symbols[chosen], *map(str, itertools.chain(*numbers))]))
    launchers = translation.cuda[translation.cuda.rindex("#if defined(__CUDACC__)") :]
    recording = re.sub(r"(?:::)?(\w+)<<<(.*)>>>\(", r'record("\1", \2, ', launchers)
    program = f"{RECORDER}{recording}int main() {{ {' '.join(calls)} }}"
    assert output_of(program, tmp_path / "plan.cpp", "g++", "-Wall", "-Werror") == expected
    assert {line.split()[0] for line in expected} == set(symbols)


@pytest.mark.gpu
@pytest.mark.nvcc
def test_a_program_launches_through_it(translation, tmp_path):
    assert output_of(translation.cuda + PROGRAM, tmp_path / "program.cu", "nvcc", "-arch=native") == ["0 3"] * 3
