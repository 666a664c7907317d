"""translate, check, run and golden, as a user types them."""

import json
from pathlib import Path

import numpy as np
import pytest

import translator
from translator import pipeline
from translator.run.backends.gpu.device import why_no_gpu

GOOD = """using Cudafy;
public class Good {
    // Größe
    [Cudafy] public static void Scale(GThread t, float[] a, float by, float[] b) {
#if TWICE
        by *= 2;
#endif
        b[t.threadIdx.x] = a[t.threadIdx.x] * by;
    }
}
"""
BAD = "using Cudafy;\npublic class Bad { [Cudafy] public static void Oops(int[] a) { a[0] = missing; } }\n"
OTHER = """using Cudafy;
public struct Pair { public int A; public float[] B; }
public class Other {
    [Cudafy] public static int[] Table = new int[2];
    [Cudafy] public static void Scale(int[,] grid, Pair pair, char letter) { grid[1, 0] = pair.B[0] > 0 ? Table[1] : letter; pair.B[1] = pair.A; }
}
"""  # noqa: E501
RUN = ("run", "good.cs", "--grid", "1", "--block", "2", "--backend", "reference")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("good.cs", GOOD), ("bad.cs", BAD), ("other.cs", OTHER)):
        Path(name).write_text(text, encoding="utf-8")


def test_help_lists_every_command(cs2cu):
    result = cs2cu("--help")
    assert result.exit_code == 0
    assert all(f"  {name} " in result.stdout for name in ("translate", "check", "run", "golden", "verify"))


@pytest.mark.parametrize(
    "words",
    [
        ("translate",),
        ("transmute",),
        ("translate", "good.cs", "--emit", "elf"),
        ("translate", "good.cs", "--arch", "sm_90"),
        ("translate", "good.cs", "-D", "N=1"),
        ("run", "good.cs", "--grid", "many", "--block", "1"),
        ("run", "good.cs", "--grid", "1", "--block", "1", "--bakend", "cpu"),
    ],
)
def test_wrong_usage(cs2cu, words):
    assert cs2cu(*words).exit_code == 2


def test_translate_writes_the_same_bytes_everywhere(cs2cu):
    expected = translator.translate("good.cs", optimize=True, defines=["TWICE"]).cuda.encode()
    assert "Größe".encode() in expected
    assert b"by *= 2" in expected
    assert cs2cu("translate", "good.cs", "-O", "-DTWICE").stdout_bytes == expected
    assert cs2cu("translate", "good.cs", "-O", "-D", "OTHER;TWICE", "-o", "new/out.cu").exit_code == 0
    assert Path("new/out.cu").read_bytes() == expected


@pytest.mark.parametrize(
    ("flags", "mark"),
    [
        (["--emit", "ir"], b"Scale"),
        (["--line-directives"], b"#line 8"),
        (["--strict-float"], b"__fmul_rn"),
        pytest.param(["--emit", "ptx", "--arch", "sm_80"], b".target sm_80", marks=pytest.mark.nvrtc),
        pytest.param(["--emit", "cubin"], b"\x7fELF", marks=pytest.mark.nvrtc),
    ],
)
def test_translate_flags(cs2cu, flags, mark):
    assert mark in cs2cu("translate", "good.cs", *flags).stdout_bytes


def test_translate_into_a_folder(cs2cu):
    result = cs2cu("translate", "good.cs", "other.cs", "-o", "out")
    assert "note[N0052]" in result.stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["Good.cu", "Other.cu"]
    assert "Good_Scale(" in Path("out/Good.cu").read_text(encoding="utf-8")
    assert "Table" not in Path("out/Good.cu").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", ["bad.cs", "absent.cs", "."])
def test_a_failed_run_leaves_the_output(cs2cu, path):
    Path("out.cu").write_bytes(b"kept")
    result = cs2cu("translate", path, "-o", "out.cu")
    assert (result.exit_code, result.stdout, Path("out.cu").read_bytes()) == (1, "", b"kept")
    assert "absent.cs:1:1: error[" in result.stderr or "bad.cs:2:71: error[" in result.stderr


def test_no_source_is_overwritten(cs2cu):
    Path("dummy.cs").write_text("class D { [Cudafy.CudafyDummy] static void dummy() { } }", encoding="utf-8")
    Path("dummy.cu").write_bytes(b"// mine")
    for words in (("good.cs", "-o", "good.cs"), ("good.cs", "-o", "other.cs"), ("dummy.cs", "-o", "dummy.cu")):
        assert "is the name of a source file" in cs2cu("translate", *words).stderr
    assert cs2cu("golden", "dummy.cs", "--update").exit_code == 1
    assert (Path("good.cs").read_text(encoding="utf-8"), Path("dummy.cu").read_bytes()) == (GOOD, b"// mine")


def test_an_unwritable_output_is_one_line(cs2cu):
    result = cs2cu("translate", "good.cs", "-o", "good.cs/out.cu")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)


def test_a_crash_has_no_traceback(cs2cu, monkeypatch):
    monkeypatch.setattr(pipeline, "unique_names", None)
    result = cs2cu("translate", "good.cs")
    assert result.exit_code == 1
    assert result.stderr.startswith("error: internal error, a bug in cs2cu")
    assert "Traceback" not in result.stderr


