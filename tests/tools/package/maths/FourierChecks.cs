using Cudafy.Maths.FFT;
using static Cudafy.Maths.FFT.eFFTType;

/// <summary>Compares each kind of plan with the definition of the transform. Complex numbers are stored as pairs of T.</summary>
static class FourierChecks<T> where T : INumber<T>
{
    private static readonly eDataType Precision = typeof(T) == typeof(float) ? eDataType.Single : eDataType.Double;
    private static readonly double Tolerance = Precision == eDataType.Single ? 1e-2 : 1e-9;
    private static readonly GPGPUFFT Fft = GPGPUFFT.Create(Gpu);

    public static void Run()
    {
        foreach (var (sizes, batch) in new (int[], int)[] { ([12], 1), ([7], 3), ([3, 4], 2), ([2, 3, 5], 2) })
        {
            Check($"complex {sizes.Length}-D", () => Complexes(sizes, batch));
            Check($"real {sizes.Length}-D", () => Reals(sizes, batch));
        }
        Check("real in place", InPlace);
        Check("strides", Strides);
        Check("transform on a stream", () =>
        {
            using FFTPlan1D plan = Plan(Complex2Complex, [2], 1);
            T[] values = Upload<T>([1, 2, 3, 5]);
            Fft.SetStream(plan, 1);
            plan.Execute(values, values);
            Gpu.DestroyStreams();
            plan.Execute(values, values);
            Close(Doubles(values), [2, 4, 6, 10]);
        });
        Check("a view stands for its batch", () =>
        {
            using FFTPlan1D plan = Plan(Complex2Complex, [2], 2);
            T[] values = Upload<T>([9, 9, 1, 2, 3, 5, 1, 0, 1, 0]);
            T[] first = Gpu.Cast(2, values, 4), late = Gpu.Cast(4, values, 4);
            plan.Execute(first, first);
            Close(Doubles(Gpu.Cast(first, 8)), [4, 7, -2, -3, 2, 0, 0, 0]);
            Throws("do not lie within", () => Gpu.Cast(first, 9));
            Throws("'input' has", () => plan.Execute(late, first));
        });
        Check("misuse of a plan", () =>
        {
            FFTPlan1D plan = Plan(Real2Complex, [8], 2);
            Throws("'output' has", () => plan.Execute(Gpu.Allocate<T>(16), Gpu.Allocate<T>(19)));
            Throws("'input' has", () => plan.Execute(Gpu.Allocate<T>(15), Gpu.Allocate<T>(20)));
            Throws("'input' is a host array", () => plan.Execute(new T[16], Gpu.Allocate<T>(20)));
            Throws("precision", () => plan.Execute(Gpu.Allocate<float>(99), Gpu.Allocate<ComplexD>(99)));
            Throws("cannot have", () => Plan(Real2Complex, [8, 0], 1));
            plan.SetCompatibilityMode(eCompatibilityMode.Native);
            T[] both = Gpu.Allocate<T>(20);
            Throws("FFTW_Padding", () => plan.Execute(both, both));
            Fft.RemoveAll();
            Throws("FFTPlan", () => plan.Execute(both, both));
        });
    }

    private static FFTPlan1D Plan(eFFTType type, int[] sizes, int batch) => sizes switch
    {
        [var x] => Fft.Plan1D(type, Precision, x, batch),
        [var x, var y] => Fft.Plan2D(type, Precision, x, y, batch),
        _ => Fft.Plan3D(type, Precision, sizes[0], sizes[1], sizes[2], batch),
    };

    private static Complex[] Spectra(IEnumerable<Complex> signals, int[] sizes, int sign = -1)
    {
        double Turns(int j, int k)
        {
            double turns = 0;
            for (int axis = sizes.Length - 1; axis >= 0; j /= sizes[axis], k /= sizes[axis], axis--)
                turns += (double)(j % sizes[axis]) * (k % sizes[axis]) / sizes[axis];
            return turns;
        }

        return [.. signals.Chunk(sizes.Aggregate((a, b) => a * b)).SelectMany(signal => signal.Select((_, k) =>
            signal.Select((value, j) => value * Complex.FromPolarCoordinates(1, sign * Math.Tau * Turns(j, k))).Aggregate(Complex.Add)))];
    }

    private static double[] HalfSpectra(double[] signals, int[] sizes) =>
        Parts(Spectra(signals.Select(value => (Complex)value), sizes).Where((_, k) => k % sizes[^1] <= sizes[^1] / 2));

    private static Complex[] Signal(int count) => [.. Numbers(count).Zip(Numbers(count), (a, b) => new Complex(a, b))];

    private static void Complexes(int[] sizes, int batch)
    {
        using FFTPlan1D plan = Plan(Complex2Complex, sizes, batch);
        Complex[] signals = Signal(plan.Length * batch);
        T[] input = Upload<T>(Parts(signals)), output = Gpu.Allocate<T>(2 * signals.Length);
        plan.Execute(input, output);
        Close(Doubles(output), Parts(Spectra(signals, sizes)), Tolerance);
        plan.Execute(input, input, inverse: true);
        Close(Doubles(input), Parts(Spectra(signals, sizes, sign: 1)), Tolerance);
    }

    private static void Reals(int[] sizes, int batch)
    {
        using FFTPlan1D forward = Plan(Real2Complex, sizes, batch), back = Plan(Complex2Real, sizes, batch);
        double[] signals = Numbers(forward.Length * batch), expected = HalfSpectra(signals, sizes);
        T[] input = Upload<T>(signals), spectra = Gpu.Allocate<T>(expected.Length), output = Gpu.Allocate<T>(signals.Length);
        forward.Execute(input, spectra);
        back.Execute(spectra, output);
        Close(Doubles(spectra), expected, Tolerance);
        Close(Doubles(output), signals.Select(value => value * forward.Length), Tolerance);
    }

    /// <summary>Each row of 4 is padded to 6.</summary>
    private static void InPlace()
    {
        using FFTPlan1D forward = Plan(Real2Complex, [3, 4], 2), back = Plan(Complex2Real, [3, 4], 2);
        double[] signals = Numbers(24);
        T[] values = Upload<T>(signals.Chunk(4).SelectMany(row => row.Concat([0, 0])));
        forward.Execute(values, values);
        Close(Doubles(values), HalfSpectra(signals, [3, 4]), Tolerance);
        back.Execute(values, values);
        Close(Doubles(values).Where((_, index) => index % 6 < 4), signals.Select(value => value * 12), Tolerance);
    }

    /// <summary>Transforms the columns of a table of 4 rows and 3 columns into rows, and then only the first.</summary>
    private static void Strides()
    {
        Complex[] table = Signal(12), columns = [.. Enumerable.Range(0, 12).Select(index => table[index % 4 * 3 + index / 4])];
        foreach (int batch in new[] { 3, 1 })
        {
            using FFTPlan1D plan = Fft.Plan1D(Complex2Complex, Precision, 4, batch, istride: 3, idist: 1, ostride: 1, odist: 4);
            T[] output = Gpu.Allocate<T>(8 * batch);
            plan.Execute(Upload<T>(Parts(table)), output);
            Close(Doubles(output), Parts(Spectra(columns.Take(4 * batch), [4])), Tolerance);
        }
    }
}
