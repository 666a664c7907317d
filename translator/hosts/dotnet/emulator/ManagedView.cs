using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Cudafy;

namespace Cs2cu;

/// <summary>The .NET arrays and objects that stand for device memory while a C# kernel runs.</summary>
/// <param name="locate">Where the bytes of a device address are in this process.</param>
internal sealed unsafe class ManagedView(Func<ulong, nint> locate) : IReferences
{
    private readonly Dictionary<(ulong Address, Type Type, string Extents), object> objects = [];
    private readonly Dictionary<object, (Place Place, ReferenceShape Shape)> places =
        new(ReferenceEqualityComparer.Instance);
    private readonly Queue<object> unloaded = new();
    private readonly Stack<Action> restorers = new();

    /// <summary>Runs a kernel on arguments and constant memory in device layout, and stores what it wrote.</summary>
    /// <exception cref="KernelFault">The kernel threw. Memory is as it was.</exception>
    public void Launch(
        MethodInfo kernel, dim3 grid, dim3 block, byte[][] arguments,
        IEnumerable<(FieldInfo Field, byte[] Value)> constants)
    {
        try
        {
            foreach (var (field, value) in constants)
                SetStatic(field, Read(field.FieldType, value));
            var values = EmulatedGrid.DataParameters(kernel)
                .Zip(arguments, (parameter, value) => Read(parameter.ParameterType, value));
            new EmulatedGrid(kernel, grid, block, values).Run();
            RefuseWritesToOverlaps();
            foreach (var (value, (place, shape)) in places)
                shape.Store(value, (byte*)locate(place.Address), this);
        }
        finally
        {
            while (restorers.TryPop(out Action? restore))
                restore();
        }
    }

    public object ObjectAt(Place place, ReferenceShape shape)
    {
        var key = (place.Address, shape.Type, string.Join(',', place.Extents));
        if (!objects.TryGetValue(key, out object? value))
        {
            objects[key] = value = shape.Create(place.Extents, (byte*)locate(place.Address));
            places[value] = (place, shape);
            unloaded.Enqueue(value);
        }
        return value;
    }

    public Place PlaceOf(object value, ReferenceShape shape) =>
        places.TryGetValue(value, out var known) ? known.Place
        : throw new NotSupportedException($"The kernel left a reference to a {shape.Type} of its own in an argument.");

    private object? Read(Type type, byte[] bytes)
    {
        object? result;
        fixed (byte* source = bytes)
            result = Shape.Of(type).Read(source, this);
        while (unloaded.TryDequeue(out object? value))
            places[value].Shape.Load(value, (byte*)locate(places[value].Place.Address), this);
        return result;
    }

    /// <summary>
    /// Sets a field for the length of the launch. A readonly array can only have its elements replaced.
    /// </summary>
    private void SetStatic(FieldInfo field, object? value)
    {
        object? old = field.GetValue(null);
        if (!field.IsInitOnly)
        {
            field.SetValue(null, value);
            restorers.Push(() => field.SetValue(null, old));
        }
        else if (old is Array elements && value is Array replacements)
        {
            var saved = (Array)elements.Clone();
            Array.Copy(replacements, elements, replacements.Length);
            restorers.Push(() => Array.Copy(saved, elements, saved.Length));
        }
    }

    /// <summary>
    /// Two .NET arrays share all their elements or none, so a write to only one of them would be lost.
    /// </summary>
    private void RefuseWritesToOverlaps()
    {
        var open = new List<(object Value, ulong End)>();
        foreach (var (value, (place, shape)) in places.OrderBy(entry => entry.Value.Place.Address))
        {
            ulong start = place.Address, end = start + (ulong)shape.BytesAt(place);
            open.RemoveAll(earlier => earlier.End <= start);
            foreach (var earlier in open)
            {
                ulong stop = Math.Min(end, earlier.End);
                if (Changed(value, start, stop) || Changed(earlier.Value, start, stop))
                    throw new NotSupportedException(
                        "The kernel wrote where two views of an array overlap, which .NET cannot express.");
            }
            open.Add((value, end));
        }
    }

    private bool Changed(object value, ulong start, ulong stop)
    {
        var (place, shape) = places[value];
        var original = new ReadOnlySpan<byte>((void*)locate(place.Address), checked((int)shape.BytesAt(place)));
        byte[] current = original.ToArray();
        fixed (byte* target = &MemoryMarshal.GetArrayDataReference(current))
            shape.Store(value, target, this);
        var overlap = (int)(start - place.Address)..(int)(stop - place.Address);
        return !original[overlap].SequenceEqual(current.AsSpan(overlap));
    }
}
