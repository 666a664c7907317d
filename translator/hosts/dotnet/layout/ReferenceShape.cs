using System;
using System.Collections.Immutable;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Cs2cu;

/// <summary>An array, a string or an object: an address, and an extent for each axis.</summary>
internal sealed unsafe class ReferenceShape : Shape
{
    private Shape? content;

    public ReferenceShape(Type type) : base(type)
    {
        Rank = type.IsArray ? type.GetArrayRank() : type == typeof(string) ? 1 : 0;
        (Size, Alignment) = (sizeof(ulong) + sizeof(int) * Rank, sizeof(ulong));
    }

    public int Rank { get; }

    /// <summary>One element, or the object's fields. Worked out late, since a class can refer to itself.</summary>
    public Shape Content => content ??= Rank == 0 ? new StructShape(Type) : Of(Type.GetElementType() ?? typeof(char));

    public static int[] ExtentsOf(object value) => value switch
    {
        string text => [text.Length],
        Array array => [.. Enumerable.Range(0, array.Rank).Select(array.GetLength)],
        _ => [],
    };

    public long BytesAt(Place place) => place.Count * Content.Stride;

    public override void Write(object? value, byte* target, IReferences references) =>
        WritePlace(value is null ? new Place(0, new int[Rank]) : references.PlaceOf(value, this), target);

    public static void WritePlace(Place place, byte* target)
    {
        Unsafe.WriteUnaligned(target, place.Address);
        place.Extents.CopyTo(new Span<int>(target + sizeof(ulong), place.Extents.Length));
    }

    public override object? Read(byte* source, IReferences references)
    {
        var place =
            new Place(Unsafe.ReadUnaligned<ulong>(source), new Span<int>(source + sizeof(ulong), Rank).ToArray());
        return place.Address == 0 ? null : references.ObjectAt(place, this);
    }

    /// <summary>An array or an object for Load to fill in. A string cannot change, so it is read at once.</summary>
    public object Create(int[] extents, byte* source) =>
        Type == typeof(string) ? new string((char*)source, 0, extents[0])
        : Rank == 0 ? RuntimeHelpers.GetUninitializedObject(Type)
        : Array.CreateInstance(Content.Type, extents);

    public void Load(object value, byte* source, IReferences references)
    {
        if (value is Array array)
            Content.ReadElements(array, 0, array.LongLength, source, references);
        else if (Content is StructShape fields)
            fields.ReadInto(value, source, references);
    }

    public void Store(object value, byte* target, IReferences references)
    {
        if ((value is string text ? text.ToCharArray() : value) is Array array)
            Content.WriteElements(array, 0, array.LongLength, target, references);
        else
            Content.Write(value, target, references);
    }

    public override string Describe(ImmutableList<Type> open) =>
        Rank == 0 && open.Contains(Type) ? "^" : $"[{Rank}]{Content.Describe(open.Add(Type))}";
}
