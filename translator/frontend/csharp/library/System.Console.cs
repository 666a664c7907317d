namespace System
{
    public static class Console
    {
        /// Prints from the device, with a constant format in .NET's style (`{0}`) or printf's (`%d`).
        [Variadic] public static extern void Write(string format, params object[] args);
        [Variadic] public static extern void WriteLine(string format, params object[] args);
    }
}
