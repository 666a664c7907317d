// Each line that ends in a code is invalid C#, and all are reported in one run.
using System;
using Cudafy;

public struct Point { public int X, Y; public int Sum => X + Y; private int hidden; }
public struct Loop { public Loop Inner; } // E0206
public enum Mode { Off, On }

public class Kernels
{
    const int Self = Other + 1, Other = Self; // E0206
    int instanceField;

    static int Twice(int v) => v * 2;
    static T Sum<T>(T a, T b) => a + b; // E0211
    static void Both(int a, long b) { }
    static void Both(long a, int b) { }
    static void Set(out int v, bool really) { if (really) v = 1; } // E0220
    static int Sign(int v) { if (v > 0) return 1; } // E0221

    [Cudafy]
    public static void Conversions(GThread thread, float[] a, byte b, ulong big, int n)
    {
        a[0] = a[1] * 0.5; // E0210
        b = b + 1; // E0210
        b = n > 0 ? 1 : 0; // E0210
        b += 300; // E0210
        n += 0.5f; // E0210
        Mode mode = 1; // E0210
        while (n) // E0210
            n = n > 0; // E0210
        big = big + n; // E0211
        n = n << big; // E0211
        if (n & 1 == 0) return; // E0211
        n = int.MaxValue + 1; // E0216
        n = (byte)256; // E0216
        n = n / 0; // E0216
        big = 99999999999999999999; // E0216
        var nothing = null; // E0217
        a[0.5f] = 1; // E0213
        a[ref n] = 1; // E0213
        a[0, 1] = 1; // E0213
    }

    [Cudafy]
    public static void Names(GThread thread, int[] a, Point p)
    {
        int index = thread.threadidx.x; // E0201
        a[index] = twice(1); // E0201
        a[0] = a.length; // E0201
        thread.atomicAdd(ref a[0], 1); // E0201
        a[1] = later; // E0201
        int later = 1;
        int thread = 2; // E0203
        for (int k = 0; k < 2; k++) { int k = 1; } // E0203
        later = instanceField; // E0204
        later = Twice; // E0204
        later = p.hidden; // E0205
        later = Self;
        Loop loop;
    }

    [Cudafy]
    public static void Calls(GThread thread, int[] a, Point p)
    {
        Twice(1, 2); // E0212
        Twice(1L); // E0212
        Set(a[0], true); // E0212
        Math.Max(1, true); // E0212
        Array.Fill(new byte[2], 3); // E0212
        a[0] = Sum(1, 2);
        a[0] = a.Length(); // E0204
        a[0] = a[0] > 0 ? 1 : true; // E0210
        int unset;
        int Read() => unset;
        a[0] = Read(); // E0220
        Both(1, 1); // E0202
        Set(out a.Length, true); // E0214
        p.Sum = 1; // E0214
        foreach (int v in a) v++; // E0214
        a[0] + 1; // E0223
        int[] pair = new int[3] { 1, 2 }; // E0218
        Set(out a[0], Sign(1) > 0);
    }

    [Cudafy]
    public static void Flow(GThread thread, int[] a)
    {
        int maybe, half;
        Point p;
        if (a[0] > 0 && (maybe = 1) > 0) a[1] = maybe;
        a[2] = maybe; // E0220
        p.X = 1;
        a[3] = p.X + p.Y; // E0220
        for (int k = 0; k < a.Length; k++) half = k;
        a[4] = half; // E0220
        switch (a[0])
        {
            case 1: a[0] = 2; // E0222
            default: break;
        }
        switch (a[0]) { case 1: case 1: break; } // E0203
        if (a[0] > 0) goto nowhere; // E0222
        if (a[0] > 0) continue; // E0222
        return 1; // E0221
    }
}
