"""Random C# kernels with loops, windows and shared arrays, which reach teams, staged tiles and merged blocks.

All have the same parameters, and work on `h` rows of `w` columns. None races or leaves an array. Floats that threads
add atomically are whole numbers, so that their order cannot show.
"""

import random
from typing import NamedTuple

import numpy as np

PARAMETERS = """GThread t, float[] a, float[] b, float[,] m, Pair[] p, int[] keys, int[] starts,
    float[] c, float[] row, float[,] o, int[] table, float[] total, int w, int h, int r, int which"""
HELPERS = """
    [Cudafy] public struct Pair { public float X; public int N; }
    [Cudafy] public static float[] Taps = new float[8];
    static int Clamp(int value, int high) { if (value < 0) return 0; return value > high ? high : value; }
    static void Add(ref float sum, float value) { sum = sum * 0.5f + value; }
    static void Best(float value, int at, ref float top, ref int best) { if (value > top) { top = value; best = at; } }
"""
TAPS = np.linspace(-1, 2, 8, dtype="f4")
PAIR = np.dtype([("X", "f4"), ("N", "i4")])
RADIUS = 2
"""The value of `r` for which variants are specialised."""

_STATE = "float s = 0, top = -9; int at = -1, n = 0;"
_RESULT = "s + top * 3 + at + n"


class Kernel(NamedTuple):
    name: str
    body: str
    layout: str
    """How threads are laid out: see `launch_of`."""


def source_of(kernels):
    texts = [f"[Cudafy] static void {each.name}({PARAMETERS})\n{{\n{each.body}\n}}\n" for each in kernels]
    return f"using System; using Cudafy; using Cudafy.Atomics;\npublic class K {{{HELPERS}{''.join(texts)}}}\n"


