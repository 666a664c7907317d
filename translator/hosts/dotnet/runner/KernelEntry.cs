using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.Json;

namespace Cs2cu;

/// <summary>How a built assembly lists its kernels, so that a cached one is launched without the compiler.</summary>
/// <param name="Overload">Its place among the methods of that name, in order of declaration.</param>
/// <param name="Instance">The place of its CudafyFor attribute, or 0 if it is not generic.</param>
internal sealed record KernelEntry(string Type, string Name, int Overload, int Instance)
{
    public const string Resource = "kernels.json";

    private static (Assembly? Assembly, KernelEntry[] Entries) latest;

    public static MethodInfo Find(Assembly assembly, int index)
    {
        if (latest.Assembly != assembly)
        {
            using Stream json = assembly.GetManifestResourceStream(Resource)!;
            latest = (assembly, JsonSerializer.Deserialize<KernelEntry[]>(json)!);
        }
        KernelEntry entry = latest.Entries[index];
        MethodInfo declared = assembly.GetType(entry.Type, throwOnError: true)!
            .GetMember(
                entry.Name, MemberTypes.Method, Members.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly)
            .OrderBy(method => method.MetadataToken).Cast<MethodInfo>().ElementAt(entry.Overload);
        return Members.Instances(declared)[entry.Instance];
    }
}
