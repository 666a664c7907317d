using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Cs2cu;

/// <summary>Finds what cs2cu built into the program's assemblies.</summary>
internal static class Translated
{
    public const string Advice =
        "Build its project with cs2cu's package, which 'cs2cu init' adds, or run 'cs2cu migrate --force' again.";

    private static readonly ConditionalWeakTable<Assembly, Contents> Known = [];

    /// <summary>The loaded assemblies that use this library.</summary>
    public static IEnumerable<Assembly> Assemblies => AppDomain.CurrentDomain.GetAssemblies().Where(UsesLibrary);

    public static IEnumerable<Kernel> Kernels => Assemblies.SelectMany(KernelsOf);

    public static IEnumerable<Constant> Constants =>
        Assemblies.SelectMany(assembly => ContentsOf(assembly).Table?.AllConstants ?? []);

    public static Kernel[] KernelsOf(Assembly assembly) => ContentsOf(assembly).Table?.AllKernels ?? [];

    public static Assembly Load(Assembly user, AssemblyName name) =>
        AssemblyLoadContext.GetLoadContext(user)!.LoadFromAssemblyName(name);

    /// <summary>.NET loads a library on first use, so a module of the whole program has to ask for each.</summary>
    public static void LoadLibraries()
    {
        List<Assembly> users = [.. Assemblies];
        for (int index = 0; index < users.Count; index++)
            foreach (AssemblyName name in users[index].GetReferencedAssemblies())
                try
                {
                    if (Load(users[index], name) is var library && UsesLibrary(library) && !users.Contains(library))
                        users.Add(library);
                }
                catch (Exception error) when (error is IOException or BadImageFormatException)
                {
                    // A program may run without a library that it never calls.
                }
    }

    /// <summary>The program's class that called into this library, from a lambda or not.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Type CallingClass()
    {
        Type type = new StackTrace().GetFrames().Select(frame => frame.GetMethod()?.DeclaringType)
            .FirstOrDefault(caller => caller is not null && UsesLibrary(caller.Assembly))
            ?? throw new Cudafy.CudafyException("The calling class cannot be found; name the types to translate.");
        while (type.IsNested && type.Name.StartsWith('<'))
            type = type.DeclaringType!;
        return type;
    }

    private static bool UsesLibrary(Assembly assembly) => ContentsOf(assembly).UsesLibrary;

    private static Contents ContentsOf(Assembly assembly) => Known.GetValue(assembly, static assembly =>
    {
        string? own = typeof(Translated).Assembly.GetName().Name;
        bool isUser = !assembly.IsDynamic && assembly.GetReferencedAssemblies().Any(name => name.Name == own);
        return new Contents(isUser, isUser ? assembly.GetCustomAttribute<KernelTable>() : null);
    });

    private sealed record Contents(bool UsesLibrary, KernelTable? Table);
}
