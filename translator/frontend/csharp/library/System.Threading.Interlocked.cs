namespace System.Threading;

// Each is a full memory fence, as in .NET, so CUDAfy's atomics are faster.
public static class Interlocked
{
    [Inline] public static int Increment(ref int location) => FencedAdd<int>(ref location, 1);
    [Inline] public static uint Increment(ref uint location) => FencedAdd<uint>(ref location, 1);
    [Inline] public static long Increment(ref long location) => FencedAdd<long>(ref location, 1);
    [Inline] public static ulong Increment(ref ulong location) => FencedAdd<ulong>(ref location, 1);
    [Inline] public static int Decrement(ref int location) => FencedAdd(ref location, ~(int)0);
    [Inline] public static uint Decrement(ref uint location) => FencedAdd(ref location, ~(uint)0);
    [Inline] public static long Decrement(ref long location) => FencedAdd(ref location, ~(long)0);
    [Inline] public static ulong Decrement(ref ulong location) => FencedAdd(ref location, ~(ulong)0);

    [Inline] public static int Add(ref int location1, int value) => FencedAdd(ref location1, value);
    [Inline] public static uint Add(ref uint location1, uint value) => FencedAdd(ref location1, value);
    [Inline] public static long Add(ref long location1, long value) => FencedAdd(ref location1, value);
    [Inline] public static ulong Add(ref ulong location1, ulong value) => FencedAdd(ref location1, value);

    [Inline] public static int And(ref int location1, int value) => FencedAnd(ref location1, value);
    [Inline] public static uint And(ref uint location1, uint value) => FencedAnd(ref location1, value);
    [Inline] public static long And(ref long location1, long value) => FencedAnd(ref location1, value);
    [Inline] public static ulong And(ref ulong location1, ulong value) => FencedAnd(ref location1, value);

    [Inline] public static int Or(ref int location1, int value) => FencedOr(ref location1, value);
    [Inline] public static uint Or(ref uint location1, uint value) => FencedOr(ref location1, value);
    [Inline] public static long Or(ref long location1, long value) => FencedOr(ref location1, value);
    [Inline] public static ulong Or(ref ulong location1, ulong value) => FencedOr(ref location1, value);

    [Inline] public static int Exchange(ref int location1, int value) => FencedExchange(ref location1, value);
    [Inline] public static uint Exchange(ref uint location1, uint value) => FencedExchange(ref location1, value);
    [Inline] public static long Exchange(ref long location1, long value) => FencedExchange(ref location1, value);
    [Inline] public static ulong Exchange(ref ulong location1, ulong value) => FencedExchange(ref location1, value);
    [Inline] public static float Exchange(ref float location1, float value) => FencedExchange(ref location1, value);
    [Inline] public static double Exchange(ref double location1, double value) => FencedExchange(ref location1, value);

    [Inline] public static int CompareExchange(ref int location1, int value, int comparand) =>
        FencedCompareExchange(ref location1, value, comparand);
    [Inline] public static uint CompareExchange(ref uint location1, uint value, uint comparand) =>
        FencedCompareExchange(ref location1, value, comparand);
    [Inline] public static long CompareExchange(ref long location1, long value, long comparand) =>
        FencedCompareExchange(ref location1, value, comparand);
    [Inline] public static ulong CompareExchange(ref ulong location1, ulong value, ulong comparand) =>
        FencedCompareExchange(ref location1, value, comparand);
    [Inline] public static float CompareExchange(ref float location1, float value, float comparand) =>
        FencedCompareExchange(ref location1, value, comparand);
    [Inline] public static double CompareExchange(ref double location1, double value, double comparand) =>
        FencedCompareExchange(ref location1, value, comparand);

    [Inline] public static void MemoryBarrier() => Fence();

    static T FencedAdd<T>(ref T cell, T value)
    {
        Fence();
        return unchecked(ThenFence(AtomicAdd(ref cell, value)) + value);
    }

    static T FencedAnd<T>(ref T cell, T value)
    {
        Fence();
        return ThenFence(AtomicAnd(ref cell, value));
    }

    static T FencedOr<T>(ref T cell, T value)
    {
        Fence();
        return ThenFence(AtomicOr(ref cell, value));
    }

    static T FencedExchange<T>(ref T cell, T value)
    {
        Fence();
        return ThenFence(AtomicExchange(ref cell, value));
    }

    static T FencedCompareExchange<T>(ref T cell, T value, T comparand)
    {
        Fence();
        return ThenFence(AtomicCompareExchange(ref cell, comparand, value));
    }

    static T ThenFence<T>(T result)
    {
        Fence();
        return result;
    }

    [Intrinsic("fence")] static extern void Fence();
    [Intrinsic("atomic_add")] static extern T AtomicAdd<T>(ref T cell, T value);
    [Intrinsic("atomic_and")] static extern T AtomicAnd<T>(ref T cell, T value);
    [Intrinsic("atomic_or")] static extern T AtomicOr<T>(ref T cell, T value);
    [Intrinsic("atomic_exch")] static extern T AtomicExchange<T>(ref T cell, T value);
    [Intrinsic("atomic_cas")] static extern T AtomicCompareExchange<T>(ref T cell, T expected, T value);
}
