"""Probes of `System.Half`."""

import math

from .suite import Suite, each, triples, truths

_EDGES = [0.0, -0.0, 1, -1.5, 0.1, 65504, 6e-8, -6.1e-5, 2049, math.inf, -math.inf, math.nan]
# Ties, and doubles just beside them that rounding by way of a float would get wrong.
_OTHERS = [65519.99, 65520, 2.0**-25, 2.0**-25 * 1.0000000001, 2049.0000001, 2051, 2050.9999999, 300.7, -129.5, 2.5]
_INTEGERS = "sbyte byte char short ushort int uint long ulong"

_EXACT = [
    *("a", "(Half)(float)x", "(float)a", "-a", "+a", "a * b + c", "default(Half)", "new Half()", "i > 3 ? a : b"),
    *each("a # b", "+ - * / %"),
    *each("Half h = a; h#; h", "++ -- +=b"),
    *each("(#)a", _INTEGERS),
    *each("(Half)(#)(i * 477 - 999)", _INTEGERS),
    *each("Half.#", "Zero One NegativeOne NegativeZero MinValue MaxValue Epsilon E Pi Tau NaN"),
    *each("Half.#Infinity", "Positive Negative"),
    *truths(each("a # b", "== != < <= > >=")),
    *truths(each("Half.Is#(a)", "NaN Infinity Finite PositiveInfinity NegativeInfinity Normal Subnormal")),
    *truths(each("Half.Is#Integer(a)", "Even Odd")),
    *truths(["Half.IsInteger(a)", "a.Equals(b)", "(a, 1).Equals((b, 1))", "(a, c) == (b, c)"]),
    *truths(each("Half.Is#(Half.IsNaN(a) ? Half.NaN : a)", "Negative Positive")),
    *(
        "Math.Sign(a.CompareTo(b))",
        "Half.IsNaN(a) ? 9 : Half.Sign(a)",
        "Half.CopySign(a, Half.IsNaN(b) ? Half.One : b)",
    ),
    *each("Half.#(a)", "Abs Sqrt Floor Ceiling Truncate Round"),
    *each("Half.#(a, b)", "Min Max MinNumber MaxNumber"),
    *each("Half.#(a, b, c)", "FusedMultiplyAdd Lerp"),
    *("Half.Clamp(a, -Half.One, Half.E)", "Half.ScaleB(a, i % 40 - 20)"),
    *each("Half.IsNaN(a) ? 0 : BitConverter.HalfTo#16Bits(a)", "Int UInt"),
    *("BitConverter.UInt16BitsToHalf((ushort)(i * 421))", "BitConverter.Int16BitsToHalf((short)(i * 421))"),
    *("Third * Table[i % 3]", "var pair = new Pair { Low = a, High = b }; pair.Sum", "Twice(a)"),
    "Span<Half> some = stackalloc Half[3]; some[1] = a; Set(ref some[2], b); some[0] + some[1] - some[2]",
]
# These are rounded from floats, whose last digits matter only beside a tie.
_FUNCTIONS = "Cbrt Exp Exp2 Exp10 Log Log2 Log10 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh"
_ROUNDED = [*each("Half.#(a)", _FUNCTIONS), *each("Half.#(a, b)", "Pow Hypot Atan2")]
_HELPERS = """
    static readonly Half Third = (Half)(1 / 3.0);
    static readonly Half[] Table = { Half.One, (Half)0.1f, Half.NegativeInfinity };
    struct Pair { public byte Tag; public Half Low, High; public Half Sum => Low + High; }
    static T Twice<T>(T x) where T : INumber<T> => x + x + T.Zero;
    static void Set(ref Half place, Half value) => place = value;
"""
SUITE = Suite(
    "Halves",
    "double",
    triples("double", _EDGES, _OTHERS),
    "double x = v[i, 0]; Half a = (Half)x, b = (Half)v[i, 1], c = (Half)v[i, 2];",
    [*_EXACT, *_ROUNDED],
    helpers=_HELPERS,
)
