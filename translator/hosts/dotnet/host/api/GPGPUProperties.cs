using System;

namespace Cudafy.Host;

/// <summary>Sizes are in bytes, and the clock rate in kilohertz.</summary>
public sealed class GPGPUProperties
{
    public required string Name { get; init; }
    public required string PlatformName { get; init; }
    public required Version Capability { get; init; }
    public required dim3 MaxGridSize { get; init; }
    public required dim3 MaxThreadsSize { get; init; }
    public int DeviceId { get; init; }
    public bool IsSimulated { get; init; }
    public ulong TotalMemory { get; init; }
    public int ClockRate { get; init; }
    public int MaxThreadsPerBlock { get; init; }
    public int MaxThreadsPerMultiProcessor { get; init; }
    public int MultiProcessorCount { get; init; }
    public int MemoryPitch { get; init; }
    public int RegistersPerBlock { get; init; }
    public int SharedMemoryPerBlock { get; init; }
    public int WarpSize { get; init; }
    public int TotalConstantMemory { get; init; }
    public int TextureAlignment { get; init; }
    public int ComputeMode { get; init; }
    public int ConcurrentKernels { get; init; }
    public int AsynchEngineCount { get; init; }
    public int PciBusID { get; init; }
    public int PciDeviceID { get; init; }
    public bool CanMapHostMemory { get; init; }
    public bool ECCEnabled { get; init; }
    public bool Integrated { get; init; }
    public bool KernelExecTimeoutEnabled { get; init; }
    public bool HighPerformanceDriver { get; init; }
    public long TotalGlobalMem => (long)TotalMemory;
    public bool DeviceOverlap => AsynchEngineCount > 0;
    public bool SupportsDoublePrecision => true;
    public bool UseAdvanced => true;
}
