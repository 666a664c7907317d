namespace System.Runtime.CompilerServices;

// For numbers, enums and structs of them.
public static class Unsafe
{
    [Special] public static extern TTo BitCast<TFrom, TTo>(TFrom source);
    [Inline] public static int SizeOf<T>() => sizeof(T);
}
