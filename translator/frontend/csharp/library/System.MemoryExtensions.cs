namespace System;

// Extension methods on spans.
public static class MemoryExtensions
{
    [Inline] public static Span<T> AsSpan<T>(this T[] array) => array;
    [Inline] public static Span<T> AsSpan<T>(this T[] array, int start) => AsSpan(array).Slice(start);
    [Inline] public static Span<T> AsSpan<T>(this T[] array, int start, int length) =>
        AsSpan(array).Slice(start, length);
    [Inline] public static ReadOnlySpan<char> AsSpan(this string text) => text;
    [Inline] public static ReadOnlySpan<char> AsSpan(this string text, int start) => AsSpan(text).Slice(start);
    [Inline] public static ReadOnlySpan<char> AsSpan(this string text, int start, int length) =>
        AsSpan(text).Slice(start, length);

    [Inline] public static void CopyTo<T>(this T[] source, Span<T> destination) =>
        Elements.CopySpan<T>(source, destination);
    [Inline] public static void CopyTo<T>(this T[] source, T[] array, int index) =>
        Elements.Copy(source, 0, array, index, source.Length);

    [Inline] public static void Reverse<T>(this Span<T> span) => Elements.Reverse(span);
    [Inline] public static void Sort<T>(this Span<T> span) => Sorting.ByValue(span);
    [Inline] public static void Sort<T>(this Span<T> span, Comparison<T> comparison) => SortingBy.Sort(span, comparison);

    public static void Sort<K, V>(this Span<K> keys, Span<V> items)
    {
        Faults.Unless(keys.Length == items.Length, "the keys and the items differ in length");
        Sorting.ByKey(keys, items);
    }

    [Inline] public static bool Contains<T>(this ReadOnlySpan<T> span, T value) => IndexOf(span, value) >= 0;
    [Inline] public static int Count<T>(this ReadOnlySpan<T> span, T value) => Elements.Count(span, value);
    [Inline] public static int IndexOf<T>(this ReadOnlySpan<T> span, T value) =>
        Elements.IndexOf(span, value, 0, span.Length);
    [Inline] public static int IndexOf<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) =>
        Elements.IndexOfPart(span, value);
    [Inline] public static int LastIndexOf<T>(this ReadOnlySpan<T> span, T value) =>
        Elements.LastIndexOf(span, value, span.Length);
    [Inline] public static int BinarySearch<T>(this ReadOnlySpan<T> span, T comparable) =>
        Elements.BinarySearch(span, comparable, 0, span.Length);
    [Inline] public static bool SequenceEqual<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other) =>
        Elements.SequenceEqual(span, other);
    [Inline] public static bool StartsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) =>
        Elements.HasAt(span, value, 0);
    [Inline] public static bool EndsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) =>
        Elements.HasAt(span, value, span.Length - value.Length);
}
