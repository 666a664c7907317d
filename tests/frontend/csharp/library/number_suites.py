"""Probes of the members that take numbers and characters."""

import math

import numpy as np

from translator.ir.builtins import simd

from .suite import DTYPES, Suite, draws, each, triples, truths

INTEGERS = {
    "sbyte": "SByte",
    "byte": "Byte",
    "short": "Int16",
    "ushort": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "long": "Int64",
    "ulong": "UInt64",
}
CHAR_SETS = "Digit Letter Upper Lower WhiteSpace Number Punctuation Separator Symbol"
CHAR_MAPS = "ToUpperInvariant ToLowerInvariant"
_TRANSCENDENTAL = "Exp Log Log10 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh"
_MODES = "ToEven AwayFromZero ToZero ToNegativeInfinity ToPositiveInfinity"
_WORDS = [0, 1, 0x7F80FF01, 0x80008000, 0x7FFF7FFF, 0xFFFFFFFF, 0x80808080, 0x00FF8001, 0x12345678, 0xFEDCBA98]


def _xyz(element):
    return f"{element} x = v[i, 0], y = v[i, 1], z = v[i, 2];"


def _real_inputs(element):
    info = np.finfo(DTYPES[element])
    edges = [0.0, -0.0, 1, -1, 2.5, -0.5, 10, info.max, -info.smallest_subnormal, math.inf, -math.inf, math.nan]
    ties = [0.5, 1.5, -2.5, 3.5, 0.125, 2.675, -1.005, 0.5 - float(info.epsneg) / 2, 1 / float(info.eps) + 1]
    limits = [127.5, -128.5, 255.49, 32767.5, 65534.5, 2147483520, -(2.0**31), 4294967040, -(2.0**63), 1.8e19]
    others = [*ties, *limits, info.smallest_normal, 0.1, -0.7, 1 / 3, 3, 7.25, 1234.56789, 1e8, 1e16, -1e-5]
    return triples(element, edges, others)


def _shared_reals(owner, other_names):
    """What Math, MathF, float and double all have."""
    exact = [
        *each(f"{owner}.#(x)", "Sqrt Floor Ceiling Truncate Round Abs BitIncrement BitDecrement ILogB"),
        *each(f"{owner}.#(x, y)", f"Min Max MinMagnitude MaxMagnitude CopySign {other_names}"),
        *each(f"{owner}.Round(x, MidpointRounding.#)", _MODES),
        *each(f"{owner}.#", "E Tau"),
        f"{owner}.Round(x, 2)",
        f"{owner}.Round(x, i % 7, (MidpointRounding)(i % 5))",
        f"{owner}.FusedMultiplyAdd(x, y, z)",
        f"{owner}.FusedMultiplyAdd(x, y, -(x * y))",
        f"{owner}.ScaleB(x, (i - 90) * 13)",
        f"{owner}.ScaleB(x, i % 9 - 4)",
        f"x != x ? 7 : {owner}.Sign(x)",
    ]
    close = [
        *each(f"{owner}.#(x)", f"{_TRANSCENDENTAL} Cbrt Log2 Asinh Acosh Atanh"),
        *each(f"{owner}.#(x, y)", "Pow Atan2 Log"),
        *each(f"{owner}.SinCos(x).#", "Sin Cos"),
        # Estimates differ from one processor to the next, so only their first digits are compared.
        *each(f"x > 0.2 && x < 11 ? Math.Round({owner}.#(x) * 7) : 0", "ReciprocalEstimate ReciprocalSqrtEstimate"),
    ]
    return exact, close


