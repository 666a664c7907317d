"""What is outside the dialect is refused at its place, with a way to rewrite it."""

import pytest

from tests.frontend.python.support import errors_of, kernel_source

HELPERS = """
def on_host(x):
    return x
@cuda.jit(device=True)
def add(a, b=1):
    return a + b
@cuda.jit(device=True)
def ping(n):
    return pong(n) if n else 0
@cuda.jit(device=True)
def pong(n):
    return ping(n - 1)
@cuda.jit(device=True)
def forever(n):
    return forever(n)
@cuda.jit(device=True)
def find(n):
    if n > 0:
        return n
from missing import LIMIT
LIST = [1, 2]
"""


@pytest.mark.parametrize(
    ("body", "place", "words"),
    [
        ("try:\n    pass\nfinally:\n    pass", "try", "`try`"),
        ("with lock:\n    pass", "with", "`with`"),
        ("def inner(n):\n    return inner(n)\ninner(1)", "inner", "cannot call itself"),
        ("x = 1\ndef inner():\n    nonlocal x\n    x = 2\nprint(inner())", "nonlocal x", "cannot assign to 'x'"),
        ("def inner():\n    return out[0]\nkept = inner", "inner", "cannot be kept"),
        ("x = cuda.libdevice.dadd_up(1, 2)", "cuda.libdevice.dadd_up", "dadd_up"),
        ("x = [i for i in range(3)]", "for", "comprehension"),
        ("x = sum(i for i in out)", "for", "comprehension"),
        ("x = {1: 2}", "{1: 2}", "a dict"),
        ("x = {1, 2}", "{", "a set"),
        ("x = [1, 2]", "[1, 2]", "a list"),
        ("x = LIST[0]", "LIST", "is a list"),
        ("a, *rest = 1, 2", "*", "unpacking"),
        ("yield 1", "yield", "`yield`"),
        ("global N\nN = 1", "global N", "cannot assign to 'N'"),
        ("match out[0]:\n    case 1: pass", "match out[0]:", "`match`"),
        ("print(f'{out}')", "f'{out}'", "f-string"),
        ("x = np.zeros(3)", "np.zeros", "'numpy.zeros'"),
        ("x = np.sqrt(out)", "np.sqrt(out)", "an output array"),
        ("x = np.expm1(1j)", "np.expm1(1j)", "expm1 of a complex number"),
        ("x = out.cumsum()", "out.cumsum", "'.cumsum'"),
        ("x = out + 1", "out + 1", "not defined for float64[:] and int64"),
        ("out[1:] = out[:-1]", "out[1:]", "cannot assign"),
        ("cuda.cg.this_block().sync()", "cuda.cg.this_block", "'cuda.cg.this_block'"),
        ("s = cuda.local.array(len(out), float32)", "cuda.local.array(len(out), float32)", "must be a constant"),
        ("x = on_host(1)", "on_host(1)", "is host code"),
        ("x = LIMIT", "LIMIT", "'missing.LIMIT'"),
        ("x = ping(3)", "ping(n - 1)", "through another function"),
        ("x = forever(3)", "forever", "cannot be inferred"),
        ("x = out[1.0]", "out[1.0]", "must be an integer"),
        ("x = (1, 2.5)[len(out)]", "(1, 2.5)[len(out)]", "one type"),
        ("x = None\nif out[0]:\n    x = 1\nout[0] = x", "x", "on one path"),
        ("x = (1,)\nfor i in out:\n    x = (x,)\nprint(x)", "x", "on one path"),
        ("x = find(out[0])\nif x is not None:\n    out[0] = x", "x is not None", "None on another"),
        ("r = range(3)", "r", "cannot be kept"),
        ("math = math.pi", "math", "read before it is assigned"),
        ("out[0] = 1j", "out[0]", "cannot convert complex128"),
        ("return 1", "return 1", "cannot return a value"),
    ],
)
def test_refusals_with_help(translate_source, body, place, words):
    error = errors_of(translate_source, kernel_source(body, before=HELPERS + "k[1, 1]()"))[0]
    assert error.span.text == place
    assert words in error.message
    assert error.help


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1 +", "unexpected end of line"),
        ("x = 1\n  y = 2", "unexpected indent"),
        ("if out[0]:\n    x = 1\n  y = 2", "this line's indentation matches no open block"),
        ("if out[0]:\nx = 1", "an indented block must follow this line"),
        ("x = 012", "this is not a valid number"),
        ("x = (1]", "']' matches no open bracket"),
        ("x = 'a", "this string is never closed"),
        ("out[0] + 1 = 2", "this cannot be assigned to"),
        ("break", "`break` is outside a loop"),
        ("x = nothing", "the name 'nothing' is not defined"),
        ("x = 1 << 64", "this integer does not fit in 64 bits"),
        ("x = out[0] & 1", "`&` is not defined for float64 and int64"),
        ("x = out[0, 1]", "float64[:] cannot take 2 indices"),
        ("x, y = cuda.grid(3)", "cannot unpack (int64, int64, int64) into 2 targets"),
        ("x = add()", "'add' needs an argument for 'a'"),
        ("x = add(1, a=2)", "'add' has no parameter 'a' left to give"),
        ("x = math.log(2, 3)", "math.log(): too many positional arguments"),
        ("cuda.atomic.xor(out, 0, 1)", "there is no atomic xor on float64"),
        ("s = cuda.shared.array(10**5, float32)", "a shared array has at least one axis, and at most 48 KB"),
    ],
)
def test_mistakes(translate_source, body, message):
    assert [error.message for error in errors_of(translate_source, kernel_source(body, before=HELPERS))] == [message]


def test_each_error_is_reported_and_none_that_follows_from_it(translate_source):
    body = """
        x = first
        for i in range(x):
            y = second
            out[i] = y + x
        out[y] = add(out, 1)
        out[0] = add(out, 1)
    """
    errors = errors_of(translate_source, kernel_source(body, before=HELPERS))
    assert [error.span.text for error in errors] == ["a + b", "first", "second"]
