using System;
using Cudafy.Host;
using Cudafy.Maths;

namespace Cs2cu;

/// <summary>What cuBLAS, cuFFT or cuRAND made for one device. Each use holds that device's lock and context.</summary>
internal sealed class LibraryHandle : IDisposable
{
    private readonly GPGPU gpu;
    private readonly string owner;
    private readonly Action<nint> destroy;
    private readonly nint value;
    private volatile bool isOpen;

    /// <param name="owner">The public class that holds this.</param>
    public LibraryHandle(GPGPU gpu, string owner, Func<nint> create, Action<nint> destroy)
    {
        ArgumentNullException.ThrowIfNull(gpu);
        (this.gpu, this.owner, this.destroy) = (gpu, owner, destroy);
        value = gpu.InContext(create);
        isOpen = true;
    }

    ~LibraryHandle()
    {
        try
        {
            Dispose();
        }
        catch (CudafyHostException)
        {
            // A kernel's fault has spoilt the context, and an exception here would end the program.
        }
    }

    public bool IsDisposed => !isOpen;

    /// <summary>Throws unless `status` is 0, which means success in all three libraries.</summary>
    public static void Check<TStatus>(TStatus status, string format) where TStatus : struct, Enum
    {
        if (!status.Equals(default(TStatus)))
            throw new CudafyMathException(format, status);
    }

    public T Use<T>(Func<nint, T> work) => gpu.InContext(() => isOpen ? work(value) : throw new ObjectDisposedException(owner));

    public void Use(Action<nint> work) => Use(handle =>
    {
        work(handle);
        return 0;
    });

    public void Dispose()
    {
        if (isOpen)
            gpu.InContext(() =>
            {
                if (isOpen)
                    destroy(value);
                return isOpen = false;
            });
    }
}
