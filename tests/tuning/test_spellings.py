"""Spellings that normalising must see through, and traps where a rewrite could change a result."""

import numpy as np

import translator
from translator.ir.validate import validate
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

PARAMETERS = "GThread t, float[] a, float[] b, int[] d, int[] c, int n, int w"
HELPERS = """
    static void Bump(GThread t, ref int cell, int by) { t.atomicAdd(ref cell, by); }
    static void Set(ref float cell, ref int at) { at++; cell = 7; }
    static float Sum(float[] a, int at, int step)
    {
        float sum = 0;
        for (int k = 0; k < 4; k++) sum += a[at + k * step];
        return sum;
    }
    static float Strided(GThread t, float[] a, int n)
    {
        float sum = 0;
        for (int i = t.threadIdx.x; i < n; i += t.blockDim.x) sum += a[i];
        return sum;
    }
    static float Clamped(float[] a, int at, int n) { if (at < 0) at = 0; if (at >= n) at = n - 1; return a[at]; }
"""
ID = "int i = t.get_global_id(0);"
GUARD = f"{ID} if (i >= n) return;"
STEP = "i += t.get_global_size(0)"
ROWS = "int x = i % w, y = i / w;"

SPELLINGS = {
    "int i = t.blockIdx.x; i *= t.blockDim.x; i += t.threadIdx.x; if (i < n) b[i] = a[i];": "packed",
    f"{ID} bool inside = i < n; i++; if (!inside) return; b[i - 1] = a[i - 1];": "packed",
    f"{ID} if (i < Math.Min(n, a.Length)) b[i] = a[i];": "packed",
    f"{ID} while (true) {{ if (i >= n) break; b[i] += a[i]; {STEP}; }}": "packed",
    f"for ({ID} ; {STEP}) {{ if (i >= n) return; b[i] += a[i]; }}": "packed",
    f"{GUARD} do {{ b[i] += a[i]; {STEP}; }} while (i < n);": "packed",
    f"{GUARD} for (int k = 2; k != 6; k++) b[i] += a[i + k];": "packed",
    "for (int i = t.get_global_id(0), step = t.get_global_size(0); i < n; i += step) b[i] += a[i];": "packed",
    f"{GUARD} for (int k = 1, at = i; k < 4; k++, at++) b[i] += k * a[at];": "packed",
    f"{GUARD} int at = i; for (int k = 0; k < 4; k++) {{ b[i] += k * a[at]; at += 2; }}": "packed",
    f"{GUARD} int left = i - 1; if (i == 0) left++; b[i] = a[left] + a[i];": "packed",
    f"{GUARD} b[i] = Clamped(a, i - 1, n) + 2 * Clamped(a, i + 1, n);": "packed",
    f"{GUARD} b[i] += 2 * Sum(a, i, 1) + a[i];": "packed",
    f"{ID} if (i >= n / w * w) return; {ROWS} b[y * w + x] = a[i] + y;": "packed_rows",
    f"{ID} {ROWS} if (y < n / w - 1) b[y * w + x] = a[i] + x;": "packed_rows",
    f"{GUARD} {ROWS} b[i] = a[i] + x - y;": "packed",
    f"{GUARD} int old = t.atomicAdd(ref c[d[i]], 2);": "packed",
    f"{GUARD} System.Threading.Interlocked.Increment(ref c[d[i]]);": "packed",
    f"{GUARD} if (Sum(a, i, 1) > 6) b[i] = 1; else b[i] = 2;": "packed",
    f"{GUARD} b[i] = Sum(a, i, 1) > 6 ? 1 : a[i];": "packed",
    f"{GUARD} float* cell = &b[i]; *cell += a[i];": "packed",
    f"{GUARD} uint at = (uint)i; for (int k = 0; k < 4; k++) b[i] += a[at++];": "packed",
    f"{GUARD} Bump(t, ref c[d[i]], i);": "packed",
    "float s = Strided(t, a, 4096); t.SyncThreads(); b[t.get_global_id(0)] = t.Ballot(true) + s;": "unrolled",
}
TRAPS = [
    # The inner loop steps the outer one's counter.
    f"for ({ID} i < n; {STEP}) for (int j = 0; j < 9; j++) {{ b[i]++; while (d[i + j] > 1 && j < 8) j++; }}",
    f"{GUARD} int x; int* p = null; if (n > 0) {{ x = d[i]; p = &x; }} b[i] = *p;",
    f"{GUARD} b[i] = ((long)t.blockIdx.x * t.blockDim.x * 1000003 + t.threadIdx.x * 1000003) / 1024;",
    f"{GUARD} b[i] = a[i]; if (i >= 5 && d[i] >= 0) {{ if ((uint)(i - 5) >= 2) b[i] += a[i]; }}",
    f"{ID} int j = i; bool inside = j < n; for (int k = 0; k < 3; k++) j += d[k]; if (inside) b[i] = j;",
    f"{GUARD} int s = i; s *= 1664525; s ^= s >> 13; if (s < 0) s = -s; else s--; b[i] = s % 1000;",
    f"{GUARD} int at = i; for (int k = 0; k < 3; k++) {{ b[i] += a[at]; at++; }} b[i] += a[at];",
    f"{GUARD} int at = i; for (int k = 0; k < 3; k++) {{ b[i] += a[at]; at += k; }}",
    f"{GUARD} int at = i; for (int j = 0; j < 2; j++) for (int k = 0; k < 3; k++) {{ b[i] += a[at]; at++; }}",
    f"{GUARD} for (int k = 0, at = i; k < 4; k++, at += k) b[i] += a[at];",
    f"{GUARD} for (int k = 0, at = i; k < 4; k++, at++) {{ if (d[at] == 0) continue; b[i] += a[at]; }}",
    f"{GUARD} int j = i; Bump(t, ref c[d[j++]], d[j++]);",
    f"{GUARD} int j = 2 * i; Set(ref b[j], ref j); b[j] = j;",
    f"{GUARD} int j = i; b[i] = j++ + Sum(a, j, 1);",
    f"{GUARD} b[i] = w < 0 && Sum(a, -1, -1000) > 0 ? 1 : 2;",
    f"{GUARD} int x = i % w; b[i] = x < w + (int.MaxValue - 5) ? a[i] : 9;",
]
BODIES = [*SPELLINGS, *TRAPS]
SOURCE = "using System; using Cudafy; using Cudafy.Atomics; unsafe class K {{ {} {} }}".format(
    HELPERS,
    "".join(f"[Cudafy] static void K{number}({PARAMETERS}) {{ {body} }}\n" for number, body in enumerate(BODIES)),
)


