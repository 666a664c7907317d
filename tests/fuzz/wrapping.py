"""Random hashes and loops that are meant to overflow, written in the ways that look most like index arithmetic."""

from tests.fuzz.fragments import statement
from tests.fuzz.statements import Statements

_SIZE = 13
BUCKETS = f"static readonly int[] Buckets = {{ {', '.join(str(number * number + 1) for number in range(_SIZE))} }};\n"

_FACTORS = [31, 33, 961, 25173, 65536, 1 << 20, 1664525, 0x20000000, -1640531535]
_REDUCTIONS = [
    "$h &= 7;",
    "$h = $h & 7;",
    f"$h %= {_SIZE}; if ($h < 0) $h += {_SIZE};",
    f"$h = ($h % {_SIZE} + {_SIZE}) % {_SIZE};",
    f"$h = (int)((uint)$h % {_SIZE});",
    "$h >>>= 29;",
    "$h = ($h >> 29) + 4;",
    "$h = (byte)$h / 20;",
    "$h = $h / 400000000 + 6;",
    f"$h = Math.Min(Math.Max($h, 0), {_SIZE - 1});",
    f"if ($h < 0 || $h >= {_SIZE}) $h &= 7;",
    f"if ((uint)$h >= {_SIZE}) $h = $h < 0 ? 1 : 2;",
]
_LOOPS = [
    "for (int $k = $start; $k >= 1; $k *= 2) $c++;",
    "for (int $k = $start; $k > 0; $k += $k) $c++;",
    "for (int $k = $start; $k > 0; $k += 0x10000000) $c++;",
    "for (int $k = int.MaxValue - $start % 9; $k > n; $k++) $c++;",
    "for (int $k = 0; $k < 16; $k++) if ($k * 0x20000000 + i < 0) $c++;",
    f"for (int $k = 0; $k < {_SIZE}; $k++) if ($k * $factor * n * n * 4099 < 0) $c += Buckets[$k];",
    "{ int $k = $start; do { $k = $k * $factor + 13849; $c++; } while ($k != n && $c < 20); $c ^= $k; }",
    "for (int $k = int.MaxValue - 3; $k <= int.MaxValue; $k++) if ($k < 0 || ++$c > 9) break;",
    "$c = int.MaxValue - 2; for (int $k = 0; $k < $start % 7; $k++) $c++; if ($c < 0) $c = 5;",
    "for (int $k = 0; $k < 9; $k++) $c += 0x1000000 * ($start & 63); if ($c < 0) $c = 5;",
]


class Wrapping(Statements):
    """Both statements belong in the kernel, where `i` is the thread's position and `n` the number of threads."""

    def hashed_lookup(self):
        name, found = self.name("hash"), self.name()
        mixed = self.pick(["i", "i + 1", "n - i", "i * i"])
        for _ in range(self.chance.randint(1, 4)):
            mixed = f"({mixed}) * {self.pick([*_FACTORS, 'n', 'n * n'])} + {self.pick(['7', 'i', 'n'])}"
        rounds = f"for (int $k = 0; $k < 12; $k++) {self.pick(['$h = $h * 31 + $k', '$h += $h * 32', '$h *= n'])}; "
        code = f"int $h = {mixed}; {self.pick(['', rounds])}{self.pick(_REDUCTIONS)} int {found} = Buckets[$h];"
        self.declare(found, "int")
        return statement(code.replace("$h", name).replace("$k", self.name("k")))

    def wrapping_loop(self):
        words = {
            "$k": self.name("k"),
            "$c": self.name("rounds"),
            "$start": self.pick(["1", "n", "(i + 1)"]),
            "$factor": str(self.pick(_FACTORS)),
        }
        code = f"int $c = 0; {self.pick(_LOOPS)}"
        for mark, word in words.items():
            code = code.replace(mark, word)
        self.declare(words["$c"], "int")
        return statement(code)
