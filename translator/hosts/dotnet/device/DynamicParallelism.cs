namespace Cudafy.DynamicParallelism;

/// <summary>Launches from inside a kernel. Each returns CUDA's code for success.</summary>
public static class DynamicParallelismFunctions
{
    public static int Launch(
        this GThread thread, dim3 gridSize, dim3 blockSize, string functionName, params object[] args)
    {
        thread.Block.Grid.QueueChild(functionName, gridSize, blockSize, args);
        return 0;
    }

    public static int SynchronizeDevice(this GThread thread)
    {
        thread.Block.Grid.RunChildren();
        return 0;
    }

    public static int GetLastError(this GThread thread) => 0;

    public static int GetDeviceCount(this GThread thread, ref int count)
    {
        count = 1;
        return 0;
    }

    public static int GetDeviceID(this GThread thread, ref int id)
    {
        id = 0;
        return 0;
    }
}
