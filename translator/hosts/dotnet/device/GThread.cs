using System;
using System.Runtime.CompilerServices;
using Cs2cu;

namespace Cudafy;

/// <summary>
/// One thread of a kernel that runs on the CPU. The compiler fills in the `file` and `line` parameters,
/// which tell one call in the kernel from another.
/// </summary>
public sealed class GThread
{
    private readonly EmulatedBlock? block;
    private readonly GBlock? parent;

    /// <summary>A thread outside any launch, on which host code can call the intrinsics.</summary>
    public GThread(int xId, int yId, object? parent) : this(null, 0, new dim3(xId, yId, 0)) =>
        this.parent = parent as GBlock;

    internal GThread(EmulatedBlock? block, int number, dim3 position)
    {
        this.block = block;
        Number = number;
        threadIdx = position;
    }

    internal EmulatedBlock Block => block ?? throw new InvalidOperationException("This GThread belongs to no launch.");

    /// <summary>The flat position in the block.</summary>
    internal int Number { get; }

    internal int Lane => Number % EmulatedBlock.WarpSize;

    public dim3 threadIdx { get; }

    public dim3 blockIdx => parent?.Position ?? Block.Position;

    public dim3 blockDim => parent?.Size ?? Block.Grid.BlockSize;

    public dim3 gridDim => parent?.Grid.Dim ?? Block.Grid.Size;

    public int warpSize => EmulatedBlock.WarpSize;

    public int get_local_id(int dimension) => threadIdx[dimension];

    public int get_group_id(int dimension) => blockIdx[dimension];

    public int get_local_size(int dimension) => blockDim[dimension];

    public int get_num_groups(int dimension) => gridDim[dimension];

    public int get_global_id(int dimension) => blockIdx[dimension] * blockDim[dimension] + threadIdx[dimension];

    public int get_global_size(int dimension) => blockDim[dimension] * gridDim[dimension];

    public void SyncThreads() => Block.MeetBlock(this, false);

    public int SyncThreadsCount(bool condition) => Block.MeetBlock(this, condition);

    public bool Any(bool predicate, [CallerLineNumber] int line = 0) => Ballot(predicate, line) != 0;

    public bool All(bool predicate, [CallerLineNumber] int line = 0) => Ballot(!predicate, line) == 0;

    public int Ballot(bool predicate, [CallerLineNumber] int line = 0)
    {
        int?[] votes = Block.MeetWarp(this, predicate ? 1 : 0, line);
        int mask = 0;
        for (int lane = 0; lane < votes.Length; lane++)
            mask |= votes[lane].GetValueOrDefault() << lane;
        return mask;
    }

    public T[] AllocateShared<T>(
        string varName, int x, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Block.Shared<T[]>(new(varName, file, line, x, 1, 1), static site => new T[site.X]);

    public T[,] AllocateShared<T>(
        string varName, int x, int y, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Block.Shared<T[,]>(new(varName, file, line, x, y, 1), static site => new T[site.X, site.Y]);

    public T[,,] AllocateShared<T>(
        string varName, int x, int y, int z, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Block.Shared<T[,,]>(new(varName, file, line, x, y, z), static site => new T[site.X, site.Y, site.Z]);

    /// <summary>A pragma changes no result, so only other text stops the emulator.</summary>
    public static void InsertCode(string text)
    {
        if (!text.TrimStart().StartsWith("#pragma", StringComparison.Ordinal))
            throw new NotSupportedException("InsertCode holds CUDA, which .NET cannot run.");
    }

    public static void InsertCode(string format, params object[] args) => InsertCode(format);

    public static void InsertCode(string text, bool throwIfNotSupported) => InsertCode(text, throwIfNotSupported, []);

    public static void InsertCode(string format, bool throwIfNotSupported, params object[] args)
    {
        if (throwIfNotSupported)
            InsertCode(format);
    }
}
