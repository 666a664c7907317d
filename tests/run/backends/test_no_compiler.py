"""With no C++ compiler, kernels run on the interpreter, and `verify` says what it could not do."""

import sys
from pathlib import Path

import numpy as np
import pytest

import translator
from translator import BackendError
from translator.run import loading
from translator.run.backends.cpu.compiler import find_compiler
from translator.run.backends.gpu import device

SAMPLE = Path(__file__).parents[3] / "samples" / "vector_add.cs"
RACE = "class K { [Cudafy.Cudafy] static void Race(Cudafy.GThread t, int[] o) { o[0] = t.threadIdx.x; } }"


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setitem(sys.modules, "ziglang", None)
    monkeypatch.setattr(device, "why_no_gpu_backend", lambda: "there is no GPU")
    loading._note_once.cache_clear()


def test_a_missing_compiler_is_one_line():
    with pytest.raises(BackendError, match=r"^the cpu back end needs a C\+\+ compiler: install g\+\+[^\n]*\[cpu\]\"$"):
        translator.load(SAMPLE, backend="cpu")


def test_auto_is_the_reference_and_says_so_once(caplog):
    translator.load(SAMPLE)
    module, sums = translator.load(SAMPLE), np.zeros(2, np.float32)
    module.Add[1, 2](np.float32([1, 2]), np.float32([10, 20]), sums)
    assert (module.backend, sums.tolist()) == ("reference", [11, 22])
    [note] = caplog.messages
    assert note.startswith("note: running on the reference interpreter") and "needs a C++ compiler" in note


def test_auto_does_not_hide_a_wrong_cxx(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(BackendError, match="no-such-compiler, which CXX names"):
        translator.load(SAMPLE)


def test_verify_finds_bugs_and_verifies_nothing(cs2cu, source_file):
    result = cs2cu("verify", SAMPLE, source_file(RACE))
    assert result.exit_code == 1
    assert "failed        Race: " in result.stdout
    assert "not verified  Add: the interpreter found no fault, but the CUDA could not be run" in result.stdout
    assert 'pip install ".[cpu]"' in result.stderr


def test_the_extra_supplies_a_compiler(monkeypatch, tmp_path):
    (tmp_path / "ziglang").mkdir()
    (tmp_path / "ziglang" / "__init__.py").touch()
    monkeypatch.delitem(sys.modules, "ziglang")
    monkeypatch.syspath_prepend(tmp_path)
    program, mode, *_ = find_compiler()
    assert (Path(program).with_suffix(""), mode) == (tmp_path / "ziglang" / "zig", "cc")
