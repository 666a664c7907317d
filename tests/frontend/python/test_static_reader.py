"""The reader of files gives a name the value that a run would give it, or refuses, and leaves nothing out unsaid."""

import pytest

import translator
from tests.frontend.python.support import IMPORTS, errors_of, kernel_source, outputs

TABLE = "T = np.full(2, 3.0)\n"
DEVICE = "@cuda.jit(device=True)\n"


def project(folder, before, expression="N", **modules):
    for name, text in modules.items():
        (folder / f"{name}.py").write_text(IMPORTS + text, encoding="utf-8")
    (folder / "main.py").write_text(kernel_source(f"out[0] = {expression}", before=before), encoding="utf-8")
    return folder / "main.py"


def assert_refused(path):
    with pytest.raises(translator.TranslationError, match=r"(?s)E0405.*cs2cu capture"):
        translator.translate(path)


@pytest.mark.parametrize(
    "host",
    [
        "globals().update(settings)",
        "globals()['N'] = 6",
        "def load(key):\n  globals()[key] = 6",
        "names = globals()",
        "vars().update(N=6)",
        "locals()['N'] = 6",
        "exec(open('settings.py').read())",
        "exec('N = 6')",
        "def load(text):\n  exec(text, globals())",
        "setattr(sys.modules[__name__], key, 6)",
        "sys.modules[__name__].N = 6",
        "this = importlib.import_module(__name__)",
        "sys.modules['__main__'].__dict__.update(settings)",
        "import __main__\n__main__.N = 6",
        "sys._getframe().f_globals['N'] = 6",
        "from elsewhere import *",
    ],
)
def test_a_name_that_may_be_set_indirectly_is_refused(tmp_path, host):
    assert_refused(project(tmp_path, f"N = 3\n{host}"))


@pytest.mark.parametrize(
    "host",
    [
        "T2 = np.multiply(T, 2, T)",
        "np.sqrt(x, T[:1])",
        "np.add(x, y, out=(T,))",
        "np.dot(a, b, T)",
        "a.dot(b, T)",
        "status = library.load_into(T)",
        "box.gains = T\nbox.gains[0] = 6",
        "boxes['a'] = T\nrow = boxes['a']\nrow[0] = 6",
        "boxes = {'a': T}\nrow = boxes.get('a')\nrow[0] = 6",
        "both = T, U\nfirst = both[0]\nfirst[0] = 6",
        "tables.append(T)",
        "U = T.astype(float, copy=False)\nU[0] = 6",
        "boxes = dict(a=T)\nboxes['a'][0] = 6",
        "both = list((T, U))\nboth[0][0] = 6",
        "np.asarray(T)[0] = 6",
        "np.ravel(T).fill(6)",
        "tables = [T]\nfill(*tables)",
        "class Box:\n  def __init__(self, t): self.t = t\n  def set(self): self.t[0] = 6\nBox(T).set()",
        "class Box:\n  t = T\nBox.t[0] = 6",
        "def table(): return T\ntable()[0] = 6",
        "def fill(*tables): tables[1][0] = 6\nfill(U, T)",
        "[t.fill(6) for t in (T, U)]",
        "view = torch.from_numpy(T)\nview[0] = 6",
        "(row := T).sum()\nrow[0] = 6",
        "for i, t in enumerate([T, U]): t *= 2",
        "for t, s in zip([T, U], (2, 3)): t *= s",
        "for t in T, U: t *= 2",
        "def tables(): yield T\nfor t in tables(): t *= 2",
        "def tables(): yield from [T]\nfor t in tables(): t *= 2",
        "@contextmanager\ndef opened(): yield T\nwith opened() as t: t[0] = 6",
        "match T:\n  case t: t[0] = 6",
        "class Box:\n  def __getitem__(self, i): return T\nBox()[0][0] = 6",
        "class Box:\n  def __setitem__(self, i, t): t[0] = 6\nbox = Box()\nbox[0] = T",
        "np.apply_along_axis(lambda row: row.fill(6), 0, T)",
        "def clear(row): row[0] = 0\nnp.apply_along_axis(clear, 0, T)",
        "np.float64(T)[0] = 6",
        "U = np.real_if_close(T)\nU[0] = 6",
        "np.add(*(T, T, T))",
        "np.add(x, y, np.ravel(T))",
        "max([T], key=len)[0] = 6",
        "(T if x else U)[0] = 6",
        "T.__ipow__(2)",
        "rows = T.reshape(1, 2)\nrow = rows[0]\nrow[0] = 6",
        "part = slice(1)\nU = T[part]\nU[0] = 6",
        "some = [T]\nmore = some + [U]\nmore[0][0] = 6",
    ],
)
def test_a_table_that_may_be_changed_is_refused(tmp_path, host):
    assert_refused(project(tmp_path, TABLE + host, "T[0]"))


