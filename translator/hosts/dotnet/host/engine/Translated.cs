using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Cs2cu;

/// <summary>What cs2cu made of the program. The other part of this class lists its kernels.</summary>
internal static partial class Translated
{
    public const string Advice = "Run 'cs2cu migrate --force' again.";

    public static Assembly Program => Assembly.Load(new AssemblyName { Name = ProgramName });

    /// <summary>The text of a .ptx or .cu file.</summary>
    public static string Read(string name)
    {
        using var reader = new StreamReader(typeof(Translated).Assembly.GetManifestResourceStream(name)!);
        return reader.ReadToEnd();
    }

    /// <summary>The program's class that called into this library, from a lambda or not.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Type CallingClass()
    {
        StackFrame frame = Array.Find(
            new StackTrace().GetFrames(), frame => frame.GetMethod()?.DeclaringType?.Assembly == Program)
            ?? throw new Cudafy.CudafyException(
                "The calling class is not part of the migrated program; name the types to translate.");
        Type type = frame.GetMethod()!.DeclaringType!;
        while (type.IsNested && type.Name.StartsWith('<'))
            type = type.DeclaringType!;
        return type;
    }
}