def test_tuned_equals_plain(translate_source, load_source, compiled_backend):
    """On whole numbers, so that fusing cannot show. The size leaves the last row ragged."""
    translation = translate_source(SOURCE, optimize=True)
    validate(translation.module)
    backend = backend_factory(compiled_backend)(translation)
    modules = [load_source(SOURCE, compiled_backend, optimize=False), LoadedModule(translation, lambda _: backend)]
    count = 1 << (19 if compiled_backend == "gpu" else 13)
    for number, body in enumerate(BODIES):
        results = []
        for module in modules:
            numbers = np.random.default_rng(number)
            arrays = [numbers.integers(0, 4, 2 * count).astype(type) for type in ("f4", "f4", "i4")]
            results.append([*arrays, np.zeros(4, "i4")])
            module[f"K{number}"][count // 128, 128](*results[-1], count - 3, 128)
        assert all(np.array_equal(*pair) for pair in zip(*results, strict=True)), body
        if body in SPELLINGS:
            assert backend.last_run.name == f"K{number}_{SPELLINGS[body]}", body


PYTHON_SPELLINGS = """
import numpy as np
from numba import cuda, from_dtype, void, float32

Ray = from_dtype(np.dtype([("x", np.float32), ("dx", np.float32)]))

@cuda.jit(void(Ray[::1]))
def record(rays):
    i = cuda.grid(1)
    if i < rays.size:
        ray = rays[i]
        ray.x += ray.dx

@cuda.jit(void(float32[:, :, ::1]))
def row(cube):
    y, z = cuda.grid(2)
    if z < cube.shape[0] and y < cube.shape[1]:
        line = cube[z, y]
        for x in range(len(line)):
            line[x] += x + y * 3 + z

@cuda.jit(void(float32[::1]))
def chunks(a):
    size = -(-a.size // cuda.gridsize(1))
    first = cuda.grid(1) * size
    for i in range(first, min(first + size, a.size)):
        a[i] += i
"""


def test_python_spellings_are_tuned(source_file):
    translation = translator.translate(source_file(PYTHON_SPELLINGS, "kernels.py"), optimize=True)
    backend = backend_factory("cpu")(translation)
    module = LoadedModule(translation, lambda _: backend)
    rays, cube, line = np.ones(1 << 14, [("x", "f4"), ("dx", "f4")]), np.zeros((3, 40, 300), "f4"), np.zeros(9001, "f4")
    launches = {"record": ((128, 128), rays), "row": (((2, 3), (32, 1)), cube), "chunks": ((2, 8), line)}
    for name, (launch, array) in launches.items():
        module[name][launch](array)
        assert "packed" in backend.last_run.name, name
    z, y, x = np.indices(cube.shape)
    assert (rays["x"] == 2).all() and np.array_equal(cube, x + y * 3 + z) and np.array_equal(line, np.arange(9001))
