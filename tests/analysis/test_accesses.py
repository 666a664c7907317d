import pytest

from translator.analysis.accesses import Accesses
from translator.analysis.constness import const_variables
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.walk import walk

HELPERS = """
using System; using Cudafy; using Cudafy.Atomics;
public struct Holder { public int[] Items; public void Set(int value) { Items[0] = value; } }
public static class K
{
    static int First(int[] some) => some[0];
    static void Copy(int[] from, int[] to) { to[0] = from[0]; }
    static void Bump(ref int cell) { cell++; }
    static int[] Same(int[] some) => some;
    static void Point(ref int[] name, int[] some) { name = some; }
    static void Turn(int[] p, int[] q, int depth) { if (depth > 0) Turn(q, p, depth - 1); else p[0] = 1; }
    static void Wait(GThread thread) { thread.SyncThreads(); }
"""

WRITES = {
    "int x = First(a) + b[0];": "",
    "Copy(a, b); int x = First(c);": "b",
    "Bump(ref c[1]);": "c",
    "Same(b)[0] = a[0];": "b",
    "(a[0] > 0 ? b : c)[0] = 1;": "bc",
    "int[] p = a, q = b; for (int k = 0; k < 3; k++) { p[0] = c[0]; int[] t = p; p = q; q = t; }": "ab",
    "int[] p = null; Point(ref p, c); p[0] = 1;": "c",
    "Turn(a, b, c[0]);": "ab",
    "Holder h; h.Items = b; h.Set(a[0]);": "b",
    "int[][] rows = { a, b }; rows[c[0]][0] = 1;": "ab",
    "thread.atomicAdd(ref b[0], a[0]);": "b",
    "c.AsSpan(1, 2)[0] = a[0];": "c",
    "unsafe { fixed (int* p = a) *(p + 1) = b[0]; }": "a",
    "unsafe { fixed (int* p = a) *(int*)((ulong)p + 4) = b[0]; }": "a",
    "ref int cell = ref b[2]; cell = a[0];": "b",
    "a = b; int x = a[0];": "",
    'GThread.InsertCode("b[0] = 1;");': "abc",
}
OTHERS = ["Wait(thread);", "a[0] = First(b) + Same(c)[0]; int x = 1; Bump(ref x);"]


@pytest.fixture(scope="module")
def kernels(translate_source):
    bodies = [*WRITES, *OTHERS]
    methods = [
        f"[Cudafy] static void K{number}(GThread thread, int[] a, int[] b, int[] c) {{ {body} }}"
        for number, body in enumerate(bodies)
    ]
    return dict(zip(bodies, translate_source(HELPERS + "\n".join(methods) + "}").module.kernels, strict=True))


@pytest.mark.parametrize("body", WRITES)
def test_finds_the_arrays_that_may_be_written(kernels, body):
    accesses = Accesses(kernels.values())
    assert "".join(each.name for each in kernels[body].parameters if accesses.writes_through(each)) == WRITES[body]


@pytest.mark.parametrize("body", WRITES)
def test_no_written_array_is_const(kernels, body):
    const = const_variables(Reach([kernels[body]]).functions)
    names = {each.name for each in kernels[body].parameters if each in const}
    assert names.isdisjoint(WRITES[body]) and (WRITES[body] or names == set("abc"))


def test_finds_barriers_in_helpers(kernels):
    accesses = Accesses(kernels.values())
    assert [accesses.summary(kernels[body]).synchronizes for body in OTHERS] == [True, False]


def test_effects_conflict_only_where_memory_may_be_shared(kernels):
    kernel = kernels[OTHERS[1]]
    accesses = Accesses([kernel])
    calls = {node.function.name: accesses.effects(node) for node in walk(kernel.body) if isinstance(node, ir.Call)}
    store = accesses.own_effects(next(node for node in walk(kernel.body) if isinstance(node, ir.Assign)))
    assert store.conflicts(calls["First"]) and calls["First"].is_pure
    assert not store.conflicts(calls["Same"])
    assert not store.conflicts(calls["Bump"]) and not calls["Bump"].is_pure
