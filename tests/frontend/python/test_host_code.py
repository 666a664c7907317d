"""What is read from the code around the kernels, and what is passed over."""

import numpy as np
import pytest

import translator
from tests.frontend.python.support import IMPORTS, errors_of, kernel_source, outputs

BODY = "(out):\n    out[0] = 1\n"


@pytest.mark.parametrize(
    ("imports", "decorator"),
    [
        ("import numba", "numba.cuda.jit"),
        ("import numba.cuda", "numba.cuda.jit()"),
        ("import numba.cuda as gpu", "gpu.jit(opt=False, max_registers=unknown())"),
        ("import os, numba as nb", "nb.cuda.jit(nb.void(nb.f8[::1]))"),
        ("from numba.cuda import (\n  grid,  # and\n  jit as kernel,\n)", "kernel"),
        ("from numba import *", "cuda.jit((float64[:],))"),
        ("from numba_cuda_mlir import cuda", "cuda.jit('(f8[:],)')"),
        ("from numba import cuda, types as t", "cuda.jit(t.void(t.Array(t.double, 1, 'C')))"),
        ("try: from numba_cuda_mlir import cuda\nexcept ImportError: from numba import cuda", "cuda.jit"),
        ("try:\n    from numba import cuda\nexcept ImportError:\n    cuda = None", "cuda.jit"),
        ("from numba import cuda; SIGNATURE = 'void(float64[:])'; fast = cuda.jit(SIGNATURE)", "fast"),
        ("from numba import cuda", "timed(unit='ms')\n@cuda.jit"),
    ],
)
def test_spellings_of_the_decorator(load_source, imports, decorator):
    assert outputs(load_source(f"{imports}\n@{decorator}\ndef k{BODY}", "reference", "kernels.py")) == [1]


def test_jit_as_a_call(load_source):
    source = f"{IMPORTS}def one():\n  return 1\non_device = cuda.jit(device=True)(one)\n"
    source += "def plain(out):\n  out[0] = on_device()\nk = cuda.jit(plain)\n"
    assert outputs(load_source(source, "reference", "kernels.py")) == [1]


def test_a_no_break_space_in_the_import_is_named(translate_source):
    errors = errors_of(translate_source, f"from\xa0numba import cuda\n@cuda.jit\ndef k{BODY}")
    assert [(error.line, error.column) for error in errors if "no-break space" in error.message] == [(1, 5)]


def test_another_librarys_jit_makes_no_kernel(translate_source):
    [error] = errors_of(translate_source, f"from cupyx import jit\n@jit.rawkernel()\ndef k{BODY}")
    assert error.message == "no kernels found"


@pytest.mark.parametrize(
    "host",
    [
        "print 'two', `x`, 0777L, ur'\\d'\nexec 'code'\ntry: pass\nexcept IOError, e: raise E, 'm'",
        'text = f"{d["k"]:{"}"}>{w}} {{ {x!r} {\'#\'}" + t"{a[\'"\']}" + rf\'\\{x}\'',
        "type Pair[T] = tuple[T, T]\ndef first[T](x: T = lambda: 0): ...\nasync def f():\n  async with a as b: await b",
        "match command:\n    case [x, *_] if x: pass\n    case {'k': Point(y=0)}: N2 = 3",
        '"""\n@cuda.jit\ndef hidden(a): ((\n"""\n# @cuda.jit (\nraise SystemExit(open("/missing").read())',
        "x = [i for i in range(3)]; y = \\\n  {N: N for N in x}\ndef f(N):\n\tN += 1\nclass C:\n    N = 9",
    ],
)
def test_host_code_of_any_version_is_passed_over(load_source, host):
    assert outputs(load_source(kernel_source("out[0] = N", before=f"N = 5\n{host}"), "reference", "kernels.py")) == [5]


def test_kernels_inside_functions_and_classes(load_source):
    source = """
N = 1
def make():
    from numba import cuda
    N = 2
    class Tools:
        N = 3
        if True:
            @staticmethod
            @cuda.jit
            def k(out):
                out[0] = N + later(N)
    @cuda.jit
    def later(x):
        return 10 * x
"""
    assert outputs(load_source(source, "reference", "kernels.py")) == [22]


def test_a_function_that_is_only_called_is_no_kernel(translate_source):
    source = kernel_source("clear(out)", before="@cuda.jit\ndef clear(a):\n    a[0] = 0")
    assert translate_source(source, "kernels.py").kernels == ["k"]


def test_the_last_of_two_kernels_stands(translate_source):
    translation = translate_source(kernel_source("out[0] = 1") + kernel_source("out[0] = 2"), "kernels.py")
    assert "out[0] = 2.0;" in translation.cuda
    assert [diagnostic.code for diagnostic in translation.diagnostics] == ["W0411"]


