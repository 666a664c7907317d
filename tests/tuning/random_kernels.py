"""Random C# kernels in the spellings that the optimiser normalises, with launches that stay in bounds.

Each has the parameters (a, b, c, table, w, h, r). It reads `a` and `b`, and writes `c` and `table`.
No two threads race unless the arrays overlap, but many kernels depend on one thread's own order.
"""

import random
from dataclasses import dataclass

import numpy as np

DTYPES = {"float": "f4", "double": "f8", "int": "i4", "byte": "u1", "short": "i2", "long": "i8"}
HELPERS = """
    static int Place(GThread thread) { return thread.blockDim.x * thread.blockIdx.x + thread.threadIdx.x; }
    static int Flat(int row, int column, int width) => row * width + column;
    static bool Below(int value, int limit) { if (value >= limit) return false; return true; }
    static int Clamp(int value, int high) { if (value < 0) return 0; return value > high ? high : value; }
"""
FIXED_BLOCK = 32


@dataclass
class Kernel:
    name: str
    text: str
    rank: int
    element: str
    table_element: str
    is_flat: bool
    channels: int
    is_transposed: bool
    is_by_block: bool
    is_swapped: bool


class _Writer:
    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self.rank = rng.choice([1, 2])
        self.axes = ["x", "y"][: self.rank]
        self.limits = {"x": "w", "y": "h"}
        self.element = rng.choice(["float", "float", "byte", *DTYPES])
        self.wide = {"byte": "int", "short": "int"}.get(self.element, self.element)
        self.table_element = rng.choice(["int", "int", "float"])
        self.is_flat = rng.random() < 0.5
        self.channels = rng.choice([1, 1, 1, 2, 3, 4])
        self.is_transposed = self.rank == 2 and rng.random() < 0.15
        self.is_by_block = rng.random() < 0.15
        self.hardware = dict(zip(self.axes, rng.sample("xy", 2) if self.rank == 2 else "x", strict=True))
        self.is_swapped = self.hardware["x"] == "y"
        self.margin = rng.choice([0, 0, 1, 2])
        self.is_strided = rng.random() < 0.4
        self.mirrored = {"x": "w - 1 - x", "y": "h - 1 - y"} if seed % 4 == 3 else {"x": "x", "y": "y"}

    def position(self, axis):
        on = self.hardware[axis]
        if self.is_by_block:
            return f"thread.blockIdx.{on}"
        spellings = [
            f"thread.blockIdx.{on} * thread.blockDim.{on} + thread.threadIdx.{on}",
            f"thread.threadIdx.{on} + thread.blockDim.{on} * thread.blockIdx.{on}",
            f"thread.get_global_id({'xy'.index(on)})",
        ]
        extra = ["Place(thread)", f"thread.blockIdx.x * {FIXED_BLOCK} + thread.threadIdx.x"]
        return self.random.choice(spellings + extra * (on == "x"))

    def stride(self, axis):
        on = self.hardware[axis]
        return f"thread.gridDim.{on}" + f" * thread.blockDim.{on}" * (not self.is_by_block)

    def at(self, array, x="x", y="y", channel=0, width="w"):
        if not self.is_flat:
            y = y if self.rank == 2 else 0
            return f"{array}[{y}, {x}, {channel}]" if self.channels > 1 else f"{array}[{y}, {x}]"
        flat = self.random.choice([f"({y}) * {width} + ({x})", f"Flat({y}, {x}, {width})"]) if self.rank == 2 else x
        return f"{array}[({flat}) * {self.channels} + {channel}]" if self.channels > 1 else f"{array}[{flat}]"

    def output(self, channel=0):
        if self.is_transposed:
            return self.at("c", self.mirrored["y"], "x", channel, "h")
        return self.at("c", self.mirrored["x"], channel=channel)

    def neighbour(self, axis, step):
        last = f"{self.limits[axis]} - 1"
        moved = f"{axis} + {step}"
        if isinstance(step, int) and abs(step) <= self.margin:
            return moved
        return self.random.choice([f"Clamp({moved}, {last})", f"Math.Min(Math.Max({moved}, 0), {last})"])

    def load(self):
        rng = self.random
        places = {axis: self.neighbour(axis, rng.choice([0, 0, -1, 1, 2])) for axis in self.axes}
        plain = self.at(rng.choice("ab"), channel=rng.randrange(self.channels))
        guarded = f"(x > 0 ? {self.at('a', 'x - 1')} : 1)"
        return rng.choice([plain, plain, guarded, self.at(rng.choice("ab"), **places), f"(x & {rng.choice([3, 7])})"])

    def value(self, depth=2):
        if depth == 0 or self.random.random() < 0.25:
            return self.load()
        left, right = self.value(depth - 1), self.value(depth - 1)
        choices = [f"({left} + {right})", f"({left} - {right})", f"({left} * {right})"]
        return self.random.choice([*choices, f"({left} > 4 ? {right} : 2)"])

    def store(self, value, channel=0, op="="):
        return f"{self.output(channel)} {op} ({self.element})({value});"

    def stores(self):
        if self.channels > 1 and self.random.random() < 0.4:
            return f"for (int k = 0; k < {self.channels}; k++) {self.store(self.at('a', channel='k'), 'k')}"
        channels = [channel for channel in range(self.channels) if channel == 0 or self.random.random() < 0.8]
        return " ".join(self.store(self.value(), channel, self.random.choice(["=", "=", "+="])) for channel in channels)

    def branches(self):
        test = self.random.choice([f"{self.load()} > 3", "x != 0", "x < w - 3", "x >= r", "x % 3 == 0"])
        otherwise = self.random.choice(["", f" else {self.store(self.value(1))}", f" else {self.store(7)}"])
        return f"if ({test}) {self.store(self.value(), op=self.random.choice(['=', '+=']))}{otherwise}"

    def window(self):
        loops = " ".join(f"for (int d{axis} = -1; d{axis} <= 1; d{axis}++)" for axis in reversed(self.axes))
        if self.random.random() < 0.5:
            step = f"sum += {self.at('a', **{axis: self.neighbour(axis, f'd{axis}') for axis in self.axes})};"
        else:
            outside = " || ".join(
                f"{axis} + d{axis} < 0 || {axis} + d{axis} >= {self.limits[axis]}" for axis in self.axes
            )
            step = f"{{ if ({outside}) continue; sum += {self.at('a', 'x + dx', 'y + dy')}; }}"
        return f"{self.wide} sum = 0; {loops} {step} {self.store('sum')}"

    def product(self):
        term = f"{self.at('a', 'k')} * {self.at('b', 'x', 'k')}"
        head = self.random.choice(["for (int k = 0; k < r; k++)", "for (int k = 1; k <= r; k++)"])
        return self.random.choice(
            [
                f"{self.store(0)} {head} {self.store(term, op='+=')}",
                f"{head} {self.store(term, op='+=')}",
                f"{self.wide} sum = {self.load()}; {head} sum = sum * 2 + {term}; {self.store('sum')}",
                f"{self.wide} sum = 0; int k = 0; while (k < r) {{ sum -= {term}; k++; }} {self.store('sum')}",
            ]
        )

    def atomics(self):
        rng = self.random
        names = ["Add"] if self.table_element == "float" else ["Add", "Add", "Sub", "Min", "Max", "Xor", "Or"]
        operand = f"((int){self.value(1)} & 3)"
        if rng.random() < 0.5:
            cell = rng.choice([f"(int){self.load()} & 15", "x % table.Length"])
            return f"thread.atomic{rng.choice(names)}(ref table[{cell}], {operand});"
        return " ".join(
            f"if ({self.load()} > 1) thread.atomic{rng.choice(names)}(ref table[{cell}], {operand});" for cell in (0, 2)
        )

    def body(self):
        kinds = [self.stores, self.stores, self.branches, self.window, self.product, self.product, self.atomics]
        return " ".join(f"{{ {self.random.choice(kinds)()} }}" for _ in range(self.random.choice([1, 1, 2])))

    def guarded(self, body):
        rng = self.random
        tests = [f"{axis} < {self.limits[axis]} - {self.margin}" for axis in self.axes]
        tests += [f"{axis} >= {self.margin}" for axis in self.axes if self.margin]
        if not self.margin and rng.random() < 0.3:
            tests[0] = rng.choice(["Below(x, w)", "w - 1 >= x"])
        rng.shuffle(tests)
        declarations = " ".join(f"int {axis} = {self.position(axis)};" for axis in self.axes)
        return declarations + rng.choice(
            [
                f" if ({' && '.join(tests)}) {{ {body} }}" + rng.choice(["", " thread.SyncThreads();"]),
                f" {' '.join(f'if ({test})' for test in tests)} {{ {body} }}",
                f" {' '.join(f'if (!({test})) return;' for test in tests)} {body}",
            ]
        )

    def strided(self, body):
        rng = self.random
        before = ""
        if rng.random() < 0.25:
            # These make a round depend on the thread that runs it, or on the rounds before.
            before, used = rng.choice([("int seen = 0;", "seen++"), (f"int own = {self.position('x')};", "own")])
            body += self.store(used, op="+=")
        for axis in self.axes:
            start, test = f"{self.position(axis)} + {self.margin}", f"{axis} < {self.limits[axis]} - {self.margin}"
            step = rng.choice([f"{axis} += {self.stride(axis)}", f"{axis} = {self.stride(axis)} + {axis}"])
            body = rng.choice(
                [
                    f"for (int {axis} = {start}; {test}; {step}) {{ {body} }}",
                    f"int {axis} = {start}; while ({test}) {{ {body} {step}; }}",
                    f"int {axis}; for ({axis} = {start}; {test}; {step}) {{ {body} }}",
                ]
            )
        return f"{before} {body}"


