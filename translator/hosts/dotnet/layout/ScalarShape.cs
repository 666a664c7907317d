using System;
using System.Collections.Immutable;
using System.Reflection;

namespace Cs2cu;

/// <summary>A number, a bool, a char or an enum.</summary>
internal sealed unsafe class ScalarShape : Shape
{
    public ScalarShape(Type type) : base(type) => Size = Alignment = ManagedSize;

    public override bool IsPlain => true;

    public override void Write(object? value, byte* target, IReferences references) => WritePlain(value, target);

    public override object? Read(byte* source, IReferences references) => ReadPlain(source);

    public override string Describe(ImmutableList<Type> open) =>
        (Type == typeof(float) || Type == typeof(double) || IsHalf(Type) ? "f" : "i") + Size;

    /// <summary>By name, since .NET Framework has no Half. A program's own type of that name is a struct.</summary>
    public static bool IsHalf(Type type) => type.FullName == "System.Half" && type.Assembly == typeof(object).Assembly;
}

/// <summary>An unsafe pointer in a struct. Its address is carried along as a number.</summary>
internal sealed unsafe class PointerShape : Shape
{
    public PointerShape(Type type) : base(type) => Size = Alignment = sizeof(ulong);

    public override bool IsPlain => true;

    public override void Write(object? value, byte* target, IReferences references) =>
        *(void**)target = value is null ? null : Pointer.Unbox(value);

    public override object? Read(byte* source, IReferences references) => Pointer.Box(*(void**)source, Type);

    public override string Describe(ImmutableList<Type> open) => "i8";
}
