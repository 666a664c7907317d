using Cudafy;

[Cudafy]
public struct Vec2
{
    public float X;
    public float Y;

    public Vec2(float x, float y)
    {
        X = x;
        Y = y;
    }

    public static Vec2 operator +(Vec2 a, Vec2 b) => new Vec2(a.X + b.X, a.Y + b.Y);

    public static Vec2 operator *(Vec2 v, float scale) => new Vec2(v.X * scale, v.Y * scale);
}

// From Python, an array of these is np.zeros(n, module.dtype("Particle")).
[Cudafy]
public struct Particle
{
    public Vec2 Position;
    public Vec2 Velocity;
    public int Bounces;

    // Reflects it off the floor, which lies at Y = 0.
    public void Bounce()
    {
        Position.Y = -Position.Y;
        Velocity.Y = -Velocity.Y;
        Bounces++;
    }
}

public class Particles
{
    // Moves every particle on by one step of time.
    [Cudafy]
    public static void Step(GThread thread, Particle[] particles, Vec2 gravity, float dt)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= particles.Length)
            return;

        Particle particle = particles[i];
        particle.Velocity += gravity * dt;
        particle.Position += particle.Velocity * dt;
        if (particle.Position.Y < 0)
            particle.Bounce();
        particles[i] = particle;
    }
}
