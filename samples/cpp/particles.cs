using Cudafy;

// What a particle does when it reaches the floor.
public enum Floor { Bounce, Stick }

public struct Particle
{
    // In metres above the floor.
    public float Height;
    // In metres a second, upwards.
    public float Speed;
}

public static class Physics
{
    // The size of block to launch with.
    public const int BlockSize = 128;

    // In metres a second, each second.
    [Cudafy]
    public static float Gravity;

    // Moves each particle on by one step of time.
    [Cudafy]
    public static void Step(GThread thread, Particle[] particles, float seconds, Floor floor)
    {
        int i = thread.blockIdx.x * BlockSize + thread.threadIdx.x;
        if (i >= particles.Length)
            return;
        Particle particle = particles[i];
        particle.Speed -= Gravity * seconds;
        particle.Height += particle.Speed * seconds;
        if (particle.Height < 0)
        {
            particle.Height = 0;
            particle.Speed = floor == Floor.Bounce ? -particle.Speed : 0;
        }
        particles[i] = particle;
    }
}
