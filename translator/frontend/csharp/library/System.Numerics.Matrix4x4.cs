namespace System.Numerics;

public struct Matrix4x4
{
    public float M11, M12, M13, M14;
    public float M21, M22, M23, M24;
    public float M31, M32, M33, M34;
    public float M41, M42, M43, M44;

    public Matrix4x4(
        float m11, float m12, float m13, float m14,
        float m21, float m22, float m23, float m24,
        float m31, float m32, float m33, float m34,
        float m41, float m42, float m43, float m44)
    {
        M11 = m11; M12 = m12; M13 = m13; M14 = m14;
        M21 = m21; M22 = m22; M23 = m23; M24 = m24;
        M31 = m31; M32 = m32; M33 = m33; M34 = m34;
        M41 = m41; M42 = m42; M43 = m43; M44 = m44;
    }

    public static Matrix4x4 Create(Vector4 x, Vector4 y, Vector4 z, Vector4 w) =>
        new Matrix4x4(x.X, x.Y, x.Z, x.W, y.X, y.Y, y.Z, y.W, z.X, z.Y, z.Z, z.W, w.X, w.Y, w.Z, w.W);

    [Inline] public static Matrix4x4 Identity => new Matrix4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    public bool IsIdentity => this == Identity;

    public Vector4 X
    {
        readonly get => new Vector4(M11, M12, M13, M14);
        set { M11 = value.X; M12 = value.Y; M13 = value.Z; M14 = value.W; }
    }

    public Vector4 Y
    {
        readonly get => new Vector4(M21, M22, M23, M24);
        set { M21 = value.X; M22 = value.Y; M23 = value.Z; M24 = value.W; }
    }

    public Vector4 Z
    {
        readonly get => new Vector4(M31, M32, M33, M34);
        set { M31 = value.X; M32 = value.Y; M33 = value.Z; M34 = value.W; }
    }

    public Vector4 W
    {
        readonly get => new Vector4(M41, M42, M43, M44);
        set { M41 = value.X; M42 = value.Y; M43 = value.Z; M44 = value.W; }
    }

    public Vector3 Translation
    {
        readonly get => new Vector3(M41, M42, M43);
        set { M41 = value.X; M42 = value.Y; M43 = value.Z; }
    }

    public Vector4 this[int row]
    {
        get
        {
            Faults.Unless((uint)row < 4, "a Matrix4x4 has no such row");
            return row == 0 ? X : row == 1 ? Y : row == 2 ? Z : W;
        }
        set
        {
            Faults.Unless((uint)row < 4, "a Matrix4x4 has no such row");
            this = Create(row == 0 ? value : X, row == 1 ? value : Y, row == 2 ? value : Z, row == 3 ? value : W);
        }
    }

    public float this[int row, int column]
    {
        get => this[row][column];
        set
        {
            Vector4 changed = this[row];
            changed[column] = value;
            this[row] = changed;
        }
    }

