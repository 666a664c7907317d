"""Seeded random kernels with the parameters of `random_loops.py`: shared windows, neighbourhoods, and votes."""

import random
import re

from tests.tuning.random_loops import Kernel

_PLANE = "int x = t.get_global_id(0), y = t.get_global_id(1);"


def random_window_kernel(seed):
    pick = random.Random(seed).choice
    body, layout = [_line, _patch, _neighbours, _votes][seed % 4](lambda *choices: pick(choices))
    return Kernel(f"W{seed}", body, layout)


def _fold(pick, element, weight):
    return pick(
        f"s += {element} * {weight};",
        f"s += {element} * {weight};",
        f"s = GMath.Max(s, {element} - {weight});",
        f"if ({element} > s) s += {weight};",
        f"if ({element} > 0) n++; else s -= {weight};",
    )


def _finished(pick, inside, loops, target):
    """The guard stands around the loops, or only around the store."""
    store = f"{target} += s + n;"
    return pick(
        f"if (!({inside})) return; float s = 0; int n = 0; {loops} {store}",
        f"if ({inside}) {{ float s = 1; int n = 0; {loops} {store} }}",
        f"float s = 0; int n = 0; if ({inside}) {{ {loops} {store} }}",
        f"float s = 0; int n = 0; {loops} if ({inside}) {store}",
    )


def _line(pick):
    taps, type = pick(16, 21, 70), pick("float", "float", "short", "int")
    value = f"({type})(first + j < w * h ? a[first + j] * 9 : 0)"
    fill = pick(
        f"for (int j = id; j < {127 + taps}; j += {pick(128, 't.blockDim.x')}) tile[j] = {value};",
        f"int j = id; tile[j] = {value}; j += 128; if (j < {127 + taps}) tile[j] = {value};",
    )
    element = pick("tile[id + k]", f"tile[id + {taps - 1} - k]")
    weight = pick("b[k % w]", "Taps[k & 7]", "tile[k]", "b[keys[k % w]]", "k")
    loops = f"for (int k = 0; k < {taps}; k++) {{ {_fold(pick, element, weight)} }}"
    return (
        f"""{type}[] tile = t.AllocateShared<{type}>("tile", {127 + taps});
        int id = t.threadIdx.x, first = t.blockIdx.x * 128;
        {fill} t.SyncThreads();
        {_finished(pick, "first + id < w * h", loops, "c[first + id]")}""",
        "line",
    )


def _patch(pick):
    down, across = pick((4, 5), (5, 5), (8, 13), (8, 16))
    rows, columns = 7 + down, 15 + across + pick(0, 1)
    value = pick(
        "m[Clamp(top + j, h - 1), Clamp(left + k, w - 1)]", "top + j < h && left + k < w ? m[top + j, left + k] : 0"
    )
    fill = pick(
        f"for (int j = ty; j < {rows}; j += 8) for (int k = tx; k < {columns}; k += 16) tile[j, k] = {value};",
        f"for (int e = ty * 16 + tx; e < {rows * columns}; e += 128)"
        f" {{ int j = e / {columns}, k = e % {columns}; tile[j, k] = {value}; }}",
    )
    fold = _fold(pick, "tile[ty + j, tx + k]", pick("b[(j + k) % w]", "tile[j, k]", "tx", "ty"))
    loops = f"for (int j = 0; j < {down}; j++) for (int k = 0; k < {across}; k++) {{ {fold} }}"
    source = f"""float[,] tile = t.AllocateShared<float>("tile", {rows}, {columns});
        int tx = t.threadIdx.x, ty = t.threadIdx.y, left = t.blockIdx.x * 16, top = t.blockIdx.y * 8;
        {fill} t.SyncThreads();
        {_finished(pick, "left + tx < w && top + ty < h", loops, "o[top + ty, left + tx]")}"""
    flat = re.sub(r"tile\[(.*?), (.*?)\]", rf"tile[(\1) * {columns} + \2]", source)
    flat = flat.replace("float[,] tile", "float[] tile").replace(f'"tile", {rows},', f'"tile", {rows} *')
    return pick(source, flat), "patch"


def _neighbours(pick):
    skip = pick("dx == 0 && dy == 0", "dx == 0 && dy == 0", "dy == 0", "dx == dy", "dx != 0 && dy != 0")
    guard, element = pick(
        ("x < w && y < h", "m[(y + dy + h) % h, (x + dx + w) % w]"),
        ("x < w && y < h", "a[(y + h + dy) % h * w + (x + dx + 1) % w]"),
        ("x > 0 && y > 0 && x < w - 1 && y < h - 1", "m[y + dy, x + dx]"),
    )
    return (
        f"""{_PLANE} if (!({guard})) return; float s = 0; int n = 0;
        for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++)
        {{ if ({skip}) continue; {_fold(pick, element, "dx")} }}
        o[y, x] = s + n;""",
        "plane",
    )


def _votes(pick):
    """Some votes stray into the rows beside the one that y seems to pick."""
    key = pick("keys[x]", "keys[y * w + x]", "keys[y]")
    vote = f"""int cell = y * 3 + {key} % {pick(3, 7)} - {pick(0, 2)};
        if (cell >= 0 && cell < w) t.{pick("atomicAdd", "atomicMax")}(ref table[cell], x + y);"""
    return pick(
        (f"{_PLANE} if (x < w && y < h) {{ {vote} }}", "plane"),
        (f"int x = t.get_global_id(0); if (x < w) for (int y = 0; y < h; y++) {{ {vote} }}", "flat"),
    )
