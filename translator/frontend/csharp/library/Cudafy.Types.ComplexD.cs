namespace Cudafy.Types;

public struct ComplexD
{
    public double x;
    public double y;

    public ComplexD(double real, double imaginary)
    {
        x = real;
        y = imaginary;
    }

    public static ComplexD Conj(ComplexD x) => new ComplexD(x.x, -x.y);
    public static ComplexD Add(ComplexD x, ComplexD y) => new ComplexD(x.x + y.x, x.y + y.y);
    public static ComplexD Subtract(ComplexD x, ComplexD y) => new ComplexD(x.x - y.x, x.y - y.y);
    public static ComplexD Multiply(ComplexD x, ComplexD y) =>
        new ComplexD(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    [Inline] public static ComplexD Divide(ComplexD x, ComplexD y) => ScaledComplex.Divide(x, y);
    [Inline] public static double Abs(ComplexD x) => ScaledComplex.Magnitude(x.x, x.y);
}
