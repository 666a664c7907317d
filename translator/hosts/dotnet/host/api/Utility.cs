using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Cs2cu;
using Cudafy.Types;

namespace Cudafy;

public static class Utility
{
    public static bool IsLinux => Environment.OSVersion.Platform == PlatformID.Unix;

    public static string DumpToFile(string text, string filename)
    {
        File.WriteAllText(filename, text);
        return text;
    }

    public static string ProgramFiles() => Environment.GetFolderPath(Environment.SpecialFolder.ProgramFiles);

    public static string ProgramFilesx64() => ProgramFiles();

    public static string ProgramFilesx86() => Environment.GetFolderPath(Environment.SpecialFolder.ProgramFilesX86);

    /// <summary>The real and the imaginary part of each number in turn.</summary>
    public static float[] Convert(ComplexF[] cplx) => [.. cplx.SelectMany(number => new[] { number.x, number.y })];

    public static double[] Convert(ComplexD[] cplx) => [.. cplx.SelectMany(number => new[] { number.x, number.y })];

    public static bool TryEnumParse<TEnum>(string enumValue, out TEnum result)
    {
        object? parsed = null;
        bool isParsed = typeof(TEnum).IsEnum && Enum.TryParse(typeof(TEnum), enumValue, out parsed);
        result = isParsed ? (TEnum)parsed! : default!;
        return isParsed;
    }
}

/// <summary>The build has put each assembly's kernels into it, so there is nothing left to translate.</summary>
public static class AssemblyExtensions
{
    public static bool HasCudafyModule(this Assembly assembly) => Translated.KernelsOf(assembly).Length > 0;

    public static CudafyModule GetCudafyModule(this Assembly assembly) => CudafyModule.GetFromAssembly(assembly);

    public static string Cudafy(this Assembly assembly, eArchitecture arch = eArchitecture.sm_20) =>
        assembly.TryCudafy(out string messages, arch) ? messages : throw new CudafyCompileException(messages);

    public static bool TryCudafy(this Assembly assembly, eArchitecture arch = eArchitecture.sm_20) =>
        assembly.TryCudafy(out _, arch);

    public static bool TryCudafy(this Assembly assembly, out string messages, eArchitecture arch = eArchitecture.sm_20)
    {
        messages = assembly.HasCudafyModule() ? "" : $"{assembly.GetName().Name} has no kernels. {Translated.Advice}";
        return messages == "";
    }
}
