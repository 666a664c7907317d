using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cs2cu;

/// <summary>The fields of a struct, a Tuple or an object, with those of a base class first.</summary>
internal sealed unsafe class StructShape : Shape
{
    private const BindingFlags OwnFields =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly List<(FieldInfo Info, Shape Shape, int Offset)> fields = [];

    public StructShape(Type type) : base(type)
    {
        StructLayoutAttribute layout = type.StructLayoutAttribute!;
        int end = 0;
        Alignment = 1;
        foreach (FieldInfo info in FieldsOf(type).Where(info => info.FieldType != typeof(Cudafy.GThread)))
        {
            Shape shape = InlineArrayShape.For(info) ?? Of(info.FieldType);
            int alignment = layout.Pack == 0 ? shape.Alignment : Math.Min(shape.Alignment, layout.Pack);
            int offset = info.GetCustomAttribute<FieldOffsetAttribute>()?.Value ?? RoundUp(end, alignment);
            fields.Add((info, shape, offset));
            end = Math.Max(end, offset + shape.Size);
            Alignment = Math.Max(Alignment, alignment);
        }
        Size = RoundUp(Math.Max(Math.Max(end, layout.Size), 1), Alignment);
        // .NET reorders the fields of a tuple, and of any struct that holds a reference.
        IsPlain = type is { IsValueType: true, IsAutoLayout: false }
            && fields.Count(member => member.Shape.IsPlain) == FieldsOf(type).Count() && Size == ManagedSize;
        if (!IsPlain && Nullable.GetUnderlyingType(type) is { } inner)
            throw new NotSupportedException($"The host can pass a {inner.Name}? only if it holds nothing but numbers.");
    }

    public override bool IsPlain { get; }

    public override void Write(object? value, byte* target, IReferences references)
    {
        if (value is null)
            NativeMemory.Clear(target, (nuint)Size);
        else if (IsPlain)
            WritePlain(value, target);
        else
            foreach (var (info, shape, offset) in fields)
                shape.Write(info.GetValue(value), target + offset, references);
    }

    public override object? Read(byte* source, IReferences references)
    {
        if (IsPlain)
            return ReadPlain(source);
        object value = RuntimeHelpers.GetUninitializedObject(Type);
        ReadInto(value, source, references);
        return value;
    }

    public void ReadInto(object value, byte* source, IReferences references)
    {
        foreach (var (info, shape, offset) in fields)
            info.SetValue(value, shape.Read(source + offset, references));
    }

    public override string Describe(ImmutableList<Type> open)
    {
        // The compiler makes a `fixed` buffer a struct that has one element as its field and the size of all.
        if (Type.IsDefined(typeof(UnsafeValueTypeAttribute)))
            return $"{fields[0].Shape.Signature}*{Size / fields[0].Shape.Size}";
        var parts = fields.Select(member => $"{member.Offset}:{member.Shape.Describe(open)}");
        return "{" + string.Join(',', parts) + "}" + Size;
    }

    private static IEnumerable<FieldInfo> FieldsOf(Type? type) =>
        type is null
            ? [] : FieldsOf(type.BaseType).Concat(type.GetFields(OwnFields).OrderBy(info => info.MetadataToken));
}

/// <summary>A struct marked InlineArray. Reflection reaches only its first element, so it is copied as bytes.</summary>
internal sealed unsafe class RepeatedShape : Shape
{
    private readonly Shape element;
    private readonly int length;

    public RepeatedShape(Type type, int length) : base(type)
    {
        element = Of(type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)[0].FieldType);
        this.length = length;
        (Size, Alignment) = (element.Stride * length, element.Alignment);
        if (!element.IsPlain || Size != ManagedSize)
            throw new NotSupportedException($"The host can pass a {type.Name} only if it holds nothing but numbers.");
    }

    public override bool IsPlain => true;

    public static int? LengthOf(Type type) => type.GetCustomAttribute<InlineArrayAttribute>()?.Length;

    public override void Write(object? value, byte* target, IReferences references) => WritePlain(value, target);

    public override object? Read(byte* source, IReferences references) => ReadPlain(source);

    public override string Describe(ImmutableList<Type> open) => $"{{0:{element.Describe(open)}*{length}}}{Size}";
}

/// <summary>An array or a string that MarshalAs places inside its struct.</summary>
internal sealed unsafe class InlineArrayShape : Shape
{
    private readonly Shape element;
    private readonly int length;

    private InlineArrayShape(Type type, int length) : base(type)
    {
        element = Of(type.GetElementType() ?? typeof(char));
        this.length = length;
        (Size, Alignment) = (element.Stride * length, element.Alignment);
    }

    public static Shape? For(FieldInfo info) =>
        info.GetCustomAttribute<MarshalAsAttribute>()
            is { Value: UnmanagedType.ByValArray or UnmanagedType.ByValTStr } inline
            ? new InlineArrayShape(info.FieldType, inline.SizeConst)
            : null;

    public override void Write(object? value, byte* target, IReferences references)
    {
        NativeMemory.Clear(target, (nuint)Size);
        if ((value is string text ? text.ToCharArray() : value) is not Array array)
            return;
        if (array.Length > length)
            throw new NotSupportedException($"A field with a SizeConst of {length} holds {array.Length} elements.");
        element.WriteElements(array, 0, array.Length, target, references);
    }

    public override object? Read(byte* source, IReferences references)
    {
        Array array = Array.CreateInstance(element.Type, length);
        element.ReadElements(array, 0, length, source, references);
        return Type == typeof(string) ? new string((char[])array).TrimEnd('\0') : array;
    }

    public override string Describe(ImmutableList<Type> open) => $"{element.Describe(open)}*{length}";
}
