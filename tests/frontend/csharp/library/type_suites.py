"""Probes of the library's types, and of the members that take arrays, spans and strings."""

import math

import numpy as np

from .suite import DTYPES, Suite, draws, each, truths

_ORDINARY = [1, -1, 0.5, -2.25, 3, 0.1, -0.7, 1 / 3, 12.75, -5.5]
_ZEROS = [0.0, -0.0]
_NOT_FINITE = [math.inf, -math.inf, math.nan]
_LENGTH = 64
# Found with McIlroy's adversary: .NET's quicksort gives up on this order, and falls back to heapsort.
_QUICKSORT_KILLER = [
    *(0, 59, 5, 58, 7, 57, 9, 56, 11, 55, 13, 54, 15, 53, 17, 52, 19, 51, 21, 50, 23, 49, 25, 48, 27, 47, 28, 29),
    *(64, 61, 62, 3, *range(2, 28, 2), *range(46, 29, -1), 60, 1),
]


def _mixed_inputs(element, columns, extremes=()):
    rows = draws(_ORDINARY, 24, columns) + draws([*_ZEROS, 1, -2], 24, columns)
    return np.array(rows + draws([*_ORDINARY[:4], *_ZEROS, *_NOT_FINITE, *extremes], 80, columns), DTYPES[element])


def _parts(probes, names):
    return [f"({probe}).{name}" for probe in probes for name in names.split()]


def _complex():
    pairs = ("a", "b"), ("a", "x"), ("x", "b")
    names = {"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide"}
    exact = [f"{left} {operator} {right}" for operator in names for left, right in pairs]
    exact += [f"Complex.{name}({left}, {right})" for name in names.values() for left, right in pairs]
    exact += ["-a", "+a", "(Complex)i", "a * 2", *each("Complex.#", "Zero One ImaginaryOne NaN Infinity")]
    exact += each("Complex.#(a)", "Negate Conjugate Reciprocal")
    exact = _parts(exact, "Real Imaginary") + each("var c = a; c#; c.Real", "++ --")
    exact += truths(["a == b", "a != b", "a.Equals(b)", *each("Complex.Is#(a)", "Finite Infinity NaN")])
    close = each("Complex.#(a)", "Sqrt Exp Log Log10 Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan")
    close += ["Complex.Pow(a, b)", "Complex.Pow(a, x)", "Complex.Log(a, x)", "Complex.FromPolarCoordinates(x, v[i, 0])"]
    # Adding 1 makes the comparison absolute near zero, where a part is what rounding leaves over.
    close = [f"{part} + (Math.Abs({part}) < 0.43 ? 1 : 0)" for part in _parts(close, "Real Imaginary")]
    close += ["a.Magnitude", "a.Phase", "Complex.Abs(a)"]
    setup = "Complex a = new Complex(v[i, 0], v[i, 1]), b = new Complex(v[i, 2], v[i, 3]); double x = v[i, 4];"
    return Suite("Complexes", "double", _mixed_inputs("double", 5, [1e308, 1e-200]), setup, exact, close)


def _cudafy_complex(name, element):
    values = [f"{name}.Conj(a)", *each(f"{name}.#(a, b)", "Add Subtract Multiply Divide")]
    setup = f"{name} a = new {name}(v[i, 0], v[i, 1]), b = new {name}(v[i, 2], v[i, 3]);"
    probes = [*_parts(values, "x y"), f"{name}.Abs(a)"]
    return Suite(f"Of{name}", element, _mixed_inputs(element, 4, [1e30, 1e-30]), setup, probes)


def _vectors(size):
    name, axes = f"Vector{size}", " ".join("XYZW"[:size])
    values = [
        *each("a # b", "+ - * /"),
        *["a * x", "x * a", "a / x", "-a", "+a", f"new {name}(x)", f"{name}.Create(x)"],
        f"new {name}(new[] {{ x, 1, 2, 3 }})",
        f"{name}.Create({', '.join(each('b.#', axes))})",
        *each(f"{name}.#", "Zero One"),
        *each(f"{name}.Unit#", axes),
        *each(f"{name}.#(a)", "Negate Normalize Abs SquareRoot"),
        *each(f"{name}.#(a, b)", "Add Subtract Multiply Divide Min Max"),
        *each(f"{name}.#(a, x)", "Multiply Divide"),
        *[f"{name}.Multiply(x, a)", f"{name}.Lerp(a, b, x)"],
        *each(f"{name}.#(a, b, new {name}(x))", "Clamp FusedMultiplyAdd"),
        *{
            2: ["Vector2.Reflect(a, b)"],
            3: ["Vector3.Reflect(a, b)", "Vector3.Cross(a, b)", "new Vector3(new Vector2(a.Y, b.X), x)"],
            4: ["new Vector4(new Vector2(a.Y, b.X), x, 2)", "new Vector4(new Vector3(a.Y, b.X, 3), x)"],
        }[size],
    ]
    # Each thread takes one component, so that a value needs only one probe.
    probes = [f"({value})[i % {size}]" for value in values]
    probes += [*each(f"{name}.#(a, b)", "Dot Distance DistanceSquared"), "a.Length()", "a.LengthSquared()"]
    probes += [*truths(["a == b", "a != b", "a.Equals(b)"]), f"var c = a; c[i % {size}] = x; c.X + 2 * c.Y"]
    probes.append(f"var c = new float[5]; a.CopyTo(c, 1); c[i % {size} + 1]")
    probes += ["Vector2.Cross(a, b)"] if size == 2 else []
    a, b = (", ".join(f"v[i, {first + k}]" for k in range(size)) for first in (0, 4))
    setup = f"{name} a = new {name}({a}), b = new {name}({b}); float x = v[i, 8];"
    return Suite(f"Of{name}", "float", _mixed_inputs("float", 9), setup, probes)


