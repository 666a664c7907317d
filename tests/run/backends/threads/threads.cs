using System;
using System.Diagnostics;
using Cudafy;
using Cudafy.Atomics;
using Cudafy.WarpShuffleFunctions;

public class Threads
{
    [Cudafy]
    public static void Positions(GThread t, int[] o)
    {
        int block = (t.blockIdx.z * t.gridDim.y + t.blockIdx.y) * t.gridDim.x + t.blockIdx.x;
        int i = ((block * t.blockDim.z + t.threadIdx.z) * t.blockDim.y + t.threadIdx.y) * t.blockDim.x + t.threadIdx.x;
        o[i] += i;
    }

    [Cudafy]
    public static void ReverseSurvivors(GThread t, int[] o, int n)
    {
        int[] cells = t.AllocateShared<int>("cells", 1024);
        int i = t.threadIdx.x;
        if (i >= n) return;
        cells[i] = i;
        int odd = t.SyncThreadsCount(i % 2 == 1);
        o[i] = 10000 * odd + cells[n - 1 - i];
    }

    [Cudafy]
    public static void Shuffles(GThread t, int[,] o)
    {
        int i = t.threadIdx.x;
        o[0, i] = t.Shuffle(i, 11, 8);
        o[1, i] = t.ShuffleUp(i, 3u, 16);
        o[2, i] = t.ShuffleDown(i, 3u, 16);
        o[3, i] = t.ShuffleXor(i, 9, 8);
    }

    static int Voters(GThread t) { return t.Ballot(true); }

    [Cudafy]
    public static void Diverge(GThread t, int[,] o)
    {
        int i = t.threadIdx.x;
        if (i % 2 == 0) o[0, i] = Voters(t);
        for (int k = 0; k < i % 4; k++) o[1, i] = Voters(t);
        o[2, i] = Voters(t);
    }

    [Cudafy]
    public static void WaitForLast(GThread t, int[] flag)
    {
        if (t.threadIdx.x == t.blockDim.x - 1) t.atomicExch(ref flag[0], 7);
        if (t.threadIdx.x == 0)
        {
            while (t.atomicAdd(ref flag[0], 0) == 0) { }
            flag[1] = 1;
        }
    }

    static int Depth(int n, int[] trail) { return n == 0 ? 0 : Depth(n - 1, trail) ^ trail[n % 2]++; }

    [Cudafy]
    public static void Recurse(int n, int[] trail) { trail[2] = Depth(n, trail); }

    [Cudafy]
    public static void Greet(GThread t) { Console.WriteLine("héllo {0}", t.threadIdx.x); }

    [Cudafy]
    public static void Insist(GThread t, int[] o)
    {
        o[t.threadIdx.x] = 1;
        t.SyncThreads();
        Debug.Assert(t.threadIdx.x != 3, "not three");
    }

    [Cudafy]
    public static void Divide(int[] o, int by) { o[0] /= by; }

    [Cudafy]
    public static void Unguarded(GThread t, int[] inside, int[] outside) { outside[t.threadIdx.x] = inside[0]; }

    [Cudafy]
    public static void Spin(GThread t, int[] flag) { while (t.atomicAdd(ref flag[0], 0) == 0) { } }

    [CudafyDummy] public static void Masks(int[] o) { }
    [CudafyDummy] public static void Deadlock() { }
    [CudafyDummy] public static void Overflow(int[] o) { }
}
