"""Kernels in which a careless schedule would change a result. Every variant is forced, and must give the plain bits."""

from functools import partial

import numpy as np
import pytest

from tests.tuning.forcing import Forced, PlannedReference, kind_of, translate_forced
from translator.ir.validate import validate
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.tuning import Preferences

PARAMETERS = "GThread t, float[,] a, int[,] keys, float[,] o, float[] c, int[] d, int w, int h, int which"
ROW = "int y = t.get_global_id(0); if (y >= h) return;"
ALONG = "for (int x = 0; x < w; x++)"
DOWN = "for (int k = 0; k < h; k++)"
PRODUCT = "a[y, k % w] * a[k, x]"
STRIDES = "for (int y = t.get_global_id(0); y < h; y += t.get_global_size(0))"
SHARED = """int id = t.threadIdx.x; float[] s = t.AllocateShared<float>("s", 32);
    s[id] = a[t.blockIdx.x, id % w]; t.SyncThreads();"""

OWN_SUMS = [
    f"{ROW} int at = 0; for (int k = 0; k < y; k++) at += keys[k, 0] + 1; {ALONG} t.atomicAdd(ref c[at], a[y, x]);",
    f"{ROW} for (int x = y * w; x < w; x++) t.atomicAdd(ref c[0], a[0, x]);",
    f"{ROW} {ALONG} switch (y) {{ case 0: t.atomicAdd(ref c[0], a[y, x]); break; }}",
    f"{ROW} {ALONG} t.atomicAdd(ref o[y, keys[y, x]], a[y, x]);",
    f"{ROW} {ALONG} t.atomicAdd(ref c[y * w + x % 2], a[y, x]);",
    f"{ROW} {ALONG} {{ int at = y * w; while (at % w < keys[y, x]) at++; t.atomicAdd(ref c[at], a[y, x]); }}",
    f"{ROW} if (y + 1 >= h) {ALONG} t.atomicAdd(ref c[0], a[y, x]);",
    f"{SHARED} if (id == 0) for (int k = 0; k < 32; k++) t.atomicAdd(ref c[t.blockIdx.x * 2 + k % 2], s[k]);",
    f"{SHARED} if (t.blockIdx.x < 1 && id < 1) for (int k = 0; k < 32; k++) t.atomicAdd(ref c[0], s[k]);",
]
EARLY_LOADS = [
    f"{ROW} float s = 0; {ALONG} s += (o[y, x] = a[y, x]) + o[y, x]; c[y] = s;",
    f"{ROW} float s = 0; {ALONG} if ((o[y, x] = a[y, x]) + o[y, x] > 0) s += a[y, x]; c[y] = s;",
    f"{ROW} for (int x = o[y, 0] > 0 ? 0 : 1; x < w; x++) o[y, x] -= 9 + a[y, x];",
    f"""{ROW} float s = 0;
        {ALONG} {{ float[] two = new float[2]; two[0] = a[y, x]; two[1] = -two[0]; s += two[s > 0 ? 1 : 0]; }}
        c[y] = s;""",
    f"""{SHARED} int k = (int)s[31 - id] & 7; t.SyncThreads();
        k = keys[0, k] + 3; if (keys[0, 0] >= 0) k = keys[0, k];
        if (keys[0, 0] >= 0 && id < w) o[t.blockIdx.x, id] = k;""",
    f"""{ROW} int n = 0; ref int same = ref n; float s = 0;
        {DOWN} {{ s += a[k, y] * keys[0, (k + n) & 7]; same += 3; }} c[y] = s;""",
]
# A third of the rows of `o` hold only NaNs and zeros of both signs.
GATHERED = [
    f"{ROW} float top = -9; {ALONG} if (o[y, x] > top) top = o[y, x]; c[y] = top;",
    f"{ROW} float low = o[y, 0]; {ALONG} if (low > o[y, x]) low = o[y, x]; c[y] = low;",
    f"{ROW} float top = -0f; int at = -7; {ALONG} if (o[y, x] >= top) {{ top = o[y, x]; at = x; }} c[y] = top + at;",
    f"""{ROW} short low = 2; float with = 0;
        for (int x = w - 1; x >= 0; x--) {{ short k = (short)keys[y, x]; if (k < low) {{ with = a[y, x]; low = k; }} }}
        c[y] = with + low;""",
    f"""{ROW} int sum = y, bits = 5, most = 1; long wide = 3; float top = -1;
        {ALONG} {{ sum -= keys[y, x] * 0x30000001; if (a[y, x] > 0) bits ^= x; wide = x + wide; }}
        {ALONG} {{ most = Math.Max(most, keys[y, x] * x); top = Math.Max(a[y, x], top); }}
        d[y] = sum + bits + most + (int)wide; c[y] = top;""",
    f"""{ROW} int top = 0, at = 0;
        {ALONG} for (int k = 0; k < 3; k++)
            if (keys[y, x] + k % 2 > top) {{ top = keys[y, x] + k % 2; at = x * 3 + k; }}
        d[y] = at;""",
    f"""{ROW} int own = keys[y, 0] + 1, n = 0, at = -1; float near = 9000;
        {DOWN} if (k != y && k + 1 < h)
        {{
            n += keys[k + 1, 0] / own;
            if (a[k, 1] * own < near) {{ near = a[k, 1] * own; at = k; }}
        }}
        d[y] = n + at; c[y] = near;""",
    f"""{ROW} int n = 0; float top = 0;
        {DOWN} {{ float v = a[k, y]; if (v > 0.5f) {{ n++; v = 0.5f; }} if (v > top) top = v; }}
        c[y] = top + n;""",
    f"{ROW} int n = 0, top = 0; {DOWN} {{ n += keys[k, y]; top = Math.Max(top, keys[k, y] * k); }} d[y] = n + top;",
    f"""{ROW} float top = a[y, 0], rise = 0;
        {ALONG} if (a[y, x] > top) {{ top = a[y, x]; rise = a[y, x] - a[y, x - 1]; }}
        c[y] = rise;""",
    f"{ROW} int n = 0; if (a[y, 0] > 0) for (int x = y; x < w; x += 2) n += keys[y, x]; d[y] = n;",
]
NOT_GATHERED = [
    f"{ROW} int top = 0, q = 0; {ALONG} if (keys[y, x] > top) {{ top = keys[y, x]; q = 60 / keys[y, x]; }} d[y] = q;",
    f"{ROW} float top = 0; int rises = 0; {ALONG} if (a[y, x] > top) {{ top = a[y, x]; rises++; }} d[y] = rises;",
    f"{ROW} float top = 0, last = 0; {ALONG} if (a[y, x] > top) {{ last = top; top = a[y, x]; }} c[y] = last;",
    f"{ROW} float top = 0, low = 0; {ALONG} if (a[y, x] > top) top = a[y, x]; else low = a[y, x]; c[y] = low;",
    f"{ROW} int top = 0; {ALONG} if (a[y, x] > top) top = (int)a[y, x]; d[y] = top;",
    f"{ROW} int n = 0; {ALONG} {{ n += keys[y, x]; n ^= x; }} d[y] = n;",
    f"{ROW} int n = 0; {ALONG} n = keys[y, x] - n; d[y] = n;",
    f"{ROW} int n = 0; {ALONG} if (n < 40) n += keys[y, x]; d[y] = n;",
    f"{ROW} int at = 0; {ALONG} if (a[y, x] > 0) at = x; d[y] = at;",
]
TOTALS = [
    f"long sum = 0; {STRIDES} sum += keys[y, 0] * 0x300000001; t.atomicSub(ref d[0], (int)sum);",
    f"int sum = 0; {STRIDES} sum += keys[y, 0] * 0x30000001; t.atomicAdd(ref d[0], sum);",
    f"int count = 0; {STRIDES} if (a[y, 0] > 0) count++; if (count > 0) t.atomicAdd(ref d[0], count);",
    f"""int low = 50, top = 70;
        {STRIDES} if (a[y, 1] > 0) {{ low = Math.Min(low, keys[y, 0] - y); if (top < y) top = y; }}
        t.atomicMin(ref d[0], low); t.atomicMax(ref d[1], top);""",
]
FALSE_TOTALS = [
    f"int sum = 1; {STRIDES} sum += keys[y, 0]; t.atomicAdd(ref d[0], sum);",
    f"int sum = 0; {STRIDES} sum += keys[y, 0] - 1; if (sum > 0) t.atomicAdd(ref d[0], sum);",
    f"int sum = 0; {STRIDES} sum += keys[y, 0]; t.atomicMax(ref d[0], sum);",
    f"int sum = 0; {STRIDES} {{ sum += keys[y, 0]; c[y] = sum; }} t.atomicAdd(ref d[0], sum);",
    f"int top = 0; {STRIDES} if (y > top) top = y / 2; t.atomicMax(ref d[0], top);",
]
INNER_STRIPS = [
    f"""{ROW} float best = 1e30f;
        for (int j = 0; j < h % 4 + 2; j++)
        {{ float s = a[j, 0]; {ALONG} s += a[y, x] * a[j, x]; if (s < best) best = s; }}
        c[y] = best;""",
    f"""{ROW} float s = 0;
        for (int j = 0; j < h % 4 + 2; j++) if (y + j < h) {ALONG} s += a[y + j, x] * keys[j, x] + a[y, j];
        c[y] = s;""",
]
CHUNK = "int id = t.get_global_id(0), chunk = (w + h - 1) / h, first = id * chunk;"
REACHED = {
    **dict.fromkeys(TOTALS, "mapped"),
    **dict.fromkeys(INNER_STRIPS, "inner"),
    f"{ROW} for (int k = 0; k < h; k++) {{ float v = a[y, k]; {ALONG} o[y, x] += v * a[k, x]; }}": "staged",
    f"{ROW} {ALONG} o[y, x] = a[y, x]; {ALONG} c[y * w + x] = o[y, x] * 2;": "rounds",
    f"{ROW} int at = y * w, end = at + w; float s = 0; while (at < end) s += c[at++]; o[y, 0] = s;": "team",
    f"{ROW} int x; float s = 0; for (x = 0; x < w; x++) s += a[y, x]; for (x = 1; x < w; x++) o[y, x] = s;": "team",
    f"{ROW} int at = keys[y, 0]; float s = 0; {ALONG} s += c[at * w + x]; o[y, 0] = s;": "many",
    f"{ROW} Span<float> row = c.AsSpan(y * w, w); float s = 0; {ALONG} s += row[x]; o[y, 0] = s;": "team",
    f"{ROW} for (int x = 1; x < w; x++) o[y, x] += o[y, x - 1];": "team",
    f"{ROW} c[y * w] = 1; for (int x = 1; x < w; x++) c[y * w + x] = a[y, x] + 0.5f * c[y * w + x - 1];": "team",
    f"{ROW} float s = 0; for (int x = 0; x < w - 1; x++) s += c[y * w + x]; c[y * w + w - 1] = s;": "team",
    f"""{ROW} int at = 0; float s = 0;
        for (int j = 0; j < h % 3 + 1; j++) for (int x = 0; x < w / 3; x++) s += a[y, x] * c[at++];
        o[y, 0] = s;""": "inner",
    f"{ROW} int x; float s = 0; for (x = 2; x < w; x++) s += a[y, x]; c[y] = s / x;": "team",
    f"{ROW} for (int x = 1; x < w; x++) c[x * h + y] += c[(x - 1) * h + y] * 0.5f;": "team",
    f"{ROW} for (int k = 0; k < 8; k++) if (y * 8 + k < w) c[y * 8 + k] += a[0, y * 8 + k];": "rounds",
    f"""{ROW} float s = 0;
        for (int j = 0; j < w / 3; j++) if (y + j < h) for (int k = 0; k < 3; k++) s += a[y + j, k] * a[k, j];
        c[y] = s;""": "staged",
    f"{ROW} float s = 0; {ALONG} s += o[y, x]; if (s > 0) {ALONG} o[y, x] /= s;": "many",
    f"{ROW} float s = 0; {ALONG} if (x != y) s += a[y, x] * a[0, x]; c[y] = s;": "many",
    f"""{ROW} int at = 0;
        {ALONG} {{ float s = 0; {DOWN} s += a[k, x] * keys[0, at++ % w]; o[y, x] = s; }}""": "rounds",
    f"{ROW} {ALONG} {{ float s = 0; for (int k = 0; k <= y; k++) s += {PRODUCT}; o[y, x] = s; }}": "staged",
    f"{ROW} {ALONG} {{ float s = 0; for (int k = y; k < h; k++) s += {PRODUCT}; o[y, x] = s; }}": "staged",
    f"{ROW} {ALONG} {DOWN} if (x - k - 3 >= 0) o[y, x] += {PRODUCT};": "staged",
    f"{ROW} {ALONG} {{ int n = 0; {DOWN} n += Math.Abs(keys[k, x] - keys[y, k % w]); o[y, x] = n; }}": "staged",
    f"""{ROW} float s = 0;
        for (int x = 0; x < w % 50; x++) {{ int k = keys[y, x] - 1; if (k < 0) break; s += a[y, x] * c[k]; }}
        o[y, 0] = s;""": "staged",
    f"""{ROW} float s = 0; long k = y * w + keys[y, 0], stop = k + keys[y, 1] * 2 - 1;
        while (k < stop) {{ float v = c[k++]; s += v * v; }} o[y, 0] = s;""": "team",
    f"{ROW} float s = 0; for (uint k = (uint)keys[y, 0]; k <= keys[y, 1] * 3; k++) s += c[k]; o[y, 0] = s;": "team",
    f"{ROW} long at = y; int n = 0; for (int x = 0; x < w; x++, at += h) n += (int)c[at]; d[y] = n;": "team",
    f"{ROW} {ALONG} {{ if (x > y) {{ o[y, x] = 1; continue; }} {DOWN} o[y, x] += {PRODUCT}; }}": "rounds",
    f"{ROW} float s = 0; int at = 0; {DOWN} {{ s += a[k, y] * a[0, at]; at = keys[k, y]; }} c[y] = s;": "ahead",
    f"{ROW} ref float cell = ref c[y]; cell *= a[0, y];": "tiled",
    """float[] s = t.AllocateShared<float>("s", 32); int id = t.threadIdx.x, first = t.blockIdx.x * w; float sum = 0;
        for (int p = first, q = 0; p <= first + w - 4; p += 4, q += 2)
        { s[id] = a[0, q + id % 2]; t.SyncThreads(); sum += s[31 - id] * c[p + id % 4]; t.SyncThreads(); }
        if (id == 0) o[t.blockIdx.x, 0] = sum;""": "merged",
    f"{ROW} int left = keys[y, 0] * 4, at = y * w; float s = 0; while (left-- > 0) s += c[at++]; o[y, 0] = s;": "many",
    f"{ROW} float s = 0; int at = y * w; for (int k = w; k > 0; k--) s += c[at++]; o[y, 0] = s;": "held",
    f"{ROW} int left = w, at = 0; while (left > 0) {{ left--; o[y, at] = a[y, at] * 2; at++; }}": "rounds",
    f"""{ROW} int n = 0, at = y * 3;
        for (int x = 0; x < w; x++, at++) {{ if (at >= w + 2) break; n += (int)c[at]; }} d[y] = n;""": "team",
    f"{ROW} float s = 0; for (int x = 0; x < w % 45; x++) {{ if (y < x * w) break; s += a[y, x]; }} c[y] = s;": "many",
    f"{ROW} float s = 0; {ALONG} if (o[y, x] > s) o[y, x] = s += a[y, x / 2];": "held",
    f"{ROW} int x = w; float s = 0; while (x-- > 0) s = s / 2 + a[y, x]; c[y] = s;": "many",
    f"{ROW} int x = 0; float s = 0; while (x < w) {{ float v = a[y, x]; x++; s += (v - s) / x; }} c[y] = s;": "many",
    f"{ROW} float s = 0; for (int x = 0; x < w - 1; x++) o[y, x] -= o[y, x + 1] * (s += a[y, x]);": "held",
    f"""{ROW} long at = 0; float s = 0; int none = w - w / 1;
        for (int k = 0; k < 4; k++) {{ s += c[at]; if (none == 0) break; at += h / none; }}
        {ALONG} o[y, x] = a[y, x] * s;""": "held",
    """float[,] s = t.AllocateShared<float>("s", 32, 8); int id = t.threadIdx.x;
        for (int k = 0; k < 8; k++) s[id, k] = a[t.blockIdx.x, (id + k) % w]; t.SyncThreads();
        if (id < w) o[t.blockIdx.x, id] = s[31 - id, id % s.GetLength(1)];""": "merged",
    f"{CHUNK} for (int i = first; i < w && i < first + chunk; i++) c[i] += a[0, i];": "rounds",
    f"{CHUNK} for (int k = 0; k < chunk; k++) {{ int i = first + k; if (i >= w) return; c[i] += a[0, i]; }}": "rounds",
    f"""{CHUNK} int n = 0; for (int i = first; i < first + chunk && i < w; i++) n += keys[0, i];
        t.atomicAdd(ref d[0], n);""": "team",
}
LOOKALIKES = [
    f"""{ROW} float s = 0; for (int k = -1; k <= 1; k++) if (k != 0) s += c[y + (k * k - 1) * 9000000];
        o[y, 0] = s;""",
    f"{ROW} int left = keys[y, 0]; for (int j = 0; j < 3; j++) while (left-- > 0) o[y, j] += 1;",
    f"{ROW} int left = keys[y, 0] + 2; while (left-- > 0) if (a[y, 0] > 0) break; d[y] = left;",
    f"{ROW} int at = 0; {ALONG} {{ at++; if (a[y, x] > 1) break; }} d[y] = at;",
    f"{ROW} int x = 0; while (x < w) {{ float v = a[y, x]; x++; if (v > 1) break; }} d[y] = x;",
    f"{ROW} int at = 0; if (y > 1) {ALONG} {{ o[y, at] = x; at++; }} d[y] = at;",
    f"{ROW} {ALONG} {{ o[y, x] = x; if (a[y, x] > 1) {{ if (x > 2) return; }} }} d[y] = 1;",
    f"{ROW} float s = 0; for (int x = 0; x < w - 1; x++) {{ s += a[y, x]; o[y, x] = s * o[y, x + 1]; }}",
    f"{ROW} float s = 0; {ALONG} {{ o[y, x] = s; s += o[y, w - 1 - x] * a[y, x]; }}",
    f"{ROW} float s = 0; for (long k = keys[y, 0] + (1L << 32); k < 9; k++) s += c[k]; o[y, 0] = s;",
    f"{ROW} int k = 0; while (k < w - 1) {{ float v = a[y, k++]; o[y, k] = v; }}",
    f"{ROW} int x = y; for (; x < w / 30; x++) o[y, x] = 1; for (x = x + 1; x < w / 20; x++) o[y, x] = 2; c[y] = x;",
    f"{ROW} float s = 0; for (int k = 0; k < 1 << 30; k++) {{ if (y + k >= h) break; s += a[y + k, 0]; }} c[y] = s;",
    f"{ROW} int at = 0; for (int j = 0; j < 3; j++) for (int x = w; x < h; x++) at++; c[y] = at;",
    f"{ROW} int at = y; for (int j = 0; j < 3; j++) {{ for (int x = j; x <= 4; x++) o[y, x] += c[at++]; at++; }}",
    f"{ROW} int x = 0; ref float cell = ref o[y, x]; x++; cell += o[y, x]; o[y, 2] = o[y, 0];",
    f"{ROW} {ALONG} o[y, x] = a[y, x]; {ALONG} c[y * w + x] = o[y, w - 1 - x];",
    f"{ROW} for (int x = 2; x < w; x++) o[y, x] += o[y, x - 1] + o[y, x - 2];",
    f"{ROW} for (int x = 1; x < w; x++) {{ o[y, x] += o[y, x - 1]; c[y * w + x] = o[y, x - 1]; }}",
    f"{ROW} for (int x = 1; x < w; x++) if (a[y, x] > 0) o[y, x] += o[y, x - 1];",
    f"{ROW} int x; for (x = 0; x < w / 2; x++) o[y, x] = a[y, x]; for (; x < w; x++) o[y, x] = 1;",
    f"{ROW} int at = y * w; {ALONG} o[y, x] = a[y, x] > 0 ? c[at++] : at;",
    f"{CHUNK} for (int k = 0; k < chunk; k++) {{ int i = first - k; if (i >= w) break; o[id, k] = i; }}",
    f"{CHUNK} for (int k = 0; k < chunk; k++) {{ if (a[id, k] > 0) break; o[id, k] = 1; }}",
]
BODIES = [*OWN_SUMS, *EARLY_LOADS, *GATHERED, *NOT_GATHERED, *FALSE_TOTALS, *REACHED, *LOOKALIKES]
SOURCE = "using System; using Cudafy; using Cudafy.Atomics; class K {{ {} }}".format(
    "".join(f"[Cudafy] static void K{number}({PARAMETERS}) {{ {body} }}\n" for number, body in enumerate(BODIES))
)


