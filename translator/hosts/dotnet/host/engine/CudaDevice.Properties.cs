using System;
using Cudafy;
using Cudafy.Host;
using static Cs2cu.CUdevice_attribute;
using static Cs2cu.Driver;

namespace Cs2cu;

internal sealed unsafe partial class CudaDevice
{
    private GPGPUProperties ReadProperties(int id)
    {
        const int NameBytes = 256;
        sbyte* name = stackalloc sbyte[NameBytes];
        Check(cuDeviceGetName(name, NameBytes, handle));
        Check(cuDeviceTotalMem_v2(out nuint memory, handle));
        return new GPGPUProperties
        {
            DeviceId = id,
            Name = new string(name),
            PlatformName = "NVIDIA CUDA",
            TotalMemory = memory,
            Capability = new Version(
                Read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), Read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
            MaxGridSize = new dim3(
                Read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                Read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                Read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)),
            MaxThreadsSize = new dim3(
                Read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                Read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                Read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)),
            MaxThreadsPerBlock = Read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            MaxThreadsPerMultiProcessor = Read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            MultiProcessorCount = Read(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            WarpSize = Read(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
            ClockRate = Read(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            SharedMemoryPerBlock = Read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
            RegistersPerBlock = Read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
            TotalConstantMemory = Read(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
            MemoryPitch = Read(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
            TextureAlignment = Read(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
            ComputeMode = Read(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE),
            ConcurrentKernels = Read(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS),
            AsynchEngineCount = Read(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
            PciBusID = Read(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
            PciDeviceID = Read(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID),
            CanMapHostMemory = Read(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0,
            ECCEnabled = Read(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0,
            Integrated = Read(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
            KernelExecTimeoutEnabled = Read(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
            HighPerformanceDriver = !OperatingSystem.IsWindows() || Read(CU_DEVICE_ATTRIBUTE_TCC_DRIVER) != 0,
        };
    }

    private int Read(CUdevice_attribute attribute)
    {
        Check(cuDeviceGetAttribute(out int value, attribute, handle));
        return value;
    }
}
