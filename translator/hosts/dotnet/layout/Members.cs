using System;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Cs2cu;

/// <summary>Finds the user's members by the names that cs2cu gives them.</summary>
internal static class Members
{
    public const BindingFlags Static =
        BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.FlattenHierarchy;

    /// <summary>The qualified name, with dots for nesting.</summary>
    public static string ScopeOf(Type type) =>
        Regex.Replace(type.FullName ?? type.Name, @"`\d+|\[.*", "").Replace('+', '.');

    public static Type? FindType(Assembly assembly, string scope) =>
        assembly.GetTypes().FirstOrDefault(type => ScopeOf(type) == scope);

    /// <summary>The kernels that a method stands for: itself, or one for each of its CudafyFor attributes.</summary>
    public static MethodInfo[] Instances(MethodInfo method) =>
    [
        .. method.GetCustomAttributes<Cudafy.CudafyForAttribute>()
            .Select(mark => method.MakeGenericMethod(mark.Types)).DefaultIfEmpty(method),
    ];

    public static FieldInfo? StaticField(Assembly assembly, string scope, string name) =>
        FindType(assembly, scope)?.GetField(name, Static);
}
