using Cudafy.Maths.BLAS;
using Cudafy.Maths.BLAS.Types;
using static Cudafy.Maths.BLAS.Types.cublasFillMode;
using static Cudafy.Maths.BLAS.Types.cublasOperation;

record Dense(int Rows, int Columns, Func<int, int, double> At)
{
    public Dense Transposed => new(Columns, Rows, (i, j) => At(j, i));

    public Dense After(cublasOperation op) => op == N ? this : Transposed;

    public static Dense operator *(Dense a, Dense b) =>
        new(a.Rows, b.Columns, (i, j) => Enumerable.Range(0, a.Columns).Sum(k => a.At(i, k) * b.At(k, j)));

    public static Dense operator *(double factor, Dense a) => a with { At = (i, j) => factor * a.At(i, j) };

    public static Dense operator +(Dense a, Dense b) => a with { At = (i, j) => a.At(i, j) + b.At(i, j) };
}

/// <summary>An array, and the matrix that BLAS reads in it. `index` gives -1 for an element that is taken to be 0.</summary>
class Operand(int rows, int columns, int length, Func<int, int, int> index)
{
    public double[] Stored = Numbers(length);

    public Dense Value => new(rows, columns, (i, j) => index(i, j) < 0 ? 0 : Stored[index(i, j)]);

    public static Operand Vector(int n, int step) =>
        new(n, 1, (n - 1) * Math.Abs(step) + 1, (i, _) => step > 0 ? i * step : (i - n + 1) * step);

    public static Operand General(int m, int n, int gap) => new(m, n, (m + gap) * n - gap, (i, j) => i + j * (m + gap));

    public static Operand Band(int m, int n, int below, int above, int gap) => new(m, n, (below + above + 1 + gap) * n - gap,
        (i, j) => i - j > below || j - i > above ? -1 : above + i - j + j * (below + above + 1 + gap));

    public static Operand Packed(int n, Func<int, int, int> index) => new(n, n, n * (n + 1) / 2, index);

    public Operand Symmetric(cublasFillMode half) => new(rows, columns, length, (i, j) => Has(half, i, j) ? index(i, j) : index(j, i));

    public Operand Triangular(cublasFillMode half) => new(rows, columns, length, (i, j) => Has(half, i, j) ? index(i, j) : -1);

    /// <summary>The array as it would be if it held that matrix.</summary>
    public double[] Holding(Dense value)
    {
        double[] result = [.. Stored];
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++)
                result[index(i, j)] = value.At(i, j);
        return result;
    }

    private static bool Has(cublasFillMode half, int i, int j) => half == Lower ? i >= j : i <= j;
}

/// <summary>Levels 2 and 3, with every option.</summary>
class MatrixChecks<T> where T : INumber<T>
{
    private const int m = 5, n = 4, k = 3, Bands = 2;

    private readonly dynamic blas = GPGPUBLAS.Create(Gpu);
    private readonly T alpha = T.CreateChecked(2), beta = T.CreateChecked(3);
    private int gap, incx, incy;

    public void Run()
    {
        foreach (var layout in new[] { (0, 1, 1), (2, 2, -3) })
        {
            (gap, incx, incy) = layout;
            foreach (var op in new[] { N, cublasOperation.T })
            {
                General(op);
                foreach (var half in new[] { Lower, Upper })
                {
                    Symmetric(op, half);
                    Triangular(op, half, cublasDiagType.NonUnit);
                    Triangular(op, half, cublasDiagType.Unit);
                }
            }
        }
        blas.Dispose();
    }

    /// <summary>With no gap between the columns, the wrapper is left to work it out.</summary>
    private int Leading(int rows) => gap == 0 ? 0 : rows + gap;

    private Operand Matrix(int rows, int columns, cublasOperation op = N) =>
        op == N ? Operand.General(rows, columns, gap) : Operand.General(columns, rows, gap);

