using System;

namespace Cudafy.Types;

// Operations on ComplexF and ComplexD that scale their operands, so that no square overflows.
internal static class ScaledComplex
{
    public static C Divide<C>(C dividend, C divisor)
    {
        var scale = 1 / (Math.Abs(divisor.x) + Math.Abs(divisor.y));
        var a = new C(dividend.x * scale, dividend.y * scale);
        var b = new C(divisor.x * scale, divisor.y * scale);
        var inverseNorm = 1 / (b.x * b.x + b.y * b.y);
        return new C((a.x * b.x + a.y * b.y) * inverseNorm, (a.y * b.x - a.x * b.y) * inverseNorm);
    }

    public static T Magnitude<T>(T x, T y)
    {
        T large = Math.Max(Math.Abs(x), Math.Abs(y));
        T small = Math.Min(Math.Abs(x), Math.Abs(y));
        if (large == 0 || large == float.PositiveInfinity)
            return large;
        T ratio = small / large;
        return large * Sqrt(1 + ratio * ratio);
    }

    [Intrinsic("sqrt")] static extern T Sqrt<T>(T x);
}
