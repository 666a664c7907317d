"""An enum's members act as they do in Python, in host constants and in kernels, or are refused."""

import enum

import numpy as np
import pytest

import cs2cu
from tests.frontend.python.support import errors_of, kernel_source, outputs

ENUMS = """
import enum
class Colour(enum.Enum):
    NONE, RED = 0, 1
class Shape(enum.Enum):
    CIRCLE = 1
class Base(enum.IntFlag):
    def __str__(self): return self.name
class Bits(Base):
    A = enum.auto()
    B = enum.auto()
    C = 4
class Whole(enum.IntEnum):
    A = 1.9
class Doubled(enum.IntEnum):
    def __new__(cls, value): return int.__new__(cls, 2 * value)
    A = 1
"""


def source(host, body):
    return kernel_source(body, before=f"{ENUMS}M = {host}")


@pytest.mark.parametrize(
    ("host", "body", "value"),
    [
        ("3 if Colour.NONE else 4", "out[0] = M", 3),
        ("Colour.RED == 1", "out[0] = M", 0),
        ("~Bits.A", "out[0] = M + Bits.B.value", 8),
        ("Whole.A", "out[0] = M", 1),
        ("Colour.RED", "out[0] = (M is Shape.CIRCLE) + (M == Shape.CIRCLE) + 4 * (M is Colour.RED)", 4),
        ("(Colour.NONE, Colour.RED)", "c = M[0]\nif out[0] == 0: c = M[1]\nout[0] = c.value + (c in M)", 2),
        ("Colour.RED", "out[0] = 2 + isinstance(M, int)", 2),
        ("Colour.RED", "out[Colour.NONE] = M", 1),
        ("Colour.RED", "out[0] = int(M) + 2 * M - -M + max(M, 0) + (M > 0)", 6),
        ("Colour.RED", "for k in range(M): cuda.atomic.add(out, 0, M)", 1),
        ("Colour.RED", "x = 5\nif out[0] == 0: x = M\nout[0] = x", 1),
        ("Colour.NONE", "out[0] = 1 if M else 2", 1),
        ("0", "def f(): return out[0]\nout[0] = 2 + isinstance(f, tuple)", 2),
    ],
)
def test_a_member_has_its_own_meaning(load_source, host, body, value):
    assert outputs(load_source(source(host, body), "reference", "kernels.py")) == [value]


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("Doubled.A.value", "its own __new__"),
        ("Colour.RED == 1", "not defined for Colour and int64"),
        ("1 if Colour.NONE else 2", "neither true nor false"),
        ("bool(Colour.NONE)", "Colour"),
        ("len(out) is Whole.A", "`is` compares only"),
        ("(2.5).value", "'.value' is not supported"),
        ("isinstance(cuda.float32x2(1, 2), tuple)", "cannot tell a vector"),
    ],
)
def test_what_would_show_the_representation_is_refused(translate_source, expression, reason):
    assert reason in errors_of(translate_source, source("0", f"out[0] = {expression}"))[0].message


def test_an_argument_keeps_its_class(load_source, backend):
    colours, shapes = enum.Enum("Colour", {"NONE": 0, "RED": 1}), enum.Enum("Shape", {"CIRCLE": 1})

    def live(out, given):
        out[0] = given is colours.RED

    text = kernel_source("out[0] = given is Colour.RED", None, "out, given", ENUMS)
    for kernel in (cs2cu.kernel(live, backend=backend), load_source(text, backend, "kernels.py").k):
        for given in (colours.RED, shapes.CIRCLE, colours.NONE, colours.RED):
            kernel[1, 1](out := np.zeros(1), given)
            assert out[0] == (given is colours.RED)