def test_check_table(cs2cu):
    assert cs2cu("check", "good.cs").exit_code == 0
    result = cs2cu("check", "bad.cs", "good.cs")
    _, oops, scale, _, total = result.stdout.splitlines()
    assert result.exit_code == 1
    assert oops.split()[:4] == ["Oops", "Bad", "bad.cs:2", "refused:"]
    assert scale.split() == ["Scale", "Good", "good.cs:4", "translates"]
    assert total == "1 of 2 kernels translate."


def test_check_json(cs2cu):
    result = cs2cu("check", "bad.cs", "good.cs", "absent.cs", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (1, False)
    assert [(kernel["name"], kernel["translates"]) for kernel in report["kernels"]] == [
        ("Oops", False),
        ("Scale", True),
    ]
    assert report["kernels"][0]["diagnostics"][0].items() >= {"file": "bad.cs", "line": 2, "column": 71}.items()
    assert [problem["file"] for problem in report["diagnostics"]] == ["absent.cs"]


@pytest.mark.parametrize(
    "arguments", [("1,2", "-1.5", "zeros:2"), ("b=ones:2", "[1, 2]", "by=-15e-1"), ("a.npy", "-1.5", "random:2")]
)
def test_run_prints_what_is_written(cs2cu, arguments):
    np.save("a.npy", np.float32([1, 2]))
    assert cs2cu(*RUN, *arguments).stdout == "b = [-1.5, -3. ]\n"


def test_run_with_structs_and_constants(cs2cu):
    launch = ("run", ".", "--kernel", "Other.Scale", "--grid", "1,1", "--block", "1", "--backend", "cpu")
    result = cs2cu(*launch, "zeros:2,1", '{"A": 4, "B": [1, 0]}', "x", "--constant", "Table=7,8")
    assert result.stdout == "grid = [[0],\n        [8]]\npair.A = 4\npair.B = [1., 4.]\n"


def test_run_a_python_kernel_with_no_signature(cs2cu):
    Path("k.py").write_text("from numba import cuda\n@cuda.jit\ndef k(a, by):\n    a[0] *= by\n", encoding="utf-8")
    assert cs2cu("run", "k.py", *RUN[2:], "--block", "1", "1.5,2", "3").stdout == "a = [4.5, 2. ]\n"


def test_run_saves_and_keeps_its_inputs(cs2cu):
    np.save("b.npy", np.float32([0, 0]))
    for output in ("results", "all.npz", "one.npy"):
        assert cs2cu(*RUN, "1,2", "2", "b.npy", "-o", output).exit_code == 0
    with np.load("all.npz") as archive:
        assert np.load("results/b.npy").tolist() == archive["b"].tolist() == np.load("one.npy").tolist() == [2, 4]
    assert "b.npy is an input" in cs2cu(*RUN, "1,2", "2", "b.npy", "-o", ".").stderr
    assert np.load("b.npy").tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("1,2", "2"), "'b' is missing"),
        (("1,2", "2", "1,2", "4"), "too many arguments"),
        (("c=1",), "'c' is not one of its parameters"),
        (("1,2", "two", "1,2"), 'by: "two" is not a value of float32'),
        (("absent.npy", "2", "1,2"), "a: cannot read absent.npy"),
        (("doubles.npy", "2", "1,2"), "'a' must be an array of float32, not of float64"),
        (("1,2", "2", "1,2", "--block", "4096"), "block.x is 4096"),
    ],
)
def test_run_refuses_in_one_line(cs2cu, arguments, message):
    np.save("doubles.npy", np.zeros(2))
    result = cs2cu(*RUN, *arguments)
    [line] = result.stderr.splitlines()
    assert result.exit_code == 1
    assert message in line


def test_no_gpu_is_one_line(cs2cu):
    if not why_no_gpu():
        pytest.skip("this machine has a GPU")
    result = cs2cu(*RUN, "--backend", "gpu", "1,2", "2", "1,2")
    assert (result.exit_code, result.stderr) == (1, f"error: {why_no_gpu()}\n")
    assert translator.load("good.cs").backend == "cpu"


def test_golden(cs2cu):
    kept = Path("good.cu")
    assert (cs2cu("golden", "good.cs").exit_code, kept.exists()) == (1, False)
    assert cs2cu("golden", "good.cs", "--update").stdout.split() == ["updated", "good.cu"]
    kept.write_bytes(b"\xef\xbb\xbf" + kept.read_bytes().replace(b"\n", b"\r\n"))
    assert cs2cu("golden", "good.cs").exit_code == 0
    result = cs2cu("golden", "good.cs", "-DTWICE")
    assert result.exit_code == 1
    assert "\n+    by *= 2" in result.stdout


def test_golden_goes_on_past_host_code_and_refusals(cs2cu):
    Path("host.cs").write_text("class Host { }", encoding="utf-8")
    result = cs2cu("golden", ".", "--update")
    assert (result.exit_code, result.stdout.split()) == (1, ["updated", "good.cu", "updated", "other.cu"])
    assert "bad.cs:2" in result.stderr
