import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from translator import testing

SOURCE = """using Cudafy;
class K {
    [Cudafy] static void Twice(GThread t, int[] a, int n) {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < n) a[i] *= 2;
        if (n == -12345 * i - 1)
            a[0] = 0;
    }
}"""
CASE = {
    "kernel": "Twice",
    "grid": [1, 1, 1],
    "block": [2, 1, 1],
    "args": [
        {"name": "a", "dtype": "int32", "shape": [2], "values": [3, 4]},
        {"name": "n", "dtype": "int32", "value": 2},
    ],
    "expect": {"a": [6, 8]},
}
PYTHON = """from numba import cuda

@cuda.jit{}
def Twice(a, n):
    i = cuda.grid(1)
    if i < n:
        a[i] *= 2
"""


@pytest.fixture
def verify(cs2cu):
    return lambda *words: cs2cu("verify", *words, "--backend", "cpu")


def with_case(path, case):
    path.with_suffix(".json").write_text(json.dumps(case), encoding="utf-8")
    return path


def test_a_bare_run_says_what_it_used_and_what_it_did_not_reach(verify, source_file):
    path = source_file(SOURCE)
    result = verify(path)
    assert result.exit_code == 0
    assert "verified      Twice" in result.stdout and f"not reached: {path}:7\n" in result.stdout
    assert "1 of 1 kernel verified on cpu, against the reference interpreter." in result.stdout


def test_a_wrong_expectation_shows_the_element_and_a_command_that_repeats_it(verify, cs2cu, source_file):
    path = with_case(source_file(SOURCE, "my kernels.cs"), {**CASE, "expect": {"a": [6, 9]}})
    result = verify(path, "-D", "X")
    assert result.exit_code == 1
    assert "a[1] is 8, but should be 9 (1 of 2 differ)" in result.stderr
    words = shlex.split(result.stdout.partition("repeat: ")[2].partition("\n")[0])
    assert words[3:] == ["--kernel", "Twice", "--backend", "cpu", "--define", "X"]
    assert cs2cu(*words[1:]).stderr == result.stderr


def test_flags_replace_the_case_file_and_the_rest_is_inferred(verify, source_file):
    path = with_case(source_file(SOURCE), CASE)
    np.save(path.with_name("a.npy"), np.arange(300, dtype=np.int32))
    assert verify(path, "--arg", f"a={path.with_name('a.npy')}").exit_code == 0
    result = verify(path, "--grid", "1", "--block", "8", "--arg", "a=1,2,3", "--arg", "n=4")
    assert (result.exit_code, result.stdout.split()[0]) == (1, "failed")
    assert f"{path}:5:20: error[E0701]: index 3 is out of range for a, whose length is 3, in thread 3" in result.stderr
    assert "error[E0750]: n: 1.5 is not a value of int32" in verify(path, "--arg", "n=1.5").stderr
    assert "no parameter or constant 'm'" in verify(path, "--arg", "m=4").stderr
    assert verify(path, "--arg", "4").exit_code == verify(path, "--grid", "1", "--case", "x.json").exit_code == 2


def test_with_no_safe_input_a_starter_file_is_left_that_works_once_edited(verify, source_file):
    path = source_file(SOURCE.replace("i < n", "i <= n"))
    starter = path.with_suffix(".starter.json")
    result = verify(path)
    assert (result.exit_code, result.stdout[:12]) == (1, "not verified")
    document = json.loads(starter.read_text(encoding="utf-8"))
    document["cases"][0]["args"][1]["value"] -= 1
    starter.write_text(json.dumps(document), encoding="utf-8")
    assert verify(path).exit_code == 1
    assert verify(path, "--case", starter).exit_code == 0


