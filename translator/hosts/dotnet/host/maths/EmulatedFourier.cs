using System;
using System.Linq;
using System.Numerics;
using Cudafy.Maths.FFT;

namespace Cs2cu;

/// <summary>The emulator's Fourier transforms. They are computed in double precision and, like cuFFT's, not scaled.</summary>
internal static unsafe class EmulatedFourier
{
    public static void Execute(Transform transform, byte* source, byte* target, bool inverse)
    {
        Signals input = transform.Input(source == target), output = transform.Output(source == target);
        int sign = output.IsReal || (inverse && !input.IsReal) ? 1 : -1;
        Complex[][] roots = [.. transform.Sizes.Select(size => RootsOfUnity(size, sign))];
        int width = transform.Sizes[^1];
        var values = new Complex[input.Rows * width];
        for (int signal = 0; signal < transform.Batch; signal++)
        {
            for (int row = 0; row < input.Rows; row++)
                for (int column = 0; column < input.Width; column++)
                    values[row * width + column] = Read(input, source + input.Offset(signal, row, column));

            for (int axis = 0, stride = values.Length; axis < roots.Length; axis++)
            {
                stride /= roots[axis].Length;
                // By now each row is the spectrum of a real row, so its first half gives the second.
                if (axis == roots.Length - 1 && transform.Type == eFFTType.Complex2Real)
                    for (int start = 0; start < values.Length; start += width)
                        for (int column = input.Width; column < width; column++)
                            values[start + column] = Complex.Conjugate(values[start + width - column]);
                TransformAxis(values, stride, roots[axis]);
            }

            for (int row = 0; row < output.Rows; row++)
                for (int column = 0; column < output.Width; column++)
                    Write(output, target + output.Offset(signal, row, column), values[row * width + column]);
        }
    }

    private static Complex[] RootsOfUnity(int count, int sign) =>
        [.. Enumerable.Range(0, count).Select(k => new Complex(double.CosPi(2.0 * k / count), sign * double.SinPi(2.0 * k / count)))];

    private static void TransformAxis(Complex[] values, int stride, Complex[] roots)
    {
        Complex[] line = new Complex[roots.Length], scratch = new Complex[roots.Length];
        for (int plane = 0; plane < values.Length; plane += stride * line.Length)
            for (int start = plane; start < plane + stride; start++)
            {
                TransformLine(values.AsSpan(start), stride, line, scratch, roots);
                for (int k = 0; k < line.Length; k++)
                    values[start + k * stride] = line[k];
            }
    }

    /// <summary>Cooley and Tukey's method, which splits the length by its smallest factor.</summary>
    private static void TransformLine(Span<Complex> source, int stride, Span<Complex> result, Complex[] scratch, Complex[] roots)
    {
        int length = result.Length, parts = 2;
        if (length == 1)
        {
            result[0] = source[0];
            return;
        }
        while (length % parts != 0)
            parts++;
        int partLength = length / parts, rootStep = roots.Length / length;
        for (int part = 0; part < parts; part++)
            TransformLine(source[(part * stride)..], stride * parts, result.Slice(part * partLength, partLength), scratch, roots);
        result.CopyTo(scratch);
        for (int k = 0; k < length; k++)
        {
            result[k] = 0;
            for (int part = 0; part < parts; part++)
                result[k] += scratch[part * partLength + k % partLength] * roots[(long)part * k % length * rootStep];
        }
    }

    private static Complex Read(Signals side, byte* place) => side.IsDouble
        ? new Complex(*(double*)place, side.IsReal ? 0 : ((double*)place)[1])
        : new Complex(*(float*)place, side.IsReal ? 0 : ((float*)place)[1]);

    private static void Write(Signals side, byte* place, Complex value)
    {
        for (int part = 0; part < (side.IsReal ? 1 : 2); part++)
        {
            double number = part == 0 ? value.Real : value.Imaginary;
            if (side.IsDouble)
                ((double*)place)[part] = number;
            else
                ((float*)place)[part] = (float)number;
        }
    }
}
