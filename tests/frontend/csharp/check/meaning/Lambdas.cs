using System;
using System.Linq;
using System.Numerics;
using Cudafy;

public delegate void Changer(ref int value, int by = 10);
public delegate bool Splitter<T>(T whole, out T half);

public class Visitor
{
    public int Total;
    public void Each(int count, Action<int> visit) { for (int i = 0; i < count; i++) { Total++; visit(i); } }
    public int Twice(int count) { Each(count, i => Total += i); return Total; }
}

public static class LambdaKernels
{
    static readonly Func<int, int> Cube = x => x * x * x;
    static readonly int[] Primes = { 2, 3, 5 };
    static readonly int Product = Fold(Primes, 1, (a, b) => a * b);

    static A Fold<T, A>(T[] items, A start, Func<A, T, A> step)
    {
        foreach (T item in items)
            start = step(start, item);
        return start;
    }

    static R Apply<T, R>(T value, Func<T, R> f) => f(value);
    static int Twice(Func<int, int> f, int x) => Apply(x, y => f(f(y)));
    static int Repeat(Func<int, int> f, int n, int x) => n == 0 ? x : Repeat(f, n - 1, f.Invoke(x));
    static int Add(int a, int b) => a + b;
    static int Add(int a, long b) => -1;
    static T Same<T>(T value) => value;
    static T Total<T>(T[] items) where T : INumber<T> => Fold(items, T.Zero, (sum, item) => sum + item);

