using System;
using System.Runtime.InteropServices;

namespace Cs2cu;

/// <summary>The codes that are handled here. The driver itself names the others.</summary>
internal enum CUresult
{
    CUDA_SUCCESS = 0,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
}

internal enum CUdevice_attribute
{
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17,
    CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
    CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
    CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = 31,
    CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
    CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33,
    CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = 34,
    CU_DEVICE_ATTRIBUTE_TCC_DRIVER = 35,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = 40,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
}

internal enum CUjit_option
{
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
}

/// <summary>The CUDA driver API, under the names that its library exports. No call here passes a struct.</summary>
internal static unsafe class Driver
{
    public static readonly string FileName = OperatingSystem.IsWindows() ? "nvcuda.dll" : "libcuda.so.1";

    private const string Cuda = NativeLibraries.Cuda;

    [DllImport(Cuda)] public static extern CUresult cuInit(uint flags);
    [DllImport(Cuda)] public static extern CUresult cuDriverGetVersion(out int version);
    [DllImport(Cuda)] public static extern CUresult cuGetErrorName(CUresult error, out sbyte* name);
    [DllImport(Cuda)] public static extern CUresult cuGetErrorString(CUresult error, out sbyte* description);

    [DllImport(Cuda)] public static extern CUresult cuDeviceGetCount(out int count);
    [DllImport(Cuda)] public static extern CUresult cuDeviceGet(out int device, int ordinal);
    [DllImport(Cuda)] public static extern CUresult cuDeviceGetName(sbyte* name, int length, int device);
    [DllImport(Cuda)] public static extern CUresult cuDeviceGetAttribute(
        out int value, CUdevice_attribute attribute, int device);
    [DllImport(Cuda)] public static extern CUresult cuDeviceTotalMem_v2(out nuint bytes, int device);
    [DllImport(Cuda)] public static extern CUresult cuDevicePrimaryCtxRetain(out nint context, int device);
    [DllImport(Cuda)] public static extern CUresult cuCtxSetCurrent(nint context);
    [DllImport(Cuda)] public static extern CUresult cuCtxSynchronize();
    [DllImport(Cuda)] public static extern CUresult cuDeviceCanAccessPeer(out int can, int device, int peer);
    [DllImport(Cuda)] public static extern CUresult cuCtxEnablePeerAccess(nint peer, uint flags);
    [DllImport(Cuda)] public static extern CUresult cuCtxDisablePeerAccess(nint peer);

    [DllImport(Cuda)] public static extern CUresult cuMemGetInfo_v2(out nuint free, out nuint total);
    [DllImport(Cuda)] public static extern CUresult cuMemAlloc_v2(out ulong address, nuint bytes);
    [DllImport(Cuda)] public static extern CUresult cuMemFree_v2(ulong address);
    [DllImport(Cuda)] public static extern CUresult cuMemHostAlloc(out nint memory, nuint bytes, uint flags);
    [DllImport(Cuda)] public static extern CUresult cuMemFreeHost(nint memory);
    [DllImport(Cuda)] public static extern CUresult cuMemcpy(ulong target, ulong source, nuint bytes);
    [DllImport(Cuda)] public static extern CUresult cuMemcpyAsync(ulong target, ulong source, nuint bytes, nint stream);
    [DllImport(Cuda)] public static extern CUresult cuMemsetD8_v2(ulong target, byte value, nuint bytes);

    [DllImport(Cuda)] public static extern CUresult cuStreamCreate(out nint stream, uint flags);
    [DllImport(Cuda)] public static extern CUresult cuStreamSynchronize(nint stream);
    [DllImport(Cuda)] public static extern CUresult cuStreamDestroy_v2(nint stream);
    [DllImport(Cuda)] public static extern CUresult cuEventCreate(out nint timer, uint flags);
    [DllImport(Cuda)] public static extern CUresult cuEventRecord(nint timer, nint stream);
    [DllImport(Cuda)] public static extern CUresult cuEventSynchronize(nint timer);
    [DllImport(Cuda)] public static extern CUresult cuEventElapsedTime(out float milliseconds, nint start, nint end);

    [DllImport(Cuda)] public static extern CUresult cuModuleLoadDataEx(
        out nint module, void* image, uint optionCount, CUjit_option* options, void** values);
    [DllImport(Cuda)] public static extern CUresult cuModuleGetFunction(out nint function, nint module, sbyte* name);
    [DllImport(Cuda)] public static extern CUresult cuModuleGetGlobal_v2(
        out ulong address, out nuint bytes, nint module, sbyte* name);
    [DllImport(Cuda)] public static extern CUresult cuLaunchKernel(
        nint function, uint gridX, uint gridY, uint gridZ, uint blockX, uint blockY, uint blockZ,
        uint sharedBytes, nint stream, void** parameters, void** extra);
}
