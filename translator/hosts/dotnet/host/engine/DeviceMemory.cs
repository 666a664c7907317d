using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>A device array or object. The program holds its key, an empty .NET value of the same type.</summary>
/// <param name="owner">For a view made by Cast, the allocation that it lies in.</param>
internal sealed class Allocation(ReferenceShape shape, Place place, Allocation? owner = null)
{
    private DevicePtrEx? description;

    public object Key { get; } = shape.Rank == 0
        ? RuntimeHelpers.GetUninitializedObject(shape.Type)
        : Array.CreateInstance(shape.Content.Type, new int[shape.Rank]);

    public ReferenceShape Shape => shape;

    public Place Place => place;

    public Allocation? Owner => owner;

    public DevicePtrEx Description => description ??= new DevicePtrEx(this);

    public long Bytes => shape.BytesAt(place);

    /// <summary>From its start to the end of the allocation that it lies in.</summary>
    public long BytesToEndOfMemory => owner is null ? Bytes : owner.Bytes - (long)(place.Address - owner.Place.Address);

    /// <summary>
    /// The host array or object that this is a copy of, if it was uploaded because another value refers to it.
    /// </summary>
    public object? Original { get; init; }

    /// <summary>The copies that its contents refer to. Each lasts until all that refer to it are freed.</summary>
    public HashSet<Allocation> Parts { get; } = [];

    public List<Allocation> Views { get; } = [];

    public int Users { get; set; }

    /// <summary>The address of a run of elements, which must lie inside it.</summary>
    public ulong AddressOf(long offset, long count)
    {
        DeviceMemory.CheckRange("device", place.Count, offset, count);
        return place.Address + (ulong)(offset * shape.Content.Stride);
    }
}

/// <summary>What one GPGPU has allocated.</summary>
internal sealed class DeviceMemory(Device device)
{
    private readonly Dictionary<object, Allocation> byKey = new(ReferenceEqualityComparer.Instance);
    private readonly Dictionary<object, Allocation> byOriginal = new(ReferenceEqualityComparer.Instance);
    private readonly Dictionary<string, Allocation> texts = [];

    public Device Device => device;

    public IEnumerable<Allocation> All => byKey.Values;

    public static string WhyNotOnDevice(object? value) => value switch
    {
        null => "is null",
        Array { Length: 0 } => "is not on this device: it was freed, or belongs to another device or to the host",
        Array => "is a host array; pass the device array that Allocate or CopyToDevice returns",
        _ => "is a host object; pass what DeviceClassHelper.CreateDeviceObject returns",
    };

    public static void CheckRange(string side, long length, long offset, long count)
    {
        if (offset < 0 || count < 0 || offset + count > length)
            throw new CudafyHostException(
                $"{count} elements from index {offset} do not lie within a {side} array of {length}.");
    }

    public Allocation? Find(object? key) => key is null ? null : byKey.GetValueOrDefault(key);

    public Allocation? CopyOf(object original) => byOriginal.GetValueOrDefault(original);

    public Allocation Get(object? key, [CallerArgumentExpression(nameof(key))] string name = "") =>
        Find(key) ?? throw new CudafyHostException($"'{name}' {WhyNotOnDevice(key)}.");

    public Allocation Allocate(Type type, int[] extents, object? original = null)
    {
        var shape = (ReferenceShape)Shape.Of(type);
        ulong address = device.Allocate(shape.BytesAt(Checked(extents)));
        var allocation = new Allocation(shape, new Place(address, extents)) { Original = original };
        if (original is not null)
            byOriginal[original] = allocation;
        return byKey[allocation.Key] = allocation;
    }

    /// <param name="offset">Counted in elements of the view. A view of a view may be the longer one.</param>
    public Allocation View(Allocation source, Type type, int offset, int[] extents)
    {
        var shape = (ReferenceShape)Shape.Of(type);
        CheckRange("device", source.BytesToEndOfMemory / shape.Content.Stride, offset, Checked(extents).Count);
        Allocation owner = source.Owner ?? source;
        ulong address = source.Place.Address + (ulong)((long)offset * shape.Content.Stride);
        var view = new Allocation(shape, new Place(address, extents), owner);
        owner.Views.Add(view);
        return byKey[view.Key] = view;
    }

    /// <summary>A string that is passed to a kernel as it is. Kernels cannot change it, so one copy serves.</summary>
    public Allocation Text(string text)
    {
        if (!texts.TryGetValue(text, out Allocation? copy))
        {
            texts[text] = copy = Allocate(typeof(char[]), [text.Length]);
            new Transfer(this).Upload(text.ToCharArray(), 0, copy, 0, text.Length);
        }
        return copy;
    }

    public void Free(Allocation allocation)
    {
        if (!byKey.Remove(allocation.Key))
            return;
        if (allocation.Original is not null)
            byOriginal.Remove(allocation.Original);
        foreach (Allocation view in allocation.Views)
            byKey.Remove(view.Key);
        foreach (Allocation part in allocation.Parts)
            if (--part.Users == 0)
                Free(part);
        if (allocation.Owner is null)
            device.Free(allocation.Place.Address);
    }

    public void FreeAll()
    {
        texts.Clear();
        foreach (Allocation allocation in All.ToList())
            Free(allocation);
    }

    /// <summary>Kernels index with 32 bits.</summary>
    private static Place Checked(int[] extents) =>
        extents.All(extent => extent >= 0) && extents.Aggregate(1.0, (count, extent) => count * extent) <= int.MaxValue
            ? new Place(0, extents)
            : throw new CudafyHostException(
                $"A device array cannot have {string.Join(" x ", extents)} elements: it holds 0 to {int.MaxValue}.");
}
