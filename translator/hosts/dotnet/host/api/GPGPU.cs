using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Cs2cu;

namespace Cudafy.Host;

/// <summary>A device: its modules, streams and timer. Any thread may call it, one at a time.</summary>
public abstract partial class GPGPU : IDisposable
{
    private readonly Device device;
    private readonly DeviceMemory memory;
    private readonly ConstantMemory constants;
    private readonly List<CudafyModule> modules = [];
    private readonly Dictionary<string, Kernel[]> kernelsByName = [];
    private bool isTiming;
    private volatile int lockDepth;

    private protected GPGPU(Device device)
    {
        this.device = device;
        memory = new DeviceMemory(device);
        constants = new ConstantMemory(device);
    }

    /// <summary>Always 0, as in CUDAfy. Each kind of device has its own count.</summary>
    public static int GetDeviceCount() => 0;

    public int DeviceId => device.Properties.DeviceId;

    public bool IsDisposed { get; private set; }

    public ulong TotalMemory => device.Properties.TotalMemory;

    public ulong FreeMemory => Locked(() => device.FreeMemory);

    public GPGPUProperties GetDeviceProperties(bool useAdvanced = true) => device.Properties;

    public int GetDriverVersion() => device.DriverVersion;

    public eArchitecture GetArchitecture() => device.Properties is { IsSimulated: false, Capability: var version }
        ? (eArchitecture)(256 + version.Major * 10 + version.Minor)
        : eArchitecture.Emulator;

    public void Dispose() => Locked(() =>
    {
        IsDisposed = true;
        UnloadModules();
        constants.Clear();
        FreeAll();
        HostFreeAll();
        DestroyStreams();
    });

    // Modules

    public IEnumerable<CudafyModule> Modules => Locked(modules.ToArray);

    public CudafyModule? CurrentModule => Modules.LastOrDefault();

    public void LoadModule(CudafyModule module, bool unload = true) => Locked(() =>
    {
        ArgumentNullException.ThrowIfNull(module);
        module.CheckSourceIsOwn();
        Unload(loaded => unload || loaded == module);
        modules.Add(module);
        constants.Reload();
    });

    public void LoadModule(string filename) => LoadModule(CudafyModule.Deserialize(filename));

    public void UnloadModule(CudafyModule? module = null)
    {
        module ??= CurrentModule;
        Unload(loaded => loaded == module);
    }

    public void UnloadModules() => Unload(_ => true);

    public bool IsModuleLoaded(string moduleName) => Modules.Any(module => module.Name == moduleName);

    public IEnumerable<string> GetFunctionNames() => Modules.SelectMany(module => module.GetMemberNames());

    public IEnumerable<string> GetMemberNames() => GetFunctionNames();

    // Streams and time. A stream is made when its number is first used.

    public void Synchronize() => Locked(() => device.Synchronize());

    public void CreateStream(int streamId) => SynchronizeStream(streamId);

    public void SynchronizeStream(int streamId = 0) => Locked(() => device.Synchronize(streamId));

    public void DestroyStream(int streamId) => Locked(() => device.DestroyStreams(streamId));

    public void DestroyStreams() => Locked(() => device.DestroyStreams());

    public void StartTimer() => Locked(() =>
    {
        device.StartTimer();
        isTiming = true;
    });

    /// <summary>Waits for the device, and gives the milliseconds since StartTimer.</summary>
    public float StopTimer() =>
        isTiming ? Locked(device.StopTimer) : throw new CudafyHostException("StopTimer was called before StartTimer.");

    // Peers. Access makes copies between two GPUs direct, but they work without it.

    public bool CanAccessPeer(GPGPU peer) => Cuda is { } own && peer.Cuda is { } other && own != other && own.CanAccess(other);

    public void EnablePeerAccess(GPGPU peer) => SetPeerAccess(peer, true);

    public void DisablePeerAccess(GPGPU peer) => SetPeerAccess(peer, false);

    // These features are always on here, so the methods only record their flags.

    public bool IsMultithreadingEnabled { get; private set; }

    public bool IsSmartCopyEnabled { get; private set; }

    public bool SupportsSmartCopy => true;

    public bool IsCurrentContext => true;

    public void EnableMultithreading() => IsMultithreadingEnabled = true;

    public void DisableMultithreading() => IsMultithreadingEnabled = false;

    public void EnableSmartCopy() => IsSmartCopyEnabled = true;

    public void DisableSmartCopy() => IsSmartCopyEnabled = false;

    /// <summary>Every call makes the context current for itself.</summary>
    public void SetCurrentContext() { }

    /// <summary>Whether any thread has called Lock, and not yet Unlock.</summary>
    public bool IsLocked => lockDepth > 0;

    public void Lock()
    {
        Monitor.Enter(device);
        lockDepth++;
    }

    public void Unlock()
    {
        if (!Monitor.IsEntered(device))
            throw new SynchronizationLockException("Unlock was called by a thread that has not called Lock.");
        lockDepth--;
        Monitor.Exit(device);
    }

    /// <summary>Null for the emulator. Its users, and those of Memory, hold the lock.</summary>
    internal CudaDevice? Cuda => device as CudaDevice;

    internal DeviceMemory Memory => memory;

    /// <summary>NVIDIA's libraries work in whichever context is current on the calling thread.</summary>
    internal T InContext<T>(Func<T> work) => Locked(() =>
    {
        Cuda?.Enter();
        return work();
    });

    internal T Locked<T>(Func<DeviceMemory, T> work) => Locked(() => work(memory));

    private T Locked<T>(Func<T> work)
    {
        lock (device)
            return work();
    }

    private void Locked(Action work)
    {
        lock (device)
            work();
    }

    private void SetPeerAccess(GPGPU peer, bool isEnabled)
    {
        if (!CanAccessPeer(peer))
            throw new CudafyHostException($"Device {DeviceId} cannot have device {peer.DeviceId} as a peer. Ask CanAccessPeer first.");
        Locked(() => Cuda!.SetAccess(peer.Cuda!, isEnabled));
    }

    private void Unload(Predicate<CudafyModule> isChosen) => Locked(() =>
    {
        modules.RemoveAll(isChosen);
        kernelsByName.Clear();
    });

    /// <summary>The overloads that a name, bare or after its class's, stands for in the loaded modules.</summary>
    private Kernel[] KernelsCalled(string name)
    {
        if (kernelsByName.TryGetValue(name, out Kernel[]? found))
            return found;
        Kernel[] named =
            [.. Translated.Kernels.Where(kernel => $".{kernel}".EndsWith($".{name}", StringComparison.Ordinal))];
        found = [.. named.GroupBy(kernel => modules.Min(module => module.Distance(kernel.Home)))
            .Where(group => group.Key is not null).MinBy(group => group.Key) ?? Enumerable.Empty<Kernel>()];
        if (named is [])
            throw new CudafyHostException(
                $"The program had no kernel named {name} when it was translated. If it has now: {Translated.Advice}");
        if (found is [])
            throw new CudafyHostException(
                $"No loaded module holds {name}. Load the module of {string.Join(" or ", ScopesOf(named))}.");
        if (ScopesOf(found) is { Length: > 1 } scopes)
            throw new CudafyHostException(
                $"{name} is a kernel of both {string.Join(" and ", scopes)}. "
                + $"Launch it as \"{found[0]}\", or by its method.");
        return kernelsByName[name] = found;
    }

    private static string[] ScopesOf(Kernel[] kernels) =>
        [.. kernels.Select(kernel => kernel.Home).Distinct().Select(home => home.Scope)];
}