def _reals(element, maths):
    exact, close = _shared_reals(maths, "IEEERemainder")
    own_exact, own_close = _shared_reals(element, "Ieee754Remainder MinNumber MaxNumber")
    tests = "NaN Infinity Finite Negative Positive PositiveInfinity NegativeInfinity Normal Subnormal Integer"
    exact += [
        *own_exact,
        f"{maths}.PI",
        *each(f"{element}.#", "MinValue MaxValue Epsilon NegativeZero PositiveInfinity NegativeInfinity NaN Pi"),
        *truths([*each(f"{element}.Is#(x)", f"{tests} EvenInteger OddInteger"), "x.Equals(y)", "Convert.ToBoolean(x)"]),
        *each("y > z ? 7 : #.Clamp(x, y, z)", f"Math {element}"),
        *each(f"{element}.#(x)", "DegreesToRadians RadiansToDegrees"),
        *each(f"{element}.#(x, y, z)", "Lerp MultiplyAddEstimate"),
        *each("Convert.To#(x)", "Single Double"),
        "x.CompareTo(y)",
    ]
    for integer, name in INTEGERS.items():
        fits = f"Math.Round(x) >= {integer}.MinValue && Math.Round(x) < {integer}.MaxValue + 1.0"
        exact.append(f"{fits} ? (double)Convert.To{name}(x) : 7")
    close += [*own_close, f"{element}.Hypot(x / 2, y / 2)", *each(f"{element}.#(x)", "Exp2 Exp10 LogP1")]
    close.append(f"{element}.ExpM1(x) + 2")
    if element == "float":
        exact += [
            *each("GMath.#(x)", "Sqrt Floor Ceiling Truncate Round Abs"),
            *each("#(x, y)", "GMath.Min GMath.Max Math.Min Math.Max"),
            *["GMath.PI", "GMath.E", "GMath.Abs(i - 50)", "GMath.Abs(-3000000000L * i)", "Math.Abs(x)"],
            "x != x ? 7 : Math.Sign(x)",
        ]
        close += [*each("GMath.#(x)", _TRANSCENDENTAL), *each("GMath.#(x, y)", "Pow Atan2")]
    # .NET's NaN has its sign bit set, and a GPU's does not.
    exact = [f"x != x || y != y ? 7 : {probe}" if _reads_sign(probe) else probe for probe in exact]
    return Suite(f"Of{element.title()}", element, _real_inputs(element), _xyz(element), exact, close)


def _reads_sign(probe):
    return any(name in probe for name in ("CopySign(", "IsNegative(", "IsPositive("))


def _integers(element):
    info = np.iinfo(DTYPES[element])
    edges = sorted({info.min, info.min + 1, max(info.min, -7), max(info.min, -1), 0, 1, 2, 100, info.max - 1, info.max})
    others = [word & info.max for word in (*_WORDS, 0x8000000000000000, 0x0123456789ABCDEF, 1 << 40, 64, 65)]
    divides = f"y != 0 && (x != {element}.MinValue || y + 1 != 0)"
    probes = [
        *each(f"x * 0 + {element}.#", "MinValue MaxValue"),
        *truths([*each(f"{element}.Is#Integer(x)", "Even Odd"), "x.Equals(y)", "Convert.ToBoolean(x)"]),
        *["x.CompareTo(y)", f"{element}.Sign(x)", f"Convert.To{INTEGERS[element]}(x > y)"],
        "BitConverter.SingleToInt32Bits(Convert.ToSingle(x))",
        "BitConverter.DoubleToInt64Bits(Convert.ToDouble(x))",
        "x >= 0 && x < 127 ? Convert.ToChar(x) : 7",
        *each("x >= 0 && x < 127 ? (long)Convert.To#(x) : 7", " ".join(INTEGERS.values())),
    ]
    for owner in ("Math", element):
        probes += [*each(f"{owner}.#(x, y)", "Min Max"), f"y > z ? 7 : {owner}.Clamp(x, y, z)"]
        probes += each(f"{divides} ? {owner}.DivRem(x, y).# : 7", "Quotient Remainder")
        if info.min:
            probes += [f"x == {element}.MinValue ? 7 : {owner}.Abs(x)", f"{owner}.Sign(x)"]
    if info.min:
        probes += truths(each(f"{element}.Is#(x)", "Negative Positive"))
    probes += _bit_probes(element, info, divides)
    inputs = triples(element, edges, others)
    return Suite(f"Of{element.title()}", element, inputs, _xyz(element), list(dict.fromkeys(probes)), result="long")


