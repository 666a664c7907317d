using System;
using System.Collections.Concurrent;
using System.Threading;

namespace Cs2cu;

/// <summary>Reusable system threads. .NET's own pool grows too slowly for a thousand that all block.</summary>
internal static class Workers
{
    private const int StackBytes = 1 << 20;

    private static readonly ConcurrentStack<Worker> Idle = new();

    public static void Start(Action job)
    {
        if (!Idle.TryPop(out Worker? worker))
        {
            worker = new Worker();
            new Thread(worker.Serve, StackBytes) { IsBackground = true }.Start();
        }
        worker.Job = job;
        worker.Assigned.Set();
    }

    private sealed class Worker
    {
        public readonly Signal Assigned = new();
        public Action? Job;

        public void Serve()
        {
            while (true)
            {
                Assigned.Wait();
                Job!();
                Job = null;
                Idle.Push(this);
            }
        }
    }
}