@pytest.mark.parametrize(
    ("before", "expression", "value"),
    [
        ("A, (B, C) = 1, (2, 3)\nN: int = -7 // B + A", "N", -3),
        ("N = M = 2 ** 70 // 2 ** 68", "N + M", 8),
        ("N = 4\nif again():\n    N = 4", "N", 4),
        ("from math import pi, sqrt as root\nN = root(4) * pi if pi > 3 else 0", "N", 6.283185307179586),
        ("N = float32(0.1)", "N * N", 0.010000000707805157),
        ("N = np.float32(2) * 0.1", "N", 0.20000000298023224),
        ("class Shape:\n    N = (3, 4)\nN = len(Shape.N) * max(Shape.N)", "N", 8),
        ("W = np.array([1, 2, 1], dtype=float32)\nT = (W / W.sum()).astype(np.float64)", "T[-2]", 0.5),
        ("T = np.arange(6).reshape(2, 3)\nprint(T, T[0].sum())\nv = T[1, 1]\nv += 1", "T[1][0]", 3),
        ("N = np.finfo(np.float32).eps", "N", 2**-23),
        ("from math import *", "pow(2, 3) / floor(e)", 4),
        ("a = cuda.to_device(np.zeros((3, 2)))\nN = len(a)", "N", 3),
    ],
)
def test_constants(load_source, before, expression, value):
    module = load_source(kernel_source(f"out[0] = {expression}", before=before), "reference", "kernels.py")
    assert outputs(module) == [value]


def test_updating_a_copy_of_an_element_leaves_a_table_constant(load_source):
    source = kernel_source("x = T[0]\nx += 1\nout[0] = x", before="T = np.array([2.0])")
    assert outputs(load_source(source, "reference", "kernels.py")) == [3]


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ("N = 1\nN = 2", "assigned again on line 5"),
        ("N = 1\nM = N\nN += 1", "assigned again on line 6"),
        ("N = 1\nif x: N += 1", "assigned again on line 5"),
        ("if x: N = 1\nN += 1", "assigned again on line 5"),
        ("N = 1\nN += f()", "'f' is not defined"),
        ("M = np.ones(2)\nN = M\nN *= 2", "changed on line 6"),
        ("N = 1\nN = 1.0", "assigned again on line 5"),
        ("N = 1\nif x: y, N = f()", "assigned again on line 5"),
        ("N = 1\ndef f():\n  global N\n  N = 3", "assigned again on line 7"),
        ("N = 1\nfor N in range(3): pass", "assigned again on line 5"),
        ("N = 1\nwith f() as (a, N): pass", "assigned again on line 5"),
        ("N = 1\nprint(N := 2)", "assigned again on line 5"),
        ("N = 1\nmatch x:\n  case [N]: pass", "assigned again on line 6"),
        ("M = 1\nM = 2\nN = M + 1", "assigned again on line 5"),
        ("N = int(input())", "on line 4, we would have to run input"),
        ("import sys\nN = 1 if sys.argv else 2", "we do not know the value of sys.argv"),
        ("N = np.random.rand(3)", "we would have to run numpy.random.rand"),
        ("N = N + 1", "in terms of itself"),
        ("N = 1 // 0", "ZeroDivisionError"),
        ("N = 9 ** 9 ** 9", "too large"),
        ("N = np.ones((10**6, 10**6))", "more than 1048576 elements"),
        ("N = np.zeros(3)\nN[1] = 2", "changed on line 5"),
        ("N = np.zeros(3)\nN.fill(2)", "changed on line 5"),
        ("N = np.zeros(3)\nnp.random.shuffle(N)", "changed on line 5"),
        ("N = np.zeros(3)\nnp.add(a, b, out=N)", "changed on line 5"),
        ("N = np.zeros(3)\npart = N[1:]\npart += 1", "changed on line 6"),
        ("N = np.zeros(3)\ndef fill(a, t):\n  t[0] = 1\nfill(1, N)", "changed on line 6"),
        ("N = np.ones(3)\n@cuda.jit('f8[:],')\ndef fill(t):\n  t[0] = 2\nfill[1, (1, 1)](N)", "changed on line 7"),
        ("N = np.ones(3)\nresult.copy_to_host(N)", "changed on line 5"),
        ("N = np.ones(3)\nclass C:\n  def fill(self, t): t[0] = 2\nC().fill(N)", "changed on line 6"),
        ("N = np.ones(3)\n(N[0], N[1]) = 2, 3", "changed on line 5"),
        ("N = M = np.ones(3)\nM[0] = 2", "changed on line 5"),
        ("N = np.ones(3)\nA, B = np.asarray(N), 1\nA[0] = 2", "changed on line 6"),
        ("N = np.ones(3)\nfor table in (N, M): table[0] = 2", "changed on line 5"),
        ("N = np.ones((3, 3))\nfor i, row in enumerate(N): row[0] = i", "changed on line 5"),
        ("N = np.zeros(3)\nnp.add(a, b, N)", "changed on line 5"),
        ("N = np.zeros(3)\nelsewhere.load_into(N)", "changed on line 5"),
        ("L = [1, 2]\ndel L[0]\nN = np.array(L)", "changed on line 5"),
        ("L = [1]\nL.append(2)\nN = np.array(L)", "changed on line 5"),
        ("class C:\n  M = 1\nC.M = 2\nN = C.M", "set on line 6"),
    ],
)
def test_what_is_not_constant_is_refused(translate_source, before, reason):
    [error] = errors_of(translate_source, kernel_source("x = N", before=before))
    assert (error.code, error.span.text) == ("E0405", "N")
    assert reason in error.message


