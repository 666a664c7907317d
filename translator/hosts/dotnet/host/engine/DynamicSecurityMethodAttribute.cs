namespace System.Security;

/// <summary>
/// Known to the compiler by name. The callers of a method so marked are never inlined, and stay on the stack.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class DynamicSecurityMethodAttribute : Attribute;