def test_json_tells_each_kernel_apart(verify, source_file):
    others = """
        [Cudafy] static void Idle(int[] a) { int x = a[0]; }
        [Cudafy] static void Racy(GThread t, int[] a) { a[0] = t.threadIdx.x; }
        [Cudafy] static void Wrong(int[] a) { a[0] = missing; }
        [Cudafy] static void Pasted(int[] a) { GThread.InsertCode("a[0] = 1;"); }
    }"""
    result = verify(source_file(SOURCE[:-1] + others), "--json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["ok"], document["backend"]) == (1, False, "cpu")
    assert {kernel["name"]: kernel["status"] for kernel in document["kernels"]} == {
        "Twice": "verified",
        "Idle": "not verified",
        "Racy": "failed",
        "Wrong": "refused",
        "Pasted": "not verified",
    }


def test_what_a_kernel_prints_stays_out_of_the_report(source_file, compiled_backend):
    path = source_file(SOURCE.replace("a[i] *= 2;", '{ a[i] *= 2; System.Console.WriteLine("%d", i); }'))
    words = [sys.executable, "-m", "translator", "verify", path, "--json", "--backend", compiled_backend]
    assert json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["ok"]


def test_what_the_interpreter_cannot_run_is_held_to_the_expected_values(verify, source_file):
    source = SOURCE.replace("if (i < n) a[i] *= 2;", 'GThread.InsertCode("{0}[{1}] *= 2;", a, i);')
    assert "only with the expected values" in verify(with_case(source_file(source), CASE)).stdout
    assert verify(with_case(source_file(source), {**CASE, "expect": {"a": [6, 9]}})).exit_code == 1


def test_a_case_for_no_kernel_is_an_error(verify, source_file):
    result = verify(with_case(source_file(SOURCE), {**CASE, "kernel": "Thrice"}))
    assert result.exit_code == 1 and "Thrice: there is no such kernel; choose from Twice" in result.stderr


def test_a_case_file_that_selects_nothing_or_cannot_be_read_says_so(verify, source_file):
    path = with_case(source_file(SOURCE[:-1] + "[Cudafy] static void Other(int[] a) { a[0]++; } }"), CASE)
    result = verify(path, "--case", path.with_suffix(".json"), "--kernel", "Other")
    assert result.exit_code == 1 and "no case is for Other" in result.stderr
    assert "rename it if it is not one" in verify(with_case(path, {"theme": "dark"})).stderr
    result = verify(path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["diagnostics"][0]["code"]) == (1, "E0750")


def test_a_missing_guard_passes_only_on_a_launch_that_the_user_fixes(verify, source_file):
    path = source_file(SOURCE.partition("if (i < n)")[0] + "a[i] *= n; } }")
    result = verify(path)
    assert result.exit_code == 1 and f"{path}:5:9: error[E0701]" in result.stderr
    assert verify(path, "--grid", "3").exit_code == 0


def test_a_python_division_by_zero_is_a_warning_since_it_has_a_result(verify, source_file):
    source = PYTHON.format('("void(int32[:], int64)")').replace("*= 2", "//= i")
    result = verify(source_file(source, "k.py"))
    assert result.exit_code == 0 and ":7:9: warning[W0723]: division of" in result.stderr


def test_a_case_beside_a_source_finds_its_kernel_among_namesakes(verify, source_file):
    first = with_case(source_file(SOURCE), CASE)
    others = [
        source_file(SOURCE.replace("class K", "class L")),
        with_case(source_file(PYTHON.format(""), "k.py"), CASE),
    ]
    result = verify(first, *others)
    assert (result.exit_code, result.stdout.count("1 input from")) == (0, 2)


def test_python_kernels_take_their_types_from_a_signature_or_a_case(verify, source_file):
    assert verify(source_file(PYTHON.format('("void(float32[:], int64)")'), "k.py")).exit_code == 0
    untyped = source_file(PYTHON.format(""), "k.py")
    assert verify(untyped).stdout.startswith("refused")
    assert verify(with_case(untyped, CASE)).exit_code == 0


@pytest.mark.dotnet
def test_dotnet_may_be_the_reference(verify, source_file):
    result = verify(source_file(SOURCE), "--reference", "dotnet")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "1 of 1 kernel verified on cpu, against .NET.")


def test_the_assertions_raise_with_the_reason(source_file):
    with pytest.raises(AssertionError, match="index -1 is out of range for a"):
        testing.assert_verified(source_file(SOURCE.replace("a[i]", "a[i - 1]")), backend="cpu")
    path = source_file(SOURCE)
    with pytest.raises(AssertionError, match="is missing"):
        testing.assert_golden(path)
    testing.assert_golden(path, update=True)
    testing.assert_golden(path)
    path.write_text(SOURCE.replace("*= 2", "*= 3"), encoding="utf-8")
    with pytest.raises(AssertionError, match=r"\n\+.*3"):
        testing.assert_golden(path)
