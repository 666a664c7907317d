// Draws a sea of heights and slopes under a low sun, by following a ray through each pixel.

using System;
using System.Numerics;
using Cudafy;

public static class Seascape
{
    const float EyeHeight = 7;
    const float HighestCrest = 2.5f;
    const int MarchSteps = 24;

    // `image` is indexed [row, column, colour], and gets values from 0 to 1.
    [Cudafy]
    public static void Render(GThread thread, float[,] heights, float[,,] slopes, float patch, float[,,] image)
    {
        int column = thread.get_global_id(0), row = thread.get_global_id(1);
        int width = image.GetLength(1), height = image.GetLength(0);
        if (column >= width || row >= height)
            return;

        Vector3 ray = Vector3.Normalize(new Vector3(column - 0.5f * width, 0.3f * height - row, 0.9f * width));
        Vector3 light = ray.Y < -0.001f ? Sea(heights, slopes, heights.GetLength(0) / patch, ray) : Sky(ray);
        for (int colour = 0; colour < 3; colour++)
            image[row, column, colour] = MathF.Pow(1 - MathF.Exp(-light[colour]), 1 / 2.2f);
    }

    static Vector3 Sky(Vector3 ray)
    {
        float towardSun = MathF.Max(Vector3.Dot(ray, Vector3.Normalize(new Vector3(0.2f, 0.1f, 1))), 0);
        Vector3 zenith = new Vector3(0.03f, 0.13f, 0.36f), horizon = new Vector3(1.1f, 0.62f, 0.4f);
        Vector3 air = Vector3.Lerp(zenith, horizon, MathF.Exp(-11 * MathF.Abs(ray.Y)));
        float glare = 0.8f * MathF.Pow(towardSun, 90) + 40 * MathF.Pow(towardSun, 6000);
        return air + new Vector3(1, 0.6f, 0.25f) * glare;
    }

    static Vector3 Sea(float[,] heights, float[,,] slopes, float cellsPerMetre, Vector3 ray)
    {
        float distance = March(heights, cellsPerMetre, ray);
        Cell cell = new Cell(ray * (distance * cellsPerMetre), heights.GetLength(0));
        Vector3 normal = Vector3.Normalize(new Vector3(-cell.Blend(slopes, 0), 1, -cell.Blend(slopes, 1)));

        // Water mirrors more of the sky at a grazing angle (Schlick), and is greener where a crest is thin.
        float mirrored = 0.02f + 0.98f * MathF.Pow(1 - Math.Clamp(-Vector3.Dot(ray, normal), 0, 1), 5);
        float crest = MathF.Max(EyeHeight + ray.Y * distance + 0.6f, 0);
        Vector3 water = new Vector3(0.002f, 0.018f, 0.036f) + new Vector3(0.001f, 0.02f, 0.018f) * crest;
        Vector3 surface = Vector3.Lerp(water, Sky(Vector3.Reflect(ray, normal)), mirrored);
        return Vector3.Lerp(Sky(ray), surface, MathF.Exp(-distance / 2500));
    }

    // How far the ray goes before it meets the water.
    static float March(float[,] heights, float cellsPerMetre, Vector3 ray)
    {
        float distance = (HighestCrest - EyeHeight) / ray.Y, step = -2 * HighestCrest / MarchSteps / ray.Y;
        float lastClearance = HighestCrest;
        for (int i = 0; i < MarchSteps; i++)
        {
            distance += step;
            Cell cell = new Cell(ray * (distance * cellsPerMetre), heights.GetLength(0));
            float clearance = EyeHeight + ray.Y * distance - cell.Blend(heights);
            if (clearance < 0)
                return distance + step * clearance / (lastClearance - clearance);
            lastClearance = clearance;
        }
        return distance;
    }
}

// The four points of a repeating grid around a position, and how far between them it lies.
public struct Cell
{
    int x0, x1, z0, z1;
    float alongX, alongZ;

    public Cell(Vector3 position, int n)
    {
        float x = MathF.Floor(position.X), z = MathF.Floor(position.Z);
        x0 = ((int)x % n + n) % n;
        z0 = ((int)z % n + n) % n;
        x1 = (x0 + 1) % n;
        z1 = (z0 + 1) % n;
        alongX = position.X - x;
        alongZ = position.Z - z;
    }

    public float Blend(float[,] grid) => Blend(grid[z0, x0], grid[z0, x1], grid[z1, x0], grid[z1, x1]);

    public float Blend(float[,,] grid, int k) =>
        Blend(grid[z0, x0, k], grid[z0, x1, k], grid[z1, x0, k], grid[z1, x1, k]);

    float Blend(float a, float b, float c, float d) => Mix(Mix(a, b, alongX), Mix(c, d, alongX), alongZ);

    static float Mix(float from, float to, float share) => from + (to - from) * share;
}
