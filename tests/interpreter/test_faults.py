"""Each kind of kernel bug is planted, and must be reported at the line marked `// here`."""

import warnings

import numpy as np
import pytest

from translator.interpreter.faults import KernelFault
from translator.run.backends.reference import KernelWarning

KERNEL = """using System;
using System.Diagnostics;
using Cudafy;
using Cudafy.Atomics;
using Cudafy.WarpShuffleFunctions;
class K {{
    static void Wait(GThread t) {{ t.SyncThreads(); }}
    static int Deep(int n) {{ return Deep(n + 1) + 1; }} // deep
    [Cudafy] static unsafe void Run(GThread t, int[] a, int[] b) {{
        int[] s = t.AllocateShared<int>("s", 64);
        int x = t.threadIdx.x, i = t.blockIdx.x * t.blockDim.x + x;
        {}
    }}
}}"""


@pytest.fixture
def launch(load_source, monkeypatch):
    monkeypatch.setenv("CS2CU_STEP_LIMIT", "40000")

    def run(body, a=None, b=None, grid=2):
        a = np.arange(64 * grid, dtype=np.int32) if a is None else a
        b = np.zeros(64 * grid, np.int32) if b is None else b
        load_source(KERNEL.format(body), "reference")["Run"][grid, 64](a, b)
        return b

    return run


def line_of(body, mark):
    return next(number for number, line in enumerate(KERNEL.format(body).split("\n"), 1) if mark in line)


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (
            "b[i] = a[i + 1]; // here",
            "E0701",
            "index 128 is out of range for a, whose length is 128, in thread 63 of block 1",
        ),
        ("b[i] = a[i - 1]; // here", "E0701", "index -1 is out of range for a"),
        ("s[i] = 1; // here", "E0701", "index 64 is out of range for s, whose length is 64, in thread 0 of block 1"),
        ("Array.Clear(b, 120 + i, 1); // here", "E0701", "out of range for b"),
        ("fixed (int* p = a)\nb[i] = p[i + 1]; // here", "E0702", "byte 512 of a, which has 512 bytes"),
        ("fixed (int* p = a)\nb[i] = *(int*)((byte*)p + 1); // here", "E0702", "not aligned to 4 bytes"),
        ("int[] none = null;\nb[i] = none[0]; // here", "E0702", "null array"),
        ("b[i] = 7 / (a[i] - 70); // here", "E0703", "division by zero: 7 / 0, in thread 6 of block 1"),
        ("b[i] = (int.MinValue + a[i]) % (a[i] - 1 | 1); // here", "E0703", "division overflows"),
        ("if ((i + 100) * 10000000 < a.Length) // here\nb[(i + 100) * 10000000] = 1;", "E0704", "215 * 10000000"),
        ("if (x < 60) s[x] = 1;\nt.SyncThreads();\nb[i] = s[x]; // here", "E0705", "s[60] is read, but no thread"),
        ("t.atomicAdd(ref s[0], 1); // here", "E0705", "s[0]"),
        ("if (x < 10)\nt.SyncThreads(); // here\nb[i] = 1;", "E0706", "only 10 of the block's 64 threads"),
        ("for (int k = 0; k < x; k++)\nt.SyncThreads(); // here\nb[i] = 1;", "E0706", "thread 0 of block 0"),
        ("for (int k = 0; k < 3; k++)\nwhile (a[i] > 5) { } // here", "E0708", "thread 6 of block 0"),
        ("while (a[i] >= 0) // here\nfor (int k = 0; k < 50; k++) b[i]++;", "E0708", "may never end"),
        ("while (i < a.Length) b[i]++; // here", "E0708", "nothing in it changes its condition"),
        ("for (int k = 9; k > 0;) // here\nk = i == 70 ? (k + 1) / 2 : k - 1;", "E0708", "nothing, in thread 6 of"),
        ("again: // here\nif (a[i] >= 0) goto again;", "E0708", "may never end"),
        ('Debug.Assert(i != 77, "no 77"); // here', "E0709", "no 77, in thread 13 of block 1"),
        ("b[i] = Math.Abs(int.MinValue + a[i]); // here", "E0709", "-2147483648"),
        ('GThread.InsertCode("b[0] = 1;"); // here', "E0710", "InsertCode"),
    ],
)
def test_a_fault_names_its_line_thread_and_values(launch, body, code, words):
    with pytest.raises(KernelFault) as caught:
        launch(body)
    error = caught.value.diagnostics[0]
    assert (error.code, error.line) == (code, line_of(body, "// here"))
    assert words in error.message


def test_endless_recursion_is_stopped(launch):
    with pytest.raises(KernelFault, match=r"recursion may never end|passes the limit") as caught:
        launch("b[i] = Deep(i);")
    assert caught.value.diagnostics[0].line == line_of("", "// deep")


