namespace System.Collections.Generic;

public struct EqualityComparer<T>
{
    [Inline] public static EqualityComparer<T> Default => default;
    [Inline] public bool Equals(T x, T y) => x.Equals(y);
}
