namespace System;

// A `Tuple` can be sorted, though users cannot call its `CompareTo`.
internal static class TupleOrder
{
    public static int CompareTo<T1, T2>(this Tuple<T1, T2> left, Tuple<T1, T2> other) =>
        left.ToValueTuple().CompareTo(other.ToValueTuple());
    public static int CompareTo<T1, T2, T3>(this Tuple<T1, T2, T3> left, Tuple<T1, T2, T3> other) =>
        left.ToValueTuple().CompareTo(other.ToValueTuple());
    public static int CompareTo<T1, T2, T3, T4>(this Tuple<T1, T2, T3, T4> left, Tuple<T1, T2, T3, T4> other) =>
        left.ToValueTuple().CompareTo(other.ToValueTuple());
}
