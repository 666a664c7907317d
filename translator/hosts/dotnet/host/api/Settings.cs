namespace Cudafy;

/// <summary>A program that asks for OpenCL gets CUDA.</summary>
public enum eGPUType { Emulator, Cuda, OpenCL }

public enum eLanguage { Cuda, OpenCL }

public enum ePlatform { Auto, x86, x64, All }

public enum eGPUCompiler { None = 0, CudaNvcc = 1, All = 255 }

public enum eCudafyQuickMode { CudaEmulate, Cuda }

public enum eCudafyCompileMode { Default = 1, Binary = 2, DynamicParallelism = 6, TranslateOnly = 8 }

/// <summary>A CUDA architecture is 256 plus its number.</summary>
public enum eArchitecture : uint
{
    Unknown = 0,
    Emulator = 8,
    sm_10 = 266, sm_11, sm_12, sm_13,
    sm_20 = 276, sm_21,
    sm_30 = 286, sm_35 = 291, sm_37 = 293,
    sm_50 = 306, sm_52 = 308, sm_53,
    sm_60 = 316, sm_61, sm_62,
    sm_70 = 326, sm_72 = 328, sm_75 = 331,
    sm_80 = 336, sm_86 = 342, sm_89 = 345,
    sm_90 = 346, sm_100 = 356, sm_120 = 376,
    OpenCL = 32778, OpenCL11, OpenCL12,
}

/// <summary>Values that programs set and then pass to CudafyHost.</summary>
public static class CudafyModes
{
    public static eGPUType Target = eGPUType.Cuda;
    public static eGPUCompiler Compiler = eGPUCompiler.CudaNvcc;
    public static eCudafyQuickMode Mode = eCudafyQuickMode.Cuda;
    public static eArchitecture Architecture;
    public static eLanguage Language;

    public static int DeviceId { get; set; }
}

/// <summary>Options for nvcc. They have no effect, since the kernels are compiled already.</summary>
public class CompileProperties
{
    public string? CompilerPath { get; set; }
    public string? IncludeDirectoryPath { get; set; }
    public string? WorkingDirectory { get; set; }
    public string? InputFile { get; set; }
    public string? OutputFile { get; set; }
    public string? AdditionalInputArgs { get; set; }
    public string? AdditionalOutputArgs { get; set; }
    public ePlatform Platform { get; set; }
    public eArchitecture Architecture { get; set; }
    public eCudafyCompileMode CompileMode { get; set; }
    public bool GenerateDebugInfo { get; set; }
    public bool DeleteGeneratedFiles { get; set; }
    public int TimeOut { get; set; }
}

public static class CompilerHelper
{
    public static eLanguage GetLanguage(eArchitecture arch) =>
        arch >= eArchitecture.OpenCL ? eLanguage.OpenCL : eLanguage.Cuda;

    public static eGPUType GetGPUType(eArchitecture arch) =>
        arch == eArchitecture.Emulator ? eGPUType.Emulator
        : arch >= eArchitecture.OpenCL ? eGPUType.OpenCL
        : eGPUType.Cuda;

    public static CompileProperties Create(
        ePlatform platform = ePlatform.Auto,
        eArchitecture arch = eArchitecture.sm_30,
        eCudafyCompileMode mode = eCudafyCompileMode.Default,
        string? workingDir = null,
        bool debugInfo = false) =>
        new()
        {
            Platform = platform,
            Architecture = arch,
            CompileMode = mode,
            WorkingDirectory = workingDir,
            GenerateDebugInfo = debugInfo,
        };
}

/// <summary>The version of CUDAfy whose API this is. Some programs give their own assembly the same one.</summary>
public static class CV
{
    public const string csVERSION = "1.29.*";
}