def test_a_constant_may_be_refined_right_after_its_assignment(load_source):
    before = "T = np.array([1, 2], np.float32)\nT /= np.float64(3)\nT = T * 2\nN = 3\nN += 1\nM = N * 2"
    module = load_source(kernel_source("out[:] = T[0], N, M", before=before), "reference", "kernels.py")
    assert outputs(module, 3) == [np.float32(2 / 3), 4, 8]


def test_a_table_may_come_from_a_comprehension(load_source):
    before = """
        i = 10
        TEN = i
        GRID = np.array([[i * TEN + j for j in range(i + 2, i + 4)] for i in range(3)])
        STEPS = tuple((x, y) for x, _ in ((-1, 0), (0, 0)) for y in (0, 1) if x or y)
    """
    source = kernel_source("out[:] = GRID[2, 1], len(STEPS), STEPS[2][1], i", before=before)
    assert outputs(load_source(source, "reference", "kernels.py"), 4) == [25, 3, 1, 10]


def test_host_code_may_read_a_table(load_source):
    before = """
        T = np.array([2.0, 3.0])
        expected = scipy.convolve(image, T)
        expected[T[0]] = 0
        scaled = T * 2
        scaled[0] = 0
        for i, weight in enumerate(T):
            weight *= i
        first = T[0]
        first += 1
        copy = T.copy()
        copy[0] = 0
    """
    assert outputs(load_source(kernel_source("out[0] = T[1]", before=before), "reference", "kernels.py")) == [3]


def test_a_factorys_parameter_is_not_constant(translate_source):
    source = f"{IMPORTS}def make(n=3):\n  @cuda.jit('void(f8[:])')\n  def k(out):\n    out[0] = n\n"
    assert "a parameter of 'make'" in errors_of(translate_source, source)[0].message


def test_modules_beside_the_file_are_read_and_not_run(tmp_path):
    (tmp_path / "pack").mkdir()
    files = {
        "pack/__init__.py": "",
        "pack/sizes.py": "N = 4\nopen('ran', 'w')",
        "pack/tools.py": f"{IMPORTS}from .sizes import *\n@cuda.jit(device=True)\ndef scale(x):\n    return x * N",
        "pack/main.py": kernel_source(
            "out[0] = scale(sizes.N)", before="from pack.tools import scale\nfrom . import sizes"
        ),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert outputs(translator.load(tmp_path / "pack/main.py", backend="reference")) == [16]
    assert not list(tmp_path.rglob("ran"))


def test_a_later_star_import_may_change_a_constant(tmp_path):
    (tmp_path / "sizes.py").write_text("N = 4", encoding="utf-8")
    (tmp_path / "main.py").write_text(kernel_source("x = N", before="N = 1\nfrom sizes import *"), encoding="utf-8")
    with pytest.raises(translator.TranslationError, match="imported again on line 5"):
        translator.translate(tmp_path / "main.py")


def test_a_decorator_that_runs_before_jit_is_refused(translate_source):
    [error] = errors_of(translate_source, f"{IMPORTS}@cuda.jit\n@rewrite\ndef k{BODY}")
    assert (error.code, error.span.text) == ("E0403", "@rewrite")


SAVED = kernel_source("größe = 2  # Maß\nif größe:\n    out[0] = größe")


@pytest.mark.parametrize(
    "data",
    [
        SAVED.encode("utf-8-sig"),
        SAVED.replace("\n", "\r\n").encode(),
        SAVED.replace("\n", "\r").encode(),
        SAVED.replace("    ", "\t").rstrip().encode(),
        f"#!/usr/bin/env python\n# -*- coding: cp1252 -*-\n{SAVED}".encode("cp1252"),
    ],
    ids=["mark", "crlf", "cr", "tabs", "coding"],
)
def test_a_file_as_users_save_it(tmp_path, translate_source, data):
    (tmp_path / "saved.py").write_bytes(data)
    assert translator.translate(tmp_path / "saved.py").cuda == translate_source(SAVED, "clean.py").cuda


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_file_that_python_would_not_read(tmp_path, encoding):
    (tmp_path / "saved.py").write_bytes(SAVED.encode(encoding))
    with pytest.raises(translator.TranslationError, match=r"(?s)E0401.*save it as UTF-8"):
        translator.translate(tmp_path / "saved.py")
