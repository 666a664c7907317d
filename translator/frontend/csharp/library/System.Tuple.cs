namespace System;

// Held by value, so a tuple is never null and is compared with `Equals`, not `==`.
public static class Tuple
{
    [Inline] public static Tuple<T1> Create<T1>(T1 item1) =>
        new Tuple<T1>(item1);
    [Inline] public static Tuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) =>
        new Tuple<T1, T2>(item1, item2);
    [Inline] public static Tuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) =>
        new Tuple<T1, T2, T3>(item1, item2, item3);
    [Inline] public static Tuple<T1, T2, T3, T4> Create<T1, T2, T3, T4>(
        T1 item1, T2 item2, T3 item3, T4 item4) =>
        new Tuple<T1, T2, T3, T4>(item1, item2, item3, item4);
    [Inline] public static Tuple<T1, T2, T3, T4, T5> Create<T1, T2, T3, T4, T5>(
        T1 item1, T2 item2, T3 item3, T4 item4, T5 item5) =>
        new Tuple<T1, T2, T3, T4, T5>(item1, item2, item3, item4, item5);
    [Inline] public static Tuple<T1, T2, T3, T4, T5, T6> Create<T1, T2, T3, T4, T5, T6>(
        T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6) =>
        new Tuple<T1, T2, T3, T4, T5, T6>(item1, item2, item3, item4, item5, item6);
    [Inline] public static Tuple<T1, T2, T3, T4, T5, T6, T7> Create<T1, T2, T3, T4, T5, T6, T7>(
        T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6, T7 item7) =>
        new Tuple<T1, T2, T3, T4, T5, T6, T7>(item1, item2, item3, item4, item5, item6, item7);
}

[Immutable]
public class Tuple<T1>
{
    public readonly T1 Item1;

    public Tuple(T1 item1)
    {
        Item1 = item1;
    }

    public bool Equals(Tuple<T1> other) =>
        Item1.Equals(other.Item1);
}

[Immutable]
public class Tuple<T1, T2>
{
    public readonly T1 Item1;
    public readonly T2 Item2;

    public Tuple(T1 item1, T2 item2)
    {
        Item1 = item1;
        Item2 = item2;
    }

    public void Deconstruct(out T1 item1, out T2 item2)
    {
        item1 = Item1;
        item2 = Item2;
    }

    public bool Equals(Tuple<T1, T2> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2);
}

[Immutable]
public class Tuple<T1, T2, T3>
{
    public readonly T1 Item1;
    public readonly T2 Item2;
    public readonly T3 Item3;

    public Tuple(T1 item1, T2 item2, T3 item3)
    {
        Item1 = item1;
        Item2 = item2;
        Item3 = item3;
    }

    public void Deconstruct(out T1 item1, out T2 item2, out T3 item3)
    {
        item1 = Item1;
        item2 = Item2;
        item3 = Item3;
    }

    public bool Equals(Tuple<T1, T2, T3> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2) && Item3.Equals(other.Item3);
}

[Immutable]
public class Tuple<T1, T2, T3, T4>
{
    public readonly T1 Item1;
    public readonly T2 Item2;
    public readonly T3 Item3;
    public readonly T4 Item4;

    public Tuple(T1 item1, T2 item2, T3 item3, T4 item4)
    {
        Item1 = item1;
        Item2 = item2;
        Item3 = item3;
        Item4 = item4;
    }

    public void Deconstruct(out T1 item1, out T2 item2, out T3 item3, out T4 item4)
    {
        item1 = Item1;
        item2 = Item2;
        item3 = Item3;
        item4 = Item4;
    }

    public bool Equals(Tuple<T1, T2, T3, T4> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2) && Item3.Equals(other.Item3) &&
        Item4.Equals(other.Item4);
}

[Immutable]
public class Tuple<T1, T2, T3, T4, T5>
{
    public readonly T1 Item1;
    public readonly T2 Item2;
    public readonly T3 Item3;
    public readonly T4 Item4;
    public readonly T5 Item5;

    public Tuple(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5)
    {
        Item1 = item1;
        Item2 = item2;
        Item3 = item3;
        Item4 = item4;
        Item5 = item5;
    }

    public void Deconstruct(out T1 item1, out T2 item2, out T3 item3, out T4 item4, out T5 item5)
    {
        item1 = Item1;
        item2 = Item2;
        item3 = Item3;
        item4 = Item4;
        item5 = Item5;
    }

    public bool Equals(Tuple<T1, T2, T3, T4, T5> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2) && Item3.Equals(other.Item3) &&
        Item4.Equals(other.Item4) && Item5.Equals(other.Item5);
}

[Immutable]
public class Tuple<T1, T2, T3, T4, T5, T6>
{
    public readonly T1 Item1;
    public readonly T2 Item2;
    public readonly T3 Item3;
    public readonly T4 Item4;
    public readonly T5 Item5;
    public readonly T6 Item6;

    public Tuple(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6)
    {
        Item1 = item1;
        Item2 = item2;
        Item3 = item3;
        Item4 = item4;
        Item5 = item5;
        Item6 = item6;
    }

    public void Deconstruct(out T1 item1, out T2 item2, out T3 item3, out T4 item4, out T5 item5, out T6 item6)
    {
        item1 = Item1;
        item2 = Item2;
        item3 = Item3;
        item4 = Item4;
        item5 = Item5;
        item6 = Item6;
    }

    public bool Equals(Tuple<T1, T2, T3, T4, T5, T6> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2) && Item3.Equals(other.Item3) &&
        Item4.Equals(other.Item4) && Item5.Equals(other.Item5) && Item6.Equals(other.Item6);
}

[Immutable]
public class Tuple<T1, T2, T3, T4, T5, T6, T7>
{
    public readonly T1 Item1;
    public readonly T2 Item2;
    public readonly T3 Item3;
    public readonly T4 Item4;
    public readonly T5 Item5;
    public readonly T6 Item6;
    public readonly T7 Item7;

    public Tuple(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6, T7 item7)
    {
        Item1 = item1;
        Item2 = item2;
        Item3 = item3;
        Item4 = item4;
        Item5 = item5;
        Item6 = item6;
        Item7 = item7;
    }

    public void Deconstruct(
        out T1 item1, out T2 item2, out T3 item3, out T4 item4, out T5 item5, out T6 item6, out T7 item7)
    {
        item1 = Item1;
        item2 = Item2;
        item3 = Item3;
        item4 = Item4;
        item5 = Item5;
        item6 = Item6;
        item7 = Item7;
    }

    public bool Equals(Tuple<T1, T2, T3, T4, T5, T6, T7> other) =>
        Item1.Equals(other.Item1) && Item2.Equals(other.Item2) && Item3.Equals(other.Item3) &&
        Item4.Equals(other.Item4) && Item5.Equals(other.Item5) && Item6.Equals(other.Item6) &&
        Item7.Equals(other.Item7);
}