def _array_inputs(element):
    """Each row is a length to work on, a value to look for, and the elements."""
    is_real = element in ("float", "double")
    few = [*_ZEROS, 1, -3, 16777216, 0.1] if is_real else [0, 1, 3, 100, 120]
    tables = [few, list(range(50)), *([[*few, *_NOT_FINITE], _ZEROS] if is_real else [])]
    rows = [row for seed, values in enumerate(tables) for row in draws(values, 12, _LENGTH + 1, seed)]
    lengths = [0, 1, 2, 3, 3, 4, 16, 17, 18, 40, 63, _LENGTH]
    rows = [[lengths[index % len(lengths)], *row] for index, row in enumerate(rows)]
    rows += [[_LENGTH, 7, *(min(key, limit) for key in _QUICKSORT_KILLER)] for limit in (64, 40)]
    return np.array(rows, DTYPES[element])


def _changes():
    changes = [
        *each("Array.#(a)", "Reverse Clear"),
        *each("Array.#(a, 64 - n, n)", "Reverse Clear"),
        *each("a.AsSpan(0, n).#", "Reverse() Clear() Fill(x)"),
        *["Array.Fill(a, x)", "Array.Fill(a, x, n / 2, n / 3)", "Array.Copy(b, a, 3)", "b.CopyTo(a, n / 2)"],
        *["Array.Copy(a, n / 9, a, 3, n / 2)", "a.AsSpan(n / 9, n / 2).CopyTo(a.AsSpan(3))"],
        *["b.CopyTo(a.AsSpan(n / 2))", "((ReadOnlySpan<int>)b).CopyTo(a)", "a.AsSpan(0, n / 4).Sort()"],
        *["Array.Sort(a, 3, n / 4)", "Array.Sort(b, a)", "b.AsSpan().Sort(a.AsSpan(0, 3))"],
    ]
    return [f"Load(v, i, a); {change}; Digest(a)" for change in changes]


def _searches():
    return [
        *each("Array.#(a, x)", "IndexOf LastIndexOf"),
        *["Array.IndexOf(a, x, n)", "Array.IndexOf(a, x, n / 2, n / 3)", "Array.LastIndexOf(a, x, n / 2)"],
        *each("a.AsSpan(0, n).#(x)", "IndexOf LastIndexOf Count"),
        *["Array.LastIndexOf(a, x, n / 2, n / 3)", "a.AsSpan().IndexOf(b.AsSpan(1))"],
        *truths(["a.AsSpan(0, n).Contains(x)", "a.AsSpan(0, n).IsEmpty", "a.Any()"]),
        *truths(["Enumerable.Contains(b, x)", "Enumerable.SequenceEqual(a, b)", "Enumerable.SequenceEqual(b, b)"]),
        *truths(each("a.AsSpan(0, n).#(b.AsSpan(0, n % 4))", "SequenceEqual StartsWith EndsWith")),
        *["a.Aggregate(0L, (sum, e) => sum * 3 % 1000 + (e > x ? 1 : 0))", "a.All(e => e != x) ? 1 : 0"],
        *each("Array.#(a, e => e > x)", "FindIndex FindLastIndex"),
        "Array.Exists(a, e => e == x) ? 1 : 0",
        *each("a.#", "Count() First() Last() LongCount() FirstOrDefault() LastOrDefault() ElementAt(n/2)"),
    ]


