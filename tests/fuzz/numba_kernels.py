"""Random Numba kernels whose results are defined to the last bit, from a seed.

They stay clear of what Numba leaves undefined: no signed overflow, no shift beyond the width, no float that is
too large for its integer, and no product that a compiler may fuse with a sum. They also avoid two places where
Numba's result depends on its optimiser: abs() of the lowest int16, and the float remainder of a number that
cannot be negative, which may come out just below zero.
"""

import random
from typing import NamedTuple

import numpy as np

THREADS = 48
COLUMNS = 5
SLOTS = 24
LIMIT = 1 << 34
"""No integer variable is larger, and no operation is made whose result could pass `1 << 62`."""

INTEGER_TYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOAT_TYPES = ["float32", "float64"]
PARAMETERS = [
    *[(f"a_{name}", f"{name}[:]") for name in INTEGER_TYPES + FLOAT_TYPES],
    ("grid", "int16[:, :]"),
    ("n", "int64"),
    ("m", "int32"),
    ("cells", "int32[:, :]"),
    ("ints", "int64[:, :]"),
    ("floats", "float64[:, :]"),
]
SIGNATURE = ", ".join(type for _, type in PARAMETERS)
OUTPUTS = 3

PRELUDE = """
import math
import numpy as np
from numba import cuda, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64

SEVEN = 7
SMALL = np.int16(-3)
HALF = np.float32(0.5)
STEPS = (3, -1, 4, -1, 5)
TABLE = np.array([2.5, -0.1, 7, 1e-3], dtype=np.float32)

@cuda.jit(device=True)
def ordered(a, b):
    if a > b:
        return b, a
    return a, b

@cuda.jit(device=True)
def clamp(x, low=-100, high=100):
    if not x >= low:
        return low
    elif x > high:
        x = high
    return x

@cuda.jit(device=True)
def bump(row, at):
    row[at] += 3
    return row[at - 1]

@cuda.jit(device=True)
def total_of(values):
    total = 0
    for value in values:
        total += value
    return total
"""


def arguments(seed):
    """Inputs, then the `OUTPUTS` arrays that a kernel changes."""
    rng = np.random.default_rng(seed)
    arrays = []
    for name in INTEGER_TYPES:
        low, high = max(np.iinfo(name).min, -(1 << 31)), min(np.iinfo(name).max, (1 << 32) - 1)
        pool = [low, high, 0, 1, 2, max(low, -1), *rng.integers(low, high, 6), *rng.integers(max(low, -9), 9, 8)]
        arrays.append(rng.choice(pool, THREADS).astype(name))
    pool = [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.1, 3.0, *rng.normal(0, 50, 12)]
    arrays += [rng.choice(pool, THREADS).astype(name) for name in FLOAT_TYPES]
    grid = rng.integers(-99, 99, (THREADS, COLUMNS)).astype("int16")
    outputs = [np.zeros((THREADS, COLUMNS), "int32"), np.zeros((THREADS, SLOTS), "int64"), np.zeros((THREADS, SLOTS))]
    return [*arrays, grid, np.int64(THREADS - 3), np.int32(COLUMNS), *outputs]


class Integer(NamedTuple):
    text: str
    bound: int


