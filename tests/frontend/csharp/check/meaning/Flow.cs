using System;
using System.Diagnostics;
using Cudafy;
using static System.Math;
using Real = System.Single;

namespace Outer.Inner
{
    public enum Mode { Off, On }
    public class Base { protected const int Inherited = 11; public static int Pick(int v) => 1; public static int Shown(long v) => 3; static int Shown(int v) => 4; }

    public partial class FlowKernels : Base
    {
        const int Shadowed = 5;
        const Mode Mode = Mode.On;
        static int Pick(double v) => 2;
        static int Sum(params int[] values) { int sum = 0; foreach (int v in values) sum += v; return sum; }
        static int Digits(int a, int b = Shadowed, int c = 9) => a * 100 + b * 10 + c;
        [Conditional("NEVER")] static void Dropped(int value) { }
        static bool TryRead(int value, out int twice) { twice = value * 2; return value > 0; }
        static (int low, long high) Bounds(int v) => (v, v + 1);

        [Cudafy]
        public static void Names(double[] o, int one)
        {
            var r = new Recorder(o);
            Real half = 0.5f;
            r.Add(Pick(one)); r.Add(Shown(one)); r.Add(Inherited + FromOtherPart); r.Add(Max(half, 0.25f));
            r.Add(Mode == Mode.On); r.Add(global::Outer.Inner.FlowKernels.Shadowed);
            r.Add(Sum()); r.Add(Sum(one, 2, 3)); r.Add(Sum(new[] { 4, one }));
            Dropped(one++);
            r.Add(one); r.Add(Digits(c: one++, a: one++)); r.Add(one);
        }

        [Cudafy]
        public static void Tuples(double[] o, int one)
        {
            var r = new Recorder(o);
            int[] a = { 1, 2, 0 };
            int i = 0;
            (i, a[i]) = (2, 7);
            r.Add(a[0] * 10 + a[2]);
            (a[0], a[a[0] - 6]) = (8, 9);
            r.Add(a[1] * 10 + a[2]);
            (i, a[0]) = (a[0], i++);
            r.Add(i * 10 + a[0]);
            (double x, (float y, _)) = (one, Bounds(3));
            r.Add(x + y);
            (long, double) wide = Bounds(one);
            (byte b, int[] none) narrow = (200, null);
            r.Add(wide.Item2); r.Add(narrow.b); r.Add((one, 2L) == Bounds(one)); r.Add((i++, 0) != (i++, i++)); r.Add(i);
            var t = (p: 1, q: 2);
            (t.q, t.p) = t;
            r.Add(t.p * 10 + t.q);
            (i, a[1]) = t;
            r.Add(i * 10 + a[1]);
            t = (t.q, t.p);
            r.Add(t.p * 10 + t.q);
            foreach (var (low, high) in new[] { Bounds(1), Bounds(5) }) r.Add(low * high);
        }

        [Cudafy]
        public static void Patterns(double[] o, int one)
        {
            var r = new Recorder(o);
            for (int k = -1; k < 4; k++)
            {
                switch (k * one)
                {
                    default: r.Add(0); break;
                    case < 0: r.Add(1); continue;
                    case int n when n % 2 == 1:
                        if (n == 3) break;
                        r.Add(n + 10);
                        break;
                }
                r.Add((k, k > 1) switch { (0, _) => 20, (var v, true) => v, _ => -1 });
            }
            int m = one;
            r.Add(m switch { 1 when ++m > 5 => 1, 1 => 2, _ => 3 });
            r.Add((float.NaN * one) is float.NaN); r.Add(Bounds(one) is { low: 1, high: > 1 and < 3 }); r.Add(m is not (1 or 3));
            switch (one == 1) { case true: r.Add(7); break; case false: r.Add(8); break; }
            r.Add(one > 0 ? 4 : throw new InvalidOperationException("never"));
            while (TryRead(m--, out int twice)) r.Add(twice);
            r.Add(TryRead(one, out _));
        }

        [Cudafy]
        public static void Closures(double[] o, int one)
        {
            var r = new Recorder(o);
            int calls = 0, late;
            int[] first = { 1, 2, 3 }, second = { 7, 8, 9 };
            int Factorial(int n) { calls++; return n < 2 ? one : n * Factorial(n - 1); }
            void SetLate() { late = calls + Factorial(2); }
            T Same<T>(T value) { r.Add(calls); return value; }
            r.Add(calls + Factorial(4) + calls);
            SetLate();
            r.Add(late); r.Add(Same(2.5f));
            foreach (int v in first) { first = second; r.Add(v); }
            int rows = 2;
            r.Add(new long[rows * second.Length].Length);
            int[,] grid = { { 1, 2 }, { 3, 4 } };
            foreach (byte v in grid) r.Add(v + grid.GetUpperBound(one));
            foreach (char c in "é\U0001F600") r.Add(c);
        }
    }

    public partial class FlowKernels { const int FromOtherPart = Shadowed * 100; }
}
