namespace System.Numerics;

public struct Vector3
{
    public float X, Y, Z;

    public Vector3(float x, float y, float z)
    {
        X = x;
        Y = y;
        Z = z;
    }

    public Vector3(ReadOnlySpan<float> values) : this(values[0], values[1], values[2]) { }
    public Vector3(float value) : this(value, value, value) { }
    public Vector3(Vector2 value, float z) : this(value.X, value.Y, z) { }

    [Inline] public static Vector3 Zero => new Vector3(0, 0, 0);
    [Inline] public static Vector3 One => new Vector3(1, 1, 1);
    [Inline] public static Vector3 UnitX => new Vector3(1, 0, 0);
    [Inline] public static Vector3 UnitY => new Vector3(0, 1, 0);
    [Inline] public static Vector3 UnitZ => new Vector3(0, 0, 1);
    [Inline] public static Vector3 Create(float x, float y, float z) => new Vector3(x, y, z);
    [Inline] public static Vector3 Create(float value) => new Vector3(value);

    public float this[int index]
    {
        get
        {
            Faults.Unless((uint)index < 3, "a Vector3 has no such component");
            return index == 0 ? X : index == 1 ? Y : Z;
        }
        set
        {
            Faults.Unless((uint)index < 3, "a Vector3 has no such component");
            X = index == 0 ? value : X;
            Y = index == 1 ? value : Y;
            Z = index == 2 ? value : Z;
        }
    }

    public void CopyTo(float[] array, int index = 0)
    {
        array[index] = X;
        array[index + 1] = Y;
        array[index + 2] = Z;
    }

    public static Vector3 operator +(Vector3 left, Vector3 right) =>
        new Vector3(left.X + right.X, left.Y + right.Y, left.Z + right.Z);
    public static Vector3 operator -(Vector3 left, Vector3 right) =>
        new Vector3(left.X - right.X, left.Y - right.Y, left.Z - right.Z);
    public static Vector3 operator *(Vector3 left, Vector3 right) =>
        new Vector3(left.X * right.X, left.Y * right.Y, left.Z * right.Z);
    public static Vector3 operator /(Vector3 left, Vector3 right) =>
        new Vector3(left.X / right.X, left.Y / right.Y, left.Z / right.Z);
    public static Vector3 operator *(Vector3 left, float right) =>
        new Vector3(left.X * right, left.Y * right, left.Z * right);
    public static Vector3 operator *(float left, Vector3 right) =>
        new Vector3(left * right.X, left * right.Y, left * right.Z);
    public static Vector3 operator /(Vector3 value1, float value2) =>
        new Vector3(value1.X / value2, value1.Y / value2, value1.Z / value2);
    public static Vector3 operator -(Vector3 value) => new Vector3(-value.X, -value.Y, -value.Z);
    [Inline] public static Vector3 operator +(Vector3 value) => value;
    public static bool operator ==(Vector3 left, Vector3 right) =>
        left.X == right.X && left.Y == right.Y && left.Z == right.Z;
    [Inline] public static bool operator !=(Vector3 left, Vector3 right) => !(left == right);
    public bool Equals(Vector3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

    [Inline] public static Vector3 Add(Vector3 left, Vector3 right) => left + right;
    [Inline] public static Vector3 Subtract(Vector3 left, Vector3 right) => left - right;
    [Inline] public static Vector3 Multiply(Vector3 left, Vector3 right) => left * right;
    [Inline] public static Vector3 Multiply(Vector3 left, float right) => left * right;
    [Inline] public static Vector3 Multiply(float left, Vector3 right) => left * right;
    [Inline] public static Vector3 Divide(Vector3 left, Vector3 right) => left / right;
    [Inline] public static Vector3 Divide(Vector3 left, float divisor) => left / divisor;
    [Inline] public static Vector3 Negate(Vector3 value) => -value;

    // .NET adds a lane of 0, so the result is never -0.
    public static float Dot(Vector3 value1, Vector3 value2) =>
        value1.X * value2.X + 0 + value1.Y * value2.Y + value1.Z * value2.Z;
    public float LengthSquared() => Dot(this, this);
    public float Length() => MathF.Sqrt(Dot(this, this));
    [Inline] public static float Distance(Vector3 value1, Vector3 value2) => (value1 - value2).Length();
    [Inline] public static float DistanceSquared(Vector3 value1, Vector3 value2) => (value1 - value2).LengthSquared();
    public static Vector3 Normalize(Vector3 value) => value / value.Length();
    public static Vector3 Cross(Vector3 vector1, Vector3 vector2) =>
        new Vector3(
            vector1.Y * vector2.Z - vector1.Z * vector2.Y,
            vector1.Z * vector2.X - vector1.X * vector2.Z,
            vector1.X * vector2.Y - vector1.Y * vector2.X);
    public static Vector3 Reflect(Vector3 vector, Vector3 normal) =>
        FusedMultiplyAdd(new Vector3(-2 * Dot(vector, normal)), normal, vector);

    public static Vector3 Abs(Vector3 value) => new Vector3(MathF.Abs(value.X), MathF.Abs(value.Y), MathF.Abs(value.Z));
    public static Vector3 SquareRoot(Vector3 value) =>
        new Vector3(MathF.Sqrt(value.X), MathF.Sqrt(value.Y), MathF.Sqrt(value.Z));
    public static Vector3 Min(Vector3 value1, Vector3 value2) =>
        new Vector3(MathF.Min(value1.X, value2.X), MathF.Min(value1.Y, value2.Y), MathF.Min(value1.Z, value2.Z));
    public static Vector3 Max(Vector3 value1, Vector3 value2) =>
        new Vector3(MathF.Max(value1.X, value2.X), MathF.Max(value1.Y, value2.Y), MathF.Max(value1.Z, value2.Z));
    [Inline] public static Vector3 Clamp(Vector3 value1, Vector3 min, Vector3 max) => Min(Max(value1, min), max);
    public static Vector3 FusedMultiplyAdd(Vector3 left, Vector3 right, Vector3 addend) =>
        new Vector3(
            MathF.FusedMultiplyAdd(left.X, right.X, addend.X),
            MathF.FusedMultiplyAdd(left.Y, right.Y, addend.Y),
            MathF.FusedMultiplyAdd(left.Z, right.Z, addend.Z));
    public static Vector3 Lerp(Vector3 value1, Vector3 value2, float amount) =>
        new Vector3(
            float.Lerp(value1.X, value2.X, amount),
            float.Lerp(value1.Y, value2.Y, amount),
            float.Lerp(value1.Z, value2.Z, amount));

    // A dot product whose later products are fused into the sum.
    internal float Weigh(float x, float y, float z) =>
        MathF.FusedMultiplyAdd(Z, z, MathF.FusedMultiplyAdd(Y, y, X * x));
    public static Vector3 Transform(Vector3 position, Matrix4x4 matrix) =>
        new Vector3(
            position.Weigh(matrix.M11, matrix.M21, matrix.M31) + matrix.M41,
            position.Weigh(matrix.M12, matrix.M22, matrix.M32) + matrix.M42,
            position.Weigh(matrix.M13, matrix.M23, matrix.M33) + matrix.M43);
    public static Vector3 TransformNormal(Vector3 normal, Matrix4x4 matrix) =>
        new Vector3(
            normal.Weigh(matrix.M11, matrix.M21, matrix.M31),
            normal.Weigh(matrix.M12, matrix.M22, matrix.M32),
            normal.Weigh(matrix.M13, matrix.M23, matrix.M33));
    public static Vector3 Transform(Vector3 value, Quaternion rotation) => Vector4.Transform(value, rotation).XYZ;
}
