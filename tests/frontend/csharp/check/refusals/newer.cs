// Each line that ends in a code uses one of C#'s newer features in a way that is invalid, or that a GPU cannot follow.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Cudafy;

public struct Unclear(int size) { public void Log() { try { Console.WriteLine(size); } finally { } } } // E0302
public struct Changing(int size) { public int First = size++; public int Size => size; } // E0301
public class Base { protected int size; }
public class Derived(int size) : Base { public int Size => size; } // E0302
public class Further(int n) : Derived(n) { }
[InlineArray(2)] public struct Two { int element; }
[InlineArray(2)] public struct TwoArrays { int[] element; }
public struct Padded { public byte Low; public short High; }
public struct Money { public static Money operator +(Money? a, Money? b) => default; }
public struct Cell { public int Value; }

public static class Blocks
{
    extension(Cell cell)
    {
        public int Twice { get => 2 * cell.Value; set { } }
        public static Cell operator -(Cell a, Cell b) => a;
    }

    extension(ref Cell cell) { public void operator -=(Cell other) { } } // E0301
}

public class Kernels
{
    static Two Made() => default;

    [Cudafy]
    public static void Types(int[] a, int n)
    {
        var unclear = new Unclear(n);
        var changing = new Changing(n);
        var further = new Further(n);
        TwoArrays arrays; // E0302
        Span<int> dangling = Made(); // E0214
        a[0] = Made().Equals(Made()) ? 1 : 0; // E0301
        Made()[0] = 1; // E0214
        var cell = new Cell();
        cell.Twice = 4; // E0301
        cell -= cell;
        a[1] = cell.Thrice; // E0201
    }

    [Cudafy]
    public static void Optionals(int[] a, int? n, bool? flag)
    {
        a[0] = n; // E0210
        a[n] = 1; // E0213
        if (flag && true) return; // E0211
        Money? sum = new Money?() + new Money(); // E0301
        Console.WriteLine(n); // E0305
        n.Value = 1; // E0214
    }

    [Cudafy]
    public static void Bytes(int[] a, float f)
    {
        a[0] = (int)Unsafe.BitCast<float, long>(f); // E0301
        a[1] = Unsafe.BitCast<Padded, int>(default); // E0301
        a[2] = Unsafe.BitCast<(byte, byte, short), int>(default); // E0301
        a[3] = Unsafe.BitCast<byte, bool>(2) ? 1 : 0; // E0301
        a[4] = Unsafe.BitCast<long, Two>(0)[0]; // E0301
        Span<byte> bytes = stackalloc byte[8];
        a[5] = MemoryMarshal.Cast<byte, int>(bytes)[0]; // E0301
        a[6] = int.CreateChecked(true); // E0301
    }

    public class Holder { public int X; }

    [Cudafy]
    public static void ThroughNull(Holder[] holders)
    {
        holders[0]?.X = 1; // E0301
    }
}
