using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Cs2cu;

internal static class UnnamedCalls
{
    /// <summary>The members that one operation calls, which the source need not name.</summary>
    public static IEnumerable<ISymbol?> In(IOperation operation, SemanticModel model) => operation switch
    {
        IInvocationOperation call => [call.TargetMethod],
        IObjectCreationOperation creation => [creation.Constructor],
        IPropertyReferenceOperation property => [property.Property],
        IImplicitIndexerReferenceOperation indexer => [indexer.IndexerSymbol],
        IConversionOperation conversion => [conversion.OperatorMethod],
        IUnaryOperation unary => [unary.OperatorMethod],
        IBinaryOperation binary => [binary.OperatorMethod],
        IIncrementOrDecrementOperation step => [step.OperatorMethod],
        ICompoundAssignmentOperation update =>
            [update.OperatorMethod, update.InConversion.MethodSymbol, update.OutConversion.MethodSymbol],
        IDeconstructionAssignmentOperation { Syntax: AssignmentExpressionSyntax assignment } =>
            Calls(model.GetDeconstructionInfo(assignment)),
        IRecursivePatternOperation pattern => [pattern.DeconstructSymbol],
        IForEachLoopOperation { Syntax: ForEachVariableStatementSyntax loop } =>
            Calls(model.GetDeconstructionInfo(loop)),
        IForEachLoopOperation { Syntax: CommonForEachStatementSyntax loop } =>
            [model.GetForEachStatementInfo(loop).ElementConversion.MethodSymbol],
        _ => [],
    };

    private static IEnumerable<ISymbol?> Calls(DeconstructionInfo parts) =>
        [parts.Method, parts.Conversion?.MethodSymbol, .. parts.Nested.SelectMany(Calls)];
}
