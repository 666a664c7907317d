namespace System.Numerics;

public struct Vector2
{
    public float X, Y;

    public Vector2(float x, float y)
    {
        X = x;
        Y = y;
    }

    public Vector2(ReadOnlySpan<float> values) : this(values[0], values[1]) { }
    public Vector2(float value) : this(value, value) { }

    [Inline] public static Vector2 Zero => new Vector2(0, 0);
    [Inline] public static Vector2 One => new Vector2(1, 1);
    [Inline] public static Vector2 UnitX => new Vector2(1, 0);
    [Inline] public static Vector2 UnitY => new Vector2(0, 1);
    [Inline] public static Vector2 Create(float x, float y) => new Vector2(x, y);
    [Inline] public static Vector2 Create(float value) => new Vector2(value);

    public float this[int index]
    {
        get
        {
            Faults.Unless((uint)index < 2, "a Vector2 has no such component");
            return index == 0 ? X : Y;
        }
        set
        {
            Faults.Unless((uint)index < 2, "a Vector2 has no such component");
            X = index == 0 ? value : X;
            Y = index == 1 ? value : Y;
        }
    }

    public void CopyTo(float[] array, int index = 0)
    {
        array[index] = X;
        array[index + 1] = Y;
    }

    public static Vector2 operator +(Vector2 left, Vector2 right) => new Vector2(left.X + right.X, left.Y + right.Y);
    public static Vector2 operator -(Vector2 left, Vector2 right) => new Vector2(left.X - right.X, left.Y - right.Y);
    public static Vector2 operator *(Vector2 left, Vector2 right) => new Vector2(left.X * right.X, left.Y * right.Y);
    public static Vector2 operator /(Vector2 left, Vector2 right) => new Vector2(left.X / right.X, left.Y / right.Y);
    public static Vector2 operator *(Vector2 left, float right) => new Vector2(left.X * right, left.Y * right);
    public static Vector2 operator *(float left, Vector2 right) => new Vector2(left * right.X, left * right.Y);
    public static Vector2 operator /(Vector2 value1, float value2) => new Vector2(value1.X / value2, value1.Y / value2);
    public static Vector2 operator -(Vector2 value) => new Vector2(-value.X, -value.Y);
    [Inline] public static Vector2 operator +(Vector2 value) => value;
    public static bool operator ==(Vector2 left, Vector2 right) => left.X == right.X && left.Y == right.Y;
    [Inline] public static bool operator !=(Vector2 left, Vector2 right) => !(left == right);
    public bool Equals(Vector2 other) => X.Equals(other.X) && Y.Equals(other.Y);

    [Inline] public static Vector2 Add(Vector2 left, Vector2 right) => left + right;
    [Inline] public static Vector2 Subtract(Vector2 left, Vector2 right) => left - right;
    [Inline] public static Vector2 Multiply(Vector2 left, Vector2 right) => left * right;
    [Inline] public static Vector2 Multiply(Vector2 left, float right) => left * right;
    [Inline] public static Vector2 Multiply(float left, Vector2 right) => left * right;
    [Inline] public static Vector2 Divide(Vector2 left, Vector2 right) => left / right;
    [Inline] public static Vector2 Divide(Vector2 left, float divisor) => left / divisor;
    [Inline] public static Vector2 Negate(Vector2 value) => -value;

    // .NET adds a lane of 0, so the result is never -0.
    public static float Dot(Vector2 value1, Vector2 value2) => value1.X * value2.X + 0 + value1.Y * value2.Y;
    public static float Cross(Vector2 value1, Vector2 value2) => value1.X * value2.Y - value1.Y * value2.X;
    public float LengthSquared() => Dot(this, this);
    public float Length() => MathF.Sqrt(Dot(this, this));
    [Inline] public static float Distance(Vector2 value1, Vector2 value2) => (value1 - value2).Length();
    [Inline] public static float DistanceSquared(Vector2 value1, Vector2 value2) => (value1 - value2).LengthSquared();
    public static Vector2 Normalize(Vector2 value) => value / value.Length();
    public static Vector2 Reflect(Vector2 vector, Vector2 normal) =>
        FusedMultiplyAdd(new Vector2(-2 * Dot(vector, normal)), normal, vector);

    public static Vector2 Abs(Vector2 value) => new Vector2(MathF.Abs(value.X), MathF.Abs(value.Y));
    public static Vector2 SquareRoot(Vector2 value) => new Vector2(MathF.Sqrt(value.X), MathF.Sqrt(value.Y));
    public static Vector2 Min(Vector2 value1, Vector2 value2) =>
        new Vector2(MathF.Min(value1.X, value2.X), MathF.Min(value1.Y, value2.Y));
    public static Vector2 Max(Vector2 value1, Vector2 value2) =>
        new Vector2(MathF.Max(value1.X, value2.X), MathF.Max(value1.Y, value2.Y));
    [Inline] public static Vector2 Clamp(Vector2 value1, Vector2 min, Vector2 max) => Min(Max(value1, min), max);
    public static Vector2 FusedMultiplyAdd(Vector2 left, Vector2 right, Vector2 addend) =>
        new Vector2(
            MathF.FusedMultiplyAdd(left.X, right.X, addend.X),
            MathF.FusedMultiplyAdd(left.Y, right.Y, addend.Y));
    public static Vector2 Lerp(Vector2 value1, Vector2 value2, float amount) =>
        new Vector2(float.Lerp(value1.X, value2.X, amount), float.Lerp(value1.Y, value2.Y, amount));

    // A dot product whose later products are fused into the sum.
    internal float Weigh(float x, float y) => MathF.FusedMultiplyAdd(Y, y, X * x);
    public static Vector2 Transform(Vector2 position, Matrix4x4 matrix) =>
        new Vector2(
            position.Weigh(matrix.M11, matrix.M21) + matrix.M41,
            position.Weigh(matrix.M12, matrix.M22) + matrix.M42);
    public static Vector2 TransformNormal(Vector2 normal, Matrix4x4 matrix) =>
        new Vector2(
            normal.Weigh(matrix.M11, matrix.M21),
            normal.Weigh(matrix.M12, matrix.M22));
    public static Vector2 Transform(Vector2 value, Quaternion rotation) => Vector4.Transform(value, rotation).XY;
}