def _arrays(element):
    """What does not depend on the element's type is probed for int or float alone."""
    summaries = "Min Max" if element == "byte" else "Min Max Sum Average"
    probes = ["Load(v, i, a); a[0]", *each("a.#()", summaries), *each("b.#()", summaries)]
    if element in ("int", "float"):
        probes += [
            *_searches(),
            "Number(order); Array.Sort(a, order, 64 - n, n); Digest(a) + Digest(order)",
            "Array.BinarySearch(a, 64 - n, n, x)",
            "a.AsSpan(64 - n).BinarySearch(x)",
        ]
    probes += _changes() if element == "int" else []
    probes += ["Array.Sort(b); b[0]", "b[1]", "b[2]", "Array.BinarySearch(b, x)"]
    setup = f"""int n = (int)v[i, 0]; var x = v[i, 1]; var a = new {element}[64]; var order = new int[64];
        {element}[] b = {{ v[i, 2], v[i, 3], v[i, 4] }};"""
    helpers = f"""
    static void Load({element}[,] v, int i, {element}[] a) {{ for (int k = 0; k < 64; k++) a[k] = v[i, k + 2]; }}
    static void Number(int[] order) {{ for (int k = 0; k < 64; k++) order[k] = k; }}
    static uint Mix(uint digest, float x) => (digest + (x != x ? 7 : BitConverter.SingleToUInt32Bits(x) % 9973)) * 31;
    static double Digest({element}[] a) {{ uint d = 0; foreach (var x in a) d = Mix(d, (float)x); return d; }}"""
    if element != "int":
        helpers += "\n    static double Digest(int[] a) { uint d = 0; foreach (int x in a) d = Mix(d, x); return d; }"
    return Suite(f"ArraysOf{element.title()}", element, _array_inputs(element), setup, probes, helpers=helpers)


def _random():
    draws_of = ["Next()", "Next(10)", "Next(0)", "Next(-5, 1000)", "Next(int.MinValue, int.MaxValue)"]
    draws_of += ["NextInt64()", "NextInt64(1000)", "NextInt64(-3, -2)", "NextInt64(long.MinValue, 1L << 40)"]
    probes = [f"r.{draw}" for draw in draws_of]
    probes += [
        *each("BitConverter.DoubleToInt64Bits(r.Next#())", "Double Single"),
        "long sum = 0; for (int k = 0; k < 200; k++) sum += r.Next(); sum",
        "var bytes = new byte[8]; r.NextBytes(bytes); BitConverter.ToInt64(bytes, 0)",
        "int[] a = { 1, 2, 3, 4, 5 }; r.Shuffle(a); a[0] + 10 * a[1] + 100 * a[2] + 1000 * a[3]",
        "Random same = r; same.Next(); r.Next()",
    ]
    seeds = [0, 1, -1, 42, 161803398, 161803399, 2000000000, 2**31 - 1, -(2**31), -987654321]
    inputs = np.array(seeds, np.int32).reshape(-1, 1)
    return Suite("Randoms", "int", inputs, "var r = new Random(v[i, 0]);", probes, result="long")


def _miscellany():
    items = ["x", "2L", "true", "(byte)4", "5f", "'6'", "y"]
    probes = [f"Tuple.Create({', '.join(items[:count])}).Item{count}" for count in (1, 2, 4, 5, 6, 7)]
    probes += [
        "new Tuple<int, int, long>(x, y, 3).Item3",
        "var (p, q) = Tuple.Create(x, y); p - q",
        *each("text.#", "IndexOf(c) IndexOf(c,3) LastIndexOf(c) AsSpan(2).IndexOf(c) AsSpan(1,3).LastIndexOf(c)"),
        *truths(each("text.#", "Contains(c) StartsWith(c) EndsWith(c) Contains(other) Equals(other)")),
        *truths([*each("string.IsNullOrEmpty(#)", "other string.Empty"), "text.AsSpan().IsEmpty"]),
        "int[,] m = { { 1, 2, 3 }, { 4, 5, 6 } }; Array.Clear(m, 1, x & 3); m[0, 2] + m[1, 0] + m[1, 1]",
        "int[,] m = { { 1, 2 }, { 3, 4 } }; Array.Clear(m); m[1, 1]",
        "int[,] m = { { 1, 2, 3 }, { 4, 5, 6 } }, t = new int[3, 2]; Array.Copy(m, t, y & 3); t[1, 0] + t[0, 1]",
    ]
    cell = "ref v[i, 0]"
    steps = [*each(f"#({cell}, y)", "Add Sub Exch Min Max And Or Xor"), f"CAS({cell}, y, 9)"]
    probes += [f"v[i, 0] = x; long old = thread.atomic{step}; old * 100 + v[i, 0]" for step in steps]
    probes.append(
        "var (p, q, r) = Tuple.Create(x, 1L, 2f); Tuple.Create(p, q, r).Equals(Tuple.Create(y, q, r)) ? 1 : 0"
    )
    probes.append("Interlocked.MemoryBarrier(); v[i, 1]")
    setup = """int x = v[i, 0], y = v[i, 1]; char c = (char)('a' + (x & 7));
        string text = "abacab", other = y == 0 ? "" : y == 1 ? "abacab" : y == 2 ? "aca" : "bb";"""
    inputs = np.array(draws([0, 1, 2, 3, -1, -6, 2**31 - 1], 32, 2), np.int32)
    return Suite("Miscellany", "int", inputs, setup, probes, result="long")


