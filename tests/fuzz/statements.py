"""Random statements. Every loop counts to a small limit, and every variable is assigned before it is read."""

from contextlib import contextmanager
from itertools import count

from tests.fuzz.expressions import ENUM, SLOTS, Expressions, Method
from tests.fuzz.fragments import block, listed, statement, text
from tests.fuzz.primitives import INTEGERS

# Fine in C#, and taken in C++ or CUDA.
_AWKWARD_NAMES = ["signed", "register", "template", "min", "fmodf", "blockIdx", "old", "result", "größe"]


class Statements(Expressions):
    def __init__(self, chance, is_tunable):
        super().__init__(chance)
        self.is_tunable = is_tunable
        self._numbers = count()
        self._awkward = chance.sample(_AWKWARD_NAMES, 2)

    def name(self, prefix="v"):
        return (
            self._awkward.pop() if self._awkward and self.chance.random() < 0.05 else f"{prefix}{next(self._numbers)}"
        )

    @contextmanager
    def within(self, scope):
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    def size(self):
        return self.pick([1, 2, 2, 3])

    def statements(self, depth, most=3):
        simple = [self.action] * 5 + [
            self.local,
            self.local,
            self.deconstruction,
            self.jump,
            self.local_array,
            self.alias,
        ]
        compound = [self.branch, self.branch, self.loop, self.loop, self.switch, self.skip] * 2 if depth else []
        if self.is_tunable:
            simple = [make for make in simple if make not in (self.local_array, self.alias)]
            compound = [self.branch, self.switch, self.uniform_loop] if depth else []
        length = self.chance.randint(1, most)
        return text(*[self.pick(simple + compound)(depth - 1) or self.action(0) for _ in range(length)])

    def body(self, depth, *jumps):
        with self.within(self.scope.inner(*jumps)):
            return block(self.statements(depth))

    def action(self, depth):
        for _ in range(10):
            make, type = self.pick([self.effect, self.effect, self.call]), self.any_type()
            if made := make(type, self.size()) or self.call("void", 1):
                return statement(*made.parts, ";")
        return statement(";")

    def local(self, depth, type=None):
        type, name = type or self.any_type(), self.name()
        is_inferred = self.chance.random() < 0.25 and not type.startswith("(")
        initial = (self.expression if is_inferred else self.assignable)(type, self.size())
        self.declare(name, type)
        return statement(f"{'var' if is_inferred else type} {name} = ", initial, ";")

    def local_array(self, depth):
        type, name = self.any_type(), self.name("a")
        if self.chance.random() < 0.25:
            self.declare(f"{name}[1, ?]", type)
            self.declare(f"{name}[?, ?]", type)
            return statement(f"var {name} = new {type}[{SLOTS}, {SLOTS}];")
        items = text(" { ", listed([self.assignable(type, 1) for _ in range(SLOTS)]), " }")
        self.declare(f"{name}[?]", type)
        self.scope.arrays.append((name, type))
        return statement(f"{type}[] {name} = new {type}[{SLOTS}]", self.pick([items, items, ""]), ";")

    def alias(self, depth):
        type, name = self.any_type(), self.name("r")
        if not (place := self.place(type, 2, writable=True, variable=True)):
            return None
        self.declare(name, type)
        return statement(f"ref {type} {name} = ref ", place, ";")

    def deconstruction(self, depth):
        type = self.pick([type for type in self.members if type.startswith("(")])
        targets = [self.place(member.type, 2, writable=True) for member in self.members[type]]
        return statement("(", listed(targets), ") = ", self.expression(type, 2), ";") if all(targets) else None

    def jump(self, depth):
        leave = self.pick([*self.scope.jumps, *self.scope.jumps, "return"])
        result = (
            [" ", self.assignable(self.scope.result, 1)] if leave == "return" and self.scope.result != "void" else []
        )
        if leave == "return" and not result and self.chance.random() < 0.8:
            return None  # A kernel that returns early shows less of its state.
        return statement("if (", self.varying("bool", 2), f") {leave}", *result, ";")

    def branch(self, depth):
        parts = ["if (", self.expression("bool", self.size()), ") ", self.pick([self.body(depth), self.action(0)])]
        if self.chance.random() < 0.5:
            parts += ["\nelse ", self.branch(depth) if self.chance.random() < 0.3 else self.body(depth)]
        return statement(*parts)

    def loop(self, depth):
        counter, type, limit = (
            self.name("k"),
            self.pick(["int", "int", "uint", "long", "byte"]),
            self.chance.randint(1, 4),
        )
        with self.within(self.scope.inner("break", "continue")):
            if self.scope.arrays and self.chance.random() < 0.4:
                array, type = self.pick(self.scope.arrays)
                self.declare(counter, type, is_writable=False)
                return statement(f"foreach (var {counter} in {array}) ", self.body(depth))
            self.declare(counter, type, is_writable=False)
            test = self.pick(["", text(" && (", self.expression("bool", 2), ")")])
            step = self.effect(self.any_type(), 1) if self.chance.random() < 0.3 else None
            steps = text(", ", *step.parts) if step else ""
            body, label, start = self.body(depth), self.name("again"), f"{type} {counter} = 0"
        match self.chance.randrange(6):
            case 0:
                return statement(block(f"{start};\nwhile ({counter}++ < {limit}", test, ") ", body, "\n"))
            case 1:
                return statement(block(f"{start};\ndo ", body, f" while (++{counter} < {limit}", test, ");\n"))
            case 2:
                again = text(f"if (++{counter} < {limit}", test, f") goto {label};\n")
                return statement(block(f"{start};\n{label}: do ", body, " while (false);\n", again))
            case 3:
                return statement(
                    f"for ({type} {counter} = {limit}; {counter} > 0", test, f"; --{counter}", steps, ") ", body
                )
        return statement(f"for ({start}; {counter} < {limit}", test, f"; {counter}++", steps, ") ", body)

    def uniform_loop(self, depth):
        """Every thread goes round it equally often."""
        counter = self.name("k")
        with self.within(self.scope.inner()):
            self.declare(counter, "int", is_writable=False)
            return statement(f"for (int {counter} = 0; {counter} < {self.size()}; {counter}++) ", self.body(depth))

    def switch(self, depth):
        type = self.pick([ENUM, *[type for type in self.scalars if type in INTEGERS and type != "char"]])
        selector = text("(", self.varying(type, 2), ")", "" if type == ENUM else " & 7")
        values = [f"{ENUM}.A", f"{ENUM}.B", f"{ENUM}.C"] if type == ENUM else self.chance.sample(range(8), 3)
        labels = self.chance.sample([*[f"case {value}" for value in values], "default"], self.chance.randint(2, 4))
        sections = []
        for position, label in enumerate(labels):
            later = [f"goto {target}" for target in labels[position + 1 :]]
            if later and self.chance.random() < 0.2:
                sections.append(f"{label}:\n")
                continue
            with self.within(self.scope.inner("break")):
                ending = self.pick(["break", "break", *later[: not self.is_tunable], *self.scope.jumps])
                sections += [f"{label}:\n", self.statements(depth, 2), f"{ending};\n"]
        return statement("switch (", selector, ") ", block(*sections))

    def skip(self, depth):
        """A jump forward, out of blocks and past declarations."""
        label = self.name("skip")
        with self.within(self.scope.inner(f"goto {label}")):
            skipped = [statement("if (", self.varying("bool", 1), f") goto {label};"), self.statements(depth)]
        return statement(block(*skipped, f"{label}: ;\n", self.action(0)))

    def function(self, scope, name, *, modifiers="", owner=None, depth=1):
        """The text of a method with a random signature, and how to call it."""
        kinds = [(self.pick(["", "", "", "ref", "ref", "out", "in"]), self.any_type()) for _ in range(self.size())]
        method = Method(name, self.pick([self.any_type(), *self.scalars, "void"]), kinds, owner)
        scope.result, scope.jumps = method.result, []
        with self.within(scope):
            for number, (modifier, type) in enumerate(kinds):
                if modifier != "out":
                    self.declare(f"p{number}", type, is_writable=modifier != "in")
            lines = []
            for number, (modifier, type) in enumerate(kinds):
                if modifier == "out":
                    lines.append(text(f"p{number} = ", self.assignable(type, 1), ";\n"))
                    self.declare(f"p{number}", type)
            lines.append(self.statements(depth, 2))
            if method.result != "void":
                lines.append(text("return ", self.assignable(method.result, 2), ";\n"))
        parameters = ", ".join(f"{modifier} {type} p{number}".strip() for number, (modifier, type) in enumerate(kinds))
        return statement(f"{modifiers}{method.result} {name}({parameters}) ", block(*lines)), method
