using Cs2cu;

namespace Cudafy.Host;

/// <summary>Copies an object or an array to the device with all that it refers to, and back.</summary>
public static class DeviceClassHelper
{
    /// <summary>What to pass to a kernel in place of the host object.</summary>
    public static object CreateDeviceObject<T>(GPGPU gpu, T hostObject) where T : class => gpu.Locked(memory =>
    {
        new Transfer(memory, isMirror: true).Upload(hostObject, hostObject.GetType());
        return memory.CopyOf(hostObject)?.Key ?? hostObject;
    });

    public static object? TryGetDeviceObjectFromHostObject(GPGPU gpu, object hostObject) =>
        gpu.Locked(memory => memory.CopyOf(hostObject)?.Key);

    public static DevicePtrEx? TryGetDeviceMemoryFromHostObject(GPGPU gpu, object hostObject) =>
        TryGetDeviceObjectFromHostObject(gpu, hostObject) is { } key ? gpu.GetDeviceMemory(key) : null;

    public static void UpdateFromDevice<T>(GPGPU gpu, T hostObject) where T : class => gpu.Locked(memory =>
    {
        Allocation copy = memory.CopyOf(hostObject)
            ?? throw new CudafyHostException(
                "UpdateFromDevice was given an object that CreateDeviceObject has not copied.");
        new Transfer(memory, isMirror: true).Download(copy);
        return copy;
    });
}
