// Two classes that share types, constant memory, a table and functions.
using System;
using Cudafy;

// How a point counts.
public enum Mode : byte { Plain, Doubled }

public struct Point
{
    // Across.
    public float X;
    public Mode Mode;
    public float Scaled() { return X * Shared.Gain[0]; }
    public int Whole() { int whole = (int)X; return whole + Shared.Steps[whole & 1]; }
}

public struct Offsets { public int First, Second; }

public static class Shared
{
    // The widest block.
    public const int Width = 4;
    public const int Twice = 2 * Width;
    public const float Limit = float.PositiveInfinity;
    public static readonly int[] Steps = { 10, 20 };

    // What every point is multiplied by.
    [Cudafy] public static float[] Gain = new float[1];
    [Cudafy] public static Offsets Shift;
    [Cudafy] public static int[,] Bound;
    [Cudafy] public static int Unread;

    public static int Even(int n) { return n == 0 ? 1 : Odd(n - 1); }
    public static int Odd(int n) { return n == 0 ? 0 : Even(n - 1); }
}

public static class A
{
    struct Own { public int Value; }
    [Cudafy] static int[] Table = new int[2];

    // Scales each point.
    [Cudafy]
    public static void Scale(GThread t, Point[] points)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < points.Length)
            points[i].X = points[i].Scaled() + Shared.Shift.First + Shared.Bound.GetLength(1);
    }

    [Cudafy]
    static void Rows(GThread t, int[][] rows, Own own) { rows[0][0] = own.Value + Table[1] + Shared.Even(Shared.Twice); }

    [Cudafy]
    public static void Clear(GThread t, float[] values)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < values.Length) values[i] = 0;
    }
}

public static class B
{
    struct Own { public double Value; }
    [Cudafy] static float[] Table = new float[3];

    [Cudafy]
    public static void Raise(GThread t, Point[] points)
    {
        Point point = points[t.threadIdx.x];
        if (point.X < Shared.Limit && point.Mode == Mode.Plain)
            points[t.threadIdx.x].X += Shared.Gain[0] + Shared.Shift.Second + Shared.Bound[0, 1] + Table[2];
    }

    [Cudafy]
    static void Count(int[][] rows, Point point, Own own) { rows[0][0] = point.Whole() + Shared.Odd((int)own.Value); }

    [Cudafy]
    public static void Fill(GThread t, float[] values)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < values.Length) values[i] = Shared.Width;
    }
}
