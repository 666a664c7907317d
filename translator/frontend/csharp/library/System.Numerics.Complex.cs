namespace System.Numerics;

public struct Complex
{
    readonly double real;
    readonly double imaginary;

    public Complex(double real, double imaginary)
    {
        this.real = real;
        this.imaginary = imaginary;
    }

    [Inline] public static Complex Zero => new Complex(0, 0);
    [Inline] public static Complex One => new Complex(1, 0);
    [Inline] public static Complex ImaginaryOne => new Complex(0, 1);
    [Inline] public static Complex NaN => new Complex(double.NaN, double.NaN);
    [Inline] public static Complex Infinity => new Complex(double.PositiveInfinity, double.PositiveInfinity);

    [Inline] public double Real => real;
    [Inline] public double Imaginary => imaginary;
    [Inline] public double Magnitude => Abs(this);
    [Inline] public double Phase => Argument(this);

    [Inline] public static implicit operator Complex(double value) => new Complex(value, 0);

    public static Complex FromPolarCoordinates(double magnitude, double phase) =>
        new Complex(magnitude * Math.Cos(phase), magnitude * Math.Sin(phase));

    [Inline] public static Complex operator +(Complex value) => value;
    public static Complex operator -(Complex value) => new Complex(-value.real, -value.imaginary);
    [Inline] public static Complex operator ++(Complex value) => value + One;
    [Inline] public static Complex operator --(Complex value) => value - One;

    public static Complex operator +(Complex left, Complex right) =>
        new Complex(left.real + right.real, left.imaginary + right.imaginary);
    public static Complex operator +(Complex left, double right) => new Complex(left.real + right, left.imaginary);
    public static Complex operator +(double left, Complex right) => new Complex(left + right.real, right.imaginary);

    public static Complex operator -(Complex left, Complex right) =>
        new Complex(left.real - right.real, left.imaginary - right.imaginary);
    public static Complex operator -(Complex left, double right) => new Complex(left.real - right, left.imaginary);
    public static Complex operator -(double left, Complex right) => new Complex(left - right.real, -right.imaginary);

    public static Complex operator *(Complex left, Complex right) => new Complex(
        left.real * right.real - left.imaginary * right.imaginary,
        left.imaginary * right.real + left.real * right.imaginary);
    public static Complex operator *(Complex left, double right) =>
        Scaled(left, left.real * right, left.imaginary * right);
    public static Complex operator *(double left, Complex right) => right * left;

    // Smith's method: dividing through by the divisor's larger part keeps its square from overflowing.
    public static Complex operator /(Complex left, Complex right)
    {
        if (Math.Abs(right.imaginary) < Math.Abs(right.real))
        {
            double slope = right.imaginary / right.real;
            double size = right.real + right.imaginary * slope;
            return new Complex(
                (left.real + left.imaginary * slope) / size, (left.imaginary - left.real * slope) / size);
        }
        double ratio = right.real / right.imaginary;
        double scale = right.imaginary + right.real * ratio;
        return new Complex((left.imaginary + left.real * ratio) / scale, (left.imaginary * ratio - left.real) / scale);
    }

    public static Complex operator /(Complex left, double right) =>
        right == 0 ? NaN : Scaled(left, left.real / right, left.imaginary / right);

    public static Complex operator /(double left, Complex right)
    {
        bool isWide = Math.Abs(right.imaginary) < Math.Abs(right.real);
        double ratio = isWide ? right.imaginary / right.real : right.real / right.imaginary;
        double scale = isWide ? right.real + right.imaginary * ratio : right.imaginary + right.real * ratio;
        return new Complex((isWide ? left : left * ratio) / scale, (isWide ? -left * ratio : -left) / scale);
    }

    public static bool operator ==(Complex left, Complex right) =>
        left.real == right.real && left.imaginary == right.imaginary;
    [Inline] public static bool operator !=(Complex left, Complex right) => !(left == right);
    public bool Equals(Complex value) => real.Equals(value.real) && imaginary.Equals(value.imaginary);

    [Inline] public static Complex Negate(Complex value) => -value;
    [Inline] public static Complex Add(Complex left, Complex right) => left + right;
    [Inline] public static Complex Add(Complex left, double right) => left + right;
    [Inline] public static Complex Add(double left, Complex right) => left + right;
    [Inline] public static Complex Subtract(Complex left, Complex right) => left - right;
    [Inline] public static Complex Subtract(Complex left, double right) => left - right;
    [Inline] public static Complex Subtract(double left, Complex right) => left - right;
    [Inline] public static Complex Multiply(Complex left, Complex right) => left * right;
    [Inline] public static Complex Multiply(Complex left, double right) => left * right;
    [Inline] public static Complex Multiply(double left, Complex right) => left * right;
    [Inline] public static Complex Divide(Complex dividend, Complex divisor) => dividend / divisor;
    [Inline] public static Complex Divide(Complex dividend, double divisor) => dividend / divisor;
    [Inline] public static Complex Divide(double dividend, Complex divisor) => dividend / divisor;

    public static bool IsFinite(Complex value) => double.IsFinite(value.real) && double.IsFinite(value.imaginary);
    public static bool IsInfinity(Complex value) => double.IsInfinity(value.real) || double.IsInfinity(value.imaginary);
    public static bool IsNaN(Complex value) => !IsInfinity(value) && !IsFinite(value);

    public static double Abs(Complex value) => double.Hypot(value.real, value.imaginary);
    public static Complex Conjugate(Complex value) => new Complex(value.real, -value.imaginary);
    public static Complex Reciprocal(Complex value) => value == Zero ? Zero : One / value;

