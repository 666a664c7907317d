namespace System.Numerics;

public struct Vector4
{
    public float X, Y, Z, W;

    public Vector4(float x, float y, float z, float w)
    {
        X = x;
        Y = y;
        Z = z;
        W = w;
    }

    public Vector4(ReadOnlySpan<float> values) : this(values[0], values[1], values[2], values[3]) { }
    public Vector4(float value) : this(value, value, value, value) { }
    public Vector4(Vector2 value, float z, float w) : this(value.X, value.Y, z, w) { }
    public Vector4(Vector3 value, float w) : this(value.X, value.Y, value.Z, w) { }

    [Inline] public static Vector4 Zero => new Vector4(0, 0, 0, 0);
    [Inline] public static Vector4 One => new Vector4(1, 1, 1, 1);
    [Inline] public static Vector4 UnitX => new Vector4(1, 0, 0, 0);
    [Inline] public static Vector4 UnitY => new Vector4(0, 1, 0, 0);
    [Inline] public static Vector4 UnitZ => new Vector4(0, 0, 1, 0);
    [Inline] public static Vector4 UnitW => new Vector4(0, 0, 0, 1);
    [Inline] public static Vector4 Create(float x, float y, float z, float w) => new Vector4(x, y, z, w);
    [Inline] public static Vector4 Create(float value) => new Vector4(value);

    public float this[int index]
    {
        get
        {
            Faults.Unless((uint)index < 4, "a Vector4 has no such component");
            return index == 0 ? X : index == 1 ? Y : index == 2 ? Z : W;
        }
        set
        {
            Faults.Unless((uint)index < 4, "a Vector4 has no such component");
            X = index == 0 ? value : X;
            Y = index == 1 ? value : Y;
            Z = index == 2 ? value : Z;
            W = index == 3 ? value : W;
        }
    }

    public void CopyTo(float[] array, int index = 0)
    {
        array[index] = X;
        array[index + 1] = Y;
        array[index + 2] = Z;
        array[index + 3] = W;
    }

