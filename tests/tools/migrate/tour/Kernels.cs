using System;
using System.Runtime.InteropServices;
using Cudafy;

namespace Tour
{
    public enum Mode : byte { Off, Double = 2 }

    [Cudafy]
    public struct Mixed
    {
        public bool Flag;
        public char Letter;
        public bool Other;
        public double Weight;
        public Mode Mode;
    }

    [Cudafy, StructLayout(LayoutKind.Sequential, Pack = 1)]
    public struct Packed
    {
        public byte Tag;
        public int Value;
    }

    public struct Bytes
    {
        public byte X, Y, Z;
    }

    [Cudafy]
    public struct Row
    {
        public byte Scale;
        public int[] Cells;
        public int Sum;
    }

    [Cudafy]
    public class Node
    {
        public int Value;
        public Node Next;
    }

    public class Kernels
    {
        [Cudafy] public static int[,] Table = new int[2, 2];
        [Cudafy] public static float[] Late;
        [Cudafy] public static int Offset = 5;

        [Cudafy] public static int Square(int value) { return value * value; }

        [Cudafy]
        public static void Add(GThread thread, int[] a, int[] b, int[] c)
        {
            int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
            if (i < c.Length)
                c[i] = a[i] + b[i];
        }

        [Cudafy]
        public static void Number(GThread thread, int[,,] cube)
        {
            cube[thread.blockIdx.z, thread.blockIdx.y, thread.threadIdx.x] =
                100 * thread.blockIdx.z + 10 * thread.blockIdx.y + thread.threadIdx.x;
        }

        [Cudafy]
        public static void Scalars(
            bool flag, byte small, Mixed mixed, char letter, long wide, Mode mode, string text, double[] o)
        {
            o[0] = flag ? small : -1;
            o[1] = mixed.Other && !mixed.Flag ? mixed.Weight + mixed.Letter : -1;
            o[2] = letter + wide * (int)mode;
            o[3] = text.Length * 1000 + text[1];
        }

        [Cudafy]
        public static void Flip(GThread thread, Mixed[] items, bool[] flags, Packed[] packed, (byte, double)[] pairs)
        {
            int i = thread.threadIdx.x;
            items[i].Flag = flags[i];
            items[i].Weight *= (int)items[i].Mode;
            flags[i] = !flags[i];
            packed[i].Value += packed[i].Tag;
            pairs[i].Item2 += pairs[i].Item1;
        }

        [Cudafy]
        public static void SumRows(GThread thread, Row[] rows)
        {
            int i = thread.threadIdx.x;
            for (int k = 0; k < rows[i].Cells.Length; k++)
                rows[i].Sum += rows[i].Cells[k] *= rows[i].Scale;
        }

        [Cudafy]
        public static void First(Row row, int[][] jagged) { jagged[1][0] = row.Cells[0] + jagged[0].Length; }

        [Cudafy]
        public static void Spread(GThread thread, Row row, int[] o)
        {
            int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
            if (i < row.Sum)
                o[i] = row.Scale * row.Cells[i];
        }

        [Cudafy]
        public static void Walk(Node head)
        {
            for (Node node = head.Next; node != null; node = node.Next)
                node.Value += head.Value;
        }

        [Cudafy]
        public static void Constants(float[] o) { o[0] = Table[1, 0] + Late[Late.Length - 1] + Offset; }

        // These two are device functions, and so do not count among the overloads of the kernel.
        [Cudafy] public static void Fill(ref int cell) { cell = 0; }

        [Cudafy] public static void Fill<T>(T[] o) { o[0] = o[1]; }

        [Cudafy] public static void Fill(int[] o, int value) { o[0] = value; }

        [Cudafy] public static void Fill(float[] o, float value) { o[0] = -value; }

        [Cudafy]
        public static void Twice(GThread thread, ReadOnlySpan<int> from, Span<int> to)
        {
            if (thread.threadIdx.x < to.Length)
                to[thread.threadIdx.x] = 2 * from[thread.threadIdx.x];
        }

        [Cudafy] public static void Name(int[] o) { o[0] = 1; }

        [Cudafy]
        public static void Refused(int[] o)
        {
            try { o[0] = 9; }
            catch (Exception) { }
        }

        [CudafyDummy] public static void AddByHand() { }

        [Cudafy] public static void Crash(int[] o) { o[1 << 30] = 1; }
    }

    public class Others
    {
        [Cudafy] public static void Name(int[] o) { o[0] = 2 + Kernels.Table[0, 1]; }

        public static Func<CudafyModule> Own = () => Cudafy.Translator.CudafyTranslator.Cudafy();
    }
}
