using System.Runtime.InteropServices;
using Cudafy;
using Cudafy.Types;

public enum Colour : byte { Red = 1, Green = 2 }

public struct Point { public byte Tag; public double X; public short Y; }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
public struct Tight { public byte Tag; public int Value; }

public unsafe struct Buffer3 { public fixed int Items[3]; }

public struct Series { public int[] Values; public int Total; }

[Cudafy]
public class Node { public int Value; public Node Next; }

public class Arguments
{
    [Cudafy] public static int[] Table = new int[3];
    [Cudafy] public static float[,] Late;
    [Cudafy] public static int Offset = 5;

    [Cudafy]
    public static void Copy(GThread t, int[] source, int[] target)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < target.Length) target[i] = source[i];
    }

    // One thread, so that an overlap has one right result.
    [Cudafy]
    public static void Chain(int[] source, int[] target)
    {
        for (int i = 0; i < target.Length; i++) target[i] = source[i] + 1;
    }

    [Cudafy]
    public static void Mixed(byte[] bytes, double[] reals, int[] seen)
    {
        reals[0] = 2.0;
        seen[0] = bytes[0];
    }

    [Cudafy]
    public static void Number(int[,] grid)
    {
        for (int y = 0; y < grid.GetLength(0); y++)
            for (int x = 0; x < grid.GetLength(1); x++) grid[y, x] += 10 * y + x;
    }

    [Cudafy]
    public static void IsNull(int[] a, int[] answer) { answer[0] = a == null ? -1 : a.Length; }

    [Cudafy]
    public static void Scalars(double[] o, bool flag, sbyte small, ulong big, float real, char letter, Colour colour)
    {
        o[0] = flag ? 1 : 0; o[1] = small; o[2] = big; o[3] = real; o[4] = letter; o[5] = (int)colour;
    }

    [Cudafy]
    public static void Spell(string text, char[] letters)
    {
        for (int i = 0; i < text.Length; i++) letters[i] = text[i];
    }

    [Cudafy]
    public static void Spread(byte before, Point point, Tight tight, Point[] points, Tight[] tights)
    {
        for (int i = 0; i < points.Length; i++) { points[i] = point; points[i].Y += (short)(i + before); }
        for (int i = 0; i < tights.Length; i++) tights[i].Value += tight.Value;
    }

    [Cudafy]
    public static unsafe void Rotate(Buffer3 given, Buffer3[] results)
    {
        for (int i = 0; i < 3; i++) results[0].Items[i] = given.Items[(i + 1) % 3];
    }

    [Cudafy]
    public static void Conjugate(ComplexF factor, ComplexF[] values)
    {
        values[0] = ComplexF.Conj(ComplexF.Multiply(factor, values[0]));
    }

    [Cudafy]
    public static void Totals(GThread t, Series[] all)
    {
        int i = t.threadIdx.x;
        if (all[i].Values == null) { all[i].Total = -1; return; }
        for (int k = 0; k < all[i].Values.Length; k++) all[i].Total += all[i].Values[k];
    }

    [Cudafy]
    public static void Double(Series series)
    {
        for (int k = 0; k < series.Values.Length; k++) series.Values[k] *= 2;
    }

    [Cudafy]
    public static void BumpRows(GThread t, int[][] rows)
    {
        int[] row = rows[t.blockIdx.x];
        for (int k = 0; k < row.Length; k++) row[k] += t.blockIdx.x;
    }

    [Cudafy]
    public static void SwapRows(int[][] rows)
    {
        int[] first = rows[0];
        rows[0] = rows[1];
        rows[1] = first;
    }

    [Cudafy]
    public static void CountAlong(Node head, int steps)
    {
        for (int i = 0; i < steps && head != null; i++) { head.Value += i; head = head.Next; }
    }

    [Cudafy]
    public static void SkipSecond(Node[] lists) { lists[0].Next = lists[0].Next.Next; }

    [Cudafy]
    public static void ReadTable(GThread t, int[] o) { o[t.threadIdx.x] = Table[t.threadIdx.x] + Offset; }

    [Cudafy]
    public static void ReadLate(float[] o) { o[0] = Late[Late.GetLength(0) - 1, Late.GetLength(1) - 1]; }

    [Cudafy]
    public static void Halve(float[] values) { values[0] *= 0.5f; }
}
