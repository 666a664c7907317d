namespace System;

// For tuples of two to four items.
public static class TupleExtensions
{
    [Inline] public static Tuple<T1, T2> ToTuple<T1, T2>(this (T1, T2) value) =>
        Tuple.Create(value.Item1, value.Item2);
    [Inline] public static (T1, T2) ToValueTuple<T1, T2>(this Tuple<T1, T2> value) =>
        (value.Item1, value.Item2);
    [Inline] public static Tuple<T1, T2, T3> ToTuple<T1, T2, T3>(this (T1, T2, T3) value) =>
        Tuple.Create(value.Item1, value.Item2, value.Item3);
    [Inline] public static (T1, T2, T3) ToValueTuple<T1, T2, T3>(this Tuple<T1, T2, T3> value) =>
        (value.Item1, value.Item2, value.Item3);
    [Inline] public static Tuple<T1, T2, T3, T4> ToTuple<T1, T2, T3, T4>(this (T1, T2, T3, T4) value) =>
        Tuple.Create(value.Item1, value.Item2, value.Item3, value.Item4);
    [Inline] public static (T1, T2, T3, T4) ToValueTuple<T1, T2, T3, T4>(this Tuple<T1, T2, T3, T4> value) =>
        (value.Item1, value.Item2, value.Item3, value.Item4);
}
