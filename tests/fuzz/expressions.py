"""Random expressions of a given type. None of them throws: divisors and indices are made safe where they stand."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tests.fuzz import primitives
from tests.fuzz.fragments import (
    ASSIGNMENT,
    CONDITIONAL,
    PRIMARY,
    UNARY,
    Code,
    at_least,
    binary,
    cast,
    folded,
    listed,
    text,
    unary,
    value,
)
from tests.fuzz.primitives import INTEGERS, NARROWER, NUMBERS, OPERANDS, PROMOTED, REALS

ENUM = "Mode"
SLOTS = 4
"""The length of a local array, and of each thread's part of a parameter."""
COMPARISONS = ["==", "!=", "<", ">", "<=", ">="]
SHIFTS = ["<<", ">>", ">>>"]


class Place(NamedTuple):
    """Each `?` in `path` stands for an index."""

    path: str
    type: str
    is_writable: bool = True
    is_variable: bool = True
    """False for a property, which cannot be passed by reference."""


class Method(NamedTuple):
    """Each parameter is a modifier and a type. A method with an `owner` is called on a place of that type."""

    name: str
    result: str
    parameters: list
    owner: str | None = None


@dataclass
class Scope:
    places: list = field(default_factory=list)
    methods: list = field(default_factory=list)
    arrays: list = field(default_factory=list)
    """The names and element types of local arrays."""
    jumps: list = field(default_factory=list)
    result: str = "void"

    def inner(self, *jumps):
        return replace(
            self, places=[*self.places], methods=[*self.methods], arrays=[*self.arrays], jumps=[*self.jumps, *jumps]
        )


