using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Cs2cu;

/// <summary>Overwrites with spaces all that the kernels do not reach. What is left keeps its line and column.</summary>
internal sealed class Cutter(CSharpCompilation whole, Reach reach)
{
    /// <param name="references">The project's own, with each library already cut.</param>
    public CSharpCompilation Cut(IEnumerable<MetadataReference> references)
    {
        CSharpCompilation cut = Erase(whole, root => root.ChildNodes().SelectMany(Unreached)).WithReferences(references);
        return Erase(cut, root => root
            .DescendantNodes(node => node is CompilationUnitSyntax or BaseNamespaceDeclarationSyntax)
            .Where(node =>
                node is UsingDirectiveSyntax directive && IsBroken(directive, cut.GetSemanticModel(root.SyntaxTree)))
            .Select(node => node.Span));
    }

    private static bool IsBroken(UsingDirectiveSyntax directive, SemanticModel model) =>
        directive.NamespaceOrType.DescendantNodesAndSelf().OfType<SimpleNameSyntax>()
            .Any(name => model.GetSymbolInfo(name).Symbol is null or IErrorTypeSymbol);

    private static CSharpCompilation Erase(
        CSharpCompilation compilation, Func<SyntaxNode, IEnumerable<TextSpan>> choose)
    {
        CSharpCompilation result = compilation;
        foreach (SyntaxTree tree in compilation.SyntaxTrees)
        {
            SyntaxNode root = tree.GetRoot();
            string original = tree.GetText().ToString();
            char[] text = original.ToCharArray();
            foreach (TextSpan span in choose(root))
                for (int index = span.Start; index < span.End; index++)
                    text[index] = text[index] == '\n' ? '\n' : ' ';
            // An #if may open in one member and close in another.
            for (var line = root.GetFirstDirective(); line is not null; line = line.GetNextDirective())
                if (line is not (ErrorDirectiveTriviaSyntax or BadDirectiveTriviaSyntax))
                    original.CopyTo(line.SpanStart, text, line.SpanStart, line.Span.Length);
            if (new string(text) is var erased && erased != original)
                result = result.ReplaceSyntaxTree(
                    tree, CSharpSyntaxTree.ParseText(
                        SourceText.From(erased, Encoding.UTF8), (CSharpParseOptions)tree.Options, tree.FilePath));
        }
        return result;
    }

    private ISymbol? Declared(SyntaxNode node) => reach.Model(node).GetDeclaredSymbol(node);

    private IEnumerable<TextSpan> Unreached(SyntaxNode node) => node switch
    {
        BaseNamespaceDeclarationSyntax => node.ChildNodes().SelectMany(Unreached),
        AttributeListSyntax { Parent: CompilationUnitSyntax } or ExternAliasDirectiveSyntax => [node.Span],
        AttributeListSyntax list => EraseFromList(list, list.Attributes, reach.Matters),
        BaseListSyntax list => EraseFromList(list, list.Types, KeepsBase),
        FieldDeclarationSyntax field => UnreachedInField(field),
        GlobalStatementSyntax => [node.Span],
        EnumDeclarationSyntax when reach.Contains(Declared(node)) && !reach.IsInstantiated(Declared(node)!) => [],
        MemberDeclarationSyntax when !reach.Contains(Declared(node)) => [node.Span],
        MemberDeclarationSyntax or BaseParameterListSyntax or ParameterSyntax =>
            node.ChildNodes().SelectMany(Unreached),
        _ => [],
    };

    private IEnumerable<TextSpan> UnreachedInField(FieldDeclarationSyntax field)
    {
        var variables = field.Declaration.Variables;
        var kept = variables.Where(variable => reach.Contains(Declared(variable))).ToList();
        if (kept.Count == 0)
            return [field.Span];
        bool isConstantMemory = Reach.IsConstantMemory(Declared(kept[0])!);
        return
        [
            .. EraseFromList(field, variables, kept.Contains),
            .. field.AttributeLists.SelectMany(Unreached),
            .. kept.Where(variable => reach.IsSetByHost(Declared(variable)!))
                .Select(variable => variable.Initializer?.Span ?? default),
            .. field.Modifiers.Where(word => isConstantMemory && word.IsKind(SyntaxKind.ReadOnlyKeyword))
                .Select(word => word.Span),
        ];
    }

    /// <summary>A class that only holds static members needs a base only for the members that it inherits.</summary>
    private bool KeepsBase(BaseTypeSyntax entry)
    {
        SyntaxNode owner = entry.Parent!.Parent!;
        if (owner is EnumDeclarationSyntax)
            return true;
        if (reach.Model(entry).GetTypeInfo(entry.Type).Type is not INamedTypeSymbol type)
            return false;
        return type.TypeKind == TypeKind.Interface
            ? reach.IsInstantiated(Declared(owner)!) && reach.Keeps(type)
            : reach.Contains(type.OriginalDefinition) && reach.NeedsBase((INamedTypeSymbol)Declared(owner)!);
    }

    /// <summary>Erases unwanted items with their commas, or all of `owner` if no item is left.</summary>
    private static IEnumerable<TextSpan> EraseFromList<T>(
        SyntaxNode owner, SeparatedSyntaxList<T> items, Func<T, bool> isKept)
        where T : SyntaxNode
    {
        bool[] kept = [.. items.Select(isKept)];
        int last = Array.LastIndexOf(kept, true);
        if (last < 0)
            yield return owner.Span;
        for (int index = 0; index < items.Count; index++)
        {
            if (!kept[index])
                yield return items[index].Span;
            if (index < items.SeparatorCount && (!kept[index] || index == last))
                yield return items.GetSeparator(index).Span;
        }
    }
}
