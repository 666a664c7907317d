// Deep-water waves on a square patch that repeats: their spectrum, and the surface after an inverse FFT.

using System;
using System.Numerics;
using Cudafy;

// Arrays are indexed [z, x]. A last axis of 2 holds a complex number, or the slopes along x and z.
public static class Ocean
{
    const float Gravity = 9.81f;

    // Scales Gaussian noise, in place, to Phillips' spectrum of the waves that a steady wind raises.
    [Cudafy]
    public static void Excite(GThread thread, float[,,] waves, float patch, float windX, float windZ)
    {
        int x = thread.get_global_id(0), z = thread.get_global_id(1), n = waves.GetLength(0);
        if (x >= n || z >= n)
            return;

        Vector2 k = WaveVector(x, z, n, patch), wind = new Vector2(windX, windZ);
        float amplitude = 0;
        if (x != 0 || z != 0)
        {
            float longest = wind.LengthSquared() / Gravity, k2 = k.LengthSquared();
            float alignment = Vector2.Dot(Vector2.Normalize(k), Vector2.Normalize(wind));
            float energy = 0.0015f * MathF.Exp(-1 / (k2 * longest * longest)) / (k2 * k2) * alignment * alignment;
            if (alignment < 0)
                energy *= 0.07f; // Few waves run against the wind.
            amplitude = MathF.Sqrt(energy / 2) * MathF.Tau / patch;
        }
        waves[z, x, 0] *= amplitude;
        waves[z, x, 1] *= amplitude;
    }

    // Turns each wave through its phase at `time`. Adding the conjugate of the opposite wave keeps the heights real.
    [Cudafy]
    public static void Evolve(GThread thread, float[,,] waves, float[,,] spectrum, float patch, float time)
    {
        int x = thread.get_global_id(0), z = thread.get_global_id(1), n = waves.GetLength(0);
        if (x >= n || z >= n)
            return;

        float phase = -MathF.Sqrt(Gravity * WaveVector(x, z, n, patch).Length()) * time;
        float cos = MathF.Cos(phase), sin = MathF.Sin(phase);
        Vector2 own = Pair(waves, x, z), opposite = Pair(waves, (n - x) % n, (n - z) % n);
        spectrum[z, x, 0] = (own.X + opposite.X) * cos - (own.Y + opposite.Y) * sin;
        spectrum[z, x, 1] = (own.X - opposite.X) * sin + (own.Y - opposite.Y) * cos;
    }

    // Takes the heights from the transformed spectrum, and their slopes by central differences.
    [Cudafy]
    public static void Shape(GThread thread, float[,,] field, float[,] heights, float[,,] slopes, float patch)
    {
        int x = thread.get_global_id(0), z = thread.get_global_id(1), n = field.GetLength(0);
        if (x >= n || z >= n)
            return;

        float across = 2 * patch / n;
        heights[z, x] = field[z, x, 0];
        slopes[z, x, 0] = (field[z, (x + 1) % n, 0] - field[z, (x + n - 1) % n, 0]) / across;
        slopes[z, x, 1] = (field[(z + 1) % n, x, 0] - field[(z + n - 1) % n, x, 0]) / across;
    }

    // In the FFT's order: the upper half of an axis holds the negative frequencies.
    static Vector2 WaveVector(int x, int z, int n, float patch) =>
        new Vector2(2 * x < n ? x : x - n, 2 * z < n ? z : z - n) * (MathF.Tau / patch);

    static Vector2 Pair(float[,,] values, int x, int z) => new Vector2(values[z, x, 0], values[z, x, 1]);
}