class Expressions:
    def __init__(self, chance):
        self.chance = chance
        self.pick = chance.choice
        self.scope = Scope()
        self.members = {}
        """The places within each struct and tuple type, as paths that begin with a dot."""
        self.constants = []
        self.scalars = [*chance.sample(list(primitives.DTYPES), 4), "int"]
        self.underlying = self.pick([type for type in INTEGERS if type != "char"])

    def any_type(self):
        return self.pick([*self.scalars, *self.scalars, ENUM, *self.members])

    def declare(self, path, type, is_writable=True):
        self.scope.places.append(Place(path, type, is_writable))
        for member in self.members.get(type, []):
            if member.is_variable:
                self.declare(path + member.path, member.type, is_writable)
            else:
                self.scope.places.append(member._replace(path=path + member.path, is_writable=is_writable))

    def place(self, type, depth, *, writable=False, variable=False):
        places = [
            p for p in self.scope.places if p.type == type and p.is_writable >= writable and p.is_variable >= variable
        ]
        if not places:
            return None
        first, *rest = self.pick(places).path.split("?")
        return text(first, *[part for after in rest for part in (self.index(depth - 1), after)])

    def index(self, depth):
        if depth <= 0 or self.chance.random() < 0.3:
            return str(self.chance.randrange(SLOTS))
        return text("((", self.expression(self.pick(["int", "byte", "uint", "long"]), depth), f") & {SLOTS - 1})")

    def expression(self, type, depth):
        """An expression of exactly this type."""
        if depth > 0 and self.chance.random() < 0.9:
            makers = [self.operation] * 8 + [self.conversion, self.effect, self.call] * 2
            if made := self.pick([*makers, self.conditional, self.rarity])(type, depth - 1):
                return made
        return self.leaf(type, depth)

    def assignable(self, type, depth):
        """An expression that converts to this type by itself."""
        return self.expression(self.pick([type, self.pick(NARROWER.get(type, [type]))]), depth)

    def varying(self, type, depth):
        """An expression that is no constant, since constants are typed and converted by rules of their own."""
        made = self.expression(type, depth)
        return value(type, f"Same<{type}>(", made, ")") if made.is_constant else made

    def leaf(self, type, depth):
        if self.chance.random() < 0.8:
            if place := self.place(type, depth):
                return value(type, place)
            if type in NUMBERS and (place := self.place(other := self.pick(self.numbers()), depth)):
                return cast(type, value(other, place))
        if type in self.members:
            return self.aggregate(type, 0)
        if named := [name for name, own in self.constants if own == type and self.chance.random() < 0.5]:
            return Code([self.pick(named)], type, PRIMARY, True)
        if type == ENUM:
            return Code([f"{ENUM}.{self.pick('ABC')}"], type, PRIMARY, True)
        return primitives.literal(self.chance, type)

    def numbers(self):
        return [type for type in self.scalars if type != "bool"]

    def aggregate(self, type, depth):
        fields = [member for member in self.members[type] if member.is_variable]
        if type.startswith("("):
            return value(type, "(", listed([self.expression(member.type, depth) for member in fields]), ")")
        if self.chance.random() < 0.6:
            return value(type, f"new {type}(", listed([self.assignable(member.type, depth) for member in fields]), ")")
        chosen = self.chance.sample(self.members[type], self.chance.randrange(3))
        settings = [text(member.path[1:], " = (", self.assignable(member.type, depth), ")") for member in chosen]
        return value(type, f"new {type} {{ ", listed(settings), " }")

    def operation(self, type, depth):
        if type == "bool":
            return self.condition(depth)
        if type == ENUM:
            if self.chance.random() < 0.3:
                return binary(type, self.varying(type, depth), self.pick("+-"), self.varying(self.underlying, depth))
            left = unary(type, self.pick(["~", ""]), self.expression(type, depth))
            return binary(type, left, self.pick("&|^"), self.expression(type, depth))
        if type in self.members:
            is_complete = any(method.owner == type for method in self.scope.methods)
            if not is_complete or self.chance.random() < 0.5:
                return self.aggregate(type, depth)
            return binary(type, self.expression(type, depth), "+", self.expression(type, depth))
        if type not in PROMOTED:
            return cast(type, self.operation("int", depth))
        operator = self.pick([*"++--**/%", "-x", *([] if type in REALS else [*"&|^", "~x", *SHIFTS])])
        own = self.pick([source for source, other in OPERANDS[type] if source == other])
        if operator in SHIFTS:
            return binary(type, self.expression(own, depth), operator, self.assignable("int", depth))
        if operator == "~x" or (operator == "-x" and type not in ("uint", "ulong")):
            negated = self.pick([own, "uint"]) if (operator, type) == ("-x", "long") else own
            return unary(type, operator[0], self.expression(negated, depth))
        left, right = self.operands(type, depth)
        return binary(type, left, operator[0], self.divisor(right) if operator in "/%" and type in INTEGERS else right)

    def operands(self, type, depth):
        """Two numbers that are promoted to this type."""
        if type in ("uint", "ulong") and self.chance.random() < 0.2:
            return self.expression(type, depth), primitives.literal(self.chance, "int", self.chance.randrange(300))
        pair = self.pick([(type, type), self.pick(OPERANDS[type])])
        make = self.varying if set(pair) == {"int", "uint"} else self.expression
        return make(pair[0], depth), make(pair[1], depth)

    def divisor(self, code):
        """Odd, so not 0, and with its second bit clear, so not -1."""
        safe = text("((", at_least(UNARY, code), " | 1 | 2) ^ 2)")
        if code.type not in PROMOTED:
            safe = text(f"unchecked(({code.type})", safe, ")")
        return replace(safe, is_constant=code.is_constant)

    def condition(self, depth):
        match self.chance.randrange(8):
            case 0:
                return unary("bool", "!", self.expression("bool", depth))
            case 1 | 2:
                operator = self.pick(["&&", "||", "&&", "||", "&", "|", "^", "==", "!="])
                return binary("bool", self.expression("bool", depth), operator, self.expression("bool", depth))
            case 3:
                type = self.pick([ENUM, *[type for type in self.members if type.startswith("(")]])
                operator = self.pick(COMPARISONS if type == ENUM else COMPARISONS[:2])
                return binary("bool", self.expression(type, depth), operator, self.expression(type, depth))
        left, right = self.operands(self.pick(["int", *PROMOTED]), depth)
        return binary("bool", left, self.pick(COMPARISONS), right)

    def conversion(self, type, depth):
        if type not in (*NUMBERS, ENUM):
            return None
        source = self.pick([*NUMBERS, *self.numbers(), ENUM])
        # C# leaves open what a constant real becomes when it is out of an integer's range.
        return cast(type, (self.varying if source in REALS and type not in REALS else self.expression)(source, depth))

    def conditional(self, type, depth):
        arms = [self.expression(type, depth), self.expression(type, depth)]
        if type in PROMOTED[2:] and self.chance.random() < 0.3:
            arms[self.chance.randrange(2)] = self.varying(self.pick(NARROWER[type]), depth)
        test, (first, second) = at_least(CONDITIONAL + 1, self.expression("bool", depth)), arms
        return folded(type, test, " ? ", first, " : ", at_least(CONDITIONAL, second), precedence=CONDITIONAL)

    def effect(self, type, depth):
        """An assignment, a compound assignment, an increment or a decrement."""
        if not (target := self.place(type, depth, writable=True)):
            return None
        operators = ["", *"&|^"] if type in ("bool", ENUM) else [""]
        if type in NUMBERS:
            operators += [*"+-*/%", "++", "--", *([] if type in REALS else [*"&|^", *SHIFTS])]
        operator = self.pick(operators)
        if operator in ("++", "--"):
            return value(type, *self.pick([(operator, target), (target, operator)]), precedence=UNARY)
        operand = self.assignable("int" if operator in SHIFTS else type, depth)
        if operator in ("/", "%") and type in INTEGERS:
            operand = self.divisor(operand)
        return value(type, target, f" {operator}= ", operand, precedence=ASSIGNMENT)

    def call(self, type, depth):
        if not (methods := [method for method in self.scope.methods if method.result == type]):
            return None
        method = self.pick(methods)
        receiver = []
        if method.owner:
            receiver = [self.place(method.owner, depth) or at_least(PRIMARY, self.expression(method.owner, depth)), "."]
        arguments = []
        for modifier, wanted in method.parameters:
            if modifier in ("ref", "out"):
                if not (place := self.place(wanted, depth, writable=True, variable=True)):
                    return None
                arguments.append(text(f"{modifier} ", place))
            else:
                arguments.append(self.assignable(wanted, depth))
        if self.chance.random() < 0.15:
            arguments = [text(f"p{n}: ", listed([argument])) for n, argument in enumerate(arguments)]
            self.chance.shuffle(arguments)
        return value(type, *receiver, f"{method.name}(", listed(arguments), ")")

    def rarity(self, type, depth):
        """A pattern, a switch expression, or one of the library's exact functions."""
        low, high = sorted(self.chance.sample(range(1, 100), 2))
        tested = at_least(UNARY, self.varying(self.pick([t for t in self.numbers() if t != "char"]), depth))
        if type == "bool":
            pattern = self.pick([f"> {low} and <= {high}", f"not (< {low} or {high})", f"{low} or >= {high}"])
            return value(type, "(", tested, f" is {pattern})")
        if type in REALS and self.chance.random() < 0.7:
            name = self.pick(["Abs", "Floor", "Ceiling", "Round", "Truncate", "Sqrt"])
            return value(type, f"Math{'F' * (type == 'float')}.{name}(", self.expression(type, depth), ")")
        if type in NUMBERS and type != "char" and self.chance.random() < 0.5:
            pair = listed([self.expression(type, depth), self.expression(type, depth)])
            return value(type, f"Math.{self.pick(['Min', 'Max'])}(", pair, ")")
        guard = text(" when ", at_least(PRIMARY, self.expression("bool", depth)))
        first, second, third = [text("(", self.expression(type, depth), ")") for _ in range(3)]
        arms = [f"< {low} => ", first, f", >= {high}", self.pick([guard, ""]), " => ", second, ", _ => ", third]
        return value(type, "(", tested, " switch { ", *arms, " })")
