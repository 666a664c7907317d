"""Which rewrites each kind of kernel gets, which it must not get, and what `--explain` says."""

from pathlib import Path

import numpy as np
import pytest

from translator.ir.validate import validate
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule
from translator.tuning import explain

PARAMETERS = "GThread t, float[] a, float[] b, float[,] m, int[] counts, int n"
HELPERS = """
    const int Threads = 64;
    static void Scale(float[] from, float[] to, int at, int count) { if (at >= count) return; to[at] = 2 * from[at]; }
    static float Row(float[,] matrix, int row, int count)
    {
        float sum = 0;
        for (int k = 0; k < count; k++) sum += matrix[row, k];
        return sum;
    }
    static void Twice(ref float cell) { cell *= 2; }
"""
ID = "int i = t.get_global_id(0);"
STRIDES = "for (int i = t.get_global_id(0); i < n; i += t.get_global_size(0))"
ALONE = "for (int i = 0; i < n; i++) b[i] += a[i] * i;"
PACKED = "moved 16 bytes at a time"

APPLIED = {
    ALONE: "run side by side",
    f"{ID} Scale(a, b, i, n);": PACKED,
    f"{ID} if (i < n) Twice(ref b[i]); t.SyncThreadsCount(true);": PACKED,
    f"{ID} if (i < n) b[i] = Row(m, i, 64);": "shares out the rounds over k",
    "int x = t.threadIdx.x, y = t.blockIdx.x; int i = y * Threads + x; if (i < n) b[i] = a[i];": PACKED,
    "uint i = (uint)t.get_global_id(0); if (i < a.Length) b[i] = a[i];": PACKED,
    "long i = (long)t.blockIdx.x * t.blockDim.x + t.threadIdx.x; if (i < n) b[i] = a[i];": PACKED,
    "int i = t.blockIdx.x; if (i < n / 2) b[i] = a[2 * i] + a[2 * i + 1];": PACKED,
    "for (int i = t.threadIdx.x; i < n; i += t.blockDim.x) b[i] = a[i];": PACKED,
    "for (int j = t.threadIdx.x; j < n; j += t.blockDim.x) m[t.blockIdx.x, j] *= a[j];": PACKED,
    f"{STRIDES} {{ if (a[i] < 0) continue; b[i] = a[i]; }}": "run side by side",
    f"{ID} while (i < n) {{ t.SyncThreads(); b[i] += a[i]; i += t.get_global_size(0); }}": PACKED,
    f"{ID} if (i >= n) return; if (i == 0 || i == n - 1) {{ b[i] = 0; return; }} b[i] = a[i - 1] + a[i + 1];": PACKED,
    f"{ID} int j = t.get_global_id(1); if (i < n && j < n) m[i, j] = a[j];": "neighbouring values of j",
    f"n = n == 0 ? a.Length : n; {STRIDES} b[i] = a[i];": PACKED,
    f"n = n != a.Length - 3 ? 7 : a.Length - 9; {STRIDES} b[i] = a[i];": PACKED,
    f"{ID} if (i < a.Length) {{ n += 2; b[i] = a[i] + n; }}": PACKED,
    "short x = (short)t.threadIdx.x; int i = t.blockIdx.x * t.blockDim.x + x; b[i] = a[i];": "each thread takes",
    f"{ID} if (i < a.Length / (n % 4 / 2 + 1) && i < a.Length / n * n) b[i] = a[i];": "each thread takes",
    f"{ID} if (i < n) t.atomicAdd(ref b[0], a[i] * a[i]);": "combined in registers",
    f"{STRIDES} t.atomicAdd(ref b[0], a[i]);": "combined in registers",
    f"{ID} t.atomicAdd(ref b[0], a[i]); t.atomicAdd(ref b[0], 1);": "combined in registers",
    f"{STRIDES} t.atomicMax(ref counts[(int)a[i]], i);": "a block's own table",
    f"float sum = 0; {STRIDES} sum += a[i]; t.atomicAdd(ref b[0], sum);": "unrolled 8 times; atomics on b are combined",
    f"float sum = 0; {STRIDES} sum += a[i]; b[t.get_global_id(0)] = sum;": "unrolled 8 times",
}
SKIPPED = {
    f"{STRIDES} b[0] = a[i];": "each element of 'b'",
    f"{ID} if (i < n) b[i] = b[i + 1];": "each element of 'b'",
    f"{ID} b[i] = a[i]; t.SyncThreads(); a[i] = b[i ^ 1];": "each element of 'b'",
    f"{STRIDES} if (i == 7) t.atomicAdd(ref b[0], a[i]);": "keep their order",
    f"{STRIDES} t.atomicExch(ref counts[0], i);": "order of its atomics",
    f"{ID} b[t.atomicAdd(ref counts[0], 1)] = a[i];": "result of an atomic",
    f"{STRIDES} {{ t.atomicAdd(ref b[i], 1); t.atomicAdd(ref b[i + 64], a[i]); }}": "keep their order",
    f"{STRIDES} b[i] = t.get_global_id(0);": "which thread runs them",
    f"{ID} for (int k = 0; k < n; k++) if (m[i, k] > 0) {{ b[i] = k; break; }}": "a loop that can end early",
    f"{ID} if (i < 10) b[i] = a[i];": "constant sizes are too small",
    f"{ID} b[i * n] = a[i * n];": "elements that lie apart",
    """float[] s = t.AllocateShared<float>("s", 64); s[t.threadIdx.x] = 0;
        for (int k = 0; k < n; k++) { s[t.threadIdx.x] += m[t.blockIdx.x, k]; t.SyncThreads(); }
        b[t.blockIdx.x] = s[0];""": "fill no shared array alike",
    f"""{ID} float[] s = t.AllocateShared<float>("s", 64); int u = t.threadIdx.x;
        if (u < 32) {{ s[u] = a[i]; t.SyncThreads(); b[i] = s[u + 32]; }}
        else {{ s[u] = -a[i]; t.SyncThreads(); b[i] = s[u - 32]; }}""": "different barriers",
    f"""{ID} float[] s = t.AllocateShared<float>("s", 64); s[t.threadIdx.x] = a[i]; t.SyncThreads(); float sum = 0;
        for (int j = 0; j < 16; j++) for (int k = 0; k < 16; k++) sum += s[j] * s[k] * i;
        b[i] = sum;""": "so long between its barriers",
    f"{ID} b[i] = t.Ballot(a[i] > 0);": "warp operations",
    f'{ID} b[i] = a[i]; GThread.InsertCode("b[0] = 1;");': "hand-written CUDA",
}


