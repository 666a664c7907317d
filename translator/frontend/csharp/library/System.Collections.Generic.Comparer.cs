namespace System.Collections.Generic;

public struct Comparer<T>
{
    [Inline] public static Comparer<T> Default => default;
    [Inline] public int Compare(T x, T y) => x.CompareTo(y);
}