def launch_of(kernel, w, h):
    return {
        "rows": (-(-h // 32), 32),
        "few": (2, 8),
        "flat": (-(-w * h // 64), 64),
        "plane": ((-(-w // 8), -(-h // 4)), (8, 4)),
        "blocks": (-(-w * h // 64), 64),
        "squares": ((-(-w // 8), -(-h // 8)), (8, 8)),
        "line": (-(-w * h // 128), 128),
        "patch": ((-(-w // 16), -(-h // 8)), (16, 8)),
    }[kernel.layout]


def arguments_of(seed, w, h, r):
    numbers = np.random.default_rng(seed)

    def floats(*shape):
        return numbers.normal(size=shape).astype("f4")

    pairs = np.zeros(w * h, PAIR)
    pairs["X"], pairs["N"] = floats(w * h), numbers.integers(-9, 9, w * h)
    starts = np.sort(numbers.integers(0, w * h + 1, h + 1)).astype("i4")
    starts[h // 2] = starts[h // 2 + 1]
    keys = numbers.integers(0, w, w * h).astype("i4")
    inputs = {"a": floats(w * h), "b": floats(w), "m": floats(h, w), "p": pairs, "keys": keys, "starts": starts}
    outputs = {"c": floats(w * h), "row": floats(h), "o": floats(h, w)}
    return inputs | outputs | {"table": np.zeros(w, "i4"), "total": np.zeros(2, "f4"), "w": w, "h": h, "r": r}


def random_kernel(seed):
    writer = _Writer(seed)
    kinds = [writer.rows, writer.plane, writer.blocks, writer.sparse, writer.plane, writer.squares]
    body, layout = [*kinds, writer.layers, writer.maps][seed % 8]()
    return Kernel(f"K{seed}", body, layout)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.locals = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def maybe(self, text, chance=0.3):
        return text if self.random.random() < chance else ""

    def some(self, write, *counts):
        return "\n".join(write() for _ in range(self.pick(*counts)))

    def fresh(self):
        self.locals += 1
        return f"v{self.locals}"

    def loop(self, name, low, high, body):
        """Over some or all of the values from `low` to below `high`."""
        plain = f"for (int {name} = {low}; {name} < {high}; {name}++) {{ {body} }}"
        other = self.fresh()
        return self.pick(
            *[plain] * 7,
            f"for (int {name} = {low}; {name} <= {high} - 1; ++{name}) {{ {body} }}",
            f"for (int {name} = {high} - 1; {name} >= {low}; {name}--) {{ {body} }}",
            f"for (int {name} = {high}; {name} > {low};) {{ {name}--; {body} }}",
            f"for (int {name} = {low}; {name} < {high}; {name} += {self.pick(2, 3, 'r + 1')}) {{ {body} }}",
            f"for (int {name} = {high} - 1; {name} >= {low}; {name} -= 2) {{ {body} }}",
            f"for (long {other} = {low}; {other} < {high}; {other}++) {{ int {name} = (int){other}; {body} }}",
            f"for (uint {other} = 0; {other} < {high} - ({low}); {other}++)"
            f" {{ int {name} = {low} + (int){other}; {body} }}",
            f"{{ int {other} = {low}; while ({other} < {high}) {{ int {name} = {other}++; {body} }} }}",
        )

    def value(self, loads):
        first, second = self.pick(*loads), self.pick(*loads)
        return self.pick(
            first,
            f"{first} * {second}",
            f"{first} * {second}",
            f"GMath.Abs({first} - {second})",
            f"({first} > 0 ? {second} : 0.25f)",
            f"{first} / (2 + {second} * {second})",
            f"(int)({first} * 3)",
        )

    def fold(self, loads, counter):
        value, name = self.value(loads), self.fresh()
        return self.pick(
            *[f"s += {value};"] * 5,
            f"Add(ref s, {value});",
            f"top = GMath.Max(top, {value});",
            f"Best({value}, {counter}, ref top, ref at);",
            f"if ({value} > 0.1f) n++; else s -= {self.value(loads)};",
            f"float {name} = {value}; s += {name}; {name} *= {name}; top += {name};",
            f"if (s < 1) s += {value}; else s *= 0.5f;",
            f"if ({counter} % 3 == 1) continue; s += {value};",
            f"if ({self.pick(*loads)} > 1.5f) {self.pick('continue', 'continue', 'break')}; s += {value};",
            f"n = n * 31 + (int)({value} * 8) & 1023;",
            f"kept[{self.pick(1, f'{counter} & 1')}] += {value};",
            f"best.X += {value}; best.N ^= {counter};",
            f"n {self.pick('+', '-', '^', '|')}= (int)({value} * 8);",
            f"float {name} = (int)({value});"
            f" if (top {self.pick('<', '<=')} {name}) {{ at = {counter}; top = {name}; }}",
        )

    def state(self, body):
        """The variables that `body` folds into, and their sum."""
        declared, result = _STATE, _RESULT
        if "kept[" in body:
            declared += " float[] kept = new float[2];"
            result += " + kept[0] - kept[1]"
        if "best." in body:
            declared += " Pair best = new Pair();"
            result += " + best.X + best.N"
        return declared, result

    def for_rows(self, body):
        return self.pick(
            (f"int y = t.get_global_id(0); if (y >= h) return;\n{body}", "rows"),
            (f"int y = t.blockIdx.x * t.blockDim.x + t.threadIdx.x; if (y < h) {{\n{body} }}", "rows"),
            (f"for (int y = t.get_global_id(0); y < h; y += t.get_global_size(0)) {{\n{body} }}", "few"),
        )

    def row_loop(self):
        loads = ["a[y * w + x]"] * 3 + ["b[x]", "m[y, x]", "m[y, w - 1 - x]", "p[y * w + x].X", "Taps[x & 7]"]
        loads += ["b[keys[y * w + x]]", "b[Clamp(x - r, w - 1)]", self.pick("c[y * w + x]", "o[y, x]", "top", "row[y]")]

        def statement():
            value, cell = self.value(loads), self.pick("c[y * w + x]", "o[y, x]")
            return self.pick(
                *[self.fold(loads, "x") for _ in range(6)],
                f"{cell} = {value};",
                f"{cell} *= {value};",
                f"s += {value}; {cell} = s;",
                f"if ({value} > 0) {cell} = {self.pick('top', 'x', 's')};",
                "if (x > 0) c[y * w + x] += c[y * w + x - 1];",
                f"row[y] += {value};",
                f"t.atomicAdd(ref table[keys[y * w + x]], {self.pick(1, 'x', 'n')});",
                f"t.atomicAdd(ref total[{self.pick(0, 'x & 1')}], keys[y * w + x]);",
            )

        ends = [(0, "w")] * 6 + [(1, "w - 1"), ("r", "w"), (0, "keys[y]"), ("y", "w"), (0, "Math.Min(y + 1, w)")]
        loop = self.loop("x", *self.pick(*ends), self.some(statement, 1, 1, 2, 3))
        test = self.pick("y % 3 != 0", "a[y] > 0", "y > 1", "r > 1", "s >= 0")
        return self.pick(
            *[loop] * 5,
            f"if ({test}) {{ {loop} }}",
            f"if ({test}) {{ s = 2; }} else {{ {loop} n += 2; }}",
            f"{loop} top = s / w; c[y * w] += 1;",
            f"row[y] = 1; {loop}",
        )

    def rows(self):
        loops = self.some(self.row_loop, 1, 1, 2, 3)
        declared, result = self.state(loops)
        return self.for_rows(f"{declared}\n{loops}\n{self.maybe(f'row[y] += {result};', 0.85)}")

    def sparse(self):
        loads = ["a[j]", "a[j]", "b[keys[j]]", "b[keys[j]]", "p[j].X", "p[j].N", "row[y]", "Taps[keys[j] & 7]"]
        others = [f"c[j] = {self.value(loads)};", "s += a[j]; c[j] = s;", "t.atomicMax(ref table[keys[j]], y);"]
        body = self.some(lambda: self.fold(loads, "j"), 1, 1, 2) + self.maybe(self.pick(*others))
        loop = self.pick(
            f"for (int j = starts[y]; j < starts[y + 1]; j++) {{ {body} }}",
            f"int first = starts[y], end = starts[y + 1]; for (int j = first; j < end; j++) {{ {body} }}",
            self.loop("j", "starts[y]", "starts[y + 1]", body),
        )
        declared, result = self.state(loop)
        guard = self.maybe(self.pick("if (y % 4 != 1)", "if (a[y] > 0)"))
        return self.for_rows(f"{declared}\n{guard} {{ {loop} }}\nrow[y] = {result};")

    def product(self):
        loads = [
            "a[k * w + x]",
            "m[k, x]",
            "m[y, k % w]",
            "a[y * w + Clamp(k, w - 1)]",
            "a[k * h % w + y]",
            "Taps[k & 7]",
        ]
        if self.random.random() < 0.5:
            loads = [
                "m[y, k]",
                "a[y * w + k]",
                "b[(x + k) % w]",
                "b[Clamp(x - k, w - 1)]",
                "p[k * h + x % h].X",
                "b[k]",
            ]
        first, second = self.random.sample(loads, 2)
        main = self.pick(f"s += {first} * {second};", f"o[y, x] += {first} * {second};", self.fold(loads, "k"))
        body = main + self.maybe(self.fold(loads, "k"))
        high = "w" if "b[k]" in loads else "h"
        ends = self.pick(*[(0, high)] * 4, (1, high), ("r", high), ("x", high), (0, "y + 1" if high == "h" else "x"))
        return self.loop("k", *ends, self.maybe("if (k != x)", 0.15) + f"{{ {body} }}")

    def window(self):
        radius, step = self.pick(1, 2, 3, "r", "r"), self.pick("+", "+", "-")
        across, down = f"x {step} i", f"y {step} j"
        guard, load = self.pick(
            ("", f"m[Clamp({down}, h - 1), Clamp({across}, w - 1)]"),
            ("", f"a[Math.Max(0, Math.Min(h - 1, {down})) * w + Math.Min(w - 1, Math.Max({across}, 0))]"),
            ("", f"a[({down} + 4 * h) % h * w + ({across} + 4 * w) % w]"),
            ("", f"({across} >= 0 && {across} < w && {down} >= 0 && {down} < h ? m[{down}, {across}] : 0.5f)"),
            ("", "m[Clamp(y * 2 + j, h - 1), Clamp(x * 2 + i, w - 1)]"),
            (f"if ({across} < 0 || {across} >= w || {down} < 0 || {down} >= h) continue;", f"m[{down}, {across}]"),
            (f"if ({across} >= 0 && {across} < w && {down} >= 0 && {down} < h)", f"p[({down}) * w + {across}].X"),
            (f"if ((uint)({across}) >= w || (uint)({down}) >= h) n++; else", f"a[({down}) * w + {across}]"),
        )
        body = self.pick(f"s += {load} * Taps[i + j & 7];", self.fold([load, load, "m[y, x]"], "i"))
        inner = self.loop("i", f"-{radius}", f"{radius} + 1", f"{guard} {{ {body} }}")
        return self.loop("j", f"-{radius}", f"{radius} + 1", inner + self.maybe("s *= 0.75f;"))

    def plane(self):
        nests = self.some(lambda: self.pick(self.product, self.window)(), 1, 1, 1, 2)
        declared, result = self.state(nests)
        test = self.pick("x >= 1 && x < w - 1 && y > 0", "x <= y", "x + r < w", "a[y * w + x] > 0")
        nests = self.pick(nests, nests, f"if ({test}) {{ {nests} }} {self.maybe('else s = b[x];', 0.5)}")
        store = self.pick("c[y * w + x] =", "c[y * w + x] +=", "c[x * h + y] =", "if (s > 0) c[y * w + x] =")
        body = f"{declared}\n{nests}\n{store} {result}; {self.maybe('t.atomicAdd(ref table[keys[x]], y);', 0.15)}"
        both = "int x = t.get_global_id(0), y = t.get_global_id(1);"
        flat = "int id = t.get_global_id(0); if (id >= w * h) return;"
        return self.pick(
            (f"{both} if (x >= w || y >= h) return;\n{body}", "plane"),
            (f"{both} if (y < h) {{ if (x < w) {{\n{body} }} }}", "plane"),
            (f"{flat} int x = id % w, y = id / w;\n{body}", "flat"),
            (f"{flat} int y = id / w; int x = id - y * w;\n{body}", "flat"),
            self.for_rows(self.loop("x", 0, "w", body)),
        )

    def layers(self):
        """A long loop inside a short one, as in a convolution with its channels last."""
        loads = ["m[Clamp(y + j, h - 1), k]", "a[(j * h + k) % h * w + x]", "b[(x + k + j) % w]"]
        main = self.pick(*[f"s += {loads[0]} * {self.pick(*loads[1:])};"] * 3, self.fold(loads, "k"))
        guard = self.maybe(self.pick("if (y + j < h)", "if (x - j >= 0 && x + j < w)"), 0.5)
        between = self.maybe(
            self.pick("s *= 0.5f;", "top += b[(x + j) % w];", "if (s > top) { top = s; at = j; }"), 0.6
        )
        nest = self.loop("j", 0, self.pick("r + 1", 2), f"{guard} for (int k = 0; k < w; k++) {{ {main} }} {between}")
        declared, result = self.state(nest)
        start = "int x = t.get_global_id(0), y = t.get_global_id(1); if (x >= w || y >= h) return;"
        return f"{start}\n{declared}\n{nest}\nc[y * w + x] = {result};", "plane"

    def maps(self):
        """Loops along a row that carry nothing in variables, though they may in the row's elements."""

        def along(low, *loads):
            value = self.value(["m[y, x]", "b[x]", *loads, self.maybe("o[y, w - 1 - x]", 0.2) or "b[x]"])
            return self.loop("x", low, "w", f"{self.pick('o[y, x]', 'c[y * w + x]')} {self.pick('=', '+=')} {value};")

        def step():
            return self.pick(
                along(0, "o[y, x]"),
                self.loop("k", 0, "r + 2", f"float v = a[y + k]; {along(0, 'v', 'a[k % h * w + x]')}"),
                along(1, "o[y, x - 1]", "c[y * w + x - 1]"),
            )

        return self.for_rows(self.some(step, 1, 1, 2))

    def block_step(self):
        name = self.fresh()
        return self.pick(
            "for (int d = 32; d > 0; d >>= 1) { if (id < d) tile[id] += tile[id + d]; t.SyncThreads(); }",
            "for (int d = 1; d < 64; d *= 2) { if (id % (2 * d) == 0) tile[id] -= tile[id + d]; t.SyncThreads(); }",
            f"for (int d = 1; d < 64; d *= 2) {{ float {name} = id >= d ? tile[id - d] : 0; t.SyncThreads();"
            f" tile[id] += {name}; t.SyncThreads(); }}",
            "s += tile[63 - id]; t.SyncThreads();",
            "if (i < w * h) s += tile[keys[i] & 63]; t.SyncThreads();",
            "for (int k = 0; k < r; k++) s = s * 0.5f + tile[(id + k) % 64]; t.SyncThreads();",
            "if (tile[0] > 0) { s += tile[id ^ 1]; t.SyncThreads(); } else { s -= 1; } t.SyncThreads();",
            "if (t.blockIdx.x % 2 == 0) { tile[id] *= 2; t.SyncThreads(); s += tile[5]; } t.SyncThreads();",
            "if (id < 8) counts[id] = 0; t.SyncThreads(); if (i < w * h) t.atomicAdd(ref counts[keys[i] & 7], 1);"
            " t.SyncThreads(); if (id < 8 && id < w) t.atomicAdd(ref table[id], counts[id]); t.SyncThreads();",
            "if (id < 8) counts[id] = id * r; t.SyncThreads(); s += counts[id & 7]; t.SyncThreads();",
            "if (i < w * h) o[i / w, i % w] = s; t.SyncThreads();"
            " if ((i ^ 1) < w * h) s += o[(i ^ 1) / w, (i ^ 1) % w]; t.SyncThreads();",
            "if (id == 0) t.atomicAdd(ref total[0], (int)tile[1]); t.SyncThreads();",
            "if (i < w * h) s += w / (keys[i] + 1); tile[id] = s; t.SyncThreads();",
        )

    def blocks(self):
        load = self.pick("a[i]", "p[i].X", "a[i] * b[keys[i]]", "c[i]", "m[i / w, i % w]", "b[id % w]")
        fill = self.pick(
            f"tile[id] = i < w * h ? {load} : 0;",
            f"if (i < w * h) tile[id] = {load}; else tile[id] = 1;",
            f"if (i < w * h) s = {load}; tile[id] = s;",
        )
        steps = self.some(self.block_step, 1, 2, 3)
        counts = 'int[] counts = t.AllocateShared<int>("counts", 8);' if "counts" in steps else ""
        store = self.pick("if (i < w * h) c[i] = s + tile[id];", "if (i >= w * h) return; c[i] += s - tile[0];")
        return (
            f'float[] tile = t.AllocateShared<float>("tile", 64); {counts} float s = 0;\n'
            f"int id = t.threadIdx.x, i = t.blockIdx.x * {self.pick(64, 't.blockDim.x')} + id;\n"
            f"{fill} t.SyncThreads();\n{steps}\n{store}"
        ), "blocks"

    def squares(self):
        """A product that its author has tiled by hand."""
        work = self.loop("k", 0, 8, self.fold(["left[v, k]", "right[k, u]", "left[v, k] * right[k, u]"], "k"))
        head, first = self.pick(
            ("for (int first = 0; first < w; first += 8)", ""),
            ("for (int piece = 0; piece < (w + 7) / 8; piece++)", "int first = piece * 8;"),
            ("for (int first = r; first < w; first += t.blockDim.x)", ""),
        )
        declared, result = self.state(work)
        both = "if (first + u < w) { sum += 1; spare = first; } else spare = -1; s += sum + spare;"
        work += self.maybe(f"float sum = 0, spare; {both}", 0.5)
        return (
            'float[,] left = t.AllocateShared<float>("left", 8, 8), right = t.AllocateShared<float>("right", 8, 8);\n'
            f"int u = t.threadIdx.x, v = t.threadIdx.y, x = t.blockIdx.x * 8 + u, y = t.blockIdx.y * 8 + v;\n"
            f"{declared} {head} {{ {first}\n"
            f"left[v, u] = y < h && first + u < w ? {self.pick('m[y, first + u]', 'a[y * w + first + u]')} : 0;\n"
            "if (x < w && first + v < h) right[v, u] = a[(first + v) * w + x]; else right[v, u] = 0;\n"
            f"t.SyncThreads(); {work} t.SyncThreads(); }}\n"
            f"if (x < w && y < h) o[y, x] {self.pick('=', '+=')} {result};"
        ), "squares"
