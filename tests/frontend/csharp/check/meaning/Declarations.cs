using System.Diagnostics.CodeAnalysis;
using Cudafy;

public partial struct Halves
{
    public required int A;
    [SetsRequiredMembers] public Halves(int a) { A = a; }
    public partial int Size { get; }
    public partial int this[int i] { get; set; }
}

public partial struct Halves
{
    static int Nine() => 9;
    public partial int Size => Nine() * A;
    public partial int this[int i] { get => A + i; set => A = value - i; }
}

public interface IStep { int Next(int x); }
public interface IMiddle : IStep { }
public interface IOuter : IMiddle { }
public interface IOf<T> { T Get(); }
public interface IOfInt : IOf<int> { }
public interface IBoth : IOuter, IOfInt { }
public struct Far : IOuter { public int Next(int x) => x + 2; }
public struct Hidden : IOuter { int IStep.Next(int x) => x + 3; }
public partial struct Joined { public int Next(int x) => x + 4; public int Get() => 40; }
public partial struct Joined : IBoth { }
public class Provider { public int Next(int x) => x + 5; }
public class Borrower : Provider, IMiddle { }

public struct Nested { public int A; }
public struct Nesting { public Nested Inner; public int B; }
public struct Listed { public int A; }
public struct Matched { public int A; }

public static class DeclarationKernels
{
    static void Deconstruct(this Nested s, out int a, out int b) { a = s.A; b = s.A + 1; }
    static void Deconstruct(this Nesting s, out Nested a, out int b) { a = s.Inner; b = s.B; }
    static void Deconstruct(this Listed s, out int a, out int b) { a = s.A; b = s.A + 2; }
    static void Deconstruct(this Matched s, out int a, out int b) { a = s.A; b = s.A + 3; }

    [Cudafy]
    public static void DeconstructingExtensions(double[] o, int one)
    {
        var r = new Recorder(o);
        var ((a, b), c) = new Nesting { Inner = new Nested { A = one }, B = 7 };
        r.Add(a); r.Add(b); r.Add(c);
        foreach (var (first, second) in new[] { new Listed { A = one } })
            r.Add(first * 10 + second);
        r.Add(new Matched { A = one } is (1, 4) ? 1 : 0);
    }

    [Cudafy]
    public static void PartialAndRequiredMembers(double[] o, int one)
    {
        var r = new Recorder(o);
        var halves = new Halves(one + 1);
        r.Add(halves.Size); r.Add(halves[5]);
        halves[1] = 8;
        r.Add(halves.A);
    }

    static int Step<T>(T step, int x) where T : IStep => step.Next(x);
    static int Get<T>(T source) where T : IOf<int> => source.Get();

    [Cudafy]
    public static void InheritedInterfaces(double[] o, int one)
    {
        var r = new Recorder(o);
        r.Add(Step(new Far(), one)); r.Add(Step(new Hidden(), one)); r.Add(Step(new Joined(), one));
        r.Add(Get(new Joined())); r.Add(Step(new Borrower(), one));
    }
}