@pytest.mark.parametrize(
    ("body", "cell"),
    [
        ("s[x] = i; // other\nb[i] = s[63 - x]; // here", "s[63]"),
        ("s[x] = i;\nt.SyncThreads();\nb[i] = s[63 - x]; // other\ns[x] = -1; // here", "s[0]"),
        ("b[0] += 1; // here // other", "b[0]"),
        ("b[i / 2] = i; // here // other", "b[0]"),
        ("b[x] = i; // here // other", "b[0]"),
        ("b[i] = i + 1; // other\nt.SyncThreads();\na[i] = b[127 - i]; // here", "b[127]"),
        ("if (i == 0) b[0] = 1; // other\nt.atomicAdd(ref b[0], 1); // here", "b[0]"),
        ("s[x] = 0;\nWait(t);\nt.atomicAdd(ref s[a[i] % 7], 1); // other\nb[i] = s[x]; // here", "s[0]"),
        ("s[x] = 0;\nWait(t);\nt.atomicMax(ref s[0], i); // other\nb[i] = s[0]; // here", "s[0]"),
        ("b[i] = 1; // other\nfixed (int* p = b)\nif (i == 9) ((byte*)p)[2] = 5; // here", "b[0]"),
    ],
)
def test_a_race_names_both_accesses(launch, body, cell):
    with pytest.raises(KernelFault) as caught:
        launch(body)
    error, note = caught.value.diagnostics
    assert (error.code, error.line, note.line) == ("E0707", line_of(body, "// here"), line_of(body, "// other"))
    assert f"data race on {cell}:" in error.message


def test_a_race_is_found_between_blocks_that_run_far_apart(launch):
    with pytest.raises(KernelFault, match="thread 0 of block 599 reads it, and thread 0 of block 0 writes"):
        launch("if (i == 0) b[0] = 1;\nif (i == 599 * 64) b[1] = b[0];", grid=600)


def test_overlapping_arguments_race_with_each_other(launch):
    data = np.arange(129, dtype=np.int32)
    with pytest.raises(KernelFault, match="data race"):
        launch("b[i] = a[i];", data[:-1], data[1:])
    assert launch("b[i] = 5; b[i] += a[i];", data[:-1], data[:-1]).tolist() == [10] * 128


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("b[0] = 1; // here", "W0720"),
        ("s[0] = 5; // here\nb[i] = s[0];", "W0720"),
        ("if (x > 40)\nreturn; // here\nt.SyncThreads();\nb[i] = 1;", "W0721"),
        ("if (x < 40) { t.SyncThreads(); b[i] = 1; }\nelse return; // here", "W0721"),
        ("if (x < 40) // here\n{ t.SyncThreads(); b[i] = 1; }", "W0721"),
        ("if (x < 40) { Wait(t); b[i] = 1; }\nelse b[i] = 2; // here", "W0721"),
        ("for (int k = 0; k < x; k++) // here\n{ t.SyncThreads(); b[i] = 1; }", "W0721"),
    ],
)
def test_what_real_kernels_get_away_with_is_a_warning(launch, body, code):
    with pytest.warns(KernelWarning) as caught:
        assert launch(body).any()
    assert [(w.message.diagnostic.code, w.message.diagnostic.line) for w in caught] == [
        (code, line_of(body, "// here"))
    ]


@pytest.mark.parametrize(
    ("body", "first"),
    [
        (
            "s[x] = a[i]; Wait(t); for (int k = 32; k > 0; k /= 2) { if (x < k) s[x] += s[x + k]; Wait(t); }"
            "if (x == 0) b[t.blockIdx.x] = s[0];",
            2016,
        ),
        ("b[i] = i; t.SyncThreads(); int v = b[i ^ 1]; t.SyncThreads(); b[i] = v;", 1),
        ("if (t.blockIdx.x == 0) { s[x] = x; t.SyncThreads(); b[i] = s[63 - x]; }", 63),
        ("for (int k = 0; k <= t.blockIdx.x; k++) { s[x] = x + k; Wait(t); b[i] = s[63 - x]; Wait(t); }", 63),
        ("int old; do old = b[0]; while (t.atomicCAS(ref b[0], old, old + 2) != old);", 256),
        ("if (a[i] > b[0]) t.atomicMax(ref b[0], a[i]);", 127),
        ("fixed (int* p = b) ((byte*)p)[i] = 1;", 0x01010101),
        ("b[i] = t.SyncThreadsCount(x % 4 == 0) + t.ShuffleDown(x, 3u) + t.Ballot(x == 2);", 23),
    ],
)
def test_correct_kernels_draw_no_report(launch, body, first):
    with warnings.catch_warnings(action="error"):
        assert launch(body)[0] == first