def source(*bodies):
    kernels = [f"[Cudafy] static void K{number}({PARAMETERS})\n{{ {body} }}\n" for number, body in enumerate(bodies)]
    return f"using Cudafy; using Cudafy.Atomics; class K {{ {HELPERS} {''.join(kernels)} }}"


def said(translation, code):
    validate(translation.module)
    return "\n".join(diagnostic.message for diagnostic in explain(translation.reports) if diagnostic.code == code)


@pytest.mark.parametrize("body", APPLIED)
def test_sees_through_spellings(translate_source, body):
    assert APPLIED[body] in said(translate_source(source(body), optimize=True), "N0530")


@pytest.mark.parametrize("body", SKIPPED)
def test_says_why_order_must_be_kept(translate_source, body):
    translation = translate_source(source(body), optimize=True)
    assert SKIPPED[body] in said(translation, "N0531")
    assert "side by side" not in translation.cuda and "combined" not in translation.cuda


def test_each_spelling_gives_the_plain_result(translate_source, load_source, compiled_backend):
    """On whole numbers, so that the order of float atomics cannot show."""
    text, count = source(*APPLIED), 1 << (19 if compiled_backend == "gpu" else 13)
    translation = translate_source(text, optimize=True)
    backend = backend_factory(compiled_backend)(translation)
    modules = [load_source(text, compiled_backend, optimize=False), LoadedModule(translation, lambda _: backend)]
    for number, body in enumerate(APPLIED):
        n, launch = count - 3, (count // 64, 64)
        if body == ALONE:
            launch = 1, 1
        elif "blockIdx.x; if" in body:
            launch = count, 1
        elif "int j" in body:
            n = int(count**0.5) // 4 * 4 + 32
            launch = (n, 32) if "j +=" in body else ((n // 4,) * 2, (4, 4))
        elif "i = t.threadIdx.x" in body or "] = sum" in body:
            launch = 1, 64
        results = []
        for module in modules:
            numbers = np.random.default_rng(number)
            shapes = [count, count, (n, n) if "int j" in body else (count, 64)]
            arrays = [*(numbers.integers(0, 4, shape).astype("f4") for shape in shapes), np.zeros(4, "i4")]
            module[f"K{number}"][launch](*arrays, n)
            results.append(arrays)
        assert backend.last_run.name != f"K{number}", body
        assert all(np.array_equal(*pair) for pair in zip(*results, strict=True)), body


@pytest.mark.parametrize(
    "body",
    [
        f"{ID} b[i] = a[i]; t.SyncThreads(); m[0, i] = b[i ^ 1];",
        f"{ID} float[] either = n > 0 ? b : a; either[i] = b[i] + m[0, i];",
    ],
)
def test_written_arrays_are_not_restricted_where_the_compiler_could_reorder(translate_source, body):
    variants = translate_source(source(body), optimize=True).module.variants
    restricted = [
        each.function.parameters[at].name for plan in variants.values() for each in plan for at in each.restricted
    ]
    assert restricted and "b" not in restricted


def test_a_combined_float_sum_never_fuses(translate_source):
    cuda = translate_source(source(f"{ID} t.atomicAdd(ref b[0], a[i] * a[i]);"), optimize=True).cuda
    assert "bOfThread = __fadd_rn(bOfThread, " in cuda and "bOfThread +=" not in cuda


@pytest.mark.parametrize(
    ("body", "may_gain"),
    [
        ("b[i] = a[i] + m[0, i];", False),
        ("b[i] = a[i]; m[0, i] = a[i + 1];", True),
        ("for (int k = 0; k < n; k++) b[i + k] = a[k];", True),
        (
            "for (int j = 0; j < n; j++) { float sum = a[j]; for (int k = 0; k < j; k++) sum += a[k]; m[i, j] = sum; }",
            False,
        ),
    ],
)
def test_restrict_alone_is_a_variant_only_where_a_load_follows_a_store(translate_source, body, may_gain):
    assert ("K0_restrict" in translate_source(source(ID + body), optimize=True).cuda) == may_gain


def test_a_team_leaves_a_loop_whose_work_is_a_two_way_fold(translate_source):
    start = f"{ID} float up = i, down = 0; for (int k = 0; k < n; k++)"
    one_way, two_ways = "up += a[k] * i;", "if (a[k] > i) up = up * 2 + a[k]; else down += up;"
    bodies = [f"{start} {each} b[i] = up - down;" for each in (one_way, two_ways)]
    cuda = translate_source(source(*bodies), optimize=True).cuda
    assert "K0_team" in cuda and "K1_team" not in cuda


def test_a_rotation_is_turned_like_a_transposition(translate_source):
    body = f"{ID} int j = t.get_global_id(1); if (i < n && j < n) b[i * n + n - 1 - j] = m[j, i];"
    assert "a block shares tiles of m" in said(translate_source(source(body), optimize=True), "N0530")


def test_variants_do_not_take_a_kernels_name(translate_source):
    text = source(f"{ID} b[i] = a[i];", "").replace("K1", "K0_packed")
    module = translate_source(text, optimize=True).module
    assert module.variants[module.kernels[0]][0].function.name == "K0_packed2"


def test_explain_warns_of_doubles_and_strides(cs2cu, source_file):
    result = cs2cu("translate", "--explain", source_file(source(f"{ID} m[i, 0] = (float)(a[i] * 0.5);")))
    assert result.exit_code == 0
    assert "warning[W0520]" in result.stderr and "warning[W0521]" in result.stderr and "'m'" in result.stderr
    assert "warning" not in cs2cu("translate", "--explain", source_file(source(f"{ID} m[0, i] = a[i] * 0.5f;"))).stderr


def test_tuned_text(translate_source, golden):
    path = Path(__file__).with_name("tuned.cs")
    golden(translate_source(path.read_text(encoding="utf-8"), optimize=True).cuda, path.with_suffix(".golden"))


def test_chains_of_variables_are_not_written_out(translate_source):
    indices = "".join(f"int v{k + 1} = v{k} + v{k} - i + n;" for k in range(60))
    scales = "".join(f"float s{k + 1} = s{k} * s{k};" for k in range(60))
    body = f"{ID} int v0 = i; float s0 = a[0]; {indices} {scales} for (int k = 0; k < 3; k++) b[i] += a[v60] * s60;"
    assert len(translate_source(source(body), optimize=True).cuda) < 100_000


def test_a_guard_at_the_end_of_the_data_leaves_a_float_histogram_shared(translate_source):
    body = f"{ID} for (int k = 0; k < 32; k++) if (i * 32 + k < n) t.atomicAdd(ref b[(int)a[i * 32 + k]], 0.5f);"
    assert "a block's own table" in said(translate_source(source(body), optimize=True), "N0530")


def test_pixels_with_an_untouched_channel_are_not_packed(translate_source):
    """A thread's stores would be single elements, far from its neighbour's."""
    body = f"{ID} if (i < n) for (int c = 0; c < 3; c++) b[i * 4 + c] += (byte)(a[i * 4 + c] * a[i * 4 + 3]);"
    text = f"using Cudafy; class K {{ [Cudafy] static void Blend(GThread t, byte[] a, byte[] b, int n) {{ {body} }} }}"
    assert PACKED not in said(translate_source(text, optimize=True), "N0530")
    assert PACKED in said(translate_source(text.replace("c < 3", "c < 4"), optimize=True), "N0530")


def test_tiles_that_are_filled_under_one_guard_are_still_shared(translate_source):
    body = """float[,] left = t.AllocateShared<float>("left", 8, 8), right = t.AllocateShared<float>("right", 8, 8);
        int u = t.threadIdx.x, v = t.threadIdx.y, x = t.blockIdx.x * 8, y = t.blockIdx.y * 8; float sum = 0;
        for (int k = 0; k < n; k += 8)
        {
            if (k + u < n) { left[v, u] = m[y + v, k + u]; right[u, v] = m[x + v, k + u]; }
            else { left[v, u] = 0; right[u, v] = 0; }
            t.SyncThreads();
            for (int j = 0; j < 8; j++) sum += left[v, j] * right[j, u];
            t.SyncThreads();
        }
        b[(y + v) * n + x + u] = sum;"""
    assert "does the work of 8 x 8" in said(translate_source(source(body), optimize=True), "N0530")


def test_a_team_whose_parts_outgrow_shared_memory_is_left_out(translate_source):
    counters = [f"n{number}" for number in range(26)]
    counting = " ".join(f"if (m[i, k] > {number}) {name}++;" for number, name in enumerate(counters))
    body = f"""{ID} long {" = 0, ".join(counters)} = 0;
        for (int k = 0; k < n; k++) {{ {counting} }} b[i] = {" ^ ".join(counters)};"""
    translation = translate_source(source(body), optimize=True)
    assert "too much shared memory" in said(translation, "N0531") and "_team" not in translation.cuda


@pytest.mark.parametrize(("rows", "variant"), [(27, "packed_skewed"), (1, "mapped")])
def test_a_few_long_odd_rows_with_a_factor_each_become_threads(translate_source, compiled_backend, rows, variant):
    source = """using Cudafy; class K { [Cudafy] static void Run(GThread t, float[,] m, float[] factors) {
        int row = t.blockIdx.x;
        for (int k = t.threadIdx.x; k < m.GetLength(1); k += t.blockDim.x) m[row, k] *= factors[row];
    } }"""
    translation = translate_source(source, optimize=True)
    backend = backend_factory(compiled_backend)(translation)
    matrix, factors = np.ones((rows, 20_001), "f4"), np.arange(rows, dtype="f4")
    LoadedModule(translation, lambda _: backend)["Run"][rows, 64](matrix, factors)
    assert backend.last_run.name == f"Run_{variant}"
    assert (matrix == factors[:, None]).all()
