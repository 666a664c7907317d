using System;
using System.Linq;
using System.Reflection;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>A tuned kernel, which runs in place of the plain one when it applies.</summary>
internal sealed record Variant(
    string Symbol,
    Func<KernelCall, bool> Applies,
    Func<KernelCall, dim3> Grid,
    Func<KernelCall, dim3> Block,
    Func<KernelCall, long[]> ExtraArguments);

/// <summary>A number or an array inside a struct argument, which tuned kernels take as a parameter too.</summary>
/// <param name="ElementSize">0 for a number.</param>
internal sealed record StructField(int Parameter, int Offset, int Size, int ElementSize = 0, bool IsSigned = false)
{
    public byte[] BytesIn(KernelCall call) => call.Arguments[Parameter][Offset..(Offset + Size)];
}

/// <param name="Layouts">The signature of each parameter's shape.</param>
/// <param name="TakesLengths">False for hand-written CUDA, which takes an array as a bare pointer.</param>
/// <param name="Fields">The launch plan numbers these after the parameters.</param>
internal sealed record KernelCode(
    string Ptx,
    string Symbol,
    string[] Layouts,
    bool TakesLengths,
    (Constant Constant, string Symbol)[] Constants,
    StructField[] Fields,
    Variant[] Variants);

/// <summary>A kernel as cs2cu found it: with its code, or with the reason why it has none.</summary>
/// <param name="overload">Its place among its class's kernels of that name.</param>
/// <param name="sources">The files that it was translated from.</param>
internal sealed class Kernel(string scope, string name, int overload, SourceFile[] sources)
{
    private MethodInfo? method;
    private Shape[]? shapes;
    private bool layoutsMatch;

    public string Scope => scope;

    public string Name => name;

    public KernelCode? Code { get; init; }

    public string? Refusal { get; init; }

    public SourceFile? ChangedSource => Array.Find(sources, source => source.HasChanged);

    public MethodInfo Method => method ??= FindMethod();

    public Shape[] Shapes =>
        shapes ??= [.. EmulatedGrid.DataParameters(Method).Select(parameter => Shape.Of(parameter.ParameterType))];

    public void CheckUnchanged()
    {
        if (ChangedSource is { } source)
            throw new CudafyHostException(
                $"{source.Path} has changed since kernel {this} was translated. {Translated.Advice}");
    }

    public void CheckLayouts()
    {
        if (layoutsMatch)
            return;
        string actual = string.Join(", ", Shapes.Select(shape => shape.Signature));
        string expected = string.Join(", ", Code!.Layouts);
        layoutsMatch = actual == expected;
        if (!layoutsMatch)
            throw new CudafyHostException(
                $"Kernel {this} takes the layouts {actual}, but was translated for {expected}. {Translated.Advice}");
    }

    public override string ToString() => $"{scope}.{name}";

    private MethodInfo FindMethod()
    {
        CheckUnchanged();
        Type? type = Members.FindType(Translated.Program, scope);
        return (type is null ? [] : EmulatedGrid.KernelsNamed(type, name))
            .Where(candidate => candidate.DeclaringType == type && IsMarkedAsKernel(candidate))
            .OrderBy(candidate => candidate.MetadataToken)
            .ElementAtOrDefault(overload)
            ?? throw new CudafyHostException($"Kernel {this} is no longer in the program. {Translated.Advice}");
    }

    private static bool IsMarkedAsKernel(MethodInfo candidate) =>
        (candidate.GetCustomAttribute<CudafyAttribute>()?.CudafyType
            ?? candidate.GetCustomAttribute<CudafyDummyAttribute>()?.CudafyType)
            is eCudafyType.Auto or eCudafyType.Global;
}
