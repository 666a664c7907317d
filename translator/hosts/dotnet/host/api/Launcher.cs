using Cs2cu;

namespace Cudafy.Host;

/// <summary>The size and stream of a launch. The build adds an extension method to it for each kernel.</summary>
public sealed class Launcher
{
    private readonly GPGPU gpu;
    private readonly dim3? grid;
    private readonly dim3 block;
    private readonly int stream;

    /// <param name="grid">Null if there is nothing to do.</param>
    internal Launcher(GPGPU gpu, dim3? grid, dim3 block, int stream) =>
        (this.gpu, this.grid, this.block, this.stream) = (gpu, grid, block, stream);

    internal void Run(Kernel kernel, object?[] values)
    {
        if (grid is not null)
            gpu.Run(kernel, grid, block, stream, values);
    }
}
