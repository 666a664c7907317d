using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>A static field marked [Cudafy]. Several assemblies' tables may list the same one.</summary>
/// <param name="library">The assembly that declares it, if that is not `user`.</param>
/// <param name="extents">As translated. Null for an array whose size is known only when the program runs.</param>
public sealed class Constant(Assembly user, string? library, string scope, string name, string layout, int[]? extents)
{
    private FieldInfo? info;

    internal (Assembly Assembly, string Scope) Home =>
        (library is null ? user : Translated.Load(user, new AssemblyName { Name = library }), scope);

    internal string Name => name;

    internal string Layout => layout;

    internal int[]? Extents => extents;

    internal FieldInfo Field => info ??= Members.StaticField(Home.Assembly, scope, name)
        ?? throw new CudafyHostException($"Constant memory {this} is no longer in the program. {Translated.Advice}");

    public override bool Equals(object? obj) => obj is Constant other && other.Name == name && other.Field == Field;

    public override int GetHashCode() => name.GetHashCode();

    public override string ToString() => $"{scope}.{name}";
}

/// <summary>A constant as one device has it. Each change makes a new one, so that a stale copy is recognised.</summary>
/// <param name="Bytes">The field's value in device layout. For an array, that is the place of `Memory`.</param>
/// <param name="IsSet">Whether the program has copied to it.</param>
internal sealed record ConstantValue(Constant Constant, byte[] Bytes, Allocation? Memory, bool IsSet)
{
    public void CheckFits()
    {
        if (Shape.Of(Constant.Field.FieldType).Signature != Constant.Layout)
            throw new CudafyHostException($"The type of constant memory {Constant} has changed. {Translated.Advice}");
        int[] extents = Memory?.Place.Extents ?? [];
        if (Constant.Extents is { } translated && !translated.SequenceEqual(extents))
            throw new CudafyHostException(
                $"Constant memory {Constant} has the size [{string.Join(", ", extents)}], but its initialiser gave it "
                + $"[{string.Join(", ", translated)}] when it was translated. "
                + "Declare it with no initialiser to size it at run time.");
    }
}

/// <summary>One GPGPU's constant memory. A constant starts as what its field holds when it is first needed.</summary>
internal sealed class ConstantMemory(Device device)
{
    // Kept apart from the program's own arrays, since FreeAll leaves constant memory as it is.
    private readonly DeviceMemory memory = new(device);
    private readonly Dictionary<Constant, ConstantValue> values = [];

    /// <summary>All constants that have a value, which includes those that a kernel reads.</summary>
    public IReadOnlyCollection<ConstantValue> For(Kernel kernel)
    {
        foreach (var (constant, _) in kernel.Code?.Constants ?? [])
            if (!values.ContainsKey(constant))
                Capture(constant);
        return values.Values;
    }

    /// <param name="likely">
    /// Classes to look in first, since reading a field runs its class's static constructor.
    /// </param>
    public void Update(Array devArray, Func<Constant, bool> likely, Action<DeviceMemory, Allocation> write)
    {
        Constant constant = Translated.Constants.OrderByDescending(likely)
            .FirstOrDefault(constant => devArray is not null && constant.Field.GetValue(null) == devArray)
            ?? throw new CudafyHostException(
                "The target of CopyToConstantMemory must be the array in a static field marked [Cudafy].");
        ConstantValue value = values.GetValueOrDefault(constant) is { } known && known.Memory?.Original == devArray
            ? known : Capture(constant);
        write(memory, value.Memory!);
        values[constant] = value with { IsSet = true };
    }

    /// <summary>Loading a module reads the fields again, except those that the program has copied to.</summary>
    public void Reload()
    {
        foreach (ConstantValue value in values.Values.Where(value => !value.IsSet).ToList())
            Drop(value.Constant);
    }

    public void Clear()
    {
        values.Clear();
        memory.FreeAll();
    }

    private ConstantValue Capture(Constant constant)
    {
        Drop(constant);
        object? content = constant.Field.GetValue(null);
        byte[] bytes = new Transfer(memory).Upload(content, constant.Field.FieldType);
        return values[constant] =
            new ConstantValue(constant, bytes, content is Array ? memory.CopyOf(content) : null, IsSet: false);
    }

    private void Drop(Constant constant)
    {
        if (values.Remove(constant, out ConstantValue? value) && value.Memory is { } array && --array.Users == 0)
            memory.Free(array);
    }
}
