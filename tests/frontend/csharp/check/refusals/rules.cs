// Each line that ends in a code breaks a rule of C# about declarations, patterns, constraints or unsafe code.
using System;
using Cudafy;

public interface IArea { int Area(); }
public struct Plain { public int V; }
public struct Needy { public required int V; }
public struct Box<T> where T : class { public T Item; }
public struct Peek<T> { public int Get(T item) => item.V; } // E0201
public abstract class Shape { public int V; }
public sealed class Leaf { }
public class Twig : Leaf { } // E0207
public readonly struct Open { public int V; } // E0207
public readonly struct Settable { public int V { get; set; } } // E0207
public struct Twice { public int V; public int V() => 1; } // E0203
public struct OnlyLess { public static bool operator <(OnlyLess a, OnlyLess b) => true; } // E0207
public struct Preset { public int V = 1; } // E0207
public struct Spanning { public Span<int> Items; } // E0207
public struct Virtual { public virtual int F() => 1; } // E0207
public struct Hollow : IArea { } // E0207
public struct Derived : Plain { } // E0207
public struct Own { public int Own; } // E0207
public struct Shy { static Shy operator -(Shy a) => a; } // E0207
public struct Buffer { public fixed int V[2]; } // E0208
public struct Blind { public int V { set; } } // E0207
public struct Managed { public int[] A; }
public struct Inside { int v; public int F() { int G() => v; return G(); } } // E0204
public class Hiding { class Inner { } public int Set { get; protected set; } public int Get { private get; set; } }
public class Endless { public Endless() : this() { } } // E0206
public struct Adder<T> where T : IComparable<T> { public T Add(T a, T b) => a + b; } // E0211

public class Kernels
{
    const int Same = 1;
    const int Same = 2; // E0203
    static readonly int Late = 1;

    static int OfClass<T>(T v) where T : class => 1;
    static int OfStruct<T>(T v) where T : struct => 1;
    static int OfArea<T>(T v) where T : IArea => 1;
    static int Field<T>(T v) where T : struct => v.V; // E0201
    static bool Equal<T>(T a, T b) => a == b; // E0211
    static Span<int> Escapes() { Span<int> s = stackalloc int[2]; var t = s.Slice(1); return t; } // E0221
    static int OptionalFirst(int a = 1, int b) => b; // E0207
    static int ParamsFirst(params int[] a, int b) => b; // E0207
    static int OptionalReference(ref int a = 1) => a; // E0207
    static int LateDefault(int a = Late) => a; // E0215
    static int Extension(this int a) => a; // E0207
    static int Follow(int* p) => 1; // E0208

    [Cudafy]
    public static void Declarations(int[] a)
    {
        var needy = new Needy(); // E0218
        var shape = new Shape(); // E0204
        Box<int> box = default; // E0212
        Twig twig = null;
        Open open = default;
        Settable settable = default;
        Twice twice = default;
        OnlyLess less = default;
        Preset preset = default;
        Spanning spanning = default;
        var spans = new Span<int>[1]; // E0302
        a[0] = Same;
        a[0] = Escapes()[0] + LateDefault();
        a[0] = OptionalFirst(1, 2);
        a[0] = ParamsFirst(a, 2);
        a[0] = OptionalReference(ref a[0]);
        a[0] = Extension(1);
        unsafe { a[0] = Follow(null); }
    }

    public private static int Both() => 1; // E0207
    static int NotAnArray(params int v) => v; // E0207
    static int Captures(ref int v) { int G() => v; return G(); } // E0205
    static T Make<T>() => new T(); // E0212
    [System.Diagnostics.Conditional("X")] static int Maybe() => 1; // E0207
    static int OfUnmanaged<T>(T v) where T : unmanaged => 1;
    [Obsolete("use another", true)] static int Withdrawn() => 1;

    [Cudafy]
    public static void Members(int[] a, Hiding h)
    {
        Virtual v; Hollow hollow; Derived derived; Own own; Shy shy; Blind blind; Buffer buffer;
        Hiding.Inner inner; // E0205
        h.Set = 1; // E0214
        a[0] = h.Get; // E0205
        a[0] = new Inside().F() + new Adder<int>().Add(1, 2) + Captures(ref a[0]);
        new Endless(); Make<int>(); Maybe();
        a[0] = Both();
        a[0] = NotAnArray(1);
        a[0] = OfUnmanaged(new Managed()); // E0212
        a[0] = Withdrawn(); // E0205
        var pair = (p: 1, p: 2); // E0203
        const var one = 1; // E0217
        a[0] = a[0] is _ ? 1 : 0; // E0224
    }

    [Cudafy]
    public static void Constraints(int[] a)
    {
        a[0] = OfClass(1); // E0212
        a[0] = OfStruct(a); // E0212
        a[0] = OfArea(new Plain()); // E0212
        a[0] = Field(new Plain()) + new Peek<Plain>().Get(default) + (Equal(1, 2) ? 1 : 0);
    }

    [Cudafy]
    public static void Patterns(int[] a, bool b, byte small, float f, string s)
    {
        switch (a[0]) { case > 0: break; case 5: break; } // E0224
        switch (s) { case "a": break; case "a": break; } // E0224
        switch (f) { case 0f: break; case -0f: break; } // E0224
        a[0] = a[0] switch { var any => 1, 2 => 3 }; // E0224
        a[0] = b switch { true => 1, false => 2, _ => 3 }; // E0224
        a[0] = small switch { < 128 => 1, >= 128 => 2, _ => 3 }; // E0224
        a[0] = (b, f) switch { (_, _) => 1, (true, 0) => 2 }; // E0224
        a[0] = s switch { null => 1, { } => 2, "a" => 3 }; // E0224
        b = a[0] is > 5 and < 2; // E0224
        b = small is > 255; // E0224
        b = a is { Length: 1 and 2 }; // E0224
        b = f is < float.NaN; // E0224
        b = a[0] is 1 or int x; // E0224
        a[0] = s switch { not { Length: var n } => 1, _ => 2 }; // E0224
    }

    [Cudafy]
    public static void Scopes(int[] a)
    {
        int* p = stackalloc int[2]; // E0208
        fixed (int* q = a) { } // E0208
        a[0] = sizeof(Plain); // E0208
        a[0] = *&a[0]; // E0208
        int Sees() => 1;
        static int Reads() => a[0]; // E0205
        static int Calls() => Sees(); // E0205
        a[0] = Reads() + Calls();
    }

    [Cudafy]
    public static void Decimals(double[] d, int n, ulong u)
    {
        d[0] = Math.Floor(n); // E0202
        d[0] = Math.Round(n, 2); // E0202
        d[0] = Math.Abs(u); // E0202
        d[0] = Math.Min(u, n); // E0202
    }
}
