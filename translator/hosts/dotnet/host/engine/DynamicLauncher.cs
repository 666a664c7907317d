using System.Dynamic;
using Cudafy;
using Cudafy.Host;

namespace Cs2cu;

/// <summary>Takes the name of any method called on it as the name of a kernel.</summary>
internal sealed class DynamicLauncher(GPGPU gpu, dim3 grid, dim3 block, int stream) : DynamicObject
{
    public override bool TryInvokeMember(InvokeMemberBinder binder, object?[]? args, out object? result)
    {
        if (binder.CallInfo.ArgumentNames.Count > 0)
            throw new CudafyHostException(
                $"Cannot launch {binder.Name}: a launch takes its arguments in order, without names.");
        gpu.LaunchAsync(grid, block, stream, binder.Name, args!);
        result = null;
        return true;
    }
}
