using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Runtime.Loader;

namespace Cs2cu;

/// <summary>
/// Compiles and runs kernels on request, until its input ends. Its arguments are the folders of the SDK's
/// compiler and of its reference assemblies.
/// </summary>
internal static class Program
{
    private static void Main(string[] arguments)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            string path = Path.Combine(arguments[0], name.Name + ".dll");
            return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        };
        CultureInfo.DefaultThreadCurrentCulture =
            CultureInfo.DefaultThreadCurrentUICulture = CultureInfo.InvariantCulture;
        Trace.Listeners.Clear();
        Trace.Listeners.Add(new KernelListener());
        new Server(arguments[1]).Serve();
    }

    /// <summary>Makes Debug.Write print, and a failed Debug.Assert stop the launch instead of the process.</summary>
    private sealed class KernelListener : TraceListener
    {
        public override void Write(string? message) => Console.Write(message);

        public override void WriteLine(string? message) => Console.WriteLine(message);

        public override void Fail(string? message, string? detailMessage) =>
            throw new InvalidOperationException($"Assertion failed. {message} {detailMessage}".TrimEnd());
    }
}