    public static Matrix4x4 operator +(Matrix4x4 value1, Matrix4x4 value2) =>
        Create(value1.X + value2.X, value1.Y + value2.Y, value1.Z + value2.Z, value1.W + value2.W);
    public static Matrix4x4 operator -(Matrix4x4 value1, Matrix4x4 value2) =>
        Create(value1.X - value2.X, value1.Y - value2.Y, value1.Z - value2.Z, value1.W - value2.W);
    public static Matrix4x4 operator -(Matrix4x4 value) => Create(-value.X, -value.Y, -value.Z, -value.W);
    public static Matrix4x4 operator *(Matrix4x4 value1, float value2) =>
        Create(value1.X * value2, value1.Y * value2, value1.Z * value2, value1.W * value2);
    public static Matrix4x4 operator *(Matrix4x4 value1, Matrix4x4 value2) =>
        Create(
            Vector4.Transform(value1.X, value2), Vector4.Transform(value1.Y, value2),
            Vector4.Transform(value1.Z, value2), Vector4.Transform(value1.W, value2));
    public static bool operator ==(Matrix4x4 value1, Matrix4x4 value2) =>
        value1.X == value2.X && value1.Y == value2.Y && value1.Z == value2.Z && value1.W == value2.W;
    [Inline] public static bool operator !=(Matrix4x4 value1, Matrix4x4 value2) => !(value1 == value2);
    public bool Equals(Matrix4x4 other) =>
        X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z) && W.Equals(other.W);

    [Inline] public static Matrix4x4 Add(Matrix4x4 value1, Matrix4x4 value2) => value1 + value2;
    [Inline] public static Matrix4x4 Subtract(Matrix4x4 value1, Matrix4x4 value2) => value1 - value2;
    [Inline] public static Matrix4x4 Multiply(Matrix4x4 value1, Matrix4x4 value2) => value1 * value2;
    [Inline] public static Matrix4x4 Multiply(Matrix4x4 value1, float value2) => value1 * value2;
    [Inline] public static Matrix4x4 Negate(Matrix4x4 value) => -value;
    public static Matrix4x4 Lerp(Matrix4x4 matrix1, Matrix4x4 matrix2, float amount) =>
        Create(
            Vector4.Lerp(matrix1.X, matrix2.X, amount), Vector4.Lerp(matrix1.Y, matrix2.Y, amount),
            Vector4.Lerp(matrix1.Z, matrix2.Z, amount), Vector4.Lerp(matrix1.W, matrix2.W, amount));
    public static Matrix4x4 Transpose(Matrix4x4 matrix) =>
        new Matrix4x4(
            matrix.M11, matrix.M21, matrix.M31, matrix.M41,
            matrix.M12, matrix.M22, matrix.M32, matrix.M42,
            matrix.M13, matrix.M23, matrix.M33, matrix.M43,
            matrix.M14, matrix.M24, matrix.M34, matrix.M44);

    public float GetDeterminant()
    {
        float xy = M31 * M42 - M32 * M41, xz = M31 * M43 - M33 * M41, xw = M31 * M44 - M34 * M41;
        float yz = M32 * M43 - M33 * M42, yw = M32 * M44 - M34 * M42, zw = M33 * M44 - M34 * M43;
        return M11 * (M22 * zw - M23 * yw + M24 * yz) - M12 * (M21 * zw - M23 * xw + M24 * xz)
            + M13 * (M21 * yw - M22 * xw + M24 * xy) - M14 * (M21 * yz - M22 * xz + M23 * xy);
    }

    // a * b - c * d, with the second product fused, as in .NET's inverse.
    [Inline] static float Difference(float a, float b, float c, float d) => MathF.FusedMultiplyAdd(-c, d, a * b);

    // The determinants of the six pairs of columns of two rows.
    struct Minors
    {
        internal float XY, XZ, XW, YZ, YW, ZW;
    }

    static Minors MinorsOf(Vector4 a, Vector4 b) => new Minors
    {
        XY = Difference(a.X, b.Y, a.Y, b.X), XZ = Difference(a.X, b.Z, a.Z, b.X), XW = Difference(a.X, b.W, a.W, b.X),
        YZ = Difference(a.Y, b.Z, a.Z, b.Y), YW = Difference(a.Y, b.W, a.W, b.Y), ZW = Difference(a.Z, b.W, a.W, b.Z),
    };

    // The terms of the cofactors are added in .NET's order, which differs between even and odd rows.
    static Vector4 EvenCofactors(Vector4 v, Minors m) =>
        new Vector4(
            Difference(v.Y, m.ZW, v.Z, m.YW) + v.W * m.YZ, Difference(v.Z, m.XW, v.W, m.XZ) - v.X * m.ZW,
            Difference(v.X, m.YW, v.Y, m.XW) + v.W * m.XY, Difference(v.Y, m.XZ, v.Z, m.XY) - v.X * m.YZ);
    static Vector4 OddCofactors(Vector4 v, Minors m) =>
        new Vector4(
            Difference(v.Z, m.YW, v.W, m.YZ) - v.Y * m.ZW, Difference(v.X, m.ZW, v.Z, m.XW) + v.W * m.XZ,
            Difference(v.Y, m.XW, v.W, m.XY) - v.X * m.YW, Difference(v.X, m.YZ, v.Y, m.XZ) + v.Z * m.XY);

    public static bool Invert(Matrix4x4 matrix, out Matrix4x4 result)
    {
        Matrix4x4 columns = Transpose(matrix);
        Minors left = MinorsOf(columns.X, columns.Y), right = MinorsOf(columns.Z, columns.W);
        Matrix4x4 adjugate = Create(
            EvenCofactors(columns.Y, right), OddCofactors(columns.X, right),
            EvenCofactors(columns.W, left), OddCofactors(columns.Z, left));
        float determinant = Vector4.Dot(adjugate.X, columns.X);
        result = adjugate * (determinant == 0 ? float.NaN : 1 / determinant);
        return determinant != 0;
    }

    [Inline] public static Matrix4x4 CreateTranslation(Vector3 position) =>
        CreateTranslation(position.X, position.Y, position.Z);
    public static Matrix4x4 CreateTranslation(float xPosition, float yPosition, float zPosition) =>
        new Matrix4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, xPosition, yPosition, zPosition, 1);
    [Inline] public static Matrix4x4 CreateScale(float scale) => CreateScale(scale, scale, scale);
    [Inline] public static Matrix4x4 CreateScale(Vector3 scales) => CreateScale(scales.X, scales.Y, scales.Z);
    public static Matrix4x4 CreateScale(float xScale, float yScale, float zScale) =>
        new Matrix4x4(xScale, 0, 0, 0, 0, yScale, 0, 0, 0, 0, zScale, 0, 0, 0, 0, 1);
    public static Matrix4x4 CreateScale(Vector3 scales, Vector3 centerPoint) =>
        CreateScale(scales) with { Translation = centerPoint * (Vector3.One - scales) };

    public static Matrix4x4 CreateRotationX(float radians)
    {
        float s = MathF.Sin(radians), c = MathF.Cos(radians);
        return new Matrix4x4(1, 0, 0, 0, 0, c, s, 0, 0, -s, c, 0, 0, 0, 0, 1);
    }

    public static Matrix4x4 CreateRotationY(float radians)
    {
        float s = MathF.Sin(radians), c = MathF.Cos(radians);
        return new Matrix4x4(c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, 0, 0, 1);
    }

    public static Matrix4x4 CreateRotationZ(float radians)
    {
        float s = MathF.Sin(radians), c = MathF.Cos(radians);
        return new Matrix4x4(c, s, 0, 0, -s, c, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    }

    [Inline] public static Matrix4x4 CreateFromAxisAngle(Vector3 axis, float angle) =>
        CreateFromQuaternion(Quaternion.CreateFromAxisAngle(axis, angle));
    [Inline] public static Matrix4x4 CreateFromYawPitchRoll(float yaw, float pitch, float roll) =>
        CreateFromQuaternion(Quaternion.CreateFromYawPitchRoll(yaw, pitch, roll));

    public static Matrix4x4 CreateFromQuaternion(Quaternion quaternion)
    {
        float x = quaternion.X, y = quaternion.Y, z = quaternion.Z, w = quaternion.W;
        return new Matrix4x4(
            1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0,
            2 * (x * y - z * w), 1 - 2 * (z * z + x * x), 2 * (y * z + x * w), 0,
            2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (y * y + x * x), 0,
            0, 0, 0, 1);
    }

    [Inline]
    public static Matrix4x4 CreateLookAt(Vector3 cameraPosition, Vector3 cameraTarget, Vector3 cameraUpVector) =>
        CreateLookTo(cameraPosition, cameraTarget - cameraPosition, cameraUpVector);

    public static Matrix4x4 CreateLookTo(Vector3 cameraPosition, Vector3 cameraDirection, Vector3 cameraUpVector)
    {
        Matrix4x4 view = Transpose(CreateWorld(Vector3.Zero, cameraDirection, cameraUpVector));
        Vector3 back = -cameraPosition;
        view.M41 = Vector3.Dot(new Vector3(view.M11, view.M21, view.M31), back);
        view.M42 = Vector3.Dot(new Vector3(view.M12, view.M22, view.M32), back);
        view.M43 = Vector3.Dot(new Vector3(view.M13, view.M23, view.M33), back);
        return view;
    }

    public static Matrix4x4 CreateWorld(Vector3 position, Vector3 forward, Vector3 up)
    {
        Vector3 z = Vector3.Normalize(-forward), x = Vector3.Normalize(Vector3.Cross(up, z)), y = Vector3.Cross(z, x);
        return Create(new Vector4(x, 0), new Vector4(y, 0), new Vector4(z, 0), new Vector4(position, 1));
    }

    public static Matrix4x4 CreateOrthographic(float width, float height, float zNearPlane, float zFarPlane)
    {
        float range = 1 / (zNearPlane - zFarPlane);
        return new Matrix4x4(2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, range, 0, 0, 0, range * zNearPlane, 1);
    }

    public static Matrix4x4 CreatePerspectiveFieldOfView(
        float fieldOfView, float aspectRatio, float nearPlaneDistance, float farPlaneDistance)
    {
        float near = nearPlaneDistance, far = farPlaneDistance;
        Faults.Unless(!(fieldOfView <= 0 || fieldOfView >= MathF.PI), "the field of view is not between 0 and pi");
        Faults.Unless(!(near <= 0 || far <= 0 || near >= far), "the planes are not in front of the camera, in order");
        float height = 1 / MathF.Tan(fieldOfView * 0.5f);
        float range = float.IsPositiveInfinity(far) ? -1 : far / (near - far);
        return new Matrix4x4(height / aspectRatio, 0, 0, 0, 0, height, 0, 0, 0, 0, range, -1, 0, 0, range * near, 0);
    }
}
