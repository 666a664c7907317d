"""A random, well-typed C# kernel with its own types and helpers, and inputs for it, all from one seed."""

import random
from dataclasses import dataclass

import numpy as np

from tests.fuzz import primitives
from tests.fuzz.expressions import ENUM, SLOTS, Place, Scope
from tests.fuzz.fragments import Code, block, indented, statement, text
from tests.fuzz.wrapping import BUCKETS, Wrapping

BLOCK, THREADS = 16, 43
TUNABLE_THREADS = 4_500
"""Enough for a tuned kernel to have both whole tiles and a ragged one."""
HEADER = "using System;\nusing Cudafy;\n"

_POSITION = "thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x"
_FRAMES = [
    f"int i = {_POSITION};\nif (i < n) ",
    f"int i = {_POSITION};\nif (i >= n) return;\n",
    f"for (int i = {_POSITION}; i < n; i += thread.blockDim.x * thread.gridDim.x) ",
]


@dataclass
class Program:
    """`parameters` holds the name, element type and length of each; a scalar has no length."""

    seed: int
    code: Code
    parameters: list
    is_aliased: bool
    threads: int

    @property
    def grid(self):
        return -(-self.threads // BLOCK)

    def source(self, name):
        """A class that holds the kernel `name`."""
        return indented(str(self.code)).replace("$kernel", name)

    def arguments(self):
        chance, made = random.Random(self.seed), {"n": np.int32(self.threads)}
        for name, type, length in self.parameters:
            if name in ("whole", "real"):
                made[name] = np.full(length, 77, primitives.DTYPES[type])
            elif length:
                made[name] = np.resize(primitives.array(chance, type, length // self.threads * THREADS), length)
            else:
                made[name] = primitives.array(chance, type, 9)[0]
        if self.is_aliased:
            made["d1"] = made["d0"]
        return made


def generate(seed, is_tunable=False):
    """A tunable program leaves out what stops the optimiser, such as `goto` and references to elements."""
    return _Generator(random.Random(seed), is_tunable).program(seed)


class _Generator(Wrapping):
    @property
    def threads(self):
        return TUNABLE_THREADS if self.is_tunable else THREADS

    def program(self, seed):
        members = ["static T Same<T>(T x) => x;\n", self.enum(), self.constant(), self.constant(), self.table()]
        members.append(BUCKETS)
        first, second = self.pick(self.scalars), self.pick(self.scalars)
        self.members[f"({first}, {second})"] = [Place(".Item1", first), Place(".Item2", second)]
        members += [self.struct(name) for name in ["Inner", "Outer"][: self.pick([0, 1, 1, 2])]]
        for number in range(self.chance.randrange(3)):
            code, method = self.function(self.scope.inner(), f"Helper{number}", modifiers="static ")
            members.append(code)
            self.scope.methods.append(method)
        kernel, parameters = self.kernel()
        is_aliased = parameters[0][1:] == parameters[1][1:] and self.chance.random() < 0.5
        return Program(
            seed, text("public class Of$kernel ", block(*members, kernel), "\n"), parameters, is_aliased, self.threads
        )

    def enum(self):
        low, high = sorted(self.chance.sample(range(1, 9), 2))
        return statement(f"public enum {ENUM} : {self.underlying} {{ A, B = {low}, C = {high} }}")

    def constant(self):
        type, name = self.pick(self.scalars), self.name("C")
        with self.within(Scope()):
            initial = self.expression(type, 2)
        initial = initial if initial.is_constant else primitives.literal(self.chance, type)
        self.constants.append((name, type))
        return statement(f"const {type} {name} = ", initial, ";")

    def table(self):
        type = self.pick(self.scalars)
        self.declare("Table[?]", type, is_writable=False)
        values = ", ".join(str(primitives.literal(self.chance, type)) for _ in range(SLOTS))
        return statement(f"static readonly {type}[] Table = {{ {values} }};")

    def struct(self, name):
        types = [self.pick(self.scalars), self.any_type(), self.any_type()][: self.chance.randint(2, 3)]
        fields = [(f"F{number}", type) for number, type in enumerate(types)]
        lines = [f"public {type} {field};\n" for field, type in fields]
        parameters = ", ".join(f"{type} {field}" for field, type in fields)
        lines.append(
            f"public {name}({parameters}) {{ {' '.join(f'this.{field} = {field};' for field, _ in fields)} }}\n"
        )
        with self.within(self.scope.inner()):
            for field, type in fields:
                self.declare(field, type)
            getter, own = self.assignable(types[0], 2), self.scope.inner()
            self.declare("value", types[0])
            setter = block("F0 = value;\n", self.action(0))
        lines.append(statement(f"public {types[0]} P ", block("get => ", getter, ";\nset ", setter, "\n")))
        self.members[name] = [*[Place(f".{field}", type) for field, type in fields], Place(".P", types[0], True, False)]
        code, method = self.function(own, "Change", modifiers="public ", owner=name, depth=0)
        with self.within(self.scope.inner()):
            self.declare("left", name)
            self.declare("right", name)
            total = self.aggregate(name, 1)
        lines += [code, statement(f"public static {name} operator +({name} left, {name} right) => ", total, ";")]
        self.scope.methods.append(method)
        return statement(f"[Cudafy] public struct {name} ", block(*lines))

    def kernel(self):
        parameters = []
        for number, type in enumerate([self.scalars[0], self.pick(self.scalars[:2]), *self.scalars[2:]]):
            is_wide = self.chance.random() < 0.4 and not self.is_tunable
            parameters.append((f"d{number}", type, self.threads * (SLOTS if is_wide else 1)))
            path = f"d{number}[i * {SLOTS} + ?]" if is_wide else f"d{number}[i]"
            self.scope.places.append(Place(path, type, self.chance.random() < 0.7, not self.is_tunable))
        for number in range(2):
            parameters.append((f"s{number}", self.pick(self.scalars), None))
            self.declare(*parameters[-1][:2], is_writable=self.chance.random() < 0.3)
        self.declare("i", "int", is_writable=False)
        first = len(self.scope.places)
        lines = [self.local(0, type) for type in [*self.chance.sample(self.scalars, 3), None, None]]
        if self.chance.random() < 0.25 and not self.is_tunable:
            code, method = self.function(self.scope.inner(), "Local", depth=0)
            lines.append(code)
            self.scope.methods.append(method)
        lines += [self.statements(2), self.statements(1, 4), self.hashed_lookup(), self.wrapping_loop()]
        shown = [place for place in self.scope.places[first:] if place.is_variable and place.type not in self.members]
        lines += [self.report(place, f"[i * {len(shown)} + {number}]") for number, place in enumerate(shown)]
        parameters += [("whole", "long", self.threads * len(shown)), ("real", "double", self.threads * len(shown))]
        written = ", ".join(f"{type}{'[]' if length else ''} {name}" for name, type, length in parameters)
        head = f"[Cudafy] public static void $kernel(GThread thread, int n, {written}) "
        return text(head, block(self.pick(_FRAMES), block(*lines), "\n"), "\n"), parameters

    def report(self, place, index):
        read = place.path.replace("?", f"(i & {SLOTS - 1})")
        if place.type in primitives.REALS:
            return statement(f"real{index} = {read};")
        return statement(f"whole{index} = {read} ? 1 : 0;" if place.type == "bool" else f"whole{index} = (long){read};")
