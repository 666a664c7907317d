import random

import pytest

from translator.analysis.intervals import Interval, exact_result, satisfying
from translator.analysis.ranges import Ranges
from translator.ir import fold
from translator.ir import nodes as ir
from translator.ir.nodes import Op
from translator.ir.types import INT32, UINT32
from translator.ir.walk import walk

LOWEST, HIGHEST = INT32.minimum, INT32.maximum


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for (int k = 0; k < 256; k++) Probe(k);", (0, 255)),
        ("for (int k = 128; k > 0; k /= 2) Probe(k);", (1, 128)),
        ("if (n < 0 || n >= 10) return; Probe(n * 2);", (0, 18)),
        ("Probe(n < 0 ? 0 : Math.Min(n, 7));", (0, 7)),
        ("Probe(t.threadIdx.x + b[0]);", (0, 1023 + 255)),
        ("int x = 0; while (b[0] > 0) x--; Probe(x);", (LOWEST, HIGHEST)),
        ("int x = 1; while (true) { if (b[0] > 0) break; x = 5; } Probe(x);", (1, HIGHEST - 1)),
        ("int x = 1; switch (n) { case 1: x = 4; break; case 2: return; } Probe(x);", (1, 4)),
        ("int x = 1; again: Probe(x); x = n; if (b[0] > 0) goto again;", (LOWEST, HIGHEST)),
        ("int x = 1; Set(ref x); Probe(x);", (LOWEST, HIGHEST)),
        ("int x = n; if (x < (x = 5) + b[0]) Probe(x);", (5, 5)),
        ("if ((uint)n < 10u) Probe(n);", (LOWEST, HIGHEST)),
    ],
)
def test_follows_guards_and_loops(translate_source, body, expected):
    helpers = "static void Probe(int x) { } static void Set(ref int x) { x = 9; }"
    source = f"using System; using Cudafy; class K {{ {helpers} [Cudafy] static void Run(GThread t, byte[] b, int n)"
    kernel = translate_source(f"{source} {{ {body} }} }}").module.kernels[0]
    probe = next(node for node in walk(kernel.body) if isinstance(node, ir.Call) and node.function.name == "Probe")
    assert Ranges(kernel).of(probe.arguments[0]) == expected


@pytest.mark.parametrize("type", [INT32, UINT32])
def test_intervals_hold_every_result(type):
    rng = random.Random(1)
    edges = [value for value in (LOWEST, -70, -3, -1, 0, 1, 2, 5, 31, 33, 1000, HIGHEST) if value >= type.minimum]
    for _ in range(6000):
        op = rng.choice([op for op in Op if op not in ir.SHORT_CIRCUITS])
        left, right = (Interval(*sorted(rng.choices(edges, k=2))) for _ in range(2))
        a, b = (rng.choice([*side, rng.randint(*side)]) for side in (left, right))
        if op in ir.COMPARISONS:
            result, found = a, satisfying(op, left, right) if fold.exact_binary(op, a, b, type) else left
        elif b or op not in (Op.DIVIDE, Op.REMAINDER):
            result, found = fold.exact_binary(op, a, b, type), exact_result(op, left, right, type)
        else:
            continue
        assert found.low <= result <= found.high, (op, left, right, a, b)
