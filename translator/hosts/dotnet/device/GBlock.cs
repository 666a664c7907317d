namespace Cudafy;

/// <summary>With GBlock, lets host code call a kernel's method as one thread of a launch.</summary>
public class GGrid(dim3 size)
{
    public dim3 Dim { get; set; } = size;
}

public class GBlock(GGrid grid, dim3 size, int x, int y)
{
    internal GGrid Grid => grid;

    internal dim3 Size => size;

    internal dim3 Position { get; } = new(x, y, 0);
}
