// Each line that ends in a code is valid C# that cannot keep its meaning on a GPU.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Cudafy;
using Cudafy.DynamicParallelism;

[StructLayout(LayoutKind.Explicit)] // E0302
public struct Union { [FieldOffset(0)] public int Bits; [FieldOffset(0)] public float Real; }
public interface IShape { }
public class Shape { public virtual int Sides() { return 0; } }

public class Kernels
{
    static int size = 10;
    static readonly int Early = Late + 1; // E0303
    static readonly int Late = 2;
    static readonly long Total = 1;
    static readonly float[] Weights = new float[4];
    static readonly int[] Edited = { 1, 2, 3 }, Table = { 4, 5 };
    [Cudafy] static float[] Constants = new float[4];

    static Kernels() { Total = 5; }
    static void Host() { Edited[0] = 9; size = 11; }

    static int Line([System.Runtime.CompilerServices.CallerLineNumber] int line = 0) => line;
    static int Kind(int v) => 1;
    static int Kind<T>(T v) => 2;
    static int KindOf<T>(T v) => Kind(v); // E0202

    [Cudafy]
    public static void Statics(int[] a, float[] f)
    {
        a[0] = size; // E0303
        a[1] = Early;
        a[2] = (int)Total; // E0303
        f[0] = Weights[0]; // E0303
        a[3] = Edited[0]; // E0303
        Table[0] = 1; // E0303
        Constants[0] = 1; // E0303
    }

    [Cudafy]
    public static void Features(GThread thread, int[] a, int n, Shape shape)
    {
        var list = new List<int>(); // E0201
        list.Add(1);
        System.IO.File.Delete("x"); // E0201
        var random = new Random(); // E0301
        decimal price = 1; // E0302
        object boxed = n; // E0302
        IShape any; // E0302
        Union union;
        int[] scratch = new int[n]; // E0215
        int count = 4;
        for (; n > 0; n--) { int[] grown = new int[count]; count++; } // E0215
        var cache = thread.AllocateShared<int>("cache", n); // E0215
        a[0] = a.Select(v => v * v).Sum(); // E0201
        a[1] = shape.Sides(); // E0301
        a[2] = KindOf(n);
        a[3] = Line(); // E0301
        unsafe { a[4] = sizeof((byte, long, byte)); } // E0301
        Array.Sort(new Shape[2]); // E0201
        thread.SynchronizeDevice(); // E0301
        Console.WriteLine("{0:N2}", n); // E0305
        Console.WriteLine("{1}", n); // E0305
        try { a[0] = 1; } finally { } // E0301
    }

    [Cudafy] public void NotStatic(int[] a) { } // E0304
    [Cudafy(eCudafyType.Global)] public static int Returns() { return 1; } // E0304
    [Cudafy] public static void TakesReference(ref int a) { } // E0304
}
