"""Probes of Matrix4x4 and Quaternion, and of the conversions of generic maths."""

import math
import random

import numpy as np

from .suite import DTYPES, Suite, draws, each, truths

_COLUMNS = 33
_SETUP = """Matrix4x4 m = Load(v, i, 0), n = Load(v, i, 16); float x = v[i, 32];
        Quaternion p = new Quaternion(m.M11, m.M12, m.M13, m.M14), q = new Quaternion(n.Translation, n.M44);
        Vector4 d = n.X; Vector3 a = m.Translation, b = new Vector3(d.X, d.Y, d.Z); var c = new Vector2(d.Z, x);"""
_HELPERS = """
    static Vector4 Row(float[,] v, int i, int k) => new Vector4(v[i, k], v[i, k + 1], v[i, k + 2], v[i, k + 3]);
    static Matrix4x4 Load(float[,] v, int i, int k) =>
        Matrix4x4.Create(Row(v, i, k), Row(v, i, k + 4), Row(v, i, k + 8), Row(v, i, k + 12));"""


def _reals(rows):
    generator = random.Random(1)
    return [[4 * generator.random() - 2 for _ in range(_COLUMNS)] for _ in range(rows)]


def _picked(matrices=(), quaternions=()):
    """Each thread takes one component, so that a value needs only one probe."""
    return [*[f"({value})[i / 4 % 4, i % 4]" for value in matrices], *[f"({value})[i % 4]" for value in quaternions]]


def _geometry():
    matrices = [
        *each("m # n", "+ - *"),
        *["-m", "m * x", "Matrix4x4.Identity", "Matrix4x4.Multiply(m, x)", "Matrix4x4.Lerp(m, n, x)"],
        *each("Matrix4x4.#(m, n)", "Add Subtract Multiply"),
        *each("Matrix4x4.#(m)", "Negate Transpose"),
        *each("Matrix4x4.Create#", "Translation(a) Scale(x) Scale(a) Scale(a,b) FromQuaternion(p)"),
        *each("Matrix4x4.Create#(a, b, new Vector3(c, 1))", "LookAt LookTo World"),
        "Matrix4x4.CreateOrthographic(a.X, a.Y, a.Z, x)",
        "m with { Translation = b, X = d, Y = m.Z, Z = m.W }",
        "m with { W = d }",
    ]
    quaternions = [
        *each("p # q", "+ - * /"),
        *["-p", "p * x", "Quaternion.Multiply(p, x)", "Quaternion.Zero", "Quaternion.Identity"],
        *each("Quaternion.#(p, q)", "Add Subtract Multiply Divide Concatenate"),
        *each("Quaternion.#(p)", "Negate Conjugate Normalize Inverse"),
        *["Quaternion.Inverse(p * 2e-4f)", "Quaternion.Lerp(p, q, x)", "Quaternion.CreateFromRotationMatrix(m)"],
        *[f"Vector4.Transform({vector}, {by})" for vector in "cbd" for by in "mp"],
    ]
    probes = _picked(matrices, quaternions)
    for name, vector, size in (("Vector2", "c", 2), ("Vector3", "b", 3)):
        probes += each(
            f"{name}.#[i % {size}]", f"Transform({vector},m) Transform({vector},p) TransformNormal({vector},m)"
        )
    probes += [
        *["m.GetDeterminant()", "p.Length()", "p.LengthSquared()", "Quaternion.Dot(p, q)"],
        *["Matrix4x4.Invert(m, out var inverse); inverse[i / 4 % 4, i % 4]", "Matrix4x4.Invert(m, out _) ? 1 : 0"],
        "var changed = m; changed[i % 3, i % 4] = x; changed[1] = d; changed[i % 4, 0] + changed[i % 3][i % 4]",
        "var changed = p; changed[i % 4] = x; changed.X + 2 * changed.W",
        *truths(["m == n", "m != m", "m.Equals(m)", "m.IsIdentity", "Matrix4x4.CreateScale(x).IsIdentity"]),
        *truths(["p == q", "p != p", "p.Equals(p)", "new Quaternion(0, 0, 0, x).IsIdentity"]),
        f"{' + '.join(f'm.M{row}{column}' for row in '1234' for column in '1234')}",
    ]
    edges = draws([0.0, -0.0, 1, -2], 48, _COLUMNS) + draws([*range(-9, 9), math.inf, math.nan], 32, _COLUMNS)
    return Suite("Geometry", "float", np.array(_reals(128) + edges, np.float32), _SETUP, probes, helpers=_HELPERS)