@pytest.fixture(scope="module")
def translation(source_file):
    translation = translate_forced(source_file(SOURCE), lambda _: Preferences(), for_each_name=1)
    validate(translation.module)
    return translation


def arguments(w, h):
    numbers = np.random.default_rng(w)
    a, o = (numbers.standard_normal((2, h, w)) * 10.0 ** numbers.integers(-3, 3, (2, h, w))).astype("f4")
    o[::3] = numbers.choice(np.array([0.0, -0.0, np.nan], "f4"), o[::3].shape)
    keys, c = numbers.integers(0, 3, (h, w), dtype="i4"), numbers.standard_normal(h * w).astype("f4")
    return {"a": a, "keys": keys, "o": o, "c": c, "d": numbers.integers(-9, 9, h, dtype="i4"), "w": w, "h": h}


def check(forced, w, h):
    for number, body in enumerate(BODIES):
        launch = (h, 32) if "Shared" in body else (2, 8) if STRIDES in body else (h, 1)
        kinds, comments = set(), ""
        for variant, wrong in forced.differences(f"K{number}", launch, arguments(w, h)):
            assert not wrong, f"{variant.name}\n{body}"
            kinds.update(kind_of(variant).split("_"))
            comments += variant.comment
        assert ("grid-stride" in comments) == (body in TOTALS), body
        if body in GATHERED + NOT_GATHERED:
            assert ("gathered in parts" in " ".join(comments.split())) == (body in GATHERED), body
        assert body not in REACHED or REACHED[body] in kinds, body


def test_compiled_variants_equal_plain(translation, compiled_backend):
    factory = backend_factory("gpu") if compiled_backend == "gpu" else partial(CpuBackend, sanitize=True)
    check(Forced(translation, factory), 700, 37)


def test_variants_have_no_race(translation):
    check(Forced(translation, PlannedReference), 9, 5)
