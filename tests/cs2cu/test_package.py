"""`load_source`, what a module shows of itself, and the notebook's magic."""

import numpy as np
import pytest

import cs2cu
import translator

CSHARP = """using Cudafy;
public class K {
    [Cudafy] public static void Fill(GThread t, int[] a) { a[t.threadIdx.x] = 7; }
    // Has ``` in a comment.
    [Cudafy] public static void Clear(GThread t, int[] a) { a[t.threadIdx.x] = 0; }
}"""
PYTHON = """
    from cs2cu import cuda

    @cuda.jit
    def fill(a):
        a[cuda.grid(1)] = 7

    @cuda.jit("void(int32[:])")
    def clear(a):
        a[cuda.grid(1)] = 0
"""


def test_it_exports_all_that_translator_does():
    assert all(getattr(cs2cu, name) is getattr(translator, name) for name in translator.__all__)


@pytest.mark.parametrize(("text", "language", "name"), [(CSHARP, "csharp", "Fill"), (PYTHON, "python", "fill")])
def test_source_text(text, language, name, backend):
    a = np.zeros(2, np.int32)
    cs2cu.load_source("\ufeff" + text.replace("\n", "\r\n"), language, backend=backend)[name][1, 2](a)
    assert a.tolist() == [7, 7]


def test_a_refusal_names_the_line_of_the_text():
    with pytest.raises(cs2cu.TranslationError, match=r"^<source>:3:"):
        cs2cu.load_source(CSHARP.replace("7", "seven"))
    with pytest.raises(cs2cu.ArgumentError, match="csharp or python, not 'c#'"):
        cs2cu.load_source(CSHARP, "c#")


def test_a_module_holds_what_was_built():
    module = cs2cu.load_source(PYTHON, "python", backend="reference")
    assert "fill" not in module.cuda
    for dtype in (np.float32, np.int8):
        module.fill[1, 1](np.zeros(1, dtype))
    for declaration in ("fill(float* a", "fill_2(signed char* a", "clear(int* a"):
        assert f"__global__ void {declaration}" in module.cuda
    assert "clear" not in module.fill.cuda


def test_a_module_says_why_it_holds_nothing_yet():
    module = cs2cu.load_source("from numba import cuda\n@cuda.jit\ndef f(a): pass", "python", backend="reference")
    assert module.cuda.startswith("// Nothing has been built yet.")


def test_a_kernel_shows_its_own_cuda():
    module = cs2cu.load_source(CSHARP, backend="reference")
    assert "Clear" not in module.Fill.cuda
    assert module.Fill._repr_markdown_().startswith("```cpp\n")
    assert module._repr_markdown_() == f"````cpp\n{module.cuda}````"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    shells = pytest.importorskip("IPython.core.interactiveshell")
    monkeypatch.setenv("CS2CU_BACKEND", "reference")
    monkeypatch.setattr(shells.InteractiveShell, "init_sys_modules", lambda self: None)
    shell = shells.InteractiveShell(ipython_dir=str(tmp_path))
    shell.run_cell("%load_ext cs2cu\nimport numpy as np\na = np.zeros(2, np.int32)").raise_error()
    return shell


def test_the_magic_names_each_kernel(shell):
    shell.run_cell(f"%%cs2cu module --backend reference\n{CSHARP}").raise_error()
    shell.run_cell("Fill[1, 2](a); module.Clear[1, 1](a)").raise_error()
    assert shell.user_ns["a"].tolist() == [0, 7]


def test_the_magic_reports_an_error_on_the_cells_line(shell, capsys):
    assert not shell.run_cell("%%cs2cu\n" + CSHARP.replace("7", "seven")).success
    shown = capsys.readouterr()
    assert "<source>:4:" in shown.err
    assert "Traceback" not in shown.out + shown.err


def test_a_kernel_that_is_defined_under_a_cell_magic(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cell = """%%time
from cs2cu import cuda
@cuda.jit(device=True)
def value(x={0}): return x
helper{0} = value
@cuda.jit
def fill{0}(a): a[{0} - 3] = helper{0}()
"""
    for default in (3, 4):
        shell.run_cell(cell.format(default), store_history=True).raise_error()
    shell.run_cell("%%writefile notes.txt\nfill3\n    it's (\n  ) uneven\n        a\n     b", store_history=True)
    shell.run_cell("fill3[1, 1](a); fill4[1, 1](a)").raise_error()
    assert shell.user_ns["a"].tolist() == [3, 4]


def test_a_refused_kernel_shows_its_line_and_none_of_ours(shell, capsys):
    cell = "%%time\nfrom cs2cu import cuda\n@cuda.jit\ndef fill(a): a[0] = missing"
    shell.run_cell(cell, store_history=True).raise_error()
    assert not shell.run_cell("fill[1, 1](a)").success
    shown = capsys.readouterr().out
    assert "]:4:21: error[E0404]" in shown
    assert "pipeline.py" not in shown


def test_a_kernel_that_is_defined_again_in_a_cell(shell):
    for value in (3, 4):
        cell = f"from cs2cu import cuda\n%pwd\n@cuda.jit\ndef fill(a):\n    a[cuda.grid(1)] = {value}\nfill[1, 2](a)"
        shell.run_cell(cell).raise_error()
        assert shell.user_ns["a"].tolist() == [value, value]
