using System;
using Cs2cu;

namespace Cudafy.Host;

/// <summary>Where a device array is, and its size.</summary>
public sealed class DevicePtrEx
{
    internal DevicePtrEx(Allocation allocation) => Allocation = allocation;

    public IntPtr Pointer => (IntPtr)Allocation.Place.Address;

    /// <summary>Always 0, since the pointer of a view already includes its offset.</summary>
    public int Offset => 0;

    public bool CreatedFromCast => Allocation.Owner is not null;

    public int Dimensions => Allocation.Place.Extents.Length;

    public int TotalSize => (int)Allocation.Place.Count;

    public int XSize => Extent(0);

    public int YSize => Extent(1);

    public int ZSize => Extent(2);

    internal Allocation Allocation { get; }

    public int[] GetDimensions() => [.. Allocation.Place.Extents];

    public int GetOffset1D(int x) => x;

    public int GetOffset1D(int x, int y) => x * YSize + y;

    public int GetOffset1D(int x, int y, int z) => GetOffset1D(x, y) * ZSize + z;

    private int Extent(int axis) => axis < Dimensions ? Allocation.Place.Extents[axis] : 1;
}
