namespace System.Runtime.InteropServices;

// For numbers, enums and structs of them. On a GPU the span must start at a multiple of the new type's alignment.
public static class MemoryMarshal
{
    [Special] public static extern Span<TTo> Cast<TFrom, TTo>(Span<TFrom> span);
    [Special] public static extern ReadOnlySpan<TTo> Cast<TFrom, TTo>(ReadOnlySpan<TFrom> span);
    [Inline] public static Span<byte> AsBytes<T>(Span<T> span) => Cast<T, byte>(span);
    [Inline] public static ReadOnlySpan<byte> AsBytes<T>(ReadOnlySpan<T> span) => Cast<T, byte>(span);
}
