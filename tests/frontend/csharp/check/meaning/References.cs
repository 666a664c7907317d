using System;
using Cudafy;

// Its operator says that any handle with no id equals anything, even null.
public class Handle
{
    public int Id;
    public static bool operator ==(Handle a, Handle b) => a.Id == 0;
    public static bool operator !=(Handle a, Handle b) => a.Id != 0;
    public void Deconstruct(out int id, out int twice) { id = Id; twice = 2 * Id; }
}

public class Spot
{
    public int X;
    public static bool operator ==(Spot a, Spot b) => a is null ? b is null : b is not null && a.X == b.X;
    public static bool operator !=(Spot a, Spot b) => !(a == b);
}

public struct Slot
{
    Handle handle;
    public int Stores;
    public Handle Handle { get => handle; set { handle = value; Stores++; } }
}

public struct Holder<T> where T : class
{
    public T Item;
    public Handle Plain;
    public bool Holds(T other) => Item == other;
    public bool SameAs(Holder<T> other) => this.Item == other.Item;
    public bool PlainEquals(Handle other) => Plain == other;
}

public struct Ticker { public int Count; public int Next => Count++; public int Twice => 2 * Count; }

public static class ReferenceKernels
{
    [Cudafy]
    public static void NullPatterns(double[] o, int one)
    {
        var r = new Recorder(o);
        Handle h = new Handle(), none = null;
        r.Add(h is null); r.Add(h is not null); r.Add(h switch { null => 1, _ => 2 }); r.Add(h == null);
        r.Add(h is { }); r.Add(h is Handle); r.Add(h is { Id: 0 }); r.Add(h is (0, 0)); r.Add((h, one) is (null, 1));
        r.Add(none is { }); r.Add(none is (_, _)); r.Add(none is Handle named); r.Add(none is var any);
        switch (h) { case null: r.Add(1); break; default: r.Add(2); break; }
        r.Add((object)h == null); r.Add(null != (object)h); r.Add(ReferenceEquals(h, null)); r.Add(object.ReferenceEquals(h, h));
        Spot p = new Spot(), q = new Spot();
        r.Add(p == q); q.X = one; r.Add(p == q); r.Add(p != null);
    }

    [Cudafy]
    public static void Coalescing(double[] o, int one)
    {
        var r = new Recorder(o);
        Handle zero = new Handle(), four = new Handle { Id = 4 }, none = null;
        r.Add((zero ?? four).Id); r.Add((none ?? four).Id);
        zero ??= four; r.Add(zero.Id); r.Add((none ??= four).Id); r.Add(none.Id);
        var slot = new Slot();
        slot.Handle ??= zero; slot.Handle ??= four; r.Add(slot.Stores); r.Add((slot.Handle ??= four).Id);
        var handles = new Handle[2];
        handles[one++] ??= four; r.Add(one); r.Add(handles[1].Id);
        int[] numbers = null;
        numbers ??= new[] { 7 }; r.Add(numbers[0]);
    }

    static bool Same<T>(T a, T b) where T : class => a == b;
    static bool ByConstraint<T>(T a, T b) where T : Handle => a == b;
    static bool ByOther<T, U>(T a, U b) where T : U where U : class => (U)a == b || a == null;
    static bool IsNull<T>(T a) => a == null;
    static bool IsNotNull<T>(T a) => a is not null;
    static bool Beside<T>(T a, Handle b, Handle c) => b == c;
    static int Find<T>(T[] items, T wanted) where T : class
    {
        int found = 0;
        foreach (var item in items) { var same = item; if (same == wanted) found++; }
        bool Differs(int k) => items[k] != wanted;
        return found * 10 + (Differs(0) ? 1 : 0);
    }

    [Cudafy]
    public static void GenericEquality(double[] o, int one)
    {
        var r = new Recorder(o);
        Handle a = new Handle(), b = new Handle();
        r.Add(Same(a, b)); r.Add(Same(a, a)); r.Add(ByConstraint(a, b)); r.Add(Beside(a, a, b));
        r.Add(IsNull(a)); r.Add(IsNull(one)); r.Add(IsNotNull(a)); r.Add(IsNotNull(one)); r.Add(Find(new[] { a, b }, b));
        var holder = new Holder<Handle> { Item = a, Plain = a };
        r.Add(holder.Holds(b)); r.Add(holder.PlainEquals(b)); r.Add(holder.Item == b);
        r.Add(holder.SameAs(new Holder<Handle> { Item = b }));
        static bool Local<U>(U x, U y) where U : class => x == y;
        r.Add(Local(a, b)); r.Add(ByOther(a, b));
    }

    static int ByValue(Ticker t) => t is { Next: 0 } ? t.Count : -1;
    static int ByReference(ref Ticker t) => t is { Next: 0 } ? t.Count : -1;

    [Cudafy]
    public static void PatternGetters(double[] o, int one)
    {
        var r = new Recorder(o);
        Ticker local = default, other = default;
        r.Add(local is { Next: 0 }); r.Add(local.Count); r.Add(ByValue(other)); r.Add(ByReference(ref other));
        var tickers = new Ticker[1];
        r.Add(tickers[0] is { Next: 0 }); r.Add(tickers[0].Count);
        r.Add(local switch { { Next: 1 } => 1, _ => 2 }); r.Add(local.Count);
        r.Add(local switch { { Twice: 0 } => 1, { Twice: 4 } => 2, _ => 3 });
        foreach (var each in tickers) { r.Add(each is { Next: 0 }); r.Add(each.Count); }
        var pair = (other, 1);
        r.Add(pair is ({ Next: 0 }, _)); r.Add(pair.Item1.Count);
    }

    static unsafe bool IsNullPointer(int* p) => p == null;

    [Cudafy]
    public static unsafe void Pinning(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] empty = new int[0], some = { 1, 2 }, none = null;
        fixed (int* p = empty, q = some, n = none) { r.Add(p == null); r.Add(q == null); r.Add(n == null); }
        fixed (int* p = some.AsSpan(one + 1)) r.Add(IsNullPointer(p));
        fixed (int* p = empty) r.Add((long)p);
        fixed (int* p = some) r.Add(p[one]);
        r.Add(some.AsSpan(one..)[0]); r.Add(some.AsSpan(..^1).Length); r.Add(some.AsSpan(^1)[0]); r.Add("abc".AsSpan(1..)[0]);
    }
}