def _generic_types():
    items = ["x", "2L", "true", "(byte)4", "5f", "'6'", "y"]
    probes = [f"ValueTuple.Create({', '.join(items[:count])}).Item{count}" for count in (2, 4, 5, 6, 7)]
    cube = "int[,,] c = { { { 1, 2, 3 }, { 4, 5, 6 } }, { { 7, 8, 9 }, { 1, 2, 3 } } }"
    changes = ["Clear(c)", "Clear(c, x & 7, y & 3)", "Copy(c, x & 3, c, y & 3, 8)", "Copy(new int[1, 3, 1], c, y & 3)"]
    probes += [f"{cube}; Array.{change}; long d = 0; foreach (int e in c) d = d * 10 + e; d" for change in changes]
    probes += each("BinaryPrimitives.ReverseEndianness((#)(x * 12345678L))", "sbyte byte short ushort int uint long")
    probes += [
        "int[,] m = { { 1, 2, 3 }, { 4, 5, 6 } }; Array.Copy(m, x & 3, m, y & 3, 3); m[0, 2] * 10 + m[1, 0]",
        *each("Array.Empty<int>().#OrDefault()", "First Last"),
        "(x, y, 3).ToTuple().ToValueTuple().Item2",
        "var t = new[] { Tuple.Create(x, 1), Tuple.Create(y, 0), Tuple.Create(2, y) }; Array.Sort(t); t[1].Item2",
        "var (key, value) = KeyValuePair.Create(x, 2L); key * value",
        "var pair = new KeyValuePair<int, long>(x, y); pair.Key - pair.Value",
        *["Comparer<int>.Default.Compare(x, y)", "Comparer<byte>.Default.Compare((byte)x, (byte)y)"],
        *truths(["EqualityComparer<float>.Default.Equals(0f / x, 0f / y)", "string.Equals(Word(x), Word(y))"]),
        *each("Successor((#)x)", "int uint long"),
    ]
    helpers = """
    static string Word(int n) => n == 0 ? null : n == 1 ? "" : n == 2 ? "ab" : "ac";
    static T Successor<T>(T n) where T : INumber<T> => (T)(n + T.One + T.Zero);"""
    inputs = np.array(draws([0, 1, 2, 3, -1, -6, 2**31 - 1], 64, 2), np.int32)
    return Suite("GenericTypes", "int", inputs, "int x = v[i, 0], y = v[i, 1];", probes, [], "long", helpers)


def _interlocked(element):
    steps = [*each("#(ref v[i, 0])", "Increment Decrement"), *each("#(ref v[i, 0], y)", "Add And Or Exchange")]
    steps.append("CompareExchange(ref v[i, 0], 9, y)")
    probes = [f"v[i, 0] = x; var old = Interlocked.{step}; old * 100 + v[i, 0]" for step in steps]
    info = np.iinfo(DTYPES[element])
    inputs = np.array(draws([0, 1, 6, info.min, info.max], 16, 2), DTYPES[element])
    setup = f"{element} x = v[i, 0], y = v[i, 1];"
    return Suite(f"Interlocked{element.title()}", element, inputs, setup, probes, result="long")


def _warps():
    steps = [*each("#(ref v[i, 0], v[i, 1])", "Inc Dec"), *each("#Ex(ref v[i, 0])", "Inc Dec")]
    probes = [f"v[i, 0] = x; long old = thread.atomic{step}; old * 100 + v[i, 0]" for step in steps]
    for value in ("i * 3", "i * 2f"):
        probes += each(f"thread.Shuffle#({value}, 5)", "Up Down Xor")
        probes += [f"thread.Shuffle({value}, i * 7)", f"thread.Shuffle({value}, 3, 8)"]
        probes += each(f"thread.Shuffle#({value}, 2, 8)", "Up Down Xor")
    inputs = np.array(draws([0, 1, 2, 3, 2**32 - 1], 64, 2), np.uint32)
    return Suite("Warps", "uint", inputs, "uint x = v[i, 0];", probes, result="long")


SUITES = [
    _complex(),
    _cudafy_complex("ComplexF", "float"),
    _cudafy_complex("ComplexD", "double"),
    *(_vectors(size) for size in (2, 3, 4)),
    *(_arrays(element) for element in ("int", "float", "double", "long", "byte")),
    _random(),
    _miscellany(),
    _generic_types(),
    *(_interlocked(element) for element in ("int", "uint", "long", "ulong")),
    _warps(),
]