def _bit_probes(element, info, divides):
    probes = [
        *each(f"{element}.#(x)", "PopCount LeadingZeroCount TrailingZeroCount"),
        *each(f"{element}.Rotate#(x, i - 40)", "Left Right"),
        *truths([f"{element}.IsPow2(x)"]),
        f"x < 0 ? 7 : {element}.Log2(x)",
    ]
    if info.bits < 32:
        return probes
    probes += [*truths(["BitOperations.IsPow2(x)"]), "BitOperations.TrailingZeroCount(x)"]
    if info.min:
        probes.append(f"{element} rest = 0; {divides} ? Math.DivRem(x, y, out rest) ^ rest : 7")
    else:
        probes += each("BitOperations.#(x)", "PopCount LeadingZeroCount Log2 RoundUpToPowerOf2")
        probes += each("BitOperations.Rotate#(x, i - 40)", "Left Right")
    if info.bits == 32:
        return [*probes, "Math.BigMul(x, y)"]
    return [*probes, f"Math.BigMul(x, y, out {element} low)", f"Math.BigMul(x, y, out {element} low); low"]


def _bytes():
    probes = [
        *each("BitConverter.To#(BitConverter.GetBytes(x), 1)", "Int16 UInt16 Int32 UInt32 Char"),
        *each("BitConverter.To#(BitConverter.GetBytes((long)x), 0)", "Int64 UInt64"),
        *each("BitConverter.GetBytes((#)x)[1]", "short ushort char int uint float double"),
        "BitConverter.GetBytes(x > y)[0]",
        *truths(["BitConverter.ToBoolean(BitConverter.GetBytes(x), 3)", "BitConverter.IsLittleEndian"]),
        "BitConverter.DoubleToInt64Bits(BitConverter.ToDouble(BitConverter.GetBytes(x >> 2), 0))",
        "BitConverter.SingleToInt32Bits(BitConverter.ToSingle(BitConverter.GetBytes((uint)x >> 2), 0))",
        "BitConverter.SingleToUInt32Bits(-BitConverter.UInt32BitsToSingle((uint)x >> 2))",
        "BitConverter.SingleToInt32Bits(2 * BitConverter.Int32BitsToSingle((int)((uint)x >> 2)))",
        "BitConverter.DoubleToUInt64Bits(-BitConverter.UInt64BitsToDouble(x >> 2))",
        "BitConverter.DoubleToInt64Bits(2 * BitConverter.Int64BitsToDouble((long)(x >> 2)))",
        *["(x > y).CompareTo(y > z)", "(x > y).Equals(y > z) ? 1 : 0", "Convert.ToBoolean(x > y) ? 1 : 0"],
        *each("Convert.To#(x > y)", "Single Double"),
        *["thread.popcountll(x)", "thread.clzll((long)x)", "thread.umul64hi(x, y)", "thread.mul64hi((long)x, (long)y)"],
    ]
    inputs = np.array(draws(_WORDS, 60, 6), np.uint32).view(np.uint64)
    return Suite("Bytes", "ulong", inputs, _xyz("ulong"), probes, result="long")


def _intrinsics():
    probes = [f"thread.{row.name}({', '.join('xy'[: len(row.parameters)])})" for row in simd.ROWS]
    probes += ["thread.popcount(x)", "thread.clz((int)x)"]
    probes += [*each("thread.#(x, y)", "umul24 umulhi"), *each("thread.#((int)x, (int)y)", "mul24 mulhi")]
    return Suite("Intrinsics", "uint", triples("uint", _WORDS, []), _xyz("uint"), probes, result="uint")


def _characters():
    asciis = "Digit Letter LetterLower LetterUpper LetterOrDigit HexDigit HexDigitLower HexDigitUpper"
    others = "LetterOrDigit Ascii Control Surrogate HighSurrogate LowSurrogate"
    tests = [*each("char.Is#(c)", f"{CHAR_SETS} {others}"), *each("char.IsAscii#(c)", asciis)]
    probes = [
        *truths([*tests, "char.IsBetween(c, 'b', 'y')", "char.IsBetween(c, 'y', 'b')", "c.Equals('a')"]),
        *each("char.#(c) - c", f"{CHAR_MAPS} ToUpper ToLower"),
        *["c.CompareTo('m') - c", "char.MaxValue - char.MinValue"],
    ]
    inputs = np.arange(1 << 16, dtype=np.uint16).reshape(-1, 1)
    return Suite("Characters", "char", inputs, "char c = v[i, 0];", probes, result="int")


CHARACTERS = _characters()
SUITES = [
    _reals("float", "MathF"),
    _reals("double", "Math"),
    *(_integers(element) for element in INTEGERS),
    _bytes(),
    _intrinsics(),
    CHARACTERS,
]
