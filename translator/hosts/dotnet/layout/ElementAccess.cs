using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Cs2cu;

/// <summary>The copies that need a type as a type argument.</summary>
internal abstract unsafe class ElementAccess
{
    public abstract int Size { get; }

    public abstract object? Box(byte* source);

    public abstract void Unbox(object? value, byte* target);

    public abstract void Write(Array array, long start, long count, byte* target, IReferences references);

    public abstract void Read(Array array, long start, long count, byte* source, IReferences references);
}

internal sealed unsafe class ElementAccess<T>(Shape shape) : ElementAccess
{
    public override int Size => Unsafe.SizeOf<T>();

    public override object? Box(byte* source) => Unsafe.ReadUnaligned<T>(source);

    public override void Unbox(object? value, byte* target) => Unsafe.WriteUnaligned(target, (T)value!);

    public override void Write(Array array, long start, long count, byte* target, IReferences references)
    {
        if (shape.IsPlain)
            fixed (byte* source = &Unsafe.As<T, byte>(ref At(array, start)))
                NativeMemory.Copy(source, target, (nuint)(count * Size));
        else
            for (long index = 0; index < count; index++)
                shape.Write(At(array, start + index), target + index * shape.Stride, references);
    }

    public override void Read(Array array, long start, long count, byte* source, IReferences references)
    {
        if (shape.IsPlain)
            fixed (byte* target = &Unsafe.As<T, byte>(ref At(array, start)))
                NativeMemory.Copy(source, target, (nuint)(count * Size));
        else
            for (long index = 0; index < count; index++)
                At(array, start + index) = (T)shape.Read(source + index * shape.Stride, references)!;
    }

    private static ref T At(Array array, long index) =>
        ref Unsafe.Add(ref Unsafe.As<byte, T>(ref MemoryMarshal.GetArrayDataReference(array)), (nint)index);
}
