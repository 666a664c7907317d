using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Security;
using Cs2cu;

namespace Cudafy;

/// <summary>
/// The prebuilt kernels of some classes and of those nested in them. No .cdfy file is read or written.
/// </summary>
public sealed class CudafyModule
{
    private static readonly ConcurrentDictionary<string, CudafyModule> Serialized = new();

    private readonly Type[] types;
    private readonly bool isFromCache;
    private readonly (Assembly Assembly, string Scope)[] homes, inheritedHomes;

    internal CudafyModule(Type[] types)
    {
        this.types = types;
        homes = [.. types.Select(HomeOf)];
        inheritedHomes = [.. types.SelectMany(BasesOf).Select(HomeOf)];
        Name = types is [var only] ? only.Name : "cudafymodule";
    }

    public string Name { get; set; }

    public object? Tag { get; set; }

    public bool GenerateDebug { get; set; }

    public int TimeOut { get; set; }

    public string? WorkingDirectory { get; set; }

    public string CompilerOutput => "";

    public bool HasPTX => Kernels.Any(kernel => kernel.Code is not null);

    public bool HasSuitablePTX => HasPTX;

    public string SourceCode => string.Concat(
        Kernels.Select(kernel => kernel.Code?.File).Distinct().Select(file => file?.Cuda));

    public string CudaSourceCode => SourceCode;

    public Dictionary<string, KernelMethodInfo> Functions =>
        Kernels.DistinctBy(kernel => kernel.Name)
            .ToDictionary(kernel => kernel.Name, kernel => new KernelMethodInfo(kernel.Method));

    /// <summary>Replaces a .cdfy file, whose classes are unknown, so it holds the whole program.</summary>
    private bool IsFromCache
    {
        get => isFromCache;
        init
        {
            isFromCache = value;
            if (value)
                Translated.LoadLibraries();
        }
    }

    internal IEnumerable<Kernel> Kernels => Translated.Kernels.Where(kernel => Distance(kernel.Home) is not null);

    public IEnumerable<string> GetMemberNames() => Kernels.Select(kernel => kernel.Name);

    public CudafyModule Clone() => new(types) { Name = Name, Tag = Tag, IsFromCache = IsFromCache };

    /// <summary>Kernels are translated by the build, so they are never stale.</summary>
    public void VerifyChecksums() { }

    /// <summary>
    /// False if a name could mean the wrong kernel, so that the program goes on to name its classes.
    /// </summary>
    public bool TryVerifyChecksums() =>
        !(IsFromCache && Kernels.GroupBy(kernel => kernel.Name)
            .Any(namesakes => namesakes.Any(kernel => kernel.Home != namesakes.First().Home)));

    public bool TryVerifyChecksums(ePlatform platform, eArchitecture arch) => TryVerifyChecksums();

    [DynamicSecurityMethod]
    public void Serialize() => Serialize(Translated.CallingClass().Name);

    public void Serialize(string filename) => Serialized[NameOf(filename)] = this;

    [DynamicSecurityMethod]
    public bool TrySerialize()
    {
        Serialize();
        return true;
    }

    public static bool Clean(string filename) => Serialized.TryRemove(NameOf(filename), out _);

    [DynamicSecurityMethod]
    public static CudafyModule Deserialize()
    {
        Type caller = Translated.CallingClass();
        return Serialized.GetValueOrDefault(caller.Name) is { } saved && saved.types.Contains(caller)
            ? saved : new([caller]) { IsFromCache = true };
    }

    public static CudafyModule Deserialize(string filename)
    {
        string name = NameOf(filename);
        Translated.LoadLibraries();
        Type[] named = [.. Translated.Assemblies.SelectMany(assembly => assembly.GetTypes())
            .Where(type => type.Name == name || type.FullName == name)];
        return Serialized.GetValueOrDefault(name) ?? new(named) { Name = name, IsFromCache = true };
    }

    [DynamicSecurityMethod]
    public static CudafyModule TryDeserialize() => Deserialize();

    public static CudafyModule TryDeserialize(string filename) => Deserialize(filename);

    public static CudafyModule TryDeserialize(string filename, out string errorMsg)
    {
        errorMsg = "";
        return Deserialize(filename);
    }

    public static CudafyModule GetFromAssembly(Assembly? assembly = null) => new([]) { IsFromCache = true };

    public static CudafyModule TryGetFromAssembly(Assembly? assembly = null) => GetFromAssembly(assembly);

    public static bool HasCudafyModuleInAssembly() => true;

    /// <summary>How well a class belongs here, 0 being best, or null if it does not.</summary>
    internal int? Distance((Assembly Assembly, string Scope) home) =>
        homes.Contains(home) ? 0
        : homes.Any(outer =>
            outer.Assembly == home.Assembly && home.Scope.StartsWith(outer.Scope + '.', StringComparison.Ordinal)) ? 1
        : Array.IndexOf(inheritedHomes, home) is >= 0 and int depth ? 2 + depth
        : IsFromCache ? int.MaxValue
        : null;

    private static (Assembly, string) HomeOf(Type type) => (type.Assembly, Members.ScopeOf(type));

    private static IEnumerable<Type> BasesOf(Type type) =>
        type.BaseType is { } parent ? BasesOf(parent).Prepend(parent) : [];

    private static string NameOf(string filename) =>
        filename.EndsWith(".cdfy", StringComparison.OrdinalIgnoreCase)
            ? Path.GetFileNameWithoutExtension(filename) : Path.GetFileName(filename);
}

public sealed class KernelMethodInfo(MethodInfo method)
{
    public MethodInfo Method => method;

    public string Name => method.Name;

    public Type? Type => method.DeclaringType;
}