@pytest.mark.parametrize(
    "before",
    [
        "S = {'n': 3}\nS['n'] = 6\nN = S['n']",
        "S = {'n': 3}\nS.update(loaded)\nN = S['n']",
        "S = {'a': {'n': 3}}\npart = S['a']\npart['n'] = 6\nN = S['a']['n']",
        "S = {'n': 3}\nread_settings(S)\nN = S['n']",
        "S = (np.ones(2), 1)\nS[0][0] = 6\nN = S[0][0]",
        "class C:\n  M = 3\nsetattr(C, key, 6)\nN = C.M",
        "class C:\n  M = 3\n  @classmethod\n  def load(cls, key): setattr(cls, key, 6)\nN = C.M",
        "class C:\n  M = np.ones(2)\nC.M[0] = 6\nN = C.M[0]",
        "@configurable\nclass C:\n  M = 3\nN = C.M",
        "S = {'a': {'n': 3}}\nown = S.copy()\nown['a']['n'] = 6\nN = S['a']['n']",
        "S = np.ones(2)\nfor x in np.nditer(S, op_flags=['readwrite']): x[...] = 6\nN = S[0]",
        "S = np.ones(2)\nnp.median(S, overwrite_input=True)\nN = S[0]",
        "S = np.ones((2, 2))\nnp.einsum('ii->i', S)[:] = 6\nN = S[0, 0]",
        "e = 3\nfrom math import *\nN = e",
        "from math import *\nN = 2 * tau\ntau = 0.5",
        "from math import *\ndef turn(): return tau\nN = turn()\ntau = 0.5",
        "from numpy import *\nN = max(-3, 0)",
        "N = abs(-2)\nabs = float",
        "if x: abs = float\nN = abs(-2)",
        "N = pow(2, 62) + 1 - 2**62\nfrom math import *",
        "M = 16\nclass C:\n  AREA = M * M\n  M = 8\nN = C.AREA",
        "def one(): return two()\ndef two(): return one()\nN = one()",
    ],
)
def test_a_container_that_may_be_changed_is_refused(tmp_path, before):
    with pytest.raises(translator.TranslationError, match="E0405"):
        translator.translate(project(tmp_path, before))


@pytest.mark.parametrize(
    "host",
    [
        "import tools\ntools.N = 6",
        "import tools as t\nsetattr(t, key, 6)",
        "import tools\nvars(tools).update(settings)",
        "import tools\nfor module in (tools, other): module.N = 6",
        "import tools\ntools.T[0] = 6",
        "from tools import T as table\ntable[0] = 6",
        "from tools import *\nT[0] = 6",
        "import setup",
    ],
)
def test_a_change_from_another_file_is_refused(tmp_path, host):
    tools = f"N = 3\n{TABLE}{DEVICE}def get():\n  return N + T[0]"
    before = f"from tools import get\n{host}"
    assert_refused(project(tmp_path, before, "get()", tools=tools, setup="import tools\ntools.N = 6"))


@pytest.mark.parametrize("before", ["if x: from a import *\nelse: from b import *", "from a import *\nif x: N = 2"])
def test_a_star_import_that_may_or_may_not_count_is_refused(tmp_path, before):
    assert_refused(project(tmp_path, before, a="N = 1", b="N = 2"))


def test_a_star_import_brings_only_what_is_exported(tmp_path):
    modules = {"a": "__all__ = ['N', '_M']\nN = 1\n_M = 2", "b": "__all__ = ['X']\nX = N = 9", "c": "_M = 90"}
    path = project(tmp_path, "from a import *\nfrom b import *\nfrom c import *", "N + _M", **modules)
    assert outputs(translator.load(path, backend="reference")) == [3]


