#define LOUD
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cudafy;
using Rank = System.Runtime.CompilerServices.OverloadResolutionPriorityAttribute;

public struct Ranked
{
    public int Made;
    [Rank(1)] public Ranked(long v) { Made = 1; }
    public Ranked(int v) { Made = 2; }
    [OverloadResolutionPriority(1)] public int this[long i] => 1;
    public int this[int i] => 2;
    [OverloadResolutionPriority(1)] public static int operator +(Ranked a, double b) => 1;
    public static int operator +(Ranked a, int b) => 2;
}

public static class RankedExtensions
{
    [OverloadResolutionPriority(2)] public static int Pick(this Ranked r, double v) => 1;
    public static int Pick(this Ranked r, int v) => 2;
}

public struct Needy { public required int A; }

public static partial class AttributeKernels
{
    const int High = 1;
    [OverloadResolutionPriority(High + 1)] static int Raised(long v) => 1;
    static int Raised(int v) => 2;
    static int Lowered(double v) => 1;
    [OverloadResolutionPriority(priority: -1)] static int Lowered(int v) => 2;
    [OverloadResolutionPriority(1)] static int Unfit(bool v) => 1;
    static int Unfit(int v) => 2;
    static int Kind<T>(T v) where T : class => 1;
    static int Kind(double v) => 2;

    [Cudafy]
    public static void Priorities(double[] o, int one)
    {
        var r = new Recorder(o);
        var ranked = new Ranked(one);
        r.Add(Raised(one)); r.Add(Lowered(one)); r.Add(Unfit(one)); r.Add(Kind(one));
        r.Add(ranked.Made); r.Add(ranked[one]); r.Add(ranked + one); r.Add(ranked.Pick(one));
    }

    const string Loud = "LOUD", LOUD = "QUIET";
    [Conditional(Loud)] static void Kept(int[] a) { a[0] += 1; }
    [Conditional(LOUD)] static void Dropped(int[] a) { a[0] += 10; }
    [Conditional("QUIET"), Conditional(nameof(LOUD))] static void Either(int[] a) { a[0] += 100; }
    [Conditional("QUIET")] static partial void Announced(int[] a);
    static partial void Announced(int[] a) { a[0] += 1000; }

    [Cudafy]
    public static void Conditionals(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] a = { 0 };
        [Conditional("QUIET")] static void Local(int[] b, int n) { b[0] += 10000; }
        Kept(a); Dropped(a); Either(a); Announced(a); Local(a, one++);
        r.Add(a[0]); r.Add(one);
    }

    static int Given(int a, [Optional, DefaultParameterValue(7)] int b) => a + b;
    static int Given(long a) => -1;
    static int Zero([Optional] int a, int b) => a + b;
    static int Line([CallerLineNumber] int line = 0) => line;
    private static partial int Scaled(int a, int by = 3);
    private static partial int Scaled(int a, int by) => a * by;

    [Cudafy]
    public static void Defaults(double[] o, int one)
    {
        var r = new Recorder(o);
        r.Add(Given(one)); r.Add(Zero(b: one)); r.Add(Line(5)); r.Add(Scaled(2));
        r.Add(new Needy { A = 5 }.A); r.Add(default(Needy).A);
    }
}
