using System.Threading;

namespace Cs2cu;

/// <summary>
/// Wakes one thread. Unlike SemaphoreSlim it never spins, since spinning threads would starve the one that runs.
/// </summary>
internal sealed class Signal
{
    private readonly ManualResetEventSlim isSet = new(false, spinCount: 0);

    public void Set() => isSet.Set();

    public void Wait()
    {
        isSet.Wait();
        isSet.Reset();
    }
}
