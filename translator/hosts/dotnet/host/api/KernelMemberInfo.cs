using System;
using System.Reflection;

namespace Cudafy;

public enum eKernelMethodType { Global, Device }

/// <summary>A method, type or field that a module holds.</summary>
public abstract class KernelMemberInfo(MemberInfo member)
{
    public string Name => member.Name;

    /// <summary>The type itself, or the one that declares the member.</summary>
    public Type Type => member as Type ?? member.DeclaringType!;

    public bool IsDummy => member.IsDefined(typeof(CudafyDummyAttribute), inherit: false);

    public override string ToString() => Name;
}

public sealed class KernelMethodInfo(MethodInfo method, eKernelMethodType methodType = eKernelMethodType.Global)
    : KernelMemberInfo(method)
{
    public MethodInfo Method { get; } = method;

    public eKernelMethodType MethodType => methodType;
}

public sealed class KernelTypeInfo(Type type) : KernelMemberInfo(type);

public sealed class KernelConstantInfo(FieldInfo field) : KernelMemberInfo(field)
{
    public FieldInfo Information { get; } = field;
}