    public static Complex Exp(Complex value) => FromPolarCoordinates(Math.Exp(value.real), value.imaginary);
    public static Complex Log(Complex value) => new Complex(Math.Log(Abs(value)), Argument(value));
    public static Complex Log(Complex value, double baseValue) => Log(value) / Log(baseValue);
    [Inline] public static Complex Pow(Complex value, double power) => Pow(value, new Complex(power, 0));

    public static Complex Log10(Complex value)
    {
        // To the 14 digits that .NET uses.
        const double Log10OfE = 0.43429448190325;
        Complex natural = Log(value);
        return new Complex(natural.real * Log10OfE, natural.imaginary * Log10OfE);
    }

    public static Complex Pow(Complex value, Complex power)
    {
        if (power == Zero)
            return One;
        if (value == Zero)
            return Zero;
        double radius = Abs(value);
        double angle = Argument(value);
        double magnitude = Math.Pow(radius, power.real) * Math.Exp(-power.imaginary * angle);
        return FromPolarCoordinates(magnitude, power.real * angle + power.imaginary * Math.Log(radius));
    }

    public static Complex Sqrt(Complex value)
    {
        double x = value.real, y = value.imaginary;
        if (double.IsInfinity(y))
            return new Complex(double.PositiveInfinity, y);
        if (y == 0 && !double.IsNaN(x))
            return x < 0 ? new Complex(0, Math.Sqrt(-x)) : new Complex(Math.Sqrt(x), 0);

        // The root's larger part is found first, since it suffers no cancellation.
        double scale = Math.Abs(x) > 1e307 || Math.Abs(y) > 1e307 ? 0.25 : 1;
        double large = Math.Sqrt((double.Hypot(x * scale, y * scale) + Math.Abs(x * scale)) * 0.5 / scale);
        if (x >= 0)
            return new Complex(large, y / (2 * large));
        return new Complex(Math.Abs(y) / (2 * large), y < 0 ? -large : large);
    }

    public static Complex Sin(Complex value) => new Complex(
        Math.Sin(value.real) * Math.Cosh(value.imaginary), Math.Cos(value.real) * Math.Sinh(value.imaginary));
    public static Complex Cos(Complex value) => new Complex(
        Math.Cos(value.real) * Math.Cosh(value.imaginary), -Math.Sin(value.real) * Math.Sinh(value.imaginary));

    public static Complex Tan(Complex value)
    {
        double x = 2 * value.real, y = 2 * value.imaginary;
        double cosh = Math.Cosh(y);
        if (Math.Abs(y) <= 8)
            return new Complex(Math.Sin(x) / (Math.Cos(x) + cosh), Math.Sinh(y) / (Math.Cos(x) + cosh));

        // Divided through by cosh, which may be infinite.
        double divisor = 1 + Math.Cos(x) / cosh;
        return new Complex(Math.Sin(x) / cosh / divisor, Math.Tanh(y) / divisor);
    }

    public static Complex Sinh(Complex value) => TurnRight(Sin(TurnLeft(value)));
    public static Complex Cosh(Complex value) => Cos(TurnLeft(value));
    public static Complex Tanh(Complex value) => TurnRight(Tan(TurnLeft(value)));

    public static Complex Asin(Complex value)
    {
        Arcs(Math.Abs(value.real), Math.Abs(value.imaginary), out double sine, out double cosine, out double height);
        return new Complex(value.real < 0 ? -sine : sine, value.imaginary < 0 ? -height : height);
    }

    public static Complex Acos(Complex value)
    {
        Arcs(Math.Abs(value.real), Math.Abs(value.imaginary), out double sine, out double cosine, out double height);
        return new Complex(value.real < 0 ? Math.PI - cosine : cosine, value.imaginary > 0 ? -height : height);
    }

    public static Complex Atan(Complex value) =>
        new Complex(0, 0.5) * (Log(One - ImaginaryOne * value) - Log(One + ImaginaryOne * value));

    static double Argument(Complex value) => Math.Atan2(value.imaginary, value.real);
    static Complex TurnLeft(Complex value) => new Complex(-value.imaginary, value.real);
    static Complex TurnRight(Complex value) => new Complex(value.imaginary, -value.real);

    // The parts of a multiple of `value`. As in a full product, a part that is not finite makes the other NaN.
    static Complex Scaled(Complex value, double real, double imaginary) => new Complex(
        double.IsFinite(value.imaginary) ? real : double.NaN, double.IsFinite(value.real) ? imaginary : double.NaN);

    // The real parts of arcsine and arccosine in the first quadrant, and the size of their imaginary part (Kahan).
    static void Arcs(double x, double y, out double sine, out double cosine, out double height)
    {
        if (x > 1e150 || y > 1e150)
        {
            double ratio = Math.Min(x, y) / Math.Max(x, y);
            sine = Math.Atan(x / y);
            cosine = Math.Atan(y / x);
            height = Math.Log(Math.Max(x, y)) + 0.5 * Math.Log(4 + 4 * ratio * ratio);
            return;
        }
        Complex below = Sqrt(new Complex(1 - x, y));
        Complex above = Sqrt(new Complex(1 + x, y));
        sine = Math.Atan2(x, below.real * above.real + below.imaginary * above.imaginary);
        cosine = 2 * Math.Atan2(below.real, above.real);
        height = Math.Asinh(below.real * above.imaginary + below.imaginary * above.real);
    }
}