    [Cudafy]
    public static void LambdaArguments(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] items = { one, 2, 3 };
        int k = 10 * one;
        r.Add(Fold(items, 0, (sum, x) => sum + x * k));
        r.Add(Fold(items, 0.5, (sum, x) => sum / x));
        r.Add(Fold(items, 0, Add));
        r.Add(Fold(items, 0f, (best, x) => MathF.Max(best, x)));
        r.Add(Fold(new[] { 4f, 9f }, 5f, MathF.Max));
        r.Add(Apply(2.25f * one, MathF.Sqrt));
        r.Add(Apply(one, Same));
        r.Add(Apply(one, x => (x, x / 2f)).Item2);
        r.Add(Apply(one, x => { if (x > 5) return 1; return 2.5; }));
        r.Add(Apply((byte)one, (int x) => x - 2));
        r.Add(Twice(x => x * k + 1, one));
        r.Add(Twice(x => Twice(y => x + y, x), one));
        r.Add(Repeat(x => x + k, 3, one));
        r.Add(Apply(3, Cube) + Cube(2) + Product);
        r.Add(Total(items) + Total(new[] { 0.25f }));
        r.Add(Fold(items, 0, static (_, _) => 7));
        r.Add(Apply(one, delegate (int x) { return x + k; }));
        r.Add(Apply(one, new Func<int, long>(x => x)));
        int Scaled(int x) => x * k;
        r.Add(Apply(one, Scaled));
    }

    static int Call(Func<int> f) => f();
    static int Nested(int n, Func<int, int> f) { Action<int> add = x => n += f(x); add(1); n *= 2; add(2); return n; }
    static int Deep(int n) => n == 0 ? 0 : Call(() => n += Deep(n - 1)) + n;
    static int Between(ref int x, Func<int> read) { int first = read(); x += 5; return first * 100 + read(); }
    static int Last(int first, Action act, int second) { act(); return first * 100 + second; }

    [Cudafy]
    public static void LambdaCaptures(double[] o, int one)
    {
        var r = new Recorder(o);
        int n = one;
        Func<int> read = () => n;
        Action bump = () => n++;
        var next = () => ++n;
        n = 5;
        r.Add(read());
        bump();
        r.Add(n + next() * 10 + n * 100);
        r.Add(Between(ref n, read));
        r.Add(Last(n, bump, n));
        r.Add(n);
        n += next();
        r.Add(n);

        var point = new Vector2(one, 2);
        var move = (float by) =>
        {
            // The struct itself moves, and not a copy.
            point.X += by;
            r.Add(point.X);
        };
        move(1);
        var again = move;
        again(2);
        r.Add(point.X);

        int[] first = { 1, 2 }, second = { 30, 40 }, current = first;
        Action swap = () => current = second;
        foreach (int x in current) { swap(); r.Add(x + current[0]); }
        for (int i = 0; i < 2; i++)
        {
            int doubled = 2 * i;
            Func<int, int> shifted = n => n + doubled + i;
            r.Add(shifted(10));
        }
        Action exchange = () => (n, one) = (one, n);
        exchange();
        r.Add(n * 100 + one);

        r.Add(Nested(3, x => x + n++)); r.Add(Deep(3));
        var counter = new Visitor();
        counter.Each(3, i => n += counter.Total);
        r.Add(n); r.Add(counter.Twice(4));
        unchecked { Func<int> wrapped = () => int.MaxValue + 1; r.Add(wrapped()); }
    }

    [Cudafy]
    public static void LambdasInLinq(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] whole = { 3, -one, 4, 1 };
        float[] real = { 16777216, one, 1, -2 };
        int calls = 0;
        r.Add(whole.Sum(x => x * x)); r.Add(whole.Sum(x => (long)x << 40)); r.Add(whole.Sum(x => (byte)x));
        r.Add(real.Sum(x => x)); r.Add(real.Sum(x => x / 2.0));
        r.Add(whole.Min(x => -x)); r.Add(whole.Max(x => (byte)x)); r.Add(whole.Max(x => MathF.Sqrt(x)));
        r.Add(whole.Min(x => { calls++; return MathF.Sqrt(x); })); r.Add(calls);
        r.Add(whole.Count(x => x > one)); r.Add(whole.Any(x => ++calls > 3)); r.Add(whole.All(x => x != 4));
        r.Add(whole.Aggregate((a, b) => 10 * a + b)); r.Add(real.Aggregate(0L, (a, x) => a + (long)x)); r.Add(calls);
    }

    static int Kind(Func<int> f) => 1;
    static int Kind(Func<long> f) => 2;
    static int Kind(Func<double> f) => 3;
    static int Kind(Action f) => 4;
    static int Kind(Func<int, int> f) => 5;
    static double Mixed<T>(T seed, Func<T> f) where T : INumber<T> => (T.One / (seed + seed)).Equals(T.Zero) ? 0 : 1;

    [Cudafy]
    public static void LambdaOverloads(double[] o, int one)
    {
        var r = new Recorder(o);
        r.Add(Kind(() => one)); r.Add(Kind(() => 1L)); r.Add(Kind(() => 1f)); r.Add(Kind(() => (short)1));
        r.Add(Kind(() => 1u)); r.Add(Kind(() => one++)); r.Add(Kind(() => { one++; })); r.Add(Kind(x => x));
        r.Add(Mixed(1, () => 2)); r.Add(Mixed(1, () => 2.0));
        Changer add = (ref int value, int by) => value += by;
        add(ref one); add(by: 100, value: ref one);
        r.Add(one);
        Splitter<int> split = (whole, out half) => (half = whole / 2) > 0;
        r.Add(split(one, out int part)); r.Add(part);
    }

    [Cudafy]
    public static void StatedResults(double[] o, int one)
    {
        var r = new Recorder(o);
        var widen = long (int v) => v;
        var pair = static (int, float) (int v) => (v, 2);
        r.Add(widen(one) << 40); r.Add(pair(one).Item2 / 4);
        r.Add(Kind(long () => one)); r.Add(Kind(double () => { return one; })); r.Add(Kind(void () => one++));
        r.Add(Kind(System.Int32 (x) => x)); r.Add(Mixed(1, double () => 2));
        r.Add(one switch { _ when Positive(one) => 7, _ => 8 });

        static bool Positive(int x) => x > 0;
    }

    [Cudafy]
    public static void SearchesWithLambdas(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] whole = { 3, 8, 5, 6, 1 };
        int calls = 0;
        r.Add(whole.Last(x => ++calls > 0 && x % 2 == 0)); r.Add(calls); r.Add(whole.First(x => x > 4 * one));
        r.Add(whole.FirstOrDefault(x => x > 9)); r.Add(whole.LastOrDefault(x => x > 5));
        r.Add(whole.Average(x => int.MaxValue - x)); r.Add(whole.Average(x => (long)x << 40));
        r.Add(whole.Average(x => x / 7f)); r.Add(whole.Average(x => x / 7.0)); r.Add(1 / whole.Average(x => -0.0) < 0);
        r.Add(Array.FindIndex(whole, x => x > 5)); r.Add(Array.FindLastIndex(whole, x => x > 5));
        r.Add(Array.Exists(whole, x => x == 4));
    }

    [Cudafy]
    public static void SortsWithLambdas(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] items = new int[60];
        // The hash covers the order of equal keys, and of the calls.
        int hash = 0;
        for (int size = 0; size <= 60; size += size < 4 ? 1 : 28)
        {
            for (int i = 0; i < 60; i++)
                items[i] = (i * 37 + one) % 61;
            items.AsSpan(0, size).Sort((a, b) => { hash = hash * 31 + a - 3 * b; return a % 5 < b % 5 ? -1 : 1; });
            foreach (int item in items)
                hash = hash * 31 + item;
            r.Add(hash);
        }
        Array.Sort(items, (a, b) => b.CompareTo(a));
        r.Add(items[0]); r.Add(items[59]);

        // McIlroy's adversary decides the keys as it is asked, so that the sort has to fall back on a heap.
        int[] keys = new int[60];
        int decided = 0, candidate = 0;
        for (int i = 0; i < 60; i++)
            (items[i], keys[i]) = (i, 99);
        Array.Sort(items, (a, b) =>
        {
            if (keys[a] == 99 && keys[b] == 99)
                keys[a == candidate ? a : b] = decided++;
            candidate = keys[a] == 99 ? a : keys[b] == 99 ? b : candidate;
            hash = hash * 31 + a - 3 * b;
            return keys[a] - keys[b];
        });
        r.Add(hash);
    }
}