def random_kernel(seed):
    writer = _Writer(seed)
    array = f"{writer.element}[{'' if writer.is_flat else ',' * min(writer.channels, 2)}]"
    parameters = f"{array} a, {array} b, {array} c, {writer.table_element}[] table, int w, int h, int r"
    body = (writer.strided if writer.is_strided else writer.guarded)(writer.body())
    text = f"    [Cudafy] public static void K{seed}(GThread thread, {parameters})\n    {{ {body} }}\n"
    traits = ("rank", "element", "table_element", "is_flat", "channels", "is_transposed", "is_by_block", "is_swapped")
    return Kernel(f"K{seed}", text, *[getattr(writer, trait) for trait in traits])


def source_of(kernels):
    head = "using System; using Cudafy; using Cudafy.Atomics;\npublic static class Randoms\n{"
    return head + HELPERS + "".join(kernel.text for kernel in kernels) + "}\n"


class Launch:
    """All arrays are views of one buffer, so that a stray write shows. `scale` multiplies the amount of work."""

    def __init__(self, kernel, seed, scale=1):
        rng = random.Random(seed)
        self.kernel = kernel
        is_tidy = seed % 3 == 0
        ragged = 0 if is_tidy else rng.choice([0, 1, 3, 6])
        self.w = (20480 * scale if kernel.rank == 1 else 320) + ragged
        self.h = 1 if kernel.rank == 1 else 96 * scale + ragged
        if kernel.rank == 2 and seed % 2 == 0 and not kernel.is_transposed:
            self.w, self.h = (
                3200 + ragged * rng.choice([1, 16]),
                12 * scale + ragged,
            )  # Wide enough for packs next to edges.
        if rng.random() < 0.15 and not is_tidy:
            self.w, self.h = rng.randrange(10, 700), min(self.h, rng.randrange(10, 40))
        self.r = 8 if is_tidy else rng.choice([0, 1, 4, 7])
        self._choose_shape(rng, is_tidy)
        self.count = self.w * self.h * kernel.channels
        room = (self.count + 63) // 64 * 64 + 64
        self.starts = [64 + room * number + (not is_tidy and rng.random() < 0.2) for number in range(3)]
        self.overlaps = not is_tidy and rng.random() < 0.2
        if self.overlaps:
            self.starts[2] = self.starts[0] + rng.choice([0, 1, 16])
        numbers = np.random.default_rng(seed)
        self.buffer = (numbers.random(3 * room + 128) * 9).astype(DTYPES[kernel.element])
        self.table = numbers.integers(0, 3, rng.choice([16, 100, 9000])).astype(DTYPES[kernel.table_element])

    def _choose_shape(self, rng, is_tidy):
        kernel = self.kernel
        block = [FIXED_BLOCK, 4] if is_tidy else [rng.choice([FIXED_BLOCK, FIXED_BLOCK, 7]), rng.choice([1, 3, 8])]
        if f"* {FIXED_BLOCK} +" in kernel.text:
            block[0] = FIXED_BLOCK
        self.block = (1, 1) if kernel.is_by_block else tuple(block[: kernel.rank])
        share = 1 if is_tidy else rng.choice([1, 1.2, 0.7, 0.05])
        sizes = (self.h, self.w) if kernel.is_swapped else (self.w, self.h)[: kernel.rank]
        self.grid = tuple(int(size * share / side) + 1 for size, side in zip(sizes, self.block, strict=False))

    def run(self, module):
        """Returns the buffer and the table afterwards."""
        buffer, table = self.buffer.copy(), self.table.copy()
        shapes = [
            (self.h, self.w),
            (self.h, self.w),
            (self.w, self.h) if self.kernel.is_transposed else (self.h, self.w),
        ]
        channels = [self.kernel.channels] * (self.kernel.channels > 1)
        arrays = [
            buffer[start : start + self.count].reshape(-1 if self.kernel.is_flat else (*shape, *channels))
            for start, shape in zip(self.starts, shapes, strict=True)
        ]
        module[self.kernel.name][self.grid, self.block](*arrays, table, self.w, self.h, self.r)
        return buffer, table
