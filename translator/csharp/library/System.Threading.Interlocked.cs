namespace System.Threading;

// `T` is `int`, `uint` or `ulong`. Each is a full memory fence, as in .NET, so CUDAfy's atomics are faster.
public static class Interlocked
{
    [Inline] public static T Increment<T>(ref T location) => Add(ref location, (T)1);
    [Inline] public static T Decrement<T>(ref T location) => Add(ref location, ~(T)0);

    public static T Add<T>(ref T location1, T value)
    {
        Fence();
        return Fenced(AtomicAdd(ref location1, value)) + value;
    }

    public static T And<T>(ref T location1, T value)
    {
        Fence();
        return Fenced(AtomicAnd(ref location1, value));
    }

    public static T Or<T>(ref T location1, T value)
    {
        Fence();
        return Fenced(AtomicOr(ref location1, value));
    }

    public static T Exchange<T>(ref T location1, T value)
    {
        Fence();
        return Fenced(AtomicExchange(ref location1, value));
    }

    public static T CompareExchange<T>(ref T location1, T value, T comparand)
    {
        Fence();
        return Fenced(AtomicCompareExchange(ref location1, comparand, value));
    }

    [Inline] public static void MemoryBarrier() => Fence();

    static T Fenced<T>(T result)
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