    private Operand Packed(cublasFillMode half) => Operand.Packed(n, (i, j) => blas.GetIndexPackedSymmetric(i, j, n, half));

    private Operand Banded(cublasFillMode half) => Operand.Band(n, n, half == Lower ? Bands : 0, half == Upper ? Bands : 0, gap);

    private void General(cublasOperation op)
    {
        Operand A = Matrix(m, n), band = Operand.Band(m, n, 2, 1, gap);
        Operand x = Operand.Vector(op == N ? n : m, incx), y = Operand.Vector(op == N ? m : n, incy);
        Compare("GEMV", [A, x, y], 2 * A.Value.After(op) * x.Value + 3 * y.Value,
            d => blas.GEMV(m, n, alpha, d[0], d[1], beta, d[2], op, Leading(m), incx, incy));
        Compare("GBMV", [band, x, y], 2 * band.Value.After(op) * x.Value + 3 * y.Value,
            d => blas.GBMV(m, n, 2, 1, alpha, d[0], d[1], beta, d[2], op, Leading(4), incx, incy));
        (x, y) = (Operand.Vector(m, incx), Operand.Vector(n, incy));
        Compare("GER", [x, y, A], 2 * x.Value * y.Value.Transposed + A.Value,
            d => blas.GER(m, n, alpha, d[0], d[1], d[2], Leading(m), incx, incy));
        foreach (var second in new[] { N, cublasOperation.T })
        {
            Operand left = Matrix(m, k, op), right = Matrix(k, n, second);
            Compare("GEMM", [left, right, A], 2 * left.Value.After(op) * right.Value.After(second) + 3 * A.Value,
                d => blas.GEMM(m, k, n, alpha, d[0], d[1], beta, d[2], op, second,
                    Leading(op == N ? m : k), Leading(second == N ? k : n), Leading(m)));
        }
    }

    private void Symmetric(cublasOperation op, cublasFillMode half)
    {
        Operand full = Matrix(n, n).Symmetric(half), packed = Packed(half).Symmetric(half), band = Banded(half).Symmetric(half);
        Operand x = Operand.Vector(n, incx), y = Operand.Vector(n, incy);
        Dense Product(Operand matrix) => 2 * matrix.Value * x.Value + 3 * y.Value;
        Compare("SYMV", [full, x, y], Product(full), d => blas.SYMV(n, alpha, d[0], d[1], beta, d[2], half, Leading(n), incx, incy));
        Compare("SPMV", [packed, x, y], Product(packed), d => blas.SPMV(n, alpha, d[0], d[1], beta, d[2], half, incx, incy));
        Compare("SBMV", [band, x, y], Product(band),
            d => blas.SBMV(n, Bands, alpha, d[0], d[1], beta, d[2], half, Leading(Bands + 1), incx, incy));

        Dense once = 2 * x.Value * x.Value.Transposed, twice = 2 * (x.Value * y.Value.Transposed + y.Value * x.Value.Transposed);
        Compare("SYR", [x, full], once + full.Value, d => blas.SYR(n, alpha, d[0], d[1], half, Leading(n), incx));
        Compare("SPR", [x, packed], once + packed.Value, d => blas.SPR(n, alpha, d[0], d[1], half, incx));
        Compare("SYR2", [x, y, full], twice + full.Value, d => blas.SYR2(n, alpha, d[0], d[1], d[2], half, Leading(n), incx, incy));
        Compare("SPR2", [x, y, packed], twice + packed.Value, d => blas.SPR2(n, alpha, d[0], d[1], d[2], half, incx, incy));

        Operand A = Matrix(n, k, op), B = Matrix(n, k, op);
        Dense a = A.Value.After(op), b = B.Value.After(op);
        int leading = Leading(op == N ? n : k);
        Compare("SYRK", [A, full], 2 * a * a.Transposed + 3 * full.Value,
            d => blas.SYRK(n, k, alpha, d[0], beta, d[1], op, half, leading, Leading(n)));
        Compare("SYR2K", [A, B, full], 2 * (a * b.Transposed + b * a.Transposed) + 3 * full.Value,
            d => blas.SYR2K(n, k, alpha, d[0], d[1], beta, d[2], op, half, leading, leading, Leading(n)));

        foreach (var (side, size) in new[] { (cublasSideMode.Left, m), (cublasSideMode.Right, n) })
        {
            Operand square = Matrix(size, size).Symmetric(half), other = Matrix(m, n), C = Matrix(m, n);
            Compare("SYMM", [square, other, C], 2 * (size == m ? square.Value * other.Value : other.Value * square.Value) + 3 * C.Value,
                d => blas.SYMM(m, n, alpha, d[0], d[1], beta, d[2], side, half, Leading(size), Leading(m), Leading(m)));
        }
    }

