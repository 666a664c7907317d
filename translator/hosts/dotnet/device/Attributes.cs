using System;

namespace Cudafy;

public enum eCudafyType { Auto, Device, Global, Struct, Constant }

public enum eCudafyDummyBehaviour { Default, SuppressInclude }

public enum eCudafyInlineMode { Auto, No, Force }

public enum eCudafyAddressSpace { None = 0, Global = 1, Constant = 2, Shared = 4, Private = 8 }

/// <summary>Marks device code. Like the other attributes here, it is read by cs2cu and does nothing in .NET.</summary>
public sealed class CudafyAttribute(eCudafyType type = eCudafyType.Auto) : Attribute
{
    public eCudafyType CudafyType { get; } = type;
}

/// <summary>Gives one list of type arguments for a generic kernel. Each list makes a kernel of its own.</summary>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class CudafyForAttribute(params Type[] types) : Attribute
{
    public Type[] Types { get; } = types;
}

/// <summary>Marks a member that stands for hand-written CUDA.</summary>
public sealed class CudafyDummyAttribute(
    eCudafyType type = eCudafyType.Auto,
    eCudafyDummyBehaviour behaviour = eCudafyDummyBehaviour.Default) : Attribute
{
    public eCudafyType CudafyType { get; } = type;

    public eCudafyDummyBehaviour Behaviour { get; } = behaviour;
}

public sealed class CudafyIgnoreAttribute : Attribute;

public sealed class CudafyInlineAttribute(eCudafyInlineMode mode = eCudafyInlineMode.Force) : Attribute
{
    public eCudafyInlineMode Mode { get; } = mode;
}

public sealed class CudafyAddressSpaceAttribute(eCudafyAddressSpace qualifier) : Attribute
{
    public eCudafyAddressSpace Qualifier { get; } = qualifier;
}
