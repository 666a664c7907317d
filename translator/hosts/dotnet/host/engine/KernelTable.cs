using System;
using System.ComponentModel;

namespace Cs2cu;

/// <summary>
/// The kernels and constant memory of one assembly, which its build generates. The public types of this namespace are
/// for that generated code alone.
/// </summary>
[AttributeUsage(AttributeTargets.Assembly), EditorBrowsable(EditorBrowsableState.Never)]
public abstract class KernelTable(Kernel[] kernels, Constant[] constants) : Attribute
{
    internal Kernel[] AllKernels => kernels;

    internal Constant[] AllConstants => constants;
}

/// <summary>The code of one class's kernels.</summary>
public sealed class KernelFile(string name, string ptx, string cuda)
{
    internal string Ptx => ptx;

    internal string Cuda => cuda;

    public override string ToString() => name;
}
