using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Cs2cu;

/// <summary>Builds what some kernels reach into an assembly, with the SDK's own compiler.</summary>
internal sealed class Compiler(string referenceFolder)
{
    // Unoptimised code keeps each exception on its own line, and is the quickest to build and to start.
    private static readonly CSharpCompilationOptions Options =
        new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, warningLevel: 0, concurrentBuild: false);

    private readonly MetadataReference[] references = [.. Directory.GetFiles(referenceFolder, "*.dll")
        .Append(typeof(Cudafy.GThread).Assembly.Location)
        .Select(path => MetadataReference.CreateFromFile(path))];

    /// <summary>Writes the assembly, or else returns the compiler's errors.</summary>
    public Problem[] Build(BuildRequest request)
    {
        var whole = CSharpCompilation.Create("Kernels", request.Files.Select(Parse), references, Options);
        Position? lost = Array.Find(request.Kernels, at => Declared<MethodDeclarationSyntax>(whole, at) is null);
        if (lost is not null)
            return [new Problem("The C# compiler sees no method where cs2cu sees a kernel.", lost.Path)];
        var setByHost =
            request.SetByHost.Select(field => Declared<VariableDeclaratorSyntax>(whole, field)).OfType<ISymbol>();
        var reach = new Reach(whole, Kernels(whole, request), setByHost);
        CSharpCompilation cut = new Cutter(whole, reach).Cut();

        using var image = new MemoryStream();
        byte[] index = JsonSerializer.SerializeToUtf8Bytes(Kernels(cut, request).Zip(request.Kernels, EntryOf));
        var resource = new ResourceDescription(KernelEntry.Resource, () => new MemoryStream(index), isPublic: true);
        EmitResult result = cut.Emit(
            image,
            manifestResources: [resource],
            options: new EmitOptions(debugInformationFormat: DebugInformationFormat.Embedded));
        if (result.Success)
            File.WriteAllBytes(request.Output, image.ToArray());
        return [.. result.Diagnostics.Where(diagnostic => diagnostic.Severity == DiagnosticSeverity.Error)
            .Select(ProblemOf)];
    }

    private static SyntaxTree Parse(SourceFile file) => CSharpSyntaxTree.ParseText(
        SourceText.From(file.Text, Encoding.UTF8),
        new CSharpParseOptions(documentationMode: DocumentationMode.None, preprocessorSymbols: file.Symbols),
        file.Path);

    private static IEnumerable<ISymbol> Kernels(Compilation compilation, BuildRequest request) =>
        request.Kernels.Select(kernel => Declared<MethodDeclarationSyntax>(compilation, kernel)!);

    private static ISymbol? Declared<T>(Compilation compilation, Position position) where T : SyntaxNode
    {
        SyntaxTree tree = compilation.SyntaxTrees.First(tree => tree.FilePath == position.Path);
        T? node = tree.GetRoot().FindToken(position.Offset).Parent?.FirstAncestorOrSelf<T>();
        return node is null ? null : compilation.GetSemanticModel(tree).GetDeclaredSymbol(node);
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
