using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Cs2cu;

/// <summary>A CUDA kernel's parameters, end to end. A device reuses one list, so that a launch stays cheap.</summary>
internal sealed class ParameterList
{
    private readonly List<byte> bytes = [];

    public List<int> Sizes { get; } = [];

    public Span<byte> Bytes => CollectionsMarshal.AsSpan(bytes);

    public void Clear()
    {
        bytes.Clear();
        Sizes.Clear();
    }

    public void Add(ReadOnlySpan<byte> value)
    {
        bytes.AddRange(value);
        Sizes.Add(value.Length);
    }

    /// <summary>The kernel takes an array as a pointer, and then a parameter for each extent.</summary>
    public void Add(ReadOnlySpan<byte> value, bool isReference, bool withLengths)
    {
        Add(isReference ? value[..sizeof(ulong)] : value);
        if (isReference && withLengths)
            for (int offset = sizeof(ulong); offset < value.Length; offset += sizeof(int))
                Add(value.Slice(offset, sizeof(int)));
    }
}
