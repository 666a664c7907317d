using System;
using System.Linq;
using Cs2cu;
using Cudafy.Host;
using Cudafy.Types;
using static Cs2cu.Cufft;

namespace Cudafy.Maths.FFT;

/// <summary>A transform of fixed size. It is not scaled, so a round trip multiplies the signal by Length.</summary>
public abstract unsafe class FFTPlan : IDisposable
{
    private readonly GPGPU gpu;
    private readonly LibraryHandle plan;
    private ulong spareInput;

    private protected FFTPlan(GPGPUFFT maker, Transform transform)
    {
        (gpu, Maker, Transform) = (maker.Gpu, maker, transform);
        plan = new LibraryHandle(gpu, nameof(FFTPlan), NewPlan, Destroy);
    }

    public int BatchSize => Transform.Batch;

    public int Length => Transform.Sizes.Aggregate((product, size) => product * size);

    public bool IsDisposed => plan.IsDisposed;

    internal int Stream { get; set; }

    internal bool AllowsPadding { get; set; } = true;

    private protected GPGPUFFT Maker { get; }

    private protected Transform Transform { get; }

    private cufftType Kind => Transform.Type switch
    {
        eFFTType.Real2Complex => Transform.IsDouble ? cufftType.CUFFT_D2Z : cufftType.CUFFT_R2C,
        eFFTType.Complex2Real => Transform.IsDouble ? cufftType.CUFFT_Z2D : cufftType.CUFFT_C2R,
        _ => Transform.IsDouble ? cufftType.CUFFT_Z2Z : cufftType.CUFFT_C2C,
    };

    public void Dispose()
    {
        Maker.Forget(this);
        plan.Dispose();
    }

    internal void Run(Array input, Array output, bool inverse) => plan.Use(handle =>
    {
        Allocation from = gpu.Memory.Get(input), to = gpu.Memory.Get(output);
        ulong source = from.Place.Address, target = to.Place.Address;
        bool inPlace = source == target;
        Signals read = Transform.Input(inPlace), written = Transform.Output(inPlace);
        CheckFits(nameof(input), from, read);
        CheckFits(nameof(output), to, written);
        if (inPlace && !AllowsPadding && read.IsReal != written.IsReal && Transform.Steps is null && read.Rows * BatchSize > 1)
            throw new CudafyMathException("Today's cuFFT pads the rows of a real transform in place, so the mode must include FFTW_Padding.");
        if (gpu.Cuda is not { } cuda)
        {
            EmulatedFourier.Execute(Transform, (byte*)source, (byte*)target, inverse);
            return;
        }
        // cuFFT overwrites the input of a transform to real numbers, which a program may still need.
        if (written.IsReal && !inPlace)
        {
            if (spareInput == 0)
                spareInput = cuda.Allocate(read.Bytes(BatchSize));
            cuda.Copy(spareInput, source, read.Bytes(BatchSize), Stream);
            source = spareInput;
        }
        Check(cufftSetStream((int)handle, cuda.Stream(Stream)));
        Check(Start((int)handle, source, target, inverse ? Inverse : Forward));
    });

    private static void Check(cufftResult result) => LibraryHandle.Check(result, CudafyMathException.csFFT_ERROR_X);

    private cufftResult Start(int handle, ulong source, ulong target, int direction) => Kind switch
    {
        cufftType.CUFFT_R2C => cufftExecR2C(handle, (float*)source, (ComplexF*)target),
        cufftType.CUFFT_D2Z => cufftExecD2Z(handle, (double*)source, (ComplexD*)target),
        cufftType.CUFFT_C2R => cufftExecC2R(handle, (ComplexF*)source, (float*)target),
        cufftType.CUFFT_Z2D => cufftExecZ2D(handle, (ComplexD*)source, (double*)target),
        cufftType.CUFFT_C2C => cufftExecC2C(handle, (ComplexF*)source, (ComplexF*)target, direction),
        _ => cufftExecZ2Z(handle, (ComplexD*)source, (ComplexD*)target, direction),
    };

    /// <summary>Programs keep complex numbers in arrays of reals or of their own structs, so only bytes are counted.</summary>
    private void CheckFits(string name, Allocation array, Signals side)
    {
        Type element = array.Shape.Content.Type;
        Type[] otherPrecision = side.IsDouble ? [typeof(float), typeof(ComplexF)] : [typeof(double), typeof(ComplexD)];
        if (otherPrecision.Contains(element))
            throw new CudafyMathException($"'{name}' holds {element.Name}, but the plan is for {(side.IsDouble ? "double" : "single")} precision.");
        // A view of one signal may stand for a whole batch, which is safe while that lies in the view's allocation.
        long room = array.BytesToEndOfMemory;
        if (room < side.Bytes(BatchSize))
            throw new CudafyMathException($"'{name}' has {room} bytes, but the plan needs {side.Bytes(BatchSize)}.");
    }

    private nint NewPlan()
    {
        if (gpu.Cuda is null)
            return 0;
        NativeLibraries.Load(NativeLibraries.Cufft);
        var (input, output) = Transform.Steps ?? (new Steps(1, 0), new Steps(1, 0));
        fixed (int* sizes = Transform.Sizes)
        {
            // cuFFT reads the steps only if it is given the sizes of the arrays that the signals lie in.
            int* stored = Transform.Steps is null ? null : sizes;
            Check(cufftPlanMany(
                out int handle, Transform.Sizes.Length, sizes, stored, input.Stride, input.Distance,
                stored, output.Stride, output.Distance, Kind, BatchSize));
            return handle;
        }
    }

    private void Destroy(nint handle)
    {
        if (gpu.Cuda is not { } cuda)
            return;
        cufftDestroy((int)handle);
        if (spareInput != 0)
            cuda.Free(spareInput);
    }
}

public class FFTPlan1D : FFTPlan
{
    internal FFTPlan1D(GPGPUFFT maker, Transform transform) : base(maker, transform) { }

    public int XSize => Transform.Sizes[0];

    /// <param name="inverse">Matters only from complex to complex.</param>
    public void Execute<T, U>(T[] input, U[] output, bool inverse = false) => Run(input, output, inverse);

    public void SetCompatibilityMode(eCompatibilityMode mode) => Maker.SetCompatibilityMode(this, mode);
}

public class FFTPlan2D : FFTPlan1D
{
    internal FFTPlan2D(GPGPUFFT maker, Transform transform) : base(maker, transform) { }

    public int YSize => Transform.Sizes[1];

    public void Execute<T, U>(T[,] input, U[,] output, bool inverse = false) => Run(input, output, inverse);
}

public class FFTPlan3D : FFTPlan2D
{
    internal FFTPlan3D(GPGPUFFT maker, Transform transform) : base(maker, transform) { }

    public int ZSize => Transform.Sizes[2];

    public void Execute<T, U>(T[,,] input, U[,,] output, bool inverse = false) => Run(input, output, inverse);
}