    public static Vector4 operator +(Vector4 left, Vector4 right) =>
        new Vector4(left.X + right.X, left.Y + right.Y, left.Z + right.Z, left.W + right.W);
    public static Vector4 operator -(Vector4 left, Vector4 right) =>
        new Vector4(left.X - right.X, left.Y - right.Y, left.Z - right.Z, left.W - right.W);
    public static Vector4 operator *(Vector4 left, Vector4 right) =>
        new Vector4(left.X * right.X, left.Y * right.Y, left.Z * right.Z, left.W * right.W);
    public static Vector4 operator /(Vector4 left, Vector4 right) =>
        new Vector4(left.X / right.X, left.Y / right.Y, left.Z / right.Z, left.W / right.W);
    public static Vector4 operator *(Vector4 left, float right) =>
        new Vector4(left.X * right, left.Y * right, left.Z * right, left.W * right);
    public static Vector4 operator *(float left, Vector4 right) =>
        new Vector4(left * right.X, left * right.Y, left * right.Z, left * right.W);
    public static Vector4 operator /(Vector4 value1, float value2) =>
        new Vector4(value1.X / value2, value1.Y / value2, value1.Z / value2, value1.W / value2);
    public static Vector4 operator -(Vector4 value) => new Vector4(-value.X, -value.Y, -value.Z, -value.W);
    [Inline] public static Vector4 operator +(Vector4 value) => value;
    public static bool operator ==(Vector4 left, Vector4 right) =>
        left.X == right.X && left.Y == right.Y && left.Z == right.Z && left.W == right.W;
    [Inline] public static bool operator !=(Vector4 left, Vector4 right) => !(left == right);
    public bool Equals(Vector4 other) =>
        X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z) && W.Equals(other.W);

    [Inline] public static Vector4 Add(Vector4 left, Vector4 right) => left + right;
    [Inline] public static Vector4 Subtract(Vector4 left, Vector4 right) => left - right;
    [Inline] public static Vector4 Multiply(Vector4 left, Vector4 right) => left * right;
    [Inline] public static Vector4 Multiply(Vector4 left, float right) => left * right;
    [Inline] public static Vector4 Multiply(float left, Vector4 right) => left * right;
    [Inline] public static Vector4 Divide(Vector4 left, Vector4 right) => left / right;
    [Inline] public static Vector4 Divide(Vector4 left, float divisor) => left / divisor;
    [Inline] public static Vector4 Negate(Vector4 value) => -value;

    public static float Dot(Vector4 value1, Vector4 value2) =>
        value1.X * value2.X + value1.Y * value2.Y + (value1.Z * value2.Z + value1.W * value2.W);
    public float LengthSquared() => Dot(this, this);
    public float Length() => MathF.Sqrt(Dot(this, this));
    [Inline] public static float Distance(Vector4 value1, Vector4 value2) => (value1 - value2).Length();
    [Inline] public static float DistanceSquared(Vector4 value1, Vector4 value2) => (value1 - value2).LengthSquared();
    public static Vector4 Normalize(Vector4 value) => value / value.Length();

    public static Vector4 Abs(Vector4 value) =>
        new Vector4(MathF.Abs(value.X), MathF.Abs(value.Y), MathF.Abs(value.Z), MathF.Abs(value.W));
    public static Vector4 SquareRoot(Vector4 value) =>
        new Vector4(MathF.Sqrt(value.X), MathF.Sqrt(value.Y), MathF.Sqrt(value.Z), MathF.Sqrt(value.W));
    public static Vector4 Min(Vector4 value1, Vector4 value2) =>
        new Vector4(
            MathF.Min(value1.X, value2.X),
            MathF.Min(value1.Y, value2.Y),
            MathF.Min(value1.Z, value2.Z),
            MathF.Min(value1.W, value2.W));
    public static Vector4 Max(Vector4 value1, Vector4 value2) =>
        new Vector4(
            MathF.Max(value1.X, value2.X),
            MathF.Max(value1.Y, value2.Y),
            MathF.Max(value1.Z, value2.Z),
            MathF.Max(value1.W, value2.W));
    [Inline] public static Vector4 Clamp(Vector4 value1, Vector4 min, Vector4 max) => Min(Max(value1, min), max);
    public static Vector4 FusedMultiplyAdd(Vector4 left, Vector4 right, Vector4 addend) =>
        new Vector4(
            MathF.FusedMultiplyAdd(left.X, right.X, addend.X),
            MathF.FusedMultiplyAdd(left.Y, right.Y, addend.Y),
            MathF.FusedMultiplyAdd(left.Z, right.Z, addend.Z),
            MathF.FusedMultiplyAdd(left.W, right.W, addend.W));
    public static Vector4 Lerp(Vector4 value1, Vector4 value2, float amount) =>
        new Vector4(
            float.Lerp(value1.X, value2.X, amount),
            float.Lerp(value1.Y, value2.Y, amount),
            float.Lerp(value1.Z, value2.Z, amount),
            float.Lerp(value1.W, value2.W, amount));

    // A dot product whose later products are fused into the sum.
    float Weigh(float x, float y, float z, float w) =>
        MathF.FusedMultiplyAdd(W, w, MathF.FusedMultiplyAdd(Z, z, MathF.FusedMultiplyAdd(Y, y, X * x)));
    public static Vector4 Transform(Vector2 position, Matrix4x4 matrix) =>
        new Vector4(
            position.Weigh(matrix.M11, matrix.M21) + matrix.M41,
            position.Weigh(matrix.M12, matrix.M22) + matrix.M42,
            position.Weigh(matrix.M13, matrix.M23) + matrix.M43,
            position.Weigh(matrix.M14, matrix.M24) + matrix.M44);
    public static Vector4 Transform(Vector3 position, Matrix4x4 matrix) =>
        new Vector4(
            position.Weigh(matrix.M11, matrix.M21, matrix.M31) + matrix.M41,
            position.Weigh(matrix.M12, matrix.M22, matrix.M32) + matrix.M42,
            position.Weigh(matrix.M13, matrix.M23, matrix.M33) + matrix.M43,
            position.Weigh(matrix.M14, matrix.M24, matrix.M34) + matrix.M44);
    public static Vector4 Transform(Vector4 vector, Matrix4x4 matrix) =>
        new Vector4(
            vector.Weigh(matrix.M11, matrix.M21, matrix.M31, matrix.M41),
            vector.Weigh(matrix.M12, matrix.M22, matrix.M32, matrix.M42),
            vector.Weigh(matrix.M13, matrix.M23, matrix.M33, matrix.M43),
            vector.Weigh(matrix.M14, matrix.M24, matrix.M34, matrix.M44));
    [Inline] public static Vector4 Transform(Vector2 value, Quaternion rotation) =>
        Transform(new Vector4(value, 0, 1), rotation);
    [Inline] public static Vector4 Transform(Vector3 value, Quaternion rotation) =>
        Transform(new Vector4(value, 1), rotation);
    public static Vector4 Transform(Vector4 value, Quaternion rotation) =>
        (rotation * (Quaternion.Of(value) * Quaternion.Conjugate(rotation))).Parts;

    [Inline] internal Vector2 XY => new Vector2(X, Y);
    [Inline] internal Vector3 XYZ => new Vector3(X, Y, Z);
}
