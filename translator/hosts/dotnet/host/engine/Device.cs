using System;
using System.Collections.Generic;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>
/// What a GPU and the emulator both do. Host and device addresses share one space. Streams are numbered by
/// the program, and those below 1 are the default stream. Callers hold a lock on the device.
/// </summary>
internal abstract class Device
{
    public const int DefaultStream = 0;

    private const string TargetVariable = "CS2CU_TARGET";

    public abstract GPGPUProperties Properties { get; }

    public abstract ulong FreeMemory { get; }

    public abstract int DriverVersion { get; }

    public static bool IsEmulated(eGPUType type) =>
        Environment.GetEnvironmentVariable(TargetVariable)?.Trim().ToLowerInvariant() switch
        {
            null or "" => type == eGPUType.Emulator,
            "emulator" => true,
            "cuda" => false,
            var other =>
                throw new CudafyHostException($"{TargetVariable} is '{other}', but must be 'emulator' or 'cuda'."),
        };

    public static Device Open(eGPUType type, int id) => IsEmulated(type) ? new EmulatedDevice(id) : CudaDevice.Open(id);

    /// <summary>The memory holds zeros, and has an address even if it is empty.</summary>
    public abstract ulong Allocate(long bytes);

    public abstract void Free(ulong address);

    public abstract nint AllocatePinned(long bytes);

    public abstract void FreePinned(nint memory);

    /// <summary>With no stream, the host memory may be reused as soon as the call returns.</summary>
    public abstract void Copy(ulong target, ulong source, long bytes, int? stream = null);

    public abstract void Clear(ulong target, long bytes);

    public abstract void Launch(KernelCall call, IReadOnlyCollection<ConstantValue> constants, int stream);

    /// <summary>Waits for one stream, or for all.</summary>
    public virtual void Synchronize(int? stream = null) { }

    public virtual void DestroyStreams(int? only = null) { }

    public abstract void StartTimer();

    public abstract float StopTimer();
}