def _rotations():
    matrices = each("Matrix4x4.Create#", "RotationX(x) RotationY(x) RotationZ(x) FromYawPitchRoll(x,a.X,a.Y)")
    matrices += [
        "Matrix4x4.CreateFromAxisAngle(a / 2, x)",
        "Matrix4x4.CreatePerspectiveFieldOfView(1 + x / 4, 1.5f, 0.5f, i % 3 == 0 ? float.PositiveInfinity : 4 + x)",
    ]
    quaternions = ["Quaternion.CreateFromAxisAngle(a, x)", "Quaternion.CreateFromYawPitchRoll(x, a.X, a.Y)"]
    quaternions += each("Quaternion.Slerp(Quaternion.Normalize(p), Quaternion.Normalize(#), x / 2)", "q p -p")
    # Adding 8 makes the comparison absolute, since a component may be what rounding leaves over.
    close = [f"{probe} + 8" for probe in _picked(matrices, quaternions)]
    return Suite("Rotations", "float", np.array(_reals(64), np.float32), _SETUP, [], close, helpers=_HELPERS)


def _creations(element):
    if element in ("float", "double"):
        limits = [sign * 2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)]
        values = [*limits, 0.0, -0.0, 0.9, -0.9, -1, 100.5, 255.5, -128.5, 1e30, math.inf, -math.inf, math.nan]
    else:
        info = np.iinfo(DTYPES[element])
        limits = [
            sign * 2**bits + step for bits in (0, 7, 8, 15, 16, 31, 32, 63) for sign in (1, -1) for step in (0, -1)
        ]
        values = [value for value in [*limits, info.max] if info.min <= value <= info.max]
    probes = []
    for target in ("sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong"):
        fits = f"(double)x > {target}.MinValue - 1.0 && (double)x < {target}.MaxValue + 1.0"
        probes += [*each(f"{target}.Create#(x)", "Saturating Truncating"), f"{fits} ? {target}.CreateChecked(x) : 7"]
    for target, bits in (("float", "SingleToInt32Bits"), ("double", "DoubleToInt64Bits")):
        probes += each(f"x != x ? 7 : BitConverter.{bits}({target}.Create#(x))", "Checked Saturating Truncating")
    probes += each("x != x ? 7 : Unsafe.BitCast<Half, short>(Half.Create#(x))", "Checked Saturating Truncating")
    if element == "float":
        for target in ("byte", "short", "ushort", "int", "ulong"):
            probes += each(f"{target}.Create#(Unsafe.BitCast<ushort, Half>(HalfBits(x)))", "Saturating Truncating")
    helpers = "static ushort HalfBits(float x) => BitConverter.HalfToUInt16Bits((Half)x);"
    if element != "char":
        probes += ["Identities(x)"]
        helpers += """
    static long Identities<T>(T x) where T : INumber<T> =>
        long.CreateChecked(T.AdditiveIdentity) + 2 * long.CreateChecked(T.MultiplicativeIdentity)
        + (T.IsZero(x) ? 4 : 0);"""
    if element in ("sbyte", "short", "int", "long", "float", "double"):
        probes += ["Negative(x)"]
        helpers += "\n    static long Negative<T>(T x) where T : ISignedNumber<T> => long.CreateChecked(T.NegativeOne);"
    inputs = np.array(values, DTYPES[element]).reshape(-1, 1)
    return Suite(f"From{element.title()}", element, inputs, f"{element} x = v[i, 0];", probes, [], "long", helpers)


SUITES = [_geometry(), _rotations(), *map(_creations, DTYPES)]