    private void Triangular(cublasOperation op, cublasFillMode half, cublasDiagType diag)
    {
        Dense Factor(Operand matrix) =>
            (matrix.Value with { At = (i, j) => i == j && diag == cublasDiagType.Unit ? 1 : matrix.Value.At(i, j) }).After(op);

        // The solver is given the product, and must find the vector again.
        void BothWays(string storage, Operand matrix, Action<T[][]> multiply, Action<T[][]> solve)
        {
            Operand x = Operand.Vector(n, incx), product = Operand.Vector(n, incx);
            product.Stored = product.Holding(Factor(matrix) * x.Value);
            Compare($"{storage}MV", [matrix, x], product.Value, multiply);
            Compare($"{storage}SV", [matrix, product], x.Value, solve);
        }

        BothWays("TR", Matrix(n, n).Triangular(half),
            d => blas.TRMV(n, d[0], d[1], op, half, diag, Leading(n), incx), d => blas.TRSV(n, d[0], d[1], op, half, diag, Leading(n), incx));
        BothWays("TP", Packed(half).Triangular(half),
            d => blas.TPMV(n, d[0], d[1], op, half, diag, incx), d => blas.TPSV(n, d[0], d[1], op, half, diag, incx));
        BothWays("TB", Banded(half),
            d => blas.TBMV(n, Bands, d[0], d[1], op, half, diag, Leading(Bands + 1), incx),
            d => blas.TBSV(n, Bands, d[0], d[1], op, half, diag, Leading(Bands + 1), incx));

        foreach (var (side, size) in new[] { (cublasSideMode.Left, m), (cublasSideMode.Right, n) })
        {
            Operand A = Matrix(size, size).Triangular(half), B = Matrix(m, n), C = Matrix(m, n);
            Dense product = size == m ? Factor(A) * B.Value : B.Value * Factor(A);
            Compare("TRMM", [A, B, C], 2 * product,
                d => blas.TRMM(m, n, alpha, d[0], d[1], d[2], side, op, half, diag, Leading(size), Leading(m), Leading(m)));
            C.Stored = C.Holding(product);
            Compare("TRSM", [A, C], 2 * B.Value, d => blas.TRSM(m, n, alpha, d[0], d[1], side, op, half, diag, Leading(size), Leading(m)));
        }
    }

    /// <summary>The last operand takes the result. Each array is just long enough, so one element less must be refused.</summary>
    private static void Compare(string name, Operand[] operands, Dense expected, Action<T[][]> call)
    {
        T[][] arrays = [.. operands.Select(operand => Upload<T>(operand.Stored))];
        Check($"{name} values", () =>
        {
            call(arrays);
            Close(Doubles(arrays[^1]), operands[^1].Holding(expected));
        });
        Check($"{name} bounds", () =>
        {
            call(arrays);
            for (int cut = 0; cut < arrays.Length; cut++)
            {
                T[][] shortened = [.. arrays];
                shortened[cut] = Gpu.Cast(arrays[cut], operands[cut].Stored.Length - 1);
                Throws("but this call needs", () => call(shortened));
            }
        });
        Gpu.FreeAll();
    }
}
