using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Cudafy.Host;
using static Cs2cu.Driver;

namespace Cs2cu;

/// <summary>A GPU's primary context. It lasts as long as the process, and any thread may use it.</summary>
internal sealed unsafe partial class CudaDevice : Device
{
    private const uint PortablePinning = 1; // CU_MEMHOSTALLOC_PORTABLE

    private static readonly Dictionary<int, CudaDevice> Opened = [];

    private readonly int handle;
    private readonly Dictionary<int, nint> streams = [];
    private nint context, timerStart, timerStop;
    private Kernel? lastLaunched;

    private CudaDevice(int id)
    {
        Check(cuDeviceGet(out handle, id));
        Properties = ReadProperties(id);
    }

    public override GPGPUProperties Properties { get; }

    public override ulong FreeMemory
    {
        get
        {
            Enter();
            Check(cuMemGetInfo_v2(out nuint free, out _));
            return free;
        }
    }

    public override int DriverVersion
    {
        get
        {
            Check(cuDriverGetVersion(out int version));
            return version;
        }
    }

    /// <summary>How many GPUs there are, and why if there are none.</summary>
    public static int Count(out string reason)
    {
        reason = $"the NVIDIA driver ({FileName}) is not installed";
        if (!NativeLibraries.TryLoadDriver())
            return 0;
        reason = "the NVIDIA driver finds none";
        CUresult started = cuInit(0);
        if (started == CUresult.CUDA_ERROR_NO_DEVICE)
            return 0;
        Check(started, "cuInit", null);
        Check(cuDeviceGetCount(out int count), "cuDeviceGetCount", null);
        return count;
    }

    public static CudaDevice Open(int id)
    {
        int count = Count(out string reason);
        if (count == 0)
            throw new CudafyHostException(
                $"There is no GPU: {reason}. Set CS2CU_TARGET=emulator to run the kernels on the CPU.");
        if (id < 0 || id >= count)
            throw new CudafyHostException($"There is no GPU {id}: this machine's are numbered 0 to {count - 1}.");
        lock (Opened)
            return Opened.TryGetValue(id, out CudaDevice? device) ? device : Opened[id] = new CudaDevice(id);
    }

    public override ulong Allocate(long bytes)
    {
        Enter();
        Check(cuMemAlloc_v2(out ulong address, (nuint)Math.Max(bytes, 1)), $"Allocating {bytes} bytes", lastLaunched);
        Clear(address, bytes);
        return address;
    }

    public override void Free(ulong address)
    {
        Enter();
        Check(cuMemFree_v2(address));
    }

    public override nint AllocatePinned(long bytes)
    {
        Enter();
        Check(cuMemHostAlloc(out nint memory, (nuint)Math.Max(bytes, 1), PortablePinning), $"Pinning {bytes} bytes",
            lastLaunched);
        return memory;
    }

    public override void FreePinned(nint memory)
    {
        Enter();
        Check(cuMemFreeHost(memory));
    }

    public override void Copy(ulong target, ulong source, long bytes, int? stream = null)
    {
        if (bytes == 0)
            return;
        Enter();
        if (stream is int id)
            Check(cuMemcpyAsync(target, source, (nuint)bytes, Stream(id)));
        else
            Check(cuMemcpy(target, source, (nuint)bytes));
    }

    public override void Clear(ulong target, long bytes)
    {
        Enter();
        Check(cuMemsetD8_v2(target, 0, (nuint)bytes));
    }

    public override void Synchronize(int? stream = null)
    {
        Enter();
        if (stream is int id)
        {
            Check(cuStreamSynchronize(Stream(id)));
            return;
        }
        Check(cuCtxSynchronize());
        lastLaunched = null;
    }

    public override void DestroyStreams(int? only = null)
    {
        foreach (int id in streams.Keys.Where(id => id == (only ?? id)).ToList())
        {
            Synchronize(id);
            streams.Remove(id, out nint stream);
            Check(cuStreamDestroy_v2(stream));
        }
    }

    public override void StartTimer()
    {
        Enter();
        if (timerStart == 0)
        {
            Check(cuEventCreate(out timerStart, 0));
            Check(cuEventCreate(out timerStop, 0));
        }
        Check(cuEventRecord(timerStart, 0));
    }

    public override float StopTimer()
    {
        Enter();
        Check(cuEventRecord(timerStop, 0));
        Check(cuEventSynchronize(timerStop));
        Check(cuEventElapsedTime(out float milliseconds, timerStart, timerStop));
        return milliseconds;
    }

    public bool CanAccess(CudaDevice peer)
    {
        Check(cuDeviceCanAccessPeer(out int can, handle, peer.handle));
        return can != 0;
    }

    public void SetAccess(CudaDevice peer, bool isEnabled)
    {
        Enter();
        if (isEnabled)
            Check(cuCtxEnablePeerAccess(peer.Context(), 0));
        else
            Check(cuCtxDisablePeerAccess(peer.Context()));
    }

    public void Enter() => Check(cuCtxSetCurrent(Context()));

    public nint Stream(int id)
    {
        if (id <= DefaultStream)
            return 0;
        if (!streams.TryGetValue(id, out nint stream))
        {
            Check(cuStreamCreate(out stream, 0));
            streams[id] = stream;
        }
        return stream;
    }

    /// <summary>The context is made on first use, since listing a GPU's properties needs none.</summary>
    private nint Context()
    {
        if (context == 0)
            Check(cuDevicePrimaryCtxRetain(out context, handle));
        return context;
    }

    private void Check(CUresult result, [CallerArgumentExpression(nameof(result))] string call = "")
    {
        if (result != CUresult.CUDA_SUCCESS)
            Check(result, call[..call.IndexOf('(')], lastLaunched);
    }

    /// <param name="suspect">
    /// Kernels run in the background, so a later call may be the one to report their faults.
    /// </param>
    private static void Check(CUresult result, string action, Kernel? suspect)
    {
        if (result == CUresult.CUDA_SUCCESS)
            return;
        cuGetErrorName(result, out sbyte* name);
        cuGetErrorString(result, out sbyte* description);
        string message = $"{action} failed with {new string(name)} ({(int)result}): {new string(description)}.";
        throw new CudafyHostException(suspect is null ? message : $"{message} The last kernel launched was {suspect}.");
    }
}
