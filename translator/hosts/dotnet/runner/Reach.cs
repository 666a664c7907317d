using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Cs2cu;

/// <summary>The declarations that some kernels need, as the C# compiler binds their names.</summary>
internal sealed class Reach
{
    private static readonly SymbolEqualityComparer BySymbol = SymbolEqualityComparer.Default;

    /// <summary>Members that the compiler or the library calls without the source naming them.</summary>
    private static readonly HashSet<string> ImplicitlyCalled =
        ["Equals", "GetHashCode", "Deconstruct", "GetEnumerator", "MoveNext", "Current", "GetPinnableReference",
            "Slice", "Length", "Count"];

    private readonly IReadOnlyList<Compilation> projects;
    private readonly Dictionary<SyntaxTree, SemanticModel> models = [];
    private readonly HashSet<ISymbol> reached = new(BySymbol), instantiated = new(BySymbol), setByHost;
    /// <summary>The interfaces that kept code names, as in a constraint. They may be .NET's own.</summary>
    private readonly HashSet<ISymbol> named = new(BySymbol);
    private readonly Queue<ISymbol> pending = new();

    public Reach(IReadOnlyList<Compilation> projects, IEnumerable<ISymbol> kernels, IEnumerable<ISymbol> setByHost)
    {
        this.projects = projects;
        this.setByHost = new(setByHost, BySymbol);
        foreach (ISymbol kernel in kernels)
            Add(kernel);
        while (pending.Count > 0)
        {
            while (pending.TryDequeue(out ISymbol? symbol))
                Follow(symbol);
            foreach (INamedTypeSymbol type in reached.OfType<INamedTypeSymbol>().ToList())
                AddUnnamedMembers(type);
        }
    }

    public bool Contains(ISymbol? symbol) => symbol is not null && reached.Contains(symbol);

    /// <summary>Whether kernels have values of a type, rather than only using its static members.</summary>
    public bool IsInstantiated(ISymbol type) => instantiated.Contains(type);

    public bool IsSetByHost(ISymbol field) => setByHost.Contains(field);

    public SemanticModel Model(SyntaxNode node) =>
        models.TryGetValue(node.SyntaxTree, out SemanticModel? model) ? model
        : models[node.SyntaxTree] =
            projects.First(project => project.ContainsSyntaxTree(node.SyntaxTree)).GetSemanticModel(node.SyntaxTree);

    /// <summary>Only CudafyFor and .NET's own attributes, such as StructLayout, change what code means.</summary>
    public bool Matters(AttributeSyntax attribute) =>
        Model(attribute).GetSymbolInfo(attribute).Symbol?.ContainingType is { } type
        && (type.Name == nameof(Cudafy.CudafyForAttribute)
            || type.ContainingNamespace.ToDisplayString()
                is "System" or "System.Diagnostics" or "System.Diagnostics.CodeAnalysis"
                    or "System.Runtime.InteropServices" or "System.Runtime.CompilerServices");

    public static IEnumerable<AttributeData> TypeLists(ISymbol kernel) =>
        kernel.GetAttributes().Where(mark => mark.AttributeClass?.Name == nameof(Cudafy.CudafyForAttribute));

    /// <summary>Whether kernels have values of a class, or may name something that it inherits.</summary>
    public bool NeedsBase(INamedTypeSymbol type) =>
        IsInstantiated(type.OriginalDefinition)
        || (type.BaseType?.OriginalDefinition is { } parent && IsUsers(parent)
            && (parent.GetMembers().Any(Contains) || NeedsBase(parent)));

    private void Add(ISymbol? symbol)
    {
        // A type argument must keep what makes it meet its constraints, even if no kernel has a value of it.
        foreach (ITypeSymbol argument in TypeArguments(symbol))
            AddValue(argument);
        symbol = symbol switch
        {
            IMethodSymbol { AssociatedSymbol: { } property } => property,
            IMethodSymbol { ReducedFrom: { } extension } => extension,
            IFieldSymbol { AssociatedSymbol: { } property } => property,
            IMethodSymbol or IFieldSymbol or IPropertySymbol or INamedTypeSymbol => symbol,
            _ => null,
        };
        if (symbol?.OriginalDefinition is { } definition && IsUsers(definition) && reached.Add(definition))
            pending.Enqueue(definition);
    }

