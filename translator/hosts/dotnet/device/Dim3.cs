namespace Cudafy;

/// <summary>A size or a position along three axes.</summary>
public class dim3(long x, long y, long z)
{
    public dim3(int x) : this(x, 1, 1) { }

    public dim3(int x, int y) : this(x, y, 1) { }

    public int x { get; } = checked((int)x);

    public int y { get; } = checked((int)y);

    public int z { get; } = checked((int)z);

    /// <summary>For generated launch plans. It is not part of CUDAfy, and kernels cannot use it.</summary>
    [System.ComponentModel.EditorBrowsable(System.ComponentModel.EditorBrowsableState.Never)]
    public int this[int axis] => axis switch
    {
        0 => x,
        1 => y,
        2 => z,
        _ => throw new System.ArgumentOutOfRangeException(nameof(axis), axis, "An axis is 0, 1 or 2."),
    };

    public static implicit operator dim3(int x) => new(x);

    public long[] ToArray() => [x, y, z];

    public override string ToString() => $"({x}, {y}, {z})";
}
