using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using Cudafy;

namespace Cs2cu;

/// <summary>An exception that a kernel threw, and the thread that threw it.</summary>
internal sealed class KernelFault(Exception cause, dim3 block, dim3 thread)
    : Exception($"{cause.GetType().Name} in thread {thread} of block {block}: {cause.Message}", cause);

/// <summary>One launch of a C# kernel on the CPU. Blocks run in order, so every run gives the same result.</summary>
internal sealed class EmulatedGrid
{
    private readonly MethodInfo kernel;
    private readonly MethodInvoker invoker;
    private readonly DynamicMethod? adapter;
    private readonly object?[] arguments;
    private readonly int[] threadSlots;
    private readonly Queue<EmulatedGrid> children = new();

    /// <param name="values">One for each parameter but the GThread.</param>
    public EmulatedGrid(MethodInfo kernel, dim3 size, dim3 blockSize, IEnumerable<object?> values)
    {
        this.kernel = kernel;
        Size = size;
        BlockSize = blockSize;
        invoker = MethodInvoker.Create(kernel);
        adapter = AdapterFor(kernel);
        threadSlots = [.. kernel.GetParameters().Where(IsThread).Select(parameter => parameter.Position)];
        var all = values.ToList();
        foreach (int slot in threadSlots)
            all.Insert(slot, null);
        arguments = [.. all];
        ThreadPositions = [.. Positions(blockSize)];
    }

    public dim3 Size { get; }

    public dim3 BlockSize { get; }

    public dim3[] ThreadPositions { get; }

    /// <summary>The parameters for which a launch gives values.</summary>
    public static ParameterInfo[] DataParameters(MethodInfo kernel) =>
        [.. kernel.GetParameters().Where(parameter => !IsThread(parameter))];

    /// <summary>The methods of this name that can be kernels.</summary>
    public static IEnumerable<MethodInfo> KernelsNamed(Type type, string name) =>
        type.GetMethods(Members.Static).Where(method => method.Name == name && method.ReturnType == typeof(void));

    /// <exception cref="KernelFault">The kernel threw.</exception>
    public void Run()
    {
        var block = new EmulatedBlock(this);
        foreach (dim3 position in Positions(Size))
            block.Run(position);
        RunChildren();
    }

    /// <summary>Only one thread runs at a time, and the call copies its arguments, so all can share one list.</summary>
    public void RunThread(GThread thread)
    {
        foreach (int slot in threadSlots)
            arguments[slot] = thread;
        if (adapter is null)
            invoker.Invoke(null, arguments.AsSpan());
        else
            adapter.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null);
    }

    public void QueueChild(string name, dim3 size, dim3 blockSize, object[] values)
    {
        MethodInfo child = kernel.Module.GetTypes().Prepend(kernel.DeclaringType!)
            .SelectMany(type => KernelsNamed(type, name))
            .FirstOrDefault(method => DataParameters(method).Length == values.Length)
            ?? throw new MissingMethodException($"There is no kernel {name} that takes {values.Length} arguments.");
        children.Enqueue(new EmulatedGrid(child, size, blockSize, values));
    }

    public void RunChildren()
    {
        while (children.TryDequeue(out EmulatedGrid? child))
            child.Run();
    }

    /// <summary>Reflection cannot pass a span, so a kernel that takes one is called through one that takes arrays.</summary>
    private static DynamicMethod? AdapterFor(MethodInfo kernel)
    {
        Type[] types = [.. kernel.GetParameters().Select(parameter => parameter.ParameterType)];
        Type[] given = [.. types.Select(type => Shape.ArrayFor(type) ?? type)];
        if (given.SequenceEqual(types))
            return null;
        var adapter = new DynamicMethod(kernel.Name, typeof(void), given, kernel.Module, skipVisibility: true);
        ILGenerator code = adapter.GetILGenerator();
        for (short index = 0; index < types.Length; index++)
        {
            code.Emit(OpCodes.Ldarg, index);
            if (given[index] != types[index])
                code.Emit(OpCodes.Newobj, types[index].GetConstructor([given[index]])!);
        }
        code.Emit(OpCodes.Call, kernel);
        code.Emit(OpCodes.Ret);
        return adapter;
    }

    private static bool IsThread(ParameterInfo parameter) => parameter.ParameterType == typeof(GThread);

    private static IEnumerable<dim3> Positions(dim3 size)
    {
        for (int z = 0; z < size.z; z++)
            for (int y = 0; y < size.y; y++)
                for (int x = 0; x < size.x; x++)
                    yield return new dim3(x, y, z);
    }
}
