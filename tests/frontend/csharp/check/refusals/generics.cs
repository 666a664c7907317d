// Valid C# whose meaning would change if each instantiation were bound by itself.
using System;
using System.Numerics;
using Cudafy;

public interface IPick { int Pick(long v); int Pad(int v = 5); }
public struct Picker : IPick
{
    public int Pick(long v) => 1;
    public int Pick(int v) => 2;
    public int Pad(int v = 9) => v;
    public bool Equals(Picker other) => false;
}

public struct Box<T>
{
    int Kind(T v) => 1;
    int Kind(int v) => 2;
    public int KindOf(T v) => Kind(v); // E0202
}

public class Kernels
{
    static readonly int[] Table = { 1, 2 };
    static readonly int Changed = Change(Table);
    static int Change(int[] table) => table[0] = 5;

    static int Picked<T>(T item) where T : IPick => item.Pick(1); // E0202
    static int Padded<T>(T item) where T : IPick => item.Pad(); // E0202
    static bool Wraps<T>(T x) where T : INumber<T> => Itself(x) + Itself(x) < x; // E0301
    static T Itself<T>(T x) => x; static float Itself(float x, float y) => x;

    [Cudafy]
    public static void Kernel(int[] a, Picker[] pickers, byte b)
    {
        a[0] = Picked(pickers[0]) + Padded(pickers[0]) + new Box<int>().KindOf(1) + (Wraps(b) ? 1 : 0);
        a[1] = Array.IndexOf(pickers, pickers[0]); // E0301
        a[2] = Changed; // E0303
    }
}
