using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>Matches the arguments of a launch, which arrive as objects, with a kernel's parameters.</summary>
internal static class Overloads
{
    /// <summary>The kernel that takes these arguments, and their values as its parameters' types.</summary>
    public static (Kernel Kernel, object?[] Values) Choose(IReadOnlyList<Kernel> candidates, object?[] arguments)
    {
        var attempts = candidates.Select(kernel =>
            (Kernel: kernel, Problem: Match(kernel, arguments, out object?[] values), Values: values)).ToList();
        var matches = attempts.FindAll(attempt => attempt.Problem is null);
        if (matches.Count > 1)
            matches.RemoveAll(match => !match.Values.SequenceEqual(arguments, ReferenceEqualityComparer.Instance));
        if (matches is [var only])
            return (only.Kernel, only.Values);
        string reason = attempts.TrueForAll(attempt => attempt.Problem is not null)
            ? string.Join("; or ", attempts.Select(attempt => attempt.Problem))
            : "the arguments suit several overloads";
        throw new CudafyHostException($"Cannot launch {candidates[0]}: {reason}.");
    }

    /// <summary>What is wrong with the arguments, or null.</summary>
    private static string? Match(Kernel kernel, object?[] arguments, out object?[] values)
    {
        values = arguments;
        if (kernel.TakesAnyArguments)
            return null;
        ParameterInfo[] parameters = kernel.Parameters;
        var optional = parameters.Skip(arguments.Length).TakeWhile(parameter => parameter.HasDefaultValue);
        values = [.. arguments, .. optional.Select(parameter => parameter.DefaultValue)];
        if (values.Length != parameters.Length)
        {
            string names = string.Join(", ", parameters.Select(parameter => parameter.Name));
            return $"it takes {parameters.Length} arguments ({names}), not {arguments.Length}";
        }
        for (int index = 0; index < arguments.Length; index++)
        {
            var (name, type) = (parameters[index].Name, kernel.Shapes[index].Type);
            if (!TryConvert(ref values[index], type))
                return $"'{name}' has the type {type.Name}, but was given {Describe(arguments[index])}";
        }
        return null;
    }

    /// <summary>
    /// Only an int or a narrower integer changes its type, as a literal does, and only if it keeps its value.
    /// </summary>
    private static bool TryConvert(ref object? value, Type type)
    {
        if (value is null)
            return !type.IsValueType || Nullable.GetUnderlyingType(type) is not null;
        type = Nullable.GetUnderlyingType(type) ?? type;
        if (value.GetType() == type || (value is char[] && type == typeof(string)))
            return true;
        if (Type.GetTypeCode(value.GetType()) is < TypeCode.SByte or > TypeCode.UInt32
            || Type.GetTypeCode(type) is < TypeCode.SByte or > TypeCode.UInt64)
            return false;
        try
        {
            value = Convert.ChangeType(value, type.IsEnum ? Enum.GetUnderlyingType(type) : type);
            return true;
        }
        catch (OverflowException)
        {
            return false;
        }
    }

    private static string Describe(object? value) => value switch
    {
        null => "null",
        IConvertible => $"the {value.GetType().Name} {value}",
        _ => $"a {value.GetType().Name}",
    };
}
