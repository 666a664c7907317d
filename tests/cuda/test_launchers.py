"""The C++ launchers choose what the Python runtime does, and run on a GPU."""

import itertools
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from translator.cuda.emit import emit
from translator.ir import plan
from translator.ir.plan import Apply, Holds, TermOp
from translator.ir.symbols import Module, Variable
from translator.ir.types import INT32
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


def launchers_of(emitted):
    return emitted.text[emitted.text.rindex("#if defined(__CUDACC__)") :]


def check_against_the_planner(module, emitted, folder, sizes):
    [kernel] = module.kernels
    symbols = [emitted.symbols[function] for function in module.candidates(kernel)]
    choose = planner(kernel, module.variants[kernel], multiprocessors=4)
    calls, expected = [], []
    grids = [(1, 1, 1), (4000, 1, 1), (2**31 - 1, 1, 1), (4000, 2, 1)]
    for grid, target, n in itertools.product(grids, [1 << 30, (1 << 30) + 4, 4096 + 8], sizes):
        calls.append(f"launch_Scale(dim3{grid}, 256, 0, (float*)4096, 1000000, (float*){target}, 1000000, {n});")
        chosen, *numbers = choose(grid, (256, 1, 1), [4096, 10**6, target, 10**6, n])
        expected.append(" ".join([symbols[chosen], *map(str, itertools.chain(*numbers))]))
    recording = re.sub(r"(?:::)?(\w+)<<<(.*)>>>\(", r'record("\1", \2, ', launchers_of(emitted))
    program = f"{RECORDER}{recording}int main() {{ {' '.join(calls)} }}"
    assert output_of(program, folder / "plan.cpp", "g++", "-Wall", "-Werror", "-ftrapv") == expected
    assert {line.split()[0] for line in expected} == set(symbols)


@pytest.fixture(scope="module")
def risky(translate_source):
    """A plan whose terms divide by zero, or overflow, unless the conditions before them hold."""
    [kernel] = translate_source(SOURCE).module.kernels
    n, separate = plan.Argument(2), plan.Disjoint(0, 1)
    rows = Apply(TermOp.DIVIDE_UP, plan.ArrayExtent(0, 0), n)
    cube = Apply(TermOp.MULTIPLY, Apply(TermOp.MULTIPLY, n, n), n)

    def at_most(left, right, **how):
        return Holds(Apply(TermOp.LESS_EQUAL, left, right), **how)

    def variant(suffix, *conditions):
        parameters = [*kernel.parameters, Variable("rows", INT32)]
        function = replace(kernel, name=f"Scale_{suffix}", parameters=parameters)
        return plan.Variant(function, (*conditions, separate), (rows, 1, 1), extra_arguments=(rows,))

    shared = at_most(1, n), at_most(2, rows)
    pays = at_most(plan.Multiprocessors(), rows, is_threshold=True)
    variants = [
        variant("wide", *shared, at_most(n, 1000), at_most(1000, cube), plan.Aligned(1, 16), pays),
        variant("tall", *shared, at_most(plan.Multiprocessors(), plan.GridSize(0), is_threshold=True)),
        variant("rest", *shared),
    ]
    return Module([kernel], variants={kernel: variants})


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not on PATH")
def test_the_launcher_follows_the_plan(translation, tmp_path):
    check_against_the_planner(translation.module, translation.emitted, tmp_path, [-5, 0, 700, 10**6])


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not on PATH")
def test_risky_terms_wait_for_their_guards(risky, tmp_path):
    check_against_the_planner(risky, emit(risky), tmp_path, [-5, 0, 700, 10**6, 2**31 - 1])


def test_conditions_are_named_and_stated_once(risky):
    text = " ".join(launchers_of(emit(risky)).split())
    assert text[text.index("long long multiprocessors =") : text.index(" { long long rows =")].split("; ") == [
        "long long multiprocessors = cs2cu::multiprocessors()",
        "bool separate = cs2cu::disjoint(grid, gridLen0, Scale, ScaleLen0)",
        "bool sizesFit = n >= 1 && cs2cu::divide_up(gridLen0, n) >= 2",
        "bool wideFits = separate && sizesFit && n <= 1000 && (long long)n * n * n >= 1000"
        " && cs2cu::aligned(Scale, 16)",
        "bool widePays = wideFits && multiprocessors <= cs2cu::divide_up(gridLen0, n)",
        "bool tallPays = multiprocessors <= grid2.x",
        "if (widePays)",
    ]


@pytest.mark.gpu
@pytest.mark.nvcc
def test_a_program_launches_through_it(translation, tmp_path):
    assert output_of(translation.cuda + PROGRAM, tmp_path / "program.cu", "nvcc", "-arch=native") == ["0 3"] * 3
