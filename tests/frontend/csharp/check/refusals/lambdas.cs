// Each line that ends in a code has a delegate that cannot be resolved at translation time, or that C# rejects.
using System;
using Cudafy;

public struct Holder { public Func<int, int> Kept; } // E0302
public struct Scale { public int By; public int Of(int x) => x * By; public int Twice() => Kernels.Apply(x => x * By); } // E0204

public class Kernels
{
    public static Func<int, int> Changing = x => x;
    static Func<int, int> Growing = x => x;
    static void Host() { Growing += x => 2; }
    public static int Apply(Func<int, int> f) => f(1);
    static Func<int, int> Adder(int n) => x => x + n; // E0302
    static int Deeper(Func<int, int> f, int n) => n == 0 ? f(0) : Deeper(x => f(x) + 1, n - 1); // E0206
    static int Replaced(Func<int, int> f) { f = x => 2; return f(1); } // E0301
    static int Captures(ref int n) => Apply(x => x + n); // E0205
    [CudafyDummy] static int Native(Func<int, int> f) => 0;

    [Cudafy]
    public static void Escaping(int[] a, int n, Scale scale)
    {
        Func<int, int> f = x => x, g = x => -x;
        f = g; // E0301
        f += g; // E0301
        Func<int, int> late; // E0301
        Func<int, int> none = null; // E0210
        Func<int, int> chosen = n > 0 ? f : g; // E0301
        a[0] = Apply(n switch { 0 => f, _ => g }); // E0302
        var table = new[] { f, g }; // E0302
        var holder = new Holder { Kept = f };
        a[1] = Adder(n)(1);
        a[2] = Deeper(f, n) + Replaced(f) + Captures(ref n) + scale.Twice();
        a[3] = Apply(Changing); // E0303
        a[3] = Growing(1); // E0303
        a[4] = Apply(scale.Of); // E0301
        a[5] = Native(f); // E0301
        a[6] = f == g ? 1 : 0; // E0211
        Action print = Console.WriteLine; // E0210
    }

    [Cudafy]
    public static void Invalid(int[] a, int n)
    {
        var unknown = x => x; // E0217
        a[0] = Apply(x => x / 2.0); // E0212
        a[1] = Apply((x, y) => x); // E0212
        a[2] = Apply(static x => x + n); // E0205
        a[3] = Apply(x => missing); // E0201
        a[4] = Apply(x => { if (x > 0) return 1; }); // E0221
        a[5] = Apply(async x => x); // E0301
    }

    [Cudafy] public static void FromHost(int[] a, Func<int, int> f) { a[0] = f(1); } // E0302
}
