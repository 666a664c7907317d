using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using Cudafy;
using Cudafy.Host;
using static Cs2cu.Driver;

namespace Cs2cu;

internal sealed unsafe partial class CudaDevice
{
    private readonly Dictionary<KernelFile, nint> modules = [];
    private readonly Dictionary<(KernelFile File, string Symbol), nint> functions = [];
    private readonly Dictionary<(KernelFile File, string Symbol), ConstantValue> bound = [];
    private readonly ParameterList parameters = new();

    public override void Launch(KernelCall call, IReadOnlyCollection<ConstantValue> constants, int stream)
    {
        Kernel kernel = call.Kernel;
        KernelCode code = kernel.Code
            ?? throw new CudafyHostException($"Kernel {kernel} was not translated: {kernel.Refusal}");
        kernel.CheckLayouts();
        Enter();
        foreach (var (constant, symbol) in code.Constants)
            Bind(code.File, symbol, constants.First(value => value.Constant.Equals(constant)));

        Variant? variant = null;
        foreach (Variant candidate in code.Variants)
            if (variant is null && candidate.Applies(call))
                variant = candidate;
        var (grid, block) = variant is null ? (call.Grid, call.Block) : (variant.Grid(call), variant.Block(call));

        parameters.Clear();
        for (int index = 0; index < call.Arguments.Length; index++)
            parameters.Add(call.Arguments[index], call.Shapes[index] is ReferenceShape, code.TakesLengths);
        if (variant is not null)
        {
            foreach (StructField field in code.Fields)
                parameters.Add(field.BytesIn(call), isReference: field.ElementSize > 0, withLengths: true);
            foreach (long extra in variant.ExtraArguments(call))
                parameters.Add(BitConverter.GetBytes((int)extra));
        }
        if (kernel.TakesAnyArguments)
            kernel.CheckSizes(parameters.Sizes);

        void** pointers = stackalloc void*[parameters.Sizes.Count];
        fixed (byte* start = parameters.Bytes)
        {
            for (int index = 0, offset = 0; index < parameters.Sizes.Count; offset += parameters.Sizes[index++])
                pointers[index] = start + offset;
            CUresult result = cuLaunchKernel(
                Function(code.File, variant?.Symbol ?? code.Symbol),
                (uint)grid.x, (uint)grid.y, (uint)grid.z, (uint)block.x, (uint)block.y, (uint)block.z,
                0, Stream(stream), pointers, null);
            if (result != CUresult.CUDA_SUCCESS)
                Check(result, $"Launching {kernel} on {call.Grid} blocks of {call.Block} threads", lastLaunched);
        }
        lastLaunched = kernel;
    }

    private static IEnumerable<byte[]> SplitReference(byte[] bytes) =>
        bytes[sizeof(ulong)..].Chunk(sizeof(int)).Prepend(bytes[..sizeof(ulong)]);

    /// <summary>
    /// Each PTX module has its own copy of a constant, which is brought up to date when it is needed.
    /// </summary>
    private void Bind(KernelFile ptx, string symbol, ConstantValue value)
    {
        if (ReferenceEquals(bound.GetValueOrDefault((ptx, symbol)), value))
            return;
        value.CheckFits();
        if (value.Constant.Extents is null)
            foreach (var (part, index) in SplitReference(value.Bytes).Select((part, index) => (part, index)))
                Upload(ptx, index == 0 ? symbol : $"{symbol}Len{index - 1}", part);
        else if (value.Memory is { } memory)
            Copy(Global(ptx, symbol), memory.Place.Address, memory.Bytes);
        else
            Upload(ptx, symbol, value.Bytes);
        bound[(ptx, symbol)] = value;
    }

    private void Upload(KernelFile ptx, string symbol, byte[] bytes)
    {
        fixed (byte* source = bytes)
            Copy(Global(ptx, symbol), (ulong)source, bytes.Length);
    }

    private ulong Global(KernelFile ptx, string symbol)
    {
        fixed (sbyte* name = CString(symbol))
        {
            Check(cuModuleGetGlobal_v2(out ulong address, out _, Module(ptx), name), $"Finding {symbol} in {ptx}",
                lastLaunched);
            return address;
        }
    }

    private nint Function(KernelFile ptx, string symbol)
    {
        if (functions.TryGetValue((ptx, symbol), out nint function))
            return function;
        fixed (sbyte* name = CString(symbol))
            Check(cuModuleGetFunction(out function, Module(ptx), name), $"Finding {symbol} in {ptx}", lastLaunched);
        return functions[(ptx, symbol)] = function;
    }

    private nint Module(KernelFile ptx)
    {
        if (modules.TryGetValue(ptx, out nint module))
            return module;
        string text = ptx.Ptx;
        CUresult result = Load(text, out module, out string log);
        if (result == CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        {
            // NVRTC stamps its own version even on code that needs nothing new. The driver checks each instruction
            // against the older version that this claims: CUDA 12 knows PTX 8, and so on.
            string version = $".version {DriverVersion / 1000 - 4}.0";
            result = Load(Regex.Replace(text, @"^\.version \S+", version, RegexOptions.Multiline), out module, out log);
        }
        Check(result, log == "" ? $"Loading {ptx}" : $"Loading {ptx} ({log})", lastLaunched);
        return modules[ptx] = module;
    }

    private static CUresult Load(string text, out nint module, out string log)
    {
        const int LogBytes = 4096;
        sbyte* buffer = stackalloc sbyte[LogBytes];
        CUjit_option* options =
            stackalloc[] { CUjit_option.CU_JIT_ERROR_LOG_BUFFER, CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
        void** values = stackalloc void*[] { buffer, (void*)LogBytes };
        buffer[0] = 0;
        fixed (sbyte* image = CString(text))
        {
            CUresult result = cuModuleLoadDataEx(out module, image, 2, options, values);
            log = new string(buffer).Trim();
            return result;
        }
    }

    private static ReadOnlySpan<sbyte> CString(string text) =>
        MemoryMarshal.Cast<byte, sbyte>(Encoding.UTF8.GetBytes(text + '\0'));
}
