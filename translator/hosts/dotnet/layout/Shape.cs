using System;
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.Runtime.CompilerServices;

namespace Cs2cu;

/// <summary>Where an array or an object lies in device memory. An object has no extents.</summary>
internal readonly record struct Place(ulong Address, int[] Extents)
{
    public long Count
    {
        get
        {
            long count = 1;
            foreach (int extent in Extents)
                count *= extent;
            return count;
        }
    }
}

/// <summary>Pairs .NET's arrays and objects with places in device memory.</summary>
internal interface IReferences
{
    Place PlaceOf(object value, ReferenceShape shape);

    object ObjectAt(Place place, ReferenceShape shape);
}

/// <summary>
/// How values of a .NET type lie in device memory: fields in order, a bool in one byte, and an array as its
/// address and 32-bit extents. This is not .NET's marshalled layout, where a bool takes four bytes.
/// </summary>
internal abstract unsafe class Shape(Type type)
{
    private static readonly ConcurrentDictionary<Type, Shape> Known = new();

    private ElementAccess? elements;

    public Type Type { get; } = type;

    /// <summary>The bytes that it takes as a field.</summary>
    public int Size { get; protected init; }

    public int Alignment { get; protected init; }

    /// <summary>The bytes that it takes as an element.</summary>
    public int Stride => RoundUp(Size, Alignment);

    /// <summary>Whether the layout in .NET is the same as on the device, byte for byte.</summary>
    public virtual bool IsPlain => false;

    /// <summary>The layout as text, to compare with the one that a kernel was translated for.</summary>
    public string Signature => Describe([]);

    public static Shape Of(Type type) => Known.GetOrAdd(type, Create);

    /// <summary>The array that a launch gives for a span, or null if the type is not a span.</summary>
    public static Type? ArrayFor(Type type) =>
        type is { IsByRefLike: true, Namespace: "System", Name: "Span`1" or "ReadOnlySpan`1" }
            ? type.GenericTypeArguments[0].MakeArrayType() : null;

    /// <summary>Forgets the types seen so far, so that their assemblies can be unloaded.</summary>
    public static void Forget() => Known.Clear();

    public abstract void Write(object? value, byte* target, IReferences references);

    public abstract object? Read(byte* source, IReferences references);

    /// <param name="open">The types being described, since a class can refer to itself.</param>
    public abstract string Describe(ImmutableList<Type> open);

    /// <summary>Writes `count` elements of an array of any rank, from the flat index `start`.</summary>
    public void WriteElements(Array array, long start, long count, byte* target, IReferences references) =>
        Elements.Write(array, start, count, target, references);

    public void ReadElements(Array array, long start, long count, byte* source, IReferences references) =>
        Elements.Read(array, start, count, source, references);

    protected static int RoundUp(int size, int alignment) => (size + alignment - 1) / alignment * alignment;

    /// <summary>The value that .NET keeps in these bytes.</summary>
    protected object? ReadPlain(byte* source) => Elements.Box(source);

    protected void WritePlain(object? value, byte* target) => Elements.Unbox(value, target);

    protected int ManagedSize => Elements.Size;

    private ElementAccess Elements => elements ??=
        (ElementAccess)Activator.CreateInstance(typeof(ElementAccess<>).MakeGenericType(Type), this)!;

    private static Shape Create(Type type) => type switch
    {
        _ when ArrayFor(type) is { } array => Of(array),
        { IsPointer: true } => new PointerShape(type),
        { IsPrimitive: true } or { IsEnum: true } => new ScalarShape(type),
        _ when ScalarShape.IsHalf(type) => new ScalarShape(type),
        { IsValueType: true } when RepeatedShape.LengthOf(type) is { } length => new RepeatedShape(type, length),
        { IsValueType: true } => new StructShape(type),
        _ when typeof(ITuple).IsAssignableFrom(type) => new StructShape(type),
        _ => new ReferenceShape(type),
    };
}
