namespace Cudafy.Types;

public struct ComplexF
{
    public float x;
    public float y;

    public ComplexF(float real, float imaginary)
    {
        x = real;
        y = imaginary;
    }

    public static ComplexF Conj(ComplexF x) => new ComplexF(x.x, -x.y);
    public static ComplexF Add(ComplexF x, ComplexF y) => new ComplexF(x.x + y.x, x.y + y.y);
    public static ComplexF Subtract(ComplexF x, ComplexF y) => new ComplexF(x.x - y.x, x.y - y.y);
    public static ComplexF Multiply(ComplexF x, ComplexF y) =>
        new ComplexF(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    [Inline] public static ComplexF Divide(ComplexF x, ComplexF y) => ScaledComplex.Divide(x, y);
    [Inline] public static float Abs(ComplexF x) => ScaledComplex.Magnitude(x.x, x.y);
}