@pytest.mark.parametrize(
    ("before", "expression", "value"),
    [
        ("N = 3\nglobals()['M'] = 1\nglobals()[name]()\nprint('a' in globals(), globals().get('b'))", "N", 3),
        ("N = 3\nexec(text, {})\nsetattr(args, key, 1)\nargs.N = 4\nf = getattr(sys.modules[__name__], name)", "N", 3),
        ("N = 3\ndef f():\n  return template.format(**locals())", "N", 3),
        (f"{TABLE}x = np.multiply(T, T)\nnp.testing.assert_allclose(x, T)\nbox.t = T\nprint(box.t[0])", "T[0]", 3),
        ("S = {'a': {'n': 3}, 'type': float32}\nN = S['a']['n']\nREAL = S['type']\nprint(S)", "REAL(N)", 3),
        ("S = dict(n=3)\nN = S.get('n') + S.get('m', 4)\nfor key, item in S.items(): show(item)", "N", 7),
        (f"{TABLE}U = T.copy()\nU[0] = 1\nV = list(T)\nV[0] = 1\nshow(*T, 2 * T)", "T[0]", 3),
        ("N = 1\nclass C:\n  N = 3\n  T = tuple([N * i for i in range(N)])", "C.T[2]", 2),
        ("from math import *\ntau = 0.5\nN = 2 * tau", "N", 1),
        (f"{TABLE}for i, t in enumerate(T): t *= 2\nU = np.convolve(T, x) + np.sin(T)\nU[0] = T.max()", "T[0]", 3),
        (f"{DEVICE}def f(x): return abs(x)\n{DEVICE}def abs(x): return 7", "f(1)", 7),
        ("from numpy import *\nT = np.array([1, nan])\nN = max(2, 3)", "isnan(max(T)) + min(N, 4)", 4),
        (f"{TABLE}def f(t):\n  u = 2 * t\n  u[0] = 1\nf(t=T)\nF = np.fft.fft(T)\nF *= 2", "T[0]", 3),
        ("def lanes():\n  'A warp.'\n  return 32\nN = lanes()", "N", 32),
        ("def twice(v):\n  return 2 * v\nx = 1\ntwice = cuda.jit(twice, device=True)", "twice(4)", 8),
        ("def twice(v):\n  return 2 * v\ntwice = cuda.jit('i8(i8)', device=True)(twice)", "twice(4.5)", 8),
        (f"from math import hypot\n{DEVICE}def hypot(a, b):\n  return a + b", "hypot(3, 4)", 7),
    ],
)
def test_what_is_sure_is_accepted(tmp_path, before, expression, value):
    assert outputs(translator.load(project(tmp_path, before, expression), backend="reference")) == [value]


@pytest.mark.parametrize("between", ["if x:\n  ", "N = hypot(3, 4)\nif True:\n  ", "N = hypot(3, 4)\n"])
def test_an_import_that_a_def_may_not_have_replaced_is_refused(tmp_path, between):
    indent = between.rpartition("\n")[2]
    before = f"from math import hypot\n{between}{DEVICE}{indent}def hypot(a, b): return a + b"
    assert_refused(project(tmp_path, before, "hypot(3, 4)"))


def test_a_kernel_may_be_wrapped_under_its_own_name(load_source):
    source = f"{IMPORTS}def k(out):\n  out[0] = cuda.grid(1) + 1\nk = cuda.jit(k)"
    module = load_source(source, "reference", "kernels.py")
    assert (outputs(module), module.diagnostics) == ([1], [])


def test_a_kernel_that_a_branch_chooses_is_refused(translate_source):
    kernel = "  @cuda.jit('f8[:],')\n  def k(out): out[0] = 1\n"
    [error] = errors_of(translate_source, f"{IMPORTS}if quick:\n{kernel}else:\n{kernel}")
    assert (error.code, "also defined on line 6" in error.message) == ("E0405", True)


