using System;
using System.Linq;
using System.Numerics;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>A checked launch, with its arguments in device layout. Launch plans test their conditions on it.</summary>
public sealed unsafe class KernelCall : IReferences
{
    private readonly DeviceMemory memory;
    private readonly GPGPUProperties limits;
    private readonly object?[] values;
    private string parameterName = "";

    internal KernelCall(
        Kernel kernel, dim3 grid, dim3 block, object?[] values, DeviceMemory memory, GPGPUProperties limits)
    {
        (Kernel, Grid, Block) = (kernel, grid, block);
        (this.values, this.memory, this.limits) = (values, memory, limits);
        CheckSize("grid", grid, limits.MaxGridSize);
        CheckSize("block", block, limits.MaxThreadsSize);
        if (block.x * block.y * block.z > limits.MaxThreadsPerBlock)
            throw Refusal($"a block of {block} has more than {limits.MaxThreadsPerBlock} threads");
        Arguments = new byte[values.Length][];
        Shapes = kernel.TakesAnyArguments
            ? [.. values.Select(value => Shape.Of(value?.GetType() ?? typeof(byte[])))] : kernel.Shapes;
        for (int index = 0; index < values.Length; index++)
        {
            parameterName = kernel.TakesAnyArguments ? $"argument {index + 1}" : kernel.Parameters[index].Name!;
            Shape shape = values[index] is char[] ? Shape.Of(typeof(char[])) : Shapes[index];
            fixed (byte* target = Arguments[index] = new byte[shape.Size])
                shape.Write(values[index], target, this);
        }
    }

    internal Kernel Kernel { get; }

    public dim3 Grid { get; }

    public dim3 Block { get; }

    internal Shape[] Shapes { get; }

    internal byte[][] Arguments { get; }

    public long Multiprocessors => limits.MultiProcessorCount;

    public long Value(int parameter) =>
        Bytes(parameter).Length == sizeof(long) ? BitConverter.ToInt64(Bytes(parameter))
        : Field(parameter) is { } field ? (long)new BigInteger(Bytes(parameter), isUnsigned: !field.IsSigned)
        : Convert.ToInt64(values[parameter]);

    public long Extent(int parameter, int axis) =>
        BitConverter.ToInt32(Bytes(parameter), sizeof(ulong) + sizeof(int) * axis);

    public bool Aligned(int parameter, uint size) => Address(parameter) % size == 0;

    public bool Disjoint(int first, int second) => End(first) <= Address(second) || End(second) <= Address(first);

    public static long DivideUp(long dividend, long divisor) => (dividend + divisor - 1) / divisor;

    Place IReferences.PlaceOf(object value, ReferenceShape shape) =>
        value is string text ? memory.Text(text).Place
        : memory.Find(value)?.Place ?? throw Refusal($"'{parameterName}' {DeviceMemory.WhyNotOnDevice(value)}");

    object IReferences.ObjectAt(Place place, ReferenceShape shape) =>
        throw new NotSupportedException("Arguments are only written.");

    private StructField? Field(int parameter) =>
        parameter < Arguments.Length ? null : Kernel.Code!.Fields[parameter - Arguments.Length];

    private byte[] Bytes(int parameter) => Field(parameter)?.BytesIn(this) ?? Arguments[parameter];

    private ulong Address(int parameter) => BitConverter.ToUInt64(Bytes(parameter));

    private ulong End(int parameter)
    {
        long size = Field(parameter)?.ElementSize ?? ((ReferenceShape)Shapes[parameter]).Content.Stride;
        for (int axis = 0; axis < (Bytes(parameter).Length - sizeof(ulong)) / sizeof(int); axis++)
            size *= Extent(parameter, axis);
        return Address(parameter) + (ulong)size;
    }

    private void CheckSize(string name, dim3 size, dim3 limit)
    {
        for (int axis = 0; axis < 3; axis++)
            if (size[axis] < 1 || size[axis] > limit[axis])
                throw Refusal($"the {name}'s {"xyz"[axis]} is {size[axis]}, but must be from 1 to {limit[axis]}");
    }

    private CudafyHostException Refusal(string reason) => new($"Cannot launch {Kernel}: {reason}.");
}
