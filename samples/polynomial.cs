using Cudafy;

// A generic struct becomes one CUDA struct for each type that it is used with.
[Cudafy]
public struct Polynomial<T> where T : struct
{
    // The constant term comes first.
    public T[] Coefficients;

    public int Degree => Coefficients.Length - 1;

    public T this[int power] => Coefficients[power];
}

public static class Polynomials
{
    // The value and the slope at x, in one pass of Horner's rule.
    static (double Value, double Slope) At(this Polynomial<double> p, double x)
    {
        double value = 0;
        double slope = 0;
        for (int power = p.Degree; power >= 0; power--)
        {
            slope = slope * x + value;
            value = value * x + p[power];
        }
        return (value, slope);
    }

    // Evaluates one polynomial at many points. From Python, pass {"Coefficients": array}.
    [Cudafy]
    public static void Evaluate(GThread thread, Polynomial<double> p, double[] points, double[] values, double[] slopes)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < points.Length)
            (values[i], slopes[i]) = p.At(points[i]);
    }
}