def _bound_of(name):
    return min(int(np.iinfo(name).max) + 1, 1 << 32)


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.integers, self.floats, self.counters = ["p", "q", "r"], ["x", "y"], []
        self.slot = 0

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    # Expressions

    def index(self, depth, length=THREADS):
        value = self.integer(depth - 1).text if depth > 0 else "i"
        own = ["i", "i", "i - 7", "-1 - i"] if length == THREADS else []
        inside = f"int64({value}) % {length}"
        return self.pick(*own, inside, f"{inside} - {length}", str(self.random.randrange(-length, length)))

    def leaf(self, depth):
        match self.random.randrange(9):
            case 0 | 1:
                return Integer(self.pick(*self.integers, *self.counters), LIMIT)
            case 2 | 3 | 4:
                name = self.pick(*INTEGER_TYPES)
                return Integer(f"a_{name}[{self.index(depth)}]", _bound_of(name))
            case 5:
                return Integer(self.pick("i", "n", "m", "cuda.threadIdx.x", "len(a_int8)", "SEVEN", "SMALL"), 64)
            case 6:
                column = self.index(depth, COLUMNS)
                return Integer(self.pick(f"grid[i, {column}]", f"grid[i][{column}]", f"STEPS[{column}]"), 100)
            case 7 if self.chance(0.5):
                column = self.index(0, COLUMNS)
                return Integer(self.pick(f"bump(cells[i], {self.pick(1, 2, 4)})", f"cells[i, {column}]"), 1 << 31)
        value = self.pick(0, 1, 2, 3, 5, 255, -1, -7, 1000, 0x7FFFFFFF, 0xFFFFFFFF)
        return Integer(f"({value})", abs(value) + 1)

    def integer(self, depth):
        """Of at most `LIMIT`."""
        value = self.operation(depth) if depth > 0 else self.leaf(0)
        if value.bound <= LIMIT:
            return value
        if self.chance(0.5):
            return Integer(f"({value.text} {self.pick('% 1000003', '& 0xFFFF', '% -977')})", 1 << 20)
        name = self.pick(*INTEGER_TYPES[:6])
        return Integer(f"{name}({value.text})", _bound_of(name))

    def operation(self, depth):
        (a, a_bound), kind = self.integer(depth - 1), self.random.randrange(16)
        if kind < 7:
            b, b_bound = self.integer(depth - 1)
            symbol = self.pick("+", "+", "-", "*", "//", "%", "&", "|", "^")
            if symbol == "*" and a_bound * b_bound > 1 << 62:
                b, b_bound = f"int16({b})", 1 << 15
            # The difference of unsigned numbers wraps, to something huge.
            bound = {"*": a_bound * b_bound, "-": 1 << 64, "//": a_bound, "%": b_bound}
            return Integer(f"({a} {symbol} {b})", bound.get(symbol, 2 * max(a_bound, b_bound)))
        match kind:
            case 7:
                count = self.pick(1, 3, 24, f"({self.integer(depth - 1).text} & 15)")
                return self.pick(Integer(f"({a} << {count})", a_bound << 24), Integer(f"({a} >> {count})", a_bound))
            case 8:
                return self.pick(Integer(f"({self.pick('-', '~')}{a})", 1 << 64), Integer(f"abs(int32({a}))", 1 << 31))
            case 9:
                name = self.pick(*INTEGER_TYPES[:6])
                return Integer(f"{name}({a})", _bound_of(name))
            case 10:
                b = f"int32({self.integer(depth - 1).text})"
                a = f"int64({a})" if self.chance(0.5) else f"{self.pick(*INTEGER_TYPES[:6])}({a})"
                forms = [f"min({a}, {b})", f"max({a}, {b}, 2)", f"({a} or {b})", f"({a} and {b})"]
                forms += [f"({a} if {self.condition(depth - 1)} else {b})", f"ordered({a}, {b})[{self.pick(0, 1)}]"]
                return Integer(self.pick(*forms), LIMIT)
            case 11:
                return Integer(f"{self.pick('int', 'round', 'int32', 'int16')}(clamp({self.real(depth - 1)}))", 101)
            case 12:
                return Integer(f"({self.condition(depth - 1)} + {a})", a_bound + 1)
            case 13:
                return Integer(f"(int8({a}) ** {self.pick(2, 3, 0, '(i % 5)', 'uint8(2)')})", 1 << 29)
            case 14:
                name = self.pick("popc", "clz", "ffs")
                return Integer(f"cuda.{name}({self.pick('int32', 'uint32', 'int64')}({a}))", 65)
        return Integer(f"total_of({self.view()})", 1 << 13)

    def view(self):
        def bound():
            return self.pick("", "", 1, 3, -2, 9, "i % 7", "i % 9 - 6")

        return self.pick(
            "grid[i]",
            f"grid[i, {bound()}:{bound()}]",
            f"grid[{bound()}:{bound()}, {self.index(0, COLUMNS)}]",
            f"grid[i][{bound()}:{bound()}:{self.pick(2, -1, -2, '1 + i % 2', 'i % 2 * 4 - 2')}]",
            f"a_int8[i:][{bound()}:4]",
        )

    def real(self, depth):
        if depth <= 0:
            arrays = [f"a_{name}[{self.index(0)}]" for name in FLOAT_TYPES + FLOAT_TYPES[:1]]
            return self.pick(*self.floats, *arrays, "0.1", "2.0", "float32(1.7)", "HALF", f"TABLE[{self.index(0, 4)}]")
        a = self.real(depth - 1)
        b = self.integer(depth - 1).text if self.chance(0.4) else self.real(depth - 1)
        first, second = self.pick((a, b), (b, a))
        match self.random.randrange(10):
            case 0 | 1 | 2:
                return f"({first} {self.pick('+', '-', '/')} {second})"
            case 3:
                product = self.pick(f"{first} * {second}", f"{first} * {second}", f"{a} ** {self.pick(2, 3, -2)}")
                return f"math.copysign({product}, a_float32[i])"
            case 4:
                return f"(math.copysign({first}, a_float32[i]) {self.pick('//', '%')} {second})"
            case 5:
                return self.pick(f"math.sqrt(abs({b} + 0))", f"math.floor({b})", f"math.ceil({a})", f"math.fabs({b})")
            case 6:
                return self.pick(f"float32({b})", f"float64({b})", f"float({b})", f"(-{a})")
            case 7:
                return f"{self.pick('min', 'max')}({first}, {second})"
            case 8:
                return f"({first} if {self.condition(depth - 1)} else {second})"
        return f"({self.integer(depth - 1).text} / {b})"

    def number(self, depth):
        return self.real(depth) if self.chance(0.3) else self.integer(depth).text

    def condition(self, depth):
        def compared():
            return f"{self.pick('<', '<=', '>', '>=', '==', '!=')} {self.number(max(depth - 1, 0))}"

        match self.random.randrange(7) if depth > 0 else 0:
            case 1:
                return f"({self.condition(depth - 1)} {self.pick('and', 'or', '&', '^')} {self.condition(depth - 1)})"
            case 2:
                return f"(not {self.number(depth - 1)})"
            case 3:
                return f"({self.number(depth - 1)} {compared()} {compared()})"
            case 4:
                return f"({self.integer(depth - 1).text} {self.pick('in', 'not in')} (0, 1, -1, 5))"
        return f"({self.number(depth)} {compared()})"

    # Statements

    def signed(self, depth):
        """Where an unsigned 64-bit number meets a signed one, Numba makes a float of both."""
        text = self.integer(depth).text
        return self.pick(f"{text} + 0", f"int64({text})", f"{self.pick(*INTEGER_TYPES[:6])}({text})")

    def write(self, indent, text):
        self.lines.append("    " * indent + text)

    def output(self, indent, integer, real):
        self.slot = self.slot % (SLOTS - 6) + 1
        self.write(indent, f"ints[i, {self.slot}] {self.pick('=', '^=')} {integer}")
        self.write(indent, f"floats[i, {self.slot}] = {real}")

    def block(self, indent, is_in_loop):
        for _ in range(self.random.randint(1, 3)):
            self.statement(indent, is_in_loop)

    def statement(self, indent, is_in_loop):
        p, q = self.random.sample(self.integers, 2)
        x = self.pick(*self.floats)
        match self.random.randrange(13 if indent < 3 else 8):
            case 0:
                self.write(indent, f"{p} = {self.signed(2)}")
            case 1:
                self.write(indent, self.pick(f"{x} = {self.real(2)}", f"{x} {self.pick('+=', '-=')} {self.number(1)}"))
            case 2:
                self.write(indent, f"{p} {self.pick('+=', '-=', '^=', '//=')} int16({self.integer(1).text})")
            case 3:
                self.write(
                    indent, self.pick(f"{p}, {q} = {q}, {p}", f"{p}, {q} = {self.signed(1)}, {p}", "x, y = y, x")
                )
            case 4 | 5:
                self.output(indent, self.operation(2).text, self.real(2))
            case 6:
                cell, other = [f"cells[i, {self.index(1, COLUMNS)}]" for _ in range(2)]
                value = self.integer(1).text
                atomic = f"{p} = cuda.atomic.{self.pick('add', 'max', 'xor')}(cells, (i, -2), {value})"
                self.write(indent, self.pick(f"{cell} += {value}", f"{cell}, {other} = {other}, {value}", atomic))
            case 7 if is_in_loop:
                self.write(indent, f"if {self.condition(1)}:")
                self.write(indent + 1, self.pick("break", "continue"))
            case 7:
                self.write(indent, f"{p} = {q} = {self.signed(1)}")
            case 8 | 9:
                for keyword in ["if", *["elif"] * self.pick(0, 0, 1)]:
                    self.write(indent, f"{keyword} {self.condition(2)}:")
                    self.block(indent + 1, is_in_loop)
                self.otherwise(indent, is_in_loop)
            case _:
                self.loop(indent, p)
                self.otherwise(indent, is_in_loop)

    def otherwise(self, indent, is_in_loop):
        if self.chance(0.35):
            self.write(indent, "else:")
            self.block(indent + 1, is_in_loop)

    def loop(self, indent, p):
        k, item = self.pick(f"k{indent}", f"k{indent}", p), f"item{indent}"
        small = f"{self.pick('int32', 'int64')}({self.integer(1).text} % 6)"
        ranges = [small, "m", f"{small}, m", f"5, {small}, -2", f"{small}, int32(4), int32(i % 2 * 4 - 1)", "i, n, 16"]
        names = [k]
        match self.random.randrange(7):
            case 0:
                self.write(indent, f"{item} = {small}")
                self.write(indent, f"while {item} < 7 and {self.pick('True', self.condition(1))}:")
                self.write(indent + 1, f"{item} += 2")
                names = [item]
            case 1:
                self.write(indent, f"for {k} in {self.pick(self.view(), 'STEPS', f'({p} + 0, 4, n)')}:")
            case 2:
                pairs = self.pick(f"enumerate({self.view()})", f"zip({self.view()}, range(3))", "enumerate(STEPS, 2)")
                self.write(indent, f"for {k}, {item} in {pairs}:")
                names.append(item)
            case _:
                self.write(indent, f"for {k} in range({self.pick(*ranges)}):")
        self.counters += names
        self.block(indent + 1, is_in_loop=True)
        del self.counters[-len(names) :]

    def kernel(self, name):
        self.write(0, f"@cuda.jit\ndef {name}({', '.join(parameter for parameter, _ in PARAMETERS)}):")
        self.write(1, "i = cuda.grid(1)\n    if i >= n:\n        return")
        for variable in self.integers:
            self.write(1, f"{variable} = {self.pick('0', 'i', 'm', *[f'a_{type}[i]' for type in INTEGER_TYPES[::2]])}")
        for variable in self.floats:
            self.write(1, f"{variable} = {self.pick('0.0', 'float32(1)', 'a_float32[i]', 'a_float64[i]')}")
        for _ in range(self.random.randint(3, 5)):
            self.statement(1, is_in_loop=False)
        self.write(1, "ints[i, -1], ints[i, -2], ints[i, -3], floats[i, -1], floats[i, -2] = p, q, r, x, y")
        return "\n".join(self.lines) + "\n"


def source_of(seeds):
    """A module with the kernel `kernel_SEED` for each seed."""
    return "\n".join([PRELUDE, *[_Writer(seed).kernel(f"kernel_{seed}") for seed in seeds]])
