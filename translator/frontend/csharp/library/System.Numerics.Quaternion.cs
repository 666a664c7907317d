namespace System.Numerics;

public struct Quaternion
{
    public float X, Y, Z, W;

    public Quaternion(float x, float y, float z, float w)
    {
        X = x;
        Y = y;
        Z = z;
        W = w;
    }

    public Quaternion(Vector3 vectorPart, float scalarPart)
        : this(vectorPart.X, vectorPart.Y, vectorPart.Z, scalarPart) { }

    [Inline] public static Quaternion Zero => new Quaternion(0, 0, 0, 0);
    [Inline] public static Quaternion Identity => new Quaternion(0, 0, 0, 1);
    public bool IsIdentity => this == Identity;

    [Inline] internal Vector4 Parts => new Vector4(X, Y, Z, W);
    internal static Quaternion Of(Vector4 parts) => new Quaternion(parts.X, parts.Y, parts.Z, parts.W);

    public float this[int index]
    {
        get => Parts[index];
        set
        {
            Vector4 parts = Parts;
            parts[index] = value;
            this = Of(parts);
        }
    }

    public static Quaternion operator +(Quaternion value1, Quaternion value2) =>
        new Quaternion(value1.X + value2.X, value1.Y + value2.Y, value1.Z + value2.Z, value1.W + value2.W);
    public static Quaternion operator -(Quaternion value1, Quaternion value2) =>
        new Quaternion(value1.X - value2.X, value1.Y - value2.Y, value1.Z - value2.Z, value1.W - value2.W);
    public static Quaternion operator -(Quaternion value) => new Quaternion(-value.X, -value.Y, -value.Z, -value.W);
    public static Quaternion operator *(Quaternion value1, float value2) =>
        new Quaternion(value1.X * value2, value1.Y * value2, value1.Z * value2, value1.W * value2);
    public static Quaternion operator *(Quaternion value1, Quaternion value2) =>
        new Quaternion(
            value1.W * value2.X + value1.X * value2.W + value1.Y * value2.Z - value1.Z * value2.Y,
            value1.W * value2.Y - value1.X * value2.Z + value1.Y * value2.W + value1.Z * value2.X,
            value1.W * value2.Z + value1.X * value2.Y - value1.Y * value2.X + value1.Z * value2.W,
            value1.W * value2.W - value1.X * value2.X - value1.Y * value2.Y - value1.Z * value2.Z);
    [Inline] public static Quaternion operator /(Quaternion value1, Quaternion value2) => value1 * Inverse(value2);
    public static bool operator ==(Quaternion value1, Quaternion value2) =>
        value1.X == value2.X && value1.Y == value2.Y && value1.Z == value2.Z && value1.W == value2.W;
    [Inline] public static bool operator !=(Quaternion value1, Quaternion value2) => !(value1 == value2);
    public bool Equals(Quaternion other) => Parts.Equals(other.Parts);

    [Inline] public static Quaternion Add(Quaternion value1, Quaternion value2) => value1 + value2;
    [Inline] public static Quaternion Subtract(Quaternion value1, Quaternion value2) => value1 - value2;
    [Inline] public static Quaternion Multiply(Quaternion value1, Quaternion value2) => value1 * value2;
    [Inline] public static Quaternion Multiply(Quaternion value1, float value2) => value1 * value2;
    [Inline] public static Quaternion Divide(Quaternion value1, Quaternion value2) => value1 / value2;
    [Inline] public static Quaternion Negate(Quaternion value) => -value;
    [Inline] public static Quaternion Concatenate(Quaternion value1, Quaternion value2) => value2 * value1;

    public static float Dot(Quaternion quaternion1, Quaternion quaternion2) =>
        quaternion1.X * quaternion2.X + quaternion1.Y * quaternion2.Y
        + (quaternion1.Z * quaternion2.Z + quaternion1.W * quaternion2.W);
    public float LengthSquared() => Dot(this, this);
    public float Length() => MathF.Sqrt(Dot(this, this));
    public static Quaternion Conjugate(Quaternion value) => new Quaternion(-value.X, -value.Y, -value.Z, value.W);
    public static Quaternion Normalize(Quaternion value) => Divided(value, value.Length());
    static Quaternion Divided(Quaternion value, float divisor) =>
        new Quaternion(value.X / divisor, value.Y / divisor, value.Z / divisor, value.W / divisor);

    public static Quaternion Inverse(Quaternion value)
    {
        float square = value.LengthSquared();
        return square <= 1.1920929e-7f ? Zero : Divided(Conjugate(value), square);
    }

    public static Quaternion Lerp(Quaternion quaternion1, Quaternion quaternion2, float amount)
    {
        Quaternion nearer = Dot(quaternion1, quaternion2) >= 0 ? quaternion2 : -quaternion2;
        return Normalize(Of(Vector4.Lerp(quaternion1.Parts, nearer.Parts, amount)));
    }

    public static Quaternion Slerp(Quaternion quaternion1, Quaternion quaternion2, float amount)
    {
        float cosine = Dot(quaternion1, quaternion2), first = 1 - amount, second = amount;
        if (!(MathF.Abs(cosine) > 1 - 1e-6f))
        {
            float angle = MathF.Acos(MathF.Abs(cosine)), scale = 1 / MathF.Sin(angle);
            first = MathF.Sin(first * angle) * scale;
            second = MathF.Sin(second * angle) * scale;
        }
        return quaternion1 * first + quaternion2 * (cosine < 0 ? -second : second);
    }

    public static Quaternion CreateFromAxisAngle(Vector3 axis, float angle) =>
        new Quaternion(axis * MathF.Sin(angle * 0.5f), MathF.Cos(angle * 0.5f));

    public static Quaternion CreateFromYawPitchRoll(float yaw, float pitch, float roll)
    {
        float sy = MathF.Sin(yaw * 0.5f), sp = MathF.Sin(pitch * 0.5f), sr = MathF.Sin(roll * 0.5f);
        float cy = MathF.Cos(yaw * 0.5f), cp = MathF.Cos(pitch * 0.5f), cr = MathF.Cos(roll * 0.5f);
        return new Quaternion(
            cy * sp * cr + sy * cp * sr, sy * cp * cr - cy * sp * sr,
            cy * cp * sr - sy * sp * cr, cy * cp * cr + sy * sp * sr);
    }

    // It finds the largest component from the diagonal, and the others from that one.
    public static Quaternion CreateFromRotationMatrix(Matrix4x4 matrix)
    {
        float xw = matrix.M23 - matrix.M32, yw = matrix.M31 - matrix.M13, zw = matrix.M12 - matrix.M21;
        float xy = matrix.M12 + matrix.M21, xz = matrix.M13 + matrix.M31, yz = matrix.M23 + matrix.M32;
        float a = matrix.M11, b = matrix.M22, c = matrix.M33;
        int largest = a + b + c > 0 ? 3 : a >= b && a >= c ? 0 : b > c ? 1 : 2;
        float root = MathF.Sqrt(
            largest == 0 ? 1 + a - b - c : largest == 1 ? 1 + b - a - c : largest == 2 ? 1 + c - a - b : a + b + c + 1);
        float own = 0.5f * root, scale = 0.5f / root;
        return largest == 0 ? new Quaternion(own, xy * scale, xz * scale, xw * scale)
            : largest == 1 ? new Quaternion(xy * scale, own, yz * scale, yw * scale)
            : largest == 2 ? new Quaternion(xz * scale, yz * scale, own, zw * scale)
            : new Quaternion(xw * scale, yw * scale, zw * scale, own);
    }
}
