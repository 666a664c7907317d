// All-pairs gravity, with G = 1. Define DOUBLE for double precision.

using Cudafy;
#if DOUBLE
using Real = System.Double;
#else
using Real = System.Single;
#endif

public struct Body
{
    public Real x, y, z, mass;
}

// A row of `bodies` is x, y, z and mass. A row of `velocities` is x, y and z.
public static class NBody
{
    const int TileSize = 256;
    const int RunLength = 8;

    // Moves each body along its velocity.
    [Cudafy]
    public static void Drift(GThread thread, Real[,] bodies, Real[,] velocities, Real time)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i < bodies.GetLength(0))
            for (int axis = 0; axis < 3; axis++)
                bodies[i, axis] += velocities[i, axis] * time;
    }

    // Adds the pull of all bodies to the velocities of those from `first` on.
    // A block copies one tile of bodies at a time to shared memory, where all its threads read them.
    [Cudafy]
    public static void Kick(GThread thread, Real[,] bodies, int first, Real[,] velocities, Real time, Real softening)
    {
        Body[] tile = thread.AllocateShared<Body>("tile", TileSize);
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        Body own = Load(bodies, first + i);
        Real ax = 0, ay = 0, az = 0;

        for (int start = 0; start < bodies.GetLength(0); start += TileSize)
        {
            for (int k = thread.threadIdx.x; k < TileSize; k += thread.blockDim.x)
                tile[k] = Load(bodies, start + k);
            thread.SyncThreads();

            // In runs short enough for the CUDA compiler to unroll whole.
            for (int run = 0; run < TileSize; run += RunLength)
                for (int k = 0; k < RunLength; k++)
                {
                    Body other = tile[run + k];
                    Real dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
                    Real closeness = Real.ReciprocalSqrtEstimate(softening * softening + dx * dx + dy * dy + dz * dz);
                    Real pull = other.mass * closeness * closeness * closeness;
                    ax += dx * pull;
                    ay += dy * pull;
                    az += dz * pull;
                }
            thread.SyncThreads();
        }

        if (i < velocities.GetLength(0))
        {
            velocities[i, 0] += ax * time;
            velocities[i, 1] += ay * time;
            velocities[i, 2] += az * time;
        }
    }

    // Past the last body there are bodies without mass, so that every tile is full.
    static Body Load(Real[,] bodies, int row)
    {
        if (row >= bodies.GetLength(0))
            return new Body();
        return new Body { x = bodies[row, 0], y = bodies[row, 1], z = bodies[row, 2], mass = bodies[row, 3] };
    }
}
