using System.Threading;
using Cudafy;
using Cudafy.Atomics;
using Cudafy.WarpShuffleFunctions;

// A vote under a condition asks which lanes are active, so these kernels run with their lanes in step.
public class Warps
{
    [Cudafy]
    public static void Count(GThread t, int[] cells, float[] sum, int[] tickets)
    {
        int[] shared = t.AllocateShared<int>("shared", 1);
        if (t.threadIdx.x == 0) shared[0] = 0;
        t.SyncThreads();
        tickets[t.blockIdx.x * t.blockDim.x + t.threadIdx.x] = t.atomicAdd(ref cells[0], 1);
        Interlocked.Increment(ref cells[1]);
        t.atomicMax(ref cells[2], 40 - t.threadIdx.x);
        t.atomicAdd(ref shared[0], 2);
        t.atomicAdd(ref sum[0], 0.5f);
        if (t.threadIdx.x < 3) t.atomicAdd(ref cells[3], t.Ballot(true) >> t.threadIdx.x & 1);
        t.SyncThreads();
        if (t.threadIdx.x == 0) t.atomicAdd(ref cells[4], shared[0]);
    }

    [Cudafy]
    public static void VoteAfterIdleAtomics(GThread t, int[] largest, int[] votes, int rounds)
    {
        for (int k = 0; k < rounds; k++) t.atomicMax(ref largest[0], k % 5);
        if (t.threadIdx.x < 31) votes[t.threadIdx.x] = t.Ballot(true);
        t.SyncThreads();
    }

    [Cudafy]
    public static void TakeTurns(GThread t, int[] gate, int[] total)
    {
        if (t.threadIdx.x % 32 >= 3) return;
        int voters = 7;
        if (t.threadIdx.x % 32 == 0) voters = 7 * t.Ballot(true);
        while (t.atomicCAS(ref gate[0], 0, 1) != 0) { }
        Interlocked.MemoryBarrier();
        total[0] += voters;
        Interlocked.MemoryBarrier();
        t.atomicExch(ref gate[0], 0);
    }

    [Cudafy]
    public static void WaitForAnotherWarp(GThread t, int[] flag, int[] votes)
    {
        if (t.threadIdx.x == 63) t.atomicExch(ref flag[0], 1);
        while (t.atomicAdd(ref flag[0], 0) == 0) { }
        if (t.threadIdx.x < 5) votes[t.threadIdx.x] = t.Ballot(true);
        t.SyncThreads();
    }

    [Cudafy]
    public static void Rounds(GThread t, int[,] votes)
    {
        int i = t.threadIdx.x, round = 0;
        while (true)
        {
            if (i > 0) votes[round, i] = t.Ballot(true);
            if (++round == 2) break;
            if (i % 2 == 0) continue;
            votes[4, i]++;
        }
        for (int k = 0; k < 2;)
        {
            if (i > 0) votes[2 + k, i] = t.Ballot(true);
            k++;
            if (i % 2 == 0) continue;
            votes[4, i]++;
        }
    }

    [Cudafy]
    public static void Alone(GThread t, int[] count) { t.atomicAdd(ref count[0], 1); }
}
