"""`cs2cu capture` takes over its process, so each run has one of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import sys
import numpy as np
from numba import cuda, float32

def make(step):
    @cuda.jit
    def shift(a, b, scale):
        i = cuda.grid(1)
        if i < b.size:
            b[i] = float32(a[i] * scale + step)
    return shift

a = cuda.to_device(np.arange(int(sys.argv[1]), dtype=np.float32))
for step in (1, 1, 2):
    make(step).forall(a.size)(a, a, 2.0)
print(a[1], sys.argv[2:])
"""


@pytest.fixture
def capture(tmp_path):
    def run(text, *words, backend="reference", flags=(), **variables):
        (tmp_path / "program.py").write_text(text)
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | variables
        command = [sys.executable, "-m", "translator", "capture", "--backend", backend, *flags, "program.py", *words]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_it_keeps_each_distinct_kernel_with_a_case(capture, tmp_path, backend):
    done = capture(PROGRAM, "4", "--help", backend=backend, flags=["--verify"])
    assert (done.returncode, done.stdout) == (0, "16.0 ['--help']\n")
    assert done.stderr.count("no fault found") == done.stderr.count("'a' and 'b' shared memory") == 2
    folder = tmp_path / "captured"
    assert sorted(path.name for path in folder.glob("*.cu")) == ["shift.cu", "shift_2.cu"]
    assert "step = 2;" in (folder / "shift_2.cu").read_text()
    [case] = json.loads((folder / "shift.json").read_text())["cases"]
    assert (case["grid"], case["block"]) == ([1, 1, 1], [256, 1, 1])
    assert case["args"][2] == {"name": "scale", "dtype": "float64", "value": 2.0}


@pytest.mark.parametrize("size", ["4", "300000"])
def test_a_case_is_bounded_and_verify_reads_it(capture, tmp_path, cs2cu, size):
    text = PROGRAM.replace("+ step", "+ 1j.imag").replace("(1, 1, 2)", "(1,)")
    assert capture(text, size).returncode == 0
    assert sum(path.stat().st_size for path in (tmp_path / "captured").iterdir()) < 1 << 20
    checked = cs2cu("verify", tmp_path / "program.py", "--case", tmp_path / "captured/shift.json", "--backend", "cpu")
    assert "1 of 1 kernel verified" in checked.stdout


def test_verify_sees_a_race_between_arguments_that_overlap(capture, tmp_path):
    done = capture(PROGRAM.replace("(a, a, 2.0)", "(a[1:], a[:-1], 2.0)"), "8", backend="cpu", flags=["--verify"])
    assert done.returncode == 1
    assert "program.py:11:" in done.stderr
    assert "race" in done.stderr
    assert not (tmp_path / "captured").exists()


def test_it_replaces_only_its_own_files(capture, tmp_path):
    assert [capture(PROGRAM, size).returncode for size in ("4", "5")] == [0, 0]
    case = tmp_path / "captured/shift.json"
    case.write_text(edited := case.read_text().replace("Captured by cs2cu", "Mine"))
    done = capture(PROGRAM, "6")
    assert done.returncode == 1
    assert "did not write" in done.stderr
    assert case.read_text() == edited


def test_a_launch_that_no_case_could_repeat_gets_none(capture, tmp_path):
    done = capture(PROGRAM.replace("* scale", "* scale[1]").replace("2.0)", "(1, 2.0))"), "4")
    assert "shift.cu; a case file cannot give the type of 'scale'" in done.stderr
    assert {path.suffix for path in (tmp_path / "captured").iterdir()} == {".cu"}


def test_functions_that_exec_makes(capture):
    text = """
import ast, numpy as np
from numba import cuda
out = np.zeros(2)
exec("def fill(a):\\n    a[0] = 3")
cuda.jit(fill)[1, 1](out)
exec(compile(ast.parse("def fill(a):\\n    a[1] = 4"), __file__, "exec"))
cuda.jit(fill)[1, 1](out)
print(out)
"""
    assert capture(text).stdout == "[3. 4.]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROGRAM + "1 / 0", "ZeroDivisionError"),
        (PROGRAM + "sys.exit('enough')", "enough"),
        (PROGRAM.replace("+ step", "+ stop"), "the name 'stop' is not defined"),
        ("print('nothing')", "launched no kernel"),
    ],
)
def test_a_failure_writes_nothing(capture, tmp_path, text, message):
    done = capture(text, "4")
    assert done.returncode == 1
    assert message in done.stderr
    assert "runpy" not in done.stderr
    assert not (tmp_path / "captured").exists()


def test_a_second_run_finds_its_kernels_in_the_cache(capture, tmp_path, compiled_backend):
    def run():
        text = PROGRAM.replace("(1, 1, 2)", "(1,)")
        assert capture(text, "4", backend=compiled_backend, CS2CU_CACHE_DIR=str(tmp_path / "cache")).returncode == 0
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache" / compiled_backend).iterdir()}

    first = run()
    assert first
    assert run() == first


COOPERATIVE = """
import numpy as np
from numba import cuda
from numba.cuda.cg import this_grid
from numba.cuda.fp16 import hadd

@cuda.jit
def swap(a):
    kept = cuda.shared.array(0, a.dtype)
    kept[0] = a[1 - cuda.grid(1)]
    this_grid().sync()
    a[cuda.grid(1)] = hadd(kept[0], 1)

swap[2, 1, 0, 2](a := np.array([1, 2], np.float16))
print(a)
"""


def test_a_case_keeps_the_shared_bytes(capture, tmp_path):
    done = capture(COOPERATIVE, flags=["--verify"])
    assert (done.stdout, done.stderr.count("no fault found")) == ("[3. 2.]\n", 1)
    assert json.loads((tmp_path / "captured/swap.json").read_text())["cases"][0]["shared_bytes"] == 2


def test_the_types_under_numba_cuda_are_there_and_other_modules_are_refused(capture):
    text = PROGRAM.replace(
        "from numba import cuda, float32", "from numba import cuda\nfrom numba.cuda.types import float32"
    )
    done = capture(text + "import numba.cuda.compiler", "4")
    assert done.stdout == "16.0 []\n"
    assert "has no module 'numba.cuda.compiler'" in done.stderr


NAMED = """
import numpy as np
from numba import cuda

SCALE = cuda.to_device(np.arange(2.0))

@cuda.jit
def shift(out):
    out[cuda.grid(1)] = SCALE[1 - cuda.grid(1)]

shift[1, 2](SCALE)
"""


def test_verify_sees_a_race_with_an_array_that_the_kernel_names(capture):
    assert "data race" in capture(NAMED, flags=["--verify"]).stderr


def test_a_recompiled_kernel_is_kept_apart_and_our_own_is_left_out(capture, tmp_path):
    text = "import numpy as np\nfrom numba import cuda\nN = 1\n@cuda.jit\ndef k(out): out[0] = N\n"
    text += "k[1, 1](np.zeros(1))\nN = 2\nk.recompile()\n"
    text += "k[1, 2](np.zeros(1))\ncuda.reduce(lambda a, b: a + b)(np.ones(2))"
    assert capture(text).returncode == 0
    folder = tmp_path / "captured"
    assert sorted(path.stem for path in folder.glob("*.cu")) == ["k", "k_2"]
    for stem, number in (("k", 1), ("k_2", 2)):
        [case] = json.loads((folder / f"{stem}.json").read_text())["cases"]
        assert (case["block"][0], f"N = {number};" in (folder / f"{stem}.cu").read_text()) == (number, True)