@pytest.mark.parametrize("computed", ["'void(float{0}[:])'.format(32)", "f'void(float{BITS}[:])'"])
def test_a_given_signature_replaces_one_that_cannot_be_read(translate_source, computed):
    source = f"{IMPORTS}@cuda.jit({computed})\ndef k(out):\n  out[0] = 1"
    assert errors_of(translate_source, source)
    assert "k(float* out" in translate_source(source, "kernels.py", signatures={"k": "float32[:]"}).cuda


def test_gpu_code_that_is_not_reached_is_reported(load_source):
    before = """
        from numba.cuda import grid
        @own_decorator
        def decorated(out): out[cuda.grid(1)] = 1
        def make():
            def made(out): out[cuda.threadIdx.x] = 1
            return compile_it(made)
        def bare(out): out[grid(1)] = 1
        def kernel(f): return cuda.jit(f)
        @kernel
        def serial(out): out[0] = 1
        def plot(): plt.grid(True)
        def position(): return cuda.grid(1)
        wrapped = cuda.jit(position, device=True)
    """
    module = load_source(kernel_source("out[wrapped()] = 1", None, before=before), "reference", "kernels.py")
    assert [(each.code, each.span.text) for each in module.diagnostics] == [
        ("W0415", name) for name in ("decorated", "made", "bare", "serial")
    ]


@pytest.mark.parametrize(
    ("before", "position", "is_reported"),
    [
        ("from numba.cuda import grid as place", "place(1)", True),
        ("from numba.cuda import threadIdx as thread", "thread.x", True),
        ("thread = cuda.threadIdx", "thread.x", True),
        ("place = cuda.grid", "place(1)", True),
        ("", "cuda.grid(ndim=1)", True),
        ("", "first(cuda.threadIdx)", True),
        ("from matplotlib.pyplot import grid as place", "place(1)", False),
        ("from numba.cuda import grid", "plot(grid=True)", False),
        ("import settings\nplace = settings.grid", "place", False),
    ],
)
def test_a_position_is_noticed_under_any_name(translate_source, before, position, is_reported):
    source = kernel_source("pass", before=f"{before}\ndef lost(a):\n    a[{position}] = 1\n")
    assert [each.span.text for each in translate_source(source, "kernels.py").diagnostics] == ["lost"] * is_reported


@pytest.mark.parametrize(
    ("before", "reported"),
    [
        ("lost = lambda a, b: a[cuda.grid(1)]", ["lambda"]),
        ("table = {'a': lambda: 1, 'b': lambda: cuda.threadIdx.x}", ["lambda"]),
        ("class Steps:\n    first = staticmethod(lambda: cuda.grid(1))", ["lambda"]),
        ("def make():\n    return lambda: cuda.grid(1)", ["make"]),
        ("names = sort(lambda: 1), cuda.grid", []),
    ],
)
def test_a_lambda_that_is_not_reached_is_reported(translate_source, before, reported):
    diagnostics = translate_source(kernel_source("pass", before=before), "kernels.py").diagnostics
    assert [(each.code, each.span.text) for each in diagnostics] == [("W0415", name) for name in reported]


def test_a_lambda_that_a_kernel_names_is_refused_and_not_also_reported(translate_source):
    source = kernel_source("out[place()] = 1", before="place = cuda.jit(lambda: cuda.grid(1), device=True)")
    with pytest.raises(translator.TranslationError) as refusal:
        translate_source(source, "kernels.py")
    assert "W0415" not in [each.code for each in refusal.value.diagnostics]


@pytest.mark.parametrize("name", ["vectorize", "guvectorize"])
def test_ufuncs_are_refused_by_name(translate_source, name):
    ufunc = f"from numba import {name}\n@{name}(['f4(f4)'], target='cuda')\ndef f(a): return a\n"
    for source in (ufunc, kernel_source("out[0] = f(1)", before=ufunc)):
        [error] = errors_of(translate_source, source)
        assert (error.code, f"@{name}" in error.message) == ("E0403", True)
    [warning] = translate_source(kernel_source("pass", before=ufunc), "kernels.py").diagnostics
    assert (warning.code, warning.span.text) == ("W0415", name)


def test_foreign_code_is_refused_by_name(translate_source):
    source = kernel_source("out[0] = f(1)", before="f = cuda.declare_device('f', 'float32(float32)')")
    assert "foreign code" in errors_of(translate_source, source)[0].message
