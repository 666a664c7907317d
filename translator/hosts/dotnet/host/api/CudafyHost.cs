using System.Collections.Generic;
using System.Linq;
using Cs2cu;

namespace Cudafy.Host;

/// <summary>Finds devices, and keeps one GPGPU for each.</summary>
public static class CudafyHost
{
    private static readonly Dictionary<(eGPUType Type, int Id), GPGPU> Devices = [];

    public static int GetDeviceCount(eGPUType type) => Device.IsEmulated(type) ? 1 : CudaDevice.Count(out _);

    public static IEnumerable<GPGPUProperties> GetDeviceProperties(eGPUType type, bool useAdvanced = true) =>
        [.. Enumerable.Range(0, GetDeviceCount(type)).Select(id => Device.Open(type, id).Properties)];

    public static GPGPU GetDevice(eGPUType type = eGPUType.Cuda, int deviceId = 0)
    {
        lock (Devices)
            return DeviceCreated(type, deviceId) ? Devices[(type, deviceId)] : CreateDevice(type, deviceId);
    }

    public static GPGPU GetDevice(eArchitecture arch, int deviceId = 0) =>
        GetDevice(CompilerHelper.GetGPUType(arch), deviceId);

    public static GPGPU GetGPGPU(eGPUType type, int deviceId = 0) => GetDevice(type, deviceId);

    public static bool DeviceCreated(eGPUType type, int deviceId = 0)
    {
        lock (Devices)
            return Devices.GetValueOrDefault((type, deviceId)) is { IsDisposed: false };
    }

    /// <summary>Replaces the device's GPGPU, if it has one.</summary>
    public static GPGPU CreateDevice(eGPUType type, int deviceId = 0)
    {
        lock (Devices)
        {
            Devices.GetValueOrDefault((type, deviceId))?.Dispose();
            return Devices[(type, deviceId)] = type == eGPUType.Emulator
                ? new EmulatedGPU(deviceId) : new CudaGPU(deviceId);
        }
    }

    public static bool RemoveDevice(GPGPU gpu)
    {
        gpu.Dispose();
        lock (Devices)
            return Devices.Where(entry => entry.Value == gpu).ToList().Count(entry => Devices.Remove(entry.Key)) > 0;
    }

    public static int ClearDevices()
    {
        lock (Devices)
            return Devices.Values.ToList().Count(RemoveDevice);
    }

    /// <summary>Pinned host memory stays.</summary>
    public static void ClearAllDeviceMemories()
    {
        lock (Devices)
            foreach (GPGPU gpu in Devices.Values)
                gpu.FreeAll();
    }
}

public sealed class CudaGPU(int deviceId = 0) : GPGPU(Device.Open(eGPUType.Cuda, deviceId))
{
    public static new int GetDeviceCount() => CudafyHost.GetDeviceCount(eGPUType.Cuda);
}

public sealed class EmulatedGPU(int deviceId = 0) : GPGPU(Device.Open(eGPUType.Emulator, deviceId))
{
    public static new int GetDeviceCount() => CudafyHost.GetDeviceCount(eGPUType.Emulator);
}

/// <summary>It runs on CUDA. CudafyHost never returns one, so `gpu is OpenCLDevice` is false.</summary>
public sealed class OpenCLDevice(int deviceId = 0) : GPGPU(Device.Open(eGPUType.OpenCL, deviceId))
{
    public static new int GetDeviceCount() => CudafyHost.GetDeviceCount(eGPUType.OpenCL);
}
