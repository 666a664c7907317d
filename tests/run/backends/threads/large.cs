using Cudafy;
using Cudafy.Atomics;

public class Large
{
    [Cudafy] public static int[] Offset = new int[1];

    static int Column(GThread t) { return t.blockIdx.x * t.blockDim.x + t.threadIdx.x; }

    [Cudafy]
    public static void Add(GThread t, int[] a, int[] o)
    {
        int i = t.threadIdx.x + t.blockDim.x * t.blockIdx.x;
        if (i < o.Length)
            o[i] += a[i] + Offset[0];
    }

    [Cudafy]
    public static void Interior(GThread t, int[,] o)
    {
        int x = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (x >= o.GetLength(1) - 1) return;
        int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y;
        if (x > 0 && y > 0)
        {
            if (y < o.GetLength(0) - 1)
                o[y, x] += 1000 * y + x;
        }
    }

    // The threads that pass are not one run, and the last `if` is no guard.
    [Cudafy]
    public static void Holes(GThread t, int[] o, int n)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i >= n || i % 7 == 3) return;
        if (i % 2 == 0) o[i] += 1;
        o[i] += 2;
    }

    // It sees more of x than the sum, so its blocks cannot be joined.
    [Cudafy]
    public static void Lanes(GThread t, int[] o)
    {
        int i = Column(t);
        if (t.threadIdx.x != 5 && i < o.Length) o[i] += t.threadIdx.x + 1000 * t.blockIdx.x;
    }

    [Cudafy]
    public static void Positions(GThread t, int[,,] o)
    {
        int y = t.blockIdx.y * t.blockDim.y + t.threadIdx.y, z = t.blockIdx.z * t.blockDim.z + t.threadIdx.z;
        o[z, y, Column(t)] += (z * o.GetLength(1) + y) * t.gridDim.x * t.blockDim.x + Column(t);
    }

    [Cudafy]
    public static void Strided(GThread t, int[] o)
    {
        for (int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x; i < o.Length; i += t.blockDim.x * t.gridDim.x)
            o[i] += i;
    }

    [Cudafy]
    public static void Divide(GThread t, int[] a, int[] o)
    {
        int i = Column(t);
        if (i < o.Length) o[i] = 100 / a[i];
    }

    [Cudafy]
    public static void Gather(GThread t, int[] a, int[] o)
    {
        int i = Column(t);
        if (i < o.Length) o[i] = a[a[i]];
    }

    [Cudafy]
    public static void Scaled(GThread t, int[] o, int step)
    {
        int i = Column(t) * step;
        if (i >= 0 && i < o.Length) o[i] = 1;
    }

    static int Slowly(int seed, int rounds)
    {
        uint state = (uint)seed;
        for (int k = 0; k < rounds; k++) state = state * 1664525u + (state >> 7);
        return (int)(state & 1);
    }

    // Slow enough that its atomics are shared among cores.
    [Cudafy]
    public static void Tickets(GThread t, int[] next, float[] total, int[] o)
    {
        o[t.atomicAdd(ref next[0], 1)] += 1 + 2 * Slowly(Column(t), 300);
        t.atomicAdd(ref total[0], 1f);
    }

    [Cudafy]
    public static void Reverse(GThread t, int[] o, int survivors)
    {
        int[] cells = t.AllocateShared<int>("cells", 256);
        int lane = t.threadIdx.x, count = t.blockIdx.x % 3 == 0 ? survivors : 256;
        if (lane >= count) return;
        cells[lane] = o[Column(t)];
        t.SyncThreads();
        o[Column(t)] = cells[count - 1 - t.threadIdx.x];
    }

    [Cudafy]
    public static void Endless(GThread t, int[] o)
    {
        for (uint k = 1; o[0] == 0; k++) o[1 + k % 2] = (int)k;
    }
}
