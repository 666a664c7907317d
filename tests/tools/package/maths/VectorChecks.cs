using System.Runtime.InteropServices;
using Cudafy.Maths.BLAS;

/// <summary>Level 1, for elements of type T, which are made of one or two TReal.</summary>
class VectorChecks<T, TReal> where T : unmanaged where TReal : unmanaged, INumber<TReal>
{
    private static readonly bool IsComplex = typeof(T) != typeof(TReal);

    private readonly dynamic blas = GPGPUBLAS.Create(Gpu);
    private readonly Complex[] x = [.. new[] { 4, -9, 2, 1, 7, -8, 3, 5, 6 }.Select(real => Element(real, real % 3))];
    private readonly Complex[] y = [.. Numbers(10).Zip(Numbers(10), Element)];

    public void Run()
    {
        Routines(n: 0, rowx: 0, incx: 1, rowy: 0, incy: 1, count: 9);
        Routines(n: 3, rowx: 2, incx: 3, rowy: 5, incy: 2, count: 3);
        Routines(n: 0, rowx: 0, incx: 2, rowy: 1, incy: 1, count: 4);
        Routines(n: 0, rowx: 6, incx: 1, rowy: 0, incy: 3, count: 3);
        Rotations();
        Check("vector bounds", () =>
        {
            Throws("'vectory' has 9 elements, but this call needs 10", () => blas.COPY(OnDevice(y), OnDevice(x)));
            Throws("'vectorx' has 9 elements, but this call needs 7 from index 3", () => blas.ASUM(OnDevice(x), 3, 3, 3));
            Throws("'vectorx' is a host array", () => blas.NRM2(OnHost(x)));
            Throws("increment of 'vectorx' is 0", () => blas.IAMAX(OnDevice(x), incx: 0));
            blas.Dispose();
            Throws("GPGPUBLAS", () => blas.ASUM(OnDevice(x)));
        });
    }

    private static Complex Element(double real, double imaginary) => new(real, IsComplex ? imaginary : 0);

    private static TReal Real(double value) => TReal.CreateChecked(value);

    private static double Size(Complex value) => Math.Abs(value.Real) + Math.Abs(value.Imaginary);

    private static T[] OnHost(params Complex[] values) =>
        MemoryMarshal.Cast<TReal, T>((IsComplex ? Parts(values) : values.Select(value => value.Real)).Select(Real).ToArray().AsSpan()).ToArray();

    private static T[] OnDevice(params Complex[] values) => Gpu.CopyToDevice(OnHost(values));

    private static double[] Flat(params T[] values) => [.. MemoryMarshal.Cast<T, TReal>(values.AsSpan()).ToArray().Select(double.CreateChecked)];

    private void Routines(int n, int rowx, int incx, int rowy, int incy, int count)
    {
        Complex[] xs = [.. Enumerable.Range(0, count).Select(i => x[rowx + i * incx])];
        Complex[] ys = [.. Enumerable.Range(0, count).Select(i => y[rowy + i * incy])];
        List<double> sizes = [.. xs.Select(Size)];

        void Number(string name, Func<T[], object> call, double expected) =>
            Check($"{name} values", () => Close([Convert.ToDouble(call(OnDevice(x)))], [expected]));

        void Dot(string name, Func<T[], T[], T> call, Func<Complex, Complex> first) => Check($"{name} values", () =>
            Close(Flat(call(OnDevice(x), OnDevice(y))), Flat(OnHost(xs.Zip(ys, (a, b) => first(a) * b).Aggregate(Complex.Add)))));

        void Pairs(string name, Action<T[], T[]> call, Func<Complex, Complex, (Complex, Complex)> change) => Check($"{name} values", () =>
        {
            T[] first = OnDevice(x), second = OnDevice(y);
            call(first, second);
            Complex[] newX = [.. x], newY = [.. y];
            for (int i = 0; i < count; i++)
                (newX[rowx + i * incx], newY[rowy + i * incy]) = change(xs[i], ys[i]);
            Close(Flat([.. Download(first), .. Download(second)]), Flat(OnHost([.. newX, .. newY])));
        });

        Number("IAMAX", a => blas.IAMAX(a, n, rowx, incx), sizes.IndexOf(sizes.Max()) + 1);
        Number("IAMIN", a => blas.IAMIN(a, n, rowx, incx), sizes.IndexOf(sizes.Min()) + 1);
        Number("ASUM", a => blas.ASUM(a, n, rowx, incx), sizes.Sum());
        Number("NRM2", a => blas.NRM2(a, n, rowx, incx), Math.Sqrt(Parts(xs).Sum(part => part * part)));
        if (IsComplex)
        {
            Dot("DOTU", (a, b) => blas.DOTU(a, b, n, rowx, incx, rowy, incy), a => a);
            Dot("DOTC", (a, b) => blas.DOTC(a, b, n, rowx, incx, rowy, incy), Complex.Conjugate);
        }
        else
        {
            Dot("DOT", (a, b) => blas.DOT(a, b, n, rowx, incx, rowy, incy), a => a);
            Pairs("ROTM", (a, b) => blas.ROTM(a, b, OnDevice(-1, 2, 3, 4, 5), n, rowx, incx, rowy, incy), (a, b) => (2 * a + 4 * b, 3 * a + 5 * b));
        }
        Complex factor = Element(2, -1);
        T alpha = OnHost(factor)[0];
        Pairs("COPY", (a, b) => blas.COPY(a, b, n, rowx, incx, rowy, incy), (a, _) => (a, a));
        Pairs("SWAP", (a, b) => blas.SWAP(a, b, n, rowx, incx, rowy, incy), (a, b) => (b, a));
        Pairs("AXPY", (a, b) => blas.AXPY(alpha, a, b, n, rowx, incx, rowy, incy), (a, b) => (a, factor * a + b));
        Pairs("SCAL", (a, _) => blas.SCAL(Real(3), a, n, rowx, incx), (a, b) => (3 * a, b));
        Pairs("SCAL", (a, _) => blas.SCAL(OnDevice(factor), a, n, rowx, incx), (a, b) => (factor * a, b));
        Pairs("ROT", (a, b) => blas.ROT(a, b, Real(3), Real(4), n, rowx, incx, rowy, incy), (a, b) => (3 * a + 4 * b, 3 * b - 4 * a));
        Pairs("ROT", (a, b) => blas.ROT(a, b, new[] { Real(3) }, OnHost(factor), n, rowx, incx, rowy, incy),
            (a, b) => (3 * a + factor * b, 3 * b - Complex.Conjugate(factor) * a));
    }

    private void Rotations()
    {
        Check("ROTG values", () =>
        {
            T[] a = OnHost(3), s = OnDevice(0);
            TReal[] c = [TReal.Zero];
            blas.ROTG(a, OnHost(4), c, s);
            Close([.. Flat([.. a, .. Download(s)]), double.CreateChecked(c[0])], [.. Flat(OnHost(5, 0.8)), 0.6]);
        });
        if (!IsComplex)
            Check("ROTMG values", () =>
            {
                // The rotation must clear the second element of (3, 4), and keep the weighted length.
                T[] weight = OnHost(2), first = OnDevice(3), rotation = new T[5], a = OnDevice(3), b = OnDevice(4);
                blas.ROTMG(weight, OnHost(1), first, OnHost(4), rotation);
                blas.ROTM(a, b, rotation);
                double length = Flat(Download(first))[0];
                Close([.. Flat([.. Download(a), .. Download(b)]), Flat(weight)[0] * length * length], [length, 0, 2 * 9 + 16]);
            });
    }
}
