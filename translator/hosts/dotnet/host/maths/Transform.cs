using System.Linq;
using Cudafy.Maths.FFT;

namespace Cs2cu;

/// <summary>The steps from one element of a signal to the next, and from one signal of a batch to the next.</summary>
internal readonly record struct Steps(int Stride, int Distance);

/// <summary>Where the input or the output of a transform lies. A row runs along the last axis.</summary>
/// <param name="Pitch">The step from one row to the next. It and the other steps are counted in elements.</param>
internal sealed record Signals(bool IsReal, bool IsDouble, long Rows, int Width, long Stride, long Pitch, long Distance)
{
    public int ElementSize => (IsDouble ? sizeof(double) : sizeof(float)) * (IsReal ? 1 : 2);

    public long Offset(long signal, long row, long column) =>
        checked((signal * Distance + row * Pitch + column * Stride) * ElementSize);

    public long Bytes(int batch) => Offset(batch - 1, Rows - 1, Width - 1) + ElementSize;
}

/// <summary>A batch of Fourier transforms, laid out as cuFFT has them.</summary>
/// <param name="Steps">Null if the signals lie end to end.</param>
internal sealed record Transform(eFFTType Type, bool IsDouble, int[] Sizes, int Batch, (Steps Input, Steps Output)? Steps)
{
    public Signals Input(bool inPlace) => Side(Type == eFFTType.Real2Complex, Steps?.Input, inPlace);

    public Signals Output(bool inPlace) => Side(Type == eFFTType.Complex2Real, Steps?.Output, inPlace);

    /// <summary>Half of a real row's spectrum is kept. In place, the real row is padded to the size of that half.</summary>
    private Signals Side(bool isReal, Steps? steps, bool inPlace)
    {
        int half = Sizes[^1] / 2 + 1;
        int width = isReal || Type == eFFTType.Complex2Complex ? Sizes[^1] : half;
        long rows = Sizes[..^1].Aggregate(1L, (product, size) => product * size);
        long pitch = isReal && inPlace ? 2L * half : width;
        return new Signals(isReal, IsDouble, rows, width, steps?.Stride ?? 1, pitch, steps?.Distance ?? checked(rows * pitch));
    }
}
