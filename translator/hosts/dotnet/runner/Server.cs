using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.Json;
using System.Threading;

namespace Cs2cu;

internal sealed record SourceFile(string Path, string Text, string[] Symbols);

/// <param name="Project">Its index among the projects of the build.</param>
/// <param name="IsHidden">Its types cannot be named, since the reference is not direct.</param>
internal sealed record ProjectReference(int Project, bool IsHidden);

internal sealed record Project(string Name, SourceFile[] Files, ProjectReference[] References, string[] Friends);

/// <summary>A member, by the offset of a character within its declaration.</summary>
internal sealed record Position(string Path, int Offset);

/// <summary>Lines and columns count from 1.</summary>
internal sealed record Problem(string Message, string? Path = null, int Line = 1, int Column = 1);

/// <param name="Projects">The last holds the kernels, and each refers only to earlier ones.</param>
/// <param name="SetByHost">Constant memory whose initialiser, if it has one, is host code.</param>
internal sealed record BuildRequest(Project[] Projects, Position[] Kernels, Position[] SetByHost, string Output);

internal sealed record Value(string Layout, byte[] Bytes);

internal sealed record ConstantValue(string[] Assemblies, string Scope, string Name, Value Value);

internal sealed record Region(ulong Address, int Size, bool IsWritten);

/// <param name="Kernel">Its index among the kernels of the build.</param>
internal sealed record LaunchRequest(
    string Assembly, int Kernel, int[] Grid, int[] Block, Value[] Arguments, ConstantValue[] Constants,
    Region[] Regions);

internal sealed record Request(BuildRequest? Build, LaunchRequest? Launch);

internal sealed record Reply(Problem[] Problems, string Printed = "", bool IsFault = false);

/// <summary>
/// A request or a reply is a 32-bit length and that much JSON. The bytes of each region follow a launch
/// request, and those of each written region follow its reply, unless that has problems.
/// </summary>
internal sealed class Server(string referenceFolder)
{
    private const int LoadedLimit = 16;
    private const int CompilerStackBytes = 255 << 20; // A generated sum is a tree thousands of levels deep.

    private readonly BinaryReader input = new(Console.OpenStandardInput());
    private readonly BinaryWriter output = new(new BufferedStream(Console.OpenStandardOutput()));
    private readonly Dictionary<string, Assembly> loaded = [];
    private Compiler? compiler;

    public void Serve()
    {
        while (input.ReadBytes(sizeof(int)) is { Length: sizeof(int) } header)
        {
            Request request = JsonSerializer.Deserialize<Request>(input.ReadBytes(BitConverter.ToInt32(header)))!;
            if (request.Build is not null)
                Build(request.Build);
            else
                Launch(request.Launch!);
            output.Flush();
        }
    }

    private void Send(Reply reply)
    {
        byte[] json = JsonSerializer.SerializeToUtf8Bytes(reply);
        output.Write(json.Length);
        output.Write(json);
    }

    private void Build(BuildRequest request)
    {
        var builder =
            new Thread(() => Send(new Reply((compiler ??= new(referenceFolder)).Build(request))), CompilerStackBytes);
        builder.Start();
        builder.Join();
    }

    private void Launch(LaunchRequest request)
    {
        byte[][] memory =
            [.. request.Regions.Select(region => GC.AllocateUninitializedArray<byte>(region.Size, pinned: true))];
        foreach (byte[] bytes in memory)
            input.BaseStream.ReadExactly(bytes);
        var printed = new StringWriter { NewLine = "\n" };
        Console.SetOut(printed);
        try
        {
            Run(request, memory);
        }
        catch (KernelFault fault) when (fault.InnerException is not NotSupportedException)
        {
            Send(new Reply([Locate(fault)], printed.ToString(), IsFault: true));
            return;
        }
        catch (Exception error)
        {
            Send(new Reply([Locate(error)], printed.ToString()));
            return;
        }
        Send(new Reply([], printed.ToString()));
        foreach (var (region, bytes) in request.Regions.Zip(memory))
            if (region.IsWritten)
                output.Write(bytes);
    }

    private void Run(LaunchRequest request, byte[][] memory)
    {
        Assembly assembly = Load(request.Assembly);
        MethodInfo kernel = KernelEntry.Find(assembly, request.Kernel);
        byte[][] arguments = [.. EmulatedGrid.DataParameters(kernel).Zip(request.Arguments,
            (parameter, value) => Checked(parameter.Name!, parameter.ParameterType, value))];
        var constants = request.Constants
            .SelectMany(constant => AssemblyLoadContext.GetLoadContext(assembly)!.Assemblies
                .Where(home => constant.Assemblies.Contains(home.GetName().Name))
                .Select(home => (Field: Members.StaticField(home, constant.Scope, constant.Name), constant.Value)))
            .Where(constant => constant.Field is not null) // The cut drops what no kernel reads.
            .Select(constant =>
                (constant.Field!, Checked(constant.Field!.Name, constant.Field.FieldType, constant.Value)));
        ulong[] starts = [.. request.Regions.Select(region => region.Address)];

        nint Locate(ulong address)
        {
            int found = Array.BinarySearch(starts, address), index = found < 0 ? ~found - 1 : found;
            return Marshal.UnsafeAddrOfPinnedArrayElement(memory[index], (int)(address - starts[index]));
        }

        int[] grid = request.Grid, block = request.Block;
        new ManagedView(Locate)
            .Launch(kernel, new(grid[0], grid[1], grid[2]), new(block[0], block[1], block[2]), arguments, constants);
    }

    private static byte[] Checked(string name, Type type, Value value)
    {
        string layout = Shape.Of(type).Signature;
        return layout == value.Layout ? value.Bytes
            : throw new NotSupportedException(
                $"'{name}' is laid out as {layout} by .NET's fields, but as {value.Layout} by cs2cu.");
    }

    private Assembly Load(string path)
    {
        if (loaded.TryGetValue(path, out Assembly? assembly))
            return assembly;
        if (loaded.Count == LoadedLimit)
        {
            Shape.Forget();
            foreach (Assembly old in loaded.Values)
                AssemblyLoadContext.GetLoadContext(old)!.Unload();
            loaded.Clear();
        }
        var context = new AssemblyLoadContext(path, isCollectible: true);
        assembly = context.LoadFromAssemblyPath(path);
        foreach (string library in assembly.GetManifestResourceNames().Where(name => name != KernelEntry.Resource))
            context.LoadFromStream(assembly.GetManifestResourceStream(library)!);
        return loaded[path] = assembly;
    }

    /// <summary>The innermost line of the user's code that an exception passed through.</summary>
    private static Problem Locate(Exception error)
    {
        Exception cause = error.GetBaseException();
        string message = error.InnerException == cause || error == cause
            ? error.Message : $"{error.Message} {cause.Message}";
        StackFrame? frame = new StackTrace(cause, fNeedFileInfo: true).GetFrames()
            .FirstOrDefault(frame => frame.GetFileLineNumber() > 0);
        return new Problem(message, frame?.GetFileName(), frame?.GetFileLineNumber()
            ?? 1, frame?.GetFileColumnNumber() ?? 1);
    }
}
