using System;
using System.Collections.Generic;
using System.Linq;
using Cudafy;

namespace Cs2cu;

/// <summary>A call of AllocateShared in the source.</summary>
internal readonly record struct SharedSite(string Name, string File, int Line, int X, int Y, int Z);

/// <summary>
/// Runs the threads of a block, one at a time. They are a plain loop until one has to wait for the others.
/// The waiting thread keeps its system thread, and a worker continues the loop.
/// </summary>
internal sealed class EmulatedBlock(EmulatedGrid grid)
{
    public const int WarpSize = 32;

    private readonly List<(SharedSite Site, object Array)> shared = [];
    private readonly List<Waiter> atBarrier = [], inWarps = [];
    private readonly Queue<Waiter> released = new();
    private readonly Waiter?[] waiters = new Waiter?[grid.ThreadPositions.Length];
    private readonly Signal finished = new();
    private int started;
    private KernelFault? fault;

    public EmulatedGrid Grid => grid;

    public dim3 Position { get; private set; } = 0;

    public void Run(dim3 position)
    {
        Position = position;
        started = 0;
        shared.Clear();
        StartThreads();
        finished.Wait();
        if (fault is not null)
            throw fault;
    }

    public T Shared<T>(SharedSite site, Func<SharedSite, T> allocate) where T : class
    {
        foreach (var (known, array) in shared)
            if (known == site && array.GetType() == typeof(T))
                return (T)array;
        T created = allocate(site);
        shared.Add((site, created));
        return created;
    }

    /// <summary>Waits for all threads that have not returned, and counts those that voted true.</summary>
    public int MeetBlock(GThread thread, bool vote) => Wait(thread, atBarrier, vote ? 1 : 0, 0).Votes;

    /// <summary>Waits for the lanes that reach this line, and gives each one's value.</summary>
    public int?[] MeetWarp(GThread thread, int value, int line) => Wait(thread, inWarps, value, line).Lanes;

    private bool HasThreadToStart => started < waiters.Length && fault is null;

    private void StartThreads()
    {
        while (HasThreadToStart)
        {
            var thread = new GThread(this, started, grid.ThreadPositions[started]);
            started++;
            try
            {
                grid.RunThread(thread);
            }
            catch (Exception error)
            {
                fault ??= error as KernelFault ?? new KernelFault(error, Position, thread.threadIdx);
            }
        }
        PassTurn();
    }

    private Waiter Wait(GThread thread, List<Waiter> place, int value, int line)
    {
        Waiter waiter = waiters[thread.Number] ??= new Waiter(thread.Number);
        (waiter.Value, waiter.Line) = (value, line);
        place.Add(waiter);
        PassTurn();
        waiter.Turn.Wait();
        return fault is null ? waiter : throw new OperationCanceledException("Another thread of the block failed.");
    }

    /// <summary>Lets another thread run. The caller may touch nothing of the block afterwards.</summary>
    private void PassTurn()
    {
        if (HasThreadToStart)
        {
            Workers.Start(StartThreads);
            return;
        }
        if (released.Count == 0)
            ReleaseWarps();
        if (released.Count == 0)
            ReleaseBarrier();
        (released.TryDequeue(out Waiter? next) ? next.Turn : finished).Set();
    }

    /// <summary>
    /// Where a warp has diverged, the lanes on the earliest line go first, so that they can catch up.
    /// </summary>
    private void ReleaseWarps()
    {
        if (inWarps.Count == 0)
            return;
        foreach (var warp in inWarps.GroupBy(waiter => waiter.Number / WarpSize))
        {
            int line = warp.Min(waiter => waiter.Line);
            var lanes = new int?[WarpSize];
            foreach (Waiter waiter in warp.Where(waiter => waiter.Line == line))
            {
                lanes[waiter.Number % WarpSize] = waiter.Value;
                waiter.Lanes = lanes;
                released.Enqueue(waiter);
            }
        }
        inWarps.RemoveAll(released.ToHashSet().Contains);
    }

    private void ReleaseBarrier()
    {
        int votes = atBarrier.Sum(waiter => waiter.Value);
        foreach (Waiter waiter in atBarrier)
        {
            waiter.Votes = votes;
            released.Enqueue(waiter);
        }
        atBarrier.Clear();
    }

    private sealed class Waiter(int number)
    {
        public readonly Signal Turn = new();
        public readonly int Number = number;
        public int Value, Line, Votes;
        public int?[] Lanes = [];
    }
}
