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
    private const string StreamHeading = "cs2cu module";

    private static readonly ConcurrentDictionary<string, CudafyModule> Serialized = new();

    private readonly Type[] types;
    private readonly bool isFromCache;
    private string? givenSource;
    private readonly (Assembly Assembly, string Scope)[] homes, inheritedHomes;

    /// <summary>A module with no kernels.</summary>
    public CudafyModule() : this([]) { }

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

    public bool SuppressWindow { get; set; }

    public bool CanPrint { get; set; } = true;

    public string CompilerOutput { get; set; } = "";

    public ePlatform CurrentPlatform => Environment.Is64BitProcess ? ePlatform.x64 : ePlatform.x86;

    public bool HasBinary => false;

    public bool HasPTX => Kernels.Any(kernel => kernel.Code is not null);

    public bool HasSuitablePTX => HasPTX;

    /// <summary>Other code may be assigned, but the module can then be neither compiled nor loaded.</summary>
    public string SourceCode
    {
        get => givenSource ?? OwnSource;
        set => givenSource = value;
    }

    public string CudaSourceCode
    {
        get => SourceCode;
        set => SourceCode = value;
    }

    public bool HasSourceCode => SourceCode != "";

    public bool HasCudaSourceCode => HasSourceCode;

    /// <summary>The kernels, and the other methods that are marked as device code.</summary>
    public Dictionary<string, KernelMethodInfo> Functions => ByName(Kernels.Select(kernel => new KernelMethodInfo(kernel.Method))
        .Concat(Marked(type => type.GetMethods(Members.Static)).Select(method => new KernelMethodInfo(method, eKernelMethodType.Device))));

    public Dictionary<string, KernelConstantInfo> Constants =>
        ByName(Marked(type => type.GetFields(Members.Static)).Select(each => new KernelConstantInfo(each)));

    /// <summary>By full name, which CUDAfy writes with nothing between a nested type and the one around it.</summary>
    public Dictionary<string, KernelTypeInfo> Types => Marked<Type>(type => [type])
        .DistinctBy(type => type.FullName!.Replace("+", ""))
        .ToDictionary(type => type.FullName!.Replace("+", ""), type => new KernelTypeInfo(type));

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

    private string OwnSource =>
        string.Concat(Kernels.Select(kernel => kernel.Code?.File).Distinct().Select(file => file?.Cuda));

    internal IEnumerable<Kernel> Kernels => Translated.Kernels.Where(kernel => Distance(kernel.Home) is not null);

    public IEnumerable<string> GetMemberNames() => Kernels.Select(kernel => kernel.Name);

    public CudafyModule Clone() =>
        new(types) { Name = Name, Tag = Tag, IsFromCache = IsFromCache, givenSource = givenSource };

    public bool HasPTXForPlatform(ePlatform platform, eArchitecture arch = eArchitecture.Unknown) => HasPTX;

    public bool HasProgramModuleForPlatform(ePlatform platform, eArchitecture arch = eArchitecture.Unknown) => HasPTX;

    public bool HasBinaryForPlatform(ePlatform platform, eArchitecture arch = eArchitecture.Unknown) => false;

    /// <summary>The build has compiled the kernels already.</summary>
    public string Compile(
        eGPUCompiler mode,
        bool deleteGeneratedCode = false,
        eCudafyCompileMode compileMode = eCudafyCompileMode.Default)
    {
        CheckSourceIsOwn();
        return CompilerOutput;
    }

    public void Compile(CompileProperties p) => CheckSourceIsOwn();

    public void Compile(CompileProperties[] props) => CheckSourceIsOwn();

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

    /// <summary>Writes which classes the module is of. Their kernels stay in the program.</summary>
    public void Serialize(Stream stream)
    {
        CheckSourceIsOwn();
        using var writer = new StreamWriter(stream, leaveOpen: true);
        writer.WriteLine($"{StreamHeading}\n{Uri.EscapeDataString(Name)}\n{IsFromCache}");
        foreach (Type type in types)
            writer.WriteLine($"{type.FullName}, {type.Assembly.GetName().Name}");
    }

    /// <summary>A stream that CUDAfy itself wrote gives all the kernels of the program, as a .cdfy file does.</summary>
    public static CudafyModule Deserialize(Stream stream)
    {
        using var reader = new StreamReader(stream, leaveOpen: true);
        string[] lines = reader.ReadToEnd().ReplaceLineEndings("\n").TrimEnd().Split('\n');
        if (lines is not [StreamHeading, var name, var isWhole, .. var classes])
            return GetFromAssembly();
        return new([.. classes.Select(each => Type.GetType(each)
            ?? throw new CudafyException($"The module is of the class {each}, which is not in the program."))])
        {
            Name = Uri.UnescapeDataString(name),
            IsFromCache = isWhole == bool.TrueString,
        };
    }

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

    /// <summary>All the kernels of the program, with that assembly's first where names are shared.</summary>
    public static CudafyModule GetFromAssembly(Assembly? assembly = null) =>
        new(assembly is null ? [] : [.. Translated.KernelsOf(assembly).Select(kernel => kernel.Method.DeclaringType!)])
        {
            IsFromCache = true,
        };

    public static bool HasCudafyModule(Assembly assembly) => assembly.HasCudafyModule();

    public static CudafyModule TryGetFromAssembly(Assembly? assembly = null) => GetFromAssembly(assembly);

    public static bool HasCudafyModuleInAssembly() => true;

    internal void CheckSourceIsOwn()
    {
        if (givenSource is not null && givenSource != OwnSource)
            throw new CudafyCompileException(
                "The module's SourceCode was replaced, but kernels are compiled only by the build. "
                + "Put hand-written CUDA in the .cu file of a [CudafyDummy] method.");
    }

    /// <summary>How well a class belongs here, 0 being best, or null if it does not.</summary>
    internal int? Distance((Assembly Assembly, string Scope) home) =>
        homes.Contains(home) ? 0
        : homes.Any(outer =>
            outer.Assembly == home.Assembly && home.Scope.StartsWith(outer.Scope + '.', StringComparison.Ordinal)) ? 1
        : Array.IndexOf(inheritedHomes, home) is >= 0 and int depth ? 2 + depth
        : IsFromCache ? int.MaxValue
        : null;

    private static Dictionary<string, T> ByName<T>(IEnumerable<T> members) where T : KernelMemberInfo =>
        members.DistinctBy(member => member.Name).ToDictionary(member => member.Name);

    private IEnumerable<T> Marked<T>(Func<Type, T[]> membersOf) where T : MemberInfo =>
        Translated.Assemblies.SelectMany(assembly => assembly.GetTypes())
            .Where(type => Distance(HomeOf(type)) is not null)
            .SelectMany(membersOf)
            .Where(member => member.IsDefined(typeof(CudafyAttribute), false) || member.IsDefined(typeof(CudafyDummyAttribute), false));

    private static (Assembly, string) HomeOf(Type type) => (type.Assembly, Members.ScopeOf(type));

    private static IEnumerable<Type> BasesOf(Type type) =>
        type.BaseType is { } parent ? BasesOf(parent).Prepend(parent) : [];

    private static string NameOf(string filename) =>
        filename.EndsWith(".cdfy", StringComparison.OrdinalIgnoreCase)
            ? Path.GetFileNameWithoutExtension(filename) : Path.GetFileName(filename);
}
