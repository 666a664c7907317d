using System.Linq;
using System.Reflection;

namespace Cs2cu;

/// <summary>A file that kernels were translated from. Each build records its hash in this assembly.</summary>
/// <param name="hashes">Its hashes when translated, with each line ending, since version control may swap them.</param>
internal sealed class SourceFile(int number, string path, string[] hashes)
{
    public string Path => path;

    public bool HasChanged { get; } = !typeof(SourceFile).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>()
        .Any(entry => entry.Key == $"source{number}" && hashes.Contains(entry.Value));
}
