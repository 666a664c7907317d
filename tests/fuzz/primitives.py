"""C#'s primitive types, written down apart from the translator's own tables."""

import numpy as np

from tests.fuzz.fragments import PRIMARY, UNARY, Code

DTYPES = {
    "bool": np.bool_,
    "sbyte": np.int8,
    "byte": np.uint8,
    "char": np.uint16,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
REALS = ["float", "double"]
NUMBERS = list(DTYPES)[1:]
INTEGERS = NUMBERS[:-2]
PROMOTED = NUMBERS[5:]
_SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL"}
_EDGE_REALS = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    255.5,
    2.0**24,
    2.0**31,
    -(2.0**31),
    2.0**32,
    2.0**63,
    2.0**64,
    1e-40,
    3e38,
]


def widens(source, target):
    """Whether every value converts implicitly."""
    if source == target or target in REALS:
        return source == target or source in [*INTEGERS, "float"]
    if source not in INTEGERS or target not in INTEGERS or target == "char":
        return False
    narrow, wide = np.iinfo(DTYPES[source]), np.iinfo(DTYPES[target])
    return wide.min <= narrow.min and narrow.max <= wide.max


NARROWER = {target: [source for source in DTYPES if widens(source, target)] for target in DTYPES}


def _promoted(left, right):
    if "ulong" in (left, right) and {left, right} & {"sbyte", "short", "int", "long"}:
        return None
    return next(type for type in PROMOTED if widens(left, type) and widens(right, type))


OPERANDS = {type: [(a, b) for a in NUMBERS for b in NUMBERS if _promoted(a, b) == type] for type in PROMOTED}


def number(chance, type):
    """Small values, and those at which operations change their behaviour, are the likeliest."""
    if type == "bool":
        return chance.random() < 0.5
    if type in REALS:
        wide = chance.uniform(-1, 1) * 10 ** chance.randrange(-3, 20)
        return chance.choice([chance.randrange(-40, 40) / 4, chance.uniform(-9, 9), wide, chance.choice(_EDGE_REALS)])
    limits = np.iinfo(DTYPES[type])
    low, high = int(limits.min), int(limits.max)
    power = chance.choice([1, -1]) * 2 ** chance.randrange(limits.bits) + chance.randrange(-1, 2)
    choices = [
        chance.randrange(-3, 9),
        chance.randrange(70),
        power,
        chance.choice([low, high]),
        chance.randint(low, high),
    ]
    return (chance.choice(choices) - low) % (high - low + 1) + low


def array(chance, type, length):
    values = [number(chance, type) for _ in range(length)]
    if type in REALS:
        for special in (np.nan, np.inf, -np.inf):
            values[chance.randrange(length)] = special
    return np.array(values, DTYPES[type])


def literal(chance, type, value=None):
    if value is None and type != "bool" and chance.random() < 0.08:
        names = ["MinValue", "MaxValue"] + ["NaN", "PositiveInfinity", "NegativeInfinity", "Epsilon"] * (type in REALS)
        return Code([f"{type}.{chance.choice(names)}"], type, PRIMARY, True)
    value = number(chance, type) if value is None else value
    if type == "bool":
        written = str(value).lower()
    elif type in REALS:
        written = f"{np.float32(value)!s}f" if type == "float" else repr(float(value))
    elif type == "char":
        written = f"'\\u{value:04x}'"
    elif type in _SUFFIXES:
        written = (f"0x{value:X}" if value >= 0 and chance.random() < 0.2 else str(value)) + _SUFFIXES[type]
    else:
        written = f"({type}){value}"
    return Code([written], type, UNARY if written[0] in "-(" else PRIMARY, True)
