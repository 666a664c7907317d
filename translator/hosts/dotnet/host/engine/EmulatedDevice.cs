using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>Runs the original C# kernels on the CPU. Every call has finished when it returns.</summary>
internal sealed unsafe class EmulatedDevice(int id) : Device
{
    // Constant memory lives in the kernels' static fields, which all emulated devices share.
    private static readonly object Launching = new();

    private readonly Stopwatch timer = new();

    public override GPGPUProperties Properties { get; } = new()
    {
        DeviceId = id,
        IsSimulated = true,
        Name = "cs2cu emulator",
        PlatformName = ".NET",
        Capability = new Version(7, 5),
        TotalMemory = (ulong)GC.GetGCMemoryInfo().TotalAvailableMemoryBytes,
        MaxGridSize = new dim3(int.MaxValue, 65535, 65535),
        MaxThreadsSize = new dim3(1024, 1024, 64),
        MaxThreadsPerBlock = 1024,
        MaxThreadsPerMultiProcessor = 1024,
        MultiProcessorCount = 1,
        WarpSize = EmulatedBlock.WarpSize,
        SharedMemoryPerBlock = 48 << 10,
        RegistersPerBlock = 64 << 10,
        TotalConstantMemory = 64 << 10,
        MemoryPitch = int.MaxValue,
    };

    public override ulong FreeMemory => Properties.TotalMemory - (ulong)Environment.WorkingSet;

    public override int DriverVersion => 0;

    public override ulong Allocate(long bytes)
    {
        try
        {
            return (ulong)NativeMemory.AllocZeroed((nuint)bytes);
        }
        catch (OutOfMemoryException error)
        {
            throw new CudafyHostException(error, $"The emulator has no memory left for {bytes} bytes.");
        }
    }

    public override void Free(ulong address) => NativeMemory.Free((void*)address);

    public override nint AllocatePinned(long bytes) => (nint)Allocate(bytes);

    public override void FreePinned(nint memory) => Free((ulong)memory);

    public override void Copy(ulong target, ulong source, long bytes, int? stream = null) =>
        NativeMemory.Copy((void*)source, (void*)target, (nuint)bytes);

    public override void Clear(ulong target, long bytes) => NativeMemory.Clear((void*)target, (nuint)bytes);

    public override void Launch(KernelCall call, IReadOnlyCollection<ConstantValue> constants, int stream)
    {
        if (call.Kernel.TakesAnyArguments && call.Arguments.Length > 0)
            throw new CudafyHostException(
                $"The emulator cannot pass arguments to {call.Kernel}, since only its hand-written CUDA takes any.");
        var fields = constants.Select(constant => (constant.Constant.Field, constant.Bytes));
        try
        {
            lock (Launching)
                new ManagedView(address => (nint)address)
                    .Launch(call.Kernel.Method, call.Grid, call.Block, call.Arguments, fields);
        }
        catch (Exception error) when (error is KernelFault or NotSupportedException)
        {
            throw new CudafyHostException(
                error.InnerException ?? error, $"Kernel {call.Kernel} stopped in the emulator. {error.Message}");
        }
    }

    public override void StartTimer() => timer.Restart();

    public override float StopTimer() => (float)timer.Elapsed.TotalMilliseconds;
}
