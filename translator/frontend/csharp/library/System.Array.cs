namespace System;

// Sorting and binary search use the element's `CompareTo`, and the other searches its `Equals`.
public static class Array
{
    [Inline] public static T[] Empty<T>() => new T[0];

    [Inline] public static void Sort<T>(T[] array) => Sorting.ByValue(array.AsSpan());
    [Inline] public static void Sort<T>(T[] array, int index, int length) =>
        Sorting.ByValue(array.AsSpan(index, length));
    [Inline] public static void Sort<T>(T[] array, Comparison<T> comparison) =>
        SortingBy.Sort(array.AsSpan(), comparison);
    [Inline] public static void Sort<K, V>(K[] keys, V[] items) => Sort(keys, items, 0, keys.Length);
    [Inline] public static void Sort<K, V>(K[] keys, V[] items, int index, int length) =>
        Sorting.ByKey(keys.AsSpan(index, length), items.AsSpan(index, length));

    [Inline] public static void Reverse<T>(T[] array) => Elements.Reverse(array);
    [Inline] public static void Reverse<T>(T[] array, int index, int length) =>
        Elements.Reverse(array.AsSpan(index, length));

    [Inline] public static int IndexOf<T>(T[] array, T value, int startIndex = 0) =>
        Elements.IndexOf(array, value, startIndex, array.Length);
    [Inline] public static int IndexOf<T>(T[] array, T value, int startIndex, int count) =>
        Elements.IndexOf(array, value, startIndex, startIndex + count);
    [Inline] public static int LastIndexOf<T>(T[] array, T value) => Elements.LastIndexOf(array, value, array.Length);
    [Inline] public static int LastIndexOf<T>(T[] array, T value, int startIndex) =>
        Elements.LastIndexOf(array, value, startIndex + 1);

    public static int LastIndexOf<T>(T[] array, T value, int startIndex, int count)
    {
        int first = startIndex + 1 - count;
        int found = Elements.LastIndexOf(array.AsSpan(first, count), value, count);
        return found < 0 ? -1 : first + found;
    }

    public static int FindIndex<T>(T[] array, Predicate<T> match)
    {
        for (int i = 0; i < array.Length; i++)
            if (match(array[i]))
                return i;
        return -1;
    }

    public static int FindLastIndex<T>(T[] array, Predicate<T> match)
    {
        for (int i = array.Length - 1; i >= 0; i--)
            if (match(array[i]))
                return i;
        return -1;
    }

    [Inline] public static bool Exists<T>(T[] array, Predicate<T> match) => FindIndex(array, match) >= 0;

    [Inline] public static int BinarySearch<T>(T[] array, T value) =>
        Elements.BinarySearch(array, value, 0, array.Length);
    [Inline] public static int BinarySearch<T>(T[] array, int index, int length, T value) =>
        Elements.BinarySearch(array, value, index, length);

    [Inline] public static void Fill<T>(T[] array, T value) => Elements.Fill(array, value);
    [Inline] public static void Fill<T>(T[] array, T value, int startIndex, int count) =>
        Elements.Fill(array.AsSpan(startIndex, count), value);

    [Inline] public static void Clear<T>(T[] array) => Elements.Fill(array, default(T));
    [Inline] public static void Clear<T>(T[] array, int index, int length) => Fill(array, default(T), index, length);
    [Inline] public static void Clear<T>(T[,] array) => Clear(array, 0, array.Length);
    [Inline] public static void Clear<T>(T[,] array, int index, int length) =>
        Grids.Fill(array, default(T), index, length);
    [Inline] public static void Clear<T>(T[,,] array) => Clear(array, 0, array.Length);
    [Inline] public static void Clear<T>(T[,,] array, int index, int length) =>
        Grids.Fill(array, default(T), index, length);

    [Inline] public static void Copy<T>(T[] sourceArray, T[] destinationArray, int length) =>
        Elements.Copy(sourceArray, 0, destinationArray, 0, length);
    [Inline] public static void Copy<T>(
        T[] sourceArray, int sourceIndex, T[] destinationArray, int destinationIndex, int length) =>
        Elements.Copy(sourceArray, sourceIndex, destinationArray, destinationIndex, length);
    [Inline] public static void Copy<T>(T[,] sourceArray, T[,] destinationArray, int length) =>
        Grids.Copy(sourceArray, 0, destinationArray, 0, length);
    [Inline] public static void Copy<T>(
        T[,] sourceArray, int sourceIndex, T[,] destinationArray, int destinationIndex, int length) =>
        Grids.Copy(sourceArray, sourceIndex, destinationArray, destinationIndex, length);
    [Inline] public static void Copy<T>(T[,,] sourceArray, T[,,] destinationArray, int length) =>
        Grids.Copy(sourceArray, 0, destinationArray, 0, length);
    [Inline] public static void Copy<T>(
        T[,,] sourceArray, int sourceIndex, T[,,] destinationArray, int destinationIndex, int length) =>
        Grids.Copy(sourceArray, sourceIndex, destinationArray, destinationIndex, length);

    [Unavailable("a kernel cannot grow an array; allocate the largest size, and keep a count")]
    public static extern void Resize<T>(ref T[] array, int newSize);
}
