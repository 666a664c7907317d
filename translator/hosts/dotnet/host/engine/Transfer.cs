using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>
/// One copy between .NET values and a device, with all the host arrays and objects that they refer to.
/// </summary>
/// <param name="isMirror">
/// Copies stand for their originals: one that exists is not uploaded again, and a download updates the original.
/// </param>
internal sealed unsafe class Transfer(DeviceMemory memory, bool isMirror = false) : IReferences
{
    private readonly Dictionary<Allocation, object> visited = [];
    private readonly Queue<Action> pending = new();
    private ILookup<ulong, Allocation>? byAddress;
    private Allocation? holder;

    private delegate void BufferAction(byte* buffer);

    public void Upload(Array source, long start, Allocation target, long offset, long count)
    {
        DeviceMemory.CheckRange("host", source.LongLength, start, count);
        Shape element = target.Shape.Content;
        ulong address = target.AddressOf(offset, count);
        holder = target.Owner ?? target;
        if (element.IsPlain)
            fixed (byte* data = &MemoryMarshal.GetArrayDataReference(source))
                memory.Device.Copy(address, (ulong)(data + start * element.Stride), count * element.Stride);
        else
            Send(address, count * element.Stride, buffer => element.WriteElements(source, start, count, buffer, this));
        Finish();
    }

    public void Download(Allocation source, long offset, Array target, long start, long count)
    {
        DeviceMemory.CheckRange("host", target.LongLength, start, count);
        Shape element = source.Shape.Content;
        ulong address = source.AddressOf(offset, count);
        if (element.IsPlain)
            fixed (byte* data = &MemoryMarshal.GetArrayDataReference(target))
                memory.Device.Copy((ulong)(data + start * element.Stride), address, count * element.Stride);
        else
            Receive(address, count * element.Stride, buffer =>
                element.ReadElements(target, start, count, buffer, this));
        Finish();
    }

    /// <summary>A value in device layout, once all that it refers to is on the device.</summary>
    public byte[] Upload(object? value, Type type)
    {
        Shape shape = Shape.Of(type);
        var bytes = new byte[shape.Size];
        fixed (byte* target = bytes)
            shape.Write(value, target, this);
        Finish();
        return bytes;
    }

    public void Download(Allocation copy)
    {
        ObjectAt(copy.Place, copy.Shape);
        Finish();
    }

    public Place PlaceOf(object value, ReferenceShape shape)
    {
        if (memory.Find(value) is { } onDevice)
            return onDevice.Place;
        Allocation? known = memory.CopyOf(value);
        Allocation copy = known ?? memory.Allocate(shape.Type, ReferenceShape.ExtentsOf(value), value);
        if (holder is null || holder.Parts.Add(copy))
            copy.Users++;
        if ((known is null || !isMirror) && visited.TryAdd(copy, value))
            pending.Enqueue(() =>
            {
                holder = copy;
                Send(copy.Place.Address, copy.Bytes, buffer => shape.Store(value, buffer, this));
            });
        return copy.Place;
    }

    public object ObjectAt(Place place, ReferenceShape shape)
    {
        byAddress ??= memory.All.ToLookup(allocation => allocation.Place.Address);
        Allocation source = byAddress[place.Address].FirstOrDefault(known =>
            known.Shape == shape && known.Place.Extents.SequenceEqual(place.Extents))
            ?? throw new CudafyHostException(
                $"The data refers to a {shape.Type.Name} that is not, or is no longer, allocated on the device.");
        if (source.Original is null or string)
            return source.Original ?? source.Key;
        if (visited.TryGetValue(source, out object? value))
            return value;
        visited[source] = value = isMirror ? source.Original : shape.Create(place.Extents, null);
        pending.Enqueue(() => Receive(place.Address, source.Bytes, buffer => shape.Load(value, buffer, this)));
        return value;
    }

    /// <summary>References are followed in a loop, since a chain of them may be longer than the stack.</summary>
    private void Finish()
    {
        while (pending.TryDequeue(out Action? step))
            step();
    }

    private void Send(ulong address, long bytes, BufferAction fill) => WithBuffer(bytes, buffer =>
    {
        fill(buffer);
        memory.Device.Copy(address, (ulong)buffer, bytes);
    });

    private void Receive(ulong address, long bytes, BufferAction read) => WithBuffer(bytes, buffer =>
    {
        memory.Device.Copy((ulong)buffer, address, bytes);
        read(buffer);
    });

    private static void WithBuffer(long bytes, BufferAction use)
    {
        var buffer = (byte*)NativeMemory.AllocZeroed((nuint)bytes);
        try
        {
            use(buffer);
        }
        finally
        {
            NativeMemory.Free(buffer);
        }
    }
}
