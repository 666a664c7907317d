// Points spread evenly through a ball.

using System;
using Cudafy;

public static class Fog
{
    // The first three dimensions of Sobol's sequence, which fills the unit cube more evenly than chance does.
    [Cudafy]
    public static void Sobol(GThread thread, float[,] cube)
    {
        int i = thread.get_global_id(0);
        if (i >= cube.GetLength(0))
            return;

        // Each bit of the index's Gray code adds one direction number to each coordinate.
        uint a = 0, b = 0, c = 0;
        uint directionA = 0x80000000, directionB = 0x80000000, directionC = 0x80000000, nextC = 0xC0000000;
        for (int gray = i ^ (i >> 1); gray != 0; gray >>= 1)
        {
            if ((gray & 1) != 0)
            {
                a ^= directionA;
                b ^= directionB;
                c ^= directionC;
            }
            directionA >>= 1;
            directionB ^= directionB >> 1;
            (directionC, nextC) = (nextC, nextC ^ directionC ^ (directionC >> 2));
        }
        cube[i, 0] = Fraction(a);
        cube[i, 1] = Fraction(b);
        cube[i, 2] = Fraction(c);
    }

    // Reads each point of the unit cube as spherical coordinates, so that equal volumes stay equal.
    [Cudafy]
    public static void ToBall(GThread thread, float[,] cube, float[,] ball)
    {
        int i = thread.get_global_id(0);
        if (i >= cube.GetLength(0))
            return;

        float radius = MathF.Cbrt(cube[i, 0]);
        float cosPolar = 2 * cube[i, 1] - 1;
        float azimuth = MathF.Tau * cube[i, 2];
        float fromAxis = radius * MathF.Sqrt(MathF.Max(1 - cosPolar * cosPolar, 0));
        ball[i, 0] = fromAxis * MathF.Cos(azimuth);
        ball[i, 1] = fromAxis * MathF.Sin(azimuth);
        ball[i, 2] = radius * cosPolar;
    }

    // Only the 24 bits that a float holds, so that it never rounds up to 1.
    static float Fraction(uint bits) => (bits >> 8) / 16777216f;
}
