using System;
using Cs2cu;
using Cudafy.Host;
using Cudafy.Maths.BLAS.Types;
using static Cs2cu.Cublas;
using NameOfAttribute = System.Runtime.CompilerServices.CallerArgumentExpressionAttribute;

namespace Cudafy.Maths.BLAS;

/// <summary>Linear algebra on device arrays, by cuBLAS. This part checks that each operand lies within its array.</summary>
public sealed unsafe partial class GPGPUBLAS : IDisposable
{
    private readonly GPGPU gpu;
    private readonly LibraryHandle library;

    private GPGPUBLAS(GPGPU gpu)
    {
        this.gpu = gpu;
        library = new LibraryHandle(gpu, nameof(GPGPUBLAS), NewHandle, Destroy);
    }

    public bool IsDisposed => library.IsDisposed;

    /// <summary>On the emulator this succeeds, as in CUDAfy, but the routines throw.</summary>
    public static GPGPUBLAS Create(GPGPU gpu) => new(gpu);

    public void Dispose() => library.Dispose();

    public int GetVersion()
    {
        int version = 0;
        Call(handle => cublasGetVersion_v2(handle, out version));
        return version;
    }

    /// <summary>The index of row i and column j in a matrix of m rows.</summary>
    public int GetIndexColumnMajor(int i, int j, int m) => j * m + i;

    /// <summary>The index of row i and column j in a triangle that is stored column by column, without gaps.</summary>
    public int GetIndexPackedSymmetric(int i, int j, int n, cublasFillMode fillMode)
    {
        bool isLower = fillMode == cublasFillMode.Lower;
        if (isLower ? i < j : i > j)
            throw new ArgumentOutOfRangeException(nameof(i), $"Row {i} of column {j} is outside the {fillMode} triangle.");
        return (int)(i + (isLower ? (long)j * n - Triangle(j) : Triangle(j)));
    }

    private static long Triangle(int n) => n * (n + 1L) / 2;

    private static void Check(cublasStatus_t status) => LibraryHandle.Check(status, CudafyMathException.csBLAS_ERROR_X);

    private nint NewHandle()
    {
        if (gpu.Cuda is null)
            return 0;
        NativeLibraries.Load(NativeLibraries.Cublas);
        Check(cublasCreate_v2(out nint handle));
        return handle;
    }

    private void Destroy(nint handle)
    {
        if (gpu.Cuda is not null)
            cublasDestroy_v2(handle);
    }

    private void Call(Func<nint, cublasStatus_t> routine) => library.Use(handle =>
    {
        if (gpu.Cuda is null)
            throw new CudafyMathException("The BLAS routines need a GPU. The emulator does not have them.");
        Check(routine(handle));
    });

    /// <summary>A count of 0 means the array's length divided by the step, or as many as there are after the offset.</summary>
    private int Count(Array array, int n, int offset, int step, [NameOf(nameof(array))] string name = "")
    {
        long length = gpu.Locked(memory => memory.Get(array, name).Place.Count), size = StepSize(step, name);
        return n != 0 ? n : (int)Math.Clamp((length - offset + size - 1) / size, 0, length / size);
    }

    private static long StepSize(int step, string name) =>
        step != 0 ? Math.Abs((long)step) : throw new CudafyMathException($"The increment of '{name}' is 0.");

    private T* Vector<T>(T[] array, int count, int step, int offset = 0, [NameOf(nameof(array))] string name = "")
        where T : unmanaged =>
        Elements(array, offset, count <= 0 ? count : (count - 1) * StepSize(step, name) + 1, name);

    /// <param name="leading">The step from one column to the next. If it is 0, it becomes the number of rows.</param>
    private T* Matrix<T>(T[] array, int rows, int columns, ref int leading, bool isTransposed = false, [NameOf(nameof(array))] string name = "")
        where T : unmanaged
    {
        if (isTransposed)
            (rows, columns) = (columns, rows);
        if (leading == 0)
            leading = Math.Max(rows, 1);
        if (leading < rows)
            throw new CudafyMathException($"'{name}' has {rows} rows, but its leading dimension is {leading}.");
        int fewest = Math.Min(rows, columns);
        return Elements(array, 0, fewest <= 0 ? fewest : (columns - 1L) * leading + rows, name);
    }

    private T* Packed<T>(T[] array, int n, [NameOf(nameof(array))] string name = "") where T : unmanaged =>
        Elements(array, 0, n < 0 ? n : Triangle(n), name);

    private T* Elements<T>(T[] array, int offset, long count, string name) where T : unmanaged
    {
        Allocation allocation = gpu.Memory.Get(array, name);
        if (offset < 0 || count < 0 || offset + count > allocation.Place.Count)
            throw new CudafyMathException($"'{name}' has {allocation.Place.Count} elements, but this call needs {count} from index {offset}.");
        return (T*)allocation.AddressOf(offset, count);
    }

    /// <summary>A copy of the first elements of an array of coefficients, which may be the host's or the device's.</summary>
    private T[] Read<T>(T[] array, int count = 1, [NameOf(nameof(array))] string name = "")
    {
        ArgumentNullException.ThrowIfNull(array, name);
        var values = new T[count];
        if (gpu.IsOnGPU(array))
            gpu.CopyFromDevice(array, 0, values, 0, count);
        else if (array.Length >= count)
            Array.Copy(array, values, count);
        else
            throw new CudafyMathException($"'{name}' has {array.Length} elements, but this call needs {count}.");
        return values;
    }

    private void Write<T>(T[] array, params T[] values)
    {
        if (gpu.IsOnGPU(array))
            gpu.CopyToDevice(values, 0, array, 0, values.Length);
        else
            values.CopyTo(array, 0);
    }
}
