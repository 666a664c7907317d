using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Cs2cu;

/// <summary>Builds what some kernels reach, one project at a time, with the SDK's own compiler.</summary>
internal sealed class Compiler(string referenceFolder)
{
    // Unoptimised code keeps each exception on its own line, and is the quickest to build and to start.
    private static readonly CSharpCompilationOptions Options =
        new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, warningLevel: 0, concurrentBuild: false);

    private readonly MetadataReference[] references = [.. Directory.GetFiles(referenceFolder, "*.dll")
        .Append(typeof(Cudafy.GThread).Assembly.Location)
        .Select(path => MetadataReference.CreateFromFile(path))];

    /// <summary>Writes the kernels' assembly, with its libraries as resources, or else returns the errors.</summary>
    public Problem[] Build(BuildRequest request)
    {
        List<CSharpCompilation> whole = [], cut = [];
        foreach (Project project in request.Projects)
            whole.Add(Compile(project, project.Files.Select(Parse), whole));
        string[][] friends = [.. request.Projects.Zip(whole, FriendsOf)];
        // Now that the friends are known, the projects that use a library must see it with them.
        for (int index = 0; index < whole.Count; index++)
            whole[index] = Compile(request.Projects[index], [.. whole[index].SyntaxTrees, Opening(friends[index])], whole);

        Position? lost = Array.Find(request.Kernels, at => Declared<MethodDeclarationSyntax>(whole[^1], at) is null);
        if (lost is not null)
            return [new Problem("The C# compiler sees no method where cs2cu sees a kernel.", lost.Path)];
        var setByHost = whole
            .SelectMany(project => request.SetByHost.Select(at => Declared<VariableDeclaratorSyntax>(project, at)))
            .OfType<ISymbol>();
        var reach = new Reach(whole, Kernels(whole[^1], request), setByHost);
        for (int index = 0; index < whole.Count; index++)
        {
            CSharpCompilation kept = new Cutter(whole[index], reach).Cut(ReferencesOf(request.Projects[index], cut));
            cut.Add(kept.AddSyntaxTrees(Opening(friends[index])));
        }
        return Write(cut, request);
    }

    private static Problem[] Write(List<CSharpCompilation> projects, BuildRequest request)
    {
        byte[] index = JsonSerializer.SerializeToUtf8Bytes(Kernels(projects[^1], request).Zip(request.Kernels, EntryOf));
        List<ResourceDescription> resources = [Resource(KernelEntry.Resource, index)];
        foreach (CSharpCompilation project in projects)
        {
            using var image = new MemoryStream();
            EmitResult result = project.Emit(
                image,
                manifestResources: project == projects[^1] ? resources : null,
                options: new EmitOptions(debugInformationFormat: DebugInformationFormat.Embedded));
            if (!result.Success)
                return [.. result.Diagnostics.Where(found => found.Severity == DiagnosticSeverity.Error).Select(ProblemOf)];
            if (project == projects[^1])
                File.WriteAllBytes(request.Output, image.ToArray());
            else
                resources.Add(Resource($"{resources.Count}.dll", image.ToArray()));
        }
        return [];
    }

    private static ResourceDescription Resource(string name, byte[] data) =>
        new(name, () => new MemoryStream(data), isPublic: true);

    private CSharpCompilation Compile(Project project, IEnumerable<SyntaxTree> files, List<CSharpCompilation> earlier) =>
        CSharpCompilation.Create(project.Name, files, ReferencesOf(project, earlier), Options);

    private MetadataReference[] ReferencesOf(Project project, List<CSharpCompilation> earlier) =>
    [
        .. references,
        .. project.References.Select(other => earlier[other.Project].ToMetadataReference(other.IsHidden ? ["Hidden"] : [])),
    ];

    /// <summary>Without their keys, since these assemblies are not signed.</summary>
    private static string[] FriendsOf(Project project, CSharpCompilation compilation) =>
    [
        .. project.Friends,
        .. compilation.Assembly.GetAttributes()
            .Where(attribute => attribute.AttributeClass?.Name == nameof(InternalsVisibleToAttribute))
            .SelectMany(attribute => attribute.ConstructorArguments)
            .Select(name => $"{name.Value}".Split(',')[0]),
    ];

    private static SyntaxTree Opening(string[] friends) => Parse(new SourceFile("", string.Concat(friends.Select(name =>
        $"[assembly: {typeof(InternalsVisibleToAttribute)}({SymbolDisplay.FormatLiteral(name, quote: true)})]")), []));

    private static SyntaxTree Parse(SourceFile file) => CSharpSyntaxTree.ParseText(
        SourceText.From(file.Text, Encoding.UTF8),
        new CSharpParseOptions(documentationMode: DocumentationMode.None, preprocessorSymbols: file.Symbols),
        file.Path);

    private static IEnumerable<ISymbol> Kernels(Compilation compilation, BuildRequest request) =>
        request.Kernels.Select(kernel => Declared<MethodDeclarationSyntax>(compilation, kernel)!);

    private static ISymbol? Declared<T>(Compilation compilation, Position position) where T : SyntaxNode
    {
        SyntaxTree? tree = compilation.SyntaxTrees.FirstOrDefault(tree => tree.FilePath == position.Path);
        T? node = tree?.GetRoot().FindToken(position.Offset).Parent?.FirstAncestorOrSelf<T>();
        return node is null ? null : compilation.GetSemanticModel(node.SyntaxTree).GetDeclaredSymbol(node);
    }

    /// <summary>A generic kernel's position is that of one of its CudafyFor attributes.</summary>
    private static KernelEntry EntryOf(ISymbol kernel, Position position) =>
        new(ReflectionName(kernel.ContainingType),
            kernel.MetadataName,
            kernel.ContainingType.GetMembers(kernel.Name).IndexOf(kernel),
            Math.Max(0, Reach.TypeLists(kernel).ToList()
                .FindIndex(mark => mark.ApplicationSyntaxReference!.Span.Contains(position.Offset))));

    private static string ReflectionName(ISymbol symbol) => symbol.ContainingSymbol switch
    {
        INamedTypeSymbol outer => $"{ReflectionName(outer)}+{symbol.MetadataName}",
        INamespaceSymbol { IsGlobalNamespace: false } outer => $"{ReflectionName(outer)}.{symbol.MetadataName}",
        _ => symbol.MetadataName,
    };

    private static Problem ProblemOf(Diagnostic diagnostic)
    {
        FileLinePositionSpan span = diagnostic.Location.GetLineSpan();
        LinePosition start = span.StartLinePosition;
        return new($"{diagnostic.GetMessage()} ({diagnostic.Id})", span.Path, start.Line + 1, start.Character + 1);
    }
}
