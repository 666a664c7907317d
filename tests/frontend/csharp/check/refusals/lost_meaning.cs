// Each line that ends in a code is valid C# whose meaning the device cannot keep.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cudafy;
using Line = System.Runtime.CompilerServices.CallerLineNumberAttribute;

public class Base
{
    public int Size() => 1;
    public static bool operator ==(Base a, Base b) => true;
    public static bool operator !=(Base a, Base b) => false;
}
public class Derived : Base { public new int Size() => 2; }
public struct Ticker { public int Count; public int Next => Count++; public bool Equals(Ticker other) => true; }
[StructLayout(LayoutKind.Auto)] public struct Loose { public byte A; public long B; }
[StructLayout((LayoutKind)2)] public struct Overlaid { [FieldOffset(0)] public int A; } // E0301

public class Kernels
{
    [ThreadStatic] static readonly int PerThread = 1; // E0301
    [MethodImpl(MethodImplOptions.Synchronized)] static int Locked() => 1; // E0301
    static async void Later() { } // E0301
    static int Where([Line, In] int line = 0) => line;
    static int Native(nint v) => 1;
    static int Native(long v) => 2;
    [OverloadResolutionPriority(1)] static int Huge(Int128 v) => 1; // E0201
    static int Huge(int v) => 2;
    static T Pass<T>(T v) => v; static int Pass(int v, int w) => v;
    static bool Unknown<T>(T a) where T : class => Pass(a) == a; // E0202
    static bool Interned<T>(T a, T b) where T : class => a == b; // E0301
    static bool InTuples<T>(T a, T b) where T : class => (a, 1) == (b, 1); // E0301
    static bool OfObject<T>(T a, T b) => a.Equals(b); // E0301
    static int Hidden<T>(T a) where T : Base => a.Size(); // E0202

    [Cudafy] public static async void Asynchronous(int[] a) { a[0] = 1; } // E0301

    [Cudafy]
    public static unsafe void Attributes(int[] a)
    {
        a[0] = PerThread;
        a[0] = Locked();
        Later();
        a[0] = Where(); // E0301
        a[0] = Native(a[0]); // E0302
        a[0] = Huge(1);
        a[0] = sizeof(Loose); // E0301
        a[0] = default(Overlaid).A;
    }

    [Cudafy]
    public static void References(bool[] b, Base one, Derived derived, Ticker t)
    {
        b[0] = derived == null; // E0301
        b[0] = Unknown(one) | Interned("a", "b") | InTuples(one, one) | OfObject(t, t) | Hidden(derived) > 0;
        b[0] = t is { Next: 0 } or { Next: 1 }; // E0301
        b[0] = t is { Next: _ }; // E0301
        switch (t) { case { Next: 0 }: break; } // E0301
    }

    [Cudafy]
    public static void Advice(GThread thread, float[] a, Ticker t)
    {
        a[0] = a[1..][0]; // E0301
        a[0] = a is [1, ..] ? 1 : 0; // E0301
        float[] longer = [.. a, 1]; // E0301
    }
}
