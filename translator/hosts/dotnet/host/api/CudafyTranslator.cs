using System;
using System.Collections.Generic;
using System.Security;
using Cs2cu;

namespace Cudafy.Translator;

/// <summary>
/// Hands back the kernels that cs2cu translated: those of the given types, or else of the calling class.
/// The settings, platforms and architectures have no effect.
/// </summary>
public static class CudafyTranslator
{
    public static eLanguage Language { get; set; }

    public static string WorkingDirectory { get; set; } = Environment.CurrentDirectory;

    public static int TimeOut { get; set; }

    public static bool GenerateDebug { get; set; }

    public static bool AllowClasses { get; set; }

    public static bool DeleteTempFiles { get; set; }

    [DynamicSecurityMethod]
    public static CudafyModule Cudafy(params Type[] types) =>
        new(types is null or [] ? [Translated.CallingClass()] : types);

    public static CudafyModule Cudafy(object o) => Cudafy([o as Type ?? o.GetType()]);

    [DynamicSecurityMethod]
    public static CudafyModule Cudafy(ePlatform platform) => Cudafy();

    [DynamicSecurityMethod]
    public static CudafyModule Cudafy(eArchitecture arch) => Cudafy();

    public static CudafyModule Cudafy(eArchitecture arch, params Type[] types) => Cudafy(types);

    [DynamicSecurityMethod]
    public static CudafyModule Cudafy(ePlatform platform, eArchitecture arch, params Type[] types) => Cudafy(types);

    public static CudafyModule Cudafy(
        ePlatform platform, eArchitecture arch, Version cudaVersion, bool compile, params Type[] types) =>
        Cudafy(types);

    public static CudafyModule Cudafy(CompileProperties prop, params Type[] types) => Cudafy(types);

    public static CudafyModule Cudafy(IEnumerable<CompileProperties> props, params Type[] types) => Cudafy(types);

    public static CudafyModule Translate(eArchitecture arch, params Type[] types) => Cudafy(types);
}
