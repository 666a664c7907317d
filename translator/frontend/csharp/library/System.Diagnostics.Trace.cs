namespace System.Diagnostics
{
    /// Its calls are always kept, whichever symbols are defined.
    public static class Trace
    {
        [Variadic] public static extern void Write(string format, params object[] args);
        [Variadic] public static extern void WriteLine(string format, params object[] args);
        [Variadic] public static extern void WriteIf(bool condition, string message);
        [Variadic] public static extern void WriteLineIf(bool condition, string message);
        /// Stops the launch unless the condition holds.
        [Variadic] public static extern void Assert(bool condition, string message = "");
        [Variadic] public static extern void Fail(string message);
    }
}