    private static IEnumerable<ITypeSymbol> TypeArguments(ISymbol? symbol) => symbol switch
    {
        null => [],
        IMethodSymbol method => [.. method.TypeArguments, .. TypeArguments(method.ContainingType)],
        INamedTypeSymbol type => [.. type.TypeArguments, .. TypeArguments(type.ContainingType)],
        _ => TypeArguments(symbol.ContainingType),
    };

    private bool IsUsers(ISymbol symbol) =>
        symbol is not IErrorTypeSymbol && projects.Any(project => BySymbol.Equals(symbol.ContainingAssembly, project.Assembly));

    private void AddValue(ITypeSymbol? type)
    {
        switch (type)
        {
            case IArrayTypeSymbol array:
                AddValue(array.ElementType);
                break;
            case IPointerTypeSymbol pointer:
                AddValue(pointer.PointedAtType);
                break;
            case INamedTypeSymbol named:
                foreach (ITypeSymbol argument in named.TypeArguments)
                    AddValue(argument);
                if (IsUsers(named) && instantiated.Add(named.OriginalDefinition))
                    AddParts(named.OriginalDefinition);
                break;
        }
    }

    /// <summary>What a value needs whether or not a kernel names it. Operators must come in pairs.</summary>
    private void AddParts(INamedTypeSymbol type)
    {
        Add(type);
        AddValue(type.BaseType);
        foreach (var call in type.DeclaringSyntaxReferences
            .SelectMany(part => (part.GetSyntax() as TypeDeclarationSyntax)?.BaseList?.Types ?? [])
            .OfType<PrimaryConstructorBaseTypeSyntax>())
            Scan(call);
        foreach (ISymbol member in type.GetMembers())
        {
            bool isNeeded = member switch
            {
                IFieldSymbol field => !field.IsStatic || type.TypeKind == TypeKind.Enum,
                IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator } => member.Name is
                    "op_Equality" or "op_Inequality" or "op_LessThan" or "op_GreaterThan" or "op_LessThanOrEqual"
                    or "op_GreaterThanOrEqual" or "op_True" or "op_False",
                // `new T()` calls it without naming it.
                IMethodSymbol { MethodKind: MethodKind.Constructor, IsImplicitlyDeclared: false, Parameters: [] } =>
                    type.IsValueType,
                _ => !member.IsStatic && ImplicitlyCalled.Contains(member.Name),
            };
            if (isNeeded)
                Add(member);
        }
    }

    private void Follow(ISymbol symbol)
    {
        Add(symbol.ContainingType);
        Add(Overridden(symbol));
        switch (symbol)
        {
            case IMethodSymbol method:
                Add(method.PartialImplementationPart);
                Add(method.PartialDefinitionPart);
                // An operator of an extension block needs its partner, though no value has the block's type.
                if (method is { MethodKind: MethodKind.UserDefinedOperator, ContainingType.IsExtension: true })
                    AddParts(method.ContainingType);
                AddValue(method.ReturnType);
                foreach (TypedConstant type in TypeLists(method).SelectMany(mark => mark.ConstructorArguments)
                    .SelectMany(list => list.Values))
                    AddValue(type.Value as ITypeSymbol);
                foreach (IParameterSymbol parameter in method.Parameters)
                    AddValue(parameter.Type);
                break;
            case IPropertySymbol property:
                Add(property.PartialImplementationPart);
                Add(property.PartialDefinitionPart);
                AddValue(property.Type);
                break;
            case IFieldSymbol field:
                AddValue(field.Type);
                break;
        }
        foreach (SyntaxReference declaration in symbol.DeclaringSyntaxReferences)
            foreach (SyntaxNode part in KeptParts(symbol, declaration.GetSyntax()))
                Scan(part);
    }

    private IEnumerable<SyntaxNode> KeptParts(ISymbol symbol, SyntaxNode node) => node switch
    {
        BaseTypeDeclarationSyntax type =>
            type.ChildNodes().Where(child => child is not (MemberDeclarationSyntax or BaseListSyntax)),
        VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Parent: FieldDeclarationSyntax field } list } =>
            [.. field.AttributeLists, list.Type, .. IsSetByHost(symbol) ? [] : new[] { node }],
        _ => [node],
    };

    private void Scan(SyntaxNode root)
    {
        SemanticModel model = Model(root);
        foreach (SyntaxNode node in root.DescendantNodesAndSelf(node =>
            node is not AttributeSyntax attribute || Matters(attribute)))
        {
            if (node is SimpleNameSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax
                or PrimaryConstructorBaseTypeSyntax)
            {
                // Keep the other overloads too, so that an error reads as it would in the whole program.
                SymbolInfo info = model.GetSymbolInfo(node);
                foreach (ISymbol? symbol in info.CandidateSymbols.Append(info.Symbol))
                    Add(symbol);
                if (info.Symbol is INamedTypeSymbol { TypeKind: TypeKind.Interface } contract)
                    named.Add(contract.OriginalDefinition);
            }
            if (node is BlockSyntax or ArrowExpressionClauseSyntax or EqualsValueClauseSyntax
                or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax
                && model.GetOperation(node) is { } operation && operation.Parent?.Parent is null)
                ScanOperations(operation, model);
        }
    }

    /// <summary>
    /// Finds what has no name in the source: operators, conversions, indexers and the types of values.
    /// </summary>
    private void ScanOperations(IOperation root, SemanticModel model)
    {
        foreach (IOperation operation in root.DescendantsAndSelf())
        {
            AddValue(operation.Type);
            AddValue((operation as ISizeOfOperation)?.TypeOperand);
            foreach (ISymbol? symbol in UnnamedCalls.In(operation, model))
                Add(symbol);
        }
    }

    /// <summary>Members that are needed because of others: overrides, implementations and constructors.</summary>
    private void AddUnnamedMembers(INamedTypeSymbol type)
    {
        foreach (IMethodSymbol constructor in type.StaticConstructors.Where(SetsReachedField))
            Add(constructor);
        if (NeedsBase(type))
            Add(type.BaseType);
        if (!IsInstantiated(type))
            return;
        foreach (ISymbol member in type.GetMembers())
            if (Contains(Overridden(member)?.OriginalDefinition))
                Add(member);
        if (type.InstanceConstructors.Any(Contains) || type.IsValueType)
            Add(type.BaseType?.InstanceConstructors.FirstOrDefault(constructor =>
                constructor.Parameters.All(parameter => parameter.IsOptional)));
        foreach (INamedTypeSymbol contract in type.Interfaces.Where(Keeps)
            .SelectMany(contract => contract.AllInterfaces.Append(contract)))
        {
            AddValue(contract);
            foreach (ISymbol member in contract.GetMembers()
                .Where(member => !IsUsers(member) || Contains(member.OriginalDefinition)))
                Add(type.FindImplementationForInterfaceMember(member));
        }
    }

    private static ISymbol? Overridden(ISymbol member) =>
        member is IMethodSymbol method ? method.OverriddenMethod : (member as IPropertySymbol)?.OverriddenProperty;

    /// <summary>An interface stays if a kernel names it or one that it extends, or if sorting or searching would use it.</summary>
    public bool Keeps(INamedTypeSymbol contract) =>
        Contains(contract.OriginalDefinition)
        || named.Contains(contract.OriginalDefinition)
        || contract.AllInterfaces.Any(Keeps)
        || (!IsUsers(contract) && contract is { TypeKind: TypeKind.Interface, Name: "IComparable" or "IEquatable" });

    private bool SetsReachedField(IMethodSymbol constructor) =>
        !Contains(constructor) && constructor.DeclaringSyntaxReferences
            .SelectMany(declaration => declaration.GetSyntax().DescendantNodes().OfType<IdentifierNameSyntax>())
            .Select(name => Model(name).GetSymbolInfo(name).Symbol)
            .Any(symbol => symbol is IFieldSymbol { IsConst: false } or IPropertySymbol && Contains(symbol)
                && !IsConstantMemory(symbol));

    public static bool IsConstantMemory(ISymbol field) =>
        field.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == nameof(Cudafy.CudafyAttribute));
}
