using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>A tuned kernel, which runs in place of the plain one when it applies.</summary>
public sealed record Variant(
    string Symbol,
    Func<KernelCall, bool> Applies,
    Func<KernelCall, dim3> Grid,
    Func<KernelCall, dim3> Block,
    Func<KernelCall, long[]> ExtraArguments);

/// <summary>A number or an array inside a struct argument, which tuned kernels take as a parameter too.</summary>
/// <param name="ElementSize">0 for a number.</param>
public sealed record StructField(int Parameter, int Offset, int Size, int ElementSize = 0, bool IsSigned = false)
{
    internal byte[] BytesIn(KernelCall call) => call.Arguments[Parameter][Offset..(Offset + Size)];
}

/// <param name="Layouts">The signature of each parameter's shape.</param>
/// <param name="TakesLengths">False for hand-written CUDA, which takes an array as a bare pointer.</param>
/// <param name="Fields">The launch plan numbers these after the parameters.</param>
public sealed record KernelCode(
    KernelFile File,
    string Symbol,
    string[] Layouts,
    bool TakesLengths,
    (Constant Constant, string Symbol)[] Constants,
    StructField[] Fields,
    Variant[] Variants);

/// <summary>A kernel as cs2cu found it: with its code, or with the reason why it has none.</summary>
/// <param name="overload">Its place among its class's kernels of that name.</param>
public sealed class Kernel(
    Assembly assembly, string scope, string name, int overload, KernelCode? code, string? refusal)
{
    private MethodInfo? method;
    private ParameterInfo[]? parameters;
    private Shape[]? shapes;
    private int[]? sizes;
    private bool layoutsMatch;

    internal KernelCode? Code => code;

    internal string? Refusal => refusal;

    internal (Assembly Assembly, string Scope) Home => (assembly, scope);

    internal string Name => name;

    /// <summary>A dummy that declares no parameters passes on whatever the launch gives it.</summary>
    internal bool TakesAnyArguments => Code is { TakesLengths: false, Layouts: [] };

    internal MethodInfo Method => method ??= FindMethod();

    internal ParameterInfo[] Parameters => parameters ??= EmulatedGrid.DataParameters(Method);

    internal Shape[] Shapes => shapes ??= [.. Parameters.Select(parameter => Shape.Of(parameter.ParameterType))];

    /// <summary>What a typed launch method calls. The compiler has checked the arguments' types.</summary>
    public void Launch(Launcher launcher, object?[] values) => launcher.Run(this, values);

    internal void CheckLayouts()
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

    /// <summary>The driver cannot tell a wrong list of arguments, so it is compared with the PTX's.</summary>
    internal void CheckSizes(IEnumerable<int> given)
    {
        sizes ??= ParameterSizes(Code!.File.Ptx, Code.Symbol);
        if (!sizes.SequenceEqual(given))
            throw new CudafyHostException(
                $"Cannot launch {this}: its CUDA takes arguments of [{string.Join(", ", sizes)}] bytes, "
                + $"but was given [{string.Join(", ", given)}].");
    }

    public override string ToString() => $"{scope}.{name}";

    private MethodInfo FindMethod()
    {
        Type? type = Members.FindType(assembly, scope);
        return (type is null ? [] : EmulatedGrid.KernelsNamed(type, name))
            .Where(candidate => candidate.DeclaringType == type && IsMarkedAsKernel(candidate))
            .OrderBy(IsHelper).ThenBy(candidate => candidate.MetadataToken)
            .SelectMany(Members.Instances)
            .ElementAtOrDefault(overload)
            ?? throw new CudafyHostException($"Kernel {this} is no longer in the program. {Translated.Advice}");
    }

    /// <summary>PTX declares a number as `.param .u32 name`, and a struct as `.param .b8 name[12]`.</summary>
    private static int[] ParameterSizes(string ptx, string symbol)
    {
        string list = Regex.Match(ptx, $@"\.entry\s+{Regex.Escape(symbol)}\s*\(([^)]*)").Groups[1].Value;
        return [.. Regex.Matches(list, @"\.[busf](\d+)[^,\[]*(?:\[(\d+)\])?").Select(parameter =>
            int.Parse(parameter.Groups[1].Value) / 8
            * (parameter.Groups[2].Success ? int.Parse(parameter.Groups[2].Value) : 1))];
    }

    private static eCudafyType? MarkOf(MethodInfo candidate) =>
        candidate.GetCustomAttribute<CudafyAttribute>()?.CudafyType
        ?? candidate.GetCustomAttribute<CudafyDummyAttribute>()?.CudafyType;

    private static bool IsMarkedAsKernel(MethodInfo candidate) => MarkOf(candidate) is eCudafyType.Auto or eCudafyType.Global;

    /// <summary>Among overloads, cs2cu takes such a method for a device function, and gives it no number.</summary>
    private static bool IsHelper(MethodInfo candidate) =>
        MarkOf(candidate) is eCudafyType.Auto && !candidate.IsDefined(typeof(CudafyForAttribute))
        && (candidate.IsGenericMethod || candidate.GetParameters().Any(parameter => parameter.ParameterType.IsByRef));
}
