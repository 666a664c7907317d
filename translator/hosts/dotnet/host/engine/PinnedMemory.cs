using System.Collections.Generic;

namespace Cs2cu;

/// <summary>The blocks that HostAllocate has returned. A bare IntPtr has no length, so it is looked up here.</summary>
internal static class PinnedMemory
{
    private static readonly Dictionary<nint, long> Sizes = [];

    public static void Add(nint start, long bytes)
    {
        lock (Sizes)
            Sizes[start] = bytes;
    }

    public static void Remove(nint start)
    {
        lock (Sizes)
            Sizes.Remove(start);
    }

    /// <summary>Returns an element's address after a range check. Memory from elsewhere is not checked.</summary>
    public static nint AddressOf<T>(nint pointer, long offset, long count)
    {
        long size = Shape.Of(typeof(T)).Stride;
        lock (Sizes)
            foreach (var (start, bytes) in Sizes)
            {
                long before = pointer - start;
                if (before >= 0 && before < bytes)
                    DeviceMemory.CheckRange("pinned", before / size + (bytes - before) / size, before / size + offset, count);
            }
        return pointer + (nint)(offset * size);
    }
}
