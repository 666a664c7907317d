// Valid C# that lies just inside the rules which refusals/rules.cs breaks.
using System;
using Cudafy;

public interface IFaced { int Area(); }
public interface ISolid : IFaced { }
public struct Cube : ISolid { public int Area() => 6; }
public readonly struct Frozen { public readonly int A; public int B { get; init; } static int count; }
public ref struct Window { public Span<int> Items; }
public unsafe struct Raw { public int* P; public int First => *P; }
public struct Padded { public int this[int i, int j = 2] { get => i + j; set { } } }
public class Guarded
{
    protected class Inner { public int V = 3; }
    public int Level { get; protected set; }
    public int Shared { get; internal set; }
}
public class Heir : Guarded { public int Raise() { int Next() => Level + new Guarded.Inner().V; return Level = Next(); } }
public struct Scratch
{
    public int Sum { get { int[] t = new int[1]; Bump(ref t[0]); return t[0]; } }
    static void Bump(ref int v) { v++; }
}
public class Numbered
{
    public static bool operator ==(Numbered a, int b) => true;
    public static bool operator !=(Numbered a, int b) => false;
}
public enum Switch : byte { Off, On }

public static class NearlyInvalidKernels
{
    static int AreaOf<T>(T shape) where T : struct, IFaced => shape.Area();
    static int Order<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b);
    static T Fresh<T>() where T : ISolid, new() => new T();
    static T Either<T>(T a, T b) => a ?? b;
    static Span<int> Tail(Span<int> s) { Span<int> scratch = stackalloc int[1]; return s.Slice(1); }
    static int Rest(int a = 1, Frozen f = new Frozen(), string s = null, params int[] more) => a + more.Length;

    [Cudafy]
    public static void ValidPatterns(double[] o, int one)
    {
        var r = new Recorder(o);
        r.Add(one switch { 5 => 1, > 0 when one > 3 => 2, > 0 => 3, 0 => 4, _ => 5 });
        r.Add((float)one switch { < 0 => 1, >= 0 => 2, _ => 3 });
        r.Add((double)one switch { > 1 and < 1.0000001 => 1, <= 1 => 2, > 1 => 3, double.NaN => 4 });
        r.Add((Switch)one switch { Switch.Off => 1, Switch.On => 2, _ => 3 });
        r.Add((one, one) switch { (0, _) => 1, (_, 0) => 2, (1, 1) => 3, _ => 4 });
        r.Add("ab" switch { "a" => 1, null => 2, { Length: 1 } => 3, not "c" => 4, _ => 5 });
        r.Add(one is >= 1 and <= 1); r.Add(one is not (< 0 or > 5) and var inside ? inside : 0);
        switch (one > 0) { case true: r.Add(1); break; case false: r.Add(2); break; default: r.Add(3); break; }
        r.Add(new Scratch() switch { { Sum: 0 } => 1, { Sum: 1 } => 2, _ => 3 });
        r.Add(new Numbered() == new Numbered()); r.Add(Either(one, 2));
        int[] some = { 4 };
        if (some is not { Length: var length }) return;
        r.Add(length);
    }

    [Cudafy]
    public static void ValidDeclarations(double[] o, int one)
    {
        var r = new Recorder(o);
        const int Two = 2;
        static int Doubled(int one, int by = Two) { int Inner() => one * by; return Inner() + Two + nameof(o).Length; }
        r.Add(Doubled(one)); r.Add(AreaOf(new Cube())); r.Add(Order(one, 2)); r.Add(Fresh<Cube>().Area()); r.Add(Rest());
        r.Add(new Frozen { B = 3 }.B); r.Add(Tail(new Window { Items = new[] { 1, 2 } }.Items)[0]);
        r.Add(sizeof(long) + sizeof(Switch));
        var padded = new Padded();
        padded[1] = 0; r.Add(padded[1]);
        Raw raw = default;
        int x = 8;
        unsafe { int Read(int* p) => *p; raw.P = &x; r.Add(Read(raw.P)); r.Add(sizeof(Frozen)); }
        r.Add(raw.First); r.Add(new Heir { Shared = 1 }.Raise()); r.Add((one, one).Item2 + (Item1: 1, b: 2).b);
        r.Add(Math.Floor(one / 2f)); r.Add(Math.Max(1u, one)); r.Add(Math.Abs((uint)one)); r.Add(Math.Round(2.5, one));
        r.Add(Math.Sign((byte)one)); r.Add(Math.Min(1UL, 2)); r.Add(Math.Clamp(one, 0L, 2));
    }
}
