"""Lifetimes, writes to constants and warp masks, from C# source."""

import pytest

import translator
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.walk import walk


def source(body, members=""):
    head = "using System; using Cudafy; using Cudafy.WarpShuffleFunctions;"
    kernel = (
        f"[Cudafy] static void Run(GThread t, int[] a, int[][] rows, int n) {{ int i = t.get_global_id(0); {body} }}"
    )
    return f"{head} class K {{ {members} {kernel} }}"


def codes(translate_source, body, members):
    try:
        translate_source(source(body, members))
    except translator.TranslationError as error:
        return [diagnostic.code for diagnostic in error.diagnostics]
    return []


TABLE = "static readonly int[] Table = { 1, 2 }; static void Clear(int[] some) { some[0] = 0; }"
HOLDER = "struct Holder { public int[] Items; }"


@pytest.mark.parametrize(
    ("body", "members", "code"),
    [
        ("rows[0] = new int[2];", "", "E0501"),
        ("a[0] = Make(n)[0];", "static int[] Make(int k) => k > 0 ? Make(k - 1) : new int[2];", "E0501"),
        ("int[] old = a; while (n-- > 0) { int[] now = new int[2]; now[0] = old[0] + 1; old = now; }", "", "E0502"),
        ("var all = new int[2][]; for (int k = 0; k < 2; k++) all[k] = new int[2]; a[0] = all[0][0];", "", "E0502"),
        (
            "int[] old = a; again: int[] now = new int[2]; a[0] = old[0]; old = now; if (n-- > 0) goto again;",
            "",
            "E0502",
        ),
        ("int[] some = n > 0 ? a : Table; some[0] = 1;", TABLE, "E0503"),
        ("int[] some = Table; Clear(some);", TABLE, "E0503"),
        ("for (int k = 0; k < n; k++) { int[] own = new int[2]; own[0] = k; a[k] = own[0]; }", "", None),
        ("int[] own = null; while (n-- > 0) { own = new int[2]; own[0] = n; } a[0] = own[0];", "", None),
        ("int[] own = null; while (n-- > 0) { if (own == null) own = new int[2]; a[0] = own[0]++; }", "", None),
        ("Holder h = default; while (n-- > 0) { h.Items = new int[2]; a[n] = h.Items[0]; }", HOLDER, None),
        ("while (n-- > 0) { var all = new int[1][]; all[0] = new int[2]; a[n] = all[0][0]; }", "", None),
        ("Clear(a); a[1] = Table[1];", TABLE, None),
    ],
)
def test_refuses_only_what_one_piece_of_storage_would_get_wrong(translate_source, body, members, code):
    assert codes(translate_source, body, members) == ([code] if code else [])


COUNT = "static void Count(ref int cell) { System.Threading.Interlocked.Increment(ref cell); }"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("Cudafy.Atomics.AtomicFunctions.atomicAdd(t, ref i, 1);", "E0504"),
        ("var own = new int[2]; Count(ref own[n]);", "E0504"),
        ('Count(ref a[0]); Count(ref t.AllocateShared<int>("s", 2)[n]);', None),
        ("int[] some = new int[2]; some = a; Count(ref some[0]);", None),
    ],
)
def test_refuses_an_atomic_on_private_memory(translate_source, body, code):
    assert codes(translate_source, body, COUNT) == ([code] if code else [])


@pytest.mark.parametrize(("columns", "expected"), [(256, []), (257, ["W0506"])])
def test_warns_of_a_larger_array_than_a_thread_can_have(translate_source, columns, expected):
    body = f"var p = new double[256, {columns}];"
    assert [diagnostic.code for diagnostic in translate_source(source(body)).diagnostics] == expected


@pytest.mark.parametrize(("extra", "expected"), [(1024, []), (1025, ["W0505"])])
def test_warns_of_more_shared_memory_than_a_block_has(translate_source, extra, expected):
    body = f'var p = t.AllocateShared<double>("p", 44, 128); var q = t.AllocateShared<int>("q", {extra});'
    assert [diagnostic.code for diagnostic in translate_source(source(body)).diagnostics] == expected


def nodes_of(translate_source, body, members):
    functions = Reach(translate_source(source(body, members)).module.kernels).functions
    return [node for function in functions for node in walk(function.body)]


SHUFFLE = "a[i] = t.ShuffleDown(a[i], 1u);"
SUM = "static int Sum(GThread t, int x) { for (uint d = 16; d > 0; d /= 2) x += t.ShuffleDown(x, d); return x; }"


@pytest.mark.parametrize(
    ("body", "members", "is_full"),
    [
        (SHUFFLE, "", True),
        (f"if (i >= n) return; {SHUFFLE}", "", True),
        (f"if (i < n) {{ {SHUFFLE} }}", "", True),
        (f"if (i % 2 == 0) a[i] = 1; if (n > t.blockIdx.x) {{ {SHUFFLE} }} a[i]++;", "", True),
        ("a[i] = Sum(t, a[i]);", SUM, True),
        ("while (t.Any(a[i] > 0)) a[i]--; a[i]++;", "", True),
        (f"if (i < n) {{ {SHUFFLE} }} t.SyncThreads();", "", False),
        (f"for (int k = 0; k < 4; k++) {{ {SHUFFLE} if (a[i] > k) break; }}", "", False),
        (f"int k = 0; if (i > 3) k = 1; if (k > 0) {{ {SHUFFLE} }} a[i]++;", "", False),
        ("a[i] = i > 3 ? Sum(t, a[i]) : 0;", SUM, False),
        ("a[i] = F(t, i);", "static int F(GThread t, int x) { if (x > 3) return 0; return t.Shuffle(x, 0); }", False),
    ],
)
def test_masks_are_full_where_all_lanes_arrive_together(translate_source, body, members, is_full):
    names = [node.builtin.name for node in nodes_of(translate_source, body, members) if isinstance(node, ir.Intrinsic)]
    assert ("active_mask" not in names) == is_full
