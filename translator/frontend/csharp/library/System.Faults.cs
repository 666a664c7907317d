namespace System
{
    // For the library alone: where .NET throws, the interpreter reports, and compiled code does not check.
    internal static class Faults
    {
        [Special] internal static extern void Unless(bool condition, string message);
    }
}
